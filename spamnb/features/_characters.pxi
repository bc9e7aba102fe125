# The kinds of character that words are made of.

from cpython.unicode cimport Py_UNICODE_ISALNUM, Py_UNICODE_ISSPACE

from unicodedata import category

cdef enum Kind:
    SPACE, PUNCTUATION, SYMBOL, DIGIT, LETTER, HANGUL, UNSPACED

# Of each ASCII character: its kind, what stands for it in a shape, and what in a token.
cdef unsigned char[128] KINDS, SHAPES, SAFE
cdef Py_UCS4 each
for code in range(128):
    each = code
    KINDS[code] = (LETTER if each.isalpha() else DIGIT if each.isdigit() else SYMBOL if each in "$%!"
                   else PUNCTUATION if 32 < code < 127 else SPACE)
    SHAPES[code] = 65 if each.isupper() else 97 if each.islower() else 57 if each.isdigit() else code
    SAFE[code] = 32 if KINDS[code] == SPACE else 39 if each == '"' else 47 if each == "\\" else code


cdef inline Kind kind_of(unsigned int c) noexcept:
    return <Kind>KINDS[c] if c < 128 else kind_beyond_ascii(c)


cdef Kind kind_beyond_ascii(unsigned int c) noexcept:
    if 0xAC00 <= c <= 0xD7A3:
        return HANGUL
    # Thai and Lao, Myanmar, Khmer, kana, then Han.
    if (0xE00 <= c <= 0xEFF or 0x1000 <= c <= 0x109F or 0x1780 <= c <= 0x17FF
            or 0x3041 <= c <= 0x30FF and c != 0x30FB or 0x3400 <= c <= 0x9FFF
            or 0x20000 <= c <= 0x323AF):
        return UNSPACED
    if Py_UNICODE_ISALNUM(c):
        return LETTER
    if Py_UNICODE_ISSPACE(c) or c < 0xA0 or 0xD800 <= c <= 0xDFFF:
        return SPACE
    name = category(chr(c))
    return LETTER if name[0] == "M" else SYMBOL if name in ("Sc", "So") else PUNCTUATION

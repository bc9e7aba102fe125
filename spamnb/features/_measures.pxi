# Measures of a text as a whole.

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.math cimport log2


cdef inline bint is_unusual(unsigned int c) noexcept:
    return (c >= 127) | (c < 9) | ((c >= 14) & (c < 28))


def unusual_characters(str text not None):
    """The different characters of a text that are controls or not ASCII, and their blocks of 256."""
    cdef Py_UCS4 c
    cdef set found = set()
    cdef const unsigned char* characters = <const unsigned char*>PyUnicode_DATA(text)
    cdef Py_ssize_t at
    cdef unsigned char has_any = not PyUnicode_IS_ASCII(text)
    # Most text has none, and this loop takes 16 characters at once.
    for at in range(0 if has_any else len(text)):
        has_any |= is_unusual(characters[at])
    for c in text if has_any else "":
        if is_unusual(c):
            found.add(<unsigned int>c)
    return "".join(map(chr, found)), {code >> 8 for code in found}


cdef inline bint any_lone_letters(int width, void* characters, Py_ssize_t size) noexcept:
    cdef Py_ssize_t at
    cdef unsigned int gap
    cdef unsigned char found = 0
    for at in range(size - 8):
        gap = PyUnicode_READ(width, characters, at + 2)
        found |= (((gap < 47) | (gap == 95))
                  & (PyUnicode_READ(width, characters, at + 4) == gap)
                  & (PyUnicode_READ(width, characters, at + 6) == gap)
                  & may_be_letter(PyUnicode_READ(width, characters, at + 1))
                  & may_be_letter(PyUnicode_READ(width, characters, at + 3))
                  & may_be_letter(PyUnicode_READ(width, characters, at + 5))
                  & may_be_letter(PyUnicode_READ(width, characters, at + 7))
                  & (is_a_to_z(PyUnicode_READ(width, characters, at)) ^ 1)
                  & (is_a_to_z(PyUnicode_READ(width, characters, at + 8)) ^ 1))
    return found


cdef inline bint is_a_to_z(unsigned int c) noexcept:
    return ((c | 32) >= 97) & ((c | 32) <= 122)


cdef inline bint may_be_letter(unsigned int c) noexcept:
    return is_a_to_z(c) | ((c >= 0xC0) & (c < 0x530))


def may_be_spaced(str text not None):
    """Whether four neighbouring words may have one letter each. It takes many characters at once."""
    text = f" {text} "
    cdef int width = PyUnicode_KIND(text)
    cdef void* characters = PyUnicode_DATA(text)
    return (any_lone_letters(1, characters, len(text)) if width == 1
            else any_lone_letters(2, characters, len(text)) if width == 2
            else any_lone_letters(4, characters, len(text)))


cdef inline bint space_at(int width, void* characters, Py_ssize_t at) noexcept:
    cdef unsigned int c = PyUnicode_READ(width, characters, at)
    if width == 1 or c < 256:
        return (c <= 32) | (c == 0x85) | (c == 0xA0)
    return Py_UNICODE_ISSPACE(c)


cdef inline int repeated_spaces(int width, void* characters, Py_ssize_t start, Py_ssize_t stop) noexcept:
    cdef Py_ssize_t at
    cdef int count = 0
    for at in range(start, stop):
        count += space_at(width, characters, at) & space_at(width, characters, at + 1)
    return count


def measure(str text not None, int wanted, bint from_end=False):
    """Where the word ends that brings a text to the wanted length, and the length up to there.

    Each run of spaces counts as one.
    """
    cdef Py_ssize_t at = 0, length = 0, size = len(text), step, start
    cdef bint is_space, was_space = True
    cdef int width = PyUnicode_KIND(text)
    cdef void* characters = PyUnicode_DATA(text)
    while at < size:
        is_space = space_at(width, characters, size - 1 - at if from_end else at)
        if length >= wanted and (is_space or length >= wanted + LONGEST_PIECE):
            break
        length += not (is_space & was_space)
        # The end cannot lie within this step. Given a fixed width, it takes 16 characters at once.
        step = max(0, min(wanted - length, size - 1 - at))
        start = size - 1 - at - step if from_end else at
        length += step - (repeated_spaces(1, characters, start, start + step) if width == 1
                          else repeated_spaces(width, characters, start, start + step))
        was_space = space_at(width, characters, start if from_end else start + step)
        at += step + 1
    return at, length - (was_space and length > 0)


cdef list BINS = [f"{2.0 ** (number / 2.0):.0f}" for number in range(64)]


cpdef str bin_of(double amount):
    """The lower end of its bin. Each bin ends about 1.4 times as high as it begins."""
    return BINS[<size_t>(2 * log2(amount))] if amount >= 1 else "0"


def binned_attributes(str text not None):
    """The few attributes that cost next to nothing to measure. Shares are in thousandths."""
    cdef Py_ssize_t capitals = 0, words = 0, run = 0, longest = 0
    cdef Py_ssize_t[7] seen = [0, 0, 0, 0, 0, 0, 0]
    cdef Kind kind, before = SPACE
    cdef Py_UCS4 c
    for c in text:
        kind = kind_of(c)
        seen[<int>kind] += 1
        capitals += SHAPES[<int>c] == 65 if c < 128 else c.isupper()
        words += (before == SPACE) & (kind != SPACE)
        run = (run + 1) * (kind == DIGIT)
        longest = max(longest, run)
        before = kind
    cdef Py_ssize_t total = len(text) - seen[<int>SPACE], digits = seen[<int>DIGIT]
    cdef Py_ssize_t marks = seen[<int>PUNCTUATION] + seen[<int>SYMBOL]
    cdef double per_mille = 1000.0 / max(total, 1)
    return [
        f"digits:{bin_of(digits * per_mille)}",
        f"capitals:{bin_of(capitals * per_mille)}",
        f"marks:{bin_of(marks * per_mille)}",
        f"word-length:{bin_of(<double>total / max(words, 1))}",
        f"longest-number:{bin_of(longest)}",
    ]

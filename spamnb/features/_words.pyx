"""Word breaking for any script."""

cimport cython
from cpython.unicode cimport Py_UNICODE_TOLOWER
from libc.string cimport memcpy

from spamnb.models.counting._vocabulary import zeros

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(str text)
    Py_UCS4* PyUnicode_AsUCS4(str text, Py_UCS4* buffer, Py_ssize_t length, int copy_null) except NULL

cdef enum:
    # Longer runs of letters are encoded data, not words.
    LONGEST_WORD = 24
    # In characters, of a prefix or of a token that is added whole.
    LONGEST_PIECE = 64
    # In bytes: room for two such pieces.
    ROOM = 8 * LONGEST_PIECE + 16
    CHUNK = 32
    # No place in a writer's buffer is 0, which stands for a failure.
    DRAFT = 1
    LINES = DRAFT + 2 * ROOM

# Random for each process: a sender who knew it could fill a message with colliding tokens.
cdef Code SEED = hash("seed") % 2**64 | 1

# Parts of this module rather than modules of their own, each of which the filter would have to load.
include "_characters.pxi"
include "_measures.pxi"


@cython.final
cdef class TokenWriter:
    """Collects tokens as lines of UTF-8 that are safe inside a JSON string as they stand."""

    def __init__(self, size_t limit, bint repeats=False):
        """Keep at most `limit` tokens, each only once unless `repeats` are wanted."""
        self.limit, self.repeats = limit, repeats
        self.out, self.end = zeros("B", 16384), LINES
        self.slots = zeros("Q", 2048)
        self.text = zeros("I", 2048)

    cdef inline size_t put(self, size_t at, unsigned int c) except 0:
        """Write a character, and give the place after it."""
        cdef int more
        if c < 128:
            self.out[at] = SAFE[c]
            return at + 1
        if c < 0xA0 or 0xD800 <= c <= 0xDFFF:
            return at
        more = 1 if c < 0x800 else 2 if c < 0x10000 else 3
        self.out[at] = (0xFF80 >> more) & 0xFF | c >> 6 * more
        while more:
            more -= 1
            at += 1
            self.out[at] = 0x80 | (c >> 6 * more) & 0x3F
        return at + 1

    cdef inline unsigned char* span(self, size_t at, size_t length) except NULL:
        """So many bytes of the buffer, for one bounds check in place of one a byte."""
        return &self.out[at + length] - length

    cdef inline size_t put_piece(self, size_t at, str piece, size_t most=LONGEST_PIECE) except 0:
        cdef size_t index, length = min(<size_t>len(piece), most)
        cdef unsigned char* out = self.span(at, length)
        cdef const unsigned char* characters = <const unsigned char*>PyUnicode_DATA(piece)
        if PyUnicode_IS_ASCII(piece):
            for index in range(length):
                out[index] = SAFE[characters[index]]
            return at + length
        for index in range(length):
            at = self.put(at, <Py_UCS4>piece[index])
        return at

    cdef inline size_t copy(self, size_t to, size_t start, size_t stop) except 0:
        """In whole chunks, which is quicker than to the byte."""
        cdef size_t after = to + stop - start
        while True:
            memcpy(self.span(to, CHUNK), self.span(start, CHUNK), CHUNK)
            to, start = to + CHUNK, start + CHUNK
            if start >= stop:
                return after

    cdef inline Code extend(self, Code code, size_t start, size_t stop) except? 0:
        """The hash code of a token that goes on with these bytes."""
        cdef const unsigned char* added = self.span(start, stop - start)
        cdef size_t at
        for at in range(stop - start):
            code = (code + added[at]) * SEED
        return code

    cdef inline bint admit(self, Code code) except -1:
        """Whether a token with this hash code is to be kept. If so, it counts as seen."""
        cdef size_t mask = self.slots.shape[0] - 1, place = (code >> 32) & mask
        cdef Code slot
        while slot := self.slots[place]:
            if slot == code:
                return False
            place = (place + 1) & mask
        if self.count == self.limit:
            return False
        self.slots[place] = 0 if self.repeats else code
        self.count += 1
        return True

    cdef inline int keep(self, size_t stop) except -1:
        """Keep the token that lies from `end` to `stop`."""
        self.out[stop] = b"\n"
        self.end = stop + 1
        if 2 * self.count >= <size_t>self.slots.shape[0] or stop + 2 * ROOM > <size_t>self.out.shape[0]:
            self.grow()
        return 0

    cdef int grow(self) except -1:
        cdef Code[::1] old = self.slots
        cdef size_t index, place, mask = 4 * old.shape[0] - 1
        if self.end + 2 * ROOM >= <size_t>self.out.shape[0]:
            self.out = self.out.base * 2
        if 2 * self.count >= <size_t>old.shape[0]:
            self.slots = zeros("Q", mask + 1)
            for index in range(<size_t>old.shape[0]):
                if old[index]:
                    place = (old[index] >> 32) & mask
                    while self.slots[place]:
                        place = (place + 1) & mask
                    self.slots[place] = old[index]
        return 0

    cdef inline int set_prefix(self, str prefix) except -1:
        self.prefix_length = self.put_piece(DRAFT, prefix) - DRAFT
        self.prefix_code = self.extend(0, DRAFT, DRAFT + self.prefix_length)
        return 0

    cdef inline size_t begin(self) except 0:
        """Begin a token, and give the place after its prefix."""
        return self.copy(self.end, DRAFT, DRAFT + self.prefix_length)

    cdef inline int finish(self, size_t stop) except -1:
        cdef size_t start = self.end + self.prefix_length
        if stop > start and self.admit(self.extend(self.prefix_code, start, stop)):
            self.keep(stop)
        return 0

    cpdef add(self, str prefix, tokens):
        """Add each string whole, behind the prefix."""
        self.set_prefix(prefix)
        for token in tokens:
            self.finish(self.put_piece(self.begin(), token))

    cdef neighbours(self, str prefix, list pieces):
        """Add each string and the next, with a space between, as one."""
        cdef size_t at, end, length
        self.set_prefix(prefix)
        for at in range(1, <size_t>len(pieces)):
            end, length = self.put_piece(self.begin(), pieces[at - 1]), len(<str>pieces[at - 1])
            if length < LONGEST_PIECE:
                end = self.put_piece(self.put(end, 32), pieces[at], LONGEST_PIECE - length - 1)
            self.finish(end)

    cpdef words(self, str prefix, str text, bint pairs=False, bint punctuation=False):
        """Add the words and symbols of a text, and if asked neighbouring pairs or punctuation.

        Scripts without spaces give pairs of characters. So does Korean, across any spaces and
        punctuation, so that neither particles nor dots between syllables hide a word.
        """
        cdef size_t size = len(text), start, stop = 0, secret_stop = 0, at
        # The draft of this word and that of the word before, whose end is 0 if there is none.
        cdef size_t draft = DRAFT, word, end, before = DRAFT + ROOM, before_end = 0
        cdef Py_ssize_t syllable = -1, lone_syllables = 0
        cdef Code code = 0, pair_code
        cdef Kind kind, least = PUNCTUATION if punctuation else SYMBOL
        cdef const unsigned char* letters
        if size + LONGEST_WORD >= <size_t>self.text.shape[0]:
            self.text = zeros("I", size + LONGEST_WORD + 1)
        PyUnicode_AsUCS4(text, <Py_UCS4*>&self.text[0], self.text.shape[0], True)
        self.set_prefix(prefix)
        self.copy(before, draft, draft + self.prefix_length)
        while stop < size:
            start = stop
            kind = kind_of(self.text[start])
            stop += 1
            if kind < least:
                continue
            if kind >= HANGUL:
                while kind_of(self.text[stop]) == kind:
                    stop += 1
                lone_syllables = lone_syllables + 1 if kind == HANGUL and stop == start + 1 else 0
                if lone_syllables > 4 or (lone_syllables > 1 and start == <size_t>syllable + 2 and self.text[start - 1] > 32):
                    self.saw_spaced_syllables = True
                self.character_pairs(syllable, start, stop, kind == HANGUL)
                before_end, syllable = 0, stop - 1
                continue
            word = draft + self.prefix_length
            if kind <= SYMBOL:
                end = self.put(word, Py_UNICODE_TOLOWER(self.text[start]))
            else:
                syllable, lone_syllables = -1, 0
                if kind == DIGIT and start >= secret_stop:
                    secret_stop = self.end_of_long_number(start)
                end = self.put_word(word, start, &stop, start < secret_stop)
            pair_code, code = (code + 32) * SEED, self.prefix_code
            letters = self.span(word, end - word)
            for at in range(end - word):
                pair_code, code = (pair_code + letters[at]) * SEED, (code + letters[at]) * SEED
            if before_end and self.admit(pair_code):
                at = self.put(self.copy(self.end, before, before_end), 32)
                self.keep(self.copy(at, word, end))
            if self.admit(code):
                self.keep(self.copy(self.end, draft, end))
            if pairs:
                draft, before, before_end = before, draft, end

    cdef inline size_t put_word(self, size_t word, size_t start, size_t* stop, bint is_secret) except 0:
        """Write a word in lower case, or the shape of one that may be a secret or is noise."""
        cdef size_t at = 0, end, digits = 0, switches = 0
        cdef const unsigned int* text = &self.text[start + LONGEST_WORD] - LONGEST_WORD
        cdef unsigned char* out = self.span(word, LONGEST_WORD)
        cdef unsigned int c
        # Most words are plain English.
        while at < LONGEST_WORD and 97 <= (c := text[at] | 32) <= 122:
            out[at] = c
            at += 1
        at, end = start + at, word + at
        while DIGIT <= kind_of(c := self.text[at]) <= LETTER:
            if at < start + LONGEST_WORD:
                end = self.put(end, c | 32 if c < 128 else Py_UNICODE_TOLOWER(c))
                digits += c <= 57
                switches += at > start and (c <= 57) != (self.text[at - 1] <= 57)
            at += 1
        stop[0] = at
        if at - start > LONGEST_WORD or switches > 3 or (switches > 1 and at - start > 9):
            return self.put_piece(word, "<code>")
        if digits > 4 or (digits and is_secret):
            for at in range(word, end):
                if 48 <= self.out[at] <= 57:
                    self.out[at] = b"#"
        return end

    cdef inline Py_ssize_t end_of_long_number(self, size_t at) except -1:
        """Where a card or phone number ends that begins here, in groups or not; 0 if none does."""
        cdef size_t digits = 0
        while 48 <= self.text[at] <= 57:
            digits += 1
            at += 1 + (self.text[at + 1] in b" -")
        return at if digits > 8 else 0

    cdef int character_pairs(self, Py_ssize_t before, size_t start, size_t stop, bint is_word) except -1:
        cdef size_t at, end
        for at in range(start, stop):
            if before >= 0:
                self.finish(self.put(self.put(self.begin(), self.text[before]), self.text[at]))
            elif stop == start + 1:
                self.finish(self.put(self.begin(), self.text[at]))
            before = at
        if is_word and 2 < stop - start <= LONGEST_WORD:
            end = self.begin()
            for at in range(start, stop):
                end = self.put(end, self.text[at])
            self.finish(end)
        return 0

    cpdef shape(self, str prefix, str text, bint by_word=False):
        """Add the pattern of capitals, small letters, digits and punctuation in a text."""
        cdef Py_UCS4 c, last = 0
        self.set_prefix(prefix)
        cdef size_t end = self.begin()
        for c in text[:1000]:
            if c < 128:
                c = SHAPES[<int>c]
            else:
                c = "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c
            if c != last:
                if by_word and c <= " ":
                    self.finish(end)
                    end = self.begin()
                elif end < self.end + LONGEST_PIECE:
                    end = self.put(end, c)
            last = c
        self.finish(end)

    def take(self):
        """The tokens written since the last call. They still count as seen."""
        taken, self.end = (<char*>&self.out[0])[LINES:self.end], LINES
        return taken

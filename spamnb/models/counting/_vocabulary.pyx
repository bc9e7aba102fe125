"""A set of tokens that numbers them in order of arrival, with no Python object for each.

A token is known by a 64-bit hash code, since to compare its bytes would double the cost. Among a
million tokens, about one look-up in 10 ** 12 finds another token than its own.
"""

cimport cython
from cpython cimport array
from libc.string cimport memcpy

import array

cdef extern from *:
    unsigned int trailing_zeros "__builtin_ctzll"(unsigned long long)
    Code reversed_bytes "__builtin_bswap64"(Code)
    const bint PY_BIG_ENDIAN
    const Code ONES "0x0101010101010101ULL"

cdef enum:
    BATCH = 64

# Random for each process: a sender who knew it could fill a message with colliding tokens.
cdef Code SEED = hash("seed") % 2**64 | 1
cdef dict EMPTY = {typecode: array.array(typecode) for typecode in "BiIqQd"}


def zeros(str typecode, Py_ssize_t length):
    """An array of `length` zeros."""
    return array.clone(EMPTY[typecode], length, True)


cdef array.array grown(array.array old, size_t length):
    """In place, as a copy would need the room twice. Any view of it must be replaced."""
    array.resize(old, length + length // 8 + 16)
    return old


cdef inline Code mix(Code state, Code word) noexcept:
    state = (state ^ word) * 0x9E3779B97F4A7C15ULL
    return (state ^ (state >> 32)) * SEED


cdef inline size_t scan(const unsigned char* line, Code* code) noexcept:
    """The length of a line with its newline, and its hash code. Reads up to seven bytes past it."""
    cdef Code state = SEED, word, newlines
    cdef size_t length = 0
    while True:
        memcpy(&word, line + length, 8)
        word = reversed_bytes(word) if PY_BIG_ENDIAN else word
        # The lowest bit that this sets is the top bit of the first newline.
        newlines = ((word ^ 10 * ONES) - ONES) & ~word & 128 * ONES
        if newlines:
            state = mix(state, word & (newlines ^ (newlines - 1)))
            code[0] = state ^ (state >> 32)
            return length + trailing_zeros(newlines) // 8 + 1
        state, length = mix(state, word), length + 8


@cython.final
cdef class Vocabulary:
    # Token n and a newline are text[starts[n]:starts[n + 1]].
    # The low bits of a token's hash code choose its slot, which holds the other bits and n + 1.

    def __init__(self, size_t expected=256):
        cdef size_t slots = 4 * BATCH
        while slots < 2 * expected:
            slots *= 2
        self.text = zeros("B", 16 * expected + 16)
        self.starts = zeros("I", slots // 2 + 2)
        self.slots = zeros("Q", slots)

    def numbers(self, bytes tokens not None, bint add):
        """The number of each line of `tokens`. New tokens are added, or else UNKNOWN.

        A big one lies far outside the processor's cache. So lines go in batches, whose slots are
        all asked for before any is read.
        """
        cdef bytes padded = tokens + b"\n" * 9
        cdef array.array result = zeros("i", 0)
        cdef const unsigned char* line = padded
        cdef const unsigned char* end = line + len(tokens)
        cdef const unsigned char* lines[BATCH + 1]
        cdef Code[BATCH] codes
        cdef int[BATCH] numbers
        cdef size_t count, at, length
        self.make_room(0, 0)
        while line < end:
            count = 0
            while line < end and count < BATCH:
                lines[count] = line
                line += scan(line, &codes[count])
                prefetch(&self.slots[codes[count] & (self.slots.shape[0] - 1)])
                count += 1
            lines[count] = line
            if add:
                self.make_room(count, line - lines[0])
            for at in range(count):
                length = lines[at + 1] - lines[at]
                numbers[at] = BREAK if length == 1 else self.number(lines[at], length, codes[at], add)
            array.extend_buffer(result, <char*>numbers, count)
        return result[:]  # Without the room to grow.

    cdef inline int number(self, const unsigned char* line, size_t length, Code code, bint add) except -1:
        cdef size_t mask = self.slots.shape[0] - 1, place = code & mask, end
        cdef Code slot
        while slot := self.slots[place]:
            if slot ^ code <= mask:
                return (slot & mask) - 1
            place = (place + 1) & mask
        if not add:
            return UNKNOWN
        end = self.starts[self.size] + length
        memcpy(&self.text[end] - length, line, length)
        self.size += 1
        self.starts[self.size] = end
        self.slots[place] = code & ~mask | self.size
        return self.size - 1

    cdef int make_room(self, size_t tokens, size_t length) except -1:
        """For so many more tokens, of this length in all."""
        cdef size_t number, place, mask = self.slots.shape[0] - 1
        cdef size_t needed = self.starts[self.size] + length + 8
        cdef Code code
        if needed >= <size_t>self.text.shape[0]:
            if needed >= 2**31:
                raise MemoryError("too many different tokens")
            self.text = grown(self.text.base, needed)
        if self.size + tokens + 2 >= <size_t>self.starts.shape[0]:
            self.starts = grown(self.starts.base, self.size + tokens + 2)
        if 4 * (self.size + tokens) > 3 * mask:
            while 4 * (self.size + tokens) > 3 * mask:
                mask = 2 * mask + 1
            self.shed()
            self.slots = zeros("Q", mask + 1)
            for number in range(<size_t>self.size):
                scan(&self.text[self.starts[number]], &code)
                place = code & mask
                while self.slots[place]:
                    place = (place + 1) & mask
                self.slots[place] = code & ~mask | number + 1
        return 0

    def shed(self):
        """Free what finds a token's number, which is half of the memory, until that is next asked."""
        self.slots = zeros("Q", 1)

    def token(self, Py_ssize_t number):
        """The token with this number."""
        if not 0 <= number < self.size:
            raise IndexError(number)
        return (<char*>&self.text[0])[self.starts[number]:self.starts[number + 1] - 1]

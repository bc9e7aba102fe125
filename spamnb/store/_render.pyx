"""Writing the rows that `_rows` reads."""

from libc.string cimport memcpy, memset

from spamnb.models.counting._counts cimport Counts
from spamnb.models.counting._vocabulary cimport Vocabulary, prefetch

from spamnb.models.counting._vocabulary import zeros

cdef enum:
    PIECE = 1048576
    # More than the longest row.
    ROOM = 2048
    # The texts of counts below this are made once.
    CACHED = 16384


cdef class _Sorter:
    """Sorts the known tokens by four bytes at a time, and then those that are still equal."""

    cdef Vocabulary vocabulary
    # An entry is four bytes of a token above its number. As many again follow, as room.
    cdef unsigned long long[::1] entries
    cdef size_t size

    def __init__(self, Counts counts):
        cdef size_t number
        counts.cover_vocabulary()
        self.vocabulary, self.entries = counts.vocabulary, zeros("Q", counts.vocabulary.size + 1)
        for number in range(<size_t>self.vocabulary.size):
            self.entries[self.size] = number
            self.size += counts.cells[2 * number] | counts.cells[2 * number + 1] != 0
        self.entries = self.entries.base[:self.size + 1] * 2
        self.sort(0, self.size, 0)

    cdef int sort(self, size_t low, size_t high, size_t depth) except -1:
        cdef size_t at, index, number, start, stop
        cdef unsigned long long key
        cdef bint has_more = False
        for at in range(low, high):
            number, key = <unsigned int>self.entries[at], 0
            start, stop = self.vocabulary.starts[number] + depth, self.vocabulary.starts[number + 1] - 1
            has_more |= start + 4 < stop
            for index in range(start, start + 4):
                key = key << 8 | self.vocabulary.text[min(index, stop)] * (index < stop)
            self.entries[at] = key << 32 | number
        if high - low < 48:
            self.by_insertion(low, high)
        else:
            for index in range(32, 64, 16):
                self.by_byte(low, self.size + low, high - low, index)
                self.by_byte(self.size + low, low, high - low, index + 8)
        while has_more and low < high:
            at = low + 1
            while at < high and self.entries[at] >> 32 == self.entries[low] >> 32:
                at += 1
            if at > low + 1:
                self.sort(low, at, depth + 4)
            low = at
        return 0

    cdef int by_insertion(self, size_t low, size_t high) except -1:
        cdef size_t at, to
        cdef unsigned long long entry
        for at in range(low + 1, high):
            entry, to = self.entries[at], at
            while to > low and self.entries[to - 1] > entry:
                self.entries[to] = self.entries[to - 1]
                to -= 1
            self.entries[to] = entry
        return 0

    cdef int by_byte(self, size_t source, size_t to, size_t count, size_t shift) except -1:
        """One pass of a radix sort."""
        cdef size_t[256] places
        cdef size_t at
        cdef unsigned char byte
        memset(places, 0, sizeof(places))
        for at in range(source, source + count):
            places[<unsigned char>(self.entries[at] >> shift)] += 1
        for at in range(256):
            places[at], to = to, to + places[at]
        for at in range(source, source + count):
            byte = self.entries[at] >> shift
            self.entries[places[byte]] = self.entries[at]
            places[byte] += 1
        return 0


cdef inline Py_ssize_t put(unsigned char[::1] out, Py_ssize_t at, const unsigned char* text,
                           Py_ssize_t length, unsigned char then) except -1:
    out[at + length] = then  # First, since its bounds check covers the copy.
    memcpy(&out[at], text, length)
    return at + length + 1


cdef inline tuple described(list cache, describe, bint is_spam, Py_ssize_t count):
    if count >= CACHED:
        return describe(is_spam, count)
    if cache[2 * count + is_spam] is None:
        cache[2 * count + is_spam] = describe(is_spam, count)
    return cache[2 * count + is_spam]


def render_rows(Counts counts, describe):
    """The rows of all known tokens, as a list of pieces.

    `describe(is_spam, count)` gives the text of a count and of its probability.
    """
    cdef Vocabulary vocabulary = counts.vocabulary
    cdef _Sorter order = _Sorter(counts)
    cdef Py_ssize_t last = order.size - 1
    cdef unsigned char[::1] out = bytearray(PIECE + ROOM)
    cdef Py_ssize_t entry, number, start, at = 0
    cdef list cache = [None] * (2 * CACHED), pieces = []
    cdef bytes ham, spam, ham_share, spam_share
    for entry in range(last + 1):
        number = <unsigned int>order.entries[min(entry + 16, last)]
        prefetch(&vocabulary.starts[number])
        prefetch(&counts.cells[2 * number])
        prefetch(&vocabulary.text[vocabulary.starts[<unsigned int>order.entries[min(entry + 8, last)]]])
        number = <unsigned int>order.entries[entry]
        start = vocabulary.starts[number]
        ham, ham_share = described(cache, describe, False, counts.cells[2 * number])
        spam, spam_share = described(cache, describe, True, counts.cells[2 * number + 1])
        out[at] = b'"'
        at = put(out, at + 1, &vocabulary.text[start], vocabulary.starts[number + 1] - start - 1, b'"')
        at = put(out, at, b":", 1, b"[")
        at = put(out, at, ham, len(ham), b",")
        at = put(out, at, spam, len(spam), b",")
        at = put(out, at, ham_share, len(ham_share), b",")
        at = put(out, at, spam_share, len(spam_share), b"]")
        at = put(out, at, b",", entry < last, b"\n")
        if at >= PIECE or entry == last:
            pieces.append((<char*>&out[0])[:at])
            at = 0
    return pieces

"""Reading the rows of the table: one token a line, sorted by their bytes.

    "free":[1.5,20.25,1.234e-6,5.678e-4],              of ham and spam
    "invoice":[31,{"Receipts":1.8423,"ham":0.04}],    of a sorter

A sorter's rows are read with `keys`, which has the text before each class's count, in their order.
Tokens hold nothing that JSON escapes. Malformed rows raise ValueError.
"""

cimport cython
from libc.errno cimport errno
from libc.string cimport memchr, memcmp, memcpy
from posix.unistd cimport pread

from spamnb.models.counting._counts cimport Counts
from spamnb.models.counting._vocabulary cimport Vocabulary

from os import strerror

cdef enum:
    # More than two of the longest rows of ham and spam.
    BLOCK = 1280
    # How many are numbered at a time.
    ROWS = 256


cdef struct Row:
    size_t token, length, next


cdef inline int compare(const unsigned char* a, Py_ssize_t a_length,
                        const unsigned char* b, Py_ssize_t b_length) noexcept:
    cdef int order = memcmp(a, b, min(a_length, b_length))
    return order if order else (a_length > b_length) - (a_length < b_length)


@cython.final
cdef class _Reader:
    """Reads the rows in text[:size] into `counts`."""

    cdef const unsigned char[::1] text
    cdef size_t size
    cdef long long unit
    cdef Counts counts
    cdef tuple keys
    # What one read of the file brings: more than two of the longest rows.
    cdef Py_ssize_t block

    def __init__(self, Vocabulary vocabulary, size_t expected, long long unit, tuple keys):
        self.counts = Counts(vocabulary, expected, 1 + (len(keys) or 1))
        self.unit, self.keys = unit, keys
        self.block = BLOCK + 2 * sum([len(key) + 16 for key in keys])

    cdef inline Py_ssize_t index_of(self, size_t at, int byte) except -1:
        cdef const void* found = memchr(&self.text[at], byte, self.size - at) if at < self.size else NULL
        if found == NULL:
            raise ValueError("a row is cut short")
        return <const unsigned char*>found - &self.text[0]

    cdef inline int row(self, size_t at, Row* row) except -1:
        cdef size_t end = self.index_of(at, 10), quote = self.index_of(at + 1, 34)
        if self.text[at] != 34 or not at + 1 < quote <= at + BLOCK or quote + 3 > end:
            raise ValueError("a row is malformed")
        if self.text[quote + 1] != 58 or self.text[quote + 2] != 91:
            raise ValueError("a row is malformed")
        row.token, row.length, row.next = at + 1, quote - at - 1, end + 1
        return 0

    cdef inline int row_counts(self, Row* row, size_t number) except -1:
        cdef size_t cell = self.counts.width * number, at = row.token + row.length + 3
        cdef bytes key
        if not self.keys:
            self.count(self.count(at, cell, self.unit), cell + 1, self.unit)
            return 0
        at = self.count(at, cell, 1) + 1
        for key in self.keys:
            cell += 1
            if at + len(key) < row.next and not memcmp(&self.text[at], <char*>key, len(key)):
                at = self.count(at + len(key), cell, self.unit)
        if self.text[at + (self.text[at] == b"}")] != b"]":
            raise ValueError("a row names an unknown class")
        return 0

    cdef inline size_t count(self, size_t start, size_t cell, long long unit) except 0:
        """Read a number into a cell, and give the place after the comma or brace that ends it."""
        cdef size_t at = start
        cdef long long digits = 0, divisor = 0
        cdef unsigned char c
        while (c := self.text[at]) != 44 and c != 125 or at == start:
            if 48 <= c <= 57 and at < start + 14:
                digits, divisor = 10 * digits + c - 48, 10 * divisor
            elif c == 46 and not divisor and at < start + 14:
                divisor = 1
            else:
                raise ValueError("a count is not a plain number")
            at += 1
        self.counts.cells[cell] = digits * unit if not divisor else digits if divisor == unit else digits * unit // divisor
        return at + 1


def parse(pieces, long long unit, size_t expected, tuple keys=()):
    """All the rows of a text that comes in pieces, cut anywhere."""
    cdef _Reader reader = _Reader(Vocabulary(expected), expected, unit, keys)
    cdef Counts counts = reader.counts
    cdef unsigned char[::1] lines = bytearray(ROWS * (BLOCK + 1))
    cdef const int[::1] numbers
    cdef Row[ROWS] rows
    cdef size_t at, count, index, end, length
    cdef bytes text = b""
    for piece in pieces:
        text += piece
        at, reader.text, reader.size = 0, text, text.rfind(b"\n") + 1
        while at < reader.size:
            count = end = 0
            while at < reader.size and count < ROWS:
                reader.row(at, &rows[count])
                length = rows[count].length
                lines[end + length] = b"\n"  # First, since its bounds check covers the copy.
                memcpy(&lines[end], &reader.text[rows[count].token], length)
                at, end = rows[count].next, end + length + 1
                count += 1
            numbers = counts.vocabulary.numbers((<char*>&lines[0])[:end], True)
            counts.cover_vocabulary()
            for index in range(count):
                reader.row_counts(&rows[index], numbers[index])
        text = text[at:]
        if len(text) > 2 * reader.block:
            break
    if text:
        raise ValueError("a row is cut short")
    return counts


@cython.final
cdef class _Search:
    """Bisects the file for many sorted tokens at once, so that they share the first reads."""

    cdef int descriptor
    cdef _Reader reader
    cdef list wanted
    # If these are asked for, no counts are read.
    cdef list places

    def __init__(self, int descriptor, list wanted, _Reader reader, list places=None):
        self.descriptor, self.wanted, self.reader, self.places = descriptor, wanted, reader, places
        reader.text = bytearray(2 * reader.block + 1)

    cdef int within(self, Py_ssize_t first, Py_ssize_t last, long long low, long long high,
                    bytes least, bytes most) except -1:
        """Find wanted[first:last] in the whole rows from `low` to `high`."""
        if first == last:
            return 0
        cdef _Reader reader = self.reader
        cdef long long middle = low if high - low <= 2 * reader.block else (low + high) // 2
        cdef Py_ssize_t split = first, above = last, size = high - low if middle == low else reader.block
        cdef Py_ssize_t count = pread(self.descriptor, <void*>(&reader.text[size] - size), size, middle)
        cdef Row row
        if count < 0:
            raise OSError(errno, strerror(errno))
        if count < size:
            raise ValueError("the file has shrunk")
        reader.size = size
        if middle == low:
            return self.scan(first, last, low)
        reader.row(reader.index_of(0, 10) + 1, &row)
        pivot = (<const char*>&reader.text[row.token])[:row.length]
        if not least <= pivot < most:
            raise ValueError("the rows are out of order")
        while split < above:
            if self.wanted[(split + above) // 2] < pivot:
                split = (split + above) // 2 + 1
            else:
                above = (split + above) // 2
        self.within(first, split, low, middle + row.token - 1, least, pivot)
        return self.within(split, last, middle + row.token - 1, high, pivot, most)

    cdef int scan(self, Py_ssize_t first, Py_ssize_t last, long long low) except -1:
        cdef _Reader reader = self.reader
        cdef Row row = Row(0, 0, 0), before
        cdef bytes token
        cdef int order
        while first < last and row.next < reader.size:
            before = row
            reader.row(row.next, &row)
            if before.next and compare(&reader.text[before.token], before.length, &reader.text[row.token], row.length) >= 0:
                raise ValueError("the rows are out of order")
            while first < last:
                token = self.wanted[first]
                order = compare(token, len(token), &reader.text[row.token], row.length)
                if order > 0:
                    break
                if self.places is not None:
                    start = low + row.token - 1
                    self.places.append((start, start if order else low + row.next))
                elif order == 0:
                    reader.row_counts(&row, first)
                first += 1
        if self.places is not None:
            self.places += [(low + reader.size, low + reader.size)] * (last - first)
        return 0


def search(int descriptor, long long start, long long stop, bytes tokens, long long unit, tuple keys=()):
    """The rows of these tokens alone, from the rows in a range of an open file."""
    wanted = sorted(set(tokens.split(b"\n")) - {b""})
    cdef Vocabulary vocabulary = Vocabulary(len(wanted) + 64)
    vocabulary.numbers(b"\n".join(wanted), True)
    cdef _Search state = _Search(descriptor, wanted, _Reader(vocabulary, 0, unit, keys))
    state.within(0, len(wanted), start, stop, b"", b"\xff")
    return state.reader.counts


def places(int descriptor, long long start, long long stop, list wanted, tuple keys=()):
    """Where the row of each of these sorted tokens starts and stops, or else twice where it would go."""
    cdef _Search state = _Search(descriptor, wanted, _Reader(Vocabulary(), 0, 1, keys), [])
    state.within(0, len(wanted), start, stop, b"", b"\xff")
    return state.places

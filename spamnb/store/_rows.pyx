"""Reading the rows of the table: one token a line, sorted by their bytes.

    "free":[1.5,20.25,1.234e-6,5.678e-4],

Tokens hold nothing that JSON escapes. Malformed rows raise ValueError.
"""

from libc.errno cimport errno
from libc.string cimport memchr, memcmp, memcpy
from posix.unistd cimport pread

from spamnb.models._counts cimport Counts
from spamnb.models._vocabulary cimport Vocabulary

from os import strerror

cdef enum:
    # What one read of the file brings: more than two of the longest rows.
    BLOCK = 1280
    # How many are numbered at a time.
    ROWS = 256


cdef struct Row:
    Py_ssize_t token, length, next


cdef inline int compare(const unsigned char* a, Py_ssize_t a_length,
                        const unsigned char* b, Py_ssize_t b_length) noexcept:
    cdef int order = memcmp(a, b, min(a_length, b_length))
    return order if order else (a_length > b_length) - (a_length < b_length)


cdef inline Py_ssize_t index_of(const unsigned char[::1] text, Py_ssize_t at, int byte) except -1:
    cdef const void* found = memchr(&text[at], byte, text.shape[0] - at) if at < text.shape[0] else NULL
    if found == NULL:
        raise ValueError("a row is cut short")
    return <const unsigned char*>found - &text[0]


cdef inline Py_ssize_t read_count(const unsigned char[::1] text, Py_ssize_t at, Py_ssize_t end,
                                  long long unit, unsigned int* count) except -1:
    cdef long long digits = 0, divisor = 0
    cdef Py_ssize_t start = at
    while at < end and at < start + 14 and (48 <= text[at] <= 57 or text[at] == 46 and not divisor):
        if text[at] == 46:
            divisor = 1
        else:
            digits = 10 * digits + text[at] - 48
            divisor *= 10
        at += 1
    if at == start or text[at] != 44:
        raise ValueError("a count is not a plain number")
    count[0] = digits * unit if not divisor else digits if divisor == unit else digits * unit // divisor
    return at + 1


cdef inline int read_row(const unsigned char[::1] text, Py_ssize_t at, Row* row) except -1:
    cdef Py_ssize_t end = index_of(text, at, 10), quote = index_of(text, at + 1, 34)
    if text[at] != 34 or not at + 1 < quote <= min(end - 3, at + BLOCK) or text[quote + 1] != 58 or text[quote + 2] != 91:
        raise ValueError("a row is malformed")
    row.token, row.length, row.next = at + 1, quote - at - 1, end + 1
    return 0


cdef inline int read_counts(const unsigned char[::1] text, Row* row, long long unit,
                            Counts counts, Py_ssize_t number) except -1:
    cdef Py_ssize_t at = row.token + row.length + 3
    at = read_count(text, at, row.next - 1, unit, &counts.cells[2 * number])
    read_count(text, at, row.next - 1, unit, &counts.cells[2 * number + 1])
    return 0


def parse(const unsigned char[::1] text, long long unit, Py_ssize_t expected):
    """All the rows."""
    cdef Counts counts = Counts(Vocabulary(min(expected, text.shape[0] // 12)))
    cdef unsigned char[::1] lines = bytearray(ROWS * BLOCK)
    cdef const int[::1] numbers
    cdef Row[ROWS] rows
    cdef Py_ssize_t at = 0, count, index, end, length
    while at < text.shape[0]:
        count = end = 0
        while at < text.shape[0] and count < ROWS:
            read_row(text, at, &rows[count])
            length = rows[count].length
            lines[end + length] = b"\n"  # First, since its bounds check covers the copy.
            memcpy(&lines[end], &text[rows[count].token], length)
            at, end = rows[count].next, end + length + 1
            count += 1
        numbers = counts.vocabulary.numbers((<char*>&lines[0])[:end], True)
        counts.cover_vocabulary()
        for index in range(count):
            read_counts(text, &rows[index], unit, counts, numbers[index])
    return counts


cdef class _Search:
    """Bisects the file for many sorted tokens at once, so that they share the first reads."""

    cdef int descriptor
    cdef unsigned char[::1] buffer
    cdef long long unit
    cdef list wanted
    cdef Counts counts

    cdef int within(self, Py_ssize_t first, Py_ssize_t last, long long low, long long high,
                    bytes least, bytes most) except -1:
        """Find wanted[first:last] in the whole rows from `low` to `high`."""
        if first == last:
            return 0
        cdef long long middle = low if high - low <= 2 * BLOCK else (low + high) // 2
        cdef const unsigned char[::1] text = self.buffer[:high - low if middle == low else BLOCK]
        cdef Py_ssize_t split = first, size = pread(self.descriptor, &self.buffer[0], text.shape[0], middle)
        cdef Row row
        if size < 0:
            raise OSError(errno, strerror(errno))
        if size < text.shape[0]:
            raise ValueError("the file has shrunk")
        if middle == low:
            return self.scan(first, last, text)
        read_row(text, index_of(text, 0, 10) + 1, &row)
        pivot = (<const char*>&text[row.token])[:row.length]
        if not least <= pivot < most:
            raise ValueError("the rows are out of order")
        while split < last and self.wanted[split] < pivot:
            split += 1
        self.within(first, split, low, middle + row.token - 1, least, pivot)
        return self.within(split, last, middle + row.token - 1, high, pivot, most)

    cdef int scan(self, Py_ssize_t first, Py_ssize_t last, const unsigned char[::1] text) except -1:
        cdef Row row, before
        cdef bytes token
        cdef int order
        row.next = 0
        while first < last and row.next < text.shape[0]:
            before = row
            read_row(text, row.next, &row)
            if before.next and compare(&text[before.token], before.length, &text[row.token], row.length) >= 0:
                raise ValueError("the rows are out of order")
            while first < last:
                token = self.wanted[first]
                order = compare(token, len(token), &text[row.token], row.length)
                if order > 0:
                    break
                if order == 0:
                    read_counts(text, &row, self.unit, self.counts, first)
                first += 1
        return 0


def search(int descriptor, long long start, long long stop, bytes tokens, long long unit):
    """The rows of these tokens alone, from the rows in a range of an open file."""
    cdef _Search state = _Search()
    cdef Vocabulary vocabulary = Vocabulary()
    state.descriptor, state.buffer = descriptor, bytearray(2 * BLOCK)
    state.unit, state.wanted = unit, sorted(set(tokens.split(b"\n")) - {b""})
    vocabulary.numbers(b"\n".join(state.wanted), True)
    state.counts = Counts(vocabulary)
    state.within(0, len(state.wanted), start, stop, b"", b"\xff")
    return state.counts

"""Writing the rows that `_rows` reads."""

from libc.stdlib cimport qsort
from libc.string cimport memcpy

from spamnb.models.counting._counts cimport Counts
from spamnb.models.counting._vocabulary cimport Vocabulary, prefetch

from spamnb.models.counting._vocabulary import zeros

cdef enum:
    PIECE = 1048576
    # More than the longest row.
    ROOM = 2048
    # The texts of counts below this are made once.
    CACHED = 16384

# The text of the tokens being sorted, since qsort hands its comparison nothing but two entries.
cdef const unsigned char* sorted_text


cdef int by_token(const void* first, const void* second) noexcept nogil:
    """A token ends in a newline, and comes before any that it begins."""
    cdef const unsigned char* a = sorted_text + ((<const unsigned long long*>first)[0] >> 32)
    cdef const unsigned char* b = sorted_text + ((<const unsigned long long*>second)[0] >> 32)
    while a[0] == b[0] != 10:
        a, b = a + 1, b + 1
    return (-1 if a[0] == 10 else a[0]) - (-1 if b[0] == 10 else b[0])


cdef unsigned long long[::1] in_order(Counts counts):
    """For each known token, where its text starts above its number."""
    global sorted_text
    cdef unsigned long long[::1] entries = zeros("Q", counts.vocabulary.size + 1)
    cdef Py_ssize_t number, size = 0
    counts.cover_vocabulary()
    for number in range(counts.vocabulary.size):
        entries[size] = <unsigned long long>counts.vocabulary.starts[number] << 32 | number
        size += counts.cells[2 * number] | counts.cells[2 * number + 1] != 0
    sorted_text = &counts.vocabulary.text[0]
    qsort(&entries[0], size, sizeof(entries[0]), by_token)
    return entries[:size]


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


def rows_size(Counts counts, describe):
    """The length of what `render_rows` gives."""
    cdef Vocabulary vocabulary = counts.vocabulary
    cdef Py_ssize_t number, cell, size = 0
    cdef list cache = [None] * (2 * CACHED)
    cdef bytes count, share
    counts.cover_vocabulary()
    for number in range(vocabulary.size):
        if counts.cells[2 * number] | counts.cells[2 * number + 1]:
            size += vocabulary.starts[number + 1] - vocabulary.starts[number] + 9
            for cell in range(2):
                count, share = described(cache, describe, cell, counts.cells[2 * number + cell])
                size += len(count) + len(share)
    return max(0, size - 1)


def render_rows(Counts counts, describe):
    """The rows of all known tokens, in pieces.

    `describe(is_spam, count)` gives the text of a count and of its probability.
    """
    cdef Vocabulary vocabulary = counts.vocabulary
    cdef unsigned long long[::1] order = in_order(counts)
    cdef Py_ssize_t last = order.shape[0] - 1
    cdef unsigned char[::1] out = bytearray(PIECE + ROOM)
    cdef Py_ssize_t entry, number, start, at = 0
    cdef list cache = [None] * (2 * CACHED)
    cdef bytes ham, spam, ham_share, spam_share
    for entry in range(last + 1):
        number = <unsigned int>order[min(entry + 16, last)]
        prefetch(&vocabulary.starts[number])
        prefetch(&counts.cells[2 * number])
        prefetch(&vocabulary.text[order[min(entry + 16, last)] >> 32])
        number = <unsigned int>order[entry]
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
            yield (<char*>&out[0])[:at]
            at = 0

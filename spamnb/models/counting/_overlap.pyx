"""How much of a message one model has counted in each class."""

from spamnb.models.counting._counts cimport Counts
from spamnb.models.counting._vocabulary cimport BREAK


def overlap(Counts own not None, const int[::1] numbers, Counts other not None, const int[::1] others, long long common):
    """For each section, two tallies: of all its tokens, and of those that `other` has counted less
    than `common`. A tally is their number, and how many of them `own` has in ham and in spam.

    `numbers` and `others` are the same tokens, as each of the two knows them.
    """
    own.cover_vocabulary()
    other.cover_vocabulary()
    cdef Py_ssize_t at, number, theirs, kind
    cdef Py_ssize_t[2] size = [0, 0], ham = [0, 0], spam = [0, 0]
    cdef bint is_rare
    sections = []
    for at in range(numbers.shape[0] + 1):
        number = numbers[at] if at < numbers.shape[0] else BREAK
        if number == BREAK:
            sections.append(((size[0], ham[0], spam[0]), (size[1], ham[1], spam[1])))
            size[0] = ham[0] = spam[0] = size[1] = ham[1] = spam[1] = 0
            continue
        theirs = others[at]
        is_rare = theirs < 0 or <long long>other.cells[2 * theirs] + other.cells[2 * theirs + 1] < common
        for kind in range(1 + is_rare):
            size[kind] += 1
            if number >= 0:
                ham[kind] += own.cells[2 * number] > 0
                spam[kind] += own.cells[2 * number + 1] > 0
    return sections

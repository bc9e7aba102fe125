"""The two searches that pass over every byte of an mbox, or of its headers."""

from libc.string cimport memchr, memcmp


cdef inline Py_ssize_t index_of(bytearray text, int byte, Py_ssize_t at, Py_ssize_t end) except -1:
    """Or else `end`."""
    cdef const char* start = text
    if not 0 <= at or end > len(text):
        raise IndexError(at)
    cdef const char* found = <const char*>memchr(start + at, byte, end - at) if at < end else NULL
    return end if found == NULL else found - start


cdef inline bint has(bytearray text, Py_ssize_t at, Py_ssize_t end, bytes wanted) noexcept:
    cdef const char* found = <const char*>text + at
    cdef const char* start = wanted
    return at + len(wanted) <= end and found[0] == start[0] and memcmp(found, start, len(wanted)) == 0


def first_from(bytearray text not None, Py_ssize_t at):
    """The place of the first "From" after a line feed or a quoting mark and before a space, or -1.

    The space may be a tab, or the first byte of a no-break space.
    """
    while (at := index_of(text, b"F", at, len(text))) < len(text):
        if at and text[at - 1] in b"\n>" and has(text, at, len(text) - 1, b"From"):
            if text[at + 4] in (0x20, 0x09, 0xA0, 0xC2):
                return at
        at += 1
    return -1


def has_field(bytearray text not None, Py_ssize_t at, Py_ssize_t end, tuple names not None):
    """Whether a line from `at` on, and before the first empty one, begins with one of `names`."""
    cdef Py_ssize_t line_end
    while (line_end := index_of(text, 10, at, end)) > at:
        if line_end == at + 1 and has(text, at, end, b"\r"):
            break
        for name in names:
            if has(text, at, end, name):
                return True
        at = line_end + 1
    return False

"""Scans of a message's bytes. Patterns would take the filter longer to compile than to run."""

from libc.string cimport memchr, memcmp, memmove


cdef inline Py_ssize_t end_of_line(const char* text, Py_ssize_t at, Py_ssize_t stop) noexcept:
    cdef const char* found = <const char*>memchr(text + at, 10, stop - at)
    return stop if found == NULL else found - text


cdef inline bint begins(bytes raw, Py_ssize_t at, bytes lower) except -1:
    cdef Py_ssize_t index
    cdef unsigned char byte
    for index in range(len(lower)):
        byte = raw[at + index] if at + index < len(raw) else 0
        if byte + 32 * (65 <= byte <= 90) != lower[index]:
            return False
    return True


def contains(bytes raw not None, bytes piece not None):
    """As `piece in raw`, several times quicker: most blocks are ruled out 16 bytes at a time."""
    cdef const char* text = raw
    cdef Py_ssize_t size = len(piece), places = len(raw) - size + 1, start, at
    cdef char first = piece[0], last = piece[size - 1], may_hold
    for start in range(0, places, 128):
        may_hold = 0
        for at in range(start, min(start + 128, places)):
            may_hold |= (text[at] == first) & (text[at + size - 1] == last)
        for at in range(start, min(start + 128, places) if may_hold else start):
            if text[at] == first and memcmp(text + at, <const char*>piece, size) == 0:
                return True
    return False


def without_crlf(bytes raw not None):
    """With LF for each CRLF, several times quicker than `replace`."""
    if memchr(<const char*>raw, 13, len(raw)) == NULL:
        return raw
    cdef bytearray copy = bytearray(raw)
    cdef char* text = copy
    cdef Py_ssize_t at = 0, to = 0, end, stop
    while (end := end_of_line(text, at, len(raw))) < len(raw):
        stop = end - (end > at and text[end - 1] == 13)
        memmove(text + to, text + at, stop - at)
        to, at = to + stop - at + 1, end + 1
        text[to - 1] = 10
    return text[:to] + raw[at:]


def end_of_usual_header(bytes raw not None, bytes unwanted not None):
    """Where the empty line is, after well-formed fields that have a Message-ID among them.

    0 for any other header, and for one with a field whose name begins with `unwanted`.
    """
    cdef Py_ssize_t at = 0, start
    cdef bint has_message_id = False
    while at < len(raw) and raw[at] != 10:
        if at == 0 or raw[at] not in b" \t":
            start = at
            while at < len(raw) and 32 < raw[at] < 127 and raw[at] != 58:
                at += 1
            if at == start or not begins(raw, at, b":") or begins(raw, start, unwanted):
                return 0
            has_message_id |= begins(raw, start, b"message-id:")
        at = end_of_line(raw, at, len(raw)) + 1
    return at if has_message_id and at < len(raw) else 0


cdef Py_ssize_t unfold(char* text, Py_ssize_t at, Py_ssize_t stop) noexcept:
    """Join lines in place, each without its indent and after one space. Gives the new `stop`."""
    cdef Py_ssize_t to = at, end
    while True:
        end = end_of_line(text, at, stop)
        while at < end and (<Py_UCS4><unsigned char>text[at]).isspace():
            at += 1
        memmove(text + to, text + at, end - at)
        to += end - at
        if end == stop:
            return to
        text[to], to, at = 32, to + 1, end + 1


def read_fields(bytes head not None, Py_ssize_t most, wanted not None):
    """The unfolded values by lower-case name, as Latin-1, and where the first stray line is.

    After the `most` fields at the top, only the first of each `wanted` name is kept.
    """
    cdef bytearray copy = bytearray(head)
    cdef char* text = copy
    cdef Py_ssize_t at = 0, size = len(head), stray = len(head), start, name_end, colon, folds
    cdef dict fields = {}
    cdef str name, value
    while at < size:
        start = name_end = at
        while name_end < size and 32 < text[name_end] < 127 and text[name_end] != 58:
            text[name_end] += 32 * (65 <= text[name_end] <= 90)
            name_end += 1
        colon, folds = name_end, -1
        while colon < size and head[colon] in b" \t":
            colon += 1
        while at < size and (at == start or head[at] in b" \t"):
            at, folds = end_of_line(text, at, size) + 1, folds + 1
        if name_end == start or not begins(head, colon, b":"):
            stray = min(stray, start)
            continue
        name, most = text[start:name_end].decode("latin-1"), most - 1
        if most < 0 and (name not in wanted or name in fields):
            continue
        colon += 1
        while colon < at - 1 and head[colon] in b" \t\n":
            colon += 1
        value = text[colon:unfold(text, colon, at - 1) if 0 < folds < most else at - 1].decode("latin-1")
        fields.setdefault(name, []).append(value.replace("\n", "") if folds >= most else value)
    return fields, stray

"""Scans of a header's fields. Patterns would take the filter longer to compile than to run."""

from libc.string cimport memchr


cdef inline bint begins(bytes raw, Py_ssize_t at, bytes lower) except -1:
    cdef Py_ssize_t index
    cdef unsigned char byte
    for index in range(len(lower)):
        byte = raw[at + index] if at + index < len(raw) else 0
        if byte + 32 * (65 <= byte <= 90) != lower[index]:
            return False
    return True


def end_of_usual_header(bytes raw not None, bytes unwanted not None):
    """Where the empty line is, after well-formed fields that have a Message-ID among them.

    0 for any other header, and for one with a field whose name begins with `unwanted`.
    """
    cdef const char* text = raw
    cdef const char* line_end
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
        line_end = <const char*>memchr(text + at, 10, len(raw) - at)
        at = len(raw) if line_end == NULL else line_end - text + 1
    return at if has_message_id and at < len(raw) else 0


def declared_charset(str fields not None):
    """The value of the first charset parameter, in lower case."""
    cdef Py_ssize_t start, at = 0
    fields = fields.lower() + ";"
    while (at := fields.find("charset", at)) >= 0:
        at += len("charset")
        while fields[at].isspace():
            at += 1
        if fields[at] == "=":
            at += 1
            while fields[at].isspace() or fields[at] in "\"'":
                at += 1
            start = at
            while fields[at].isalnum() or fields[at] in "_:.-":
                at += 1
            if at > start:
                return fields[start:at]
    return ""


# Mail repeats a few hundred names. Lower case that was made before is already hashed.
cdef dict LOWER = {}


def by_lower_name(dict fields not None):
    """The values of names that differ only in case come together, in the list of the first."""
    cdef dict headers = {}
    for name, values in fields.items():
        if (lower := LOWER.get(name)) is None:
            lower = name.lower()
            if len(LOWER) < 4096 and len(name) < 100:
                LOWER[name] = lower
        if (earlier := headers.setdefault(lower, values)) is not values:
            earlier.extend(values)
    return headers

# Counting attributes before a page is parsed, since a parser is slow on great numbers of them.

cdef extern from *:
    unsigned int trailing_zeros "__builtin_ctz"(unsigned int)

# Where in a tag a reader is, as in the HTML standard's tokenizer.
cdef enum:
    NAME, GAP, KEY, AFTER_KEY, BEFORE_VALUE, BARE, DOUBLE, SINGLE, OUTSIDE

# For each place, the next one after: any other character, a space, /, =, ", ' and >.
cdef unsigned char[8][7] NEXT = [
    [NAME, GAP, GAP, NAME, NAME, NAME, OUTSIDE],
    [KEY, GAP, GAP, KEY, KEY, KEY, OUTSIDE],
    [KEY, AFTER_KEY, GAP, BEFORE_VALUE, KEY, KEY, OUTSIDE],
    [KEY, AFTER_KEY, GAP, BEFORE_VALUE, KEY, KEY, OUTSIDE],
    [BARE, BEFORE_VALUE, BARE, BARE, DOUBLE, SINGLE, OUTSIDE],
    [BARE, GAP, BARE, BARE, BARE, BARE, OUTSIDE],
    [DOUBLE, DOUBLE, DOUBLE, DOUBLE, GAP, DOUBLE, DOUBLE],
    [SINGLE, SINGLE, SINGLE, SINGLE, SINGLE, GAP, SINGLE],
]
cdef enum:
    # It moves a tag on like any other character, but may also begin one.
    OPENING = 7

cdef unsigned char[128] COLUMNS
for column, characters in enumerate((b" \t\n\r\f", b"/", b"=", b'"', b"'", b">", b"<"), 1):
    for code in characters:
        COLUMNS[code] = column
# For each place, a bit for each column that leaves a tag where it is.
cdef unsigned int[8] IDLE
for place in range(OUTSIDE):
    IDLE[place] = sum([1 << column for column in range(OPENING) if NEXT[place][column] == place])


def count_tags(str html not None):
    """How many tags and attributes the page may have, and how many attributes its fullest tag.

    Only a parser knows whether a "<" begins a tag or lies in a comment, a script or a value. So
    each is taken to begin one. Tags that reach the same place go on alike, and are followed as one.
    """
    # For each place, 1 more than the attributes of the fullest tag that is there.
    cdef int[9] tags = [0, 0, 0, 0, 0, 0, 0, 0, 0], moved
    # A bit for each place that has a tag, and for each column that would move none of them.
    cdef unsigned int taken = 0, left, idle = 0
    cdef unsigned int place, after, column, code
    cdef Py_UCS4 c
    cdef int openings = 0, total = 0, most = 1
    cdef bint is_new, is_opening = False
    for c in html:
        code = <unsigned int>c
        column = COLUMNS[code] if code < 128 else 0
        if idle >> column & 1:
            continue
        moved[:] = [0, 0, 0, 0, 0, 0, 0, 0, 0]
        left, taken, idle = taken & ~(1 << OUTSIDE), 0, (1 << OPENING) - 1
        while left:
            place, left = trailing_zeros(left), left & (left - 1)
            after = NEXT[place][column % OPENING]
            is_new = after == KEY and place != KEY
            moved[after] = max(moved[after], tags[place] + is_new)
            total += is_new
            if after != OUTSIDE:
                taken, idle = taken | 1 << after, idle & IDLE[after]
        tags, most = moved, max(most, moved[KEY])
        if is_opening and 97 <= code | 32 <= 122:
            tags[NAME], taken, idle = 1, taken | 1 << NAME, idle & IDLE[NAME]
        openings += column == OPENING
        if is_opening := column == OPENING or (is_opening and code == 47):
            idle = 0
    return openings, total, most - 1

# Counting attributes before a page is parsed, since a parser is slow on great numbers of them.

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
cdef unsigned char[128] COLUMNS
for column, characters in enumerate((b" \t\n\r\f", b"/", b"=", b'"', b"'", b">"), 1):
    for code in characters:
        COLUMNS[code] = column


def count_attributes(str html not None):
    """How many attributes the page may have, and how many its fullest tag may have.

    Only a parser knows whether a "<" begins a tag or lies in a comment, a script or a value. So
    each is taken to begin one. Tags that reach the same place go on alike, and are followed as one.
    """
    # For each place, 1 more than the attributes of the fullest tag that is there; 0 if none is.
    cdef int[9] tags = [0, 0, 0, 0, 0, 0, 0, 0, 0], moved
    cdef int place, after, column, total = 0, most = 1
    cdef bint is_new, is_opening = False, was_plain = False
    cdef Py_UCS4 c
    for c in html:
        column = COLUMNS[<int>c] if c < 128 else 0
        # Within a run of plain characters, only the first moves a tag on.
        if column or not was_plain:
            moved[:] = [0, 0, 0, 0, 0, 0, 0, 0, 0]
            for place in range(OUTSIDE):
                if tags[place]:
                    after = NEXT[place][column]
                    is_new = after == KEY and place != KEY
                    moved[after] = max(moved[after], tags[place] + is_new)
                    total += is_new
            tags, most = moved, max(most, moved[KEY])
        if is_opening and 97 <= <int>c | 32 <= 122:
            tags[NAME] = 1
        is_opening, was_plain = c == "<" or (is_opening and c == "/"), not column
    return total, most - 1

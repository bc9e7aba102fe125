"""What turns a textbook count table into a good filter. docs/accuracy.md describes it.

Messages are weighted by the discriminative frequency estimate (Su, Zhang, Ling and Matwin, 2008).
"""

from libc.math cimport exp, pow, sqrt

from spamnb.models._vocabulary cimport BREAK

from array import array
from math import fsum

UNIT = 100
ALPHA = 0.07

# Each has a fixed say, so padding one cannot drown the others. A case has them in this order, once
# for each reading, and ledgers store cases: the order is part of their format.
SECTION_WEIGHTS = {
    "opening": 0.6,
    "subject": 0.45,
    "shapes": 0.5,
    "header": 0.45,
    "markup and links": 0.2,
    "middle": 0.2,
    "closing": 0.07,
    "attributes": 0.2,
}
cdef tuple SECTIONS = tuple(SECTION_WEIGHTS)
# The same in every reading, so only the first has their tokens.
cdef tuple SHARED = ("subject", "header", "markup and links")

# A section of a few tokens speaks as softly as if it had this many more, all neutral.
cdef double DAMPING = 10
# The strength above which a header or a closing makes the text before it suspect.
cdef double SUSPECT = 1.0
# Above this contrast between a passage and the opening, a score rises so steeply toward what it
# would be with that passage for its whole text, less the doubt that is due to a passage picked out.
cdef double CONTRAST = 6, RISE = 4, DOUBT = 0.75
cdef double STEEPNESS = 0.7
cdef double TYPICAL_SIZE = 200
# A message that the model all but knew is not counted, which halves the table.
cdef double LEAST_WEIGHT = 0.02


cpdef double strength(double log_ratios, double size) noexcept:
    """Tokens are far from independent: n of them say about as much as sqrt(n) independent ones."""
    return log_ratios / sqrt(size + DAMPING)


cdef class Reading:
    """By section: its strength, and where its tokens start and stop among those of the case."""

    cdef readonly dict strengths, places

    def __init__(self):
        self.strengths, self.places = dict.fromkeys(SECTIONS, 0.0), dict.fromkeys(SECTIONS, (0, 0))


def readings(list sums not None):
    """Those of a case, from the sums of all its sections."""
    cdef list found = []
    cdef Reading reading = None
    cdef Py_ssize_t position, size, start = 0
    for position, (log_ratios, _, size) in enumerate(sums):
        name = SECTIONS[position % len(SECTIONS)]
        if position % len(SECTIONS) == 0:
            found.append(reading := Reading())
        if name in SHARED and len(found) > 1:
            reading.strengths[name], reading.places[name] = found[0].strengths[name], found[0].places[name]
        else:
            reading.strengths[name], reading.places[name] = strength(log_ratios, size), (start, start + size)
        start += size + 1
    return found


def score(Reading reading not None, dict weights not None, strongest_passage):
    """The weighted strengths, and the two terms against padding. The score is the sum of the three."""
    cdef dict said = reading.strengths
    cdef dict terms = {name: said[name] * weights[name] for name in SECTIONS}
    cdef double total = fsum(terms.values())

    # Innocent text earns no credit where it may only be there to bury a pitch.
    cdef double suspicion = above(said["header"], SUSPECT) + above(said["closing"], SUSPECT)
    cdef double credit = above(0, terms["opening"]) + above(0, terms["shapes"]) + above(0, terms["middle"])
    cdef double discount = min(suspicion, credit)

    # Good mail has advertisements below it too, and only a header can tell it from a buried pitch.
    start, stop = reading.places["header"]
    if start == stop:
        return total, discount, 0.0
    log_ratios, size = strongest_passage([reading.places["middle"], reading.places["closing"]])
    cdef double passage = strength(log_ratios, size)
    cdef double unburied = fsum([terms[name] for name in SHARED]) + weights["opening"] * passage - DOUBT
    cdef double contrast = passage - said["opening"] + said["header"]
    return total, discount, min(above(unburied, total + discount), RISE * above(contrast, CONTRAST))


cdef inline double above(double amount, double level) noexcept:
    return max(0.0, amount - level)


def counted(numbers):
    """The tokens that a case adds to the table: once each, however many readings have them."""
    cdef const int[::1] view = numbers
    cdef Py_ssize_t at, breaks = 0
    for at in range(view.shape[0]):
        breaks += view[at] == BREAK
    return numbers if breaks < len(SECTIONS) else array("i", dict.fromkeys(numbers))


def weight(double margin, double size):
    """How many units a case counts for, given its score signed toward its true class."""
    cdef double wrongness = 1 / (1 + exp(min(STEEPNESS * margin, 50)))
    cdef double exact = wrongness * pow(TYPICAL_SIZE / max(size, 10), 0.25)
    return round(exact * UNIT) if exact >= LEAST_WEIGHT else 0

"""What turns a textbook count table into a good filter. docs/accuracy.md gives the evidence.

Messages are weighted by the discriminative frequency estimate (Su, Zhang, Ling and Matwin, 2008).
"""

from libc.math cimport exp, pow, sqrt

from math import fsum

UNIT = 100
ALPHA = 0.07

# In the tokenizer's order. Each has a fixed say, so padding one cannot drown the others.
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
cdef enum:
    OPENING, SUBJECT, SHAPES, HEADER, MARKUP, MIDDLE, CLOSING

# A section of a few tokens speaks as softly as if it had this many more, all neutral.
cdef double DAMPING = 10
# The strength above which a header or a closing makes the text before it suspect.
cdef double SUSPECT = 1.0
cdef double STEEPNESS = 0.7
cdef double TYPICAL_SIZE = 200
# A message that the model all but knew is not counted, which halves the table.
cdef double LEAST_WEIGHT = 0.02


cpdef double strength(double log_ratios, double size) noexcept:
    """Tokens are far from independent: n of them say about as much as sqrt(n) independent ones."""
    return log_ratios / sqrt(size + DAMPING)


def score(list sums not None, list weights not None):
    """The score of a case's sections, and the part of it that is a discount for padding.

    The discount gives back the credit for innocent text that may only be there to bury a pitch.
    """
    cdef double said, term, suspicion = 0, credit = 0
    cdef Py_ssize_t section
    terms = []
    for section in range(min(len(sums), len(weights))):
        ratios, _, size = sums[section]
        said = strength(ratios, size)
        term = said * <double>weights[section]
        terms.append(term)
        if section in (HEADER, CLOSING):
            suspicion += max(0.0, said - SUSPECT)
        elif section in (OPENING, SHAPES, MIDDLE):
            credit += max(0.0, -term)
    discount = min(suspicion, credit) if len(sums) > CLOSING else 0.0
    return fsum(terms) + discount, discount


def weight(double margin, double size):
    """How many units a case counts for, given its score signed toward its true class."""
    cdef double wrongness = 1 / (1 + exp(min(STEEPNESS * margin, 50)))
    cdef double exact = wrongness * pow(TYPICAL_SIZE / max(size, 10), 0.25)
    return round(exact * UNIT) if exact >= LEAST_WEIGHT else 0

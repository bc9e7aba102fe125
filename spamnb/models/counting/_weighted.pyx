"""What turns textbook counts into a good filter. docs/scoring.md describes it.

Messages are weighted by the discriminative frequency estimate (Su, Zhang, Ling and Matwin, 2008).
"""

cimport cython
from libc.math cimport exp, pow, sqrt

from spamnb.models.counting._vocabulary cimport BREAK

from spamnb.models.counting._vocabulary import zeros

UNIT = 100
ALPHA = 0.07

# Each has a fixed weight, so padding one cannot outweigh the others. A case has them in this order,
# once for each reading, and ledgers store cases: the order is part of their format.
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
    SECTIONS = 8
assert len(SECTION_WEIGHTS) == SECTIONS
cdef object place_of = list(SECTION_WEIGHTS).index
cdef Py_ssize_t OPENING = place_of("opening"), SUBJECT = place_of("subject"), SHAPES = place_of("shapes")
cdef Py_ssize_t HEADER = place_of("header"), MARKUP = place_of("markup and links")
cdef Py_ssize_t MIDDLE = place_of("middle"), CLOSING = place_of("closing")

# A section is scored as if it had this many more tokens, all neutral, which weakens short ones.
cdef double DAMPING = 10
# The strength above which a header or a closing makes the text before it suspect.
cdef double SUSPECT = 1.0
# A passage is a buried pitch once it is so strong, and stronger than the opening by so much.
cdef double PITCH = 2, CONTRAST = 4
cdef double PITCH_WEIGHT = 2
# A model that has counted less ham than this sees pitches in any good mail that is new to it.
cdef double ENOUGH_HAM = 15 * UNIT
# Taken off the score of any reading but the usual one: in good mail, it may be only a footer.
cdef double OTHER_READING = 1
cdef double STEEPNESS = 0.7
cdef double TYPICAL_SIZE = 200
# A message that would weigh less than this is not counted, which halves the table.
cdef double LEAST_WEIGHT = 0.02


cpdef double strength(double log_ratios, double size) noexcept:
    """Tokens are far from independent: n of them say about as much as sqrt(n) independent ones."""
    return log_ratios / sqrt(size + DAMPING)


@cython.final
cdef class Reading:
    """One way to read a message. Its score is the sum of the four terms."""

    cdef readonly double weighted_strengths, discount, pitch, doubt
    # By section: its strength, and where its tokens start and stop among those of the case.
    cdef double[SECTIONS] strengths
    cdef readonly Py_ssize_t[SECTIONS] starts, stops

    cpdef double score(self) noexcept:
        return self.weighted_strengths + self.discount + self.pitch + self.doubt

    cdef weigh(self, list weights, double ham, strongest_passage):
        """The weighted sum of the strengths, with padding discounted, plus a buried pitch."""
        cdef double[SECTIONS] weighted
        cdef Py_ssize_t section
        for section in range(SECTIONS):
            weighted[section] = self.strengths[section] * <double>weights[section]
            self.weighted_strengths += weighted[section]
        cdef double header = self.strengths[HEADER], opening = self.strengths[OPENING], closing = self.strengths[CLOSING]

        # If the header or the closing looks like spam, the ham-like text before it may be padding.
        suspicion = above(header, SUSPECT) + above(closing, SUSPECT)
        credit = as_ham(weighted[OPENING]) + as_ham(weighted[SHAPES]) + as_ham(weighted[MIDDLE])
        self.discount = min(suspicion, credit)

        # A buried pitch counts only if the header looks like spam too, since good mail also has ads.
        if header > 0:
            log_ratios, size = strongest_passage([self.place(MIDDLE), self.place(CLOSING)])
            passage = strength(log_ratios, size)
            trust = min(1.0, ham / ENOUGH_HAM) ** 2
            gain = PITCH_WEIGHT * trust * min(header, above(passage, PITCH), above(passage - opening, CONTRAST))
            if_whole_text = weighted[SUBJECT] + weighted[HEADER] + weighted[MARKUP] + passage * <double>weights[OPENING]
            self.pitch = min(gain, above(if_whole_text, self.weighted_strengths + self.discount))

    cdef tuple place(self, Py_ssize_t section):
        return self.starts[section], self.stops[section]


def most_spam_like(list sums not None, list weights not None, double ham, strongest_passage):
    """The reading with the highest score, so that a sender gains nothing by adding an innocent one.

    `sums` has the log ratios, the known tokens and the size of each section of each reading.
    `ham` is the summed weight of the ham that the model has counted.
    """
    cdef Reading reading, first = None, best = None
    cdef Py_ssize_t at, section, size, start = 0
    for at in range(0, len(sums), SECTIONS):
        reading = Reading.__new__(Reading)
        for section in range(min(SECTIONS, len(sums) - at)):
            log_ratios, _, size = sums[at + section]
            reading.strengths[section] = strength(log_ratios, size)
            reading.starts[section], reading.stops[section] = start, start + size
            start += size + 1
        first = reading if first is None else first
        # These are the same in every reading, so only the first has their tokens.
        for section in (SUBJECT, HEADER, MARKUP):
            reading.strengths[section] = first.strengths[section]
            reading.starts[section], reading.stops[section] = first.starts[section], first.stops[section]
        reading.doubt = 0 if reading is first else -OTHER_READING
        reading.weigh(weights, ham, strongest_passage)
        if best is None or reading.score() > best.score():
            best = reading
    return best


cdef inline double above(double amount, double level) noexcept:
    return max(0.0, amount - level)


cdef inline double as_ham(double amount) noexcept:
    return above(0, amount)


def counted(numbers):
    """The tokens that a case adds to the table: once each, however many readings have them."""
    cdef const int[::1] view = numbers
    cdef Py_ssize_t at, breaks = 0
    for at in range(view.shape[0]):
        breaks += view[at] == BREAK
    return numbers if breaks < SECTIONS else distinct(view)


cpdef distinct(const int[::1] numbers):
    """Each once, in their order."""
    cdef size_t mask = 1, place, count = 0
    while mask < 2 * <size_t>numbers.shape[0]:
        mask = 2 * mask + 1
    # A slot holds 1 more than a place in the result.
    cdef unsigned int[::1] slots = zeros("I", mask + 1)
    cdef int[::1] found = zeros("i", numbers.shape[0])
    cdef int number
    for number in numbers:
        place = (<unsigned long long>number * 0x9E3779B97F4A7C15ULL >> 32) & mask
        while slots[place] and found[slots[place] - 1] != number:
            place = (place + 1) & mask
        if not slots[place]:
            found[count], count = number, count + 1
            slots[place] = count
    return found.base[:count]


def weight(double margin, double size):
    """How many units a case counts for, given its score signed toward its true class."""
    cdef double wrongness = 1 / (1 + exp(min(STEEPNESS * margin, 50)))
    cdef double exact = wrongness * pow(TYPICAL_SIZE / max(size, 10), 0.25)
    return round(exact * UNIT) if exact >= LEAST_WEIGHT else 0

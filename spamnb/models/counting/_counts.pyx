"""How often each token was counted in each class, and the sums that scores are made of."""

from libc.math cimport exp, llround, log

from spamnb.models.counting._vocabulary cimport BREAK, Vocabulary, prefetch

from spamnb.models.counting._vocabulary import zeros


cdef class Counts:
    """Whole numbers, so that taking a message back is exact.

    There is a column for ham and one for spam; or else one for how many messages have the token,
    and then one for each class. Either way, a token at zero in the first two is unknown.

    The totals describe the whole table, even when only some of its rows are held here.
    """

    # Token n has its count in a column at cells[width * n + column].

    def __init__(self, Vocabulary vocabulary not None, Py_ssize_t expected=0, Py_ssize_t width=2):
        self.vocabulary, self.width, self.totals = vocabulary, width, [0] * width
        self.cells = zeros("I", width * (max(vocabulary.size, expected) + 1))

    cdef int cover_vocabulary(self) except -1:
        if self.width * self.vocabulary.size > self.cells.shape[0]:
            self.cells = self.cells.base + zeros("I", self.width * self.vocabulary.size)
        return 0

    def row(self, Py_ssize_t number):
        """A token's count in each column."""
        self.cover_vocabulary()
        return [self.cells[self.width * number + at] if number >= 0 else 0 for at in range(self.width)]

    def column(self, const int[::1] numbers, Py_ssize_t column):
        """Each token's count in one column."""
        self.cover_vocabulary()
        return [self.cells[self.width * number + column] if number >= 0 else 0 for number in numbers]

    def add(self, const int[::1] numbers, Py_ssize_t column, long long weight, const double[::1] values=None):
        """Count each token `weight` more times, or `weight` times its value. It may be negative."""
        self.cover_vocabulary()
        cdef unsigned int[::1] cells = self.cells
        cdef Py_ssize_t at, row, width = self.width
        cdef long long before, after, added = 0, known = self.known
        for at in range(numbers.shape[0]):
            prefetch(&cells[width * max(numbers[at], 0)])
        for at in range(numbers.shape[0]):
            if numbers[at] >= 0:
                row = width * numbers[at]
                known -= cells[row] | cells[row + 1] != 0
                before = cells[row + column]
                after = before + (weight if values is None else llround(weight * values[at]))
                cells[row + column] = after = min(max(after, 0), 0xFFFFFFFFLL)
                added += after - before
                known += cells[row] | cells[row + 1] != 0
        self.known = known
        self.totals[column] += added

    def sum_logs(self, const int[::1] numbers, const double[::1] values, double alpha):
        """For each column, the sum of value * log(1 + count / alpha) over the tokens."""
        self.cover_vocabulary()
        cdef double[::1] sums = zeros("d", self.width)
        cdef Py_ssize_t at, column, count
        for at in range(numbers.shape[0]):
            for column in range(self.width if numbers[at] >= 0 and values[at] else 0):
                count = self.cells[self.width * numbers[at] + column]
                sums[column] += values[at] * log(1 + count / alpha) if count else 0
        return sums.base

    def sum_ratios(self, const int[::1] numbers, double alpha, double shift=0, tuple cases=None, Py_ssize_t column=1):
        """For each section: the sum of log((spam + alpha) / (ham + alpha)) + shift over its known
        tokens, how many those are, and how many tokens it has.

        Given the ham and spam `cases`, each count is first divided by that of the token's absence.
        Here ham stands for the first column, and spam for the given `column`.
        """
        self.cover_vocabulary()
        cdef unsigned int[::1] cells = self.cells
        cdef bint as_odds = cases is not None
        cdef double ham_cases = cases[0] if as_odds else 0, spam_cases = cases[1] if as_odds else 0
        cdef double ham, spam, total = 0, above = 1, below = 1
        cdef Py_ssize_t at, number, start = 0, known = 0, width = self.width
        sections = []
        for at in range(numbers.shape[0]):
            prefetch(&cells[width * max(numbers[at], 0)])
        for at in range(numbers.shape[0] + 1):
            number = numbers[at] if at < numbers.shape[0] else BREAK
            if number == BREAK:
                sections.append((total + log(above / below) + known * shift, known, at - start))
                total, above, below, known, start = 0, 1, 1, 0, at + 1
            elif number >= 0 and cells[width * number] | cells[width * number + 1]:
                ham, spam = cells[width * number], cells[width * number + column]
                above *= spam + alpha
                below *= ham + alpha
                if as_odds:
                    above *= max(ham_cases - ham, 0.0) + alpha
                    below *= max(spam_cases - spam, 0.0) + alpha
                known += 1
                # One logarithm serves as many factors as cannot overflow.
                if known & 7 == 0:
                    total += log(above / below)
                    above = below = 1
        return sections

    def strongest_run(self, const int[::1] numbers, double alpha, double shift, tuple cases, list places):
        """The greatest sum of the same log ratios that neighbouring tokens have, and how many they are.

        `places` has the start and stop of each stretch of `numbers` to go through.
        """
        self.cover_vocabulary()
        cdef unsigned int[::1] cells = self.cells
        cdef bint as_odds = cases is not None
        cdef double ham_cases = cases[0] if as_odds else 0, spam_cases = cases[1] if as_odds else 0
        cdef double ham, spam, ratio, factor = exp(shift), product = 1, best = 1
        cdef Py_ssize_t at, start, stop, number, size = 0, best_size = 0
        for start, stop in places:
            for at in range(start, stop):
                number, size = numbers[at], size + 1
                if number >= 0 and cells[2 * number] | cells[2 * number + 1]:
                    ham, spam = cells[2 * number], cells[2 * number + 1]
                    ratio = (spam + alpha) / (ham + alpha)
                    if as_odds:
                        ratio *= (max(ham_cases - ham, 0.0) + alpha) / (max(spam_cases - spam, 0.0) + alpha)
                    # A product spares a logarithm a token. No verdict turns on a sum above 690.
                    product = min(product * (ratio * factor), 1e300)
                if product <= 1:
                    product, size = 1, 0
                elif product > best:
                    best, best_size = product, size
        return log(best), best_size

    def overlap(self, const int[::1] numbers, Counts other not None, const int[::1] others, double common):
        """For each section: how many of its tokens `other` has counted less than `common`, and how many
        of those are counted here in ham and in spam. `others` are the same tokens, as it numbers them.
        """
        self.cover_vocabulary()
        other.cover_vocabulary()
        cdef Py_ssize_t at, size = 0, ham = 0, spam = 0
        sections = []
        for at in range(numbers.shape[0] + 1):
            if at == numbers.shape[0] or numbers[at] == BREAK:
                sections.append((size, ham, spam))
                size = ham = spam = 0
            elif others[at] < 0 or <double>other.cells[2 * others[at]] + other.cells[2 * others[at] + 1] < common:
                size += 1
                ham += numbers[at] >= 0 and self.cells[2 * numbers[at]] > 0
                spam += numbers[at] >= 0 and self.cells[2 * numbers[at] + 1] > 0
        return sections

    def histogram(self, Py_ssize_t column, Py_ssize_t most):
        """How many known tokens have each count from 0 to `most` in a column."""
        cdef long long[::1] tokens = zeros("q", most + 1)
        cdef Py_ssize_t number, width = self.width
        for number in range(self.cells.shape[0] // width):
            if self.cells[width * number] | self.cells[width * number + 1]:
                tokens[min(self.cells[width * number + column], most)] += 1
        return tokens.base

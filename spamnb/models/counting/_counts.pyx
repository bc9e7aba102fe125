"""How often each token was counted in each class, and the sums that scores are made of."""

from libc.math cimport exp, log

from spamnb.models.counting._vocabulary cimport BREAK, Vocabulary, prefetch

from spamnb.models.counting._vocabulary import zeros


cdef class Counts:
    """Whole numbers, so that taking a message back is exact. A token at zero in both is unknown.

    The totals describe the whole table, even when only some of its rows are held here.
    """

    # Token n has its ham count in cells[2n] and its spam count in cells[2n + 1].

    def __init__(self, Vocabulary vocabulary not None, Py_ssize_t expected=0):
        self.vocabulary = vocabulary
        self.cells = zeros("I", 2 * max(vocabulary.size, expected) + 2)

    cdef int cover_vocabulary(self) except -1:
        if 2 * self.vocabulary.size > self.cells.shape[0]:
            self.cells = self.cells.base + zeros("I", 2 * self.vocabulary.size)
        return 0

    def of(self, Py_ssize_t number):
        """A token's counts in ham and in spam."""
        self.cover_vocabulary()
        if number < 0:
            return 0, 0
        return self.cells[2 * number], self.cells[2 * number + 1]

    def add(self, const int[::1] numbers, bint is_spam, long long weight):
        """Count each token `weight` more times, or fewer if it is negative."""
        self.cover_vocabulary()
        cdef unsigned int[::1] cells = self.cells
        cdef Py_ssize_t at, cell
        cdef long long before, after, added = 0, known = self.known
        for at in range(numbers.shape[0]):
            prefetch(&cells[2 * max(numbers[at], 0)])
        for at in range(numbers.shape[0]):
            if numbers[at] >= 0:
                cell = 2 * <Py_ssize_t>numbers[at] + is_spam
                before = cells[cell]
                after = min(max(before + weight, 0), 0xFFFFFFFFLL)
                cells[cell] = after
                added += after - before
                known += ((after > 0) - (before > 0)) * (cells[cell ^ 1] == 0)
        self.known = known
        if is_spam:
            self.spam_total += added
        else:
            self.ham_total += added

    def sum_ratios(self, const int[::1] numbers, double alpha, double shift=0, tuple cases=None):
        """For each section: the sum of log((spam + alpha) / (ham + alpha)) + shift over its known
        tokens, how many those are, and how many tokens it has.

        Given the ham and spam `cases`, each count is first divided by that of the token's absence.
        """
        self.cover_vocabulary()
        cdef unsigned int[::1] cells = self.cells
        cdef bint as_odds = cases is not None
        cdef double ham_cases = cases[0] if as_odds else 0, spam_cases = cases[1] if as_odds else 0
        cdef double ham, spam, total = 0, above = 1, below = 1
        cdef Py_ssize_t at, number, start = 0, known = 0
        sections = []
        for at in range(numbers.shape[0]):
            prefetch(&cells[2 * max(numbers[at], 0)])
        for at in range(numbers.shape[0] + 1):
            number = numbers[at] if at < numbers.shape[0] else BREAK
            if number == BREAK:
                sections.append((total + log(above / below) + known * shift, known, at - start))
                total, above, below, known, start = 0, 1, 1, 0, at + 1
            elif number >= 0 and cells[2 * number] | cells[2 * number + 1]:
                ham, spam = cells[2 * number], cells[2 * number + 1]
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

    def histogram(self, bint is_spam, Py_ssize_t most):
        """How many known tokens have each count from 0 to `most` in a class."""
        result = zeros("q", most + 1)
        cdef long long[::1] tokens = result
        cdef Py_ssize_t cell
        for cell in range(is_spam, self.cells.shape[0], 2):
            if self.cells[cell] | self.cells[cell ^ 1]:
                tokens[min(self.cells[cell], most)] += 1
        return result

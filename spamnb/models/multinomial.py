"""Multinomial naive Bayes (McCallum and Nigam, 1998): a message is a series of drawn tokens."""

import math
from array import array

from spamnb.models.counting import CountingModel, Sums


class Multinomial(CountingModel):
    def denominators(self) -> tuple[float, float]:
        counts = self.counts
        room = self.alpha * max(counts.known, 1)
        return counts.ham_total / self.unit + room, counts.spam_total / self.unit + room

    def sums(self, numbers: "array[int]") -> Sums:
        ham, spam = self.denominators()
        return self.counts.sum_ratios(numbers, self.alpha * self.unit, math.log(ham / spam))

"""Multinomial naive Bayes (McCallum and Nigam, 1998): a message is a series of drawn tokens."""

import math

from spamnb.models.counting.model import CountingModel, Ratio


class Multinomial(CountingModel):
    def denominators(self) -> tuple[float, float]:
        counts = self.counts
        room = self.alpha * max(counts.known, 1)
        return counts.ham_total / self.unit + room, counts.spam_total / self.unit + room

    def ratio(self) -> Ratio:
        ham, spam = self.denominators()
        return self.alpha * self.unit, math.log(ham / spam), None

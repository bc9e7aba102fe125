"""Multinomial naive Bayes (McCallum and Nigam, 1998): a message is a series of drawn tokens."""

import math

from spamnb.models.counting.model import CountingModel, Ratio


class Multinomial(CountingModel):
    def denominator(self, column: int) -> float:
        return self.counts.totals[column] / self.unit + self.alpha * max(self.counts.known, 1)

    def ratio(self, column: int = 1) -> Ratio:
        shift = math.log(self.denominator(0) / self.denominator(column))
        return self.alpha * self.unit, shift, None

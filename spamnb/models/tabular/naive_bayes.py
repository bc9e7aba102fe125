"""What the tabular kinds share: a class's score is a sum of log probabilities."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from spamnb.models.base import Case, Evidence, Scores, Settings
from spamnb.models.contract import AttributeModel

# What gives a term's name, which is slow to print; and its log probability in each class.
Term = tuple[Callable[[], str], list[float]]


class NaiveBayes(AttributeModel):
    # The Laplace correction without `classic`, unless the settings give one.
    usual_alpha = 1.0

    def __init__(self, parameters: dict[str, Any], settings: Settings) -> None:
        super().__init__(parameters, settings)
        self.classes = sorted(parameters["cases"])
        self.cases = [int(parameters["cases"][name]) for name in self.classes]
        usual = 1.0 if settings.classic else self.usual_alpha
        self.alpha = usual if settings.alpha is None else settings.alpha

    @abstractmethod
    def terms(self, case: Case) -> Iterator[Term]:
        """One for each variable whose value is known."""

    def scores(self, case: Case) -> Scores:
        by_class = zip(*(logs for _, logs in self._with_prior(case)), strict=True)
        return dict(zip(self.classes, map(math.fsum, by_class), strict=True))

    def score(self, case: Case) -> float:
        return math.fsum(spam - ham for _, (ham, spam) in self._with_prior(case))

    def evidence(self, case: Case) -> list[Evidence]:
        return [Evidence(name(), spam - ham) for name, (ham, spam) in self._with_prior(case)]

    def likelihood(self, count: int, total: int, states: int) -> float:
        """P(state | class) with Laplace's correction. Never 0, so that scores stay finite."""
        if not total:
            return 1 / states
        return max((count + self.alpha) / (total + self.alpha * states), 1e-12)

    def _with_prior(self, case: Case) -> list[Term]:
        """One case is added to each class if any has none."""
        priors = [math.log(cases + (not all(self.cases))) for cases in self.cases]
        return [(lambda: "prior", priors), *self.terms(case)]

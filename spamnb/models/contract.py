"""What every kind of model can do, for any number of classes.

A label is a position in `classes`. Those of a verdict are ham and spam, so `is_spam` is a label.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from spamnb.models.base import CLASSES, Case, Evidence, Scores, Settings


class Model(ABC):
    """Scoring changes nothing. Only a learner calls `learn` and `unlearn`."""

    # Sorted by name.
    classes: Sequence[str] = CLASSES

    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """The model as readable JSON, apart from its counts of tokens."""

    def scores(self, case: Case) -> Scores:
        """Before calibration. Always finite."""
        return {"ham": 0.0, "spam": self.score(case)}

    def score(self, case: Case) -> float:
        """In a model of ham and spam, the log odds of spam."""
        return math.fsum(term.weight for term in self.evidence(case))

    def evidence(self, case: Case) -> list[Evidence]:
        """The terms that add up to the `score`."""
        raise NotImplementedError

    def learn(self, case: Case, label: int) -> int:
        """Take one step and return its weight.

        Where one case could move every cut, edge or rule, that is 0: it waits for the next refit.
        """
        return 0

    def unlearn(self, case: Case, label: int, weight: int) -> None:
        """Take back a case that was learned or fitted with this weight."""
        return


class AttributeModel(Model):
    """A kind that is built from its parameters alone."""

    def __init__(self, parameters: dict[str, Any], settings: Settings) -> None:
        self._parameters, self.settings = parameters, settings

    @classmethod
    @abstractmethod
    def fit(cls, cases: Sequence[Case], labels: Sequence[int], settings: Settings) -> Self:
        """Learn ham and spam from these cases, each with weight 1. Either may be absent."""

    def parameters(self) -> dict[str, Any]:
        return self._parameters

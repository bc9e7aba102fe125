"""What every kind of model can do."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

from spamnb.models.base import Case, Evidence, Settings

if TYPE_CHECKING:
    from spamnb.models.counting._counts import Counts

# Reads stored rows, given the units in a count of 1 and how many rows to expect.
RowReader = Callable[[int, int], "Counts"]
# Counts, and the text of a count in a class and of its probability.
Rows = tuple["Counts", Callable[[bool, int], tuple[bytes, bytes]]]


class Model(ABC):
    """Scoring changes nothing. Only a `LearningClassifier` calls `learn` and `unlearn`."""

    @classmethod
    @abstractmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: RowReader) -> Self:
        """The inverse of `parameters` and `rows`. A kind without rows ignores `read`."""

    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """The model as readable JSON, apart from its rows."""

    def rows(self) -> Rows | None:
        """What is stored a token a line, so that one message can be scored without the rest."""
        return None

    @abstractmethod
    def evidence(self, case: Case) -> list[Evidence]:
        """The terms that add up to the score."""

    def score(self, case: Case) -> float:
        """The log odds of spam, before calibration. Always finite."""
        return math.fsum(term.weight for term in self.evidence(case))

    def learn(self, case: Case, is_spam: bool) -> int:
        """Take one step and return its weight.

        Where one case could move every cut, edge or rule, that is 0: it waits for the next refit.
        """
        return 0

    def unlearn(self, case: Case, is_spam: bool, weight: int) -> None:
        """Take back a case that was learned or fitted with this weight."""
        return


class AttributeModel(Model):
    """A kind that lives wholly in its parameters."""

    @classmethod
    @abstractmethod
    def fit(cls, cases: Sequence[Case], is_spam: Sequence[bool], settings: Settings) -> Self:
        """Learn from these cases alone, each with weight 1. One class, or both, may be absent."""

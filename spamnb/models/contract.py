"""What every kind of model can do."""

from collections.abc import Sequence
from typing import Any, Protocol, Self

from spamnb.models.base import Case, Evidence, Settings


class Model(Protocol):
    """A fitted classifier."""

    def score(self, case: Case) -> float:
        """The log odds of spam, before calibration. Always finite."""

    def evidence(self, case: Case) -> list[Evidence]:
        """The terms that add up to the score."""

    def learn(self, case: Case, is_spam: bool) -> int:
        """Take one step and return its weight; 0 from a kind that waits for the next refit."""

    def unlearn(self, case: Case, is_spam: bool, weight: int) -> None:
        """Take back a case that was learned or fitted with this weight."""

    def parameters(self) -> dict[str, Any]:
        """The model as readable JSON, apart from any table of tokens."""


class AttributeModel(Model, Protocol):
    """A kind that lives wholly in its parameters."""

    @classmethod
    def fit(cls, cases: Sequence[Case], is_spam: Sequence[bool], settings: Settings) -> Self:
        """Learn from these cases alone, each with weight 1. One class, or both, may be absent."""

    @classmethod
    def load(cls, parameters: dict[str, Any], settings: Settings) -> Self:
        """The inverse of `parameters`."""

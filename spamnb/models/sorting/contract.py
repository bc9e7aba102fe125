"""What a model of any number of classes can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from spamnb.models.base import Case, Settings

# The log probability of each class, up to a constant.
Scores = dict[str, float]
# How many messages have a token, and its count in each class where that is not zero.
Row = tuple[int, dict[str, float]]
RowFinder = Callable[[bytes], Row | None]
# True classes, each with the scores of a model that had not learned the case.
HeldOut = list[tuple[str, Scores]]

_FOLDS = 3


class ClassModel(ABC):
    # By token. Only a counting model that has just been fitted has any.
    rows: Mapping[bytes, Row] = {}

    @classmethod
    @abstractmethod
    def fit(cls, cases: Sequence[Case], names: Sequence[str], settings: Settings) -> Self:
        """Learn from these cases alone, of which there is at least one."""

    @classmethod
    def fit_and_test(
        cls, cases: Sequence[Case], names: Sequence[str], settings: Settings
    ) -> tuple[Self, HeldOut]:
        """The model, and what to calibrate it on. The cases come oldest first."""
        held_out: HeldOut = []
        dealt = sorted(range(len(cases)), key=names.__getitem__)
        for fold in range(_FOLDS if len(cases) > 1 else 0):
            kept = [at for rank, at in enumerate(dealt) if rank % _FOLDS != fold]
            trial = cls.fit([cases[at] for at in kept], [names[at] for at in kept], settings)
            held_out += [(names[at], trial.scores(cases[at])) for at in dealt[fold::_FOLDS]]
        return cls.fit(cases, names, settings), held_out

    @classmethod
    @abstractmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, find: RowFinder) -> Self:
        """The inverse of `parameters` and `rows`."""

    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """The model as readable JSON, apart from its rows."""

    @abstractmethod
    def scores(self, case: Case) -> Scores:
        """Before calibration. Always finite."""

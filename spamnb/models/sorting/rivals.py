"""The network and the kinds with rules: for each class, a model of it against all the rest."""

import math
from collections.abc import Sequence
from typing import Any, Self

from spamnb.models.base import Case, Settings
from spamnb.models.contract import AttributeModel
from spamnb.models.kinds import model_class
from spamnb.models.sorting.contract import ClassModel, Scores
from spamnb.models.sorting.sorter import Sorter


class Rivals(ClassModel):
    """To each of its two-class models, its own class is "spam" and the rest are "ham"."""

    def __init__(self, models: dict[str, AttributeModel]) -> None:
        self.models = models

    @classmethod
    def fit(cls, cases: Sequence[Case], names: Sequence[str], settings: Settings) -> Self:
        fit = model_class(settings.kind).fit
        return cls({c: fit(cases, [n == c for n in names], settings) for c in sorted(set(names))})

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, find: object) -> Self:
        restore = model_class(settings.kind).restore
        return cls(
            {
                name: restore(_renamed(each, _as_two(name)), settings, None)
                for name, each in parameters.items()
            }
        )

    def parameters(self) -> dict[str, Any]:
        return {
            name: _renamed(model.parameters(), {new: old for old, new in _as_two(name).items()})
            for name, model in self.models.items()
        }

    def scores(self, case: Case) -> Scores:
        """The log of each model's probability."""
        log_odds = {name: model.score(case) for name, model in self.models.items()}
        return {name: min(x, 0) - math.log1p(math.exp(-abs(x))) for name, x in log_odds.items()}


def rivals_of(sorter: Sorter | None) -> dict[str, AttributeModel]:
    """The model of each class, for whoever shows them."""
    return sorter.model.models if sorter and isinstance(sorter.model, Rivals) else {}


def _as_two(name: str) -> dict[str, str]:
    return {name: "spam", f"not {name}": "ham"}


def _renamed(value: Any, names: dict[str, str]) -> Any:
    """Classes appear as the conclusions of rules, and as the keys of counts."""
    if isinstance(value, list):
        return [_renamed(each, names) for each in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == names.keys():
        return {names[key]: each for key, each in value.items()}
    return {k: names[v] if k == "then" else _renamed(v, names) for k, v in value.items()}

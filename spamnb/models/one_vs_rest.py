"""The network and the kinds with rules: for each class, a model of it against all the rest."""

import math
from collections.abc import Sequence
from typing import Any, Self

from spamnb.models.base import Case, Scores, Settings
from spamnb.models.clauses import Rule
from spamnb.models.contract import Model
from spamnb.models.kinds import model_class


class OneVsRest(Model):
    """To each of its two-class models, its own class is "spam" and the rest are "ham"."""

    def __init__(self, models: dict[str, Any]) -> None:
        self.models, self.classes = models, sorted(models)

    @classmethod
    def fit(
        cls, cases: Sequence[Case], labels: Sequence[int], settings: Settings, classes: list[str]
    ) -> Self:
        fit = model_class(settings.kind).fit
        return cls({c: fit(cases, [classes[n] == c for n in labels], settings) for c in classes})

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: object) -> Self:
        kind = model_class(settings.kind)
        return cls({c: kind(_renamed(p, _as_two(c)), settings) for c, p in parameters.items()})

    def parameters(self) -> dict[str, Any]:
        return {
            name: _renamed(model.parameters(), {new: old for old, new in _as_two(name).items()})
            for name, model in self.models.items()
        }

    @property
    def rules(self) -> list[Rule]:
        """Of a kind that has them. Each concludes a class, or "not" and a class."""
        return [
            rule._replace(label=name if rule.label == "spam" else f"not {name}")
            for name, model in self.models.items()
            for rule in model.rules
        ]

    def scores(self, case: Case) -> Scores:
        """The log of each model's probability."""
        log_odds = {name: model.score(case) for name, model in self.models.items()}
        return {name: min(x, 0) - math.log1p(math.exp(-abs(x))) for name, x in log_odds.items()}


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

"""The network and the kinds with rules: for each class, a model of it against all the rest."""

import math
from collections.abc import Sequence
from typing import Any, Self

from spamnb.models.base import Case, Scores, Settings
from spamnb.models.clauses import Rule
from spamnb.models.contract import AttributeModel
from spamnb.models.kinds import model_class


class OneVsRest(AttributeModel):
    """To each of its two-class models, its own class is "spam" and the rest are "ham"."""

    def __init__(self, parameters: dict[str, Any], settings: Settings) -> None:
        super().__init__(parameters, settings)
        kind, self.classes = model_class(settings.kind), sorted(parameters)
        self.models = {
            name: kind(_renamed(each, {name: "spam", f"not {name}": "ham"}), settings)
            for name, each in parameters.items()
        }

    @classmethod
    def fit(
        cls,
        cases: Sequence[Case],
        labels: Sequence[int],
        settings: Settings,
        classes: Sequence[str] = (),
    ) -> Self:
        kind, parameters = model_class(settings.kind), {}
        for label, name in enumerate(classes):
            model = kind.fit(cases, [each == label for each in labels], settings)
            parameters[name] = _renamed(model.parameters(), {"spam": name, "ham": f"not {name}"})
        return cls(parameters, settings)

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


def _renamed(value: Any, names: dict[str, str]) -> Any:
    """Classes appear as the conclusions of rules, and as the keys of counts."""
    if isinstance(value, list):
        return [_renamed(each, names) for each in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == names.keys():
        return {names[key]: each for key, each in value.items()}
    return {k: names[v] if k == "then" else _renamed(v, names) for k, v in value.items()}

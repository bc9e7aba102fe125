"""An ordered list of IF-THEN rules with a default class."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

from spamnb.models.base import CLASSES, Case, Evidence, Settings
from spamnb.models.clauses import Condition, Rule, token_set
from spamnb.models.contract import AttributeModel

TOKENS = 1000


class RuleList(AttributeModel):
    """The first rule that fires decides."""

    def __init__(self, parameters: dict[str, Any], settings: Settings) -> None:
        super().__init__(parameters, settings)
        self.rules = [
            Rule(tuple(map(Condition._make, r["if"])), r["then"], r["support"], r["confidence"])
            for r in parameters["rules"]
        ]
        # Of spam, so negative for a ham rule.
        self.log_odds: list[float] = [each["log_odds"] for each in parameters["rules"]]
        self.default: str = parameters["default"]["then"]
        self.default_log_odds: float = parameters["default"]["log_odds"]
        # The share of fitted cases that no rule covers. An ordered list does not record it.
        self.uncovered: float | None = parameters.get("uncovered")
        # Most rules need a token that a given case lacks, and are never looked at.
        self._by_token: dict[float | str | None, list[int]] = {None: []}
        for index, rule in enumerate(self.rules):
            needed = (each.value for each in rule.conditions[::-1] if each.operator == "has")
            self._by_token.setdefault(next(needed, None), []).append(index)

    def evidence(self, case: Case) -> list[Evidence]:
        for index in self.firing(case):
            return [Evidence(str(self.rules[index]), self.log_odds[index])]
        return [Evidence(f"{self.default} by default", self.default_log_odds)]

    def firing(self, case: Case) -> Iterator[int]:
        """The positions of the rules that fire, in order."""
        tokens = token_set(case.tokens)
        keys = [None, *(self._by_token.keys() & tokens)]
        for index in sorted(index for key in keys for index in self._by_token[key]):
            if self.rules[index].fires(case.attributes, tokens):
                yield index


def rule_parameters(weighted: list[tuple[Rule, float]], default: float) -> dict[str, Any]:
    """From each rule with its log odds of spam, and the log odds where none fires."""
    rules = [
        {
            "if": [list(condition) for condition in rule.conditions],
            "then": rule.label,
            "support": rule.support,
            "confidence": rule.confidence,
            "log_odds": log_odds,
        }
        for rule, log_odds in weighted
    ]
    return {"rules": rules, "default": {"then": CLASSES[default > 0], "log_odds": default}}


class Rules(RuleList):
    """A list learned by sequential covering."""

    @classmethod
    def fit(cls, cases: Sequence[Case], labels: Sequence[int], settings: Settings) -> Self:
        from spamnb.models.induced.covering import cover
        from spamnb.models.induced.items import Items
        from spamnb.models.tabular.states import tabulate

        items = Items(tabulate(cases, labels, settings, TOKENS))
        return cls(rule_parameters(*cover(items, settings.classic)), settings)

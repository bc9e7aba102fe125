"""An ordered list of IF-THEN rules with a default class."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

from spamnb.models.base import Case, Evidence, Settings
from spamnb.models.clauses import Condition, Rule, token_set
from spamnb.models.contract import AttributeModel

TOKENS = 1000


class RuleList(AttributeModel):
    """The first rule that fires decides."""

    def __init__(self, weighted: list[tuple[Rule, float]], default_log_odds: float) -> None:
        self.rules = [rule for rule, _ in weighted]
        # Of spam, so negative for a ham rule.
        self.log_odds = [weight for _, weight in weighted]
        self.default_log_odds = default_log_odds
        # Most rules need a token that a given case lacks, and are never looked at.
        self._by_token: dict[float | str | None, list[int]] = {None: []}
        for index, rule in enumerate(self.rules):
            needed = (each.value for each in rule.conditions[::-1] if each.operator == "has")
            self._by_token.setdefault(next(needed, None), []).append(index)

    @property
    def default(self) -> str:
        return "spam" if self.default_log_odds > 0 else "ham"

    def parameters(self) -> dict[str, Any]:
        rules = [
            {
                "if": [list(condition) for condition in rule.conditions],
                "then": rule.label,
                "support": rule.support,
                "confidence": rule.confidence,
                "log_odds": log_odds,
            }
            for rule, log_odds in zip(self.rules, self.log_odds, strict=True)
        ]
        return {
            "rules": rules,
            "default": {"then": self.default, "log_odds": self.default_log_odds},
        }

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


def read_rules(parameters: dict[str, Any]) -> tuple[list[tuple[Rule, float]], float]:
    """The inverse of `RuleList.parameters`."""
    weighted = []
    for each in parameters["rules"]:
        conditions = tuple(map(Condition._make, each["if"]))
        rule = Rule(conditions, each["then"], each["support"], each["confidence"])
        weighted.append((rule, each["log_odds"]))
    return weighted, parameters["default"]["log_odds"]


class Rules(RuleList):
    """A list learned by sequential covering."""

    @classmethod
    def fit(cls, cases: Sequence[Case], is_spam: Sequence[bool], settings: Settings) -> Self:
        from spamnb.models.induced.covering import cover
        from spamnb.models.induced.items import Items
        from spamnb.models.tabular.states import tabulate

        return cls(*cover(Items(tabulate(cases, is_spam, settings, TOKENS)), settings.classic))

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: object) -> Self:
        return cls(*read_rules(parameters))

"""Classification by association rules.

The classic form is CBA (Liu, Hsu and Ma, 1998): each case is covered once, and the first rule that
fires decides. Otherwise, as in CMAR (Li, Han and Pei, 2001), each case is covered several times
and all the rules that fire vote.
"""

import math
from collections.abc import Sequence
from typing import Self

from spamnb.models.base import Case, Evidence, Settings
from spamnb.models.induced.rules import RuleList, rule_parameters

TOKENS = 2000
MIN_SUPPORT = 0.003
MIN_CONFIDENCE = 0.75
COVERAGE = 15


class Associative(RuleList):
    @classmethod
    def fit(cls, cases: Sequence[Case], labels: Sequence[int], settings: Settings) -> Self:
        from spamnb.models.induced.items import Items
        from spamnb.models.induced.mining import mine, prune, weigh
        from spamnb.models.tabular.states import tabulate

        items = Items(tabulate(cases, labels, settings, TOKENS))
        ranked = mine(
            items,
            MIN_SUPPORT if settings.min_support is None else settings.min_support,
            MIN_CONFIDENCE if settings.min_confidence is None else settings.min_confidence,
        )
        kept = prune(items, ranked, 1 if settings.classic else COVERAGE)
        votes = [each.log_odds for each in kept] if settings.classic else weigh(items, kept)
        weighted = []
        left = items.covered(())
        for each, vote in zip(kept, votes, strict=True):
            if vote:
                weighted.append((items.rule(each.itemset, each.is_spam), vote))
                left &= ~items.covered(each.itemset)
        uncovered = {"uncovered": int(left.sum()) / max(len(left), 1)}
        return cls(uncovered | rule_parameters(weighted, items.default(left)), settings)

    def score(self, case: Case) -> float:
        # Printing hundreds of rules would take longer than finding them.
        votes = self._votes(case)
        return math.fsum(votes.values()) if votes else super().score(case)

    def evidence(self, case: Case) -> list[Evidence]:
        votes = [Evidence(str(self.rules[at]), vote) for at, vote in self._votes(case).items()]
        return votes or super().evidence(case)

    def _votes(self, case: Case) -> dict[int, float]:
        """By the position of the rule. Damped, since rules that fire together say much the same."""
        firing = [] if self.settings.classic else list(self.firing(case))
        return {index: self.log_odds[index] / math.sqrt(len(firing)) for index in firing}

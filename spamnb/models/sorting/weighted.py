"""The default model of many classes: multinomial naive Bayes on weighted counts.

A token counts by its rarity, and each section of a message has a fixed say (after Rennie, Shih,
Teevan and Karger, 2003). A message counts by how wrong the model was about it (Su, Zhang, Ling
and Matwin, 2008). docs/sorting.md has the formulas.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Self

from spamnb.models.base import Case, Settings
from spamnb.models.sorting.contract import ClassModel, HeldOut, RowFinder, Scores

# In the order of a case's sections. "people" is drawn from the header.
SECTION_WEIGHTS = {
    "opening": 1.0,
    "subject": 1.0,
    "shapes": 0.2,
    "header": 0.3,
    "markup and links": 0.5,
    "middle": 0.7,
    "closing": 0.5,
    "attributes": 0.0,
    "people": 0.9,
}
PEOPLE = (b"from:", b"to:", b"cc:", b"reply-to:", b"sender:", b"list-id:")
# The power of a token's inverse document frequency.
RARITY = 1.3
# Keeps a section of a few common tokens from speaking as loudly as a full one.
DAMPING = 10.0

_HEADER = list(SECTION_WEIGHTS).index("header")
_PEOPLE = len(SECTION_WEIGHTS) - 1


class Weighted(ClassModel):
    def __init__(self, totals: dict[str, Any], find: RowFinder) -> None:
        self._totals, self._find = totals, find

    @classmethod
    def fit(cls, cases: Sequence[Case], names: Sequence[str], settings: Settings) -> Self:
        return cls.fit_and_test(cases, names, settings)[0]

    @classmethod
    def fit_and_test(
        cls, cases: Sequence[Case], names: Sequence[str], settings: Settings
    ) -> tuple[Self, HeldOut]:
        from spamnb.models.sorting.weighing import weigh

        totals, rows, held_out = weigh(cases, names, settings.alpha)
        model = cls(totals, rows.get)
        model.rows = rows
        return model, held_out

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, find: RowFinder) -> Self:
        return cls(parameters, find)

    def parameters(self) -> dict[str, Any]:
        return self._totals

    def scores(self, case: Case) -> Scores:
        totals, alpha, mass = self._totals, self._totals["alpha"], 0.0
        sums = dict.fromkeys(totals["token_totals"], 0.0)
        for name, tokens in zip(SECTION_WEIGHTS, sections(case), strict=True):
            rows = list(filter(None, map(self._find, tokens)))
            rarities = [math.log((totals["messages"] + 1) / row[0]) ** RARITY for row in rows]
            say = totals["section_weights"][name] / math.hypot(*rarities, math.sqrt(DAMPING))
            for rarity, (_, counts) in zip(rarities, rows, strict=True):
                mass += (value := say * rarity)
                for label, count in counts.items():
                    sums[label] += value * math.log1p(count / alpha)
        room = alpha * max(1, totals["vocabulary"])
        return {
            label: (sums[label] - mass * math.log1p(total / room)) / math.sqrt(mass + 1)
            for label, total in totals["token_totals"].items()
        }


def sections(case: Case) -> Iterator[list[bytes]]:
    """The tokens of the usual reading, one list for each of SECTION_WEIGHTS."""
    lines, start = [*case.tokens.split(b"\n"), *[b""] * _PEOPLE], 0
    people = []
    for place in range(_PEOPLE):
        tokens = lines[start : (stop := lines.index(b"", start))]
        start = stop + 1
        if place == _HEADER:
            people = [token for token in tokens if token.startswith(PEOPLE)]
            tokens = [token for token in tokens if not token.startswith(PEOPLE)]
        yield tokens
    yield people

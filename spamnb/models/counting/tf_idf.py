"""The default model of a sorter: multinomial naive Bayes on TF-IDF values.

A token counts by its rarity, and each section of a message has a fixed weight (after Rennie, Shih,
Teevan and Karger, 2003). A message counts by how wrong the model was about it (Su, Zhang, Ling
and Matwin, 2008).
"""

import math
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Self

from spamnb.models.base import Case, Scores, Settings
from spamnb.models.calibration import probabilities
from spamnb.models.counting._counts import Counts
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.models.counting.multinomial import Multinomial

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
# Keeps a section of a few common tokens from weighing as much as a full one.
DAMPING = 10.0
# Laplace's correction, summed over the vocabulary.
TOTAL_ALPHA = 450.0
# Even a message that the model knew shows how large its class is.
LEAST_WEIGHT = 0.1
# Among more messages than this, a token that only one has is dropped.
_FEW = 300
# Bounds the memory of a fit, at the cost of the rarest tokens.
_MOST_CELLS = 2**25
# A fit is stopped at each of these shares of the mail, and tested on the mail up to the next.
_STOPS = (0.4, 0.6, 0.8, 1.0)

_HEADER = list(SECTION_WEIGHTS).index("header")
_PEOPLE = len(SECTION_WEIGHTS) - 1


class TfIdf(Multinomial):
    """The vocabulary and its rarities change only at a refit, so a step can be taken back."""

    unit = 10_000
    section_weights = SECTION_WEIGHTS
    # How many messages the rarities were counted on.
    messages = 0

    @classmethod
    def fit_in_order(
        cls, cases: Sequence[Case], labels: Sequence[int], settings: Settings, classes: list[str]
    ) -> tuple[Self, list[int], dict[int, Scores]]:
        """The model, each case's weight, and scores of cases newer than all that it then knew."""
        least = 1 + (len(cases) > _FEW)
        having = Counter(_tokens_of(cases))
        kept = {t: n for t, n in having.most_common(_MOST_CELLS // len(classes)) if n >= least}
        model = cls(settings, vocabulary := Vocabulary(len(kept)), classes)
        numbers = vocabulary.numbers(b"\n".join(kept), True)
        model.counts.add(numbers, 0, 1, array("d", kept.values()))
        model.messages, model.alpha = len(cases), settings.alpha or TOTAL_ALPHA / max(1, len(kept))

        weights: list[int] = []
        held_out, seen = {}, Counter[bytes]()
        for stop in (round(share * len(cases)) for share in _STOPS):
            batch = range(len(weights), stop)
            for at in batch if weights else ():
                # A token that a fit of the earlier cases would have dropped is left out of a test.
                lines = [t for t in cases[at].tokens.split(b"\n") if not t or seen[t] >= least]
                held_out[at] = model._of_learned(model.scores(Case(b"\n".join(lines), {})))
            weights += [model.learn(cases[at], labels[at]) for at in batch]
            if stop < len(cases):
                seen.update(_tokens_of(cases[batch.start : stop]))
        return model, weights, held_out

    def scores(self, case: Case) -> Scores:
        return self._scores(*self._vector(case))

    def learn(self, case: Case, label: int) -> int:
        numbers, values = self._vector(case)
        shares = probabilities(self._of_learned(self._scores(numbers, values)))
        weight = round(self.unit * max(LEAST_WEIGHT, 1 - shares.get(self.classes[label], 0)))
        self._add(numbers, values, label, weight)
        return weight

    def unlearn(self, case: Case, label: int, weight: int) -> None:
        self._add(*self._vector(case), label, -weight)

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"messages": self.messages}

    def restore(self, parameters: dict[str, Any], counts: Counts) -> None:
        super().restore(parameters, counts)
        self.messages = int(parameters["messages"])

    def _add(self, numbers: "array[int]", values: "array[float]", label: int, weight: int) -> None:
        self.counts.add(numbers, 1 + label, weight, values)
        self.cases[1 + label] += weight

    def _vector(self, case: Case) -> tuple["array[int]", "array[float]"]:
        """The numbers of a case's tokens, and what each counts for."""
        numbers, values = array("i"), array("d")
        for weight, tokens in zip(self.section_weights.values(), _sections(case), strict=True):
            numbers += (found := self.counts.vocabulary.numbers(b"\n".join(tokens), False))
            having = self.counts.column(found, 0)
            rarities = [n and math.log((self.messages + 1) / n) ** RARITY for n in having]
            scale = weight / math.hypot(*rarities, math.sqrt(DAMPING))
            values.extend([scale * rarity for rarity in rarities])
        return numbers, values

    def _scores(self, numbers: "array[int]", values: "array[float]") -> Scores:
        sums, mass = self.counts.sum_logs(numbers, values, self.alpha * self.unit), sum(values)
        return {
            name: (sums[column] - mass * math.log(self.denominator(column))) / math.sqrt(mass + 1)
            for name, column in self.columns.items()
        }

    def _of_learned(self, scores: Scores) -> Scores:
        """Without the classes of which nothing has been counted yet."""
        return {name: scores[name] for name, n in self.by_class(self.cases).items() if n}


def _tokens_of(cases: Sequence[Case]) -> Iterator[bytes]:
    """Each token once for each case that has it."""
    return chain.from_iterable(dict.fromkeys(chain(*_sections(case))) for case in cases)


def _sections(case: Case) -> Iterator[list[bytes]]:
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

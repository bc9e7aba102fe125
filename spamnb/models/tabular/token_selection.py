"""Choosing the tokens that say most about the class. Only fitting imports this."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from spamnb.models.base import Case, Settings
from spamnb.models.clauses import token_set
from spamnb.models.tabular.bins import entropy, entropy_left

# Tokens are judged on this many cases of each class, which bounds the vocabulary in memory.
SAMPLE = 2500


def sample(labels: Sequence[int], label: int) -> list[int]:
    """The positions of at most SAMPLE cases of one class, evenly spread."""
    members = [index for index, each in enumerate(labels) if each == label]
    size = min(len(members), SAMPLE)
    return [members[step * len(members) // size] for step in range(size)]


def informative(
    cases: Sequence[Case], labels: Sequence[int], min_messages: int, wanted: int
) -> list[str]:
    """The tokens of highest information gain, the best first."""
    samples = [sample(labels, label) for label in sorted(set(labels))]
    sizes = np.array(list(map(len, samples)))
    by_class = [Counter(t for at in each for t in token_set(cases[at].tokens)) for each in samples]
    in_all: Counter[str] = Counter()
    for counts in by_class:
        in_all.update(counts)
    # Most tokens occur once, which says nothing unless there are hardly any cases.
    size = int(sizes.sum())
    floor = max(min_messages, 2 if size > 10 else 1)
    tokens = sorted(token for token, count in in_all.items() if floor <= count < size)
    present = np.array([[counts.get(token, 0) for token in tokens] for counts in by_class])
    # Each class ranks them against the rest, or a small class would get none.
    total, best = present.sum(0), np.full(len(tokens), len(tokens))
    for own, cases_of in zip(present, sizes, strict=True):
        left = entropy_left(np.array([own, total - own]), np.array([cases_of, size - cases_of]))
        best = np.minimum(best, left.round(6).argsort(kind="stable").argsort())
    return [tokens[index] for index in best.argsort(kind="stable")[:wanted]]


def keep_informative(
    numbered: Iterable["array[int]"], labels: Sequence[int], tokens: int, settings: Settings
) -> Iterator["array[int]"]:
    """The cases with only such tokens, as in Metsis, Androutsopoulos and Paliouras (2006)."""

    def cases() -> Iterator[NDArray[np.intc]]:
        whole = (np.frombuffer(numbers, np.intc) for numbers in numbered)
        return (case[case >= 0] for case in whole)

    sizes = np.bincount(np.array(labels, int), minlength=1)
    present = np.zeros((len(sizes), tokens))
    for case, label in zip(cases(), labels, strict=True):
        present[int(label), case] += 1  # A repeated index counts once.
    ranked = entropy_left(present, sizes).round(6).argsort(kind="stable")
    is_kept = np.zeros(tokens, bool)
    is_kept[ranked[present.sum(0)[ranked] >= settings.min_messages][: settings.top_tokens]] = True
    return (array("i", case[is_kept[case]].tobytes()) for case in cases())


def complementary(present: NDArray[np.int8], labels: Sequence[int], wanted: int) -> list[int]:
    """Rows of `present` that each add most to any one chosen before (Fleuret, JMLR 2004).

    By information gain alone, one mailing list's footer would fill the whole selection.
    """
    if len(present) <= wanted:
        return list(range(len(present)))
    # For each class, a row for each case and a column for each token.
    by_class = [present.T[sample(labels, label)] for label in sorted(set(labels))]
    sizes = np.array(list(map(len, by_class)))
    each = np.array([cases.sum(0) for cases in by_class])
    left = entropy_left(each, sizes)
    gain = entropy(sizes) - left
    chosen: list[int] = []
    while len(chosen) < wanted:
        best = int(gain.round(6).argmax())
        chosen.append(best)
        both = np.array([cases[cases[:, best] > 0].sum(0, np.int16) for cases in by_class], float)
        with_best = entropy_left(both, each[:, best])
        without = entropy_left(each - both, sizes - each[:, best])
        gain = np.minimum(gain, left[best] - with_best - without)
        gain[best] = -np.inf
    return sorted(chosen)

"""Choosing the tokens that say most about the class. Only fitting imports this."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spamnb.models.base import Case
from spamnb.models.clauses import token_set
from spamnb.models.tabular.bins import entropy

# Tokens are judged on this many cases of each class, which bounds the vocabulary in memory.
SAMPLE = 2500


def sample(is_spam: Sequence[bool], label: bool) -> list[int]:
    """The positions of at most SAMPLE cases of one class, evenly spread."""
    members = [index for index, each in enumerate(is_spam) if each == label]
    size = min(len(members), SAMPLE)
    return [members[step * len(members) // size] for step in range(size)]


def informative(
    cases: Sequence[Case], is_spam: Sequence[bool], min_messages: int, wanted: int
) -> list[str]:
    """The tokens of highest information gain, the best first."""
    ham, spam = sample(is_spam, False), sample(is_spam, True)
    size = len(ham) + len(spam)
    in_all: Counter[str] = Counter()
    for index in spam:
        in_all.update(token_set(cases[index].tokens))
    in_spam = dict(in_all)
    for index in ham:
        in_all.update(token_set(cases[index].tokens))
    # Most tokens occur once, which says nothing unless there are hardly any cases.
    floor = max(min_messages, 2 if size > 10 else 1)
    tokens = sorted(token for token, count in in_all.items() if floor <= count < size)
    spam_with = np.array([in_spam.get(token, 0) for token in tokens], float)
    all_with = np.array([in_all[token] for token in tokens], float)
    left = entropy(spam_with, all_with) + entropy(len(spam) - spam_with, size - all_with)
    return [tokens[index] for index in left.round(6).argsort(kind="stable")[:wanted]]


def complementary(present: NDArray[np.int8], is_spam: Sequence[bool], wanted: int) -> list[int]:
    """Rows of `present` that each add most to any one chosen before (Fleuret, JMLR 2004).

    By information gain alone, one mailing list's footer would fill the whole selection.
    """
    if len(present) <= wanted:
        return list(range(len(present)))
    ham, spam = (present[:, sample(is_spam, label)].astype(np.float32) for label in (False, True))
    together = np.array([spam @ spam.T, ham @ ham.T])
    # Each of these is a pair: the count in spam, and the count in both classes.
    everything = np.array([[spam.shape[1]], [spam.shape[1] + ham.shape[1]]], float)
    each = np.array([spam.sum(1), spam.sum(1) + ham.sum(1)], float)
    left = entropy(*each) + entropy(*(everything - each))
    gain = entropy(*everything) - left
    chosen: list[int] = []
    while len(chosen) < wanted:
        best = int(gain.round(6).argmax())
        chosen.append(best)
        both = together[:, best].cumsum(0, dtype=float)
        only_best = each[:, [best]] - both
        cells = (both, each - both, only_best, everything - each - only_best)
        gain = np.minimum(gain, left[best] - sum(entropy(*cell) for cell in cells))
        gain[best] = -np.inf
    return sorted(chosen)

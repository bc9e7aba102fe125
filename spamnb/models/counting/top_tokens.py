"""The token selection of a classic model, as in Metsis, Androutsopoulos and Paliouras (2006)."""

from array import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from spamnb.models.base import Settings
from spamnb.models.tabular.bins import entropy


def keep_informative(
    numbered: Iterable["array[int]"], is_spam: Sequence[bool], tokens: int, settings: Settings
) -> Iterator["array[int]"]:
    """The cases without rare tokens, and with only those of the highest information gain."""

    def cases() -> Iterator["np.typing.NDArray[np.intc]"]:
        whole = (np.frombuffer(numbers, np.intc) for numbers in numbered)
        return (case[case >= 0] for case in whole)

    present = np.zeros((2, tokens))
    for case, spam in zip(cases(), is_spam, strict=True):
        present[int(spam), case] += 1  # A repeated index counts once.
    in_spam, in_all = present[1], present.sum(axis=0)
    left = entropy(in_spam, in_all) + entropy(sum(is_spam) - in_spam, len(is_spam) - in_all)
    ranked = left.round(6).argsort(kind="stable")
    is_kept = np.zeros(tokens, bool)
    is_kept[ranked[in_all[ranked] >= settings.min_messages][: settings.top_tokens]] = True
    return (array("i", case[is_kept[case]].tobytes()) for case in cases())

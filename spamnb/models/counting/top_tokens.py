"""The token selection of a classic model, as in Metsis, Androutsopoulos and Paliouras (2006)."""

from array import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from spamnb.models.base import Settings
from spamnb.models.tabular.bins import entropy_left


def keep_informative(
    numbered: Iterable["array[int]"], labels: Sequence[int], tokens: int, settings: Settings
) -> Iterator["array[int]"]:
    """The cases without rare tokens, and with only those of the highest information gain."""

    def cases() -> Iterator["np.typing.NDArray[np.intc]"]:
        whole = (np.frombuffer(numbers, np.intc) for numbers in numbered)
        return (case[case >= 0] for case in whole)

    sizes = np.bincount(np.array(labels, int), minlength=1)
    present = np.zeros((len(sizes), tokens))
    for case, label in zip(cases(), labels, strict=True):
        present[label, case] += 1  # A repeated index counts once.
    ranked = entropy_left(present, sizes).round(6).argsort(kind="stable")
    is_kept = np.zeros(tokens, bool)
    is_kept[ranked[present.sum(0)[ranked] >= settings.min_messages][: settings.top_tokens]] = True
    return (array("i", case[is_kept[case]].tobytes()) for case in cases())

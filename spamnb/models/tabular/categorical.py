"""Naive Bayes on categories, binned numbers and the presence of a few tokens."""

from collections.abc import Sequence
from typing import Self

from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.tabular.network import Network

TOKENS = 400
STATES = 1_000_000


class Categorical(Network):
    """A network without edges: each variable depends on the class alone."""

    usual_alpha = 0.1

    @classmethod
    def fit(
        cls,
        cases: Sequence[Case],
        labels: Sequence[int],
        settings: Settings,
        classes: Sequence[str] = CLASSES,
    ) -> Self:
        from spamnb.models.tabular.states import tabulate

        sample = tabulate(cases, labels, settings, TOKENS, STATES, classes)
        if not settings.classic and len(classes) == 2:
            sample = sample.selective()
        return cls({"cases": sample.cases(), "variables": sample.tallies()}, settings)

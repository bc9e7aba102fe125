"""Sorting mail into more than two classes. The verdict still comes from a model of two."""

import math
from collections import Counter
from typing import Any, NamedTuple

from spamnb.models.base import Case, Settings, Sorting
from spamnb.models.calibration import probabilities
from spamnb.models.contract import Model
from spamnb.models.kinds import model_class

# No class is sure below this probability, however well it did on held-out cases.
LEAST_SURE = 0.95


class Sorter(NamedTuple):
    # Spam is one of its classes only with `classic`.
    model: Model
    # By class, spam too.
    messages: Counter[str]
    # Scores are multiplied by this.
    slope: float = 1.0
    # By class, the probability above which it is sure; a class that is not here never is.
    # With `classic` there is none, and LEAST_SURE serves for all.
    sure_above: dict[str, float] | None = None

    def sort(self, case: Case, label: str, spam: float | None) -> Sorting:
        """Given the verdict's label, and its probability of spam if there is a verdict."""
        shares = probabilities(self.model.scores(case), self.slope)
        if spam is not None and "spam" not in shares:
            shares = {name: (1 - spam) * share for name, share in shares.items()} | {"spam": spam}
        shares = dict(sorted(shares.items(), key=lambda pair: -pair[1]))
        name = next(iter(shares))
        if "spam" in (name, label):
            is_sure = name == label
        else:
            # Once the verdict is ham, only the other classes of good mail count against this one.
            whole = 1 - shares.get("spam", 0) if label == "ham" else 1
            bound = LEAST_SURE if self.sure_above is None else self.sure_above.get(name, math.inf)
            is_sure = shares[name] > bound * whole
        return Sorting(name, shares, is_sure, has_verdict=spam is not None)

    def learn(self, case: Case, name: str, is_doubted: bool) -> int:
        """Take one step and return its weight. A new class waits for the refit that is then due."""
        self.messages[name] += 1
        if is_doubted or name not in self.model.classes:
            return 0
        return self.model.learn(case, self.model.classes.index(name))

    def unlearn(self, case: Case, name: str, weight: int) -> None:
        self.messages[name] -= 1
        if weight and name in self.model.classes:
            self.model.unlearn(case, self.model.classes.index(name), weight)


def sorter_class(settings: Settings) -> Any:
    """The class of a sorter's model. Each is imported only when it is used."""
    if settings.kind in ("network", "rules", "associative"):
        from spamnb.models.one_vs_rest import OneVsRest

        return OneVsRest
    if settings.kind == "multinomial" and not settings.classic:
        from spamnb.models.counting.tf_idf import TfIdf

        return TfIdf
    return model_class(settings.kind)

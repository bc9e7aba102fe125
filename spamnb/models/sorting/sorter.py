"""A model of many classes, with what it takes to name one or to be not sure which."""

import math
from importlib import import_module
from typing import NamedTuple

from spamnb.models.base import Case, Settings, Sorting
from spamnb.models.classifier import Verdict
from spamnb.models.sorting.contract import ClassModel, Scores

# However well the held-out cases went, mail unlike them stays where it is.
LEAST_SURE = 0.95

_MODELS = {
    "multinomial": ("textbook", "Multinomial"),
    "bernoulli": ("textbook", "Bernoulli"),
    "gaussian": ("tabular", "Gaussian"),
    "categorical": ("tabular", "Categorical"),
}


class Confidence(NamedTuple):
    """The default is the textbook's, which believes its own probabilities."""

    # Scores are multiplied by this.
    slope: float = 1.0
    # By class, the probability above which it is sure. A class that is not here never is.
    sure_above: dict[str, float] | None = None

    def bound(self, name: str) -> float:
        return LEAST_SURE if self.sure_above is None else self.sure_above.get(name, math.inf)


class Sorter(NamedTuple):
    model: ClassModel
    confidence: Confidence
    # By class, spam too.
    messages: dict[str, int]

    def sort(self, case: Case, verdict: Verdict, has_verdict: bool) -> Verdict:
        """The verdict with its class. The classes of good mail share what it leaves of spam."""
        shares = probabilities(self.model.scores(case), self.confidence.slope)
        if has_verdict and "spam" not in shares:
            spam = verdict.probability
            shares = {name: (1 - spam) * share for name, share in shares.items()} | {"spam": spam}
        shares = dict(sorted(shares.items(), key=lambda pair: -pair[1]))
        name = next(iter(shares))
        if "spam" in (name, verdict.label):
            is_sure = name == verdict.label
        else:
            # Good mail is good mail, however little the verdict had to spare.
            whole = 1 - shares.get("spam", 0) if verdict.label == "ham" else 1
            is_sure = shares[name] > self.confidence.bound(name) * whole
        has_verdict = has_verdict or bool(verdict.rule)
        reason = verdict.reason if has_verdict else None
        return verdict._replace(sorting=Sorting(name, shares, is_sure, has_verdict), reason=reason)


def probabilities(scores: Scores, slope: float) -> dict[str, float]:
    best = max(scores.values())
    odds = {name: math.exp(slope * (score - best)) for name, score in scores.items()}
    total = math.fsum(odds.values())
    return {name: each / total for name, each in odds.items()}


def class_model(settings: Settings) -> type[ClassModel]:
    """Each is imported only when it is used."""
    module, name = _MODELS.get(settings.kind, ("rivals", "Rivals"))
    if settings.kind == "multinomial" and not settings.classic:
        module, name = "weighted", "Weighted"
    found: type[ClassModel] = getattr(import_module(f"spamnb.models.sorting.{module}"), name)
    return found

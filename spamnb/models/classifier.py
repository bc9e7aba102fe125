"""A model of any kind, with what it takes to give a verdict."""

from typing import NamedTuple

from spamnb.models.base import CLASSES, Case, Evidence, Settings, Sorting
from spamnb.models.calibration import Calibration, probability
from spamnb.models.contract import Model


class Verdict(NamedTuple):
    # "spam", "ham" or "unsure".
    label: str
    log_odds: float
    # Why there is no real verdict.
    reason: str | None = None
    # The user's rule that decided.
    rule: str | None = None
    sorting: Sorting | None = None

    @property
    def probability(self) -> float:
        return probability(self.log_odds)

    @property
    def answer(self) -> tuple[str, float]:
        """The label and its probability; or the class and its own, where there is no verdict."""
        if not self.sorting or self.sorting.has_verdict:
            return self.label, self.probability
        name, probabilities, is_sure, _ = self.sorting
        return name if is_sure else "unsure", probabilities[name]


class Standing(NamedTuple):
    """What a model made of a message that it was given to learn."""

    # What `unlearn` takes back.
    weight: int
    # From a model that had not learned the message.
    log_odds: float
    # Whether its label is taken to be wrong.
    is_doubted: bool = False


class Classifier:
    """Only scores, so any number of threads and processes can share one."""

    def __init__(
        self, settings: Settings, model: Model, calibration: Calibration, messages: dict[str, int]
    ) -> None:
        self.settings = settings
        self.model = model
        self.calibration = calibration
        self.messages = messages

    def missing_class(self) -> str | None:
        """A class of which the model has seen nothing, and so can say nothing."""
        for label in CLASSES:
            if not self.messages[label]:
                return label
        return None

    def judge(self, case: Case) -> Verdict:
        if missing := self.missing_class():
            return Verdict("unsure", 0.0, f"the model has learned no {missing} yet")
        return self.verdict_at(self.calibration.log_odds(self.model.score(case)))

    def verdict_at(self, log_odds: float) -> Verdict:
        if log_odds > self.calibration.spam_threshold:
            return Verdict("spam", log_odds)
        return Verdict("ham" if log_odds <= self.calibration.ham_threshold else "unsure", log_odds)

    def explain(self, case: Case) -> list[Evidence]:
        """The terms that add up to the log odds, strongest first."""
        if self.missing_class():
            return []
        slope, offset = self.calibration.slope, self.calibration.offset
        terms = [Evidence(name, slope * weight) for name, weight in self.model.evidence(case)]
        if offset:
            terms.append(Evidence("(calibration)", offset))
        return sorted(terms, key=lambda term: -abs(term.weight))


class LearningClassifier(Classifier):
    """Also takes steps between refits, so it belongs to whoever fitted or resumed it."""

    def learn(
        self, case: Case, label: str, is_vouched: bool = False, is_attached: bool = False
    ) -> Standing:
        """Take one step. A label that the owner has vouched for is never doubted.

        Spam may attach good mail to be learned as spam. So what came attached, and looks like ham,
        is doubted until a refit has weighed it.
        """
        log_odds = self.judge(case).log_odds
        self.messages[label] += 1
        is_suspect = self.calibration.doubts(label, log_odds) or (is_attached and log_odds < 0)
        if is_suspect and not is_vouched:
            return Standing(0, log_odds, is_doubted=True)
        return Standing(self.model.learn(case, label == "spam"), log_odds)

    def unlearn(self, case: Case, label: str, standing: Standing) -> None:
        self.messages[label] -= 1
        if standing.weight:
            self.model.unlearn(case, label == "spam", standing.weight)

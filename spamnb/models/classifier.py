"""A model of any kind with its calibration, and the verdicts that they give."""

from typing import NamedTuple

from spamnb.models.base import CLASSES, SENT, Case, Evidence, Grounds, Settings, Sorting
from spamnb.models.calibration import Calibration, probability
from spamnb.models.contract import Model
from spamnb.models.senders import Senders
from spamnb.models.sorter import Sorter
from spamnb.models.trust import cannot_tell, may_matter, who_wrote


class Verdict(NamedTuple):
    # "spam", "ham" or "unsure".
    label: str
    log_odds: float
    # Why there is no real verdict.
    reason: str | None = None
    # The user's rule that decided.
    rule: str | None = None
    # What was made of who wrote it, as a term of its evidence.
    sender: Evidence | None = None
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

    def by_sender(
        self, senders: Senders | None, case: Case, scale: Calibration, model: Model | None = None
    ) -> "Verdict":
        """With what is known of who wrote it. A `model` is the one that gave the log odds."""
        term = senders and not self.reason and who_wrote(senders, case, self.log_odds, scale, model)
        if not term:
            return self
        # Rounding must not leave it on the wrong side of the threshold that it was moved to.
        log_odds = self.log_odds + term.weight
        return Verdict(scale.label(log_odds - 1e-9), log_odds, sender=term)

    def sorted_by(self, sorter: Sorter, case: Case, has_verdict: bool) -> "Verdict":
        """With the case's class. A model without spam has no verdict, unless a rule gave one."""
        sorting = sorter.sort(case, self.label, self.probability if has_verdict else None)
        if has_verdict or self.rule:
            return self._replace(sorting=sorting._replace(has_verdict=True))
        return self._replace(sorting=sorting, reason=None)


class Standing(NamedTuple):
    """How a message was learned. The ledger keeps this, so that it can be taken back."""

    # What `unlearn` takes back.
    weight: int
    # From a model that had not learned the message.
    log_odds: float
    # Whether its label is taken to be wrong.
    is_doubted: bool = False
    # What the sorter takes back.
    class_weight: int = 0


class Classifier:
    """Only scores, so any number of threads and processes can share one."""

    # For more than two classes, where whoever made the classifier needs them.
    sorter: Sorter | None = None
    senders: Senders | None = None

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

    def verdict(self, case: Case) -> Verdict:
        """With who wrote it, for a classifier that has its senders."""
        verdict = self.judge(case)
        senders = self.senders if may_matter(case, verdict.label) else None
        return verdict.by_sender(senders, case, self.calibration, self.model)

    def verdict_at(self, log_odds: float) -> Verdict:
        return Verdict(self.calibration.label(log_odds), log_odds)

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
        self, case: Case, label: str, grounds: Grounds = Grounds(), class_name: str | None = None
    ) -> Standing:
        """Take one step. A label that the owner has vouched for is never doubted.

        A spammer may attach good mail so that it is learned as spam. So a message that came
        attached, and looks like ham, is doubted until the next refit.
        """
        if self.senders:
            self.senders.count(case, label, grounds)
        if label == SENT:
            return Standing(0, 0.0)
        log_odds = self.judge(case).log_odds
        self.messages[label] += 1
        is_suspect = self.calibration.doubts(label, log_odds)
        is_suspect |= grounds.is_attached and log_odds < 0
        if grounds.is_deleted and self.senders:
            is_suspect |= log_odds <= self.calibration.ham_threshold
            is_suspect |= cannot_tell(self.senders, case.origin)
        is_doubted = is_suspect and not grounds.is_vouched
        weight = 0 if is_doubted else self.model.learn(case, label == "spam")
        in_class = self.sorter.learn(case, class_name or label, is_doubted) if self.sorter else 0
        return Standing(weight, log_odds, is_doubted, in_class)

    def unlearn(
        self,
        case: Case,
        label: str,
        standing: Standing,
        grounds: Grounds = Grounds(),
        class_name: str | None = None,
    ) -> None:
        if self.senders:
            self.senders.count(case, label, grounds, -1)
        if label == SENT:
            return
        self.messages[label] -= 1
        if standing.weight:
            self.model.unlearn(case, label == "spam", standing.weight)
        if self.sorter:
            self.sorter.unlearn(case, class_name or label, standing.class_weight)

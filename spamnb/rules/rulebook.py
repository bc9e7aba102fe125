"""The user's rules, and which of them decides."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from spamnb.mail.message import Message
from spamnb.models.classifier import Verdict
from spamnb.rules.conditions import Condition, Facts, Knowledge
from spamnb.rules.patterns import UndecidedError

# A rule is certain, but JSON has no infinity.
LOG_ODDS = {"spam": 100.0, "ham": -100.0}
# The ways to settle a conflict. The first is the default, since it never loses wanted mail.
POLICIES = {
    "cost": "ham rules win, since losing ham costs more than seeing spam",
    "prevalence": "the class that the model has seen more of wins",
    "conditions": "the rule with the most conditions wins",
    "order": "the first rule in the file wins",
}


class UserRule(NamedTuple):
    label: str
    conditions: tuple[Condition, ...]
    # As written, without its name and comment.
    text: str
    line: int
    given_name: str

    @property
    def name(self) -> str:
        if not self.given_name:
            return f"line {self.line}"
        # Our header is ASCII, so there only the line would be left of another name.
        return self.given_name + f" (line {self.line})" * (not self.given_name.isascii())

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.label, LOG_ODDS[self.label], rule=self.name)

    def fires(self, facts: Facts) -> bool | str:
        """Or why a condition could not be tested, if all the others hold."""
        outcome: bool | str = True
        for condition in self.conditions:
            try:
                if not condition.holds(facts):
                    return False
            except UndecidedError as error:
                outcome = str(error)
        return outcome


class Ruling(NamedTuple):
    # None leaves the message to the model.
    rule: UserRule | None
    # The rules that would have come first, but could not be tested; each with the cause.
    undecided: list[tuple[UserRule, str]]

    def objection(self, verdict: Verdict) -> Verdict | None:
        """Unsure, if a rule that could not be tested might have overturned this verdict."""
        for rule, cause in self.undecided:
            if rule.label != verdict.label:
                return Verdict("unsure", 0.0, f"cannot test the rule '{rule.name}': {cause}")
        return None


class Rulebook(NamedTuple):
    rules: list[UserRule]
    # The servers whose Authentication-Results we believe; True if even below their Received.
    trusted: Mapping[str, bool]
    policy: str

    def ranked(self, learned: Mapping[str, int]) -> list[UserRule]:
        """In order of precedence, given the model's messages by class. Ties go to ham."""
        ranks: dict[str, Callable[[UserRule], tuple[int, ...]]] = {
            "cost": lambda rule: (rule.label == "spam",),
            "prevalence": lambda rule: (-learned.get(rule.label, 0), rule.label == "spam"),
            "conditions": lambda rule: (-len(rule.conditions), rule.label == "spam"),
            "order": lambda rule: (),
        }
        return sorted(self.rules, key=ranks[self.policy])

    def apply(self, raw: bytes, message: Message, model: Knowledge) -> Ruling:
        facts = Facts(raw, message, self.trusted, model)
        undecided: list[tuple[UserRule, str]] = []
        for rule in self.ranked(model.learned):
            if (outcome := rule.fires(facts)) is True:
                return Ruling(rule, undecided)
            if outcome:
                undecided.append((rule, outcome))
        return Ruling(None, undecided)

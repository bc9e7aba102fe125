"""How the user's rules do on labelled mail."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from spamnb.errors import SpamnbError
from spamnb.mail.mime import parse
from spamnb.rules.facts import Facts
from spamnb.rules.patterns import UndecidedError
from spamnb.rules.rulebook import Rulebook, UserRule
from spamnb.sources import Item, Skipped

_EXAMPLES = 3


class Outcome(NamedTuple):
    """What every rule made of one message. Rules are given by their lines."""

    name: str
    label: str
    # In order of precedence.
    fired: list[int]
    undecided: list[int]


def try_all(
    rulebook: Rulebook, ranked: Sequence[UserRule], item: Item | Skipped
) -> Outcome | Skipped:
    if isinstance(item, Skipped):
        return item
    try:
        raw = item.read()
        facts = Facts(raw, parse(raw, item.is_text), rulebook.trusted)
    except SpamnbError as error:
        return Skipped(item.name, str(error), is_fault=True)
    outcome = Outcome(item.name, item.label or "", [], [])
    for rule in ranked:
        try:
            if rule.fires(facts):
                outcome.fired.append(rule.line)
        except UndecidedError:
            outcome.undecided.append(rule.line)
    return outcome


def survey(rulebook: Rulebook, outcomes: Iterable[Outcome]) -> dict[str, Any]:
    """The figures that `spamnb rules test` prints."""
    rules = {rule.line: rule for rule in rulebook.rules}
    tallies = {line: _Tally() for line in rules}
    messages = {"ham": 0, "spam": 0}
    verdicts: Counter[tuple[str, str]] = Counter()
    conflicts: dict[tuple[int, int], _Messages] = {}
    for name, label, fired, undecided in outcomes:
        messages[label] += 1
        for line in undecided:
            tallies[line].undecided += 1
        if not fired:
            continue
        winner = rules[fired[0]]
        tallies[winner.line].decided += 1
        verdicts[label, winner.label] += 1
        for line in fired:
            tallies[line].fired += 1
            if rules[line].label != label:
                tallies[line].wrong.add(name)
            if rules[line].label != winner.label:
                conflicts.setdefault((winner.line, line), _Messages()).add(name)

    total = sum(messages.values())
    return {
        "messages": messages,
        "settle_by": rulebook.policy,
        "decided": verdicts.total(),
        "ham_called_spam": verdicts["ham", "spam"],
        "spam_called_ham": verdicts["spam", "ham"],
        "rules": [describe(rules[line]) | tally.figures(total) for line, tally in tallies.items()],
        "conflicts": [
            {
                "winner": rules[winner].name,
                "loser": rules[loser].name,
                "messages": found.count,
                "examples": found.first,
            }
            for (winner, loser), found in sorted(conflicts.items())
        ],
        "never_fire": [rules[line].name for line, tally in tallies.items() if not tally.fired],
    }


def describe(rule: UserRule) -> dict[str, Any]:
    return {"name": rule.name, "line": rule.line, "verdict": rule.label, "text": rule.text}


class _Messages:
    """How many messages, and the first few."""

    def __init__(self) -> None:
        self.count = 0
        self.first: list[str] = []

    def add(self, name: str) -> None:
        self.count += 1
        if self.count <= _EXAMPLES:
            self.first.append(name)


class _Tally:
    def __init__(self) -> None:
        self.fired = self.decided = self.undecided = 0
        self.wrong = _Messages()

    def figures(self, messages: int) -> dict[str, Any]:
        return {
            "fired": self.fired,
            "coverage": self.fired / max(1, messages),
            "accuracy": 1 - self.wrong.count / self.fired if self.fired else None,
            "wrong": self.wrong.count,
            "wrong_examples": self.wrong.first,
            "decided": self.decided,
            "undecided": self.undecided,
        }

"""How the user's rules do on labelled mail."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from spamnb.mail.last_resort import parse_or_header
from spamnb.models.base import CLASSES
from spamnb.rules.conditions import Facts, Knowledge
from spamnb.rules.rulebook import Rulebook, UserRule
from spamnb.sources import Item

_EXAMPLES = 3


class Outcome(NamedTuple):
    """What every rule made of one message. Rules are given by their lines."""

    name: str
    label: str
    # In order of precedence.
    fired: list[int]
    undecided: list[int]


def try_all(rulebook: Rulebook, model: Knowledge, item: Item) -> Outcome:
    raw, message = parse_or_header(item.read(), item.is_text, item.failure)
    facts = Facts(raw, message, rulebook.trusted, model)
    outcome = Outcome(item.name, item.label or "", [], [])
    for rule in rulebook.ranked(model.learned):
        if found := rule.fires(facts):
            (outcome.fired if found is True else outcome.undecided).append(rule.line)
    return outcome


def survey(rulebook: Rulebook, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """The figures that `spamnb rules test` prints."""
    rules = {rule.line: rule for rule in rulebook.rules}
    fired = Counter(line for each in outcomes for line in each.fired)
    decided = Counter(each.fired[0] for each in outcomes if each.fired)
    undecided = Counter(line for each in outcomes for line in each.undecided)
    verdicts = Counter((each.label, rules[each.fired[0]].label) for each in outcomes if each.fired)
    # The names of messages: by the rule that was wrong, and by the winner and the loser.
    wrong: dict[int, list[str]] = {line: [] for line in rules}
    conflicts: dict[tuple[int, int], list[str]] = {}
    for name, label, lines, _ in outcomes:
        for line in lines:
            if rules[line].label != label:
                wrong[line].append(name)
            if rules[line].label != rules[lines[0]].label:
                conflicts.setdefault((lines[0], line), []).append(name)

    def figures(line: int) -> dict[str, Any]:
        return describe(rules[line]) | {
            "fired": fired[line],
            "coverage": fired[line] / max(1, len(outcomes)),
            "accuracy": 1 - len(wrong[line]) / fired[line] if fired[line] else None,
            "wrong": len(wrong[line]),
            "wrong_examples": wrong[line][:_EXAMPLES],
            "decided": decided[line],
            "undecided": undecided[line],
        }

    return {
        "messages": {label: sum(each.label == label for each in outcomes) for label in CLASSES},
        "settle_by": rulebook.policy,
        "decided": verdicts.total(),
        "ham_called_spam": verdicts["ham", "spam"],
        "spam_called_ham": verdicts["spam", "ham"],
        "rules": [figures(line) for line in rules],
        "conflicts": [
            {
                "winner": rules[winner].name,
                "loser": rules[loser].name,
                "messages": len(names),
                "examples": names[:_EXAMPLES],
            }
            for (winner, loser), names in sorted(conflicts.items())
        ],
        "never_fire": [rules[line].name for line in rules if not fired[line]],
    }


def describe(rule: UserRule) -> dict[str, Any]:
    return {"name": rule.name, "line": rule.line, "verdict": rule.label, "text": rule.text}

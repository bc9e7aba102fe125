"""From a message to a verdict: by the user's rules if one fires, else by the model."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NamedTuple

from spamnb.errors import SpamnbError
from spamnb.mail._fields import contains
from spamnb.mail.bounces import returned
from spamnb.mail.last_resort import parse_or_header
from spamnb.mail.message import Message
from spamnb.mail.stamp import class_field, status_value
from spamnb.models.base import Case, Evidence
from spamnb.models.classifier import Verdict
from spamnb.places import config_file
from spamnb.scorers import IN_PART, Missing, Scored, Scorer, open_scorer
from spamnb.store.location import AnyPath, locate_base, named

if TYPE_CHECKING:
    from spamnb.rules.rulebook import Rulebook


class Judgement(NamedTuple):
    verdict: Verdict
    subject: str = ""
    evidence: tuple[Evidence, ...] = ()


class Parsed(NamedTuple):
    """A message on its way to a verdict."""

    # What was read of it; nothing for plain text, which has no header for a rule to test.
    raw: bytes
    message: Message
    case: Case = Case(b"", {})


class RulesFile(NamedTuple):
    path: str
    # The option or variable that named it, or "default".
    chosen_by: str

    def is_in_force(self, is_for_mail: bool = True) -> bool:
        """A file that the user named must be there. The default one is for models of mail."""
        return self.chosen_by != "default" or (is_for_mail and os.path.lexists(self.path))


def locate_rules(option: AnyPath | None = None) -> RulesFile:
    """The rules file named on the command line, else by the environment, else the default."""
    if given := named("rules", option):
        return RulesFile(given.table, given.chosen_by)
    return RulesFile(config_file("rules"), "default")


def open_rules(file: RulesFile, is_for_mail: bool = True) -> "Rulebook | None":
    """Raises ConfigError for a file that is broken, or is named and missing."""
    if not file.is_in_force(is_for_mail):
        return None
    from spamnb.rules.reader import read_rulebook

    return read_rulebook(file.path)


class Judge(AbstractContextManager["Judge"]):
    """A scorer and the user's rules. A message can make it raise or hang, so callers guard it."""

    def __init__(self, scorer: Scorer, rulebook: "Rulebook | None" = None) -> None:
        self.scorer, self.rulebook = scorer, rulebook

    def __exit__(self, *_: object) -> None:
        self.scorer.close()

    def load(self, may_be_damaged: bool = False) -> None:
        """Read the whole model, ahead of many messages. Rules go on working if it is damaged."""
        try:
            self.scorer.load()
        except SpamnbError as error:
            if not (self.rulebook or may_be_damaged):
                raise
            self.scorer.close()
            self.scorer = Missing(error)

    def judge(
        self, raw: bytes, explain: bool = False, is_text: bool = False, failure: str = ""
    ) -> Judgement:
        """After a `failure` to judge the whole message, by its header."""
        return self.conclude(self.tokenize(self.parse(raw, is_text, failure)), explain)

    @staticmethod
    def parse(raw: bytes, is_text: bool = False, failure: str = "") -> Parsed:
        raw, message = parse_or_header(raw, is_text, failure)
        return Parsed(b"" if is_text else raw, message)

    def tokenize(self, parsed: Parsed) -> Parsed:
        return Parsed(parsed.raw, parsed.message, self.scorer.case_of(parsed.message))

    def conclude(self, parsed: Parsed, explain: bool) -> Judgement:
        """Raises the model's error if it is needed."""
        raw, message, case = parsed
        ruling = self.rulebook and self.rulebook.apply(raw, message, self.scorer)
        evidence: tuple[Evidence, ...]
        if ruling and ruling.rule:
            verdict = ruling.rule.verdict
            evidence = (Evidence(ruling.rule.text, verdict.log_odds),) if explain else ()
        else:
            own = self.scorer.score(message, case, explain, raw)
            # Spam can carry good mail inside a report or a bounce, so the worse score counts.
            scores = [*self._score_inside(parsed, own[0], explain), own]
            verdict, evidence = max(scores, key=lambda each: each[0].log_odds)
        if ruling and (objection := ruling.objection(verdict)):
            return Judgement(objection, message.subject)
        verdict = self.scorer.with_class(verdict, case)
        if message.overruns and not verdict.reason:
            phrases = "; ".join(phrase for _, phrase in message.overruns)
            verdict = verdict._replace(reason=IN_PART + phrases)
        return Judgement(verdict, message.subject, evidence)

    def _score_inside(self, parsed: Parsed, own: Verdict, explain: bool) -> Iterator[Scored]:
        """Of what a bounce returns, unless it is the owner's; and of the message in a report."""
        raw, message, _ = parsed
        is_wanted = own.sender and own.label == "ham"
        if raw and not is_wanted and (inner := returned(raw, message.headers)):
            _, its_message, case = self.tokenize(self.parse(inner))
            yield self.scorer.score(its_message, case, explain)
        if len(message.parts) > 1 and contains(raw, b"x-spam-type"):
            from spamnb.mail.wrapped import original

            if (inner := original(raw, believes_anyone=True)) is not raw:
                yield self._score_original(inner, explain)

    def _score_original(self, raw: bytes, explain: bool) -> Scored:
        """It may be forged, so ham rules are ignored."""
        _, message, case = self.tokenize(self.parse(raw))
        ruling = self.rulebook and self.rulebook.apply(raw, message, self.scorer)
        if ruling and ruling.rule and ruling.rule.label == "spam":
            return ruling.rule.verdict, ()
        return self.scorer.score(message, case, explain, raw)


def status_of(verdict: Verdict) -> str:
    """The value of X-Spamnb-Status."""
    label, log_odds, reason, rule, _, sorting = verdict
    name = sorting.name if sorting and sorting.is_sure else None
    if sorting and not sorting.has_verdict:
        return class_field(name) if name else 'unsure reason="not sure which class"'
    return status_value(label, verdict.probability, log_odds, reason, rule, name)


def open_judge(
    model_path: str, rules_path: str | None, base_path: str | None = None, needs_both: bool = True
) -> Judge:
    """`rules_path` and `base_path` are the options, for which the environment may stand in.

    Where there are rules, a missing or damaged model fails only the messages left to it.
    """
    base = locate_base(base_path)
    scorer = open_scorer(model_path, base and base.table, needs_both)
    try:
        rulebook = open_rules(locate_rules(rules_path), scorer.is_of_mail)
        if scorer.fault and not rulebook:
            raise scorer.fault
    except SpamnbError:
        scorer.close()
        raise
    return Judge(scorer, rulebook)

"""From a message to a verdict: by the user's rules if one fires, else by the model."""

import os
from typing import TYPE_CHECKING, NamedTuple, Self

from spamnb.errors import SpamnbError, UsageError, reason_for
from spamnb.features.cases import to_case
from spamnb.mail.message import Message
from spamnb.mail.mime import parse
from spamnb.mail.stamp import header_span
from spamnb.models.base import Case, Evidence
from spamnb.models.classifier import Verdict
from spamnb.store.table import Table

if TYPE_CHECKING:
    from spamnb.rules.rulebook import Rulebook, UserRule

# Begins the reason of a real verdict on a message that was not read whole.
_IN_PART = "judged in part: "
_HEADER_BYTES = 2**18


class Judgement(NamedTuple):
    verdict: Verdict
    subject: str = ""
    evidence: tuple[Evidence, ...] = ()


class RulesFile(NamedTuple):
    path: str
    # Why this one, for `status`.
    chosen_by: str

    def is_in_force(self) -> bool:
        """A file that the user named must be there; the default one may be absent."""
        return self.chosen_by != "default" or os.path.lexists(self.path)


def locate_rules(option: str | None = None) -> RulesFile:
    """The rules file named on the command line, else by the environment, else the default."""
    if option:
        return RulesFile(os.path.expanduser(option), "--rules")
    if named := os.environ.get("SPAMNB_RULES"):
        return RulesFile(os.path.expanduser(named), "$SPAMNB_RULES")
    # With HOME unset, this asks the password database.
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return RulesFile(os.path.join(config, "spamnb", "rules"), "default")


def open_rules(file: RulesFile) -> "Rulebook | None":
    """Raises ConfigError for a file that is broken, or is named and missing."""
    if not file.is_in_force():
        return None
    from spamnb.rules.reader import read_rulebook

    return read_rulebook(file.path)


class Judge:
    """Gives verdicts from one table, or from the reason why there is none, and the user's rules."""

    def __init__(self, table: Table | SpamnbError, rulebook: "Rulebook | None" = None) -> None:
        self._table = table
        self.rulebook = rulebook

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if isinstance(self._table, Table):
            self._table.close()

    @property
    def table(self) -> Table:
        """Raises the error that kept the model from opening, if one did."""
        if isinstance(self._table, SpamnbError):
            raise self._table.with_traceback(None)
        return self._table

    @property
    def fault(self) -> SpamnbError | None:
        """Why there is no model behind the rules."""
        return self._table if isinstance(self._table, SpamnbError) else None

    @property
    def learned(self) -> dict[str, int]:
        """The model's messages by class; empty without a model."""
        return {} if self.fault else self.table.messages

    def load(self) -> None:
        """Read the whole model, ahead of many messages. Rules go on working if it is damaged."""
        try:
            self.table.load()
        except SpamnbError as error:
            if not self.rulebook:
                raise
            self.close()
            self._table = error

    def judge(self, raw: bytes, explain: bool = False, is_text: bool = False) -> Judgement:
        """Raises the model's error if it is needed."""
        try:
            message = parse(raw, is_text)
            return self.conclude(b"" if is_text else raw, message, self.case_of(message), explain)
        except SpamnbError:
            raise
        except Exception as error:
            return self.judge_header(raw, reason_for(error), explain)

    def judge_header(self, raw: bytes, failure: str, explain: bool = False) -> Judgement:
        """For a message whose scoring failed, since a sender who can cause that must not gain."""
        raw = raw[:_HEADER_BYTES]
        raw = raw[: header_span(raw)[1]] + b"\n"
        # The body is not really missing, so neither are its boundaries.
        message = parse(raw)._replace(tricks=[], parts=[], overruns=(("scoring", failure),))
        return self.conclude(raw, message, self.case_of(message), explain)

    def case_of(self, message: Message) -> Case:
        """What the model sees of a message; nothing, where there is no model."""
        if self.fault:
            return Case(b"", {})
        settings = self.table.settings
        if settings.tokens == "table":
            raise UsageError(f"{self.table.path} was trained on a sheet, so it needs --table")
        return to_case(message, settings)

    def conclude(self, raw: bytes, message: Message, case: Case, explain: bool) -> Judgement:
        ruling = self.rulebook and self.rulebook.apply(raw, message, self.learned)
        evidence: tuple[Evidence, ...]
        if ruling and ruling.rule:
            verdict = ruling.rule.verdict
            evidence = (Evidence(ruling.rule.text, verdict.log_odds),) if explain else ()
        else:
            verdict, _, evidence = self.judge_case(case, explain)
            if b"x-spam-type" in raw and (inner := self._judge_original(raw, explain)):
                # Anyone can wrap good mail in a report, so it never makes a message look better.
                own = Judgement(verdict, evidence=evidence)
                verdict, _, evidence = max(inner, own, key=lambda each: each.verdict.log_odds)
        if ruling and (objection := ruling.objection(verdict)):
            return Judgement(objection, message.subject)
        if message.overruns and not verdict.reason:
            phrases = "; ".join(phrase for _, phrase in message.overruns)
            verdict = verdict._replace(reason=_IN_PART + phrases)
        return Judgement(verdict, message.subject, evidence)

    def _judge_original(self, raw: bytes, explain: bool) -> Judgement | None:
        """What another filter wrapped in its report. A sender may have written all its fields."""
        from spamnb.mail.wrapped import original

        if (inner := original(raw)) is raw:
            return None
        message = parse(inner)
        rule = self.rulebook.apply(inner, message, self.learned).rule if self.rulebook else None
        if rule and rule.label == "spam":
            return Judgement(rule.verdict)
        return self.judge_case(self.case_of(message), explain)

    def judge_case(self, case: Case, explain: bool = False) -> Judgement:
        classifier = self.table.classifier_for(case)
        evidence = tuple(classifier.explain(case)) if explain else ()
        return Judgement(classifier.judge(case), evidence=evidence)


def open_table(path: str) -> Table | SpamnbError:
    """The model, or the reason why there is none."""
    try:
        return Table(path)
    except SpamnbError as error:
        return error


def ranked_rules(rulebook: "Rulebook", model_path: str) -> "list[UserRule]":
    """In order of precedence, which may depend on the model, if there is one."""
    with Judge(open_table(model_path), rulebook) as judge:
        return rulebook.ranked(judge.learned)


def open_judge(model_path: str, rules_path: str | None) -> Judge:
    """`rules_path` is the --rules option, which `locate_rules` resolves.

    Where there are rules, a missing or damaged model fails only the messages that they leave to it.
    """
    rulebook = open_rules(locate_rules(rules_path))
    return Judge(open_table(model_path) if rulebook else Table(model_path), rulebook)

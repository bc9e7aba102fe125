"""From a message to a verdict: by the user's rules if one fires, else by the model."""

import os
from typing import TYPE_CHECKING, NamedTuple, Self

from spamnb.errors import NoInputError, SpamnbError, UsageError, reason_for
from spamnb.features.cases import recipe, to_case
from spamnb.mail.message import Message
from spamnb.mail.mime import parse
from spamnb.mail.stamp import class_field, header_span, status_value
from spamnb.models.base import Case, Evidence
from spamnb.models.classifier import Verdict
from spamnb.store.location import locate_base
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
    """Gives verdicts from one table, or from the reason why there is none, and the user's rules.

    `base` is a site's table beneath it. If one of the two cannot be used, the other judges alone.
    """

    def __init__(
        self,
        table: Table | SpamnbError | None,
        rulebook: "Rulebook | None" = None,
        base: Table | SpamnbError | None = None,
    ) -> None:
        # Whether `table` is a site's, which then judges someone else's mail.
        self._is_site = isinstance(base, Table) and not isinstance(table, Table)
        if not table or (base and self._is_site):
            table, base = base or NoInputError("there is no model"), table
        self._table, self._base = table, base
        self.rulebook = rulebook

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for table in (self._table, self._base):
            if isinstance(table, Table):
                table.close()

    def beneath(self, personal: Table | SpamnbError | None) -> "Judge":
        """A judge for one user, who may have no model, with this one's as the site's."""
        return Judge(personal, self.rulebook, self._table)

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
        if self.fault or not isinstance(self._base, Table):
            return {} if self.fault else self.table.messages
        return {label: n + self._base.messages[label] for label, n in self.table.messages.items()}

    def load(self) -> None:
        """Read the whole model, ahead of many messages. Rules go on working if it is damaged."""
        try:
            self.table.load()
            if isinstance(self._base, Table):
                self._base.load()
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
            verdict, _, evidence = self._by_models(message, case, explain)
            is_report = len(message.parts) > 1 and b"x-spam-type" in raw
            if is_report and (inner := self._judge_original(raw, explain)):
                # Anyone can wrap good mail in a report, so it never makes a message look better.
                own = Judgement(verdict, evidence=evidence)
                verdict, _, evidence = max(inner, own, key=lambda each: each.verdict.log_odds)
        if ruling and (objection := ruling.objection(verdict)):
            return Judgement(objection, message.subject)
        verdict = self.sorted(verdict, case)
        if message.overruns and not verdict.reason:
            phrases = "; ".join(phrase for _, phrase in message.overruns)
            verdict = verdict._replace(reason=_IN_PART + phrases)
        return Judgement(verdict, message.subject, evidence)

    def sorted(self, verdict: Verdict, case: Case) -> Verdict:
        """With its class, if the model has more than two. A site's classes are not its users'."""
        if self.fault or self._is_site or not self.table.sorter:
            return verdict
        has_verdict = bool(self.learned["spam"])
        try:
            return self.table.sort(case, verdict, has_verdict)
        except SpamnbError as error:
            if not has_verdict:
                raise
            return _lacking(Judgement(verdict), error).verdict

    def _judge_original(self, raw: bytes, explain: bool) -> Judgement | None:
        """What another filter wrapped in its report. A sender may have written all its fields."""
        from spamnb.mail.wrapped import original

        if (inner := original(raw)) is raw:
            return None
        message = parse(inner)
        rule = self.rulebook.apply(inner, message, self.learned).rule if self.rulebook else None
        if rule and rule.label == "spam":
            return Judgement(rule.verdict)
        return self._by_models(message, self.case_of(message), explain)

    def _by_models(self, message: Message, case: Case, explain: bool) -> Judgement:
        if not (base := self._base):
            return self.judge_case(case, explain)
        if isinstance(base, SpamnbError):
            return _lacking(self.judge_case(case, explain), base)
        from spamnb.models.blend import blend

        is_alike = recipe(base.settings) == recipe(self.table.settings)
        is_alike &= base.settings.classic == self.table.settings.classic
        site_case = case if is_alike else Judge(base).case_of(message)
        try:
            own = self.table.classifier_for(case)
        except SpamnbError as error:
            return _lacking(Judge(None, base=base).judge_case(site_case, explain), error)
        verdict, evidence = blend(own, case, base.classifier_for(site_case), site_case, explain)
        return Judgement(verdict, evidence=evidence)

    def judge_case(self, case: Case, explain: bool = False) -> Judgement:
        classifier = self.table.classifier_for(case)
        if self._is_site:
            from spamnb.models.blend import for_a_stranger

            classifier = for_a_stranger(classifier)
        evidence = tuple(classifier.explain(case)) if explain else ()
        return Judgement(classifier.judge(case), evidence=evidence)


def _lacking(judgement: Judgement, error: SpamnbError) -> Judgement:
    """Say that only one of two models gave the verdict."""
    reason = judgement.verdict.reason or f"{_IN_PART}{error}"
    return judgement._replace(verdict=judgement.verdict._replace(reason=reason))


def status_of(verdict: Verdict) -> str:
    """What follows the name in our header."""
    label, log_odds, reason, rule, sorting = verdict
    name = sorting.name if sorting and sorting.is_sure else None
    if sorting and not sorting.has_verdict:
        return class_field(name) if name else 'unsure reason="not sure which class"'
    return status_value(label, verdict.probability, log_odds, reason, rule, name)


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


def open_judge(
    model_path: str, rules_path: str | None, base_path: str | None = None, is_strict: bool = True
) -> Judge:
    """`rules_path` and `base_path` are the options, for which the environment may stand in."""
    base = locate_base(base_path)
    return judge_of(
        model_path, open_rules(locate_rules(rules_path)), base and base.table, is_strict
    )


def judge_of(
    model: str, rulebook: "Rulebook | None", base: str | None = None, is_strict: bool = True
) -> Judge:
    """Where there are rules, a missing or damaged model fails only the messages left to it.

    Unless `is_strict`, one of two models is enough.
    """
    if not base:
        return Judge(open_table(model) if rulebook else Table(model), rulebook)
    opened = Table if is_strict else open_table
    site = Judge(opened(base), rulebook)
    if not os.path.exists(model):
        return site.beneath(None)
    if os.path.realpath(model) == os.path.realpath(base):
        return site
    try:
        return site.beneath(opened(model))
    except SpamnbError:
        site.close()
        raise

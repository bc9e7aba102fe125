"""What scores a message: one model, a personal one blended with a site's, or none.

It is chosen once, as the models are opened.
"""

import os
from contextlib import suppress

from spamnb.errors import SpamnbError, UsageError
from spamnb.features.cases import recipe, to_case
from spamnb.mail.message import Message
from spamnb.models.base import Case, Evidence
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Verdict
from spamnb.models.contract import Model
from spamnb.models.trust import is_genuine, may_matter
from spamnb.store.table import Table

# Begins the reason of a verdict that was given without one of the models, or on part of a message.
IN_PART = "judged in part: "

Scored = tuple[Verdict, tuple[Evidence, ...]]


class _Opened:
    tables: tuple[Table, ...] = ()

    def load(self) -> None:
        """Read the whole of each model, ahead of many messages."""
        for table in self.tables:
            table.load()
            # A damaged sorter leaves the verdict usable, and `with_class` reports it.
            with suppress(SpamnbError), table.reporting_damage():
                table.parts[-1].model_for()

    def is_genuine(self, raw: bytes) -> bool | None:
        """Whether it seems to be from whom it says. None if it names no one sender."""
        from spamnb.features.origin import origin_of

        if not (origin := origin_of(raw)):
            return None
        senders = self.tables[0].senders_for(Case(b"", {}, origin)) if self.tables else None
        return is_genuine(senders, origin) if senders else not origin.has_failed

    def close(self) -> None:
        for table in self.tables:
            table.close()


class Single(_Opened):
    """One model. It may be a site's; `lacking` is why the other of two cannot be used."""

    fault = None

    def __init__(
        self, table: Table, is_site: bool = False, lacking: SpamnbError | None = None
    ) -> None:
        self.table, self._is_site, self._lacking = table, is_site, lacking
        # The messages that it has learned, by class.
        self.learned = table.messages
        self.tables, self.is_of_mail = (table,), table.settings.is_of_mail

    def case_of(self, message: Message) -> Case:
        if self.table.settings.tokens == "table":
            raise UsageError(f"{self.table.path} was trained on a sheet, so it needs --table")
        return to_case(message, self.table.settings)

    def score(self, message: Message, case: Case, explain: bool, raw: bytes = b"") -> Scored:
        """Without its `raw` bytes, no notice is taken of who wrote it."""
        verdict, evidence = self.score_case(case, explain, raw)
        return _with_remark(verdict, self._lacking), evidence

    def score_case(self, case: Case, explain: bool, raw: bytes = b"") -> Scored:
        classifier = self.table.classifier_for(case)
        if self._is_site:
            from spamnb.models.blend import for_a_stranger

            classifier = for_a_stranger(classifier)
        scored = classifier.judge(case), tuple(classifier.explain(case)) if explain else ()
        return self.by_sender(scored, case, raw, classifier.calibration, classifier.model)

    def by_sender(
        self, scored: Scored, case: Case, raw: bytes, scale: Calibration, model: Model | None = None
    ) -> Scored:
        verdict, evidence = scored
        if not (raw and self.table.senders and (evidence or may_matter(case, verdict.label))):
            return scored
        from spamnb.features.origin import origin_of

        case = case._replace(origin=origin_of(raw))
        verdict = verdict.by_sender(self.table.senders_for(case), case, scale, model)
        return verdict, (verdict.sender, *evidence) if verdict.sender and evidence else evidence

    def with_class(self, verdict: Verdict, case: Case) -> Verdict:
        """If the model has more than two. A site's classes are not its users'."""
        if self._is_site or not self.table.sorter:
            return verdict
        has_verdict = bool(self.learned["spam"])
        try:
            return self.table.sort(case, verdict, has_verdict)
        except SpamnbError as error:
            if not has_verdict:
                raise
            return _with_remark(verdict, error)


class Blended(Single):
    """A personal model, with a site's beneath it."""

    def __init__(self, table: Table, site: Table) -> None:
        super().__init__(table)
        self._site, self.tables = site, (table, site)
        self.learned = {label: n + site.messages[label] for label, n in table.messages.items()}
        ours, theirs = table.settings, site.settings
        self._is_alike = recipe(ours) == recipe(theirs) and ours.classic == theirs.classic

    def score(self, message: Message, case: Case, explain: bool, raw: bytes = b"") -> Scored:
        from spamnb.models.blend import blend

        site_case = case if self._is_alike else Single(self._site).case_of(message)
        try:
            own = self.table.classifier_for(case)
        except SpamnbError as error:
            return Single(self._site, True, error).score(message, site_case, explain, raw)
        site = self._site.classifier_for(site_case)
        verdict, evidence, thresholds = blend(own, case, site, site_case, explain)
        return self.by_sender((verdict, evidence), case, raw, thresholds)


class Missing(_Opened):
    """No model. It raises the reason for whatever the user's rules leave to it."""

    is_of_mail = True

    def __init__(self, fault: SpamnbError) -> None:
        self.fault = fault
        self.learned: dict[str, int] = {}

    @property
    def table(self) -> Table:
        raise self.fault.with_traceback(None)

    def case_of(self, message: Message) -> Case:
        return Case(b"", {})

    def score(self, message: Message, case: Case, explain: bool, raw: bytes = b"") -> Scored:
        raise self.fault.with_traceback(None)

    def with_class(self, verdict: Verdict, case: Case) -> Verdict:
        return verdict


Scorer = Single | Missing


def open_model(path: str) -> Scorer:
    try:
        return Single(Table(path))
    except SpamnbError as error:
        return Missing(error)


def combined(own: Scorer | None, site: Scorer) -> Scorer:
    """For a user who may have no model. If one of the two cannot be used, the other is enough."""
    if isinstance(site, Missing):
        return Single(own.table, lacking=site.fault) if isinstance(own, Single) else own or site
    if isinstance(own, Single):
        return Blended(own.table, site.table)
    return Single(site.table, is_site=True, lacking=own.fault if own else None)


def open_scorer(model: str, base: str | None = None, needs_both: bool = True) -> Scorer:
    """`base` is the path of a site's model. The user's own need not exist then."""
    if not base or (os.path.exists(model) and os.path.realpath(model) == os.path.realpath(base)):
        return open_model(model)
    site, own = open_model(base), open_model(model) if os.path.exists(model) else None
    scorer = combined(own, site)
    if needs_both and (fault := site.fault or (own.fault if own else None)):
        scorer.close()
        raise fault
    return scorer


def _with_remark(verdict: Verdict, error: SpamnbError | None) -> Verdict:
    return verdict._replace(reason=verdict.reason or f"{IN_PART}{error}") if error else verdict

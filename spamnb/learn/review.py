"""What the owner should look at: doubted labels, the unsure pile, and what is held back."""

from typing import NamedTuple

from spamnb.errors import DataError, SpamnbError, UsageError
from spamnb.features.cases import to_case
from spamnb.learn.intake import Watcher, awaits_review, study
from spamnb.learn.runs import current_settings, teach
from spamnb.mail import wrapped
from spamnb.mail.arrival import verdict_on
from spamnb.mail.identity import identity, split
from spamnb.mail.mime import parse
from spamnb.models.base import Evidence
from spamnb.models.classifier import Classifier, Verdict
from spamnb.models.kinds import TOKEN_KINDS
from spamnb.parallel import ordered_map
from spamnb.sources import Item, Skipped, Sources, size_of
from spamnb.store.ledger import Change, open_ledger
from spamnb.store.location import Location
from spamnb.store.table import Table


class Finding(NamedTuple):
    item: Item
    # Of a message that has been learned, from a model that had not learned it.
    verdict: Verdict
    why: str
    sender: str
    subject: str

    @property
    def doubt(self) -> float:
        """The log odds that its label is wrong."""
        return self.verdict.log_odds if self.item.label == "ham" else -self.verdict.log_odds


def review(
    location: Location, sources: Sources, watch: Watcher = iter
) -> tuple[list[Finding], list[Skipped]]:
    """The most doubtful first. What the owner has vouched for is settled, and is left out."""
    with Table(location.table) as table, open_ledger(location) as ledger:
        classifier = table.load()
        known, settled = ledger.known(), {change.identity for change in ledger.vouched()}
        settled |= {change.wrapper for change in known.values() if change.wrapper}
    if sources.sheet or classifier.settings.tokens == "table":
        raise UsageError("review works on mail, not on a sheet of attributes")
    if missing := classifier.missing_class():
        raise DataError(f"{location.table} has learned no {missing}, so it cannot review yet")

    def examine(item: Item | Skipped) -> Finding | Skipped | None:
        if isinstance(item, Skipped):
            return item
        try:
            outer = item.read()
        except SpamnbError as error:
            return Skipped(item.name, str(error), is_fault=True)
        raw = wrapped.original(outer)
        key = identity(*split(raw, item.is_text))
        if key in settled:
            return None
        waits = awaits_review(item, verdict_on(outer))
        return _finding(item, raw, known.get(key), waits, classifier)

    results = list(watch(ordered_map([examine], sources.read(), size_of)))
    findings = [result for result in results if isinstance(result, Finding)]
    skipped = [result for result in results if isinstance(result, Skipped)]
    return sorted(findings, key=lambda finding: -finding.doubt), skipped


def _finding(
    item: Item, raw: bytes, change: Change | None, waits: bool, classifier: Classifier
) -> Finding | None:
    message = None
    # A classic model holds nothing out, and neither did format 1.
    if change and change.log_odds:
        verdict = classifier.verdict_at(change.log_odds)
    else:
        message = parse(raw, item.is_text)
        verdict = classifier.judge(to_case(message, classifier.settings))
    other = "spam" if item.label == "ham" else "ham"
    if change and change.is_doubted and change.label == item.label:
        why = f"doubted: more like {other}, so not counted"
    elif verdict.label == other:
        why = f"looks like {other}"
    elif verdict.label == "unsure":
        why = "unsure"
    elif waits and not change:
        why = "held back: new and unread"
    else:
        return None
    message = message or parse(raw, item.is_text)
    return Finding(item, verdict, why, message.sender, message.subject or message.text[:80])


def explain(location: Location, finding: Finding) -> tuple[Verdict, list[Evidence], str, bool]:
    """What the model makes of it now, the start of its text, and whether the terms are tokens."""
    message = parse(wrapped.original(finding.item.read()), finding.item.is_text)
    with Table(location.table) as table:
        case = to_case(message, table.settings)
        classifier = table.classifier_for(case)
        is_by_tokens = table.settings.kind in TOKEN_KINDS
        return classifier.judge(case), classifier.explain(case), message.text[:2000], is_by_tokens


def settle(location: Location, finding: Finding, label: str) -> None:
    """Take the owner's word. No sweep reverses it, wherever the message lies."""
    settings = current_settings(location)
    teach(location, settings, [study(finding.item._replace(label=label), settings)])

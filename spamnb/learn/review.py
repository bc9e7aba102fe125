"""What the owner should look at: doubted labels, the unsure pile, and what is held back."""

from collections.abc import Iterator
from typing import NamedTuple

from spamnb.errors import DataError, UsageError
from spamnb.features.cases import to_case
from spamnb.guard import guarded
from spamnb.learn.catch_up import fetch
from spamnb.learn.intake import Progress, awaits_review, identify, study, unwrapped
from spamnb.learn.runs import current_settings, teach
from spamnb.mail.arrival import verdict_on
from spamnb.mail.last_resort import parse_or_header
from spamnb.mail.message import Message
from spamnb.models.base import SENT
from spamnb.models.classifier import Classifier, Verdict
from spamnb.sources import Item, Skipped, Sources
from spamnb.sources.given import unopened_as_spam
from spamnb.store.changes import Change
from spamnb.store.digests import Digests
from spamnb.store.ledger import open_ledger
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
    location: Location, sources: Sources, progress: Progress = iter
) -> tuple[list[Finding], list[Skipped]]:
    """The most doubtful first. What the owner has vouched for is settled, and is left out."""
    fetch(location)
    with Table(location.table) as table, open_ledger(location) as ledger:
        classifier = table.load()
        known, settled = ledger.known(), {change.identity for change in ledger.vouched()}
        settled |= {change.wrapper for change in known.values() if change.wrapper}
        settled |= Digests(ledger.database).identities()
    if sources.sheet or classifier.settings.tokens == "table":
        raise UsageError("review works on mail, not on a sheet of attributes")
    if missing := classifier.missing_class():
        raise DataError(f"{location.table} has learned no {missing}, so it cannot review yet")

    def examine(item: Item) -> Finding | None:
        key = identify(item)
        change = known.get(key)
        is_in_trash = any(item.folder == each.folder for each in sources.trash)
        if key in settled or (is_in_trash and not (change and change.is_doubted)):
            return None
        return finding_of(item, change, classifier)

    results = [
        # The item as it was listed, which may be without its bytes.
        result._replace(item=item) if isinstance(result, Finding) else result
        for item, result in progress(guarded([examine], _mail_of(sources)))
    ]
    findings = [result for result in results if isinstance(result, Finding)]
    skipped = [result for result in results if isinstance(result, Skipped)]
    return sorted(findings, key=lambda finding: -finding.doubt), skipped


def _mail_of(sources: Sources) -> Iterator[Item | Skipped]:
    yield from sources.read(lambda item: isinstance(item, Skipped) or item.label != SENT)
    for trash in sources.trash:
        items = map(unopened_as_spam, trash.items())
        yield from trash.fetch(item for item in items if isinstance(item, Item) and item.label)


def finding_of(item: Item, change: Change | None, classifier: Classifier) -> Finding | None:
    """None if there is nothing to ask about it. It parses mail, so it must run behind a guard."""

    def parse() -> Message:
        return parse_or_header(unwrapped(item), item.is_text, item.failure)[1]

    message = None
    # A classic model holds nothing out, and neither did format 1.
    if change and change.log_odds:
        verdict = classifier.verdict_at(change.log_odds)
    else:
        message = parse()
        verdict = classifier.judge(to_case(message, classifier.settings))
    other = "spam" if item.label == "ham" else "ham"
    if change and change.is_doubted and change.is_deleted:
        why = "deleted unopened: it may be good mail, so not counted"
    elif change and change.is_doubted and change.label == item.label:
        why = f"doubted: more like {other}, so not counted"
    elif verdict.label == other:
        why = f"looks like {other}"
    elif verdict.label == "unsure":
        why = "unsure"
    elif not change and verdict_on(item.read()) and awaits_review(item.is_read, item.arrived):
        why = "held back: new and unread"
    else:
        return None
    message = message or parse()
    return Finding(item, verdict, why, message.sender, message.subject or message.text[:80])


def settle(location: Location, finding: Finding, label: str) -> bytes:
    """Take the owner's word, which no sweep reverses. Gives the message's identity."""
    settings = current_settings(location)
    lesson = study(finding.item._replace(label=label), settings)
    teach(location, settings, [lesson])
    return lesson.identity

"""What has happened in an account lately, and delivering that to its inbox."""

import time
from collections import Counter
from collections.abc import Iterator

from spamnb import remembered
from spamnb.learn.health import examine
from spamnb.learn.recognizing import mark_of
from spamnb.mail.identity import identity, split_mail
from spamnb.sources.account import Account, MoveError
from spamnb.store.accounts import AccountNotes
from spamnb.store.digests import Digests
from spamnb.store.history import DAY
from spamnb.store.location import Location
from spamnb.store.messages import Messages
from spamnb.store.moves import Move, MoveLog
from spamnb.watch import health
from spamnb.watch.digest_forms import Digest, Entry, Section, as_mail

DAYS = 7
_MOST_LISTED = 20


def gather(location: Location, notes: AccountNotes, account: str, since: float) -> Digest:
    store, log = Messages(notes.database), MoveLog(notes.database)
    judged, moves = Counter(store.count_verdicts(notes.id, since)), log.lately(notes.id, since)
    made = [move for move in moves if move.state != "stayed"]
    standing = [move for move in moves if _is_unsettled(move, store)]
    unsure = [move for move in standing if move.target in ("unsure", "inbox")]
    filed = [move for move in standing if move.target not in ("unsure", "inbox")]
    days = max(1, round((time.time() - since) / DAY))
    summary = (
        f"In the last {f'{days:,} days' if days > 1 else 'day'}, {judged.total():,} new "
        f"{'message was' if judged.total() == 1 else 'messages were'} judged: "
        f"{judged['ham']:,} good, {judged['unsure']:,} unsure and {judged['spam']:,} spam. "
        f"{len(made):,} {'was' if len(made) == 1 else 'were'} moved."
    )
    sections = [
        Section("Trouble", [Entry(text) for text in _troubles(location, account)]),
        _listing("Moved, the likeliest mistakes first", sorted(filed, key=lambda m: m.probability)),
        _listing("Unsure, the most like spam first", sorted(unsure, key=lambda m: -m.probability)),
    ]
    has_trouble = ", and some trouble" * bool(sections[0].entries)
    subject = f"Spam digest: {len(made):,} moved, {len(unsure):,} unsure{has_trouble}"
    return Digest(subject, summary, [section for section in sections if section.entries])


def _is_unsettled(move: Move, store: Messages) -> bool:
    """Unless the owner has put it back, or has since moved or marked it."""
    message = store.get(move.message)
    is_thrown_out = move.target in ("unsure", "inbox") and not message.live
    return not (move.state == "put back" or message.is_word or is_thrown_out)


def _listing(heading: str, moves: list[Move]) -> Section:
    entries = []
    for move in moves[:_MOST_LISTED]:
        odds = f"{min(move.probability, 0.999):.1%} likely"
        odds += " to be spam" if move.target in ("junk", "unsure", "inbox") else ""
        facts = [
            time.strftime("%a %d %b", time.localtime(move.time)),
            f"in {move.folder or 'the inbox'}",
            f"by your rule {move.rule}" if move.rule else odds,
        ]
        number = None if move.state == "stayed" else move.id
        entries.append(Entry(move.subject or "(no subject)", move.sender, ", ".join(facts), number))
    return Section(heading, entries, len(moves) - len(entries))


def _troubles(location: Location, account: str) -> Iterator[str]:
    """Also of the model's other accounts, since one that cannot be reached gets no digest."""
    for facts in health.accounts(location):
        is_own = facts["account"] == account
        if facts["stopped"]:
            known = remembered.find(facts["account"])
            where = "" if is_own else f" in {known.address if known else facts['account']}"
            yield f"Filing has stopped{where}: {facts['stopped']}"
        yield from facts["troubles"] if is_own else ()
    model = examine(location)[0]
    if not (model["working"] and model["can_learn"]):
        yield from (f"The model: {problem}" for problem in model["problems"])


def deliver(location: Location, account: Account, notes: AccountNotes, since: float) -> None:
    """It is written down first, so that whatever happens it is known when it turns up."""
    raw, digests = as_mail(gather(location, notes, account.name, since)), Digests(notes.database)
    head, body = split_mail(raw)
    digests.add(notes.id, time.time(), identity(head, body), mark_of(head))
    try:
        account.deliver(raw)
    except MoveError:
        digests.take_back(identity(head, body))
        raise


def deliver_if_due(location: Location, account: Account, notes: AccountNotes) -> None:
    last = Digests(notes.database).last_time(notes.id) or notes.started
    if last <= time.time() - DAYS * DAY:
        deliver(location, account, notes, last)

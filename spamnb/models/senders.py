"""What the owner has done with each sender's mail, as counts under short keys.

Addresses and message numbers are hashed, so the table holds no address book.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from spamnb.models.base import SENT, Case, Grounds, Origin, Settings
from spamnb.models.counting._counts import Counts
from spamnb.models.counting._vocabulary import Vocabulary

# Only so many of a message's short words stand for its language.
_MOST_WORDS = 40


class Record(NamedTuple):
    """How many messages with a key were dealt with in each way."""

    deleted: int
    in_junk: int
    # These two are by the owner's word. The others only lie where they do.
    junked: int
    rescued: int
    kept: int
    sent: int

    @property
    def good(self) -> int:
        return self.kept + self.rescued

    @property
    def bad(self) -> int:
        return self.in_junk + self.junked

    @property
    def received(self) -> int:
        return self.good + self.bad + self.deleted


class Senders:
    """Is stored like a sorter's model, with the fields of `Record` for its classes."""

    classes, unit = Record._fields, 1

    def __init__(self, settings: Settings, vocabulary: Vocabulary, _: Sequence[str] = ()) -> None:
        self.counts = Counts(vocabulary, 0, 1 + len(self.classes))

    def parameters(self) -> dict[str, Any]:
        return {"vocabulary": self.counts.known}

    def restore(self, parameters: dict[str, Any], counts: Counts) -> None:
        self.counts, counts.known = counts, int(parameters["vocabulary"])

    def __getitem__(self, key: str) -> Record:
        [number] = self.counts.vocabulary.numbers(key.encode(), False)
        return Record._make(self.counts.row(number)[1:])

    def count(self, case: Case, label: str, grounds: Grounds, times: int = 1) -> None:
        """With `times` of -1, take it back."""
        if not (origin := case.origin):
            return
        keys = list(_of_sent(origin) if label == SENT else _of_received(origin))
        # Anyone can cite a message that went to a mailing list.
        if origin.sent_to and not any(self[f"list {site}"].good for site in origin.sent_to):
            keys.append(f"message {origin.number}")
        if label == "spam":
            # A language is counted once for each sender.
            record = self[f"from {origin.address}"]
            if record.bad + record.deleted == (times < 0):
                keys += (f"word {word}" for word in short_words(case))
        numbers = self.counts.vocabulary.numbers("\n".join(keys).encode(), True)
        for column in (0, 1 + self.classes.index(_column(label, grounds))):
            self.counts.add(numbers, column, times)


def _column(label: str, grounds: Grounds) -> str:
    if label == "ham":
        return "rescued" if grounds.is_vouched else "kept"
    if label == "spam":
        return "junked" if grounds.is_vouched else "deleted" if grounds.is_deleted else "in_junk"
    return "sent"


def _of_received(origin: Origin) -> Iterator[str]:
    for sender in (origin.address, origin.site):
        yield from (f"from {sender}", proof_key(sender, origin))
    yield from server_keys(origin)
    if origin.list_site:
        yield f"list {origin.list_site}"


def _of_sent(origin: Origin) -> Iterator[str]:
    yield f"owner {origin.address}"
    yield from (f"from {address}" for address in origin.recipients)
    yield from (f"message {origin.number} {site}" for site in origin.sent_to)


def proof_key(sender: str, origin: Origin) -> str:
    """Counts the sender's mail that was authenticated as this was, by the same server."""
    return f"proof {sender} {origin.proof} {origin.proof and origin.server}".strip()


def server_keys(origin: Origin) -> tuple[str, str]:
    """Count all the mail that came in where this did, and that which the same server checked."""
    return (
        f"received {origin.receiver}".strip(),
        f"server {origin.receiver} {origin.server}".strip(),
    )


def keys_of(case: Case) -> bytes:
    """All that learning or judging this case may look up, one a line."""
    if not (origin := case.origin):
        return b""
    keys = [*_of_received(origin), *_of_sent(origin), *(f"word {it}" for it in short_words(case))]
    keys += (f"proof {sender}" for sender in (origin.address, origin.site))
    sites = dict.fromkeys(["", origin.site, *origin.signers, *origin.returned_to, *origin.sent_to])
    keys += (f"list {site}" for site in sites if site)
    keys += (f"message {number} {site}".strip() for number in origin.cites for site in sites)
    keys += [f"message {origin.number}"] * bool(origin.sent_to)
    return "\n".join(keys).encode()


def short_words(case: Case) -> list[str]:
    """The opening's words of two or three letters, which tell its language but not its topic."""
    opening = case.tokens[: case.tokens.find(b"\n\n")].decode()
    return re.findall(r"(?m)^[^\W\d_]{2,3}$", opening)[:_MOST_WORDS]

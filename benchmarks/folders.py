"""A simulated owner's Maildir, set up as the README says, filtered and swept week by week."""

import json
import os
import random
import time
from pathlib import Path
from typing import NamedTuple, Protocol

from command import spamnb
from peers import BulkBogofilter

from spamnb.mail.stamp import STATUS, stamp, status_value

_AT_THE_START = 400
_WEEKLY = 150
_WEEK = 7 * 86_400


class Owner(NamedTuple):
    # The share of the filter's mistakes, of both kinds, that the owner mends by moving the mail.
    mends: float
    # Whether delivery adds our header and files spam. If not, all mail lands in the inbox.
    has_delivery: bool
    # The share of the first spam that lies in the inbox.
    astray: float


OWNERS = {
    "careful": Owner(1, True, 0),
    "typical": Owner(0.5, True, 0.05),
    "careless": Owner(0.1, True, 0.05),
    "synced": Owner(0.5, False, 0.05),
}


class Filter(Protocol):
    def judge(self, files: list[Path]) -> list[tuple[str, bytes]]:
        """Each message's verdict, and the message as delivery would pass it on."""

    def learn(self, inbox: Path, junk: Path, new: list[Path]) -> None: ...


class Spamnb:
    def __init__(self, folder: Path) -> None:
        self.model = folder / "model.json"

    def judge(self, files: list[Path]) -> list[tuple[str, bytes]]:
        """One command stands in for a --filter of each message, and gives the same header."""
        lines = spamnb("classify", "--json", "--model", self.model, *files).splitlines()
        judged = []
        for file, line in zip(files, map(json.loads, lines), strict=True):
            value = status_value(line["verdict"], line["probability"], line["log_odds"], None, None)
            judged.append((line["verdict"], stamp(file.read_bytes(), [(STATUS, value)])))
        return judged

    def learn(self, inbox: Path, junk: Path, new: list[Path]) -> None:
        verb = "update" if self.model.exists() else "train"
        spamnb(verb, "--quiet", "--model", self.model, "--ham", inbox, "--spam", junk)


class Bogofilter:
    """It learns every message where it lies."""

    def __init__(self, folder: Path) -> None:
        self.peer = BulkBogofilter(folder)

    def judge(self, files: list[Path]) -> list[tuple[str, bytes]]:
        verdicts = self.peer.classify(files)
        return [(verdict, file.read_bytes()) for verdict, file in zip(verdicts, files, strict=True)]

    def learn(self, inbox: Path, junk: Path, new: list[Path]) -> None:
        for label, folder in (("ham", inbox), ("spam", junk)):
            self.peer.learn(label, [file for file in new if file.parent.parent == folder])


def simulate(
    mail: list[tuple[str, Path]], owner: Owner, judge: Filter, folder: Path, seed: int
) -> list[tuple[str, str]]:
    """The label and verdict of each of the last half of the arrivals."""
    generator = random.Random(seed)
    places = {"ham": folder / "Maildir", "spam": folder / "Maildir" / ".Junk"}
    for place in places.values():
        for part in ("cur", "new", "tmp"):
            (place / part).mkdir(parents=True)

    def put(number: int, raw: bytes, label: str, is_read: bool) -> Path:
        name = f"cur/{number}.owner:2,S" if is_read else f"new/{number}.owner"
        file = places[label] / name
        file.write_bytes(raw)
        # In place of moving the clock on, the mail is a week old when it is swept.
        os.utime(file, (time.time() - _WEEK,) * 2)
        return file

    new = [
        put(n, path.read_bytes(), "ham" if generator.random() < owner.astray else label, True)
        for n, (label, path) in enumerate(mail[:_AT_THE_START])
    ]
    outcomes = []
    for start in range(_AT_THE_START, len(mail), _WEEKLY):
        judge.learn(places["ham"], places["spam"], new)
        week, new = mail[start : start + _WEEKLY], []
        judged = judge.judge([path for _, path in week])
        for n, ((label, path), (verdict, raw)) in enumerate(zip(week, judged, strict=True), start):
            outcomes.append((label, verdict))
            filed = "spam" if owner.has_delivery and verdict == "spam" else "ham"
            lies = label if generator.random() < owner.mends else filed
            raw = raw if owner.has_delivery else path.read_bytes()
            new.append(put(n, raw, lies, is_read="ham" in (filed, lies)))
    return outcomes[len(outcomes) // 2 :]

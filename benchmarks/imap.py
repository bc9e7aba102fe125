"""Measure `spamnb watch` against a real Dovecot, and print Markdown tables."""

import os
import random
import time
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import folders
from data import NAMES, Corpora, argument_parser
from dovecot import Dovecot
from owners import OWNER_TARGETS, Rates, cell, mean, rates, with_headers
from tables import marked, print_table
from watched import InMaildir, watch

MOST_MEGABYTES = 300
_AT_THE_START, _WEEKLY = 400, 150
_WEEK = 7 * 86_400
_FOLDERS = {"ham": "INBOX", "spam": "Junk"}


class OnServer:
    def __init__(self, server: Dovecot) -> None:
        self.name, self._client, self._open = server.url, server.connect(), ""
        self._uids: dict[int, int] = {}
        self._junked: set[int] = set()
        self._last_in_junk = 0
        self._client.create_folder("Junk")

    def put(self, number: int, raw: bytes, folder: str, date: float) -> None:
        raw = b"X-Label: %d\n%s" % (number, raw)
        said = self._client.append(folder, raw, msg_time=datetime.fromtimestamp(date, UTC))
        self._uids[number] = int(said.split(b"]")[0].split()[-1])

    def junked(self) -> set[int]:
        self._client.select_folder(folder := "Junk")
        self._open = folder
        uids = [uid for uid in self._client.search() if uid > self._last_in_junk]
        for uid, got in self._client.fetch(uids, ["BODY.PEEK[]<0.30>"]).items():
            self._junked.add(number := int(got[b"BODY[]<0>"].split()[1]))
            self._uids[number], self._last_in_junk = uid, max(uid, self._last_in_junk)
        return self._junked

    def look_at(self, number: int, source: str, target: str) -> None:
        if self._open != source:
            self._client.select_folder(source)
            self._open = source
        self._client.add_flags([self._uids[number]], ["\\Seen"], silent=True)
        if source != target:
            self._client.move([self._uids[number]], target)


def typical_owner(
    mail: list[tuple[str, Path]], box: InMaildir | OnServer, model: Path, seed: int
) -> tuple[Rates, int]:
    """As `folders.simulate`, with watch for delivery. Also gives the stops at a burst."""
    owner, generator = folders.OWNERS["typical"], random.Random(seed)
    starts = range(_AT_THE_START, len(mail), _WEEKLY)
    back = (len(starts) + 1) * _WEEK

    def put(number: int, folder: str) -> None:
        raw = mail[number][1].read_bytes()
        # A server drops the line that an mbox adds.
        raw = raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw
        box.put(number, raw, folder, int(time.time() - back) - 1)

    for number, (label, _) in enumerate(mail[:_AT_THE_START]):
        put(number, _FOLDERS["ham" if generator.random() < owner.astray else label])
    outcomes, stops = [], 0
    for start in starts:
        # This pass learns the first mail. After that, each learns last week's and then files.
        if start == starts[0]:
            watch(box.name, model, back=back)
        back -= _WEEK
        week = range(start, min(len(mail), start + _WEEKLY))
        for number in week:
            put(number, "INBOX")
        if watch(box.name, model, back=back)[0]:
            stops += 1
            watch(box.name, model, "--burst", "move", back=back)
        junked = box.junked()
        for number in week:
            label, filed = mail[number][0], "spam" if number in junked else "ham"
            outcomes.append((label, filed))
            lies = label if generator.random() < owner.mends else filed
            if "ham" in (filed, lies):
                box.look_at(number, _FOLDERS[filed], _FOLDERS[lies])
    return rates(outcomes[len(outcomes) // 2 :]), stops


def owners(corpora: Corpora, seed: int, _messages: int) -> None:
    names = NAMES[:4]

    def row(way: str) -> list[str]:
        runs = []
        for name in names:
            with TemporaryDirectory(dir=corpora.scratch) as scratch, Dovecot() as server:
                os.environ.update(server.environment)
                box = OnServer(server) if way == "IMAP" else InMaildir(Path(scratch, "Maildir"))
                mail = list(with_headers(corpora, name))
                runs.append(typical_owner(mail, box, Path(scratch, "model.json"), seed))
        found, stops = zip(*runs, strict=True)
        return [
            way,
            *map(cell, found),
            cell(mean(found), *OWNER_TARGETS["typical"]),
            str(sum(stops)),
        ]

    print_table(
        f"The typical owner under watch, seed {seed}: ham lost / spam caught, in percent",
        ["through", *names, "mean", "stops at a burst"],
        map(row, ("Maildir", "IMAP")),
    )


def cost(corpora: Corpora, _seed: int, messages: int) -> None:
    """The spamassassin corpus over and over, each copy a delivery of its own."""
    with TemporaryDirectory(dir=corpora.scratch) as scratch, Dovecot() as server:
        os.environ.update(server.environment)
        box, model = InMaildir(server.maildir), Path(scratch, "model.json")
        for number, (label, path) in enumerate(islice(cycle(corpora.mail(NAMES[0])), messages)):
            raw = path.read_bytes()
            raw = raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw
            raw = b"Received: by mail.example id %d\n%s" % (number, raw)
            box.put(number, raw, _FOLDERS[label], time.time() - _WEEK - messages + number)
        # A real server has had twenty years to index it.
        with server.connect() as client:
            client.socket().settimeout(None)
            for folder in _FOLDERS.values():
                client.select_folder(folder)

        def row(name: str) -> list[str]:
            if name == "one new message":
                with server.connect() as client:
                    client.append("INBOX", b"Received: by mail.example\n" + raw, ["\\Seen"])
            server.record()
            start = time.monotonic()
            _, seconds, peak = watch(server.url, model)
            wall, commands = time.monotonic() - start, server.commands()
            return [
                name,
                f"{wall:.1f} s",
                f"{seconds:.1f} s",
                marked(f"{peak:.0f} MB", peak <= MOST_MEGABYTES),
                str(len(commands)),
                str(sum("FETCH" in command for command in commands)),
                f"{server.bytes_sent() / 1e6:.3f} MB",
            ]

        print_table(
            f"watch --once on {messages:,} messages",
            [
                "pass",
                "time",
                "of it spamnb's",
                "peak",
                "commands after login",
                "fetches",
                "received",
            ],
            map(row, ("first run", "nothing new", "one new message")),
        )


def main() -> None:
    sections = {section.__name__: section for section in (cost, owners)}
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--only", choices=sections, action="append")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=scratch, SPAMNB_RULES=os.devnull)
        corpora = Corpora(arguments.corpora, Path(scratch))
        for name in arguments.only or sections:
            sections[name](corpora, arguments.seed, arguments.messages)


if __name__ == "__main__":
    main()

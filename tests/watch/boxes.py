"""An owner's mail, on a server or in a Maildir, and spamnb as a process that can be killed."""

import itertools
import json
import os
import pkgutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from spamnb import cli
from spamnb.mail.identity import identity, split
from spamnb.store.ledger import open_ledger
from spamnb.store.location import locate, with_ledger
from tests.samples import sample
from tests.serve.running import HAM, KOREAN_SPAM, SPAM

# Once, and not in every child.
for package in ("cli", "learn", "models", "features", "mail", "rules", "sources"):
    for module in pkgutil.walk_packages(
        import_module(f"spamnb.{package}").__path__, f"spamnb.{package}."
    ):
        import_module(module.name)

DAY = 86_400
OLD = 60
_numbers = itertools.count()
_KEYWORDS = "$Junk", "$NotJunk", "Junk", "NonJunk"
_LETTERS = dict(zip(("\\Seen", "\\Flagged", "\\Deleted", *_KEYWORDS), "SFTabcd", strict=True))


def unique(raw):
    """As a server delivers it."""
    return b"Received: from a by b id %d; 1 Jan 2026 00:00:00 +0000\n" % next(_numbers) + raw


def spam():
    return unique(SPAM)


def korean_spam():
    return unique(KOREAN_SPAM)


def ham():
    return unique(HAM)


def lesson(raw):
    """Its label in the ledger, with "!" after the owner's word."""
    with open_ledger(with_ledger(locate())) as ledger:
        change = ledger.last_change(identity(*split(raw)))
    return change and change.label + "!" * change.is_vouched


def until(condition, seconds=30):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


class Done(NamedTuple):
    status: int
    out: str
    err: str


class Child:
    """Forked, which is far quicker than a new interpreter. `prepare` runs in the child."""

    def __init__(self, *arguments, prepare=None):
        self._folder = tempfile.TemporaryDirectory()
        self._out, self._err = (Path(self._folder.name, name) for name in ("out", "err"))
        with self._out.open("w") as out, self._err.open("w", buffering=1) as err:
            if pid := os.fork():
                self.pid = pid
                return
            try:
                sys.stdout, sys.stderr = out, err
                if prepare:
                    prepare()
                os._exit(cli.run(list(map(str, arguments))))
            except SystemExit as stop:
                os._exit(stop.code)
            finally:
                traceback.print_exc()
                os._exit(1)

    def said(self):
        return self._out.read_text() + self._err.read_text()

    def wait(self):
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        self.pid = None
        return Done(code, self._out.read_text(), self._err.read_text())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.pid:
            os.kill(self.pid, signal.SIGKILL)
            self.wait()
        self._folder.cleanup()


def run(*arguments, status=0, prepare=None):
    with Child(*arguments, prepare=prepare) as child:
        done = child.wait()
    assert status in (None, done.status), done
    return done


def logged(*arguments):
    return [json.loads(line) for line in run("moves", "--json", *arguments).out.splitlines()]


def counts():
    return json.loads(run("status", "--json").out)["messages"]


def stopped():
    """Why each account is not being filed, or None."""
    return [each["stopped"] for each in json.loads(run("status", "--json").out)["accounts"]]


def days_later(days):
    def prepare():
        real = time.time
        time.time = lambda: real() + days * DAY

    return prepare


class Local:
    def __init__(self, root):
        self.root, self.name = root, str(root)
        for name in ("INBOX", "Junk", "Archive", "Trash", "Other"):
            self.create(name)

    def path(self, name):
        return self.root if name == "INBOX" else self.root / f".{name}"

    def source(self, name):
        return self.path(name)

    def create(self, name):
        for part in ("cur", "new", "tmp"):
            (self.path(name) / part).mkdir(parents=True, exist_ok=True)
        lines = (f"{number} {keyword}\n" for number, keyword in enumerate(_KEYWORDS))
        (self.path(name) / "dovecot-keywords").write_text("".join(lines))

    def put(self, raw, name="INBOX", flags=(), age=0):
        letters = "".join(sorted(_LETTERS[flag] for flag in flags))
        own = f"{next(_numbers):08}.test"
        draft = self.path(name) / "tmp" / own
        draft.write_bytes(raw)
        os.utime(draft, (time.time() - age,) * 2)
        draft.rename(self.path(name) / (f"cur/{own}:2,{letters}" if flags else f"new/{own}"))
        return raw

    def fill(self, junk="Junk"):
        """With the mail that was there before the first run."""
        for label, name in (("ham", "INBOX"), ("spam", junk)):
            for number, raw in enumerate(sample(label)[:OLD]):
                Local.put(self, raw, name, ["\\Seen"], age=100 * DAY - number)
        return self

    def watch(self, *options, **more):
        return run("watch", self.name, "--once", *options, **more)

    def _files(self, raw, name):
        return [f for f in self.path(name).glob("[nc][eu][wr]/*") if f.read_bytes() == raw]

    def everything(self):
        """The folder, bytes, flags and date of each message."""
        # A watcher may move a file that has just been listed.
        for _ in range(10):
            with suppress(FileNotFoundError):
                return self._listing()
        return self._listing()

    def _listing(self):
        return Counter(
            (
                "INBOX" if file.parent.parent == self.root else file.parent.parent.name[1:],
                file.read_bytes(),
                file.name.partition(":2,")[2],
                file.stat().st_mtime,
            )
            for file in self.root.glob("**/[nc][eu][wr]/*")
        )

    def where(self, raw):
        return sorted(each[0] for each in self.everything().elements() if each[1] == raw)

    def contents(self):
        """What must never change."""
        return Counter(each[1:] for each in self.everything().elements())

    def move(self, raw, source, target):
        file = self._files(raw, source)[0]
        file.rename(self.path(target) / file.parent.name / file.name)

    def flag(self, raw, name, *flags):
        [file] = self._files(raw, name)
        letters = "".join(sorted(_LETTERS[flag] for flag in flags))
        file.rename(self.path(name) / "cur" / f"{file.name.partition(':')[0]}:2,{letters}")

    def delete(self, raw, name):
        self._files(raw, name)[0].unlink()


class Remote(Local):
    """Filled through the server's own Maildir, and from then on used through IMAP alone."""

    def __init__(self, server):
        super().__init__(server.maildir)
        self.server, self.name, self._client = server, server.url, None

    @property
    def client(self):
        self._client = self._client or self.server.connect()
        return self._client

    def reconnect(self):
        self._client = None

    def source(self, name):
        return f"{self.name}/{name}"

    def put(self, raw, name="INBOX", flags=(), age=0):
        date = datetime.fromtimestamp(time.time() - age, UTC)
        self.client.append(name, raw, flags, date)
        return raw

    def _fetch(self, name):
        self.client.select_folder(name, readonly=True)
        got = self.client.fetch(self.client.search(), ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"])
        self.client.unselect_folder()
        return {
            uid: (
                name,
                each[b"BODY[]"].replace(b"\r\n", b"\n"),
                frozenset(each[b"FLAGS"]) - {b"\\Recent"},
                each[b"INTERNALDATE"],
            )
            for uid, each in got.items()
            # The server gives none for a message that a watcher has just moved away.
            if each[b"BODY[]"] is not None
        }

    def everything(self):
        names = [
            name for flags, _, name in self.client.list_folders() if b"\\Noselect" not in flags
        ]
        return Counter(each for name in names for each in self._fetch(name).values())

    def _open_at(self, raw, name):
        uid = next(uid for uid, each in self._fetch(name).items() if each[1] == raw)
        self.client.select_folder(name)
        return [uid]

    def move(self, raw, source, target):
        """Dovecot has the command even where it is set not to say so."""
        self.client._imap.uid("MOVE", str(self._open_at(raw, source)[0]), self._quoted(target))

    def _quoted(self, name):
        return self.client._normalise_folder(name)

    def flag(self, raw, name, *flags):
        self.client.set_flags(self._open_at(raw, name), flags)

    def delete(self, raw, name):
        uids = self._open_at(raw, name)
        self.client.add_flags(uids, ["\\Deleted"])
        self.client.expunge(uids)

    def renumber(self):
        """As when a server loses its indexes, so that every folder gets a new UIDVALIDITY."""
        before = self.client.folder_status("INBOX")[b"UIDVALIDITY"]
        self.client.logout()
        self.reconnect()
        for pattern in ("**/dovecot-uidlist", "**/dovecot*.index*"):
            for file in self.root.glob(pattern):
                file.unlink()
        assert self.client.folder_status("INBOX")[b"UIDVALIDITY"] != before

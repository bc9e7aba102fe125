import time
from pathlib import Path

import pytest

from spamnb.learn import recovery, runs
from spamnb.mail.identity import identity, split
from spamnb.models.base import Settings
from spamnb.sources import Sources
from spamnb.store.database import connect
from spamnb.store.ledger import Ledger
from spamnb.store.location import Location, with_ledger
from spamnb.store.schema import TABLES
from tests.samples import maildir, sample, without_history


class Learner:
    """A model driven in this process, which is quicker than through the command."""

    def __init__(self, folder, url=None):
        folder.mkdir(parents=True)
        self.folder = folder
        self.path = folder / "model.json"
        self.location = with_ledger(Location(str(self.path)), url)

    def _sources(self, given):
        def path_of(thing):
            if isinstance(thing, Path):
                return str(thing)
            file = self.folder / f"{hash(thing)}.eml"
            file.write_bytes(thing)
            return str(file)

        return Sources(**{name: tuple(map(path_of, things)) for name, things in given.items()})

    def train(self, settings=None, **given):
        return runs.train(self.location, self._sources(given), settings or Settings(), iter)

    def update(self, dry_run=False, purge=False, teacher=None, **given):
        return runs.update(self.location, self._sources(given), {}, iter, dry_run, purge, teacher)

    def undo(self, number=None):
        return recovery.undo(self.location, number)

    def runs(self):
        with connect(self.location) as database:
            return Ledger(database).undoable()

    def held(self, raw):
        """Its label and whether the owner vouched for it, or None if it is not known."""
        with connect(self.location) as database:
            change = Ledger(database).last_change(identity(*split(raw)))
        return change and (change.label, bool(change.is_vouched))

    def weights(self):
        with connect(self.location) as database:
            return {key: change.weight for key, change in Ledger(database).known().items()}

    def stored(self):
        """All the bytes of its ledger: the file, or else the rows."""
        if not self.location.shared:
            return Path(self.location.ledger).read_bytes()
        with connect(self.location) as database:
            values = (it for table in TABLES for row in database.rows_of(table) for it in row)
            return b"".join(it if isinstance(it, bytes) else str(it).encode() for it in values)

    @property
    def table(self):
        return without_history(self.path)

    @property
    def counts(self):
        return tuple(self.table["messages"].values())


@pytest.fixture
def learner(tmp_path, either_ledger):
    return Learner(tmp_path / "first")


@pytest.fixture
def other(tmp_path, new_ledger):
    return Learner(tmp_path / "second", new_ledger())


@pytest.fixture
def wait_days(monkeypatch):
    def wait(days):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + days * 86_400)

    return wait


@pytest.fixture
def inbox(tmp_path):
    maildir(tmp_path / "Maildir", sample("ham")[:20])
    return tmp_path / "Maildir"


@pytest.fixture
def junk(inbox):
    maildir(inbox / ".Junk", sample("spam")[:20])
    return inbox / ".Junk"


@pytest.fixture
def sweep(learner, inbox, junk):
    def run(**options):
        return learner.update(ham=[inbox], spam=[junk], **options)

    run()
    return run

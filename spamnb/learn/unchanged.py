"""The Maildir messages that lie where the last sweep settled them, which are nearly all.

A sweep compares their names, sizes and times, and plans with the rest alone.
"""

from collections.abc import Collection, Iterable

from spamnb.features.cases import recipe
from spamnb.sources import Sources
from spamnb.sources.mailboxes.maildir import Maildir
from spamnb.store import sightings
from spamnb.store.ledger import Ledger
from spamnb.store.lesson import Lesson
from spamnb.store.sightings import Sighting


class Unchanged:
    def __init__(self) -> None:
        # By folder and label, the file of each fingerprint.
        self._files: dict[tuple[str, str], dict[str, str]] = {}
        self._others: set[bytes] = set()

    def __len__(self) -> int:
        return sum(map(len, self._files.values()))

    def take_from(self, sources: Sources, ledger: Ledger) -> None:
        """They are then no longer among the items of their Maildirs."""
        stale = ledger.made_otherwise(recipe(ledger.settings()))
        for label, each in sources.by_label.items():
            for source in each:
                if (
                    label
                    and isinstance(source, Maildir)
                    and (source.folder, label) not in self._files
                    # A sighting does not say whether its folder's class has been renamed.
                    and not sources.class_names.get(source)
                ):
                    known, unsettled = sightings.in_folder(ledger, source.folder, label, stale)
                    files = self._files[source.folder, label] = source.pass_over(known)
                    self._others.update(unsettled, (known[mark] for mark in known.keys() - files))

    def to_look_at(self, ledger: Ledger, swept: Collection[str], now: float) -> set[bytes]:
        """Beside the messages at hand: what may have left, and what tells how delivery works."""
        unlisted = set(swept).difference(folder for folder, _ in self._files)
        keys = self._others | sightings.identities(ledger, unlisted, now)
        # The plan has other words for these than "already known".
        return keys | sightings.repeated(ledger) | ledger.out_of_the_ordinary() if self else keys

    def recall(self, seen: Iterable[Sighting]) -> list[Lesson]:
        """The lessons of those that have these sightings."""
        found = {
            Lesson(file, s.identity, s.label, None, s.folder, s.fingerprint)
            for s in seen
            if (file := self._files.get((s.folder, s.label), {}).get(s.fingerprint))
        }
        return sorted(found, key=lambda lesson: (lesson.label, lesson.name))

    def let_go(self) -> None:
        """The refit that may follow needs the memory."""
        self._files.clear()

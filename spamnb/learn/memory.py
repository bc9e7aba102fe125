"""What the ledger knows already, so that a sweep reads and tokenizes only what is new."""

from collections.abc import Collection

from spamnb.features.cases import recipe
from spamnb.learn.lesson import Lesson
from spamnb.models.base import Settings
from spamnb.sources import Item
from spamnb.store.ledger import Change
from spamnb.store.sightings import Sighting


class Memory:
    def __init__(
        self, settings: Settings, latest: dict[bytes, Change], sightings: Collection[Sighting]
    ) -> None:
        known = {key: change for key, change in latest.items() if change.label}
        self._known = {c.wrapper: c for c in known.values() if c.wrapper} | known
        self._recipe = recipe(settings)
        settled = [sighting for sighting in sightings if not sighting.is_held]
        self._by_stamp = {(s.folder, s.stamp): s.identity for s in settled if s.stamp}
        self._places = {sighting[:3] for sighting in settled}

    def has_no_need(self, lesson: Lesson) -> bool:
        """Whether the ledger can do without the message's tokens."""
        change = self._known.get(lesson.identity)
        if change and change.recipe != self._recipe:
            return False
        return (lesson.folder, lesson.identity, lesson.label) in self._places or (
            change is not None and change.label == lesson.label
        )

    def recall(self, item: Item) -> Lesson | None:
        """The lesson of a file that is as it was, without opening it."""
        if item.folder and item.stamp and (key := self._by_stamp.get((item.folder, item.stamp))):
            lesson = Lesson(item.source, key, item.label, None, item.folder, item.stamp)
            if self.has_no_need(lesson):
                return lesson
        return None

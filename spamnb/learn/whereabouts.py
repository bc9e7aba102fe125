"""Where each message lies now, against where it was seen before: what has moved, and what not."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from spamnb.errors import DataError, NoInputError, SpamnbError
from spamnb.learn.intake import identified
from spamnb.models.base import CLASSES
from spamnb.sources import Item, Skipped, open_source
from spamnb.store.lesson import Lesson
from spamnb.store.sightings import FORGET, NAMED, RECENT, Sighting, Sweep

_FEWEST_ARRIVALS = 10
_FEWEST_FILED = 3
# Mail that the owner saved or sent, or that was too large for the filter. A count as well as a
# share, so that a flood of forgeries cannot hide the rest.
_MOST_UNSTAMPED, _UNSTAMPED_SHARE = 5, 0.05
# The share of each verdict that lies where delivery would put it.
_FILED_SHARE = 0.7


def _place(copy: Lesson) -> tuple[str | None, bytes, str]:
    return copy.folder, copy.identity, copy.label or FORGET


class Whereabouts:
    def __init__(
        self,
        lessons: Iterable[Lesson],
        swept: Mapping[str, str | None],
        sightings: Iterable[Sighting],
        swept_before: Collection[str],
        now: float,
    ) -> None:
        self._swept, self._swept_before = swept, swept_before
        self.copies: dict[bytes, list[Lesson]] = {}
        for lesson in lessons:
            copies = self.copies.setdefault(lesson.identity, [])
            # Where old copies linger, a message that is moved back shows as one more copy.
            if lesson.may_linger and (n := sum(c.folder == lesson.folder for c in copies)):
                lesson = lesson._replace(fingerprint=str(n))
            copies.append(lesson)
        self._seen: dict[bytes, list[Sighting]] = {}
        for sighting in sightings:
            self._seen.setdefault(sighting.identity, []).append(sighting)
        self._listings: dict[str, set[str | bytes | None] | None] = {}

        self._arrivals = {
            key: (copies[0].verdict, copies[0].label)
            for key, copies in self.copies.items()
            if key not in self._seen
            and copies[0].folder
            and copies[0].label
            and copies[0].verdict is not None
            and (copies[0].arrived or now) > now - RECENT
        }
        earlier = (
            (s.verdict, s.label)
            for seen in self._seen.values()
            for s in seen
            if s.verdict is not None and s.since > now - RECENT
        )
        self._signs = signs_of_a_move((*earlier, *self._arrivals.values()))

    def is_new(self, copy: Lesson) -> bool:
        """Whether no sweep has yet settled it in this place."""
        return copy.identity not in self._seen or not any(
            s[:3] == _place(copy)
            and not s.is_held
            and (s.fingerprint == copy.fingerprint or not copy.may_linger)
            for s in self._seen[copy.identity]
        )

    def was_seen(self, identity: bytes) -> bool:
        return identity in self._seen

    def was_forgotten_here(self, copy: Lesson) -> bool:
        """Whether it went when this whole folder was given to be forgotten."""
        seen = self._seen.get(copy.identity, ())
        return any((s.folder, s.label) == (copy.folder, FORGET) for s in seen)

    def kept_its_label(self, copy: Lesson) -> bool:
        """Whether it came from a folder of the same label, or its folder has a new path."""
        seen = self._seen.get(copy.identity, ())
        return any(s.label == copy.label and not s.is_held and self._has_left(s) for s in seen)

    def was_moved(self, copy: Lesson) -> bool:
        """Whether it has left a folder of the other label for this one."""
        return any(
            s.folder != copy.folder
            and (s.label or self._swept.get(s.folder)) not in (copy.label, FORGET, None)
            # In a folder that is new to us, it may have lain since before the other copy went.
            and (copy.folder in self._swept_before or self._is_just_missed(s))
            and self._has_left(s)
            for s in self._seen.get(copy.identity, ())
        )

    def _is_just_missed(self, s: Sighting) -> bool:
        """Whether this sweep looked for it, in its folder or in one that may be its new path."""
        return not s.is_gone and (s.folder in self._swept or s.label in self._swept.values())

    def was_moved_by_its_header(self, copy: Lesson) -> bool:
        """Whether it lies against our verdict, where delivery would not have put it."""
        return bool(copy.folder) and (copy.verdict, copy.label) in self._signs

    def missed(self) -> list[Sighting]:
        """What has gone from its folder since the last sweep, and was found nowhere else."""
        return [
            s
            for key, seen in self._seen.items()
            if key not in self.copies
            for s in seen
            if s.folder in self._swept and not s.is_gone
        ]

    def sweep(self, held: set[bytes], disputed: set[bytes], dropped: set[bytes]) -> Sweep:
        """What to record. Mail that was `dropped` is learned again if it comes back."""
        sweep = Sweep(self._swept, [], [], [], [])
        for s in self.missed():
            (sweep.ended if s.identity in dropped else sweep.gone).append(s.id)
        for key, copies in self.copies.items():
            if key not in disputed:
                self._note(copies, key in held, sweep)
        return sweep

    def _note(self, copies: list[Lesson], is_held: bool, sweep: Sweep) -> None:
        key = copies[0].identity
        seen = self._seen.get(key, [])
        found = {
            (c.folder, key, c.label or FORGET, c.fingerprint, is_held) for c in copies if c.folder
        }
        new = found.difference(s[:5] for s in seen)
        for s in seen:
            if s[:5] in found:
                sweep.returned.extend([s.id] if s.is_gone else [])
            elif found and (s.folder in self._swept or (new and self._has_left(s))):
                sweep.ended.append(s.id)
        for place in sorted(new):
            sweep.new.append(Sighting(*place, self._verdict_to_keep(place[0], key, place[2])))
        sweep.new.extend(Sighting(copy.home, key, NAMED, "") for copy in copies if copy.home)

    def _verdict_to_keep(self, folder: str, key: bytes, label: str) -> str | None:
        """The old mail of a new folder may be from before the filter was set up."""
        if key in self._arrivals and (self._signs or folder in self._swept_before):
            return self._arrivals[key][0]
        seen = self._seen.get(key, ())
        return next((s.verdict for s in seen if s.is_held and label in CLASSES), None)

    def _has_left(self, s: Sighting) -> bool:
        if s.folder in self._swept:
            return all(copy.folder != s.folder for copy in self.copies.get(s.identity, ()))
        if s.is_gone or s.label == NAMED:
            return s.is_gone
        # Its folder is swept by another command, or not at all any more.
        if s.folder not in self._listings:
            self._listings[s.folder] = _listing(s.folder)
        listing = self._listings[s.folder]
        return listing is not None and not {s.fingerprint, s.identity} & listing


def _listing(folder: str) -> set[str | bytes | None] | None:
    """None for one on a server that cannot be asked."""
    found: set[str | bytes | None] = set()

    def lacks_fingerprint(item: Item | Skipped) -> bool:
        if isinstance(item, Item) and item.fingerprint:
            found.add(item.fingerprint)
        return isinstance(item, Item) and not item.fingerprint

    try:
        with suppress(DataError, NoInputError):
            unmarked = filter(lacks_fingerprint, open_source(folder).items())
            found.update(identity for _, identity in identified(unmarked))
    except SpamnbError:
        return None
    return found


def signs_of_a_move(arrivals: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """Of recent pairs of verdict and label, the pairs that only the owner can have made.

    There are none unless delivery stamps all mail, which strips forgeries, and files by the stamp.
    """
    counts = Counter(arrivals)
    total = counts.total()
    unstamped = counts["", "ham"] + counts["", "spam"]
    if total < _FEWEST_ARRIVALS or unstamped > min(_MOST_UNSTAMPED, _UNSTAMPED_SHARE * total):
        return set()
    for verdict, other in (("spam", "ham"), ("ham", "spam")):
        filed, misfiled = counts[verdict, verdict], counts[verdict, other]
        if filed < max(_FEWEST_FILED, _FILED_SHARE * (filed + misfiled)):
            return set()
    signs = {("spam", "ham"), ("ham", "spam")}
    # Some people file the unsure mail as junk too.
    if counts["unsure", "spam"] <= _FEWEST_FILED + 9 * counts["unsure", "ham"]:
        signs.add(("unsure", "spam"))
    return signs

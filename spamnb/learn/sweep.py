"""A sweep: a pass over the folders that `train` or `update` was given, which files nothing.

It reads first, without writing. Then it follows the owner as `watch` does, in one transaction with
the lessons that come of that.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from spamnb.errors import SpamnbError
from spamnb.features.cases import recipe
from spamnb.guard import guarded
from spamnb.learn.following import follow, is_held_back, is_settled, lesson_of
from spamnb.learn.intake import Progress, handle_in_file, read_lessons, studying
from spamnb.learn.plan import ALREADY_KNOWN, IN_BOTH
from spamnb.learn.recognizing import recognize
from spamnb.models.base import Settings
from spamnb.sources import Item, Skipped, Sources
from spamnb.sources.mailboxes.maildir import home_of
from spamnb.store.copies import SORTED, Copies, Copy, Folder, Listed, side_of
from spamnb.store.ledger import Ledger
from spamnb.store.lesson import Basis, Lesson
from spamnb.store.messages import Message, Messages

# Less mail than this is quicker to tokenize than it is to find out which of it is known.
_LITTLE_BYTES = 2**18


class Sweep:
    def __init__(self, sources: Sources, settings: Settings, folders: dict[str, Folder]) -> None:
        """`folders` are those that the ledger has."""
        self._sources, self._settings, self._folders = sources, settings, folders
        # The lessons of mail that is not followed, such as what lies in no folder.
        self.lessons: list[Lesson] = []
        self.skipped: list[Skipped] = []
        # By path and handle: the folders that were listed whole, and the Maildirs of named files.
        self.listings: dict[str, dict[str, Listed]] = defaultdict(dict)
        self._homes: dict[str, dict[str, Listed]] = defaultdict(dict)
        self._read: dict[tuple[str, str], Lesson] = {}
        self._forgotten: set[str] = set()
        # By path and handle, the copies that need not be read again.
        self._known: dict[str, dict[str, Listed]] = {}
        # How many messages taught nothing, by the reason; and how many wait to be reviewed.
        self.unchanged: Counter[str] = Counter()
        self.held_back = 0

    @property
    def all_read(self) -> list[Lesson]:
        return [*self.lessons, *self._read.values()]

    def read(self, ledger: Ledger | None, progress: Progress) -> None:
        """List the sources, and read what the ledger does not know. With none, read it all."""
        self._ledger, sources, taught = ledger, self._sources, frozenset[tuple[bytes, str]]()
        for path, label in sources.folders().items():
            if not label:
                self._forgotten.add(path)
            elif self._follows(path, label):
                self.listings[path] = {}
        if ledger:
            is_much = sum(source.size for source in sources.mail) >= _LITTLE_BYTES
            if is_much and not any(folder.is_forgotten for folder in self._folders.values()):
                taught = Messages(ledger.database).taught(recipe(self._settings))
        pairs = read_lessons(sources, self._settings, taught, self._must_read)
        for item, lesson in progress(pairs):
            if isinstance(lesson, Skipped):
                self.skipped.append(lesson)
            else:
                self._take(item, lesson)
        if ledger and not self._settings.classic:
            self._read_the_trash()

    def _follows(self, path: str | None, label: str | None) -> bool:
        """Not a watched folder that is given against its role, or the next pass would undo that."""
        folder = self._folders.get(path or "")
        return bool(path and label) and not (
            folder and folder.account and side_of(folder.role) != label
        )

    def _must_read(self, item: Item | Skipped, role: str = "") -> bool:
        """A message with a handle is listed as well."""
        if isinstance(item, Skipped) or not (item.folder and item.handle):
            return True
        if not (role or self._follows(item.folder, item.label)):
            return True
        known = self._known_in(item.folder).get(item.handle)
        role = role or self._role_of(item, known)
        listed = Listed(role, item.is_read, item.is_deleted, item.keywords)
        self.listings[item.folder][item.handle] = listed
        if not known or item.is_deleted or (known.role, known.keywords) != (role, item.keywords):
            return True
        self.unchanged[ALREADY_KNOWN] += bool(item.label)
        return False

    def _known_in(self, path: str) -> dict[str, Listed]:
        if path not in self._known:
            known, folder = self._known.setdefault(path, {}), self._folders.get(path)
            if self._ledger and folder and not folder.is_forgotten:
                copies, store = Copies(self._ledger.database), Messages(self._ledger.database)
                known |= copies.listing(folder)
                due = store.to_sweep([folder], recipe(self._settings))
                for copy in copies.unrecognized() + [c for each in due for c in each.copies]:
                    if copy.folder.path == path:
                        known.pop(copy.handle, None)
        return self._known[path]

    def _role_of(self, item: Item, known: Listed | None) -> str:
        """Plain ham says nothing against a class, nor against the role that `watch` has given."""
        if item.class_name and item.class_name != "ham":
            return SORTED + item.class_name
        folder = self._folders.get(item.folder or "")
        for role in (folder and folder.role, known and known.role):
            is_class = role and role.startswith(SORTED)
            if role and side_of(role) == item.label and not (item.class_name and is_class):
                return role
        return "junk" if item.label == "spam" else "archive"

    def _take(self, item: Item, lesson: Lesson) -> None:
        if not (item.folder and self._follows(item.folder, item.label)):
            if item.label and lesson.waits and not self._sources.unreviewed:
                self.held_back += 1
                return
            self.lessons.append(lesson)
            if item.folder and not item.label:
                self._forgotten.add(item.folder)
            elif item.is_vouched and (home := home_of(item)):
                folder = self._folders.get(home[0])
                self._homes[home[0]][home[1]] = Listed(folder.role if folder else "")
                self._read[home] = lesson
            return
        handle, listing = item.handle, self.listings[item.folder]
        if not handle:
            handle = handle_in_file(lesson.identity, listing)
            role = self._role_of(item, self._known_in(item.folder).get(handle))
            listing[handle] = Listed(role, lingers="always" if item.may_linger else "maybe")
        self._read[item.folder, handle] = lesson
        # Until its lesson is found to be due.
        self.unchanged[ALREADY_KNOWN] += 1

    def _read_the_trash(self) -> None:
        """What is not found there merely stays learned, so nothing that goes wrong is reported."""
        bins = {it.folder: it for each in self._sources.by_label["ham"] for it in each.trash()}
        for path, source in bins.items():
            if path and path not in self.listings and path not in self._sources.folders():
                with suppress(SpamnbError):
                    new = [item for item in source.items() if self._must_read(item, "trash")]
                    self.listings.setdefault(path, {})
                    for item, lesson in guarded(studying(self._settings), source.fetch(iter(new))):
                        if isinstance(lesson, Lesson):
                            self._read[path, item.handle] = lesson

    def follow(self, ledger: Ledger, now: float) -> list[Lesson]:
        """Record what was found, and give the lessons that are due. It needs a transaction."""
        store, folders = Messages(ledger.database), self._record(ledger, now)
        if not (folders or self._homes):
            return self.lessons
        new = [c for c in Copies(ledger.database).unrecognized() if _place(c) in self._read]
        new.sort(key=lambda copy: copy.side == "ham")
        found = [(copy, traits) for copy in new if (traits := self._read[_place(copy)].traits)]
        accounts = {None, *(folder.account for folder in folders)}
        changed = {each.id: each for each in store.changed() if each.account in accounts}
        changed |= {each.id: each for each in recognize(store, found, now)}
        sides = dict.fromkeys(self.listings) | self._sources.folders()
        follow(store, list(changed.values()), sides, now)
        made_by = recipe(self._settings)
        messages = {each.id: each for each in store.to_sweep(folders, made_by)} | changed
        lessons = [it for each in messages.values() for it in self._due(each, made_by)]
        store.save(changed.values())
        return [*self.lessons, *lessons]

    def _record(self, ledger: Ledger, now: float) -> list[Folder]:
        """Gives the folders that were listed."""
        copies, store = Copies(ledger.database), Messages(ledger.database)
        before, folders = copies.folders(), []
        for path in self._forgotten:
            copies.save_folder(path, listed=now, is_forgotten=True)
        for path, listing in self._homes.items():
            folder = before.get(path) or copies.save_folder(path, listed=now)
            new = {handle: listing[handle] for handle in listing.keys() - copies.listing(folder)}
            copies.record_listing(folder, new, is_whole=False)
        for path, listing in self.listings.items():
            old, is_trash = before.get(path), any(it.role == "trash" for it in listing.values())
            # From now on `watch` follows as much of the folder, and sees it anew.
            floor = old.floor if old and is_trash else 0
            folder = copies.save_folder(path, listed=now, is_forgotten=False, floor=floor, token="")
            if old and old.is_forgotten:
                store.teach_again(folder)
            store.place_named(folder, self._sources.folders().get(path))
            found = "singly" if old and old.floor <= 1 else "bulk"
            copies.record_listing(folder, listing, found, not (is_trash and folder.account))
            folders.append(folder)
        return folders

    def _due(self, message: Message, made_by: str) -> Iterator[Lesson]:
        copies = [copy for copy in message.live if copy.folder.path in self.listings]
        is_taught = message.state == "taught" and message.recipe == made_by
        is_disputed = {"ham", "spam"} <= {copy.side for copy in copies} and message.place.split
        if not copies or (not is_disputed and (is_taught or not message.label)):
            return
        self.unchanged[ALREADY_KNOWN] -= len(copies)
        read = [self._read[place] for place in map(_place, copies) if place in self._read]
        if is_disputed and not (message.is_word or message.is_placed):
            names = [it.name for it in read] or [copy.folder.path for copy in copies]
            self.skipped.append(Skipped(" and ".join(names[:2]), IN_BOTH, is_fault=True))
        elif is_held_back(message) and not self._sources.unreviewed:
            self.held_back += 1
        elif is_settled(message) and message.label and (read or message.identity):
            self.unchanged["repeated"] += len(copies) - 1
            read.sort(key=lambda it: (not it.content, it.label != message.label))
            known = Lesson(copies[-1].folder.path, message.identity or b"", None)
            lesson = lesson_of(message, next(iter(read), known))
            folder = self._folders.get(copies[-1].folder.path)
            is_back = folder and folder.is_forgotten and lesson.basis == Basis.PLACE
            yield lesson._replace(basis=Basis.PLACE_AGAIN) if is_back else lesson

    def let_go(self) -> None:
        """The refit that may follow needs the memory."""
        self.lessons, self._read, self._known = [], {}, {}
        for listing in self.listings.values():
            listing.clear()


def _place(copy: Copy) -> tuple[str, str]:
    return copy.folder.path, copy.handle

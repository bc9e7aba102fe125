"""A sweep: a pass over the folders that `train` or `update` was given, which files nothing.

It reads first, without writing. Then it follows the owner as `watch` does, in one transaction with
the lessons that come of that.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from spamnb.errors import SpamnbError
from spamnb.features.cases import recipe
from spamnb.guard import guarded
from spamnb.learn.following import follow, is_held_back, is_settled, lesson_of
from spamnb.learn.intake import Progress, handle_in_file, read_lessons, studying
from spamnb.learn.plan import ALREADY_KNOWN, IN_BOTH
from spamnb.learn.recognizing import listed, new_copies, recognize
from spamnb.models.base import SENT, Settings
from spamnb.sources import Item, Skipped, Sources
from spamnb.sources.given import unopened_as_spam
from spamnb.sources.mailboxes.maildir import home_of
from spamnb.store.copies import SORTED, Copies, Copy, Folder, Listed, class_in, side_of
from spamnb.store.ledger import Ledger
from spamnb.store.lesson import Basis, Lesson
from spamnb.store.messages import Message, Messages

# Less mail than this is quicker to tokenize than it is to find out which of it is known.
_LITTLE_BYTES = 2**18
_ROLES = {"ham": "archive", "spam": "junk", "sent": "sent"}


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
        # By path and handle: the copies that the ledger has, and those whose lesson is to come.
        self._stored: dict[str, dict[str, Listed]] = {}
        self._untaught: set[tuple[str, str]] = set()
        self._role_of = cache(self._find_role)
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
            elif self._role_of(path, label, None, None):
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
        if (ledger or sources.trash) and not self._settings.classic:
            self._read_the_trash()

    def _must_read(self, item: Item | Skipped, role: str | None = None) -> bool:
        """A message with a handle is listed as well."""
        if isinstance(item, Skipped) or not (item.folder and item.handle):
            return True
        path, was = item.folder, self._stored_in(item.folder).get(item.handle)
        if not (role := role or self._role_of(path, item.label, item.class_name, was and was.role)):
            return True
        now = listed(item, role)
        self.listings[path][item.handle] = now
        is_same = was and (was == now or was._replace(is_read=now.is_read) == now)
        if not is_same or item.is_deleted or (path, item.handle) in self._untaught:
            return True
        self.unchanged[ALREADY_KNOWN] += bool(item.label)
        return False

    def _stored_in(self, path: str) -> dict[str, Listed]:
        if path not in self._stored:
            self._stored[path], folder = {}, self._folders.get(path)
            if self._ledger and folder and not folder.is_forgotten:
                copies, store = Copies(self._ledger.database), Messages(self._ledger.database)
                self._stored[path] = copies.listing(folder)
                due = [
                    c for it in store.to_sweep([folder], recipe(self._settings)) for c in it.copies
                ]
                self._untaught.update(map(_place, copies.unrecognized() + due))
        return self._stored[path]

    def _find_role(
        self, path: str, label: str | None, class_name: str | None, earlier: str | None
    ) -> str | None:
        """None for mail that is not followed: what is to be forgotten, and a watched folder that
        is given against its role, which the next pass would otherwise undo.
        """
        folder = self._folders.get(path)
        if not label or (folder and folder.account and side_of(folder.role) != label):
            return None
        if class_name and class_name != "ham":
            return SORTED + class_name
        # Plain ham says nothing against a class, nor against the role that `watch` has given.
        for role in filter(None, (folder and folder.role, earlier)):
            if side_of(role) == label and not (class_name and class_in(role)):
                return role
        return self._sources.roles.get(path) or _ROLES[label]

    def _take(self, item: Item, lesson: Lesson) -> None:
        if not (item.folder and self._role_of(item.folder, item.label, None, None)):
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
            was = self._stored_in(item.folder).get(handle)
            role = self._role_of(item.folder, item.label, item.class_name, was and was.role)
            listing[handle] = Listed(role or "", lingers="always" if item.may_linger else "maybe")
        self._read[item.folder, handle] = lesson
        # Until its lesson is found to be due.
        self.unchanged[ALREADY_KNOWN] += 1

    def _read_the_trash(self) -> None:
        """What is not found there merely stays learned, so nothing that goes wrong is reported."""
        for path, source in {each.folder: each for each in self._sources.bins()}.items():
            if path and path not in self.listings and path not in self._sources.folders():
                with suppress(SpamnbError):
                    new = [item for item in source.items() if self._must_read(item, "trash")]
                    self.listings.setdefault(path, {})
                    if self._sources.trash:
                        new = [unopened_as_spam(item) for item in new]
                    for item, lesson in guarded(studying(self._settings), source.fetch(iter(new))):
                        if isinstance(lesson, Lesson):
                            self._read[path, item.handle] = lesson
                            self.unchanged[ALREADY_KNOWN] += bool(lesson.label)

    def follow(self, ledger: Ledger, now: float) -> list[Lesson]:
        """Record what was found, and give the lessons that are due. It needs a transaction."""
        store, folders = Messages(ledger.database), self._record(ledger, now)
        if not (folders or self._homes):
            return self.lessons
        new = [c for c in new_copies(Copies(ledger.database)) if _place(c) in self._read]
        found = [(copy, traits) for copy in new if (traits := self._read[_place(copy)].traits)]
        accounts = {None, *(folder.account for folder in folders)}
        changed = {each.id: each for each in store.changed() if each.account in accounts}
        changed |= {each.id: each for each in recognize(store, found, now)}
        sides = dict.fromkeys(self.listings) | self._sources.folders()
        follow(store, list(changed.values()), sides, now, bool(self._sources.trash))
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
            if not listing or listing != self._stored.get(path):
                copies.record_listing(folder, listing, found, not (is_trash and folder.account))
            folders.append(folder)
        return folders

    def _due(self, message: Message, made_by: str) -> Iterator[Lesson]:
        copies = [copy for copy in message.to_learn_from if copy.folder.path in self.listings]
        is_taught = message.state == "taught" and message.recipe == made_by
        is_disputed = {"ham", "spam"} <= {copy.side for copy in copies} and message.place.split
        if not copies or (not is_disputed and (is_taught or not message.label)):
            return
        self.unchanged[ALREADY_KNOWN] -= len(copies)
        read = [self._read[place] for place in map(_place, copies) if place in self._read]
        # Only a message that was read as sent mail has its recipients, and only that no tokens.
        read = [it for it in read if (it.label == SENT) == (message.label == SENT)]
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
        self.lessons, self._read, self._stored = [], {}, {}
        for listing in self.listings.values():
            listing.clear()


def _place(copy: Copy) -> tuple[str, str]:
    return copy.folder.path, copy.handle

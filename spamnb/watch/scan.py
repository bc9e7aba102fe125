"""Finding an account's folders, listing them, and glancing at what is new in them."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from spamnb.errors import NoInputError, UsageError
from spamnb.learn.recognizing import listed, new_copies, recognize
from spamnb.models.base import CLASSES
from spamnb.sources.account import IN_THE_TRASH, Account, Cursor, FolderError
from spamnb.sources.classes import class_named
from spamnb.sources.mailboxes.roles import role_of_file
from spamnb.sources.whole_account import skipped
from spamnb.store.accounts import AccountNotes
from spamnb.store.copies import OLD_JUNK, SORTED, Copies, Folder, class_in, side_of
from spamnb.store.messages import Messages
from spamnb.store.moves import MoveLog
from spamnb.watch.options import Output, WatchOptions
from spamnb.watch.reader import MailReader

# So many in Junk are followed, whatever is learned: any old spam may be rescued.
_IN_JUNK = 20_000
# Of the folders of kept mail, so many times as much is listed as is learned, and so much of each.
_LISTED_TIMES, _IN_ANY_FOLDER = 3, 100
_AT_A_TIME = 1000


def watched_folders(notes: AccountNotes) -> dict[str, Folder]:
    """As of the last pass, by name."""
    folders = Copies(notes.database).folders().values()
    return {folder.name: folder for folder in folders if folder.account == notes.id}


def find_folders(
    account: Account, options: WatchOptions, notes: AccountNotes, troubles: list[str]
) -> dict[str, str]:
    """Those that exist, with their roles. Mail is moved to the first of a role."""
    there = account.folders()
    named = {"junk": (options.junk,), "unsure": (options.unsure,), "archive": options.archive}
    for name in options.sort:
        if class_named(name) in CLASSES:
            raise UsageError(f"--sort cannot be {name}, which is a verdict")
        named[SORTED + class_named(name)] = (name,)
    roles: dict[str, str] = {}
    for role, names in named.items():
        for name in filter(None, names):
            folder = account.resolve(name)
            if folder in roles or there.get(folder) in ({"inbox", "junk", "trash"} - {role}):
                option = "sort" if class_in(role) else role
                raise UsageError(f"--{option} cannot be {name}, which has another use")
            if folder not in there:
                there = account.folders()
            if side_of(role) == "ham" and folder not in there and not notes.started:
                raise NoInputError(f"{account.name} has no folder {name}")
            if class_in(role) and folder not in there:
                troubles.append(f"{account.name} has no folder {name} to sort into")
            roles[folder] = "all" if (role, there.get(folder)) == ("archive", "all") else role
    # Unsure mail may still lie where an earlier run put it.
    for earlier in watched_folders(notes).values():
        if earlier.role == "unsure":
            roles.setdefault(earlier.name, earlier.role)
    left_out = skipped(account, there, options.skip, must_exist=not notes.started)
    left_out |= {name for name, role in there.items() if role == "junk" and options.junk}
    old = {path for path, it in Copies(notes.database).folders().items() if it.role == OLD_JUNK}
    left_out |= {
        name for name in there if there[name] == "archive" and account.path_of(name) in old
    }
    roles = {name: role for name, role in there.items() if role and name not in left_out} | roles
    return {name: role for name, role in roles.items() if name in there}


def list_folders(reader: MailReader, notes: AccountNotes, newest: int, output: Output) -> None:
    """The inbox comes last, so that mail on its way there is seen twice rather than as new."""
    copies, before, now = Copies(notes.database), watched_folders(notes), time.time()
    goes_further, newest = newest > notes.newest, max(newest, notes.newest)
    kept = max(1, list(reader.roles.values()).count("archive"))
    share = min(newest, max(_IN_ANY_FOLDER, _LISTED_TIMES * newest // kept))
    depths = {"junk": max(_IN_JUNK, newest), "trash": IN_THE_TRASH, "archive": share}
    listings = []
    for name, role in sorted(reader.roles.items(), key=lambda pair: pair[1] == "inbox"):
        old, cursor = before.get(name), None
        if old and old.role == role and not goes_further:
            cursor = Cursor(old.epoch, old.floor, old.token)
        is_extra = (
            role == "archive"
            and not old
            and role_of_file(os.path.basename(name).lstrip(".")) != role
        )
        with _unless_closed(reader, name, notes, output) if is_extra else reader.reading(name):
            latest, items = reader.account.survey(name, cursor, depths.get(role, newest))
            found = "singly" if cursor and cursor.epoch == latest.epoch else "bulk"
            if items is not None:
                listing = {item.handle: listed(item, role) for item in items}
                listings.append((name, latest, listing, found if notes.started else "first"))
    with notes.transaction():
        for name in before.keys() - reader.roles:
            copies.drop_folder(before[name])
        for name, latest, listing, found in listings:
            values = {"name": name, "account": notes.id, "role": reader.roles[name], "listed": now}
            folder = copies.save_folder(reader.account.path_of(name), **values, **latest._asdict())
            if name not in before:
                Messages(notes.database).adopt(folder)
            copies.record_listing(folder, listing, found)
        if goes_further or not notes.started:
            notes.set(newest=newest, started=notes.started or now)
            Messages(notes.database).make_room(notes.id)


@contextmanager
def _unless_closed(
    reader: MailReader, folder: str, notes: AccountNotes, output: Output
) -> Iterator[None]:
    """Servers list folders that may not be read. One that never could be is no fault."""
    try:
        yield
    except FolderError as error:
        del reader.roles[folder]
        if not notes.started:
            output.warn(f"{error}; it is left out")


def glance_at_new_mail(
    reader: MailReader, notes: AccountNotes, output: Output, began: float
) -> None:
    """Tell which message each new copy is. `began` is when this pass did."""
    store = Messages(notes.database)
    new = [c for c in new_copies(Copies(notes.database)) if c.folder.account == notes.id]
    # What is marked as deleted matters only if it may be the original of a move of ours.
    if not MoveLog(notes.database).in_state(notes.id, "begun"):
        new = [copy for copy in new if not copy.is_deleted]
    shown = output.progress(reader.glance_at(new), "Listing", len(new))
    while found := list(islice(shown, _AT_A_TIME)):
        with store.transaction():
            store.save(recognize(store, found, began))

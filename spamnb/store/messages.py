"""The messages that have been seen in folders: where each lay, and what it has yet to teach."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, NamedTuple

from spamnb.store.copies import Copies, Copy, Folder
from spamnb.store.database import Tables, in_parts
from spamnb.store.lesson import Basis, Lesson

# Among the keywords of a message whose real ones have not been seen yet.
UNKNOWN = "?"


class Place(NamedTuple):
    """Where a message lay when it was last followed."""

    # As `Copy.side`. It stays while the message has no copy, or has some on two sides.
    side: str | None = None
    # That of the folder that it has been sorted into, by anyone.
    class_name: str = ""
    keywords: str = ""
    # When it was last at rest: the id of its last copy, and how many it had on this side.
    since: int = 0
    copies: int = 0
    # From when it has had a copy on another side, or 0.
    split: float = 0
    # "trashed" or "gone", if it has no other copy.
    absence: str = ""


@dataclass(slots=True)
class Message:
    """One message, wherever it goes."""

    id: int
    # The watched account that it belongs to, if any.
    account: int | None = None
    # These six are its `Traits`, or as many as are known.
    key: bytes | None = None
    mark: bytes | None = None
    identity: bytes | None = None
    size: int = 0
    arrived: float = 0
    stamped: str = ""
    # The identity under which it was learned, if a mail program has rewritten it since.
    former: bytes | None = None
    # When and where it was first seen.
    noticed: float = 0
    first_side: str | None = None
    # It was there before its folder was followed; or else it came to a watched inbox, and has yet
    # to be judged.
    is_old: bool = False
    is_new: bool = False
    # Ours, its time, and whether the message lies where we put it.
    verdict: str = ""
    judged: float = 0
    is_placed: bool = False
    # What the model is to learn, and on what grounds.
    label: str | None = None
    basis: int = Basis.PLACE
    # The lesson is "due", "taught", "undone", or "spare" if there was no room for so much old mail.
    # The last run and tokenizer that taught it follow.
    state: str = "due"
    run: int | None = None
    recipe: str = ""
    # It was learned as ham and has gone to the trash, so it may have been spam.
    is_trashed: bool = False
    # Whether its copies have changed since it was last followed, and when that was.
    has_changed: bool = True
    followed: float = 0
    # As in `Traits`.
    sender: int = 0
    # Its label is spam only because it lies unopened in the trash.
    is_deleted: bool = False
    place: Place = Place()  # noqa: RUF009
    # In the order in which they were found.
    copies: list[Copy] = field(default_factory=list)

    @property
    def is_word(self) -> bool:
        return self.basis >= Basis.HINT

    @property
    def live(self) -> list[Copy]:
        """Its copies that are not in the trash, nor marked as deleted."""
        return [copy for copy in self.copies if copy.side]

    @property
    def in_trash(self) -> list[Copy]:
        return [copy for copy in self.copies if copy.role == "trash" and not copy.is_deleted]

    @property
    def to_learn_from(self) -> list[Copy]:
        return self.in_trash if self.is_deleted else self.live


_OWN = [each.name for each in fields(Message)][:-2]
_COLUMNS = [*_OWN, *Place._fields]
_IN_FOLDERS = "EXISTS (SELECT 1 FROM copies WHERE message = messages.id AND +folder IN ({}))"
# It takes the recipe of the model's tokens.
_UNTAUGHT = "label IS NOT NULL AND (state IN ('due', 'spare') OR recipe != ?1)"
_MOVING = "SELECT message FROM moves WHERE state IN ('planned', 'stopped', 'begun')"
# It takes the account and the size of the largest message. Only the header of sent mail is read.
_FITS = "account = ?2 AND (size <= ?3 OR label = 'sent') AND (absence = '' OR is_deleted)"
_IS_OLD = f"is_old AND NOT is_placed AND basis < {Basis.HINT:d}"
# Within a folder, each sender's newest so many come before anyone's next so many.
_IN_TURN = 20


class Messages(Tables):
    def _where(self, condition: str, *parameters: object, order: str = "+id") -> list[Message]:
        query = f"SELECT {', '.join(_COLUMNS)} FROM messages WHERE {condition} ORDER BY {order}"
        rows = self.execute(query, parameters)
        own = len(_OWN)
        found = {}
        for row in rows:
            found[row[0]] = Message(*row[:own])
            found[row[0]].place = Place._make(row[own:])
        for copy in Copies(self.database).of_messages(list(found)) if found else ():
            found[copy.message].copies.append(copy)
        return list(found.values())

    def save(self, messages: Collection[Message]) -> None:
        """All of each, so only within the transaction that read them."""
        own = attrgetter(*_OWN)
        for numbers, marks in in_parts([each.id for each in messages]):
            self.execute(f"DELETE FROM messages WHERE id IN ({marks})", numbers)
        self.add_rows("messages", _COLUMNS, (own(each) + each.place for each in messages))

    def set(self, message: Message, **values: Any) -> None:
        for name, value in values.items():
            setattr(message, name, value)
        self.change_row("messages", message.id, values)

    def last_id(self) -> int:
        return self.value("SELECT max(id) FROM messages") or 0

    def get(self, number: int) -> Message:
        return self._where("id = ?", number)[0]

    def with_any(self, **values: Collection[bytes]) -> list[Message]:
        """Those that have one of these keys, marks or identities, oldest first."""
        numbers = {
            number
            for column, wanted in values.items()
            for part, marks in in_parts(list(wanted))
            for (number,) in self.execute(
                f"SELECT id FROM messages WHERE {column} IN ({marks})", part
            )
        }
        parts = in_parts(sorted(numbers))
        return [each for part, marks in parts for each in self._where(f"id IN ({marks})", *part)]

    def changed(self) -> list[Message]:
        return self._where("has_changed")

    def trashed(self) -> list[Message]:
        return self._where("is_trashed")

    def stamps(self, account: int | None, since: float) -> list[tuple[str, str]]:
        """Of recent arrivals that have been followed: the verdict in the header, and the side."""
        query = """SELECT stamped, first_side FROM messages
            WHERE account IS ? AND arrived > ? AND first_side IN ('ham', 'spam') AND followed > 0"""
        return list(self.execute(query, (account, since)))

    def to_sweep(self, folders: list[Folder], recipe: str) -> list[Message]:
        """Those in these folders whose lesson is due or undone, or that lie on two sides."""
        there = _IN_FOLDERS.format(",".join(str(folder.id) for folder in folders))
        condition = f"({_UNTAUGHT} OR state = 'undone' OR split > 0) AND {there}"
        return self._where(condition, recipe) if folders else []

    def taught(self, recipe: str) -> frozenset[tuple[bytes, str]]:
        """Their identities and labels."""
        query = "SELECT identity, label FROM messages WHERE state = 'taught' AND recipe = ?"
        return frozenset(self.execute(query, (recipe,)))

    def to_watch(self, account: int, recipe: str, largest: int) -> list[Message]:
        """Those whose lesson is due and that will stay where they are, newest first."""
        condition = f"""{_UNTAUGHT} AND state != 'spare' AND NOT is_new AND (
            account = ?2 AND absence = '' AND basis >= {Basis.HINT:d}
            OR {_FITS} AND id NOT IN ({_MOVING}))"""
        return self._where(condition, recipe, account, largest, order="arrived DESC, id DESC")

    def share_out(self, account: int, most: int, largest: int) -> None:
        """Leave only so many old messages of each label to be learned.

        The folders take turns, so that a busy one does not fill the model, and so do the senders.
        """
        old = f"{_FITS} AND {_IS_OLD} AND label IS NOT NULL"
        due = (
            f"SELECT 1 FROM messages WHERE {old} AND state = 'due' AND split = 0 AND ?1 > 0 LIMIT 1"
        )
        if not self.value(due, most, account, largest):
            return
        query = f"""WITH old AS (
                SELECT id, label, sender, arrived, (SELECT folder FROM copies
                    WHERE message = messages.id ORDER BY role = 'all', id LIMIT 1) AS folder
                FROM messages WHERE {old}),
            by_sender AS (SELECT *, (row_number() OVER (PARTITION BY label, folder, sender
                ORDER BY arrived DESC, id DESC) - 1) / {_IN_TURN} AS round FROM old),
            by_folder AS (SELECT *, row_number() OVER (PARTITION BY label, folder
                ORDER BY round, arrived DESC, id DESC) AS turn FROM by_sender),
            ranked AS (SELECT id, row_number() OVER (PARTITION BY label
                ORDER BY turn, arrived DESC, id DESC) AS place FROM by_folder)
            UPDATE messages SET state = 'spare'
            WHERE state = 'due' AND id IN (SELECT id FROM ranked WHERE place > ?1)"""
        self.execute(query, (most, account, largest))

    def make_room(self, account: int) -> None:
        """More old mail may be learned than when it was last shared out."""
        query = "UPDATE messages SET state = 'due' WHERE account = ? AND state = 'spare'"
        self.execute(query, (account,))

    def record_lessons(self, lessons: Iterable[Lesson], run: int, recipe: str) -> None:
        query = """UPDATE messages SET state = 'taught', run = ?, recipe = ?, identity = ?,
            former = NULL WHERE id = ?"""
        rows = ((run, recipe, each.identity, each.message) for each in lessons if each.message)
        self.database.executemany(query, rows)

    def overrule(self, words: Iterable[Lesson]) -> None:
        """What the owner did earlier is no longer their word, if these say otherwise."""
        query = f"UPDATE messages SET basis = {Basis.PLACE:d} WHERE identity = ? AND label IS NOT ?"
        self.database.executemany(query, ((word.identity, word.label) for word in words))

    def start_afresh(self) -> None:
        """A new model has yet to learn the watched accounts, and knows no other folder."""
        swept = "SELECT id FROM folders WHERE account IS NULL"
        self.execute(f"DELETE FROM copies WHERE folder IN ({swept})")
        self.execute("DELETE FROM folders WHERE account IS NULL")
        self.execute("DELETE FROM messages WHERE account IS NULL")
        self.execute("UPDATE messages SET state = 'due', is_trashed = FALSE")

    def teach_again(self, folder: Folder) -> None:
        self.execute(f"UPDATE messages SET state = 'due' WHERE {_IN_FOLDERS.format(folder.id)}")

    def place_named(self, folder: Folder, side: str | None) -> None:
        """Messages that were named by their path lay on this side, as their folder now shows."""
        query = """UPDATE messages SET side = ?1, label = ?1 WHERE side IS NULL
            AND id IN (SELECT message FROM copies WHERE folder = ?2 AND role = '')"""
        self.execute(query, (side, folder.id))

    def adopt(self, folder: Folder) -> None:
        """The messages of a folder that has come to be watched belong to its account.

        One of another account, or that cannot be told by its start, must be recognized anew.
        """
        others = "SELECT id FROM messages WHERE key IS NULL OR account != ?2"
        query = f"UPDATE copies SET message = NULL WHERE folder = ?1 AND message IN ({others})"
        self.execute(query, (folder.id, folder.account))
        query = f"UPDATE messages SET account = ? WHERE {_IN_FOLDERS.format(folder.id)}"
        self.execute(query, (folder.account,))

    def unjudged(self, account: int) -> list[Message]:
        return self._where("is_new AND account = ?", account)

    def never_judged(self, account: int) -> list[Message]:
        condition = f"side = 'ham' AND judged = 0 AND NOT is_placed AND basis < {Basis.HINT:d}"
        return self._where(f"account = ? AND {condition}", account)

    def count_spam_since(self, account: int, time: float) -> int:
        query = """SELECT count(*) FROM messages
            WHERE account = ? AND judged > 0 AND judged > ? AND verdict = 'spam'"""
        return int(self.value(query, account, time))

    def count_verdicts(self, account: int, since: float) -> dict[str, int]:
        query = """SELECT verdict, count(*) FROM messages
            WHERE account = ? AND judged > 0 AND judged >= ? GROUP BY 1"""
        return dict(self.execute(query, (account, since)))

    def unsettled(self, account: int, largest: int) -> list[Message]:
        """Those in the inbox or the trash of which the owner has said nothing, newest first."""
        there = "SELECT 1 FROM copies WHERE message = messages.id AND role IN ('inbox', 'trash')"
        condition = f"account = ? AND size <= ? AND basis < {Basis.HINT:d} AND EXISTS ({there})"
        return self._where(condition, account, largest, order="arrived DESC, id")

    def kept(self, account: int, is_old: bool, largest: int, most: int) -> list[Message]:
        """A sample of the good mail that the owner keeps: old, or else judged ham and then read."""
        condition = """account = ? AND side = 'ham' AND label = 'ham' AND absence = ''
            AND is_old = ? AND size <= ? AND (is_old OR verdict = 'ham'
                AND EXISTS (SELECT 1 FROM copies WHERE message = messages.id AND is_read))"""
        return self._where(condition, account, is_old, largest, most, order="key LIMIT ?")

"""What the command line gives to a watcher."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol, TypeVar

Thing = TypeVar("Thing")


class WatchOptions(NamedTuple):
    # Folders as the user named them, in place of those that would be found.
    junk: str | None = None
    archive: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    unsure: str | None = None
    sort: tuple[str, ...] = ()
    # How many messages of each class the first run learns.
    newest: int = 3000
    rules: str | None = None
    dry_run: bool = False
    # Whether to put a digest in the inbox each week.
    digest: bool = False


class Output(Protocol):
    """Is given text from mail as it stands."""

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def progress(self, things: Iterable[Thing], doing: str, total: int) -> Iterator[Thing]: ...

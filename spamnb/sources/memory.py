"""Messages that a program has in hand."""

from collections.abc import Iterable, Iterator

from spamnb.sources.mailboxes import files
from spamnb.sources.source import Item, Skipped, Source


class Messages(Source):
    """Bytes are mail, as a file would hold it, and a str is plain text."""

    name = "the messages given"

    def __init__(self, messages: Iterable[bytes | str], is_bulk: bool = True) -> None:
        self._messages, self.is_bulk = messages, is_bulk
        if not is_bulk:
            self.size = 0

    def items(self) -> Iterator[Item | Skipped]:
        for number, message in enumerate(self._messages, 1):
            name = f"message {number}"
            if isinstance(message, str):
                yield files.text(name, message)
            else:
                yield files.single(name, iter([message]))

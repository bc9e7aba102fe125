"""Reading attached files: documents, archives, and bodies that are wrapped up as files.

Each format has a module, with a function `read` that gives the `Contents` of its bytes.
"""

import signal
from collections.abc import Iterable
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple

from spamnb import limits
from spamnb.mail.transfer import unpacked
from spamnb.worker import Worker, reset_signals

# A file that uses up a child's time takes the child with it. One more reads the other files.
_CHILDREN = 2
# For a child that waits and does not compute.
_PATIENCE_SECONDS = 2


class Contents(NamedTuple):
    # With the targets of its links.
    text: str = ""
    # A MIME entity that it wraps: a header, and a body.
    entity: bytes = b""
    # Those of the files in an archive.
    names: tuple[str, ...] = ()
    # Any of "encrypted", "macros", "script", "broken" and "costly".
    marks: tuple[str, ...] = ()


def first_pages(pieces: Iterable[str]) -> str:
    """No more of them is worked out than is needed."""
    taken, length = [], 0
    for piece in pieces:
        taken.append(piece)
        if (length := length + len(piece)) >= limits.DOCUMENT_CHARACTERS:
            break
    return "".join(taken)[: limits.DOCUMENT_CHARACTERS]


def with_links(text: str, targets: Iterable[str]) -> str:
    wanted = islice(dict.fromkeys(filter(None, targets)), limits.DOCUMENT_LINKS)
    return "\n".join([text.strip(), *(target[: limits.HEADER_CHARACTERS] for target in wanted)])


class Opener:
    """For the files of one message. Its child has a deadline and a cap on memory."""

    def __init__(self) -> None:
        self._worker, self._children_left = Worker(_read, is_silent=True), _CHILDREN

    def close(self) -> None:
        self._worker.close()

    def read(self, name_of_format: str, sent: bytes, encoding: str) -> Contents:
        is_first = not self._worker.process
        if is_first and not self._children_left:
            return Contents(marks=("costly",))
        self._children_left -= is_first
        try:
            # Here, so that the children of later messages need not.
            import_module(module := f"{__name__}.{name_of_format}")
            self._worker.ask(module, sent, encoding, is_first)
        except (ImportError, OSError):
            # There is too little memory for the library, or no process can be started.
            return Contents(marks=("costly",))
        answer, failure = self._worker.answer(_PATIENCE_SECONDS)
        if isinstance(answer, tuple):
            return Contents._make(answer)
        is_broken = self._worker.process and failure != "out of memory"
        return Contents(marks=("broken" if is_broken else "costly",))


def _read(module: str, sent: bytes, encoding: str, is_first: bool) -> tuple[Any, ...]:
    if is_first:
        reset_signals()
        signal.setitimer(signal.ITIMER_PROF, limits.DOCUMENT_SECONDS / _CHILDREN)
    return tuple(import_module(module).read(unpacked(sent, encoding)[0]))

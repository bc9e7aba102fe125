"""Messages that wait to be learned, one a file, in a folder beside the table.

A mail client waits while one is put here, so this imports next to nothing.
"""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from spamnb.store import files
from spamnb.store.location import Location

_FORGET = "forget"
_LABELS = (".ham", ".spam", f".{_FORGET}")
_DRAFT, _ASIDE = ".new", ".unreadable"
_DIGITS = 20
# How long these are kept. A draft that is an hour old was left by a crash.
_KEPT_SECONDS = {_DRAFT: 3600, _ASIDE: 30 * 86_400}


def put(location: Location, label: str | None, teacher: str, raw: bytes) -> None:
    """With no label, to be forgotten. Once this returns, the message outlives a power cut."""
    # Names give the order, even where the clock has been set back.
    last = [int(os.path.basename(path)[:_DIGITS]) + 1 for path in waiting(location)[-1:]]
    name = f"{max([time.time_ns(), *last]):0{_DIGITS}}-{os.getpid()}.{label or _FORGET}"
    path = os.path.join(_folder(location), name)
    files.replace(path, [teacher.encode(errors="replace").replace(b"\n", b" "), b"\n", raw])
    with files.writing(path):
        folder = os.open(os.path.dirname(path), os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def waiting(location: Location) -> list[str]:
    """The files, oldest first."""
    return _listed(location, _LABELS)


def label_of(path: str) -> str | None:
    return path.rpartition(".")[2].removeprefix(_FORGET) or None


def time_of(path: str) -> float:
    return int(os.path.basename(path)[:_DIGITS]) / 1e9


def teacher_of(path: str) -> str:
    with open(path, "rb") as file:
        return file.readline().decode(errors="replace").strip()


def message_in(path: str) -> bytes:
    with open(path, "rb") as file:
        file.readline()
        return file.read()


def set_aside(path: str) -> str:
    """Take a message out of the queue, and keep it for a while. Gives its new path."""
    with files.writing(path):
        os.rename(path, path + _ASIDE)
    return path + _ASIDE


def aside(location: Location) -> list[str]:
    return _listed(location, (_ASIDE,))


def remove(location: Location, paths: list[str]) -> None:
    """Oldest first, so that a crash cannot leave an earlier label to overrule a later one."""
    for path in paths:
        with files.writing(path), suppress(FileNotFoundError):
            os.unlink(path)
    for ending, seconds in _KEPT_SECONDS.items():
        for path in _listed(location, (ending,)):
            with suppress(OSError):
                if os.path.getmtime(path) < time.time() - seconds:
                    os.unlink(path)


def taking(location: Location) -> AbstractContextManager[None]:
    """Held from listing the messages until they are removed."""
    return files.holding(os.path.join(_folder(location), "taking.lock"))


@contextmanager
def next_learner_lock(location: Location) -> Iterator[int | None]:
    """For a new learner to hold until it lists the queue. None if such a learner is running."""
    descriptor = files.open_lock(os.path.join(_folder(location), "summons.lock"))
    try:
        yield descriptor if files.try_lock(descriptor) else None
    finally:
        os.close(descriptor)


def _folder(location: Location) -> str:
    return location.beside(".queue")


def _listed(location: Location, endings: tuple[str, ...]) -> list[str]:
    folder = _folder(location)
    try:
        names = sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
    return [f"{folder}/{n}" for n in names if n.endswith(endings) and n[:_DIGITS].isdecimal()]

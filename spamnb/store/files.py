"""Private files that are replaced atomically, and have one writer at a time."""

import fcntl
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from spamnb.errors import WriteError
from spamnb.safe_open import opener
from spamnb.store.location import Location, real_path

_lock_files: set[int] = set()


@contextmanager
def writing(path: str) -> Iterator[None]:
    """Turn a failure to write into a sentence."""
    try:
        yield
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror}") from error


def create(path: str) -> int:
    """Open a new private file."""
    _make_folder(os.path.dirname(path))
    # Check the path again: another user may have made the folder just before we did.
    real_path(path)
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)


def ensure(path: str) -> None:
    """Create a file of the model, empty, unless it is there."""
    with writing(path), suppress(FileExistsError):
        os.close(create(path))


def replace(path: str, pieces: Iterable[bytes]) -> None:
    """Put new content in place all at once, with the group and mode of the old."""
    with replacing(path, pieces):
        pass


@contextmanager
def replacing(path: str, pieces: Iterable[bytes]) -> Iterator[str]:
    """The same, as the block ends. It is given the draft, which is whole and on the disk."""
    target = real_path(path)
    draft = f"{target}.new"
    with writing(path):
        with suppress(FileNotFoundError):
            os.unlink(draft)
        try:
            with open(create(draft), "wb") as file:
                if os.path.exists(target):
                    old = os.stat(target)
                    with suppress(PermissionError):
                        os.fchown(file.fileno(), -1, old.st_gid)
                    os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            yield draft
            os.replace(draft, target)
        except BaseException:
            with suppress(OSError):
                os.unlink(draft)
            raise


def unnamed(location: Location, pieces: Iterable[bytes]) -> int:
    """Open a file of this content beside the table. Closing it, or a crash, leaves nothing."""
    from tempfile import TemporaryFile

    with writing(location.table), TemporaryFile(dir=os.path.dirname(location.ledger)) as file:
        file.writelines(pieces)
        return os.dup(file.fileno())


def write_private(path: str, text: str) -> None:
    """Write a report, for its user alone since it names private mail. The path may be a pipe."""
    with writing(path), open(path, "w", encoding="utf-8", errors="replace", opener=opener) as file:
        file.write(text)


def locked(location: Location) -> AbstractContextManager[None]:
    """Wait to be the only writer of the table."""
    return holding(location.beside(".lock"))


def locked_for_refit(location: Location) -> AbstractContextManager[None]:
    """Wait to be the only process that refits or rewrites the ledger. Take it before `locked`."""
    return holding(location.beside(".refit.lock"))


@contextmanager
def locked_folder_of(path: str) -> Iterator[None]:
    """Wait for a lock that leaves no file, and that anyone who can read the folder may take."""
    with writing(path):
        _make_folder(folder := os.path.dirname(real_path(path)))
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def is_being_refitted(location: Location) -> bool:
    with lock_file(location.beside(".refit.lock")) as descriptor:
        return not try_lock(descriptor)


@contextmanager
def holding(path: str) -> Iterator[None]:
    """Wait for a lock. The system frees that of a process that dies."""
    with lock_file(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def lock_file(path: str) -> Iterator[int]:
    """A file to lock, which no child of this process keeps open."""
    _lock_files.add(descriptor := open_lock(path))
    try:
        yield descriptor
    finally:
        if descriptor in _lock_files:
            _lock_files.remove(descriptor)
            # A child that another thread forked just before `add` would still hold the lock.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)


def _close_lock_files() -> None:
    """A child shares its parent's locks, and would hold them for as long as it lives."""
    while _lock_files:
        os.close(_lock_files.pop())


os.register_at_fork(after_in_child=_close_lock_files)


def open_lock(path: str) -> int:
    ensure(path)
    with writing(path):
        return os.open(path, os.O_RDWR | os.O_NOFOLLOW)


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _make_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        _make_folder(os.path.dirname(folder))
        with suppress(FileExistsError):
            os.mkdir(folder, 0o700)

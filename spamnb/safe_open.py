"""Which user controls a path, so that root opens it with no more rights than they have.

Whoever owns a folder or link on the way decides where the rest leads, and can change it at any
moment. So nothing past that point is inspected: the system checks it, against that user's rights.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

_MOST_LINKS = 40
_NO_GROUP = 65534


class UnixUser(NamedTuple):
    name: str
    uid: int
    gid: int
    groups: list[int]


class Resolved(NamedTuple):
    # The real path. If a user owns a folder or link on it, only as far as the first such.
    path: str
    user: UnixUser | None
    has_links: bool


def follow(path: str) -> Resolved:
    """Resolve a path as the system would, for as long as all on the way is root's."""
    # In a user namespace, the host's root has another number.
    roots = (0, os.stat("/").st_uid)
    ahead = (path if os.path.isabs(path) else f"{os.getcwd()}/{path}").split("/")[::-1]
    reached, links = "/", 0
    while ahead:
        step = os.path.normpath(os.path.join(reached, ahead.pop()))
        try:
            found = os.lstat(step)
        except OSError:
            reached = step
            continue
        if found.st_uid not in roots:
            return Resolved(step, _user_who_owns(found), links > 0)
        if stat.S_ISLNK(found.st_mode) and links < _MOST_LINKS:
            links += 1
            target = os.readlink(step)
            ahead += target.split("/")[::-1]
            step = "/" if os.path.isabs(target) else reached
        reached = step
    return Resolved(reached, None, links > 0)


def folders_above(path: str) -> list[str]:
    """Of an absolute path, from the top down."""
    parent = os.path.dirname(path)
    return [] if parent == path else [*folders_above(parent), parent]


def user_of(path: str) -> UnixUser | None:
    """The user whose rights bound what root does with a path that it was given, if there is one."""
    return None if os.geteuid() else _in_control(follow(path))


@contextmanager
def acting_as(user: UnixUser | None) -> Iterator[None]:
    """Have only this user's rights, for a moment."""
    if not user:
        yield
        return
    gid, groups = os.getegid(), os.getgroups()
    os.setgroups(user.groups)
    try:
        os.setegid(user.gid)
        os.seteuid(user.uid)
        yield
    finally:
        os.seteuid(0)
        os.setegid(gid)
        os.setgroups(groups)


def may_read(user: UnixUser | None, path: str) -> bool:
    """Whether the user, or with none this process, may read the path."""
    with acting_as(user):
        return os.access(path, os.R_OK, effective_ids=True)


def opener(path: str | os.PathLike[str], flags: int) -> int:
    """For `open`, wherever a path was given to us. A new file is private."""
    if os.geteuid():
        return _open_as_user(os.fspath(path), flags)
    way = follow(os.fspath(path))
    if not (way.user or way.has_links):
        # In a folder such as /tmp, anyone may yet put a link in the place of a missing file.
        return os.open(path, flags | os.O_NOFOLLOW, 0o600)
    user = _in_control(way)
    with acting_as(user):
        try:
            return os.open(path, flags, 0o600)
        except PermissionError as error:
            if user:
                error.strerror = f"{error.strerror} to {user.name}, who owns {way.path}"
            raise


def _open_as_user(path: str, flags: int) -> int:
    try:
        return os.open(path, flags, 0o600)
    except PermissionError:
        # Linux will not let a user open anew the pipe or file that root handed over.
        folder, name = os.path.split(path.replace("/dev/stdin", "/dev/fd/0"))
        if folder not in ("/dev/fd", "/proc/self/fd") or not name.isdecimal():
            raise
    with suppress(OSError):
        os.lseek(int(name), 0, os.SEEK_SET)
    return os.dup(int(name))


def _in_control(way: Resolved) -> UnixUser | None:
    """None inside a folder that only root can enter, such as where root unpacked an archive."""
    if way.user and all(os.stat(above).st_mode & 0o011 for above in folders_above(way.path)):
        return way.user
    return None


def _user_who_owns(found: os.stat_result) -> UnixUser:
    import pwd

    try:
        user = pwd.getpwuid(found.st_uid)
    except KeyError:
        # A virtual mail user. `chown USER` leaves a file in root's group, which is not theirs.
        return UnixUser(f"user {found.st_uid}", found.st_uid, found.st_gid or _NO_GROUP, [])
    return UnixUser(
        user.pw_name, user.pw_uid, user.pw_gid, os.getgrouplist(user.pw_name, user.pw_gid)
    )

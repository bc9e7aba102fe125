"""Root becomes the user whose model it works on, so that user's links give them no rights."""

import os

from spamnb.errors import UnavailableError
from spamnb.safe_open import UnixUser, Way, acting_as, folders_above, follow, may_read
from spamnb.store.location import Location

_taken: Way | None = None


def become_user(location: Location) -> Location:
    """For the rest of the process, be the first user who owns anything on the way to the model."""
    global _taken
    if os.geteuid() or not (user := (way := follow(location.table)).user):
        return location
    try:
        # Modules are imported as they are needed, and so with the user's rights.
        for name, module in (("Python", os.__file__), ("spamnb", __file__)):
            if not may_read(user, module):
                raise UnavailableError(
                    f"root works as {user.name}, who owns {way.path} but cannot read {module}; "
                    f"install {name} where every user can read it"
                )
        _become(user)
    except OSError as error:
        raise UnavailableError(
            f"cannot become {user.name}, who owns {way.path}: {error.strerror}; "
            "run the command as that user"
        ) from None
    _taken = way
    return location


def advice() -> str:
    """To follow an error about a file that root itself could have used."""
    if not (_taken and _taken.user):
        return ""
    return (
        f" (Root works as {_taken.user.name} here, who owns {_taken.path}. "
        "Use files that they can reach, or "
        "standard input: - for a message, /dev/stdin for an mbox)"
    )


def _become(user: UnixUser) -> None:
    try:
        here = os.path.join(os.getcwd(), ".")
    except FileNotFoundError:
        here = "/"
    with acting_as(user):
        closed = [f for f in folders_above(here) if not os.access(f, os.X_OK, effective_ids=True)]
    if closed:
        # Else a link to /proc/self/cwd would lead past the folder that keeps the user out.
        os.chdir(closed[0])
    os.setgroups(user.groups)
    os.setgid(user.gid)
    os.setuid(user.uid)

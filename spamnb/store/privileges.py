"""Root becomes the user whose model it works on, so that user's links give them no rights."""

import os

from spamnb import errors
from spamnb.safe_open import UnixUser, acting_as, folders_above, follow, may_read
from spamnb.store.location import Location


def become_user(location: Location) -> Location:
    """For the rest of the process, be the first user who owns anything on the way to the model."""
    if os.geteuid() or not (user := (way := follow(location.table)).user):
        return location
    who = f"{user.name}, who owns {way.path}"
    try:
        # Modules are imported as they are needed, and so with the user's rights.
        for name, module in (("Python", os.__file__), ("spamnb", __file__)):
            if not may_read(user, module):
                raise errors.UnavailableError(
                    f"root works as {who} but cannot read {module}; "
                    f"install {name} where every user can read it"
                )
        _leave_closed_folder(user)
        os.setgroups(user.groups)
        os.setgid(user.gid)
        os.setuid(user.uid)
    except OSError as error:
        raise errors.UnavailableError(
            f"cannot become {who}: {error.strerror}; run the command as that user"
        ) from None
    errors.access_advice = (
        f" (Root works as {user.name} here, who owns {way.path}. Use files that they can reach, "
        "or standard input: - for a message, /dev/stdin for an mbox)"
    )
    return location


def _leave_closed_folder(user: UnixUser) -> None:
    """Or a link to /proc/self/cwd would lead the user into a folder that they cannot enter."""
    try:
        here = os.path.join(os.getcwd(), ".")
    except FileNotFoundError:
        return
    with acting_as(user):
        closed = [f for f in folders_above(here) if not os.access(f, os.X_OK, effective_ids=True)]
    if closed:
        os.chdir(closed[0])

"""Root works on a user's model as that user, so no link, index or race can lead it further."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from spamnb.errors import UnavailableError
from spamnb.safe_open import UnixUser, Way, acting_as, folders_above, follow
from spamnb.store.location import Location

if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

_taken: Way | None = None


def become_user(location: Location) -> Location:
    """For the rest of the process, be the first user who owns anything on the way to the model."""
    global _taken
    if os.geteuid() or not (user := (way := follow(location.table)).user):
        return location
    try:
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
    program = [path for path in (__file__, os.__file__, *sys.path) if os.path.exists(path)]
    with acting_as(user):
        closed = [f for f in folders_above(here) if not os.access(f, os.X_OK, effective_ids=True)]
        can_import = all(os.access(path, os.R_OK, effective_ids=True) for path in program)
    if closed:
        # Else a link to /proc/self/cwd would lead past the folder that keeps the user out.
        os.chdir(closed[0])
    os.setgroups(user.groups)
    os.setgid(user.gid)
    if can_import or sys.platform != "linux":
        os.setuid(user.uid)
    else:
        sys.meta_path.insert(0, _RootImporter())
        sys.dont_write_bytecode = True
        os.setresuid(user.uid, user.uid, 0)


class _RootImporter:
    """Where Python or spamnb is installed for root alone, modules are still loaded as root.

    Linux lets one thread change the user whose files it may open, so the others gain nothing.
    """

    def __init__(self) -> None:
        import ctypes

        self._finders = list(sys.meta_path)
        self._set_file_user = ctypes.CDLL(None).setfsuid

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> "ModuleSpec | None":
        specs = (self._as_root(finder.find_spec)(name, path, target) for finder in self._finders)
        spec: ModuleSpec | None = next(filter(None, specs), None)
        if spec and spec.has_location:
            for step in ("create_module", "exec_module"):
                setattr(spec.loader, step, self._as_root(getattr(spec.loader, step)))
        return spec

    def _as_root(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            before = self._set_file_user(0)
            try:
                return function(*arguments)
            finally:
                self._set_file_user(before)

        return call

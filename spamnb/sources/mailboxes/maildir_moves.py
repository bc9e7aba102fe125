"""Moving a message between Maildirs: one rename, so that it is never in both or neither."""

import os
import re
import socket
import time
from contextlib import suppress
from string import ascii_lowercase

from spamnb.safe_open import acting_as, user_of
from spamnb.sources.account import MoveError
from spamnb.sources.mailboxes.maildir import KEYWORDS_FILE, keywords_in, parse_name


def move_file(file: str, target: str) -> bool:
    """False if it has gone. The new name drops the UID that mbsync or OfflineIMAP put in the old,
    which is valid in one folder only.
    """
    folder, name = os.path.split(file)
    maildir, part = os.path.split(folder)
    unique, flags = parse_name(name)
    sizes = "".join(re.findall(r",[SW]=\d+", unique))
    fresh = _new_name() + sizes
    try:
        if os.path.islink(file):
            raise MoveError(f"cannot move {file}: it is a link, which would no longer lead to it")
        with acting_as(user_of(maildir)):
            info = name[len(unique) : len(name) - len(flags)] + _translated(flags, maildir, target)
            with suppress(FileExistsError):
                os.mkdir(os.path.join(target, part), 0o700)
            os.rename(file, os.path.join(target, part, fresh + info))
    except OSError as error:
        if not os.path.lexists(file):
            return False
        raise MoveError(f"cannot move mail to {target}: {error.strerror}") from error
    return True


def deliver(raw: bytes, maildir: str) -> None:
    name = _new_name()
    draft, final = (os.path.join(maildir, part, name) for part in ("tmp", "new"))
    try:
        with acting_as(user_of(maildir)):
            for file in (draft, final):
                os.makedirs(os.path.dirname(file), 0o700, exist_ok=True)
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as opened:
                opened.write(raw)
            os.rename(draft, final)
    except OSError as error:
        raise MoveError(f"cannot put the digest in {maildir}: {error.strerror}") from error


def _new_name() -> str:
    host = re.sub(r"[^\w.-]", "_", socket.gethostname())
    return f"{int(time.time())}.R{os.urandom(8).hex()}.{host}"


def _translated(flags: str, maildir: str, target: str) -> str:
    """The same keywords, in the letters of the other folder."""
    ours = {letter: name for letter, name in keywords_in(maildir).items() if letter in flags}
    if not ours:
        return flags
    letters = {name.lower(): letter for letter, name in keywords_in(target).items()}
    for name in (name for name in ours.values() if name.lower() not in letters):
        if not (free := sorted(set(ascii_lowercase).difference(letters.values()))):
            raise MoveError(f"cannot move mail to {target}: it has no room for the keyword {name}")
        letters[name.lower()] = free[0]
        with open(os.path.join(target, KEYWORDS_FILE), "ab") as file:
            file.write(os.fsencode(f"{ascii_lowercase.index(free[0])} {name}\n"))
    return "".join(sorted(letters[ours[flag].lower()] if flag in ours else flag for flag in flags))

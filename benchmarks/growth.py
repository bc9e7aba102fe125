"""Mailboxes for timing: a corpus as it is, and many times over with a growing vocabulary."""

import re
import zlib
from pathlib import Path

from data import Mail


def write_mbox(path: Path, mail: list[Mail], copies: int = 1) -> Path:
    with path.open("wb") as mbox:
        for copy in range(copies):
            for each in mail:
                message = re.sub(rb"\n(>*From )", rb"\n>\1", _variant(without_envelope(each), copy))
                mbox.write(
                    b"From a@example.org Mon Jan  5 10:00:00 2026\n%s\n\n" % message.rstrip()
                )
    return path


def write_maildir(path: Path, mail: list[Mail], copies: int = 1) -> Path:
    (path / "cur").mkdir(parents=True)
    for number, each in enumerate(mail):
        message = without_envelope(each)
        for copy in range(copies):
            (path / "cur" / f"{number}.{copy}.host:2,S").write_bytes(_variant(message, copy))
    return path


def without_envelope(mail: Mail) -> bytes:
    return re.sub(rb"\AFrom .*\n", b"", mail.path.read_bytes())


def _variant(message: bytes, copy: int) -> bytes:
    """Each copy after the first respells its own third of the words, in a way of its own."""
    if not copy:
        return message

    def respell(word: re.Match[bytes]) -> bytes:
        is_chosen = zlib.crc32(word[0]) // 7 ** (copy % 10) % 3 == 0
        return word[0] + bytes([ord("a") + copy]) * is_chosen

    head, _, body = message.partition(b"\n\n")
    body = re.sub(rb"(?<= )[A-Za-z]{3,}(?=[ ,.])", respell, body)
    return b"%s\nX-Copy: %d\n\n%s" % (head, copy, body)

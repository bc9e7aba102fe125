"""The rules of a style sheet, however they nest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spamnb.mail.html.css import SPACES

_DEEPEST = 20


class Block(NamedTuple):
    """Declarations, their selectors, and the heads of the at-rules and rules around them."""

    declarations: str
    selectors: str
    within: tuple[str, ...]


def blocks(sheet: str) -> Iterator[Block]:
    """Of a sheet in plain CSS, in order."""
    heads: list[str] = []
    selectors = [""]
    pieces = re.split("([{}])", sheet)
    stray = ""
    for text, brace in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        head = ""
        if selectors[-1]:
            own, _, head = text.rpartition(";") if brace == "{" else (text, "", "")
            around = heads[-_DEEPEST:]
            if selectors[-1] in around:
                around.remove(selectors[-1])
            yield Block(own, selectors[-1], tuple(around))
        elif brace == "{":
            head = stray + re.sub(r"^(?:\s|<!--|-->|@[^;]*+;)*+", "", text)
        # It spoils the selector that follows.
        stray = "}" if brace == "}" and not heads else ""
        if brace == "{":
            heads.append(head := head.strip(SPACES) or "?")
            selectors.append(selectors[-1] if head[0] == "@" else head)
        elif heads:
            del heads[-1], selectors[-1]

"""What the user has said of how to read sheets."""

from collections.abc import Callable
from typing import NamedTuple


class Choices(NamedTuple):
    # Each line of a text file is a text.
    lines: bool = False
    # By heading, or by number from 1.
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    # Every label is a class.
    has_classes: bool = False
    # A sheet is expected, so whatever looks like one is one, even on standard input.
    expects_sheet: bool = False
    # Is told what was guessed or left out.
    say: Callable[[str], object] = len


UNSAID = Choices()

"""What the user has said of how to read sheets."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

SUFFIX = r"(?i)\.(?:csv|tsv|jsonl|ndjson|xls[xmb]?|ods)(?:\.(?:gz|bz2|xz|zst|lz4))?$"


class Choices(NamedTuple):
    # Each line of a text file is a text.
    lines: bool = False
    # By heading, or by number from 1.
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    # The headings from which the model learned its texts.
    learned_columns: Sequence[str] = ()
    # It is read with its labels, of which this one may be said to mean spam.
    wants_labels: bool = False
    spam_label: str | None = None
    # Every label is a class.
    has_classes: bool = False
    # A sheet is expected, so whatever looks like one is one, even on standard input.
    expects_sheet: bool = False
    # Is told what was guessed or left out.
    say: Callable[[str], object] = len


UNSAID = Choices()

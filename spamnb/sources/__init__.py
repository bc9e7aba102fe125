"""Messages and labelled rows, read from wherever people keep them."""

from spamnb.sources.given import Sources, open_source, read_path
from spamnb.sources.mailboxes.maildir import home_of
from spamnb.sources.memory import Messages
from spamnb.sources.sheets.attributes import read_sheet
from spamnb.sources.source import Item, Skipped, Source, size_of

__all__ = [
    "Item",
    "Messages",
    "Skipped",
    "Source",
    "Sources",
    "home_of",
    "open_source",
    "read_path",
    "read_sheet",
    "size_of",
]

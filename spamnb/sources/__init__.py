"""Messages and labelled rows, read from wherever people keep them."""

from spamnb.sources.given import Sources, open_source, read_path
from spamnb.sources.memory import Messages
from spamnb.sources.source import Item, Skipped, Source, size_of

__all__ = [
    "Item",
    "Messages",
    "Skipped",
    "Source",
    "Sources",
    "open_source",
    "read_path",
    "size_of",
]

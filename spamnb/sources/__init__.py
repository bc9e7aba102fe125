"""Messages and labelled rows, read from wherever people keep them."""

from importlib import import_module
from typing import TYPE_CHECKING

from spamnb.sources.item import Item, Skipped, size_of
from spamnb.sources.mailboxes.folders import read_path
from spamnb.sources.mailboxes.maildir import maildir_of, read, subfolders, trashed

__all__ = [
    "Item",
    "Row",
    "Skipped",
    "Table",
    "maildir_of",
    "read",
    "read_labelled",
    "read_path",
    "read_table",
    "size_of",
    "subfolders",
    "trashed",
]

if TYPE_CHECKING:
    from spamnb.sources.labelled import read_labelled
    from spamnb.sources.sheets.attributes import Row, Table, read_table
else:

    def __getattr__(name: str) -> object:
        """Load the readers of sheets on demand: learning one message does not need them."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "labelled" if name == "read_labelled" else "sheets.attributes"
        return getattr(import_module(f"{__name__}.{module}"), name)

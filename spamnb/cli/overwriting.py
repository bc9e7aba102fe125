"""Keeping an output option from destroying a model or an input."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from spamnb.classify import locate_rules
from spamnb.errors import UsageError
from spamnb.safe_open import opener
from spamnb.sources import Item, Sources, read_path
from spamnb.store.location import locate

# Any SQLite file, or a table, even with its keys reformatted or sorted.
_MODEL = rb'SQLite format 3\0|(?:\xef\xbb\xbf)?\s*\{\s*"(?:format|calibration|classes)"'
_BESIDE_A_MODEL = r"\.(?:(?:ledger|watch)(?:-journal)?|(?:refit\.)?lock)$"


def refuse_to_overwrite(sources: Sources, **outputs: str | None) -> None:
    """Call it before the work, with each output under the name of its option."""
    taken: dict[str, str] = {}
    for option, path in outputs.items():
        # A terminal or a pipe holds nothing to lose.
        if not path or (os.path.exists(path) and not os.path.isfile(path)):
            continue
        real = os.path.realpath(path)
        if what := taken.get(real) or _what_is_there(real, sources):
            raise UsageError(f"--{option} would write over {path}, which is {what}; name another")
        taken[real] = f"the file of --{option}"


def _what_is_there(path: str, sources: Sources) -> str | None:
    table = re.sub(_BESIDE_A_MODEL, "", path)
    if table == os.path.realpath(locate().table) or _is_model(table) or _is_model(path):
        return "part of a model"
    if path == os.path.realpath(locate_rules().path):
        return "your rules file"
    if os.path.exists(path):
        for file in _inputs(sources):
            with suppress(OSError):
                if os.path.samefile(file, path):
                    return "an input"
    return None


def _is_model(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with suppress(OSError), open(path, "rb", opener=opener) as file:
        return re.match(_MODEL, file.read(100)) is not None
    return False


def _inputs(sources: Sources) -> Iterator[str | int]:
    for path in sources.names:
        yield 0 if path == "-" else path
        for folder, _, names in os.walk(path):
            yield from (os.path.join(folder, name) for name in names)
    # The files that an index lists are inputs too. An index on a pipe cannot be read twice.
    listings = [index.items() for index in sources.labelled if os.path.isfile(index.name)]
    # A folder may hold links to folders, which the walk above does not follow.
    listings += [
        read_path(path, with_junk=True) for path in sources.folders() if os.path.isdir(path)
    ]
    for found in chain(*listings):
        yield found.path or "" if isinstance(found, Item) else found.name

"""One model in model.json: its parameters, and the range of the file that has its rows."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO, Any

from spamnb.models.base import Case, Settings
from spamnb.models.contract import Model
from spamnb.models.counting._counts import Counts
from spamnb.models.counting.model import CountingModel, stored_classes
from spamnb.store import _rows

# Searching for one message's tokens costs about as much as loading this many bytes of rows.
_BYTES_PER_SEARCH = 2_000_000
_PIECE_BYTES = 2**16

as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode


class Part:
    """The verdict's model, or a sorter's. Damage raises whatever the code that meets it does."""

    def __init__(
        self,
        file: IO[bytes],
        header: dict[str, Any],
        rows: range,
        kind: type[Model],
        settings: Settings,
    ) -> None:
        self._file, self.rows, self._searches = file, rows, 0
        self._restore = partial(kind.restore, header["parameters"], settings)
        self._keys: tuple[bytes, ...] = ()
        if "confidence" in header and issubclass(kind, CountingModel):
            self._keys = class_keys(stored_classes(header["parameters"]))
        # A reformatted file is parsed whole, so its rows are in the header and not in the range.
        self._rewritten = "".join(map(self._line, header["table"].items())).encode()
        self._whole: Model | None = None
        # The model without its rows. Making it shows damaged parameters at once.
        self.outline = self._restore(partial(self._search, b"")) if rows else self.load()

    def model_for(self, case: Case) -> Model:
        """A model for this case alone. The first few cases are looked up in the file."""
        self._searches += 1
        if self._whole or (self._searches - 8) * _BYTES_PER_SEARCH > len(self.rows):
            return self.load()
        return self._restore(partial(self._search, case.tokens))

    def load(self) -> Model:
        """A model for any case, read once. It outlives the open file."""
        self._whole = self._whole or self._restore(self._parse)
        return self._whole

    def resume(self, tokens: bytes | None) -> Model:
        """The caller's own model, to learn on from any case, or only those of these tokens."""
        if tokens is None or not self.rows or self.outline.needs_all_rows():
            return self._restore(self._parse)
        return self._restore(partial(self._search, tokens))

    def places(self, tokens: list[bytes]) -> list[tuple[int, int]]:
        """Where the rows of these sorted tokens start and stop in `pieces`, or would be put."""
        first = self.rows.start
        found = _rows.places(self._file.fileno(), first, self.rows.stop, tokens, self._keys)
        return [(start - first, stop - first) for start, stop in found]

    def pieces(self) -> Iterator[bytes]:
        """The text of the rows."""
        for offset in self.rows[::_PIECE_BYTES]:
            size = min(_PIECE_BYTES, self.rows.stop - offset)
            if len(piece := os.pread(self._file.fileno(), size, offset)) < size:
                raise ValueError("the file has shrunk")
            yield piece

    def _search(self, tokens: bytes, unit: int, _expected: int) -> Counts:
        start, stop = self.rows.start, self.rows.stop
        return _rows.search(self._file.fileno(), start, stop, tokens, unit, self._keys)

    def _parse(self, unit: int, expected: int) -> Counts:
        # A damaged header may claim any number of rows.
        expected = min(expected, (len(self.rows) + len(self._rewritten)) // 12)
        pieces = self.pieces() if self.rows else [self._rewritten]
        return _rows.parse(pieces, unit, expected, self._keys)

    def _line(self, item: tuple[str, list[Any]]) -> str:
        token, row = item
        return (
            f'"{token}":' + (as_json(row) if self._keys else f"[{row[0]:.2f},{row[1]:.2f},") + "\n"
        )


def class_keys(classes: Sequence[str]) -> tuple[bytes, ...]:
    """The text before each class's count in a sorter's row."""
    return tuple(as_json(name).encode() + b":" for name in classes)

"""One model in model.json: its parameters, and the range of the file that has its rows."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import IO, Any, cast

from spamnb.models.base import Case, Settings
from spamnb.models.contract import Model
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.models.counting.model import CountingModel
from spamnb.store import _rows

# Searching for one message's tokens costs about as much as loading this many bytes of rows.
_BYTES_PER_SEARCH = 2_000_000
_PIECE_BYTES = 2**16

as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode


class Part:
    """The verdict's model, or a sorter's. Damage raises whatever the code that meets it does."""

    def __init__(
        self, file: IO[bytes], header: dict[str, Any], rows: range, kind: Any, settings: Settings
    ) -> None:
        self._file, self._header, self.rows = file, header, rows
        self._kind, self._settings, self._searches = kind, settings, 0
        self._classes: list[str] = []
        if "confidence" in header and issubclass(kind, CountingModel):
            totals = header["parameters"]
            self._classes = sorted(totals.get("message_totals") or totals["token_totals"])
        self._keys, self._ends = class_keys(self._classes), (rows.start, rows.stop)
        # With no rows to search, the whole model is read at once.
        self._whole = None if rows else self._read(None)

    def model_for(self, case: Case) -> Model:
        """A model for this case alone. The first few cases are looked up in the file."""
        self._searches += 1
        if self._whole or (self._searches - 8) * _BYTES_PER_SEARCH > len(self.rows):
            return self.load()
        return self._read(case.tokens)

    def load(self) -> Model:
        """A model for any case, read once. It outlives the open file."""
        self._whole = self._whole or self._read(None)
        return self._whole

    def resume(self, tokens: bytes | None) -> Model:
        """The caller's own model, to learn on from any case, or only those of these tokens."""
        # The textbook's Bernoulli score has a term for every token that is absent.
        needs_all = self._settings.kind == "bernoulli" and (self._settings.classic or self._classes)
        return self._read(None if needs_all or not self.rows else tokens)

    def places(self, tokens: list[bytes]) -> list[tuple[int, int]]:
        """Where the rows of these sorted tokens start and stop in `pieces`, or would be put."""
        found = _rows.places(self._file.fileno(), *self._ends, tokens, self._keys)
        return [(start - self.rows.start, stop - self.rows.start) for start, stop in found]

    def pieces(self) -> Iterator[bytes]:
        """The text of the rows. Those of a reformatted file were parsed with its header."""
        for token, row in self._header["table"].items():
            counts = as_json(row) if self._keys else f"[{row[0]:.2f},{row[1]:.2f},"
            yield f'"{token}":{counts}\n'.encode()
        for offset in self.rows[::_PIECE_BYTES]:
            size = min(_PIECE_BYTES, self.rows.stop - offset)
            if len(piece := os.pread(self._file.fileno(), size, offset)) < size:
                raise ValueError("the file has shrunk")
            yield piece

    def _read(self, tokens: bytes | None) -> Model:
        """With the rows of these tokens, or else with all."""
        parameters = self._header["parameters"]
        if not issubclass(self._kind, CountingModel):
            return cast(Model, self._kind(parameters, self._settings))
        model: CountingModel = self._kind(self._settings, Vocabulary(0), self._classes)
        if tokens is not None:
            counts = _rows.search(self._file.fileno(), *self._ends, tokens, model.unit, self._keys)
        else:
            # A damaged header may claim any number of rows.
            expected = min(int(parameters["vocabulary"]), len(self.rows) // 12)
            counts = _rows.parse(self.pieces(), model.unit, expected, self._keys)
        model.restore(parameters, counts)
        return model


def class_keys(classes: Sequence[str]) -> tuple[bytes, ...]:
    """The text before each class's count in a sorter's row."""
    return tuple(as_json(name).encode() + b":" for name in classes)

"""One model in model.json: its parameters, and the range of the file that has its rows."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, starmap
from typing import IO, Any

from spamnb.models.base import Settings
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.models.counting.model import CountingModel
from spamnb.models.senders import Senders
from spamnb.store import _rows

# Searching for one message's tokens costs about as much as loading this many bytes of rows.
_BYTES_PER_SEARCH = 2_000_000
_PIECE_BYTES = 2**16

_as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode


class Part:
    """The verdict's model, a sorter's, or the senders. Damage raises whatever code meets it."""

    def __init__(
        self, file: IO[bytes], header: dict[str, Any], rows: range, kind: Any, settings: Settings
    ) -> None:
        self._file, self._header, self.rows = file, header, rows
        self._kind, self._settings, self._searches = kind, settings, 0
        self._classes: Sequence[str] = Senders.classes if kind is Senders else []
        if "confidence" in header and issubclass(kind, CountingModel):
            totals = header["parameters"]
            self._classes = sorted(totals.get("message_totals") or totals["token_totals"])
        self._keys, self._ends = class_keys(self._classes), (rows.start, rows.stop)
        # With no rows to search, the whole model is read at once.
        self._whole = None if rows else self._read(None)

    def model_for(self, tokens: Callable[[], bytes] | None = None) -> Any:
        """For one case's tokens, or else for any. Only the first few are looked up in the file."""
        self._searches += 1
        is_early = (self._searches - 8) * _BYTES_PER_SEARCH <= len(self.rows)
        if tokens and is_early and not self._whole:
            return self._read(tokens())
        self._whole = self._whole or self._read(None)
        return self._whole

    def resume(self, tokens: bytes | None) -> Any:
        """The caller's own model, to learn on from any case, or only those of these tokens."""
        # The textbook's Bernoulli score has a term for every token that is absent.
        is_bernoulli = self._settings.kind == "bernoulli" and self._kind is not Senders
        needs_all = is_bernoulli and (self._settings.classic or self._classes)
        return self._read(None if needs_all or not self.rows else tokens)

    def spliced(self, tokens: list[bytes], lines: list[bytes]) -> tuple[int, Iterator[bytes]]:
        """The length and text of the rows, with these lines in place of those of the sorted tokens.

        Here the last row ends in a comma like the rest.
        """
        places = _rows.places(self._file.fileno(), *self._ends, tokens, self._keys)
        ends = [self.rows.start, *chain.from_iterable(places), self.rows.stop]
        kept = list(map(range, ends[::2], ends[1::2]))

        def pieces() -> Iterator[bytes]:
            for stretch, line in zip(kept, [*lines, b""], strict=True):
                is_last = self.rows.stop - 1 in stretch
                yield from self._pieces(stretch[:-1] if is_last else stretch)
                yield b",\n" * is_last + line

        commas = sum(self.rows.stop - 1 in stretch for stretch in kept)
        return sum(map(len, kept)) + commas + sum(map(len, lines)), pieces()

    def _pieces(self, stretch: range) -> Iterator[bytes]:
        for offset in stretch[::_PIECE_BYTES]:
            size = min(_PIECE_BYTES, stretch.stop - offset)
            if len(piece := os.pread(self._file.fileno(), size, offset)) < size:
                raise ValueError("the file has shrunk")
            yield piece

    def _line(self, token: str, row: list[Any]) -> bytes:
        """A row of a reformatted file, which was parsed with its header."""
        counts = _as_json(row) if self._keys else f"[{row[0]:.2f},{row[1]:.2f},"
        return f'"{token}":{counts}\n'.encode()

    def _read(self, tokens: bytes | None) -> Any:
        """With the rows of these tokens, or else with all."""
        parameters = self._header["parameters"]
        if not issubclass(self._kind, CountingModel | Senders):
            return self._kind(parameters, self._settings)
        model = self._kind(self._settings, Vocabulary(0), self._classes)
        if tokens is not None:
            counts = _rows.search(self._file.fileno(), *self._ends, tokens, model.unit, self._keys)
        else:
            # A damaged header may claim any number of rows.
            expected = min(int(parameters["vocabulary"]), len(self.rows) // 12)
            lines = starmap(self._line, self._header["table"].items())
            text = self._pieces(self.rows) if self.rows else lines
            counts = _rows.parse(text, model.unit, expected, self._keys)
        model.restore(parameters, counts)
        return model


def class_keys(classes: Sequence[str]) -> tuple[bytes, ...]:
    """The text before each class's count in a sorter's row."""
    return tuple(_as_json(name).encode() + b":" for name in classes)

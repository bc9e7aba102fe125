"""model.json: a header, then one token a line. docs/model.md describes the format."""

import json
import math
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

from spamnb.errors import DataError, NoInputError
from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Classifier
from spamnb.models.counting.model import CountingModel
from spamnb.models.kinds import model_class
from spamnb.store import _rows

FORMAT = 2

ROWS_BEGIN = b'\n "table": {\n'
ROWS_END = b"}}\n"
# Searching for one message's tokens costs about as much as loading this many bytes of rows.
_BYTES_PER_SEARCH = 2_000_000
_PIECE_BYTES = 2**16
# What a damaged header or row can make the code that reads it raise.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


class NewerFormatError(DataError):
    """Not damage, so never to be repaired."""


class Provenance(NamedTuple):
    """Which state of which ledger a table reflects."""

    # The random stamp of the last run.
    run: str
    # The number of the run at which the table was last refitted.
    refit: int
    learned: str
    tokenizer: int


class Table:
    """An open table. It stays the same when a writer puts another in its place."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._searches = 0
        self._is_loaded = False
        try:
            self._file = open(path, "rb", buffering=0)  # noqa: SIM115
        except FileNotFoundError:
            raise NoInputError(f"there is no model at {path}; run 'spamnb train' first") from None
        except OSError as error:
            raise NoInputError(f"cannot read the model {path}: {error.strerror}") from None
        try:
            self._open()
        except _DAMAGE as error:
            self.close()
            raise self._damaged() from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def classifier_for(self, case: Case) -> Classifier:
        """The classifier, able to score this case. A few cases are looked up in the file itself."""
        if self._is_loaded:
            return self.classifier
        self._searches += 1
        if (self._searches - 8) * _BYTES_PER_SEARCH > self._stop:
            return self.load()
        model = self.classifier.model
        if isinstance(model, CountingModel):
            try:
                file = self._file.fileno()
                model.use(_rows.search(file, self._start, self._stop, case.tokens, model.unit))
            except _DAMAGE as error:
                raise self._damaged() from error
        return self.classifier

    def load(self) -> Classifier:
        """The classifier with all its rows, in memory."""
        model = self.classifier.model
        if isinstance(model, CountingModel) and not self._is_loaded:
            try:
                self._use(model, self._pieces())
            except _DAMAGE as error:
                raise self._damaged() from error
        return self.classifier

    def _pieces(self) -> Iterator[bytes]:
        for offset in range(self._start, self._stop, _PIECE_BYTES):
            size = min(_PIECE_BYTES, self._stop - offset)
            if len(piece := self._read(size, offset)) < size:
                raise ValueError("the file has shrunk")
            yield piece

    def _use(self, model: CountingModel, rows: Iterable[bytes]) -> None:
        # A damaged header may claim any number of rows.
        model.use(_rows.parse(rows, model.unit, min(model.counts.known, self.size // 12)))
        self._is_loaded = True

    def _read(self, size: int, offset: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset)

    def _open(self) -> None:
        self.size = os.fstat(self._file.fileno()).st_size
        top = self._read(8192, 0)
        while (
            ROWS_BEGIN not in top
            and len(top) < self.size
            and (more := self._read(len(top), len(top)))
        ):
            top += more
        head, found, _ = top.partition(ROWS_BEGIN)
        self._start, self._stop = len(head) + len(found), self.size - len(ROWS_END)
        header = json.loads(head + b'"table": {}}') if found else {}
        self.is_reformatted = (
            header.get("table_bytes") != self._stop - self._start
            or self._read(len(ROWS_END), self._stop) != ROWS_END
        )
        if self.is_reformatted:
            header = json.loads(self._read(self.size, 0))
        if header["format"] > FORMAT:
            raise NewerFormatError(f"{self.path} was written by a newer spamnb; upgrade to read it")
        self.classifier = _classifier(header)
        self.provenance = Provenance(
            **header["ledger"], learned=header["learned"], tokenizer=header["tokenizer"]
        )
        if self.is_reformatted and isinstance(model := self.classifier.model, CountingModel):
            rows = "".join(
                f'"{token}":[{row[0]:.2f},{row[1]:.2f},\n' for token, row in header["table"].items()
            ).encode()
            self._use(model, [rows])

    def _damaged(self) -> DataError:
        return DataError(
            f"{self.path} is damaged or is not a spamnb model; "
            "run 'spamnb repair' to rebuild it from its ledger, or train again"
        )


def _classifier(header: dict[str, Any]) -> Classifier:
    settings = Settings(kind=header["kind"], **header["settings"])
    model = model_class(settings.kind).load(header["parameters"], settings)
    thresholds = header["thresholds"]
    calibration = Calibration(
        slope=float(header["calibration"]["slope"]),
        offset=float(header["calibration"]["offset"]),
        spam_threshold=float(thresholds["spam"]["log_odds"]),
        ham_threshold=float(thresholds["ham"]["log_odds"]),
        **header["held_out"],
        # Format 1 doubted nothing.
        **header.get("doubt", {}),
    )
    if not math.isfinite(sum(value or 0 for value in calibration)):
        raise ValueError("the calibration is not finite")
    messages = {label: int(header["messages"][label]) for label in CLASSES}
    return Classifier(settings, model, calibration, messages)

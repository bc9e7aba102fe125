"""model.json: a header, then one token a line. docs/model.md describes the format."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from spamnb.errors import DataError, NoInputError
from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Classifier, LearningClassifier, Verdict
from spamnb.models.contract import Model, RowReader
from spamnb.models.counting._counts import Counts
from spamnb.models.kinds import model_class
from spamnb.store import _rows

if TYPE_CHECKING:
    from spamnb.models.sorting.sorter import Sorter

FORMAT = 2

ROWS_BEGIN = b'\n "table": {\n'
ROWS_END = b"}}\n"
# In place of ROWS_END, where there are more than two classes. See `sorting`.
SORTING_BEGIN = b'},\n "sorting": '
# Searching for one message's tokens costs about as much as loading this many bytes of rows.
_BYTES_PER_SEARCH = 2_000_000
_PIECE_BYTES = 2**16
# What a damaged header or row can make the code that reads it raise.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


class NewerFormatError(DataError):
    """Not damage, so never to be repaired."""


class Provenance(NamedTuple):
    """Which state of which ledger a table reflects."""

    # The random key of the last run.
    run: str
    # The number of the run at which the table was last refitted.
    refit: int
    learned: str
    tokenizer: int


class Table:
    """An open table. It stays the same when a writer puts another in its place."""

    def __init__(self, path: str, descriptor: int | None = None) -> None:
        """With a `descriptor`, which it takes over, that file stands in for the one named."""
        self.path = path
        self._searches = 0
        self._whole: Classifier | None = None
        self.sorter: Sorter | None = None
        try:
            self._file = open(path if descriptor is None else descriptor, "rb", 0)  # noqa: SIM115
        except FileNotFoundError:
            raise NoInputError(
                f"there is no model at {path}; "
                "start one with 'spamnb update --ham FOLDER', or 'spamnb train'"
            ) from None
        except OSError as error:
            raise NoInputError(f"cannot read the model {path}: {error.strerror}") from None
        try:
            with self._reporting_damage():
                self._open()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def classifier_for(self, case: Case) -> Classifier:
        """A classifier for this case alone. The first few cases are looked up in the file."""
        self._searches += 1
        if self._whole or (self._searches - 8) * _BYTES_PER_SEARCH > self._stop:
            return self.load()
        return Classifier(*self._restore(partial(self._search, case.tokens)))

    def load(self) -> Classifier:
        """A classifier for any case, read once. It outlives the open file."""
        self._whole = self._whole or Classifier(*self._restore(self._parse))
        return self._whole

    @property
    def classes(self) -> dict[str, int]:
        """The messages by class, of which there may be more than the two of `messages`."""
        return self.sorter.messages if self.sorter else self.messages

    def sort(self, case: Case, verdict: Verdict, has_verdict: bool) -> Verdict:
        """With the case's class, if there are more than two."""
        with self._reporting_damage():
            return self.sorter.sort(case, verdict, has_verdict) if self.sorter else verdict

    def resume(self, tokens: bytes | None = None) -> LearningClassifier:
        """The caller's own classifier, to learn on from any case, or only those of these tokens."""
        # The classic Bernoulli score has a term for every token that is absent.
        needs_all = self.settings.classic and self.settings.kind == "bernoulli"
        if tokens is None or needs_all or self.is_reformatted:
            return LearningClassifier(*self._restore(self._parse))
        return LearningClassifier(*self._restore(partial(self._search, tokens)))

    def places(self, tokens: list[bytes]) -> list[tuple[int, int]]:
        """Where the rows of these sorted tokens start and stop in `rows`, or would be put."""
        with self._reporting_damage():
            found = _rows.places(self._file.fileno(), self._start, self._stop, tokens)
        return [(start - self._start, stop - self._start) for start, stop in found]

    def rows(self) -> tuple[int, Iterator[bytes]]:
        """The length of the rows, and their text in pieces."""
        return self._stop - self._start, self._pieces()

    def _restore(self, read: RowReader) -> tuple[Settings, Model, Calibration, dict[str, int]]:
        with self._reporting_damage():
            model = model_class(self.settings.kind).restore(self._parameters, self.settings, read)
        return self.settings, model, self.calibration, dict(self.messages)

    def _search(self, tokens: bytes, unit: int, _expected: int) -> Counts:
        return _rows.search(self._file.fileno(), self._start, self._stop, tokens, unit)

    def _parse(self, unit: int, expected: int) -> Counts:
        # A damaged header may claim any number of rows.
        return _rows.parse(self._rewritten or self._pieces(), unit, min(expected, self.size // 12))

    def _pieces(self) -> Iterator[bytes]:
        for offset in range(self._start, self._stop, _PIECE_BYTES):
            size = min(_PIECE_BYTES, self._stop - offset)
            if len(piece := self._read(size, offset)) < size:
                raise ValueError("the file has shrunk")
            yield piece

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
        header = json.loads(head + b'"table": {}}') if found else {}
        self._start = len(head) + len(found)
        self._stop = min(self._start + abs(header.get("table_bytes", self.size)), self.size)
        end = self._read(len(SORTING_BEGIN), self._stop)
        self.is_reformatted = end not in (ROWS_END, SORTING_BEGIN)
        if self.is_reformatted:
            header = json.loads(self._read(self.size, 0))
        if header["format"] > FORMAT:
            raise NewerFormatError(f"{self.path} was written by a newer spamnb; upgrade to read it")
        self.settings = Settings(kind=header["kind"], **header["settings"])
        self.calibration = _calibration(header)
        self.messages = {label: int(header["messages"][label]) for label in CLASSES}
        self.provenance = Provenance(
            **header["ledger"], learned=header["learned"], tokenizer=header["tokenizer"]
        )
        self._parameters = header["parameters"]
        # Only a reformatted table has rows in its header.
        rows = (f'"{token}":[{n[0]:.2f},{n[1]:.2f},\n' for token, n in header["table"].items())
        self._rewritten = ["".join(rows).encode()] if self.is_reformatted else []
        if end == SORTING_BEGIN or "sorting" in header:
            self.sorter = self._read_sorter(header)
        # With no rows to search, load now. Either way, damaged parameters show at once.
        if self.is_reformatted or self._start == self._stop:
            self.load()
        else:
            self._restore(partial(self._search, b""))

    def _read_sorter(self, header: dict[str, Any]) -> "Sorter":
        from spamnb.store.sorting import parsed_sorter, read_sorter

        if self.is_reformatted:
            return parsed_sorter(header["sorting"], self.settings)
        start = self._stop + len(SORTING_BEGIN)
        return read_sorter(self._read(self.size - start, start), self.settings)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise DataError(
                f"{self.path} is damaged or is not a spamnb model; "
                "run 'spamnb repair' to rebuild it from its ledger, or train again"
            ) from error


def file_state(path: str) -> tuple[int, ...] | None:
    """Differs once the file has been changed or replaced."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _calibration(header: dict[str, Any]) -> Calibration:
    calibration = Calibration(
        slope=float(header["calibration"]["slope"]),
        offset=float(header["calibration"]["offset"]),
        spam_threshold=float(header["thresholds"]["spam"]["log_odds"]),
        ham_threshold=float(header["thresholds"]["ham"]["log_odds"]),
        **header["held_out"],
        # Format 1 doubted nothing.
        **header.get("doubt", {}),
    )
    if not math.isfinite(sum(value or 0 for value in calibration)):
        raise ValueError("the calibration is not finite")
    return calibration

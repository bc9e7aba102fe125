"""model.json: a header, then one token a line. docs/model.md describes the format."""

import json
import math
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self, cast

from spamnb.errors import DataError, NoInputError
from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Classifier, LearningClassifier, Verdict
from spamnb.models.kinds import model_class
from spamnb.models.senders import Senders, keys_of
from spamnb.models.sorter import Sorter, sorter_class
from spamnb.store.location import command_for
from spamnb.store.table_part import Part

FORMAT = 2

ROWS_BEGIN = b'\n "table": {\n'
ROWS_END = b"}}\n"
# Further parts may follow the rows, in this order. Each has a header and rows of its own.
MORE_PARTS = ("senders", "sorting")
_EMPTY = Case(b"", {})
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
        # Its model has no rows: `sort` and `resume` add them.
        self.sorter: Sorter | None = None
        self.senders: Part | None = None
        try:
            self._file = open(path if descriptor is None else descriptor, "rb", 0)  # noqa: SIM115
        except FileNotFoundError:
            raise no_model(path) from None
        except OSError as error:
            raise NoInputError(f"cannot read the model {path}: {error.strerror}") from None
        try:
            with self.reporting_damage():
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

    def classifier_for(self, case: Case | None) -> Classifier:
        """A classifier for the verdict on this case alone."""
        with self.reporting_damage():
            model = self.parts[0].model_for(case and (lambda: case.tokens))
        return Classifier(self.settings, model, self.calibration, dict(self.messages))

    def load(self) -> Classifier:
        """The same for any case, read once. It outlives the open file."""
        if self.senders:
            with self.reporting_damage():
                self.senders.model_for()
        return self.classifier_for(None)

    def senders_for(self, case: Case) -> Senders | None:
        """What is known of who wrote this case."""
        if not (self.senders and case.origin):
            return None
        with self.reporting_damage():
            return cast(Senders, self.senders.model_for(lambda: keys_of(case)))

    @property
    def classes(self) -> dict[str, int]:
        """The messages by class, of which there may be more than the two of `messages`."""
        return dict(self.sorter.messages) if self.sorter else self.messages

    def sort(self, case: Case, verdict: Verdict, has_verdict: bool) -> Verdict:
        """With the case's class, if there are more than two."""
        if not self.sorter:
            return verdict
        with self.reporting_damage():
            sorter = self.sorter._replace(model=self.parts[1].model_for(lambda: case.tokens))
            return verdict.sorted_by(sorter, case, has_verdict)

    def resume(self, tokens: bytes | None = None, keys: bytes | None = None) -> LearningClassifier:
        """The caller's own classifier, for any case or only those of these tokens and keys."""
        with self.reporting_damage():
            models = [part.resume(tokens) for part in self.parts]
            senders = self.senders.resume(keys) if self.senders else None
        own = LearningClassifier(self.settings, models[0], self.calibration, dict(self.messages))
        own.senders = senders
        if self.sorter:
            own.sorter = self.sorter._replace(model=models[1], messages=Counter(self.classes))
        return own

    def _read(self, size: int, offset: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset)

    def _header_at(self, offset: int) -> tuple[dict[str, Any], range]:
        """A header, and where it says that its rows are."""
        top = self._read(8192, offset)
        while ROWS_BEGIN not in top and (more := self._read(len(top), offset + len(top))):
            top += more
        head, found, _ = top.partition(ROWS_BEGIN)
        header = json.loads(head + b'"table": {}}') if found else {}
        start = offset + len(head) + len(found)
        size = abs(header.get("table_bytes", self.size))
        return header, range(start, min(start + size, self.size))

    def _open(self) -> None:
        self.size = os.fstat(self._file.fileno()).st_size
        header, rows = self._header_at(0)
        end, closing, more = rows.stop, b"", {}
        for name in MORE_PARTS:
            begin = closing + beginning_of(name)
            if self._read(len(begin), end) == begin and header["format"] <= FORMAT:
                header[name], more[name] = self._header_at(end + len(begin))
                end, closing = more[name].stop, b"}"
        self.is_reformatted = self._read(len(closing + ROWS_END) + 1, end) != closing + ROWS_END
        if self.is_reformatted:
            header, rows, more = json.loads(self._read(self.size, 0)), range(0), {}
        if header["format"] > FORMAT:
            raise NewerFormatError(f"{self.path} was written by a newer spamnb; upgrade to read it")
        self.settings = settings = Settings(kind=header["kind"], **header["settings"])
        self.calibration = _calibration(header)
        self.messages = {label: int(header["messages"][label]) for label in CLASSES}
        self.provenance = Provenance(
            **header["ledger"], learned=header["learned"], tokenizer=header["tokenizer"]
        )
        self.parts = [Part(self._file, header, rows, model_class(settings.kind), settings)]
        # So that damaged parameters show at once.
        self.classifier_for(_EMPTY)
        if "senders" in header:
            rows = more.get("senders", range(0))
            self.senders = Part(self._file, header["senders"], rows, Senders, settings)
        if "sorting" in header:
            header, rows = header["sorting"], more.get("sorting", range(0))
            self.parts += [Part(self._file, header, rows, sorter_class(settings), settings)]
            messages = Counter(header["messages"])
            self.sorter = Sorter(self.parts[1].model_for(bytes), messages, **header["confidence"])
            self.sorter.sort(_EMPTY, "unsure", None)

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            repair = command_for(self.path, "repair")
            raise DataError(
                f"{self.path} is damaged or is not a spamnb model; "
                f"run '{repair}' to rebuild it from its ledger, or train again"
            ) from error


def no_model(path: str) -> NoInputError:
    commands = (command_for(path, it) for it in ("setup ADDRESS", "update --ham FOLDER"))
    return NoInputError(
        "there is no model at {}; start one with '{}' or '{}'".format(path, *commands)
    )


def beginning_of(part: str) -> bytes:
    """What lies between the rows before it and its header."""
    return b'},\n "%s": ' % part.encode()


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

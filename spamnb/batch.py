"""Verdicts on many messages, or on the rows of a sheet, in their order."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from spamnb.classify import Judge, Judgement
from spamnb.errors import DataError, NoInputError, SpamnbError, UsageError
from spamnb.features.cases import row_to_case
from spamnb.mail.message import Message
from spamnb.mail.mime import parse
from spamnb.models.base import Case
from spamnb.models.classifier import Verdict
from spamnb.parallel import ordered_map
from spamnb.sources import Item, Skipped, read_path, size_of

# Where a message came from, and what was made of it.
Judged = tuple[str, Judgement]


class _Reading(NamedTuple):
    name: str
    raw: bytes
    message: Message
    case: Case = Case(b"", {})


class Batch:
    def __init__(self, judge: Judge, explain: bool) -> None:
        self._judge, self._explain = judge, explain
        # Without a model the rules still give their verdicts. This is set once it was needed.
        self.fault: SpamnbError | None = None

    def messages(self, paths: Sequence[str], complain: Callable[[str], None]) -> Iterator[Judged]:
        """One that cannot be read is unsure. If none can, that is an error."""
        judge, stages = self._judge, (self._read, self._tokenize, self._conclude)
        items = (item for path in paths for item in read_path(path, with_junk=True))
        judged = False
        refused: list[Skipped] = []
        for result in ordered_map(stages, items, size_of, judge.load):
            if not isinstance(result, Skipped):
                judged = True
            elif result.is_fault:
                refused.append(result)
            while judged and refused:
                name, reason, _ = refused.pop(0)
                complain(f"{name}: {reason}")
                yield name, Judgement(Verdict("unsure", 0.0, reason))
            if not isinstance(result, Skipped):
                if judge.fault and result[1].verdict.reason == str(judge.fault):
                    self.fault = judge.fault
                yield result
        if refused:
            raise DataError(f"{refused[0].name}: {refused[0].reason}")
        if not judged:
            raise DataError(f"found no messages in {', '.join(paths)}")

    def _read(self, item: Item | Skipped) -> _Reading | Skipped:
        if isinstance(item, Skipped):
            return item
        try:
            raw = item.read()
            return _Reading(item.name, raw, parse(raw))
        except (DataError, NoInputError) as error:
            return Skipped(item.name, str(error), is_fault=True)

    def _tokenize(self, reading: _Reading | Skipped) -> _Reading | Skipped:
        if isinstance(reading, Skipped):
            return reading
        name, raw, message, _ = reading
        return _Reading(name, raw, message, self._judge.case_of(message))

    def _conclude(self, reading: _Reading | Skipped) -> Judged | Skipped:
        if isinstance(reading, Skipped):
            return reading
        name, raw, message, case = reading
        try:
            return name, self._judge.conclude(raw, message, case, self._explain)
        except SpamnbError as error:
            if error is not self._judge.fault:
                raise
            return name, Judgement(Verdict("unsure", 0.0, str(error)))

    def rows(self, sheet: str) -> Iterator[Judged]:
        from spamnb.sources.sheets.attributes import read_sheet

        table = self._judge.table
        if not (columns := list(table.settings.columns)):
            raise UsageError(f"{table.path} was trained on mail, so it cannot take a --table")
        for row in read_sheet(sheet, columns).rows:
            case = row_to_case(row.attributes, table.settings)
            yield row.name, self._judge.judge_case(case, self._explain)

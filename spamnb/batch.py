"""Verdicts on many messages, or on the rows of a sheet, in their order."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from spamnb.classify import Judge, Judgement
from spamnb.errors import DataError, NoInputError, SpamnbError, UsageError
from spamnb.features.cases import row_to_case
from spamnb.mail.message import Message
from spamnb.mail.mime import parse
from spamnb.models.base import Case
from spamnb.models.classifier import Verdict
from spamnb.models.kinds import TOKEN_KINDS
from spamnb.parallel import ordered_map
from spamnb.sources import Item, Skipped, open_source, size_of
from spamnb.sources.sheets.choices import UNSAID, Choices
from spamnb.sources.sheets.named import NO_TEXT, File

if TYPE_CHECKING:
    from spamnb.sources.sheets.rows import Page

# How much of a text is kept: to stand for its subject, and to explain its verdict.
_OPENING, _EXPLAINED = 200, 2000


class Judged(NamedTuple):
    """Where a message came from, what was made of it, and what people know it by."""

    source: str
    judgement: Judgement
    sender: str = ""
    # Its start, if it has no subject or is to be explained.
    text: str = ""
    # Whether the terms of the evidence are tokens, and not rules or attributes.
    is_by_tokens: bool = False
    # Its `trick:` tokens, of which the model may know none.
    tricks: tuple[str, ...] = ()


class _Reading(NamedTuple):
    name: str
    raw: bytes
    message: Message
    case: Case = Case(b"", {})


class Batch:
    def __init__(self, judge: Judge, explain: bool, choices: Choices = UNSAID) -> None:
        self._judge, self._explain, self._choices = judge, explain, choices
        # The sheets among what has been read so far.
        self.pages: list[Page] = []
        # Without a model the rules still give their verdicts. This is set once it was needed.
        self.fault: SpamnbError | None = None

    def messages(self, paths: Sequence[str], complain: Callable[[str], None]) -> Iterator[Judged]:
        """One that cannot be read is unsure. If none can, that is an error."""
        judge, stages = self._judge, (self._read, self._tokenize, self._conclude)
        judged = False
        refused: list[Skipped] = []
        for result in ordered_map(stages, self._items(paths), size_of, judge.load):
            if not isinstance(result, Skipped):
                judged = True
            elif result.is_fault:
                refused.append(result)
            while judged and refused:
                name, reason, _ = refused.pop(0)
                complain(f"{name}: {reason}")
                yield _unjudged(name, reason)
            if not isinstance(result, Skipped):
                if judge.fault and result.judgement.verdict.reason == str(judge.fault):
                    self.fault = judge.fault
                yield result
        if refused:
            raise DataError(f"{refused[0].name}: {refused[0].reason}")
        if not judged:
            raise DataError(f"found no messages in {', '.join(paths)}")

    def _items(self, paths: Sequence[str]) -> Iterator[Item | Skipped]:
        for path in paths:
            source = open_source(path, with_junk=True, choices=self._choices)
            yield from source.fetch(source.items())
            if isinstance(source, File) and source.page:
                self.pages.append(source.page)

    def _read(self, item: Item | Skipped) -> _Reading | Skipped:
        if isinstance(item, Skipped):
            return item
        try:
            raw = item.read()
            return _Reading(item.name, b"" if item.is_text else raw, parse(raw, item.is_text))
        except (DataError, NoInputError) as error:
            return Skipped(item.name, str(error), is_fault=True)

    def _tokenize(self, reading: _Reading | Skipped) -> _Reading | Skipped:
        if isinstance(reading, Skipped):
            return reading
        name, raw, message, _ = reading
        return _Reading(name, raw, message, self._judge.case_of(message))

    def _conclude(self, reading: _Reading | Skipped) -> Judged | Skipped:
        if isinstance(reading, Skipped):
            return _unjudged(reading.name, NO_TEXT) if reading.reason == NO_TEXT else reading
        name, raw, message, case = reading
        try:
            judgement = self._judge.conclude(raw, message, case, self._explain)
        except SpamnbError as error:
            if error is not self._judge.fault:
                raise
            judgement = Judgement(Verdict("unsure", 0.0, str(error)), message.subject)
        sender = message.sender
        if not judgement.evidence or judgement.verdict.rule:
            return Judged(
                name, judgement, sender, "" if message.subject else message.text[:_OPENING]
            )
        is_by_tokens = self._judge.table.settings.kind in TOKEN_KINDS
        tricks = tuple(dict.fromkeys(re.findall(r"(?m)^trick:.+", case.tokens.decode())))
        return Judged(name, judgement, sender, message.text[:_EXPLAINED], is_by_tokens, tricks)

    def rows(self, sheet: str) -> Iterator[Judged]:
        from spamnb.sources.sheets.attributes import read_with_page

        table = self._judge.table
        if not (columns := list(table.settings.columns)):
            raise UsageError(f"{table.path} was trained on mail, so it cannot take a --table")
        cases, page = read_with_page(sheet, columns, self._choices)
        self.pages.append(page)
        for row, line in zip(cases.rows, page.lines, strict=True):
            case = row_to_case(row.attributes, table.settings)
            judgement = self._sorted(case)
            yield Judged(row.name, judgement, text=", ".join(line.cells)[:_OPENING])

    def _sorted(self, case: Case) -> Judgement:
        judgement = self._judge.judge_case(case, self._explain)
        return judgement._replace(verdict=self._judge.sorted(judgement.verdict, case))


def _unjudged(name: str, reason: str) -> Judged:
    return Judged(name, Judgement(Verdict("unsure", 0.0, reason)))

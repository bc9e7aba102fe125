"""Verdicts on many messages, or on the rows of a sheet, in their order."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from spamnb.classify import Judge, Judgement, Parsed
from spamnb.errors import DataError, SpamnbError, UsageError
from spamnb.features.cases import row_to_case
from spamnb.guard import Stages, guarded
from spamnb.models.classifier import Verdict
from spamnb.models.kinds import TOKEN_KINDS
from spamnb.scorers import Single
from spamnb.sources import Item, Skipped, open_source
from spamnb.sources.sheets.choices import UNSAID, Choices
from spamnb.sources.sheets.named import NO_TEXT, File

if TYPE_CHECKING:
    from spamnb.sources.sheets.rows import Page

# Characters of a text that are kept: to show in place of a subject, and for --explain.
_OPENING, _EXPLAINED = 200, 2000


class Judged(NamedTuple):
    """A message's judgement, and what is shown beside it."""

    judgement: Judgement
    sender: str = ""
    # Its start, if it has no subject or is to be explained.
    text: str = ""
    # Whether the terms of the evidence are tokens, and not rules or attributes.
    is_by_tokens: bool = False
    # Its `trick:` tokens, of which the model may know none.
    tricks: tuple[str, ...] = ()
    # Where it came from.
    source: str = ""
    # No rule decided, and there is no model to ask.
    lacks_model: bool = False


def judging(judge: Judge, explain: bool = False) -> Stages:
    """The steps of `Judge.judge`, for a guard. They give `Judged`."""

    def parse(item: Item) -> Parsed:
        return judge.parse(item.read(), item.is_text, item.failure)

    return parse, judge.tokenize, partial(_conclude, judge, explain)


def _conclude(judge: Judge, explain: bool, parsed: Parsed) -> Judged:
    message, lacks_model = parsed.message, False
    try:
        judgement = judge.conclude(parsed, explain)
    except SpamnbError as error:
        if error is not judge.scorer.fault:
            raise
        judgement = Judgement(Verdict("unsure", 0.0, str(error)), message.subject)
        lacks_model = True
    if not judgement.evidence or judgement.verdict.rule:
        text = "" if message.subject else message.text[:_OPENING]
        return Judged(judgement, message.sender, text, lacks_model=lacks_model)
    is_by_tokens = judge.scorer.table.settings.kind in TOKEN_KINDS
    tricks = tuple(dict.fromkeys(re.findall(r"(?m)^trick:.+", parsed.case.tokens.decode())))
    return Judged(judgement, message.sender, message.text[:_EXPLAINED], is_by_tokens, tricks)


def as_judged(result: Judged | Skipped) -> Judged:
    """A message that could not be judged is unsure."""
    if isinstance(result, Judged):
        return result
    return Judged(Judgement(Verdict("unsure", 0.0, result.reason)), source=result.name)


class Batch:
    def __init__(self, judge: Judge, explain: bool, choices: Choices = UNSAID) -> None:
        for table in judge.scorer.tables[:1]:
            choices = choices._replace(learned_columns=table.settings.text_columns)
        self._judge, self._explain, self._choices = judge, explain, choices
        # The sheets among what has been read so far.
        self.pages: list[Page] = []
        # Without a model the rules still give their verdicts. This is set once it was needed.
        self.fault: SpamnbError | None = None

    def messages(self, paths: Sequence[str], complain: Callable[[str], None]) -> Iterator[Judged]:
        """A message that cannot be read is unsure. If no message can be read, that is an error."""
        judge, has_judged = self._judge, False
        refused: list[Skipped] = []
        for item, result in guarded(judging(judge, self._explain), self._items(paths), judge.load):
            is_shown = not isinstance(result, Skipped) or result.reason == NO_TEXT
            if not is_shown and result.is_fault:
                refused.append(result)
            has_judged |= is_shown
            while has_judged and refused:
                complain(f"{refused[0].name}: {refused[0].reason}")
                yield as_judged(refused.pop(0))
            if is_shown:
                judged = as_judged(result)
                if judged.lacks_model:
                    self.fault = judge.scorer.fault
                yield judged._replace(source=item.name)
        if refused:
            raise DataError(f"{refused[0].name}: {refused[0].reason}")
        if not has_judged:
            raise DataError(f"found no messages in {', '.join(paths)}")

    def _items(self, paths: Sequence[str]) -> Iterator[Item | Skipped]:
        for path in paths:
            source = open_source(path, with_junk=True, choices=self._choices)
            yield from source.fetch(source.items())
            if isinstance(source, File) and source.page:
                self.pages.append(source.page)

    def rows(self, sheet: str) -> Iterator[Judged]:
        from spamnb.sources.sheets.attributes import read_sheet

        scorer = self._judge.scorer
        table = scorer.table
        assert isinstance(scorer, Single)
        if not (columns := list(table.settings.columns)):
            raise UsageError(f"{table.path} was trained on mail, so it cannot take a --table")
        cases, page = read_sheet(sheet, columns, self._choices)
        self.pages.append(page)
        for row, line in zip(cases.rows, page.lines, strict=True):
            case = row_to_case(row.attributes, table.settings)
            verdict, evidence = scorer.score_case(case, self._explain)
            judgement = Judgement(scorer.with_class(verdict, case), evidence=evidence)
            yield Judged(judgement, text=", ".join(line.cells)[:_OPENING], source=row.name)

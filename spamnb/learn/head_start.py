"""The refit of a train, begun while its mail is read and finished while its ledger is written.

It gives the same table as a refit from the ledger, provided that the ledger holds these very
tokens. Where an earlier run has stored others for a message, it must be thrown away.
"""

from array import array
from collections.abc import Iterable
from itertools import islice

from spamnb.learn.catch_up import Prepared
from spamnb.learn.intake import Lesson, gather
from spamnb.learn.plan import Plan
from spamnb.mail.stores import Skipped
from spamnb.models.base import Settings
from spamnb.models.counting import CountingModel
from spamnb.models.fitting import empty_model, fit_numbered
from spamnb.models.kinds import TOKEN_KINDS
from spamnb.store.ledger import Content, unpack
from spamnb.store.rendering import rows_of

# Fewer messages are fitted in the time that it takes to start a process.
FEWEST = 300
_BATCH = 100
_USUAL_MESSAGES = 6000


class HeadStart:
    def __init__(self, model: CountingModel) -> None:
        self._model = model
        self._numbers: dict[bytes, array[int]] = {}

    def take(self, lessons: list[Lesson]) -> list[Lesson]:
        """Number the tokens of each message's first copy, which is the one that a plan keeps.

        Gives the lessons back with their contents side by side.
        """
        contents = _side_by_side([lesson.content for lesson in lessons if lesson.content])
        taken = []
        for lesson, content, case in zip(lessons, contents, unpack(contents), strict=True):
            if lesson.identity not in self._numbers:
                self._numbers[lesson.identity] = self._model.numbers(case, add=True)
            taken.append(lesson._replace(content=content))
        return taken

    def finish(self, plan: Plan, stamp: str) -> Prepared:
        """The table of the run that has this stamp and carries out this plan."""
        lessons = sorted((step.lesson for step in plan.steps), key=lambda each: each.identity)
        numbered = [self._numbers[lesson.identity] for lesson in lessons]
        labels = [lesson.label or "" for lesson in lessons]
        classifier, weights = fit_numbered(self._model, numbered, labels)
        return Prepared(stamp, classifier, weights, rows_of(classifier))


def gather_with_head_start(
    results: Iterable[Lesson | Skipped], settings: Settings
) -> tuple[list[Lesson], list[Skipped], HeadStart | None]:
    """`gather` for a train, with a head start where one is possible and worth it."""
    remaining = iter(results)
    batch = list(islice(remaining, FEWEST))
    # The selection of tokens breaks ties by their numbers, which must then follow the ledger.
    is_possible = settings.kind in TOKEN_KINDS and not CountingModel.selects_tokens(settings)
    if len(batch) < FEWEST or not is_possible:
        return *gather([*batch, *remaining]), None
    head_start = HeadStart(empty_model(settings, _USUAL_MESSAGES))
    lessons, skipped = [], []
    while batch:
        new_lessons, new_skipped = gather(batch)
        lessons += head_start.take(new_lessons)
        skipped += new_skipped
        batch = list(islice(remaining, _BATCH))
    return lessons, skipped, head_start


def _side_by_side(contents: list[Content]) -> list[Content]:
    """With their tokens in one block, which the process that writes the ledger can share.

    To use a Python object is to write to it, and so to copy every page on which one begins.
    """
    rest = memoryview(b"".join(content.tokens for content in contents))
    packed = []
    for attributes, tokens in contents:
        packed.append(Content(attributes, rest[: len(tokens)]))
        rest = rest[len(tokens) :]
    return packed

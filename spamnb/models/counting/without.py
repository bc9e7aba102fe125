"""What a counting model would say of a message without the few others that resemble it.

One junked message makes every word that was new in it look like spam. Most of those belong to its
template or its language, which good mail may share.
"""

import math
from array import array
from copy import copy

from spamnb.models.base import Case
from spamnb.models.counting._counts import Counts
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.models.counting._weighted import SECTION_WEIGHTS
from spamnb.models.counting.model import CountingModel

# A message repeats an earlier one if this share of its opening's tokens are known in that class.
_REPEAT = 0.95
# A language is foreign if less than this share of its short words is usual in good mail. A word is
# usual there if it is in this share of it.
_FOREIGN, _USUAL = 0.25, 0.01
_NOT_TEXT = [list(SECTION_WEIGHTS).index(name) for name in ("header", "markup and links")]
# No token is a space.
_UNKNOWN = b" "


def is_repeat(model: CountingModel, case: Case, is_spam: bool) -> bool:
    numbers = _opening(model, case)
    size, *known = model.counts.overlap(numbers, model.counts, numbers, math.inf)[0]
    return known[is_spam] >= _REPEAT * size


def site(model: CountingModel, case: Case, name: str, is_spam: bool) -> float:
    """The score if every token had been in the site's signed mail, and that were taken back."""
    weight, trial = _weight_of(model, name, is_spam), copy(model)
    trial.counts = Counts(Vocabulary())
    places = dict(zip(trial.numbers(case, add=True), model.numbers(case), strict=True))
    for column in (False, True):
        counts = model.counts.column(array("i", places.values()), column)
        if column == is_spam:
            counts = [count - weight if count >= weight else count for count in counts]
        trial.counts.add(array("i", places), column, 1, array("d", counts))
    trial.counts.totals, trial.counts.known = model.counts.totals, model.counts.known
    return trial.score(case)


def news_leans_to_spam(model: CountingModel, case: Case, name: str) -> bool:
    """Going by the tokens of its opening that were not in all the good mail of this site."""
    weight, numbers = _weight_of(model, name, is_spam=False), _opening(model, case)
    counts = zip(numbers, model.counts.column(numbers, 0), strict=True)
    news = array("i", (number for number, count in counts if count < weight))
    return model.counts.sum_ratios(news, *model.ratio())[0][0] > 0


def is_foreign(model: CountingModel, words: list[str]) -> bool:
    """Whether the model has no good mail in the language of these short words.

    Latin letters spell short words of one language by chance in another. Other scripts do not.
    """
    others = [word for word in words if not word.isascii()]
    if 2 * len(others) > len(words):
        return not any(_are_usual(model, "\n".join(others).encode()))
    return sum(_are_usual(model, "\n".join(words).encode())) < _FOREIGN * len(words)


def language(model: CountingModel, case: Case) -> float:
    """The score if the words that are not usual in good mail said nothing."""
    lines, section = case.tokens.split(b"\n"), 0
    for at, is_usual in enumerate(_are_usual(model, case.tokens)):
        section += not lines[at]
        if lines[at] and not is_usual and section not in _NOT_TEXT:
            lines[at] = _UNKNOWN
    return model.score(Case(b"\n".join(lines), {}))


def _are_usual(model: CountingModel, tokens: bytes) -> list[bool]:
    in_ham = model.counts.column(model.counts.vocabulary.numbers(tokens, False), 0)
    return [count > _USUAL * model.cases[0] for count in in_ham]


def _opening(model: CountingModel, case: Case) -> "array[int]":
    return model.counts.vocabulary.numbers(case.tokens.partition(b"\n\n")[0], False)


def _weight_of(model: CountingModel, site: str, is_spam: bool) -> int:
    """What the site's signed mail counts for in one class."""
    numbers = model.counts.vocabulary.numbers(f"dkim:{site}".encode(), False)
    return model.counts.column(numbers, is_spam)[0]

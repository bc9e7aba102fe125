"""Whether a message is one that a personal model has learned, or much like one.

A score cannot say: it means nothing with one class, and little with few messages. But a message
whose rare words all lie in one class of the model is, or resembles, mail of that class.
"""

from itertools import compress, cycle, pairwise
from operator import add

from spamnb.models.base import Case
from spamnb.models.contract import Model
from spamnb.models.counting import _weighted as weighted
from spamnb.models.counting.model import CountingModel

# A token that the site's model has counted this often is in too much mail to tell messages apart.
_COMMON = 2
# The sections that say what a message is about. Headers are alike in all of one user's mail.
_TEXT = ("opening", "subject", "markup and links", "middle", "closing")
# So many tokens are added that do not match, since a few may match by chance.
_PRIOR = 5
# For ham and for spam, the shares of rare tokens at which likeness begins, and is complete.
# A user's ham covers more of the language than their spam.
_RANGE = ((0.35, 0.65), (0.1, 0.6))

_IS_TEXT = [name in _TEXT for name in weighted.SECTION_WEIGHTS]
# The number of the empty line between two sections.
_BREAK = -1


def likeness(own: CountingModel, case: Case, site: Model | None) -> tuple[bool, float]:
    """Whether it is more like the spam than the ham, and how much like that, from 0 to 1."""
    numbers = own.numbers(case)
    # With no site's counts to go by, no token is known to be rare.
    is_rare = [False] * len(numbers)
    if isinstance(site, CountingModel):
        theirs = map(site.counts.column, [site.numbers(case)] * 2, (0, 1))
        is_rare = list(map((_COMMON * site.unit).__gt__, map(add, *theirs)))
    in_ham, in_spam = (list(map(bool, own.counts.column(numbers, column))) for column in (0, 1))
    ends = [*(at for at, number in enumerate(numbers) if number == _BREAK), len(numbers)]
    sections = [slice(before + 1, end) for before, end in pairwise([-1, *ends])]

    def tally(parts: list[slice]) -> list[int]:
        """How many rare tokens these sections have, and how many of those are in ham and spam."""
        rows = (is_rare, in_ham, in_spam)
        return [sum(sum(compress(row[part], is_rare[part])) for part in parts) for row in rows]

    size, ham, spam = len(numbers) + 1 - len(sections), sum(in_ham), sum(in_spam)
    if ham != spam and size in (ham, spam):
        return spam > ham, 1.0
    if all(own.cases) and not own.settings.classic:
        # A lesson that already scores this clearly is not counted, so its tokens may be missing.
        score = own.score_numbers(numbers)
        if not weighted.weight(abs(score), size):
            return score > 0, 1.0

    size, ham, spam = tally(list(compress(sections, cycle(_IS_TEXT))))
    is_spam, share = spam > ham, _share(size, ham, spam)
    if not is_spam:
        # Spam may quote good mail as padding, so the opening must be like the ham too.
        share = min(share, _share(*tally(sections[:1])))
    least, most = _RANGE[is_spam]
    return is_spam, min(1.0, max(0.0, (share - least) / (most - least)))


def _share(size: int, ham: int, spam: int) -> float:
    """Of the tokens that the lesser class lacks, how many the greater has."""
    return abs(spam - ham) / (size - min(ham, spam) + _PRIOR)

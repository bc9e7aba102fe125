"""Whether a message is one that a personal model has learned, or much like one.

A score cannot say: it means nothing with one class, and little with few messages. But a message
whose rare words all lie in one class of the model is, or resembles, mail of that class.
"""

import math
from itertools import compress, cycle

from spamnb.models.base import Case
from spamnb.models.contract import Model
from spamnb.models.counting import _weighted as weighted
from spamnb.models.counting.model import CountingModel

# A token that the site's model has counted this often is in too much mail to tell messages apart.
_COMMON = 2
# The sections that say what a message is about. Headers are alike in all of one user's mail.
_TEXT = ("opening", "subject", "markup and links", "middle", "closing")
_IS_TEXT = [name in _TEXT for name in weighted.SECTION_WEIGHTS]
# So many tokens are added that do not match, since a few may match by chance.
_PRIOR = 5
# For ham and for spam, the shares of rare tokens at which likeness begins, and is complete.
# A user's ham covers more of the language than their spam.
_RANGE = ((0.35, 0.65), (0.1, 0.6))


def likeness(own: CountingModel, case: Case, site: Model | None) -> tuple[bool, float]:
    """Whether it is more like the spam than the ham, and how much like that, from 0 to 1."""
    numbers = own.numbers(case)
    sections = own.counts.overlap(numbers, own.counts, numbers, math.inf)
    size, ham, spam = map(sum, zip(*sections, strict=True))
    if ham != spam and size in (ham, spam):
        return spam > ham, 1.0
    if all(own.cases) and not own.settings.classic:
        # A lesson that already scores this clearly is not counted, so its tokens may be missing.
        score = own.score_numbers(numbers)
        if not weighted.weight(abs(score), size):
            return score > 0, 1.0

    # With no site's counts to go by, no token is known to be rare.
    if not isinstance(site, CountingModel):
        return False, 0.0
    rare = own.counts.overlap(numbers, site.counts, site.numbers(case), _COMMON * site.unit)
    size, ham, spam = map(sum, zip(*compress(rare, cycle(_IS_TEXT)), strict=True))
    is_spam, share = spam > ham, _share(size, ham, spam)
    if not is_spam:
        # Spam may quote good mail as padding, so the opening must be like the ham too.
        share = min(share, _share(*rare[0]))
    least, most = _RANGE[is_spam]
    return is_spam, min(1.0, max(0.0, (share - least) / (most - least)))


def _share(size: int, ham: int, spam: int) -> float:
    """Of the tokens that the lesser class lacks, how many the greater has."""
    return abs(spam - ham) / (size - min(ham, spam) + _PRIOR)

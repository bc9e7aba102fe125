"""From held-out scores to the thresholds of the three verdicts, and what to expect of them.

The spam threshold is a Neyman-Pearson one: the score that no more than the chosen share of ham
should pass. The very highest ham scores are too few to show it, and are often spam that was left
in the inbox. So it is found by peaks over threshold (Davison and Smith, 1990): measure where the
tail of the ham begins, and go on from there as an exponential tail does.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from spamnb.models.base import Settings
from spamnb.models.calibration import Calibration, platt
from spamnb.models.doubts import Doubts
from spamnb.models.kinds import TOKEN_KINDS

# The tail of a class is this share of it.
_TAIL = 0.04
# Within the tail, e times fewer messages pass each time the score rises by this much. The weights
# of messages keep it much the same on any mail, and an estimate would be swayed by wrong labels.
_SCALE = 0.545
# Over the number of ham, this is added for the sorts of good mail that the model has yet to see.
_UNSEEN = 96
# Where the classes lie far apart, the threshold rises to this far below the weakest tenth of spam.
_WEAKEST, _BELOW = 0.1, 0.2
# Neither of those two goes past this score.
_CEILING = 5.0
# The share of spam that may be called ham. Above it lies the unsure band.
_SPAM_PASSED = 0.02
# Log odds nearer to zero than this are always unsure.
_LEAST = 0.85


class HeldOut(NamedTuple):
    """Each case's scores from models that had not learned it."""

    usual: Sequence[float]
    # From one that knew nothing of its sender, and only mail from before it or only from after.
    as_stranger: Sequence[float]


def calibrate(
    held_out: HeldOut, is_spam: Sequence[bool], doubts: Doubts, settings: Settings
) -> Calibration:
    def believed(label: bool) -> list[float]:
        pairs = enumerate(zip(held_out.usual, is_spam, strict=True))
        return sorted(x for at, (x, its) in pairs if its == label and at not in doubts.strays)

    usual_ham, usual_spam = believed(False), believed(True)
    if not usual_ham or not usual_spam:
        return Calibration(spam_threshold=_CEILING, ham_threshold=-_CEILING)
    fitted = Calibration(*platt(usual_ham, usual_spam))
    scores = held_out.as_stranger
    ham, spam = _classes(scores, is_spam, len(usual_ham), len(usual_spam), doubts.untold)
    lower, upper = _thresholds(ham, spam, fitted.slope, settings)
    lost, caught = (sum(score > upper for score in each) for each in (ham, spam))

    upper, lower = fitted.log_odds(upper), fitted.log_odds(lower)
    # Providers empty Junk, so the share of spam in what was learned may be far too low.
    raised = max(0.0, _LEAST - upper)
    fitted = fitted._replace(offset=fitted.offset + raised)
    doubted = doubts.doubted - doubts.untold
    doubted_ham, doubted_spam = (
        [fitted.log_odds(held_out.usual[i]) for i in doubted if is_spam[i] == label]
        for label in (False, True)
    )
    return fitted._replace(
        spam_threshold=upper + raised,
        ham_threshold=min(lower + raised, -_LEAST),
        # The bound of split conformal prediction (Vovk, Gammerman and Shafer, 2005).
        ham_lost=max(settings.ham_loss, (lost + 1) / (len(ham) + 1)),
        spam_caught=caught / len(spam),
        ham_above=min([upper + raised, *doubted_ham]),
        spam_below=max([fitted.log_odds(_passed_by(usual_ham, 0.5)), *doubted_spam]),
    )


def _thresholds(
    ham: list[float], spam: list[float], slope: float, settings: Settings
) -> tuple[float, float]:
    """The scores at which the verdicts ham and spam begin."""
    # Only weighted counts give scores on our scale. For other kinds, log odds take their place.
    is_weighted = settings.kind in TOKEN_KINDS
    unit = 1 if is_weighted else 1 / slope
    scale = _SCALE * unit
    # Where the classes are hard to tell apart, the tail is longer. It takes 20 scores to measure.
    overlaps = start_of_tail(ham) > _passed_by(spam, 1 - _TAIL)
    if (overlaps or not is_weighted) and _TAIL * min(len(ham), len(spam)) >= 20:
        scale = max(scale, _measured_scale(ham))

    weak = min(_passed_by(spam, 1 - _WEAKEST) - _BELOW * unit, _CEILING * unit)
    weak += scale * math.log(Settings().ham_loss / settings.ham_loss)
    upper = max(_tail(ham, settings.ham_loss, scale), weak)
    if settings.tokens != "table":
        upper += min(_UNSEEN / len(ham), _CEILING) * unit
        # A model that knows more spam than ham leans that way on what is new to it.
        upper += scale * max(0.0, math.log(len(spam) / len(ham)))
    return -_tail([-each for each in reversed(spam)], _SPAM_PASSED, scale), upper


def _classes(
    scores: Sequence[float], is_spam: Sequence[bool], ham: int, spam: int, left_out: frozenset[int]
) -> tuple[list[float], list[float]]:
    """The rising scores of each class, given how many under each label are believed.

    The lowest of Junk are dropped, and the highest of the inbox are taken for spam. Their number is
    an estimate, so a standard error's worth of them also count as ham.
    """
    inbox, junk = (
        sorted(x for at, x in enumerate(scores) if is_spam[at] == label and at not in left_out)
        for label in (False, True)
    )
    return inbox[: ham + round(math.sqrt(len(inbox) - ham))], sorted(junk[-spam:] + inbox[ham:])


def start_of_tail(rising: list[float]) -> float:
    return _passed_by(rising, _TAIL)


def _measured_scale(rising: list[float]) -> float:
    """With two standard errors added."""
    rise = _passed_by(rising, _TAIL / math.e) - start_of_tail(rising)
    return rise * (1 + 2 / math.sqrt(_TAIL * len(rising)))


def _tail(rising: list[float], share: float, scale: float) -> float:
    """The score that this share of such messages will pass."""
    start = max(share, _TAIL)
    return _passed_by(rising, start) + scale * math.log(start / share)


def _passed_by(rising: list[float], share: float) -> float:
    place = (len(rising) - 1) * (1 - share)
    low, high = rising[math.floor(place)], rising[math.ceil(place)]
    return low + (high - low) * (place % 1)

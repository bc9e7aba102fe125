"""From held-out scores to the thresholds of the three verdicts, and what to expect of them."""

import math
from collections.abc import Sequence

from spamnb.models.base import Settings
from spamnb.models.calibration import Calibration, platt
from spamnb.models.doubts import Doubts
from spamnb.models.kinds import TOKEN_KINDS

# The share of spam that may be called ham. Above it lies the unsure band.
_SPAM_PASSED = 0.02
# The constants below are for this share of ham lost.
_USUAL_SHARE = 0.001
# However well the classes part, mail unlike either stays unsure. In log odds.
_LEAST = 0.85

# The log odds that one message in a thousand passes. A small model can only assume it.
_ASSUMED = 2.6
# The weight of held-out scores against that, and the count that earns half of it.
_MOST_TRUST, _ENOUGH_SCORES = 0.5, 300
# Tomorrow's mail is harder than a held-out share of today's, so aim this much lower than asked.
_CAUTION = 4.0
# A model knows less of the rarer class, so strangers from it look like the other.
_PER_IMBALANCE = 1.35


def calibrate(
    scores: Sequence[float], is_spam: Sequence[bool], doubts: Doubts, settings: Settings
) -> Calibration:
    """Fit to the scores of models that had not seen the message. Strays leave their class."""
    ham, spam = (
        sorted(s for i, s in enumerate(scores) if is_spam[i] == label and i not in doubts.strays)
        for label in (False, True)
    )
    if not ham or not spam:
        return Calibration(spam_threshold=_ASSUMED, ham_threshold=-_ASSUMED)
    fitted = Calibration(*platt(ham, spam))
    strays = [scores[i] for i in doubts.strays if not is_spam[i]]
    upper = None
    if settings.kind in TOKEN_KINDS:
        score = _weighted_threshold(ham, spam, strays, settings.ham_loss)
        upper = max(_LEAST, fitted.log_odds(score))
    ham, spam, strays = (list(map(fitted.log_odds, each)) for each in (ham, spam, strays))
    upper = upper or _threshold(ham, settings.ham_loss, len(spam))
    doubted_ham, doubted_spam = (
        [fitted.log_odds(scores[i]) for i in doubts.doubted if is_spam[i] == label]
        for label in (False, True)
    )
    lost = sum(each > upper for each in ham) / len(ham)
    return fitted._replace(
        spam_threshold=upper,
        ham_threshold=-_threshold([-each for each in reversed(spam)], _SPAM_PASSED, len(ham)),
        # Among strays the hardest ham cannot be told, so none being seen lost says nothing.
        ham_lost=max(lost, settings.ham_loss) if strays else lost,
        spam_caught=sum(each > upper for each in spam + strays) / len(spam + strays),
        ham_above=min([upper, *doubted_ham]),
        spam_below=max([_passed_by(ham, 0.5), *doubted_spam]),
    )


def _passed_by(ordered: list[float], share: float) -> float:
    return ordered[min(len(ordered) - 1, int(len(ordered) * (1 - share)))]


def _anchor(ordered: list[float]) -> float:
    """The share at which a tail is measured: the very highest scores are too few to rely on."""
    return _within(0.01, 5 / len(ordered), 0.1)


def _tail(ordered: list[float], share: float) -> float:
    """The score that this share passes, if the tail is exponential."""
    anchor = max(share, _anchor(ordered))
    level = _passed_by(ordered, anchor)
    per_factor_e = (level - _passed_by(ordered, min(0.5, 10 * anchor))) / math.log(10)
    return level + per_factor_e * math.log(anchor / share)


def _threshold(ordered: list[float], share: float, others: int) -> float:
    """The log odds that no more than `share` of future scores like these will pass."""
    count = len(ordered)
    imbalance = _PER_IMBALANCE * max(0.0, math.log(others / count))
    assumed = _ASSUMED + 0.5 * math.log(_USUAL_SHARE / share) + imbalance + 5 / count
    trust = _MOST_TRUST * count**2 / (count**2 + _ENOUGH_SCORES**2)
    return max(_LEAST, trust * _tail(ordered, share / _CAUTION) + (1 - trust) * assumed)


def _weighted_threshold(
    ham: list[float], spam: list[float], strays: list[float], share: float
) -> float:
    """The score above which a weighted counting model says spam.

    Its weights keep its scores on one scale, whatever the mail. So the threshold rests on the bulk
    of the scores, which wrong labels hardly move, rather than on the tail of the ham, which they
    make. The constants were fitted to `make bench-owners`.
    """
    # Where delivery files what it catches, the weak spam is among the strays.
    weak_spam = _passed_by(sorted(spam + strays), 0.9)
    astray = len(strays) / (len(strays) + len(spam))
    # Where even weak spam scores high, spend the room on safety.
    room = _within(0, 1.05 * (weak_spam - 1) + 0.8 * astray, 2.15)
    # Doubts take some hard ham with them; but very many strays drag all scores down.
    grown = 0.5 + room + 0.55 * min(1, astray / 0.19) - 2.8 * max(0, astray - 0.25)

    # A model of little ham has not seen most sorts of it, and nothing held out can show that.
    young = 4.45 + 18 / len(ham) + 0.55 * _within(0, _passed_by(spam, 0.5), 5)
    young += 0.75 * max(0, math.log(len(spam) / len(ham)))
    youth = 1 / (1 + (len(ham) / 72) ** 2)
    assumed = youth * young + (1 - youth) * grown + 0.3 * math.log(_USUAL_SHARE / share)

    # Where the classes overlap, the tail is real.
    overlap = _within(0, _passed_by(ham, _anchor(ham)) - weak_spam, 1)
    return assumed + overlap * max(0, _tail(ham, share / 1.5) - assumed)


def _within(least: float, value: float, most: float) -> float:
    return min(max(least, value), most)

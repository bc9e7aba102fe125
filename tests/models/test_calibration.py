import random

import pytest

from spamnb.models import thresholds
from spamnb.models.base import Settings
from spamnb.models.calibration import probability
from spamnb.models.doubts import Doubts


@pytest.fixture(params=["multinomial", "gaussian"])
def calibrate(request):
    def run(ham, spam, ham_loss):
        is_spam = [False] * len(ham) + [True] * len(spam)
        settings = Settings(request.param, ham_loss=ham_loss)
        return thresholds.calibrate(
            thresholds.HeldOut(ham + spam, ham + spam), is_spam, Doubts(), settings
        )

    return run


def scores(mean, count, seed):
    generator = random.Random(seed)
    return [generator.gauss(mean, 2) for _ in range(count)]


def test_it_finds_the_true_log_odds(calibrate):
    # For these two normal distributions the log odds are 1.5 x score.
    found = calibrate(scores(-3, 5000, 1), scores(3, 5000, 2), 0.001)
    assert (found.slope, found.offset) == pytest.approx((1.5, 0), abs=0.12)


@pytest.mark.parametrize("ham_loss", [0.001, 0.01])
def test_the_threshold_keeps_to_the_share_of_ham(ham_loss, calibrate):
    found = calibrate(scores(-3, 5000, 1), scores(3, 5000, 2), ham_loss)
    fresh = [found.slope * score + found.offset for score in scores(-3, 50_000, 3)]
    assert (
        ham_loss / 50 < sum(score > found.spam_threshold for score in fresh) / len(fresh) < ham_loss
    )


def test_a_small_model_is_unsure_more_often_and_there_is_no_cliff(calibrate):
    found = [calibrate(scores(-6, n, 1), scores(6, n, 2), 0.001) for n in (5, 20, 2000)]
    bands = [each.spam_threshold - each.ham_threshold for each in found]
    assert bands == sorted(bands, reverse=True)
    assert found[0].spam_threshold < 12


def test_a_few_mislabelled_messages_do_not_move_the_threshold_far(calibrate):
    clean = calibrate(scores(-6, 2000, 1), scores(6, 2000, 2), 0.001)
    noisy = calibrate(scores(-6, 2000, 1) + [12] * 5, scores(6, 2000, 2), 0.001)
    assert noisy.spam_caught > clean.spam_caught - 0.05


def test_probability_does_not_overflow():
    assert (probability(-1e6), probability(0), probability(1e6)) == (0, 0.5, 1)


@pytest.mark.parametrize("count", [300, 5000])
def test_ham_lost_is_a_bound_and_never_zero(calibrate, count):
    found = calibrate(scores(-9, count, 1), scores(9, count, 2), 0.001)
    assert found.ham_lost == max(0.001, 1 / (count + 1))


def test_with_few_spam_a_spam_verdict_is_still_likely_spam(calibrate):
    found = calibrate(scores(-9, 2000, 1), scores(-2, 10, 2), 0.001)
    assert found.spam_caught >= 0.3 and probability(found.spam_threshold) >= 0.7

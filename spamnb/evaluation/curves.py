"""The points of the report's charts. Shares run from 0 to 1."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from spamnb.evaluation.metrics import measure, scores_of
from spamnb.evaluation.protocols import Example, Trial, halves, mix, train_and_test
from spamnb.models.base import CLASSES, Settings

Curve = list[tuple[float, float]]

_MOST_HALVINGS = 6
_FEWEST_LEARNED = 10
# Finer toward the ends, where nearly all scores lie.
_PROBABILITY_BINS = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)


def roc(trials: Sequence[Trial]) -> Curve:
    """Ham lost and spam missed at every threshold, rising. Empty if a class was not tested."""
    ham, spam = (scores_of(trials, label) for label in CLASSES)
    if not ham or not spam:
        return []
    return [(1.0, 0.0)] + [
        (1 - bisect_right(ham, threshold) / len(ham), bisect_right(spam, threshold) / len(spam))
        for threshold in sorted({*ham, *spam})
    ]


def reliability(trials: Sequence[Trial]) -> list[tuple[float, float, int]]:
    """For each band of stated probability: its mean, the share that was spam, and its size."""
    bands = defaultdict(list)
    for trial in trials:
        # A model that lacks a class states no probability.
        if not trial.verdict.reason:
            bands[bisect_left(_PROBABILITY_BINS, trial.verdict.probability)].append(trial)
    return [
        (
            fmean(trial.verdict.probability for trial in band),
            fmean(trial.example.label == "spam" for trial in band),
            len(band),
        )
        for _, band in sorted(bands.items())
    ]


def learning_curve(
    protocol: str, examples: Sequence[Example], settings: Settings, trials: Sequence[Trial]
) -> Curve:
    """Messages learned, about doubling from point to point, and the error rate that they gave."""
    if protocol in ("online", "batches"):
        most = max(trial.learned for trial in trials)
        sizes, stages = [size // 2 for size in _sizes(most)[1:]], defaultdict(list)
        for trial in trials:
            stages[bisect_left(sizes, trial.learned)].append(trial)
        return [_point(stage) for _, stage in sorted(stages.items())]
    if protocol == "holdout":
        training, test = halves(examples)
        training = _mixed(training)
    else:
        # One fold would be too small a test, and all of them too much work.
        mixed = _mixed(list({example.identity: example for example in examples}.values()))
        training, test = mixed[: 2 * len(mixed) // 3], mixed[2 * len(mixed) // 3 :]
    return [
        _point(list(train_and_test(training[:size], test, settings)))
        for size in _sizes(len(training))
    ]


def _sizes(most: int) -> list[int]:
    halved = (most >> times for times in range(_MOST_HALVINGS, 0, -1))
    return [*(size for size in halved if size >= _FEWEST_LEARNED), most]


def _mixed(examples: Sequence[Example]) -> list[Example]:
    """An order in which every beginning is a fair sample. Identities are hashes."""
    return mix(sorted(examples, key=lambda example: example.identity))


def _point(trials: Sequence[Trial]) -> tuple[float, float]:
    return fmean(trial.learned for trial in trials), 1 - measure(trials)["accuracy"]

"""Learning all cases in turn, and scoring each before it is learned."""

import random
from collections.abc import Callable, Hashable, Sequence, Set
from itertools import groupby
from typing import Any

from spamnb.models.counting.model import CountingModel
from spamnb.models.counting.spill import Spill


def weigh(
    empty: CountingModel, numbered: Spill, labels: Sequence[int], left_out: Set[int]
) -> tuple[list[int], list[float]]:
    """Learn the cases in several orders, and average what each weighed and scored.

    Every order is also run backward, so every case comes in the second half of one of the two:
    its score there is held out from a model that knows at least half of the mail.
    """
    weights, scores = [0] * len(labels), [0.0] * len(labels)
    # A small set gets more orders, since its weights vary most and it is quick to learn.
    shuffles = 4 if len(labels) < 500 else 2 if len(labels) < 2000 else 1
    chance = random.Random(0)
    for _ in range(shuffles):
        # The classes are evenly mixed, since a run of one class would skew the weights.
        forward = interleave(labels, key=lambda _: chance.random())
        middle = len(forward) // 2
        for order, late in ((forward, middle), (forward[::-1], len(forward) - middle)):
            trial = type(empty)(empty.settings, empty.counts.vocabulary)
            for position, index in enumerate(order):
                numbers = numbered[index]
                score, weight = trial.weigh(numbers, labels[index])
                if index not in left_out:
                    trial.count(numbers, labels[index], weight)
                weights[index] += weight
                if position >= late:
                    scores[index] += score / shuffles
            # Free its counts before the next trial allocates its own.
            del trial
    return [round(weight / (2 * shuffles)) for weight in weights], scores


def as_strangers(
    empty: CountingModel,
    numbered: Spill,
    labels: Sequence[int],
    left_out: Set[int],
    senders: Sequence[Hashable],
    days: Sequence[int],
) -> list[float]:
    """Each case's score from a model that knows no mail of its sender, nor of its time.

    Senders are taken in the order of their last messages. The later half is scored going forward
    in time, and the earlier half going back.
    """
    by_sender: dict[Hashable, list[int]] = {}
    for index, sender in enumerate(senders):
        by_sender.setdefault((labels[index], sender or index), []).append(index)
    groups = sorted(by_sender.values(), key=lambda group: max(days[index] for index in group))
    places = {index: place for place, group in enumerate(groups) for index in group}
    forward, scores = interleave(labels, places.__getitem__), dict[int, float]()
    for order in (forward, forward[::-1]):
        trial, met = type(empty)(empty.settings, empty.counts.vocabulary), set()
        for position, index in enumerate(order):
            group, numbers = groups[places[index]], numbered[index]
            score, weight = trial.weigh(numbers, labels[index])
            if places[index] not in met and position + len(group) > len(order) // 2:
                for other in (other for other in group if other not in scores):
                    scores[other] = trial.score_numbers(numbered[other]) if group[1:] else score
            met.add(places[index])
            if index not in left_out:
                trial.count(numbers, labels[index], weight)
        del trial
    return [scores.get(index, 0.0) for index in range(len(labels))]


def interleave(labels: Sequence[Any], key: Callable[[int], float] | None = None) -> list[int]:
    """The positions with the classes evenly mixed, each in its own order or in that of `key`."""
    dealt = sorted(range(len(labels)), key=labels.__getitem__)
    classes = (sorted(members, key=key) for _, members in groupby(dealt, labels.__getitem__))
    placed = (((at + 0.5) / len(each), it) for each in classes for at, it in enumerate(each))
    return [position for _, position in sorted(placed)]

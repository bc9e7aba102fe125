"""Fitting the weighted model in one pass, oldest message first. Only fitting imports this."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spamnb.models.base import Case
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.models.sorting.contract import HeldOut, Row
from spamnb.models.sorting.weighted import DAMPING, RARITY, SECTION_WEIGHTS, sections

# Laplace's correction, summed over the vocabulary.
ROOM = 450.0
# Even a message that the model knew shows how large its class is.
LEAST_WEIGHT = 0.1
# Among more messages than this, a token that only one has is dropped.
_FEW = 300
# Bounds the memory of a fit, at the cost of the rarest tokens.
_MOST_CELLS = 2**25
# The model is stopped at each of these shares of the mail, and tested on the mail up to the next.
_STOPS = (0.4, 0.6, 0.8, 1.0)

_WEIGHTS = np.array(list(SECTION_WEIGHTS.values()))

_Integers = NDArray[np.signedinteger[Any]]
# The places of a message's tokens in the vocabulary, and what each counts for.
_Vector = tuple[_Integers, NDArray[np.float32]]


def weigh(
    cases: Sequence[Case], names: Sequence[str], alpha: float | None
) -> tuple[dict[str, Any], dict[bytes, Row], HeldOut]:
    """The parameters, the rows, and scores of mail that was newer than all the model knew."""
    classes = sorted(set(names))
    tokens, having, placed = _number(cases, _MOST_CELLS // len(classes))
    rarity, met = np.log((len(cases) + 1) / having) ** RARITY, np.zeros(len(tokens), int)
    alpha = alpha or ROOM / max(1, len(tokens))
    room = alpha * max(1, len(tokens))
    counts, totals = np.zeros((len(tokens), len(classes)), np.float32), np.zeros(len(classes))

    def scores(places: _Integers, values: NDArray[np.float32]) -> NDArray[np.float64]:
        mass = values.sum()
        sums = values @ np.log1p(counts[places] / np.float32(alpha))
        return np.asarray((sums - mass * np.log1p(totals / room)) / np.sqrt(mass + 1))

    held_out: HeldOut = []
    stops = [round(share * len(cases)) for share in _STOPS]
    for start, stop in zip([0, *stops], stops, strict=False):
        # A token that the model would not have kept so far counts for nothing in a test.
        seen, known = set(names[:start]), rarity * (met > (len(cases) > _FEW))
        for at in range(start, stop) if seen else ():
            every = zip(classes, scores(*_vector(*placed[at], known)).tolist(), strict=True)
            held_out.append((names[at], {name: score for name, score in every if name in seen}))
        for each, name in zip(placed[start:stop], names[start:stop], strict=True):
            places, values = _vector(*each, rarity)
            met[places] += 1
            label, before = classes.index(name), scores(places, values)
            odds = np.exp(before - before.max()) * (totals > 0)
            weight = max(LEAST_WEIGHT, 1 - odds[label] / max(odds.sum(), 1e-300))
            counts[places, label] += weight * values
            totals[label] += weight * values.sum()

    rows: dict[bytes, Row] = {token: (int(n), {}) for token, n in zip(tokens, having, strict=True)}
    places, labels = counts.nonzero()
    rounded = counts[places, labels].astype(float).round(4).tolist()
    for place, label, count in zip(places.tolist(), labels.tolist(), rounded, strict=True):
        if count:
            rows[tokens[place]][1][classes[label]] = count
    parameters = {
        "alpha": alpha,
        "vocabulary": len(tokens),
        "messages": len(cases),
        "token_totals": dict(zip(classes, totals.round(4).tolist(), strict=True)),
        "section_weights": SECTION_WEIGHTS,
    }
    return parameters, rows, held_out


def _number(
    cases: Sequence[Case], most: int
) -> tuple[list[bytes], _Integers, list[tuple[_Integers, _Integers]]]:
    """The tokens that are kept, how many cases have each, and each case's places and sections."""
    vocabulary = Vocabulary(min(100 * len(cases), 10**6))
    numbered = []
    for case in cases:
        parts = list(sections(case))
        lines = b"".join(b"\n".join(part) + b"\n" for part in parts if part)
        numbers = np.frombuffer(vocabulary.numbers(lines, True), np.intc)
        numbered.append((numbers[numbers >= 0], [len(part) for part in parts]))
    having = np.zeros(vocabulary.size, int)
    for numbers, _ in numbered:
        having[numbers] += 1
    kept = np.argsort(-having, kind="stable")[:most]
    kept = kept[having[kept] > (len(cases) > _FEW)]
    place_of = np.full(vocabulary.size, -1)
    place_of[kept] = np.arange(len(kept))
    placed = []
    for numbers, lengths in numbered:
        places, section = place_of[numbers], np.repeat(np.arange(len(lengths)), lengths)
        placed.append((places[places >= 0].astype(np.intc), section[places >= 0].astype(np.int8)))
    return list(map(vocabulary.token, kept.tolist())), having[kept], placed


def _vector(places: _Integers, section: _Integers, rarity: NDArray[np.float64]) -> _Vector:
    squares = np.bincount(section, rarity[places] ** 2, len(_WEIGHTS))
    values = rarity[places] * (_WEIGHTS / np.sqrt(squares + DAMPING))[section]
    distinct, copies = np.unique(places, return_inverse=True)
    return distinct, np.bincount(copies, values).astype(np.float32)

"""A classifier as the text of model.json, which `table` reads."""

import json
from collections.abc import Callable, Iterable, Iterator

from spamnb.models.base import CLASSES
from spamnb.models.calibration import probability
from spamnb.models.classifier import Classifier
from spamnb.store._render import render_rows, rows_size
from spamnb.store.table import FORMAT, ROWS_BEGIN, ROWS_END, Provenance, Table

_COLUMNS = ["count in ham", "count in spam", "P(token | ham)", "P(token | spam)"]


# For each token, what gives the text of a count of it in a class, and of its probability.
Printers = dict[bytes, Callable[[bool, int], tuple[bytes, bytes]]]


def render(classifier: Classifier, provenance: Provenance) -> Iterator[bytes]:
    """The whole file, in pieces."""
    if counted := classifier.model.rows():
        return _file(classifier, provenance, rows_size(*counted), render_rows(*counted))
    return _file(classifier, provenance, 0, [])


def splice(
    table: Table, classifier: Classifier, provenance: Provenance, printers: Printers
) -> Iterator[bytes]:
    """The same for a classifier that has gone on from a table: all other rows are copied."""
    tokens = sorted(printers)
    rows = []
    if counted := classifier.model.rows():
        counts = counted[0]
        numbers = counts.vocabulary.numbers(b"\n".join(tokens), False)
        for token, number in zip(tokens, numbers, strict=True):
            ham, spam = counts.of(number)
            (a, c), (b, d) = printers[token](False, ham), printers[token](True, spam)
            rows.append(b'"%s":[%s,%s,%s,%s],\n' % (token, a, b, c, d) if ham or spam else b"")
    size, pieces = table.rows()
    places = table.places(tokens)
    # Rows are moved as if the last had a comma like the rest.
    if size:
        places = [(start + (start == size), stop + (stop == size)) for start, stop in places]
        size, pieces = size + 1, _with_end(pieces, size - 1, b",\n")
    size += sum(map(len, rows)) - sum(stop - start for start, stop in places)
    pieces = _with_end(_edited(pieces, places, rows), size - 2, b"\n") if size else iter(())
    return _file(classifier, provenance, max(0, size - 1), pieces)


def _with_end(pieces: Iterable[bytes], size: int, end: bytes) -> Iterator[bytes]:
    """The first `size` bytes, and then `end`."""
    for piece in pieces:
        yield piece[: max(0, size)]
        size -= len(piece)
    yield end


def _edited(
    pieces: Iterable[bytes], places: list[tuple[int, int]], rows: list[bytes]
) -> Iterator[bytes]:
    """With each row in its place. The places are in order, and may reach over pieces."""
    index = offset = copied = 0
    for piece in pieces:
        parts: list[bytes] = []
        end = offset + len(piece)
        while index < len(places) and places[index][0] < end:
            parts += piece[copied - offset : places[index][0] - offset], rows[index]
            copied = places[index][1]
            index += 1
        yield b"".join([*parts, piece[copied - offset :]])
        offset, copied = end, max(copied, end)
    yield b"".join(rows[index:])


def _file(
    classifier: Classifier, provenance: Provenance, size: int, rows: Iterable[bytes]
) -> Iterator[bytes]:
    model, calibration, messages = classifier.model, classifier.calibration, classifier.messages
    settings = classifier.settings.stored()
    thresholds = {"spam": calibration.spam_threshold, "ham": calibration.ham_threshold}
    header = {
        "format": FORMAT,
        "tokenizer": provenance.tokenizer,
        "kind": settings.pop("kind"),
        "classes": CLASSES,
        "messages": messages,
        "priors": {label: n / max(1, sum(messages.values())) for label, n in messages.items()},
        "thresholds": {
            label: {"log_odds": log_odds, "probability": round(probability(log_odds), 6)}
            for label, log_odds in thresholds.items()
        },
        "calibration": {"slope": calibration.slope, "offset": calibration.offset},
        "held_out": {"ham_lost": calibration.ham_lost, "spam_caught": calibration.spam_caught},
        "doubt": {"ham_above": calibration.ham_above, "spam_below": calibration.spam_below},
        "learned": provenance.learned,
        "ledger": {"run": provenance.run, "refit": provenance.refit},
        "settings": settings,
        "parameters": model.parameters(),
        "columns": _COLUMNS,
        "table_bytes": size,
    }
    head = json.dumps(header, indent=1, ensure_ascii=False).removesuffix("\n}") + ","
    yield head.encode(errors="backslashreplace") + ROWS_BEGIN
    yield from rows
    yield ROWS_END

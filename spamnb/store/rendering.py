"""A classifier as the text of model.json, which `table` reads."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spamnb.models.base import CLASSES
from spamnb.models.calibration import probability
from spamnb.models.classifier import Classifier
from spamnb.models.counting.model import CountingModel
from spamnb.models.senders import Senders
from spamnb.store._render import render_rows, rows_size
from spamnb.store.table import FORMAT, ROWS_BEGIN, ROWS_END, Provenance, Table, beginning_of
from spamnb.store.table_part import class_keys

_COLUMNS = ["count in ham", "count in spam", "P(token | ham)", "P(token | spam)"]
_SORTING_COLUMNS = ["messages with the token", "count by class, where it is not zero"]
_BY_SENDER = ["messages with the key", "how many were dealt with in each way"]

# Gives the text of a count in ham or in spam, and of its probability.
Printer = Callable[[bool, int], tuple[bytes, bytes]]
# The length of some rows, and their text in pieces.
_Rows = tuple[int, Iterable[bytes]]
_Counted = CountingModel | Senders


def render(classifier: Classifier, provenance: Provenance) -> Iterator[bytes]:
    """The whole file, in pieces."""
    model, rows = classifier.model, dict[str, _Rows]()
    if isinstance(model, CountingModel):
        counted = model.counts, printer(model)
        rows[""] = rows_size(*counted), render_rows(*counted)
    for name, by_class in _by_class(classifier).items():
        vocabulary = by_class.counts.vocabulary
        tokens = sorted(map(vocabulary.token, range(vocabulary.size)))
        text = b"".join(_class_rows(by_class, tokens))
        rows[name] = _without_last_comma(len(text), [text])
    return _file(classifier, provenance, rows)


def splice(
    table: Table,
    classifier: Classifier,
    provenance: Provenance,
    printers: dict[bytes, Printer],
    keys: bytes,
) -> Iterator[bytes]:
    """The same after steps from a table.

    Rows are copied, but for the tokens of `printers` and for these keys of senders.
    """
    model, tokens, rows = classifier.model, sorted(printers), dict[str, _Rows]()
    with table.reporting_damage():
        if isinstance(model, CountingModel):
            lines = []
            for token, (ham, spam) in _counts(model, tokens):
                (a, c), (b, d) = printers[token](False, ham), printers[token](True, spam)
                lines.append(b'"%s":[%s,%s,%s,%s],\n' % (token, a, b, c, d) if ham or spam else b"")
            rows[""] = _without_last_comma(*table.parts[0].spliced(tokens, lines))
        for name, by_class in _by_class(classifier).items():
            part, changed = table.parts[-1], tokens
            if name == "senders" and table.senders:
                part, changed = table.senders, sorted(set(keys.splitlines()) - {b""})
            lines = list(_class_rows(by_class, changed))
            rows[name] = _without_last_comma(*part.spliced(changed, lines))
    return _file(classifier, provenance, rows)


def _by_class(classifier: Classifier) -> dict[str, _Counted]:
    """The further parts that have rows."""
    parts = {
        "senders": classifier.senders,
        "sorting": classifier.sorter and classifier.sorter.model,
    }
    return {name: part for name, part in parts.items() if isinstance(part, _Counted)}


def printer(model: CountingModel) -> Printer:
    """With the probabilities as they are now, whatever the model learns later."""
    denominators = model.denominator(0), model.denominator(1)

    def describe(is_spam: bool, units: int) -> tuple[bytes, bytes]:
        count = units / model.unit
        share = (count + model.alpha) / denominators[is_spam]
        return b"%.12g" % count, (b"%.4g" % share).replace(b"e-0", b"e-")

    return describe


def _counts(model: _Counted, tokens: list[bytes]) -> Iterator[tuple[bytes, list[int]]]:
    numbers = model.counts.vocabulary.numbers(b"\n".join(tokens), False)
    return zip(tokens, map(model.counts.row, numbers), strict=True)


def _class_rows(model: _Counted, tokens: list[bytes]) -> Iterator[bytes]:
    """Each token's line in such a part; empty if it is unknown."""
    keys = class_keys(model.classes)
    for token, (messages, *counts) in _counts(model, tokens):
        cells = (b"%s%.12g" % (k, n / model.unit) for k, n in zip(keys, counts, strict=True) if n)
        yield b'"%s":[%d,{%s}],\n' % (token, messages, b",".join(cells)) if messages else b""


def _without_last_comma(size: int, pieces: Iterable[bytes]) -> _Rows:
    def trimmed(left: int) -> Iterator[bytes]:
        for piece in pieces:
            yield piece[: max(0, left)]
            left -= len(piece)
        yield b"\n"

    return (size - 1, trimmed(size - 2)) if size else (0, [])


def _file(
    classifier: Classifier, provenance: Provenance, rows: dict[str, _Rows]
) -> Iterator[bytes]:
    calibration, messages, sorter = classifier.calibration, classifier.messages, classifier.sorter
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
        "parameters": classifier.model.parameters(),
        "columns": _COLUMNS,
    }
    more: dict[str, dict[str, Any]] = {}
    if classifier.senders:
        more["senders"] = {"parameters": classifier.senders.parameters(), "columns": _BY_SENDER}
    if sorter:
        more["sorting"] = {
            "messages": {name: n for name, n in sorted(sorter.messages.items()) if n},
            "confidence": {"slope": sorter.slope, "sure_above": sorter.sure_above},
            "parameters": sorter.model.parameters(),
            "columns": _SORTING_COLUMNS,
        }
    yield from _part(header, *rows.get("", (0, [])))
    closing = b""
    for name, header in more.items():
        yield closing + beginning_of(name)
        yield from _part(header, *rows.get(name, (0, [])))
        closing = b"}"
    yield closing + ROWS_END


def _part(header: dict[str, Any], size: int, rows: Iterable[bytes]) -> Iterator[bytes]:
    text = json.dumps(header | {"table_bytes": size}, indent=1, ensure_ascii=False)
    yield text.removesuffix("\n}").encode(errors="backslashreplace") + b"," + ROWS_BEGIN
    yield from rows

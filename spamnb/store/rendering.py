"""A classifier as the text of model.json, which `table` reads."""

import json

from spamnb.models.base import CLASSES
from spamnb.models.calibration import probability
from spamnb.models.classifier import Classifier
from spamnb.store._render import render_rows
from spamnb.store.table import FORMAT, ROWS_BEGIN, ROWS_END, Provenance

_COLUMNS = ["count in ham", "count in spam", "P(token | ham)", "P(token | spam)"]


def render(classifier: Classifier, provenance: Provenance) -> list[bytes]:
    """The whole file, in pieces."""
    model, calibration, messages = classifier.model, classifier.calibration, classifier.messages
    rows = render_rows(*counted) if (counted := model.rows()) else []
    settings = classifier.settings._asdict()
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
        "table_bytes": sum(map(len, rows)),
    }
    head = json.dumps(header, indent=1, ensure_ascii=False).removesuffix("\n}") + ","
    return [head.encode(errors="backslashreplace"), ROWS_BEGIN, *rows, ROWS_END]

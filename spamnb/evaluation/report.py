"""An evaluation as one HTML page that needs nothing else. Text from mail goes through `as_text`."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from spamnb import __version__
from spamnb.evaluation import metrics, plots
from spamnb.evaluation.curves import Curve
from spamnb.evaluation.metrics import VERDICTS, measure, worst_mistakes
from spamnb.evaluation.protocols import Trial
from spamnb.evaluation.stylesheet import STYLESHEET
from spamnb.models.base import CLASSES

_SOURCES_NAMED = 4
# What each protocol does, and where its learning curve comes from.
_AS_IT_WENT = "Each point is a stretch of the run, so it also shows how the mail changed."
_PROTOCOLS = {
    "online": ("Each message was scored and then learned, from an empty model.", _AS_IT_WENT),
    "batches": ("Each batch was scored by a model of the batches before it.", _AS_IT_WENT),
    "holdout": (
        "The second half was scored by a model of the first.",
        "Models of growing shares of the first half, each tested on the second.",
    ),
    "saved": ("Every message was scored by a saved model, which learned none meanwhile.", ""),
    "kfold": (
        "Each fold was scored by a model of the other folds.",
        "Models of growing shares of two thirds of the messages, each tested on the rest.",
    ),
}
_ROC = "Every possible threshold; lower left is better. The dot is the one in use."
_SCORES = "Dashed lines are the thresholds (their medians, where several models were fitted)."
_CALIBRATION = "Honest probabilities lie on the diagonal. A larger dot stands for more messages."
_MISTAKES = (
    "The ham that looked most like spam, then the reverse, with the terms that weighed most toward "
    '<b class="spam">spam (+)</b> or <b class="ham">ham (−)</b>. Some may be mislabelled.'
)


def page(
    protocol: str,
    sources: Sequence[str],
    trials: Mapping[str, Sequence[Trial]],
    curves: Mapping[str, Curve],
) -> str:
    """`trials` and their learning `curves` are by kind; all kinds were tested on the same mail."""
    results = {kind: measure(tested) for kind, tested in trials.items()}
    method, learning = _PROTOCOLS[protocol]
    first, *others = results.values()
    if "classes" in first:
        cards = [each for kind, result in results.items() for each in _class_cards(kind, result)]
        tested = (
            f"{sum(first['messages'].values()):,} messages in {len(first['classes']):,} classes"
        )
    else:
        cards = [
            *([_comparison(results)] if others else _headline(first)),
            card("ROC", _ROC, plots.roc_chart(trials)),
            *([card("Learning curve", learning, plots.learning_chart(curves))] if curves else []),
            card("Calibration", _CALIBRATION, plots.calibration_chart(trials)),
            *(card(f"Scores: {kind}", _SCORES, plots.score_chart(trials[kind])) for kind in trials),
            card("Worst mistakes", _MISTAKES, _mistakes(trials), wide=True),
        ]
        tested = " and ".join(f"{count:,} {label}" for label, count in first["messages"].items())
    named = ", ".join(map(as_text, sources[:_SOURCES_NAMED]))
    if len(sources) > _SOURCES_NAMED:
        named += f" and {len(sources) - _SOURCES_NAMED:,} more"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>spamnb evaluation: {protocol}</title>
<style>{STYLESHEET}</style>
</head>
<body>
<header>
<h1>spamnb evaluation</h1>
<p>Tested {tested} from {named}.</p>
<p>Protocol: <b>{protocol}</b>. {method}</p>
</header>
<main>{"".join(cards)}</main>
<footer><p><small>spamnb {__version__}. This page quotes your mail.</small></p></footer>
</body>
</html>
"""


def as_text(text: str) -> str:
    """Text that can neither be markup nor, by its writing direction, reorder what is around it."""
    visible = "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text.split()))
    return f"<bdi>{escape(visible)}</bdi>"


def card(title: str, caption: str, content: str, wide: bool = False) -> str:
    opening = '<section class="wide">' if wide else "<section>"
    return f"\n{opening}<h2>{title}</h2><p>{caption}</p>{content}</section>"


def _figures(result: dict[str, Any]) -> dict[str, str]:
    shares = {
        "ham lost": result["ham_lost"],
        "spam caught": result["recall"],
        "unsure": result["unsure"],
        "accuracy": result["accuracy"],
        "precision": result["precision"],
    }
    error = result["one_minus_auc_percent"]
    return _percentages(shares) | {"(1-AUC)%": "–" if error is None else f"{error:.3f}"}


def _percentages(shares: dict[str, float | None]) -> dict[str, str]:
    return {name: "–" if share is None else f"{share:.2%}" for name, share in shares.items()}


def _tiles(figures: dict[str, str]) -> str:
    tiles = (f"<div><dt>{name}</dt><dd>{figure}</dd></div>" for name, figure in figures.items())
    return f"<dl>{''.join(tiles)}</dl>"


def _headline(result: dict[str, Any]) -> list[str]:
    rows = {label: [_cell(result, label, verdict) for verdict in VERDICTS] for label in CLASSES}
    matrix = grid([f"called {verdict}" for verdict in VERDICTS], rows)
    caption = "Accuracy goes by the sign of the score, so it leaves nothing unsure."
    return [
        card("Figures", caption, _tiles(_figures(result))),
        card("Confusion matrix", "What each message was, and what it was called.", matrix),
    ]


def _class_cards(kind: str, result: dict[str, Any]) -> list[str]:
    tiles, names = _tiles(_percentages(metrics.class_figures(result))), result["classes"]
    by_class = {
        as_text(name): [f"<td>{cell}</td>" for cell in cells]
        for name, cells in metrics.class_rows(result).items()
    }
    rows = {as_text(name): [_cell(result, name, other) for other in names] for name in names}
    matrix = f'<div style="overflow-x: auto">{grid(list(rows), rows)}</div>'
    return [
        card(f"Figures: {kind}", "Accuracy goes by the likeliest class.", tiles),
        card(
            "Classes", "The macro means are of these rows.", grid(metrics.CLASS_COLUMNS, by_class)
        ),
        card("Confusion matrix", "What each was (row), and was called (column).", matrix, True),
    ]


def _comparison(results: dict[str, dict[str, Any]]) -> str:
    columns = [_figures(result) for result in results.values()]
    rows = {name: [f"<td>{column[name]}</td>" for column in columns] for name in columns[0]}
    for label in CLASSES:
        for verdict in VERDICTS:
            rows[f"{label} called {verdict}"] = [_cell(r, label, verdict) for r in results.values()]
    caption = "Every kind learned and scored the same messages."
    return card("Figures and confusion matrix", caption, grid(list(results), rows), wide=True)


def _cell(result: dict[str, Any], label: str, verdict: str) -> str:
    count = result["confusion"][label][verdict]
    mark = {label: "right", "unsure": "unsure"}.get(verdict, "wrong")
    return f'<td class="{mark}">{count:,}</td>' if count else "<td>0</td>"


def grid(columns: list[str], rows: dict[str, list[str]]) -> str:
    header = "".join(f"<th>{name}</th>" for name in ["", *columns])
    body = "".join(f"<tr><th>{name}</th>{''.join(cells)}</tr>" for name, cells in rows.items())
    return f"<table><tr>{header}</tr>{body}</table>"


def _mistakes(trials: Mapping[str, Sequence[Trial]]) -> str:
    lists = {
        kind: "".join(map(_mistake, worst_mistakes(tested)))
        or "<p>No score had the wrong sign.</p>"
        for kind, tested in trials.items()
    }
    if len(lists) == 1:
        return "".join(lists.values())
    return "".join(
        f"<details{'' if place else ' open'}><summary>{kind}</summary>{lists[kind]}</details>"
        for place, kind in enumerate(lists)
    )


def _mistake(trial: Trial) -> str:
    example, verdict = trial.example, trial.verdict
    terms = "".join(
        f'<li class="{CLASSES[weight > 0]}">{as_text(name)} <b>{weight:+.2f}</b></li>'
        for name, weight in trial.evidence
    )
    # A row of a sheet has no subject.
    title, source = (example.subject, example.name) if example.subject else (example.name, "")
    return (
        f'\n<article><div><b class="{example.label}">{example.label}</b>'
        f'<small>called <b class="{verdict.label}">{verdict.label}</b></small>'
        f"<small>log odds {verdict.log_odds:+.1f}</small></div>"
        f"<div><h3>{as_text(title)}</h3><small>{as_text(source)}</small><ul>{terms}</ul></div></article>"
    )

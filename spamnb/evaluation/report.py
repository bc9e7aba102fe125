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
_SHOWN = ("ham lost", "spam caught", "unsure", "accuracy", "precision", "(1-AUC)%")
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
    messages = first["messages"]
    if "classes" in first:
        cards = [each for kind in results for each in _headline(results[kind], f"Figures: {kind}")]
        tested = f"{sum(messages.values()):,} messages in {len(messages):,} classes"
    else:
        cards = [
            *([_comparison(results)] if others else _headline(first)),
            _card("ROC", _ROC, plots.roc_chart(trials)),
            *([_card("Learning curve", learning, plots.learning_chart(curves))] if curves else []),
            _card("Calibration", _CALIBRATION, plots.calibration_chart(trials)),
            *(_card(f"Scores: {k}", _SCORES, plots.score_chart(trials[k])) for k in trials),
            _card("Worst mistakes", _MISTAKES, _mistakes(trials), wide=True),
        ]
        tested = " and ".join(f"{count:,} {label}" for label, count in messages.items())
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


def _card(title: str, caption: str, content: str, wide: bool = False) -> str:
    opening = '<section class="wide">' if wide else "<section>"
    return f"\n{opening}<h2>{title}</h2><p>{caption}</p>{content}</section>"


def _figures(result: dict[str, Any]) -> dict[str, str]:
    figures = metrics.figures(result, "–")
    if "classes" in result:
        return figures
    return {name: figures[name.replace("spam caught", "recall")] for name in _SHOWN}


def _headline(result: dict[str, Any], title: str = "Figures") -> list[str]:
    tiles = (f"<div><dt>{name}</dt><dd>{n}</dd></div>" for name, n in _figures(result).items())
    confusion, has_classes = result["confusion"], "classes" in result
    columns = list(next(iter(confusion.values())))
    rows = {as_text(name): [_cell(result, name, other) for other in columns] for name in confusion}
    matrix = _grid([f"called {as_text(name)}" for name in columns], rows)
    caption = "Accuracy goes by the likeliest class, so it leaves nothing unsure."
    cards = [_card(title, caption, f"<dl>{''.join(tiles)}</dl>")]
    if has_classes:
        by_class = metrics.class_rows(result).items()
        rows = {as_text(name): [f"<td>{cell}</td>" for cell in row] for name, row in by_class}
        table = _grid(metrics.CLASS_COLUMNS, rows)
        cards.append(_card("Classes", "The macro means are those of these rows.", table))
    caption = "What each message was, and what it was called."
    return [*cards, _card("Confusion matrix", caption, matrix, wide=has_classes)]


def _comparison(results: dict[str, dict[str, Any]]) -> str:
    columns = [_figures(result) for result in results.values()]
    rows = {name: [f"<td>{column[name]}</td>" for column in columns] for name in columns[0]}
    for label in CLASSES:
        for verdict in VERDICTS:
            rows[f"{label} called {verdict}"] = [_cell(r, label, verdict) for r in results.values()]
    caption = "Every kind learned and scored the same messages."
    return _card("Figures and confusion matrix", caption, _grid(list(results), rows), wide=True)


def _cell(result: dict[str, Any], label: str, verdict: str) -> str:
    count = result["confusion"][label][verdict]
    mark = {label: "right", "unsure": "unsure"}.get(verdict, "wrong")
    return f'<td class="{mark}">{count:,}</td>' if count else "<td>0</td>"


def _grid(columns: list[str], rows: dict[str, list[str]]) -> str:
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

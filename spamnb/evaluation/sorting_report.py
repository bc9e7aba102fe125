"""An evaluation of more than two classes as one HTML page."""

from collections.abc import Mapping, Sequence
from typing import Any

from spamnb.evaluation.report import as_text, card, framed, grid
from spamnb.evaluation.sorting import headline


def page(protocol: str, sources: Sequence[str], results: Mapping[str, dict[str, Any]]) -> str:
    """`results` are by kind."""
    cards = [each for kind, result in results.items() for each in _cards(kind, result)]
    messages = next(iter(results.values()))["messages"]
    tested = f"{sum(messages.values()):,} messages in {len(messages):,} classes"
    return framed(protocol, sources, tested, cards)


def _cards(kind: str, result: dict[str, Any]) -> list[str]:
    tiles = "".join(
        f"<div><dt>{name}</dt><dd>{'–' if share is None else f'{share:.2%}'}</dd></div>"
        for name, share in headline(result).items()
    )
    by_class = {
        as_text(name): [
            f"<td>{result['messages'][name]:,}</td>",
            *(f"<td>{share:.2%}</td>" for share in figures.values()),
        ]
        for name, figures in result["classes"].items()
    }
    confusion = {
        as_text(name): [
            f'<td class="{"right" if other == name else "wrong"}">{n:,}</td>' if n else "<td>0</td>"
            for other, n in row.items()
        ]
        for name, row in result["confusion"].items()
    }
    columns = ["messages", "precision", "recall", "F1"]
    matrix = f'<div style="overflow-x: auto">{grid(list(confusion), confusion)}</div>'
    return [
        card(f"Figures: {kind}", "Accuracy goes by the likeliest class.", f"<dl>{tiles}</dl>"),
        card("Classes", "The macro means are those of these rows.", grid(columns, by_class)),
        card("Confusion matrix", "What each was (row), and was called (column).", matrix, True),
    ]

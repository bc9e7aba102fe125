"""What `eval` found of more than two classes."""

import json
from collections.abc import Sequence
from typing import Any

from spamnb.cli.output import percent, plain, print_grid, verdict_json
from spamnb.evaluation.protocols import Trial
from spamnb.evaluation.sorting import class_of, headline, measure
from spamnb.store.files import write_private

# With more classes than this, the confusion matrix is listed by its cells.
_MOST_COLUMNS = 8


def publish(
    protocol: str,
    sources: Sequence[str],
    trials: dict[str, list[Trial]],
    as_json: bool,
    scores: str | None,
    report: str | None,
) -> None:
    results = {kind: measure(tested) for kind, tested in trials.items()}
    first, *others = results
    if scores:
        lines = (
            verdict_json(e.name, verdict, label=class_of(e), kind=kind if others else None) + "\n"
            for kind in trials
            for e, verdict, *_ in trials[kind]
        )
        write_private(scores, "".join(lines))
    if as_json:
        whole = {"protocol": protocol, "kind": first, **results[first]}
        print(json.dumps(whole | ({"kinds": results} if others else {})))
    else:
        messages = results[first]["messages"]
        print(f"{protocol}: tested {sum(messages.values()):,} in {len(messages):,} classes\n")
        if not others:
            _print_classes(results[first])
        columns = [headline(result) for result in results.values()]
        print_grid([""], results, ([n, *(percent(c[n]) for c in columns)] for n in columns[0]))
    if report:
        from spamnb.evaluation.sorting_report import page

        write_private(report, page(protocol, sources, results))


def _print_classes(result: dict[str, Any]) -> None:
    confusion = result["confusion"]
    if len(confusion) <= _MOST_COLUMNS:
        rows = [[name, *(f"{n:,}" for n in row.values())] for name, row in confusion.items()]
        print_grid([""], [f"called {plain(name)}" for name in confusion], rows)
    else:
        rows = [[a, b, f"{n:,}"] for a, row in confusion.items() for b, n in row.items() if n]
        print_grid(["class", "called"], ["messages"], rows)
    print()
    rows = [
        [name, f"{result['messages'][name]:,}", *map(percent, figures.values())]
        for name, figures in result["classes"].items()
    ]
    print_grid([""], ["messages", "precision", "recall", "F1"], rows)
    print()

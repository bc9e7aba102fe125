"""What `eval` found, as JSON, as tables and as a file of scores."""

import json

from spamnb.cli.output import classes, plain, print_grid, verdict_json
from spamnb.evaluation import metrics
from spamnb.evaluation.protocols import Trial
from spamnb.store.files import write_private

# With more classes than this, the confusion matrix is listed by its cells.
_MOST_COLUMNS = 8


def publish(
    protocol: str, trials: dict[str, list[Trial]], as_json: bool, scores: str | None
) -> None:
    """`trials` are by kind."""
    results = {kind: metrics.measure(tested) for kind, tested in trials.items()}
    first, *others = trials
    result, worst = results[first], metrics.worst_mistakes(trials[first])
    if scores:
        lines = (_score_line(t, kind if others else None) for kind in trials for t in trials[kind])
        write_private(scores, "".join(lines))
    if as_json:
        whole = {"protocol": protocol, "kind": first, **result}
        if "classes" not in result:
            whole["worst_mistakes"] = [json.loads(_score_line(trial, None)) for trial in worst]
        print(json.dumps(whole | ({"kinds": results} if others else {})))
        return
    messages, has_classes = result["messages"], "classes" in result
    in_classes = f"{sum(messages.values()):,} in {len(messages):,} classes"
    print(f"{protocol}: tested {in_classes if has_classes else classes(messages)}\n")
    if not others:
        _print_confusion(result["confusion"])
    if has_classes and not others:
        rows = ([name, *cells] for name, cells in metrics.class_rows(result).items())
        print_grid([""], metrics.CLASS_COLUMNS, rows)
        print()
    columns = [metrics.figures(each, "-") for each in results.values()]
    print_grid([""], results, ([name, *(c[name] for c in columns)] for name in columns[0]))
    print()
    if not (has_classes or others):
        _print_outcome(result["confusion"])
        _print_mistakes(worst)


def _score_line(trial: Trial, kind: str | None) -> str:
    example = trial.example
    return verdict_json(example.name, trial.verdict, label=example.truth, kind=kind) + "\n"


def _print_confusion(confusion: dict[str, dict[str, int]]) -> None:
    if len(confusion) <= _MOST_COLUMNS:
        rows = [[name, *(f"{n:,}" for n in row.values())] for name, row in confusion.items()]
        print_grid([""], [f"called {plain(name)}" for name in confusion[rows[0][0]]], rows)
    else:
        rows = [[a, b, f"{n:,}"] for a, row in confusion.items() for b, n in row.items() if n]
        print_grid(["class", "called"], ["messages"], rows)
    print()


def _print_outcome(confusion: dict[str, dict[str, int]]) -> None:
    """In the terms of someone who files only the verdict spam."""
    ham, spam = confusion["ham"], confusion["spam"]
    missed, total = spam["ham"] + spam["unsure"], sum(spam.values())
    share = f" ({missed / total:.1%}; {spam['unsure']:,} of them as unsure)" if missed else ""
    print(f"{missed:,} of {total:,} spam would reach the inbox{share}.")
    print(f"{ham['spam']:,} of {sum(ham.values()):,} ham would go to Junk.")


def _print_mistakes(mistakes: list[Trial]) -> None:
    if mistakes:
        print("\nWorst mistakes (label, log odds, source, subject):")
    for example, verdict, *_ in mistakes:
        subject = plain(" ".join(example.subject.split())[:60])
        print(f"  {example.label:4} {verdict.log_odds:+6.1f}  {plain(example.name)}  {subject}")

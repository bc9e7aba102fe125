"""What `eval` found, as JSON, as tables and as a file of scores."""

import json
from typing import Any

from spamnb.cli.output import (
    classes,
    percent,
    plain,
    print_grid,
    verdict_json,
)
from spamnb.evaluation.metrics import VERDICTS, measure, worst_mistakes
from spamnb.evaluation.protocols import Trial
from spamnb.models.base import CLASSES
from spamnb.store.files import write_private


def publish(
    protocol: str, trials: dict[str, list[Trial]], as_json: bool, scores: str | None
) -> None:
    if scores:
        lines = (
            _score_line(trial, kind if len(trials) > 1 else None) + "\n"
            for kind in trials
            for trial in trials[kind]
        )
        write_private(scores, "".join(lines))
    _print_results(protocol, trials, as_json)


def _print_results(protocol: str, trials: dict[str, list[Trial]], as_json: bool) -> None:
    results = {kind: measure(trials[kind]) for kind in trials}
    first = next(iter(trials))
    if as_json:
        worst = [json.loads(_score_line(trial, None)) for trial in worst_mistakes(trials[first])]
        whole = {"protocol": protocol, "kind": first, **results[first], "worst_mistakes": worst}
        print(json.dumps(whole | ({"kinds": results} if len(results) > 1 else {})))
        return
    print(f"{protocol}: tested {classes(results[first]['messages'])}\n")
    if len(results) > 1:
        _print_figures(results)
    else:
        _print_confusion(results[first]["confusion"])
        _print_figures(results)
        _print_outcome(results[first]["confusion"])
        _print_mistakes(worst_mistakes(trials[first]))


def _score_line(trial: Trial, kind: str | None) -> str:
    return verdict_json(trial.example.name, trial.verdict, label=trial.example.label, kind=kind)


def _print_confusion(confusion: dict[str, dict[str, int]]) -> None:
    rows = [[label, *(f"{confusion[label][v]:,}" for v in VERDICTS)] for label in CLASSES]
    print_grid([""], [f"called {verdict}" for verdict in VERDICTS], rows)
    print()


def _print_figures(results: dict[str, dict[str, Any]]) -> None:
    def figures(result: dict[str, Any]) -> dict[str, str]:
        error, missed = result["one_minus_auc_percent"], result["spam_missed_at_ham_lost"]
        return {
            "accuracy": percent(result["accuracy"]),
            "precision": percent(result["precision"]),
            "recall": percent(result["recall"]),
            "F1": percent(result["f1"]),
            "ham lost": percent(result["ham_lost"]),
            "(1-AUC)%": "-" if error is None else f"{error:.3f}",
            "spam missed at 0.1% ham lost": percent(missed["0.001"]),
            "spam missed at 1% ham lost": percent(missed["0.01"]),
        }

    columns = [figures(result) for result in results.values()]
    print_grid([""], results, ([name, *(c[name] for c in columns)] for name in columns[0]))
    print()


def _print_outcome(confusion: dict[str, dict[str, int]]) -> None:
    """In the terms of someone who files only the verdict spam."""
    ham, spam = (confusion[label] for label in CLASSES)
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

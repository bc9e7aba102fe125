"""spamnb eval"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.output import (
    classes,
    percent,
    plain,
    print_grid,
    report_skipped,
    verdict_json,
    with_progress,
)
from spamnb.cli.overwriting import refuse_to_overwrite
from spamnb.errors import UnavailableError
from spamnb.evaluation import protocols
from spamnb.evaluation.examples import read_examples
from spamnb.evaluation.metrics import VERDICTS, measure, worst_mistakes
from spamnb.evaluation.protocols import Trial
from spamnb.models.base import CLASSES
from spamnb.models.kinds import KINDS, TOKEN_KINDS
from spamnb.settings import choose_settings
from spamnb.store.files import write_private


@click.command("eval", cls=options.SourcesCommand)
@options.sources
@click.option(
    "--protocol",
    type=click.Choice(["online", "kfold", "holdout", "batches"]),
    default="kfold",
    show_default=True,
)
@click.option("--folds", type=click.IntRange(2), default=10, metavar="N", show_default=True)
@click.option("--seed", type=int, default=0, metavar="N", help="Deals the folds.")
@click.option("--batch-size", type=click.IntRange(1), default=100, metavar="N", show_default=True)
@click.option(
    "--kind",
    "kinds",
    type=click.Choice([*KINDS, "all"]),
    multiple=True,
    help="Repeat it to compare kinds on the same folds. [default: multinomial]",
)
@options.settings
@options.as_json
@click.option("--scores", type=options.ANY_PATH, metavar="FILE", help="Write every score.")
@click.option("--report", type=options.ANY_PATH, metavar="FILE", help="Write a page of charts.")
@options.quiet
def command(
    protocol: str,
    folds: int,
    seed: int,
    batch_size: int,
    kinds: tuple[str, ...],
    as_json: bool,
    scores: str | None,
    report: str | None,
    quiet: bool,
    **given: Any,
) -> None:
    """Measure accuracy on labelled mail. Your model is not touched.

    \b
    online   score each message, then learn it, from an empty model
    kfold    score each fold with a model of the other folds
    holdout  learn the first half, score the second
    batches  score each batch with a model of the batches before it

    \b
    Examples:
      spamnb eval --ham ~/Maildir --spam ~/Maildir/.Junk
      spamnb eval --labelled corpus/index --protocol online --scores scores.jsonl
      spamnb eval --table spambase.data --kind all --report report.html
    """
    sources = options.take_sources(given)
    refuse_to_overwrite(sources, scores=scores, report=report)
    if report and not find_spec("matplotlib"):
        raise UnavailableError(
            "--report needs matplotlib; in spamnb's source folder, run: pip install '.[report]'"
        )
    if "all" in kinds:
        kinds = tuple(kind for kind in KINDS if not (sources.sheet and kind in TOKEN_KINDS))
    rivals = [choose_settings(sources, kind=k, **given) for k in dict.fromkeys(kinds or [None])]
    fullest = max(rivals, key=lambda settings: settings.kind not in TOKEN_KINDS)
    watch = partial(with_progress, doing="Reading", quiet=quiet)
    examples = read_examples(sources, fullest, watch, partial(report_skipped, quiet=True))
    if sources.by_label["ham"] or sources.by_label["spam"] or sources.sheet:
        examples = protocols.mix(examples)
    runners: dict[str, Callable[..., Iterator[Trial]]] = {
        "online": protocols.online,
        "kfold": partial(protocols.kfold, folds=folds, seed=seed),
        "holdout": protocols.holdout,
        "batches": partial(protocols.batches, size=batch_size),
    }
    untested = {"holdout": len(examples) // 2, "batches": batch_size}.get(protocol, 0)
    place = {id(example): index for index, example in enumerate(examples)}
    trials = {}
    for settings in rivals:
        running = runners[protocol](examples, settings, explain=bool(report))
        watched = with_progress(
            running, f"Testing {settings.kind}", quiet, len(examples) - untested
        )
        trials[settings.kind] = sorted(watched, key=lambda trial: place[id(trial.example)])

    if scores:
        lines = (
            _score_line(trial, kind if len(trials) > 1 else None) + "\n"
            for kind in trials
            for trial in trials[kind]
        )
        write_private(scores, "".join(lines))
    _print_results(protocol, trials, as_json)
    if report:
        from spamnb.evaluation.curves import learning_curve
        from spamnb.evaluation.report import page

        curves = {s.kind: learning_curve(protocol, examples, s, trials[s.kind]) for s in rivals}
        write_private(report, page(protocol, sources.names, trials, curves))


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

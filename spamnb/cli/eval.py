"""spamnb eval"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import click
from click.core import ParameterSource

from spamnb.cli import class_figures, options
from spamnb.cli.figures import publish
from spamnb.cli.output import (
    complain,
    report_skipped,
    with_progress,
)
from spamnb.cli.overwriting import refuse_to_overwrite
from spamnb.errors import UnavailableError, UsageError
from spamnb.evaluation import protocols, saved, sorting
from spamnb.evaluation.examples import has_classes, read_examples
from spamnb.evaluation.protocols import Trial
from spamnb.models.kinds import KINDS, TOKEN_KINDS
from spamnb.settings import choose_settings
from spamnb.store.files import write_private
from spamnb.store.location import locate
from spamnb.store.privileges import become_user

# These say how to build the models that are tested.
_BUILDING = ("protocol", "folds", "seed", "batch_size", "kinds")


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
@click.option(
    "--model", type=options.ANY_PATH, metavar="FILE", help="Test this model, and build none."
)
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
    model: str | None,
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
      spamnb eval --model model.json --labelled test.csv
      spamnb eval --table spambase.data --kind all --report report.html
    """
    location = become_user(locate(model)) if model else None
    sources = options.take_sources(given)
    refuse_to_overwrite(sources, scores=scores, report=report)
    if report and not find_spec("matplotlib"):
        raise UnavailableError(
            "--report needs matplotlib; in spamnb's source folder, run: pip install '.[report]'"
        )
    progress = partial(with_progress, doing="Reading", quiet=quiet)
    if location:
        _refuse_with_model([*_BUILDING, *given])
        classifier, sorter = saved.load_for(location, sources)
        settings = classifier.settings
        examples = read_examples(sources, settings, progress, partial(report_skipped, quiet=True))
        if learned := saved.already_learned(location, examples):
            complain(
                f"the model has learned {learned:,} of these {len(examples):,} messages, "
                "so the figures flatter it"
            )
        tested = {settings.kind: list(protocols.saved(classifier, examples, bool(report)))}
        if sorter and has_classes(examples):
            examples = sorting.spelled_alike(examples, sorter.messages)
            tested = {
                settings.kind: list(
                    sorting.sorted_by(sorter, protocols.saved(classifier, examples, False))
                )
            }
            class_figures.publish("saved", sources.names, tested, as_json, scores, report)
            return
        publish("saved", tested, as_json, scores)
        if report:
            from spamnb.evaluation.report import page

            write_private(report, page("saved", sources.names, tested, {}))
        return
    if "all" in kinds:
        kinds = tuple(kind for kind in KINDS if not (sources.sheet and kind in TOKEN_KINDS))
    rivals = [choose_settings(sources, kind=k, **given) for k in dict.fromkeys(kinds or [None])]
    fullest = max(rivals, key=lambda settings: settings.kind not in TOKEN_KINDS)
    examples = read_examples(sources, fullest, progress, partial(report_skipped, quiet=True))
    is_unordered = bool(sources.by_label["ham"] or sources.by_label["spam"] or sources.sheet)
    if has_classes(examples):
        examples = sorting.spelled_alike(examples)
        examples = sorting.mix(examples) if is_unordered else examples
        splits = list(sorting.splits(protocol, examples, folds, seed, batch_size))
        tested = {
            s.kind: list(with_progress(sorting.run(splits, s), f"Testing {s.kind}", quiet))
            for s in rivals
        }
        class_figures.publish(protocol, sources.names, tested, as_json, scores, report)
        return
    if is_unordered:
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

    publish(protocol, trials, as_json, scores)
    if report:
        from spamnb.evaluation.curves import learning_curve
        from spamnb.evaluation.report import page

        curves = {s.kind: learning_curve(protocol, examples, s, trials[s.kind]) for s in rivals}
        write_private(report, page(protocol, sources.names, trials, curves))


def _refuse_with_model(names: list[str]) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") == ParameterSource.COMMANDLINE
        if is_given and option.name in names:
            raise UsageError(f"--model tests a model as it is, so it cannot take {option.opts[0]}")

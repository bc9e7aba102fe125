"""spamnb eval"""

from functools import partial
from importlib.util import find_spec
from typing import Any

import click
from click.core import ParameterSource

from spamnb.cli import options
from spamnb.cli.figures import publish
from spamnb.cli.output import complain, report_skipped, with_progress
from spamnb.cli.overwriting import refuse_to_overwrite
from spamnb.errors import DataError, UsageError, missing_extra
from spamnb.evaluation import protocols, saved
from spamnb.evaluation.curves import learning_curve
from spamnb.evaluation.examples import read_examples
from spamnb.models.kinds import KINDS, TOKEN_KINDS
from spamnb.settings import choose_settings
from spamnb.store.files import write_private
from spamnb.store.location import locate, with_ledger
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
    location = with_ledger(become_user(locate(model))) if model else None
    sources = options.take_sources(given)
    refuse_to_overwrite(sources, scores=scores, report=report)
    if report and not find_spec("matplotlib"):
        raise missing_extra("--report needs matplotlib", "matplotlib")
    progress = partial(with_progress, doing="Reading", quiet=quiet)
    read = partial(read_examples, progress=progress, report=partial(report_skipped, quiet=True))
    if location:
        _refuse_with_model([*_BUILDING, *given])
        protocol, classifier, compared = "saved", saved.load_for(location, sources), []
        classes = classifier.sorter.messages if classifier.sorter else ()
        examples = read(sources, classifier.settings, classes=classes)
        if learned := saved.already_learned(location, examples):
            complain(
                f"the model has learned {learned:,} of these {len(examples):,} messages, "
                "so the figures flatter it"
            )
        tested = list(protocols.scored(classifier, examples, bool(report)))
        trials = {classifier.settings.kind: tested}
    else:
        if "all" in kinds:
            kinds = tuple(kind for kind in KINDS if not (sources.sheet and kind in TOKEN_KINDS))
        compared = [
            choose_settings(sources, kind=k, **given) for k in dict.fromkeys(kinds or [None])
        ]
        # The cases of a kind that has attributes serve the others too.
        examples = read(sources, max(compared, key=lambda each: each.kind not in TOKEN_KINDS))
        if sources.by_label["ham"] or sources.by_label["spam"] or sources.sheet:
            examples = protocols.mix(examples)
        untested = {"holdout": len(examples) // 2, "batches": batch_size}.get(protocol, 0)
        place, trials = {id(example): index for index, example in enumerate(examples)}, {}
        for each in compared:
            running = protocols.run(protocol, examples, each, bool(report), folds, seed, batch_size)
            shown = with_progress(running, f"Testing {each.kind}", quiet, len(examples) - untested)
            trials[each.kind] = sorted(shown, key=lambda trial: place[id(trial.example)])
        if not all(trials.values()):
            raise DataError(f"{len(examples)} messages are too few to learn some and test others")

    publish(protocol, trials, as_json, scores)
    if report:
        from spamnb.evaluation.report import page

        compared = [] if examples[0].class_name else compared
        curves = {s.kind: learning_curve(protocol, examples, s, trials[s.kind]) for s in compared}
        write_private(report, page(protocol, sources.names, trials, curves))


def _refuse_with_model(names: list[str]) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") == ParameterSource.COMMANDLINE
        if is_given and option.name in names:
            raise UsageError(f"--model tests a model as it is, so it cannot take {option.opts[0]}")

"""spamnb update"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.output import classes, complain, plain, report_skipped, with_progress
from spamnb.errors import UsageError
from spamnb.learn.catch_up import fetch
from spamnb.learn.intake import AWAITING_REVIEW
from spamnb.learn.plan import IN_BOTH
from spamnb.learn.queued import learn_queue
from spamnb.learn.runs import Outcome, rename_class, update
from spamnb.learn.spawn_learner import enqueue
from spamnb.models.base import CLASSES
from spamnb.store.location import Location

_MOST_FOLDERS = 10


@click.command("update", cls=options.SourcesCommand)
@options.account
@options.sources
@options.sent
@options.paths("--forget", "Messages to forget.")
@click.option(
    "--rename-class", "renamed", nargs=2, metavar="OLD NEW", help="To ham, that drops the class."
)
@click.option("--purge", is_flag=True, help="With --forget: from the undo history too, for good.")
@click.option("-n", "--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--queue", is_flag=True, help="With --ham - or --spam -: return at once, learn soon.")
@options.unreviewed
@options.ham_loss
@options.ageing
@options.model
@options.quiet
def command(
    location: Location, purge: bool, dry_run: bool, queue: bool, quiet: bool, **given: Any
) -> None:
    """Learn more, correct a mistake, or forget.

    The same message twice changes nothing; under the other label, it moves.

    \b
    Examples:
      spamnb update --spam missed.eml
      spamnb update --ham - < wrongly-junked.eml
      spamnb update --quiet --account ~/Maildir
      spamnb update --queue --spam - < moved-to-junk.eml
      spamnb update --forget private.eml --purge
    """
    new_settings = options.chosen(
        {k: given.pop(k) for k in ("ham_loss", "keep_days", "keep_at_least")}
    )
    renamed = given.pop("renamed")
    sources = options.take_sources(given, required=not (new_settings or queue or renamed))
    if renamed and (sources.names or new_settings or queue or purge):
        raise UsageError("--rename-class cannot be mixed with other changes; run two commands")
    if queue:
        labels = [label for label, named in sources.by_label.items() if label in CLASSES and named]
        if (
            new_settings
            or dry_run
            or purge
            or sources.has_classes
            or sources.names != ["-"] * len(labels)
        ):
            raise UsageError("--queue takes one message, as --ham - or --spam -, or else nothing")
        if labels:
            enqueue(location, labels[0])
        elif learned := learn_queue(location):
            report(learned, options.review_command(), quiet)
        else:
            fetch(location)
            if not quiet:
                print("Nothing is waiting to be learned.")
        return
    if renamed:
        outcome = rename_class(location, renamed[0], renamed[1], dry_run)
    else:
        progress = partial(with_progress, doing="Reading", quiet=quiet)
        outcome = update(location, sources, new_settings, progress, dry_run, purge)
    if dry_run:
        for step in outcome.plan.steps:
            print(step.action, step.class_name or step.label or "-", plain(step.name), sep="\t")
        print("This is a dry run; nothing has changed. For real, it would say:")
    # Even under --quiet, as it may show a wrong path; but Dovecot logs standard error as errors.
    if outcome.is_first:
        print(plain(f"Created a new model at {location.table}"))
    report(outcome, options.review_command(), quiet and not dry_run, sources.unread())
    if not quiet and not dry_run and outcome.after:
        print(f"The model has {classes(outcome.after)}.")
        if missing := [label for label, count in outcome.after.items() if not count]:
            print(f"It will call everything unsure until it has learned some {missing[0]}.")


def report(outcome: Outcome, review: str, quiet: bool, unread: Sequence[str] = ()) -> None:
    """Say what a train or update did. `review` is the command that would review its mail."""
    for notice in outcome.notices:
        complain(notice)
    if not quiet:
        summary = outcome.plan.summary() or "nothing new to learn"
        print(f"{summary[0].upper()}{summary[1:]}.")
        for reason, count in (+outcome.plan.unchanged).items():
            print(f"{reason.capitalize()}: {count:,}")
    # A sweep finds these anew every night, and cron would mail them each time.
    is_nightly = quiet and outcome.is_sweep
    report_skipped((s for s in outcome.skipped if not is_nightly or s.reason != IN_BOTH), quiet)
    if not quiet:
        _report_doubts(outcome, review, unread)


def _report_doubts(outcome: Outcome, review: str, unread: Sequence[str]) -> None:
    if unread:
        names = ", ".join(unread[:_MOST_FOLDERS])
        more = len(unread) - _MOST_FOLDERS
        names += f" and {more:,} more" if more > 0 else ""
        print(plain(f"Subfolders not read: {names}. To learn one, name it with --ham or --spam."))
    doubted = any(outcome.doubted.values())
    if doubted:
        print(f"Doubted: {classes(dict(outcome.doubted))} in all, whose labels look wrong.")
    if outcome.held_back:
        print(f"Held back: {outcome.held_back:,}, {AWAITING_REVIEW}.")
    if doubted or outcome.held_back:
        print(plain(f"See and settle them with: {review}"))

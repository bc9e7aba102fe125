"""spamnb train"""

from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.output import classes, plain, with_progress
from spamnb.cli.update import report
from spamnb.learn.runs import train
from spamnb.models.kinds import KINDS
from spamnb.settings import choose_settings
from spamnb.store.location import Location, command_for


@click.command("train", cls=options.SourcesCommand)
@options.account
@options.sources
@options.sent
@click.option("--kind", type=click.Choice(KINDS), help="[default: multinomial; --table: network]")
@options.settings
@options.ageing
@options.unreviewed
@options.model
@options.quiet
def command(location: Location, kind: str | None, quiet: bool, **given: Any) -> None:
    """Build a model from these messages alone.

    \b
    Examples:
      spamnb train --account ~/Maildir
      spamnb train --ham ~/Maildir --spam ~/Maildir/.Junk
      spamnb train --ham inbox.mbox archive/*.mbox --spam junk.mbox
      spamnb train --labelled messages.csv --model texts.json
    """
    sources = options.take_sources(given)
    settings = choose_settings(sources, kind=kind, **given)
    outcome = train(location, sources, settings, lambda read: with_progress(read, "Reading", quiet))
    report(outcome, options.review_command(), quiet, sources.unread())
    if not quiet:
        if outcome.before:
            undo = plain(command_for(location.table, "undo"))
            print(f"Replaced a model of {classes(outcome.before)}; '{undo}' brings it back.")
        print(plain(f"The {settings.kind} model is in {location.table}"))

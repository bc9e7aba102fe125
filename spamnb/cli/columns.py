"""The options that say how to read a sheet."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from spamnb.errors import UsageError

if TYPE_CHECKING:
    from spamnb.sources.sheets.choices import Choices


def options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option(
        "--label-column", metavar="NAME", help="A sheet's labels: a heading, or a number from 1."
    )(command)
    command = click.option(
        "--text-column", metavar="NAME", multiple=True, help="Its texts. Repeat it to join several."
    )(command)
    return click.option("--lines", is_flag=True, help="Each line of a file is a text.")(command)


def take(given: dict[str, Any]) -> "Choices":
    """Remove these options, and give them as one."""
    from spamnb.cli.output import complain
    from spamnb.sources.sheets.choices import Choices

    lines, texts, label = (given.pop(name) for name in ("lines", "text_column", "label_column"))
    if lines and (texts or label):
        raise UsageError("--lines reads whole lines, so it takes no column")
    if label and label in texts:
        raise UsageError(f"column {label} cannot be both the text and the label")
    if click.get_current_context().params.get("quiet"):
        return Choices(lines, texts, label)
    # A command may read a sheet twice.
    return Choices(lines, texts, label, say=cache(complain))

"""The options by which any command learns the secret of an IMAP account."""

from collections.abc import Callable
from typing import Any

import click


def _keep(_context: click.Context, option: click.Parameter, command: str | None) -> None:
    if command:
        from spamnb.sources.imap.secrets import commands

        commands[str(option.name).removesuffix("_command")] = command


def options(function: Callable[..., Any]) -> Callable[..., Any]:
    for kind, what in (("token", "an OAuth2 access token"), ("password", "the password")):
        function = click.option(
            f"--{kind}-command",
            metavar="COMMAND",
            expose_value=False,
            callback=_keep,
            help=f"For imaps://: a shell command that prints {what}.",
        )(function)
    return function

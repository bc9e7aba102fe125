"""The command line: one module a command, loaded when it is run."""

import io
import os
import sys
from importlib import import_module
from typing import Any, TextIO

import click

from spamnb import __version__
from spamnb.cli.output import complain
from spamnb.errors import SpamnbError, sentence_for, status_for

COMMANDS = (
    "setup",
    "watch",
    "moves",
    "digest",
    "allow",
    "block",
    "service",
    "train",
    "update",
    "classify",
    "eval",
    "status",
    "review",
    "undo",
    "serve",
    "sweep-dovecot",
    "repair",
    "ledger",
    "rules",
    "network",
    "tokens",
    "completion",
)
# The status of any error under --exit-code, as in bogofilter.
_ANY_ERROR = 3
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = cmd_name.replace("-", "_")
        command: click.Command = import_module(f"spamnb.cli.{module}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Left to click, a closed pipe would exit with 1, which means ham.
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            _drop(sys.stdout)
            return _PIPE_CLOSED


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="spamnb %(version)s")
def spamnb() -> None:
    """A naive Bayes spam filter.

    \b
    Examples:
      spamnb setup me@example.org
      spamnb train --ham ~/Maildir --spam ~/Maildir/.Junk
      spamnb classify --explain message.eml
      spamnb classify --filter < message.eml
    """


def run(arguments: list[str]) -> int:
    """Run a command, and turn any failure into one sentence and a status."""
    _fill_closed_streams()
    status = _status_of(arguments)
    try:
        sys.stderr.flush()
    except OSError:
        _drop(sys.stderr)
    return status


def _status_of(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return spamnb.main(arguments, prog_name="spamnb", standalone_mode=False) or 0
    except click.Abort:
        return _INTERRUPTED
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = os.EX_USAGE
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "spamnb"
        complain(f"{error.format_message().rstrip('.')} (see '{where} --help')")
        status = os.EX_USAGE
    except (SpamnbError, MemoryError, OSError) as error:
        complain(sentence_for(error))
        status = status_for(error)
        if isinstance(error, OSError):
            _drop(sys.stdout)
    except Exception as error:
        if os.environ.get("SPAMNB_DEBUG"):
            raise
        complain(f"internal error: {error!r}; set SPAMNB_DEBUG=1 to see where")
        status = os.EX_SOFTWARE
    return _ANY_ERROR if "--exit-code" in arguments else status


def _fill_closed_streams() -> None:
    """Python sets a closed stream to None, and the next file to open would take its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="backslashreplace"))  # noqa: SIM115


def _drop(stream: TextIO) -> None:
    """Keep the interpreter from failing again when it flushes on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

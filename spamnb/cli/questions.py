"""Asking the person who sets up an account."""

import sys
from typing import NamedTuple

import click

from spamnb.cli.output import plain
from spamnb.errors import UsageError


class Questions(NamedTuple):
    # With --yes: none is asked, and each gets its default.
    takes_defaults: bool

    def check_terminal(self) -> None:
        if not (self.takes_defaults or sys.stdin.isatty()):
            raise UsageError("this asks questions, so run it on a terminal, or add --yes")

    def confirm(self, question: str, default: bool) -> bool:
        return default if self.takes_defaults else click.confirm(plain(question), default)

    def consent(self, question: str, default: bool = True) -> bool:
        """For what is never done unasked."""
        return not self.takes_defaults and self.confirm(question, default)

    def text(self, question: str, default: str = "") -> str:
        if self.takes_defaults:
            return default
        return str(click.prompt(plain(question), default, show_default=bool(default))).strip()

"""The options that name more than two classes."""

from collections.abc import Callable
from typing import Any

import click


def options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option(
        "--classes", "has_classes", is_flag=True, help="Every label in a file is a class."
    )(command)
    return click.option(
        "--class",
        "classes",
        type=(str, click.Path(readable=False)),
        multiple=True,
        metavar="NAME PATH...",
        help="Mail of another class, such as Receipts.",
    )(command)


def spell_out(args: list[str]) -> list[str]:
    """Turn `--class A x y` into `--class A x --class A y`."""
    spelled_out: list[str] = []
    name, has_path = None, True
    words = iter(args)
    for word in words:
        is_option = word.startswith("-") and word != "-"
        if is_option and not has_path:
            break
        if word.partition("=")[0] == "--class":
            name, has_path = word.partition("=")[2] or next(words, ""), False
        elif name is None or is_option:
            name = None
            spelled_out.append(word)
        else:
            spelled_out += ["--class", name, word]
            has_path = True
    if not has_path:
        raise click.UsageError("--class needs a name and then a path, as in --class Receipts DIR")
    return spelled_out

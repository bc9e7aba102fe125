"""Options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from spamnb.cli import classes, columns, logins
from spamnb.errors import UsageError
from spamnb.models.base import Settings
from spamnb.store.location import Location, locate
from spamnb.store.privileges import become_user

if TYPE_CHECKING:
    from spamnb.sources import Sources

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_TAKE_MANY = ("--spam", "--ham", "--labelled", "--forget")


class SourcesCommand(click.Command):
    """Lets `--spam a b c` mean `--spam a --spam b --spam c`, since that is what a glob gives."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        option = None
        for word in classes.spell_out(args) if not ctx.resilient_parsing else args:
            if word.startswith("-") and word != "-":
                if spelled_out and spelled_out[-1] == option and not ctx.resilient_parsing:
                    raise click.UsageError(f"{option} needs a path", ctx)
                name = word.partition("=")[0]
                option = name if name in _TAKE_MANY else None
            elif option and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


class Share(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """0.005 or 0.5%."""

    name = "share"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value)
        try:
            share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            self.fail(f"{text} is not a share such as 0.005 or 0.5%", param, ctx)
        if not 0 < share < 1:
            self.fail(f"{text} is not between 0 and 1; for a percentage, write {text}%", param, ctx)
        return share


def _all_of(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


# Readers give better errors than click would; this type is here for shell completion.
ANY_PATH = click.Path(readable=False)


def paths(name: str, description: str) -> Decorator:
    return click.option(name, multiple=True, type=ANY_PATH, metavar="PATH...", help=description)


def model_option(settle: Callable[[Location], Location]) -> Decorator:
    return click.option(
        "--model",
        "location",
        type=ANY_PATH,
        metavar="FILE",
        callback=lambda _context, _option, value: settle(locate(value)),
        help="The model. [default: $SPAMNB_MODEL, else ~/.local/share/spamnb/model.json]",
    )


# Here, so that no command that takes a model can forget it.
model = model_option(become_user)
base = click.option(
    "--base",
    "base_path",
    type=ANY_PATH,
    metavar="FILE",
    help="A site's model, beneath your own. [default: $SPAMNB_BASE]",
)
rules = click.option(
    "--rules",
    "rules_path",
    type=ANY_PATH,
    metavar="FILE",
    help="Your own rules. [default: $SPAMNB_RULES, else ~/.config/spamnb/rules]",
)
quiet = click.option("-q", "--quiet", is_flag=True, help="Say nothing unless something is wrong.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
unreviewed = click.option(
    "--unreviewed", is_flag=True, help="Learn even new, unread mail that our own verdict filed."
)
ham_loss = click.option(
    "--ham-loss", type=Share(), help="The share of ham that may be called spam. [default: 0.1%]"
)
ageing = _all_of(
    click.option(
        "--keep-days",
        type=click.IntRange(1, 100_000),
        metavar="N",
        help=f"Age messages out this long after learning them. [default: {Settings().keep_days}]",
    ),
    click.option(
        "--keep-at-least",
        type=click.IntRange(1),
        metavar="N",
        help=f"But keep this many of each class. [default: {Settings().keep_at_least}]",
    ),
)
sources = _all_of(
    paths("--ham", "Good mail: messages, text files, mailboxes or folders."),
    paths("--spam", "Spam, likewise."),
    paths("--labelled", "A TREC index, a sheet of label and text, or a Gmail Takeout."),
    click.option("--spam-label", metavar="NAME", help="What a Takeout calls its spam label."),
    click.option(
        "--table", "sheet", type=ANY_PATH, metavar="FILE", help="A CSV of attributes, label last."
    ),
    classes.options,
    columns.options,
    logins.options,
)
settings = _all_of(
    click.option("--classic", is_flag=True, help="The textbook model, and nothing else."),
    click.option(
        "--alpha",
        type=click.FloatRange(0, 1e6),
        metavar="X",
        help="The Laplace correction. [default with --classic: 1]",
    ),
    click.option(
        "--tokens",
        type=click.Choice(["mail", "words", "word-set"]),
        help="The mail tokenizer; or plain words, counted or once. [default: mail; classic: words]",
    ),
    click.option(
        "--min-messages", type=click.IntRange(1), metavar="N", help="Drop tokens in fewer messages."
    ),
    click.option(
        "--top-tokens", type=click.IntRange(1), metavar="N", help="Keep the most informative only."
    ),
    click.option("--min-support", type=Share(), help="For mined association rules."),
    click.option("--min-confidence", type=Share(), help="For mined association rules."),
    ham_loss,
)


def take_sources(options: dict[str, Any], required: bool = True) -> "Sources":
    """Remove the options that name sources, and give them as one."""
    from spamnb.sources import Sources

    named = {name: options.pop(name) for name in Sources.OPTIONS if name in options}
    choices = columns.take(options)._replace(has_classes=options.pop("has_classes"))
    given = Sources(**named, choices=choices)
    if choices.has_classes and not (given.labelled or given.sheet):
        raise UsageError("--classes goes with --labelled or --table; for folders, use --class")
    if required and not given.names:
        raise UsageError("name some mail with --ham, --spam or --labelled, or a --table")
    return given


def chosen(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}

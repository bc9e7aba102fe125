"""Options that several commands share."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from spamnb.cli import logins
from spamnb.cli.output import complain, plain
from spamnb.errors import UsageError
from spamnb.models.base import Settings
from spamnb.store.location import Location, command_for, given_ledgers, locate, with_ledger
from spamnb.store.privileges import become_user

if TYPE_CHECKING:
    from spamnb.sources import Source, Sources
    from spamnb.sources.sheets.choices import Choices

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_MOST_REPEATED = 20
_TAKE_MANY = ("--spam", "--ham", "--labelled", "--forget", "--sent")


class SourcesCommand(click.Command):
    """Lets `--spam a b` mean `--spam a --spam b`, since that is what a glob gives.

    Likewise `--class NAME a b` means `--class NAME a --class NAME b`.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        # The words to put before each path, and whether they have had one.
        before: list[str] = []
        has_path = True
        words = iter(args)
        for word in words:
            name, has_value, value = word.partition("=")
            if word == "-" or not word.startswith("-"):
                spelled_out += [*before, word]
                has_path = True
            elif not has_path:
                break
            elif name == "--class":
                before, has_path = [name, value or next(words, "")], False
            else:
                before = [name] if name in _TAKE_MANY else []
                has_path = bool(has_value) or not before
                spelled_out += [word] if has_path else []
        if has_path or ctx.resilient_parsing:
            return super().parse_args(ctx, spelled_out if has_path else args)
        wanted = "a name and then a path" if before[0] == "--class" else "a path"
        raise click.UsageError(f"{before[0]} needs {wanted}", ctx)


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


def all_of(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


# Readers give better errors than click would; this type is here for shell completion.
ANY_PATH = click.Path(readable=False)


def path(name: str, parameter: str, about: str, shown: str = "FILE", **more: Any) -> Decorator:
    return click.option(name, parameter, type=ANY_PATH, metavar=shown, help=about, **more)


def paths(name: str, description: str) -> Decorator:
    return path(name, name.removeprefix("--"), description, "PATH...", multiple=True)


def _number(name: str, about: str, most: int | None = None) -> Decorator:
    return click.option(name, type=click.IntRange(1, most), metavar="N", help=about)


def model_option(settle: Callable[[Location], Location]) -> Decorator:
    about = "The model. [default: $SPAMNB_MODEL, else ~/.local/share/spamnb/model.json]"

    def located(context: click.Context, _: object, option: str | None) -> Location:
        location = with_ledger(settle(locate(option)), url := context.meta.get("ledger"))
        if url and location.shared:
            given_ledgers[location.table] = location.shared.shown
        return location

    shared = ledger_option(
        is_eager=True, expose_value=False, callback=lambda it, _, url: it.meta.update(ledger=url)
    )
    return all_of(path("--model", "location", about, callback=located), shared)


def ledger_option(**more: Any) -> Decorator:
    about = "A ledger in PostgreSQL, which hosts can share. [default: $SPAMNB_LEDGER]"
    return click.option("--ledger", metavar="URL", help=about, **more)


# Root becomes the model's user here, so that no command that takes a model can forget to.
model = model_option(become_user)
base = path("--base", "base_path", "A site's model, beneath your own. [default: $SPAMNB_BASE]")
rules = path(
    "--rules", "rules_path", "Your own rules. [default: $SPAMNB_RULES, else ~/.config/spamnb/rules]"
)
quiet = click.option("-q", "--quiet", is_flag=True, help="Say nothing unless something is wrong.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
unreviewed = click.option(
    "--unreviewed", is_flag=True, help="Learn even new, unread mail that our own verdict filed."
)
ham_loss = click.option(
    "--ham-loss", type=Share(), help="The share of ham that may be called spam. [default: 0.1%]"
)
ageing = all_of(
    _number(
        "--keep-days",
        f"Age messages out this long after learning them. [default: {Settings().keep_days}]",
        most=100_000,
    ),
    _number(
        "--keep-at-least",
        f"But keep this many of each class. [default: {Settings().keep_at_least}]",
    ),
)
columns = all_of(
    click.option("--lines", is_flag=True, help="Each line of a file is a text."),
    click.option(
        "--text-column", metavar="NAME", multiple=True, help="Its texts. Repeat it to join several."
    ),
    click.option(
        "--label-column", metavar="NAME", help="A sheet's labels: a heading, or a number from 1."
    ),
)
sources = all_of(
    paths("--ham", "Good mail: messages, text files, mailboxes or folders."),
    paths("--spam", "Spam, likewise."),
    paths("--labelled", "A TREC index, a sheet of label and text, or a Gmail Takeout."),
    click.option("--spam-label", metavar="NAME", help="What a Takeout calls its spam label."),
    path("--table", "sheet", "A CSV of attributes, label last."),
    click.option(
        "--class",
        "classes",
        type=(str, ANY_PATH),
        multiple=True,
        metavar="NAME PATH...",
        help="Mail of another class, such as Receipts.",
    ),
    click.option(
        "--classes", "has_classes", is_flag=True, help="Every label in a file is a class."
    ),
    columns,
    logins.options,
)
skip = click.option(
    "--skip", metavar="FOLDER", multiple=True, help="Leave this folder unread; may be repeated."
)
account = all_of(
    path(
        "--account",
        "accounts",
        "All folders of imaps://USER@HOST, or of a Maildir.",
        "ACCOUNT",
        multiple=True,
    ),
    skip,
)
sent = paths("--sent", "Mail that you wrote, to know your correspondents by.")
settings = all_of(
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
    _number("--min-messages", "Drop tokens in fewer messages."),
    _number("--top-tokens", "Keep the most informative only."),
    click.option("--min-support", type=Share(), help="For mined association rules."),
    click.option("--min-confidence", type=Share(), help="For mined association rules."),
    ham_loss,
)


def take_columns(options: dict[str, Any]) -> "Choices":
    """Remove the options that say how to read a sheet, and give them as one."""
    from spamnb.sources.sheets.choices import Choices

    lines, texts, label = (options.pop(name) for name in ("lines", "text_column", "label_column"))
    if lines and (texts or label):
        raise UsageError("--lines reads whole lines, so it takes no column")
    if label and label in texts:
        raise UsageError(f"column {label} cannot be both the text and the label")
    if click.get_current_context().params.get("quiet"):
        return Choices(lines, texts, label)
    # A command may read a sheet twice, and should make each remark once.
    return Choices(lines, texts, label, say=cache(complain))


def take_sources(options: dict[str, Any], required: bool = True) -> "Sources":
    """Remove the options that name sources, and give them as one."""
    from spamnb.sources import Sources

    named = {name: options.pop(name) for name in Sources.OPTIONS if name in options}
    choices = take_columns(options)._replace(has_classes=options.pop("has_classes"))
    accounts, skipped = options.pop("accounts", ()), options.pop("skip", ())
    if skipped and not accounts:
        raise UsageError("--skip goes with --account")
    given = Sources(**named, choices=choices, roles=_folders_of(accounts, skipped))
    if choices.has_classes and not (given.labelled or given.sheet):
        raise UsageError("--classes goes with --labelled or --table; for folders, use --class")
    if required and not given.names:
        raise UsageError("name some mail with --ham, --spam or --labelled, or a --table")
    return given


def _folders_of(accounts: Sequence[str], skipped: Sequence[str]) -> "dict[Source, str]":
    roles: dict[Source, str] = {}
    asked = click.get_current_context().params
    for name in accounts:
        from spamnb.learn.accounts import folders_of

        found, lines = folders_of(asked["location"], name, skipped)
        roles |= found
        for line in () if asked.get("quiet", True) else lines:
            print(plain(line))
    return roles


def review_command() -> str:
    """It repeats the options that named this command's mail, if they are few and plain."""
    import shlex

    from spamnb.sources.imap.secrets import as_options

    given = click.get_current_context().params
    names = {"--ham": "ham", "--spam": "spam", "--account": "accounts", "--skip": "skip"}
    words = [word for option, name in names.items() for it in given[name] for word in (option, it)]
    is_plain = not (given["labelled"] or given["classes"] or given["lines"] or given["text_column"])
    is_lasting = not any(word == "-" or word.startswith(("/dev/", "/proc/")) for word in words)
    is_usable = is_plain and is_lasting and 0 < len(words) <= _MOST_REPEATED
    command = shlex.join(["review", *words]) if is_usable else "review"
    return command_for(given["location"].table, command) + as_options()


def chosen(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}

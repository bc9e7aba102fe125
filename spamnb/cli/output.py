"""Talking to people and to pipes. Whatever came from mail or a path goes through `plain`."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from spamnb.models.classifier import Verdict

if TYPE_CHECKING:
    from rich.console import Console

    from spamnb.sources import Skipped

Thing = TypeVar("Thing")

COLOURS = {"spam": "red", "ham": "green", "unsure": "yellow"}
_MOST_NAMED = 10


def plain(text: str) -> str:
    """One line that cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def one_line(text: str) -> str:
    """As `plain`, for text whose line breaks and runs of spaces mean nothing."""
    return plain(" ".join(text.split()))


def complain(text: str) -> None:
    """A remark that cannot be made must not stop the work, or change its status."""
    with suppress(OSError):
        print(f"spamnb: {plain(text)}", file=sys.stderr)


def console(stderr: bool = False) -> "Console":
    """A console that takes all text literally."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 200
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def print_grid(texts: Iterable[str], numbers: Iterable[str], rows: Iterable[Sequence[str]]) -> None:
    """Under these headings: columns of text, and then of numbers."""
    from rich.box import SIMPLE_HEAD
    from rich.table import Column, Table

    left = (Column(name, overflow="fold") for name in texts)
    right = (Column(name, justify="right") for name in numbers)
    grid = Table(*left, *right, box=SIMPLE_HEAD, show_edge=False)
    for row in rows:
        grid.add_row(*map(plain, row))
    console().print(grid)


def classes(messages: dict[str, int]) -> str:
    if messages.keys() <= {"ham", "spam"}:
        return f"{messages.get('ham', 0):,} ham and {messages.get('spam', 0):,} spam"
    if len(messages) > _MOST_NAMED:
        return f"{sum(messages.values()):,} messages in {len(messages):,} classes"
    return ", ".join(plain(f"{count:,} {name}") for name, count in messages.items())


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"


def verdict_json(source: str, verdict: Verdict, **more: Any) -> str:
    """A line of `classify --json` or `eval --scores`."""
    line = {
        "source": source,
        "verdict": verdict.label,
        "probability": verdict.probability,
        "log_odds": verdict.log_odds,
    }
    if sorting := verdict.sorting:
        line = line if sorting.has_verdict else {"source": source}
        line |= {"class": sorting.name, "sure": sorting.is_sure}
        line |= {"probabilities": sorting.probabilities}
    optional = {"rule": verdict.rule, "reason": verdict.reason, **more}
    return json.dumps(line | {name: value for name, value in optional.items() if value is not None})


def report_skipped(skipped: Iterable["Skipped"], quiet: bool) -> None:
    """Name the faults; count, unless quiet, what a healthy mailbox also holds."""
    faults = []
    by_reason: dict[str, list[str]] = {}
    for skip in skipped:
        if skip.is_fault:
            faults.append(skip)
        else:
            by_reason.setdefault(skip.reason, []).append(skip.name)
    for reason, sources in () if quiet else by_reason.items():
        which = sources[0] if len(sources) == 1 else f"such as {sources[0]}"
        print(plain(f"Skipped {len(sources):,}: {reason} ({which})"))
    for skip in faults[:_MOST_NAMED]:
        complain(f"left out {skip.name}: {skip.reason}")
    if len(faults) > _MOST_NAMED:
        complain(f"left out {len(faults) - _MOST_NAMED:,} more")


def with_progress(
    things: Iterable[Thing], doing: str, quiet: bool, total: int | None = None
) -> Iterator[Thing]:
    """Show a bar on a terminal, once the work has gone on long enough to need one."""
    remaining = iter(things)
    done, next_look = 0, time.monotonic() + 0.3
    for done, thing in enumerate(remaining, 1):  # noqa: B007
        yield thing
        if not quiet and time.monotonic() > next_look and sys.stderr.isatty():
            break
    else:
        return

    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    # No refresh thread: workers may yet be forked.
    with Progress(
        doing,
        BarColumn(),
        MofNCompleteColumn(separator=" of ") if total else "{task.completed:,} messages",
        TimeElapsedColumn(),
        console=console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    ) as progress:
        task = progress.add_task(doing, total=total, completed=done)
        for thing in remaining:
            yield thing
            done += 1
            if time.monotonic() > next_look:
                progress.update(task, completed=done, refresh=True)
                next_look = time.monotonic() + 0.1

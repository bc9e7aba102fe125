"""Verdicts and their evidence, as JSON, as plain lines and as a grid on a terminal."""

from collections.abc import Iterable
from itertools import islice

from spamnb.classify import Judgement
from spamnb.cli.output import console, plain, verdict_json
from spamnb.models.base import Evidence
from spamnb.models.classifier import Verdict

_COLOURS = {"spam": "red", "ham": "green", "unsure": "yellow"}
_EVIDENCE_SHOWN = 15
_ROWS_AT_ONCE = 100


def _strongest(evidence: tuple[Evidence, ...]) -> list[Evidence]:
    """The strongest terms and the sum of the rest, so that the weights still add up."""
    rest = evidence[_EVIDENCE_SHOWN:]
    summed = Evidence(f"({len(rest):,} others)", sum(term.weight for term in rest))
    return [*evidence[:_EVIDENCE_SHOWN], *([summed] if rest else [])]


def _note(verdict: Verdict) -> str:
    return plain(f"rule: {verdict.rule}" if verdict.rule else verdict.reason or "")


def as_json(source: str, judgement: Judgement) -> str:
    evidence = [{"token": name, "weight": weight} for name, weight in judgement.evidence]
    return verdict_json(source, judgement.verdict, evidence=evidence or None)


def as_lines(source: str, judgement: Judgement) -> str:
    verdict = judgement.verdict
    line = f"{verdict.label}\t{verdict.probability:.4f}\t{plain(source)}\t{_note(verdict)}"
    if not judgement.evidence:
        return line.rstrip("\t")
    terms = (f"\n\t{weight:+.2f}\t{plain(name)}" for name, weight in _strongest(judgement.evidence))
    return line.rstrip("\t") + "".join(terms)


def print_table(results: Iterable[tuple[str, Judgement]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.table import Column
    from rich.table import Table as Grid
    from rich.text import Text

    screen, remaining, is_first = console(), iter(results), True
    while rows := list(islice(remaining, _ROWS_AT_ONCE)):
        grid = Grid(
            Column("verdict", width=7),
            Column("P(spam)", width=7, justify="right"),
            Column("source", ratio=1, overflow="fold"),
            Column("subject", ratio=1, no_wrap=True),
            box=SIMPLE_HEAD,
            show_edge=False,
            show_header=is_first,
            expand=True,
        )
        for source, (verdict, subject, evidence) in rows:
            label = Text(verdict.label, f"bold {_COLOURS[verdict.label]}")
            grid.add_row(label, f"{verdict.probability:.4f}", plain(source), plain(subject))
            if note := _note(verdict):
                grid.add_row("", "", Text(note, "dim"))
            shown = _strongest(evidence)
            longest = max((abs(term.weight) for term in evidence), default=0) or 1
            for name, weight in shown:
                colour = _COLOURS["spam" if weight > 0 else "ham"]
                bar = Text("▇" * round(20 * min(1, abs(weight) / longest)), colour)
                grid.add_row("", Text(f"{weight:+.2f}", colour), plain(name), bar)
            if shown:
                grid.add_row()
        screen.print(grid)
        is_first = False

"""Why a message got its verdict, for someone at a terminal."""

import math
import re
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from spamnb.batch import Judged
from spamnb.cli import legend
from spamnb.cli.output import COLOURS, one_line, plain
from spamnb.models.base import Evidence

_OPENING = 320
_TERMS_SHOWN = 8
_TERMS_COLOURED = 300
# A word is coloured if it weighs this share of the most telling one.
_TELLING = 0.55


def print_explanation(screen: Console, judged: Judged) -> None:
    evidence = judged.judgement.evidence
    terms = list(evidence)
    if judged.is_by_tokens:
        _section(screen, "What each part said", _bars(_by_part(judged), screen.width))
        if opening := _coloured(one_line(judged.text)[:_OPENING], evidence):
            opening.append("…" * (len(one_line(judged.text)) > _OPENING))
            _section(screen, "How it opens", opening)
        tricks = dict.fromkeys(judged.tricks, 0.0)
        tricks |= {name: weight for name, weight in evidence if legend.is_trick(name)}
        if tricks:
            _section(
                screen, "Tricks", _terms(_in_plain_words(Evidence(*t)) for t in tricks.items())
            )
        terms = [
            _in_plain_words(term)
            for term in evidence
            if not legend.is_trick(term.name) and legend.describe(term.name)[0] != legend.REST
        ]
    shown = terms[:_TERMS_SHOWN] if judged.is_by_tokens else terms
    if shown:
        of = f", of {len(terms):,}" if len(terms) > len(shown) else ""
        _section(screen, f"Strongest signs{of}", _terms(shown))
    screen.print()


def _section(screen: Console, title: str, content: Table | Text) -> None:
    screen.print(Text(f"\n {title}", "bold"), Padding(content, (0, 0, 0, 3), expand=False))


def _in_plain_words(term: Evidence) -> Evidence:
    return Evidence(legend.describe(term.name)[1], term.weight)


def _by_part(judged: Judged) -> dict[str, float]:
    """The sums add up to the log odds."""
    evidence, text = judged.judgement.evidence, judged.text.casefold()
    names = {term.name for term in evidence}
    sums = dict.fromkeys(legend.PARTS, 0.0)
    for name, weight in evidence:
        part = legend.describe(name)[0]
        # The subject's words are counted once more, as the start of the text.
        if f"subject:{name}" in names and not re.search(_pattern(name), text):
            part = legend.SUBJECT
        sums[part] = sums.get(part, 0.0) + weight
    return sums


def _bars(sums: dict[str, float], width: int) -> Table:
    """Toward ham on the left of the axis, and toward spam on the right."""
    half = max(2, min(20, (width - 32) // 2))
    longest = max(1.0, *map(abs, sums.values()))
    grid = Table.grid(Column(no_wrap=True), Column(justify="right"), Column(), padding=(0, 1))
    grid.add_row("", "", Text(f"{'← ham ':>{half}}  spam →", "dim"))
    for part, weight in sums.items():
        bar = "▇" * math.ceil(half * abs(round(weight, 2)) / longest - 0.5)
        left, right = ("", bar) if weight > 0 else (bar, "")
        axis = Text.assemble(
            (left.rjust(half), COLOURS["ham"]), ("│", "dim"), (right, COLOURS["spam"])
        )
        grid.add_row(part, _weight(weight), axis)
    return grid


def _terms(terms: Iterable[Evidence]) -> Table:
    grid = Table.grid(
        Column(justify="right", no_wrap=True), Column(overflow="fold"), padding=(0, 2)
    )
    for name, weight in terms:
        grid.add_row(_weight(weight), plain(name))
    return grid


def _weight(weight: float) -> Text:
    style = COLOURS["spam" if weight > 0 else "ham"] if round(weight, 2) else "dim"
    return Text(f"{weight:+z.2f}", style)


def _coloured(opening: str, evidence: Sequence[Evidence]) -> Text:
    """Each character weighs as much as the words and pairs that it is part of."""
    weights = [0.0] * len(opening)
    for name, weight in [term for term in evidence if legend.is_word(term.name)][:_TERMS_COLOURED]:
        for match in re.finditer(_pattern(name), opening, re.IGNORECASE):
            for at in range(*match.span()):
                weights[at] += weight * (opening[at] != " ")
    least = _TELLING * max(map(abs, weights), default=0)
    text = Text(opening, overflow="fold")
    leanings = "".join("+" if each > least else "-" if each < -least else " " for each in weights)
    for run in re.finditer(r"\++|-+", leanings):
        # Not by colour alone, which some terminals and some eyes lack.
        style = f"bold {COLOURS['spam']}" if "+" in run[0] else f"underline {COLOURS['ham']}"
        text.stylize(style, *run.span())
    return text


def _pattern(token: str) -> str:
    if re.search(legend.PAIRED, token):
        return r"\W{0,3}".join(map(re.escape, token.replace(" ", "")))
    start = r"(?<![a-z0-9])" * token[:1].isalnum()
    end = r"(?![a-z0-9])" * token[-1:].isalnum()
    return start + r"\W{0,3}".join(map(re.escape, token.split())) + end

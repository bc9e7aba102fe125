"""Verdicts and their evidence, as JSON, as plain lines and as a table on a terminal."""

import re
from collections.abc import Iterable

from spamnb.batch import Judged
from spamnb.cli.output import COLOURS, console, one_line, plain, verdict_json
from spamnb.models.base import Evidence
from spamnb.models.classifier import Verdict

_EVIDENCE_SHOWN = 15
# From this width on, the table has room for the source.
_WIDE = 120
_VERDICT_WIDTH = len(" verdict  P(spam)")


def _strongest(evidence: tuple[Evidence, ...]) -> list[Evidence]:
    """The strongest terms and the sum of the rest, so that the weights still add up."""
    rest = evidence[_EVIDENCE_SHOWN:]
    summed = Evidence(f"({len(rest):,} others)", sum(term.weight for term in rest))
    return [*evidence[:_EVIDENCE_SHOWN], *([summed] if rest else [])]


def _note(verdict: Verdict) -> str:
    notes = [f"rule: {verdict.rule}" if verdict.rule else verdict.reason]
    if sorting := verdict.sorting:
        which = "class:" if sorting.is_sure else "not sure which class; perhaps"
        notes.append(f"{which} {sorting.name} ({sorting.probabilities[sorting.name]:.4f})")
    return plain("; ".join(filter(None, notes)))


def as_json(judged: Judged) -> str:
    judgement = judged.judgement
    about = {"from": judged.sender, "subject": judgement.subject}
    evidence = [{"token": name, "weight": weight} for name, weight in judgement.evidence]
    return verdict_json(judged.source, judgement.verdict, **about, evidence=evidence or None)


def as_lines(judged: Judged) -> str:
    source, judgement = judged.source, judged.judgement
    verdict = judgement.verdict
    answer, probability = verdict.answer
    line = f"{answer}\t{probability:.4f}\t{plain(source)}\t{_note(verdict)}"
    if not judgement.evidence:
        return line.rstrip("\t")
    terms = (f"\n\t{weight:+.2f}\t{plain(name)}" for name, weight in _strongest(judgement.evidence))
    return line.rstrip("\t") + "".join(terms)


def print_table(results: Iterable[Judged]) -> None:
    """One line a message, whatever the terminal's width, and below it any explanation."""
    from rich.text import Text

    from spamnb.cli.explanation import print_explanation

    screen = console()
    widths = _widths(screen.width)
    needs_header = True
    for judged in results:
        verdict, subject, evidence = judged.judgement[:3]
        if needs_header:
            names = ("sender", "subject") if judged.sender or subject else ("source", "text")
            header = " verdict  P(spam)" + _cells([*names, "source"], widths)
            screen.print(Text(header, "bold"), Text("─" * screen.width, "dim"), sep="\n")
        cells = [
            _sender(judged.sender, widths[0]) or _end_of(judged.source, widths[0]),
            one_line(subject or judged.text),
            _end_of(judged.source, widths[-1]),
        ]
        line = Text(" " * _VERDICT_WIDTH)
        if not verdict.sorting or verdict.sorting.has_verdict:
            label = (f" {verdict.label:7}", f"bold {COLOURS[verdict.label]}")
            line = Text.assemble(label, f"  {verdict.probability:7.4f}")
        screen.print(line + _cells(cells, widths), no_wrap=True)
        if note := _note(verdict):
            screen.print(Text(f"   {note}", "dim"))
        if evidence:
            print_explanation(screen, judged)
        needs_header = bool(evidence)


def _widths(screen: int) -> list[int]:
    source = [screen // 4] if screen >= _WIDE else []
    room = max(8, screen - _VERDICT_WIDTH - sum(source) - 2 * (2 + len(source)))
    sender = min(45, room * 4 // 9)
    return [sender, room - sender, *source]


def _cells(texts: list[str], widths: list[int]) -> str:
    """Fitted to widths in terminal columns, of which a Korean syllable takes two."""
    from rich.cells import cell_len, set_cell_size

    def fitted(text: str, width: int) -> str:
        if cell_len(text) > width:
            text = set_cell_size(text, width - 1).rstrip() + "…"
        return f"  {set_cell_size(text, width)}"

    return "".join(map(fitted, texts, widths)).rstrip()


def _sender(sender: str, width: int) -> str:
    """Where only one fits, the address says more than a name, which anyone can choose."""
    from rich.cells import cell_len

    sender = one_line(sender)
    address = re.search(r"<([^<>]+)>$", sender)
    return address[1] if address and cell_len(sender) > width else sender


def _end_of(source: str, width: int) -> str:
    """A path is cut at its start, since its end tells it from others."""
    from rich.cells import cell_len

    source = plain(source)
    if cell_len(source) <= width:
        return source
    source = source[-width:]
    while cell_len(source) >= width:
        source = source[1:]
    return f"…{source}"

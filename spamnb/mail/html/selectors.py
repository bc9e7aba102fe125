"""CSS selectors and media queries. What we cannot test is taken to hold, but not surely."""

import re
from typing import NamedTuple

from spamnb.mail.html.css import TOO_LONG, unquoted
from spamnb.mail.html.memory import remembered

_NAME = r"(?:--|-?[^\0-@\[-^`{-\x7f])[^\0-,./:-@\[-^`{-\x7f]*+"
_BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_PIECE = (
    rf"(?s)(?P<mark>[.#]|::?|)(?P<name>{_NAME})(?:{_BRACKETED})?|\[(?P<test>[^\]]*+)\]"
    r"|[ \t\n\r\f]*+(?P<joint>[>+~,])[ \t\n\r\f]*+|(?P<space>[ \t\n\r\f]++)|(?P<other>.)"
)
_TEST = r"""(?s)\s*+([\w-]++)\s*+(?:[~|^$*]?=\s*+["']?([^"'\s]*+).*)?"""
_NOT_AT_FIRST = ("hover", "active", "focus", "visited", "target", "before", "after", "selection")
# Above that of any selector that we can read.
UNKNOWN_SPECIFICITY = (1000, 0, 0)


class Step(NamedTuple):
    # What the element must have: "div", ".class" and "#id".
    names: list[str]
    lower_names: list[str]
    # Attributes, and a piece of the value of each.
    tests: list[tuple[str, str]]
    # Whether it must be a child, not any descendant, of the step before.
    is_child: bool = False


class Selector(NamedTuple):
    steps: list[Step]
    specificity: tuple[int, int, int]
    # Whether every element that the steps match is selected.
    is_exact: bool
    # Whether some are, in a page that was only just opened.
    is_likely: bool


_UNREADABLE = Selector([Step([], [], [])], UNKNOWN_SPECIFICITY, False, False)


@remembered
def selectors(text: str) -> list[Selector]:
    """Those of a list. Readers drop the whole rule for one that they do not know."""
    groups: list[list[re.Match[str]]] = [[]]
    for piece in re.finditer(_PIECE, text):
        if piece["joint"] == ",":
            groups.append([])
        else:
            groups[-1].append(piece)
    found = [_selector(pieces) for pieces in groups]
    is_exact = all(each.is_exact for each in found)
    return found if is_exact else [each._replace(is_exact=False) for each in found]


def _selector(pieces: list[re.Match[str]]) -> Selector:
    steps, is_exact, is_likely = [Step([], [], [])], True, True
    ids = classes = tags = 0
    is_empty = True
    for piece in pieces:
        if len(piece[0]) >= TOO_LONG and not piece["space"]:
            return _UNREADABLE
        mark, name, joint = piece["mark"], piece["name"], piece["joint"] or piece["space"]
        if joint in ("+", "~"):
            steps, is_exact = [Step([], [], [])], False
        elif joint:
            is_exact &= not is_empty
            steps.append(Step([], [], [], joint == ">"))
        elif mark in (":", "::"):
            is_exact = False
            is_likely &= mark == ":" and name.lower() not in _NOT_AT_FIRST
            steps[-1].names.extend(["html"] * (name.lower() == "root"))
            ids += UNKNOWN_SPECIFICITY[0] * piece[0].endswith(")")
            classes += 1
        elif name:
            is_exact &= piece[0] == mark + name and (is_empty or bool(mark))
            steps[-1].names.append(mark + unquoted(name if mark else name.lower()))
            ids, classes, tags = ids + (mark == "#"), classes + (mark == "."), tags + (not mark)
        elif test := re.fullmatch(_TEST, (piece["test"] or "").lower()):
            steps[-1].tests.append((test[1], unquoted(test[2] or "")))
            is_exact, classes = False, classes + 1
        elif not (piece[0] == "*" and is_empty):
            return _UNREADABLE
        is_empty = bool(joint)
    for step in steps:
        step.lower_names.extend(map(str.lower, step.names))
    return Selector(steps, (ids, classes, tags), is_exact and not is_empty, is_likely)


@remembered
def holds(head: str, width: int) -> bool | None:
    """Whether what is within a rule with this head applies on a light screen; None if unknown."""
    kind, _, queries = head.lower().partition("@media")
    if kind:
        return False if re.match("@[a-z-]*(?:keyframes|page|font)", kind) else None
    answers = [_query_holds(query.strip(), width) for query in queries.split(",")]
    return True if True in answers else None if None in answers else False


def _query_holds(query: str, width: int) -> bool | None:
    is_negated = query.startswith("not ")
    answers: list[bool | None] = []
    for term in query.removeprefix("not ").removeprefix("only ").split(" and "):
        term = "".join(term.split())
        if bound := re.fullmatch(r"\((min|max)-(?:device-)?width:([0-9]{1,9})(px|em|)\)", term):
            pixels = int(bound[2]) * (16 if bound[3] == "em" else 1)
            answers.append(width >= pixels if bound[1] == "min" else width <= pixels)
        elif term.isalpha() or term in ("", "(prefers-color-scheme:dark)"):
            answers.append(term in ("", "all", "screen"))
        else:
            answers.append(None)
    return is_negated if False in answers else None if None in answers else not is_negated

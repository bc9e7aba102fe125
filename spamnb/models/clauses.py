"""IF-THEN rules over tokens and attributes. They print in the syntax of the user's rules file."""

import json
import math
from collections.abc import Container
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

from spamnb.models.base import Attributes

COMPARISONS = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
# An attribute with one of these names is written in backticks.
KEYWORDS = frozenset({"and", "ham", "header", "if", "not", "signed", "spam", "token"})


class Condition(NamedTuple):
    """A test of one token or one attribute.

    For a token, the subject is "token", the operator "has" or "lacks" and the value the token.
    Otherwise the subject names an attribute and the operator is one of COMPARISONS.
    """

    subject: str
    operator: str
    value: float | str

    def holds(self, attributes: Attributes, tokens: Container[str]) -> bool:
        """No comparison holds, not even `!=`, of a value that is missing or of the other type."""
        if self.operator in ("has", "lacks"):
            return (self.value in tokens) == (self.operator == "has")
        read = category if isinstance(self.value, str) else number
        found = read(attributes, self.subject)
        return found is not None and bool(COMPARISONS[self.operator](found, self.value))

    def __str__(self) -> str:
        value = quote(self.value) if isinstance(self.value, str) else numeral(self.value)
        if self.operator in ("has", "lacks"):
            return f"token {value}" if self.operator == "has" else f"not token {value}"
        return f"{identifier(self.subject)} {self.operator} {value}"


class Rule(NamedTuple):
    """If every condition holds, the class is `label`, "ham" or "spam"."""

    conditions: tuple[Condition, ...]
    label: str
    # The share of fitted cases that meet the conditions and have the label.
    support: float
    # Of the fitted cases that meet the conditions, the share that have the label.
    confidence: float

    def fires(self, attributes: Attributes, tokens: Container[str]) -> bool:
        return all(condition.holds(attributes, tokens) for condition in self.conditions)

    def __str__(self) -> str:
        return f"{self.label} if {' and '.join(map(str, self.conditions))}"


def token_set(tokens: bytes) -> set[str]:
    """The tokens of a case, as conditions take them."""
    found = set(tokens.decode(errors="replace").split("\n"))
    found.discard("")
    return found


def number(attributes: Attributes, name: str) -> float | None:
    """The attribute, if it is a finite number."""
    value = attributes.get(name)
    return value if isinstance(value, int | float) and math.isfinite(value) else None


def category(attributes: Attributes, name: str) -> str | None:
    """The attribute, if it is a category."""
    value = attributes.get(name)
    return value if isinstance(value, str) else None


def quote(text: str) -> str:
    """A JSON string that keeps every script readable but cannot steer a terminal."""
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in quoted)


def numeral(value: float) -> str:
    """The shortest text that `float` reads back exactly. It may have an exponent: 1e-05."""
    return repr(float(value)).removesuffix(".0")


def identifier(name: str) -> str:
    """A plain name as it is; any other in backticks, around the inside of a JSON string."""
    if name.isascii() and name.isidentifier() and name.lower() not in KEYWORDS:
        return name
    return "`" + quote(name)[1:-1].replace("`", r"\u0060") + "`"

"""Attributes and tokens as variables with a few states each."""

from bisect import bisect_left
from collections.abc import Container, Sequence
from typing import Any, NamedTuple, Self

from spamnb.models.base import Attributes
from spamnb.models.clauses import Condition, category, identifier, number, numeral, quote


class Variable(NamedTuple):
    """A number cut into bins, a category, or else a token that is absent (0) or present (1)."""

    name: str
    # Both are sorted.
    cuts: Sequence[float] = ()
    categories: Sequence[str] = ()

    @property
    def is_token(self) -> bool:
        return not (self.cuts or self.categories)

    @property
    def size(self) -> int:
        return 2 if self.is_token else len(self.categories) or len(self.cuts) + 1

    def state(self, attributes: Attributes, tokens: Container[str]) -> int | None:
        """None for a value that is missing, of the other type, or not among the categories."""
        if self.cuts:
            value = number(attributes, self.name)
            return None if value is None else bisect_left(self.cuts, value)
        if self.categories:
            name = category(attributes, self.name)
            at = bisect_left(self.categories, name or "")
            return at if name in self.categories[at : at + 1] else None
        return int(self.name in tokens)

    def describe(self, state: int) -> str:
        if self.is_token:
            return str(Condition("token", "has" if state else "lacks", self.name))
        if self.categories:
            return str(Condition(self.name, "=", self.categories[state]))
        if state == len(self.cuts):
            return str(Condition(self.name, ">", self.cuts[-1]))
        upper = Condition(self.name, "<=", self.cuts[state])
        return f"{numeral(self.cuts[state - 1])} < {upper}" if state else str(upper)

    def parameters(self) -> dict[str, Any]:
        if self.is_token:
            return {"token": self.name}
        if self.cuts:
            return {"attribute": self.name, "cuts": list(self.cuts)}
        return {"attribute": self.name, "categories": list(self.categories)}

    @classmethod
    def load(cls, parameters: dict[str, Any]) -> Self:
        name = parameters["token" if "token" in parameters else "attribute"]
        return cls(name, parameters.get("cuts", ()), parameters.get("categories", ()))

    def __str__(self) -> str:
        return f"token {quote(self.name)}" if self.is_token else identifier(self.name)

"""The kinds of model by name. Each is imported only when it is used."""

from importlib import import_module
from typing import Any

_FAMILIES = {
    **dict.fromkeys(("multinomial", "bernoulli"), "counting"),
    **dict.fromkeys(("gaussian", "categorical", "network"), "tabular"),
    **dict.fromkeys(("rules", "associative"), "induced"),
}
KINDS = tuple(_FAMILIES)
TOKEN_KINDS = tuple(kind for kind in KINDS if _FAMILIES[kind] == "counting")


def model_class(kind: str) -> Any:
    """A `CountingModel` for the token kinds, an `AttributeModel` for the others."""
    return getattr(import_module(f"spamnb.models.{_FAMILIES[kind]}.{kind}"), kind.title())

"""A message as the case that a model with given settings learns or scores."""

from spamnb.features.tokens import VERSION, as_one_reading, tokenize
from spamnb.mail.message import Message
from spamnb.models.base import Attributes, Case, Settings
from spamnb.models.kinds import TOKEN_KINDS


def to_case(message: Message, settings: Settings) -> Case:
    """Only the kinds that use attributes pay for them."""
    tokens = tokenize(as_one_reading(message) if settings.classic else message, settings.tokens)
    if settings.kind in TOKEN_KINDS:
        return Case(tokens, {})
    from spamnb.features.attributes import attributes

    return Case(tokens, attributes(message))


def row_to_case(row: Attributes, settings: Settings) -> Case:
    """A column of "2", "4" and "more" holds categories, even in a sheet that has no "more"."""
    as_categories = {
        name: f"{row[name]:.15g}"
        for name in settings.category_columns
        if isinstance(row.get(name), float)
    }
    return Case(b"", {**row, **as_categories})


def recipe(settings: Settings) -> str:
    """Names the way `to_case` works: a stored case with another recipe is stale."""
    return f"{settings.tokens} {VERSION}" + " attributes" * (settings.kind not in TOKEN_KINDS)

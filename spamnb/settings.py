"""From what a user asks of a new model to its settings, or to the reason why it cannot be."""

from typing import Any

from spamnb.errors import UsageError
from spamnb.models.base import Settings
from spamnb.models.kinds import KINDS, TOKEN_KINDS
from spamnb.sources import Sources


def choose_settings(sources: Sources, **asked: Any) -> Settings:
    """`asked` has fields of `Settings`, None for the default."""
    asked = {name: value for name, value in asked.items() if value is not None}
    tokens = "words" if asked.get("classic") else "mail"
    usual = Settings("network" if sources.sheet else "multinomial", tokens=tokens)
    settings = usual._replace(**asked)
    kind, alpha = settings.kind, settings.alpha
    if kind not in KINDS:
        raise UsageError(f"there is no kind {kind!r}; choose among {', '.join(KINDS)}")
    if not 0 < settings.ham_loss < 1:
        raise UsageError(f"the ham loss must lie between 0 and 1, and is {settings.ham_loss}")
    if kind in TOKEN_KINDS and alpha is not None and not alpha >= 1e-9:
        raise UsageError(f"a {kind} model needs an --alpha of at least 1e-9")
    if not settings.classic and asked.keys() & {"min_messages", "top_tokens"}:
        raise UsageError("--min-messages and --top-tokens go with --classic")
    if settings.classic and "ham_loss" in asked:
        raise UsageError("--classic has no calibration, so it cannot take --ham-loss")
    if not sources.sheet:
        return settings
    if kind in TOKEN_KINDS:
        raise UsageError(
            f"a {kind} model counts tokens, which a --table lacks; choose another --kind"
        )
    rows, columns = sources.cases
    categories = [c for c in columns if any(isinstance(r.attributes.get(c), str) for r in rows)]
    return settings._replace(tokens="table", columns=columns, category_columns=categories)

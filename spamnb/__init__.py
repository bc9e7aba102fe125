"""A naive Bayes spam filter. docs/api.md describes what a program can call."""

__version__ = "2.0.0"
__all__ = ["Model", "Result", "SpamnbError", "open", "train"]

# The filter imports this file for every message, so nothing is loaded until it is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from spamnb.api import Model, Result, open, train
    from spamnb.errors import SpamnbError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'spamnb' has no attribute {name!r}")
        return getattr(__import__("spamnb.api").api, name)

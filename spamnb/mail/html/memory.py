"""What was worked out from CSS, kept for later pages: senders use one template many times."""

from collections.abc import Callable
from functools import _lru_cache_wrapper, lru_cache
from typing import Any, TypeVar

# In characters of CSS. A cache's size bounds only the number of its entries, and one may be huge.
_MOST_READ = 2_000_000

Result = TypeVar("Result")
_caches: list["_lru_cache_wrapper[Any]"] = []
_read = 0


def remembered(function: Callable[..., Result]) -> Callable[..., Result]:
    """A decorator. Callers share the results, and must not change them."""
    _caches.append(cache := lru_cache(maxsize=8192)(function))
    return cache


def note(characters: int) -> None:
    """After each page, with the CSS that it had. Now and then, all is forgotten."""
    global _read
    _read += characters
    if _read > _MOST_READ:
        _read = 0
        for cache in _caches:
            cache.cache_clear()

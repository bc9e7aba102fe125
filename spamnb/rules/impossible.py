"""Refusing tokens, attributes and domains that no message could have.

Such a condition would never hold, and under `not` it would hold of all mail. Each check raises
ValueError with the cause.
"""

import re
from functools import cache

from spamnb.features._words import TokenWriter
from spamnb.features.attributes import DESCRIPTIONS, attributes
from spamnb.mail.header_syntax import ascii_domain
from spamnb.mail.mime import parse
from spamnb.models.base import Attributes
from spamnb.models.clauses import Condition, quote, token_set

_PREFIXES_OF_WORDS = ("", "subject:", "from:", "from-name:", "to:", "cc:", "reply-to:")


def check_token(token: str) -> None:
    text = re.sub(r"^[a-z-]+:", "", token)
    prefix = token.removesuffix(text)
    if prefix.endswith("shape:"):
        return
    if prefix == "text:":
        raise ValueError(f"words of the text have no prefix; write {quote(text.lower())}")
    if re.search("[A-Z]", text):
        raise ValueError(f"this kind of token has no capitals; write {quote(token.lower())}")
    # Codes and long numbers are known only by their shape, as <code> and #####.
    if prefix not in _PREFIXES_OF_WORDS or "<code>" in text or "#" in text:
        return
    writer = TokenWriter(100)
    writer.words(prefix, text, pairs=True)
    given = token_set(writer.take())
    if token not in given:
        nearest = ", ".join(map(quote, sorted(given, key=lambda each: (-len(each), each))[:3]))
        advice = f"try {nearest}" if given else "see 'spamnb tokens FILE'"
        raise ValueError(f"no message has the token {quote(token)}; {advice}")


def check_attribute(name: str) -> None:
    if name not in DESCRIPTIONS:
        from difflib import get_close_matches

        known = [*DESCRIPTIONS, "token", "header", "subject", "from", "signed by"]
        close = get_close_matches(name, known, 1)
        advice = f"did you mean {close[0]}?" if close else "see 'spamnb rules attributes'"
        raise ValueError(f"there is no attribute or condition {quote(name)}; {advice}")


def check_comparison(condition: Condition) -> None:
    name, operator, value = condition
    if isinstance(_example().get(name), str):
        if not isinstance(value, str) or operator not in ("=", "!="):
            raise ValueError(f"{name} is a category; use = or != and a name in double quotes")
    elif isinstance(value, str):
        raise ValueError(f"{name} is a number; leave out the quotes")
    elif DESCRIPTIONS[name].startswith("share") and not 0 <= value <= 1:
        raise ValueError(f"{name} is a share between 0 and 1, such as 0.25")


def checked_domain(text: str) -> str:
    """The domain, which may begin with `*.`, in the form that conditions compare."""
    domain = ascii_domain(text)
    if not re.fullmatch(r"(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*", domain):
        raise ValueError(f'{quote(text)} is not a domain such as "example.com" or "*.example.com"')
    return domain


@cache
def _example() -> Attributes:
    """A message that has every attribute, and so shows the type of each."""
    return attributes(parse(b"From: a@example.com\n\nHello"))

"""One line of the rules file, read from left to right. A mistake raises ValueError."""

import json
import re
from typing import NoReturn

from spamnb.models.clauses import quote

_STRING = r'"(?:[^"\\]|\\.)*+"'
_CURLY_QUOTES = "“”‘’„'"


class Scanner:
    def __init__(self, line: str) -> None:
        self.rest = line.lstrip()

    def is_done(self) -> bool:
        return not self.rest or self.rest[0] == "#"

    def take(self, pattern: str) -> str | None:
        """Pass over what comes next and give it, if it matches."""
        found = re.match(pattern, self.rest)
        if not found:
            return None
        self.rest = self.rest[found.end() :].lstrip()
        return found[0]

    def keyword(self, *choices: str) -> str | None:
        """Pass over one of these words or phrases, in any letter case, and give it."""
        found = self.take(r"(?ai:{})\b".format("|".join(choices).replace(" ", r"(?u:\s+)")))
        return found and " ".join(found.lower().split())

    def expect(self, *choices: str) -> str:
        return self.keyword(*choices) or self.fail(" or ".join(f"'{each}'" for each in choices))

    def string(self, what: str) -> str:
        """A JSON string."""
        if self.rest.startswith(tuple(_CURLY_QUOTES)):
            raise ValueError(f'{what} needs straight double quotes ("), not {self.rest[0]}')
        written = self.take(_STRING)
        if not written and self.rest.startswith('"'):
            raise ValueError(f"{what} has no closing quote")
        try:
            text: str = json.loads(written or self.fail(f"{what} in double quotes"), strict=False)
        except json.JSONDecodeError:
            raise ValueError(f"{what} has a stray backslash; write \\\\ for one") from None
        return text

    def word_or_string(self, what: str) -> str:
        return self.take(r"[\w.-]+") or self.string(what)

    def fail(self, wanted: str) -> NoReturn:
        found = "the end of the line" if self.is_done() else quote(self.rest.split()[0][:30])
        raise ValueError(f"expected {wanted}, but found {found}")

"""Testing the conditions of the user's rules on one message."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple, Protocol

from spamnb import limits
from spamnb.features.attributes import attributes
from spamnb.features.tokens import tokenize
from spamnb.mail.charsets import to_text
from spamnb.mail.fields import header_and_body
from spamnb.mail.header_syntax import addresses, is_within
from spamnb.mail.message import Message
from spamnb.mail.signatures import Signatures, signatures
from spamnb.mail.stamp import field_values
from spamnb.models import clauses
from spamnb.models.base import Attributes
from spamnb.rules.patterns import Pattern, Searcher

# Characters, of all the fields of one name. On longer text, `regex` overruns its time-out.
_SEARCHED = 20_000


class Knowledge(Protocol):
    """What rules need of the model."""

    # Its messages, by class.
    learned: dict[str, int]

    def is_genuine(self, raw: bytes) -> bool | None: ...


class Facts:
    """What rules can ask about a message. Each thing is worked out once, and only if asked for.

    A test gives None when the message does not say, and then neither it nor its opposite holds.
    """

    def __init__(
        self, raw: bytes, message: Message, trusted: Mapping[str, bool], model: Knowledge
    ) -> None:
        # Plain text has no header, whatever it looks like.
        self._raw = raw if message.headers else b""
        self._message = message
        self._trusted, self._model = trusted, model
        self._headers: dict[str, list[str]] = {}
        self._searcher = Searcher()

    @cached_property
    def tokens(self) -> set[str]:
        return clauses.token_set(tokenize(self._message))

    @cached_property
    def attributes(self) -> Attributes:
        return attributes(self._message)

    @cached_property
    def signatures(self) -> Signatures:
        return signatures(self._raw, self._trusted)

    @cached_property
    def authors(self) -> list[tuple[str, str]]:
        """The local part and domain of each address in From."""
        return addresses(to_text(b",".join(field_values(header_and_body(self._raw)[0], b"from"))))

    def header(self, name: str) -> list[str]:
        """The decoded values of the fields of this name, with their spacing made regular."""
        if name not in self._headers:
            values = self._message.headers.get(name, [])
            if name == "subject" and self._message.subject:
                # This one is decoded more leniently, and plain text may have it too.
                values = [self._message.subject, *values]
            regular = (unicodedata.normalize("NFC", " ".join(value.split())) for value in values)
            self._headers[name] = list(dict.fromkeys(regular))
        return self._headers[name]

    def has_token(self, token: str) -> bool:
        return token in self.tokens

    def compares(self, wanted: clauses.Condition) -> bool | None:
        return wanted.holds(self.attributes, ()) if wanted.subject in self.attributes else None

    def header_equals(self, name: str, casefolded: str) -> bool:
        return casefolded in map(str.casefold, self.header(name))

    def header_contains(self, name: str, casefolded: str) -> bool:
        return any(casefolded in value.casefold() for value in self.header(name))

    def header_matches(self, name: str, pattern: Pattern) -> bool:
        """May raise UndecidedError."""
        values = self.header(name)
        # To give up on a long field would let any sender make a message unsure.
        searched = limits.ends("\n".join(values), _SEARCHED).split("\n") if values else []
        return any(self._searcher.finds(pattern, value) for value in searched)

    def is_from(self, local: str, domain: str) -> bool | None:
        """An empty local part stands for anyone at the domain."""
        answers = {local in ("", who) and is_within(where, domain) for who, where in self.authors}
        # With several addresses, a sender could show the reader one and the rule another.
        return answers.pop() if len(answers) == 1 else None

    def is_signed_by(self, domain: str) -> bool | None:
        signers, doubtful, is_complete = self.signatures
        if any(is_within(signer, domain) for signer in signers):
            return True
        may_have = any(is_within(signer, domain) for signer in doubtful)
        return False if is_complete and not may_have else None

    def is_genuine(self) -> bool | None:
        if self._trusted and len(self.authors) == 1 and self.is_signed_by(self.authors[0][1]):
            return True
        return self._model.is_genuine(self._raw)


class Condition(NamedTuple):
    # A method of `Facts`.
    test: Callable[..., bool | None]
    arguments: tuple[object, ...]
    # False after "not".
    wanted: bool = True

    def holds(self, facts: Facts) -> bool:
        return self.test(facts, *self.arguments) is self.wanted

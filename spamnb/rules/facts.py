"""What rules can ask about one message. Each answer is worked out once, and only if asked for."""

import unicodedata
from collections.abc import Mapping
from functools import cached_property

from spamnb.features.attributes import attributes
from spamnb.features.tokens import tokenize
from spamnb.mail.charsets import to_text
from spamnb.mail.fields import header_and_body
from spamnb.mail.message import Message
from spamnb.models.base import Attributes
from spamnb.models.clauses import token_set
from spamnb.rules.patterns import Searcher
from spamnb.rules.signatures import Signatures, signatures
from spamnb.rules.structured import addresses, field_values


class Facts:
    def __init__(self, raw: bytes, message: Message, trusted: Mapping[str, bool]) -> None:
        # Plain text has no header, whatever it looks like.
        self._raw = raw if message.headers else b""
        self._message = message
        self._trusted = trusted
        self._headers: dict[str, list[str]] = {}
        self.searcher = Searcher()

    @cached_property
    def tokens(self) -> set[str]:
        return token_set(tokenize(self._message))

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

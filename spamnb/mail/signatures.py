"""Who signed a message, going by a trusted server's Authentication-Results field (RFC 8601)."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from spamnb.mail.header_syntax import ascii_domain, skeleton, unquote
from spamnb.mail.stamp import field_values, header_of

# These are matched against a skeleton, where comments and quoted strings can say nothing.
_SERVER = r"(?a)\s*+(\S++)(?:\s++1)?\s*+"
_DKIM = r"(?ai)\s*+dkim\s*+(?:/\s*+1\s*+)?=\s*+([a-z]++)"
_PROPERTY = r"\s++([\w-]++(?:\s*+\.\s*+[\w-]++)?)\s*+=\s*+(\S++)"
_CONFIRMED = (
    r"(?a)(?:^|;)\s*+(?:spf|dmarc)=pass\s[^;]{0,200}?"
    r"\b(?:smtp\.mailfrom|header\.from)=(?:[^\s;@]*+@)?([\w.-]++)(?![^\s;])"
)
# What ends a value in that field, plain or quoted-printable.
_PUNCTUATION = rb'(?i)[\0- ()"\\]|=(?:[01][0-9a-f]|2[0289]|3b|5c)'
# A hop from the receiving server to the mailbox, in which no sender takes part.
_INNER_HOP = r"(?ai)\s*+from(?:\s++\S++){1,2}\s++by\s++\S++\s++with\s++(?:lmtp|pop3|imap)"


class Signatures(NamedTuple):
    """The domains whose DKIM signatures passed."""

    domains: frozenset[str] = frozenset()
    # Those that may or may not have signed.
    doubtful: frozenset[str] = frozenset()
    # Whether any other domain is known not to have signed.
    is_complete: bool = False


class Checks(NamedTuple):
    """What the topmost field says, whoever wrote it."""

    server: str
    is_beyond_the_sender: bool
    # The domains whose signatures passed, and those that SPF or DMARC confirmed.
    signers: list[str]
    confirmed: list[str]
    has_failed: bool


class _Result(NamedTuple):
    word: str
    # The signer, or else the identity's domain and those above it, one of which signed (RFC 6376).
    domains: list[str]


def signatures(raw: bytes, trusted: Mapping[str, bool]) -> Signatures:
    """Servers add fields at the top, so any but the topmost may be the sender's own.

    `trusted` tells for each server whether its field counts below its Received field too.
    """
    head = header_of(raw)
    fields = field_values(head, b"authentication-results")
    server, results = _read(fields[0]) if fields else ("", [])
    if server not in trusted:
        return Signatures()
    if not results:
        # Some servers write one field for each check. We cannot tell those from forgeries.
        return Signatures(is_complete=not any(b"dkim" in field.lower() for field in fields[1:]))
    passes = [domains for word, domains in results if word == "pass"]
    # If the field may be forged, doubt its passes. No sender would forge a failure.
    is_believed = (trusted[server] or _is_beyond_the_sender(head)) and not any(
        map(_could_dictate_a_result, field_values(head, b"dkim-signature"))
    )
    return Signatures(
        frozenset(domains[0] for domains in passes if domains and is_believed),
        frozenset(domain for domains in passes for domain in domains),
        all(passes) and not any(word == "temperror" for word, _ in results),
    )


def checks(head: bytes) -> Checks:
    field = b"".join(field_values(head, b"authentication-results")[:1])
    server, results = _read(field)
    bare = (skeleton(field.decode(errors="replace")) or ("", []))[0].lower()
    signers = [domains[0] for word, domains in results if word == "pass" and domains]
    confirmed = re.findall(_CONFIRMED, bare)
    if any(map(_could_dictate_a_result, field_values(head, b"dkim-signature"))):
        signers, confirmed = [], []
    has_failed = bool(re.search(r"(?:^|;)\s*+(?:spf|dmarc)=(?:soft)?fail", bare))
    return Checks(server, _is_beyond_the_sender(head), signers, confirmed, has_failed)


def _is_beyond_the_sender(head: bytes) -> bool:
    """Whether the topmost result lies above the Received field under which the message came in."""
    above = re.split(rb"(?im)^authentication-results[ \t]*:", head, maxsplit=1)[0]
    return all(map(_is_inner_hop, field_values(above, b"received")))


def _is_inner_hop(received: bytes) -> bool:
    text = received.decode(errors="replace")
    bare, _ = skeleton(text) or ("", [])
    # The sender's greeting is part of the field, but cannot remove the server's own words.
    return bool(re.match(_INNER_HOP, bare)) and not re.search(r"(?i)with\s++\S{0,20}smtp", text)


def _could_dictate_a_result(signature: bytes) -> bool:
    """OpenDKIM copies these tags into its field unquoted, and decodes the identity first."""
    for tag in signature.split(b";"):
        name, _, value = (part.strip() for part in tag.partition(b"="))
        if name == b"b":
            value = b"".join(value.split()).replace(b"=", b"")
        if name in (b"a", b"b", b"d", b"i", b"s") and re.search(_PUNCTUATION, value):
            return True
    return False


def _read(field: bytes) -> tuple[str, list[_Result]]:
    """The server, and the result of each signature. No server if it is malformed."""
    bare, strings = skeleton(field.decode(errors="replace")) or ("", [])
    first, *statements = bare.split(";")
    server = re.fullmatch(_SERVER, first)
    results = [
        _Result(method[1].lower(), _signers(statement[method.end() :], strings))
        for statement in statements
        if (method := re.match(_DKIM, statement))
    ]
    return unquote(server[1], strings).lower() if server else "", results


def _signers(properties: str, strings: list[str]) -> list[str]:
    """Empty unless the properties are well formed and name one domain."""
    if not re.fullmatch(rf"(?a)(?:{_PROPERTY})*+\s*+", properties):
        return []
    values: dict[str, set[str]] = {}
    for name, value in re.findall(_PROPERTY, properties.rstrip(), re.ASCII):
        values.setdefault("".join(name.lower().split()), set()).add(unquote(value, strings))
    domains = values.get("header.d") or {
        identity.rpartition("@")[2] for identity in values.get("header.i", ()) if "@" in identity
    }
    domain = ascii_domain(next(iter(domains))) if len(domains) == 1 else ""
    if not domain:
        return []
    if "header.d" in values:
        return [domain]
    return [domain.split(".", above)[-1] for above in range(domain.count(".") + 1)]

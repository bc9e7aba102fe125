"""Who a message is from and to, which messages it cites, and how its sender was checked."""

import re
from _blake2 import blake2b  # hashlib has the same, but would first load OpenSSL.
from functools import lru_cache

from pslr import privatesuffix

from spamnb.mail import bounces
from spamnb.mail.fields import Fields, first, header_and_body, raw_fields
from spamnb.mail.header_syntax import addresses, ascii_domain
from spamnb.mail.signatures import checks
from spamnb.models.base import OWN, Origin

_MOST_CITED, _MOST_SIGNERS, _MOST_RECIPIENTS = 10, 5, 100
_LONGEST_HOP = 1000
_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")


def origin_of(raw: bytes, is_sent: bool = False) -> Origin | None:
    """None unless it is from exactly one address, or is a bounce."""
    head, _ = header_and_body(raw)
    fields = raw_fields(head)[0]
    authors, returned = _addresses(fields, "from"), bounces.returned(raw, fields)
    if len(authors) != 1 and not returned:
        return None
    address, site = authors[0] if authors else ("", "")
    if is_sent:
        return _of_sent(Origin(address, site), fields)
    origin = _checked(Origin(address, site), head, fields)
    if returned:
        inner = raw_fields(header_and_body(returned)[0])[0]
        sites = [site for _, site in _addresses(inner, "to", "cc")[:_MOST_SIGNERS]]
        return origin._replace(cites=_numbers(inner, "message-id"), returned_to=sites)
    posted = re.search(r"(?i)<mailto:[^@>]*@([^?>]+)", first(fields, "list-post"))
    cites = _numbers(fields, "references", "in-reply-to")
    return origin._replace(cites=cites, list_site=_site(posted[1]) if posted else "")


def _of_sent(origin: Origin, fields: Fields) -> Origin | None:
    """An automatic reply also goes to spammers."""
    if first(fields, "auto-submitted").strip().lower() not in ("", "no"):
        return None
    recipients = dict(_addresses(fields, "to", "cc", "bcc")[:_MOST_RECIPIENTS])
    return origin._replace(
        number=[*_numbers(fields, "message-id"), "none"][0],
        recipients=list(recipients),
        sent_to=sorted(set(recipients.values())),
    )


def _checked(origin: Origin, head: bytes, fields: Fields) -> Origin:
    by = re.findall(r"(?i)\bby\s+([\w.-]+\.[a-z]+)\s", first(fields, "received")[:_LONGEST_HOP])
    receiver = _site(by[-1]) if by else ""
    origin = origin._replace(claims_signature="dkim-signature" in fields, receiver=receiver)
    if "authentication-results" not in fields:
        return origin
    found = checks(head)
    signers = list(dict.fromkeys(filter(None, map(_site, found.signers[:_MOST_SIGNERS]))))
    is_signed = origin.site in signers
    is_own = is_signed or origin.site in map(_site, found.confirmed)
    return origin._replace(
        proof=OWN if is_own else _hashed(min(found.signers)) if signers else "",
        server="" if found.is_beyond_the_sender else _hashed(found.server),
        signers=signers,
        is_signed=is_signed,
        claims_signature=bool(signers) or origin.claims_signature,
        has_failed=found.has_failed,
    )


def _addresses(fields: Fields, *names: str) -> list[tuple[str, str]]:
    """The hash and the site of each. They are read undecoded, or a name could pose as one."""
    values = (value for name in names for value in fields.get(name, ()))
    text = ",".join(values).encode("latin-1").decode(errors="replace")
    found = ((f"{local}@{domain}", _site(domain)) for local, domain in addresses(text))
    return [(_hashed(address), site) for address, site in found if site]


def _numbers(fields: Fields, *names: str) -> list[str]:
    """The hashes of the last Message-IDs in these fields."""
    text = " ".join(first(fields, name) for name in names)
    found = dict.fromkeys(re.findall(r"<([^<>\s]+)>", text) or text.split())
    return list(map(_hashed, list(found)[-_MOST_CITED:]))


# Mail names the same few hosts over and over.
@lru_cache(maxsize=256)
def _site(host: str) -> str:
    """The name that its owner has registered, as example.co.kr. Empty if it is no host."""
    host = ascii_domain(host)
    return (privatesuffix(host) or host) if re.fullmatch(r"[a-z0-9_.-]+", host) else ""


def _hashed(text: str) -> str:
    digest = blake2b(text.encode(errors="replace"), digest_size=8)
    return digest.hexdigest().translate(_AS_LETTERS)

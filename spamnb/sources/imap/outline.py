"""A large message put together from its parts, with only the start of most attachments."""

from collections.abc import Iterator
from typing import Any

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb.mail.fields import decoded, first, parameters, raw_fields
from spamnb.mail.forms import declared_form, evident_form, file_format
from spamnb.mail.transfer import from_base64
from spamnb.sources.imap import replies

_START_BYTES = 2**16
# A document is of no use in part. One of up to this size, as it was sent, is fetched whole.
_DOCUMENT_BYTES = 2**22
_MOST_PARTS = 40
# Enough of an attachment, and of the end of its name, to tell what it is.
_OPENING_BYTES, _NAME_CHARACTERS = 2_000, 500


def outline(client: IMAPClient, uid: int) -> bytes | None:
    """None where it has to be read whole, since what would be cut off may be text."""
    got: dict[int, replies.Fetched] = {uid: {}}
    replies.fetch(client, [uid], ["BODYSTRUCTURE"], got)
    sizes: dict[str, int] = {}
    try:
        pieces = list(_pieces(got[uid]["BODYSTRUCTURE"], "", sizes))
    except (AttributeError, LookupError, TypeError, ValueError):
        # It is no multipart, or its description is missing or malformed.
        return None
    if len(leaves := list(sizes)) > _MOST_PARTS:
        return None
    heads = [each for each in pieces if isinstance(each, str) and each not in leaves]
    asked = [f"BODY.PEEK[{head}]" for head in ("HEADER", *heads)]
    asked += [f"BODY.PEEK[{leaf}]<0.{_START_BYTES}>" for leaf in leaves]
    replies.fetch(client, [uid], asked, got)
    found: replies.Fetched = {
        section: got[uid].get(f"BODY[{section}]") for section in ("HEADER", *heads, *leaves)
    }
    if None in found.values() or not (leaves and found["HEADER"]):
        return None
    for leaf in [leaf for leaf in leaves if len(found[leaf]) >= _START_BYTES]:
        if (opening := _opening(found[f"{leaf}.MIME"], found[leaf])) is None:
            return None
        if file_format(opening):
            found[leaf] = _document(client, uid, leaf) if sizes[leaf] <= _DOCUMENT_BYTES else b""
    return b"".join(found[each] if isinstance(each, str) else each for each in ("HEADER", *pieces))


def _pieces(multipart: Any, prefix: str, sizes: dict[str, int]) -> Iterator[bytes | str]:
    """Its boundaries, and between them the names of its sections. Each leaf is put in `sizes`."""
    pairs = zip(multipart[2][::2], multipart[2][1::2], strict=False)
    boundary = {name.lower(): value for name, value in pairs if value}[b"boundary"]
    for number, part in enumerate(multipart[0], 1):
        yield b"\r\n--%s\r\n" % boundary
        yield f"{prefix}{number}.MIME"
        if part.is_multipart:
            yield from _pieces(part, f"{prefix}{number}.", sizes)
        else:
            sizes[f"{prefix}{number}"] = int(part[6])
            yield f"{prefix}{number}"
    yield b"\r\n--%s--\r\n" % boundary


def _document(client: IMAPClient, uid: int, leaf: str) -> bytes:
    got: dict[int, replies.Fetched] = {uid: {}}
    replies.fetch(client, [uid], [f"BODY.PEEK[{leaf}]<0.{_DOCUMENT_BYTES}>"], got)
    return got[uid].get(f"BODY[{leaf}]") or b""


def _opening(head: bytes, start: bytes) -> bytes | None:
    """A part's first bytes. None if it may be text, as the parser of messages tells that."""
    head = head.replace(b"\r\n", b"\n").rstrip(b"\n") + b"\n"
    fields, end_of_fields = raw_fields(head)
    kind, found = parameters(first(fields, "content-type"))
    name = parameters(first(fields, "content-disposition"))[1].get("filename")
    name = decoded((name or found.get("name", ""))[-_NAME_CHARACTERS:])
    encoding = parameters(first(fields, "content-transfer-encoding"))[0]
    if end_of_fields < len(head) or encoding != "base64" or declared_form(kind, name):
        return None
    opening = from_base64(start[:_OPENING_BYTES])[0]
    return None if evident_form(opening, name) else opening

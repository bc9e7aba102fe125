"""A large message put together from its parts, with only the start of each attachment."""

from collections.abc import Iterator
from typing import Any

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb.mail.forms import declared_form
from spamnb.mail.mime import parse

_START_BYTES = 2**16
_MOST_PARTS = 40


def outline(client: IMAPClient, uid: int) -> bytes | None:
    """None where it has to be read whole, since what would be cut off may be text."""
    structure = client.fetch([uid], ["BODYSTRUCTURE"]).get(uid, {}).get(b"BODYSTRUCTURE")
    if not structure or not structure.is_multipart:
        return None
    pieces = list(_pieces(structure, ""))
    leaves = [each for each in pieces if isinstance(each, str) and not each.endswith("MIME")]
    if len(leaves) > _MOST_PARTS:
        return None
    heads = [each for each in pieces if isinstance(each, str) and each not in leaves]
    asked = [f"BODY.PEEK[{head}]" for head in ("HEADER", *heads)]
    asked += [f"BODY.PEEK[{leaf}]<0.{_START_BYTES}>" for leaf in leaves]
    got = client.fetch([uid], asked).get(uid, {})
    found = {head: got.get(f"BODY[{head}]".encode()) for head in ("HEADER", *heads)}
    found |= {leaf: got.get(f"BODY[{leaf}]<0>".encode()) for leaf in leaves}
    if None in found.values():
        return None
    for leaf in (leaf for leaf in leaves if len(found[leaf]) == _START_BYTES):
        if _may_be_text(found[f"{leaf}.MIME"] + found[leaf]):
            return None
    return b"".join(found[each] if isinstance(each, str) else each for each in ("HEADER", *pieces))


def _pieces(multipart: Any, prefix: str) -> Iterator[bytes | str]:
    """Its boundaries, and between them the names of its sections."""
    parameters = (multipart[2] if len(multipart) > 2 else None) or ()
    pairs = zip(parameters[::2], parameters[1::2], strict=False)
    boundary = next((value for name, value in pairs if name.lower() == b"boundary"), b"")
    for number, part in enumerate(multipart[0], 1):
        yield b"\r\n--%s\r\n" % boundary
        yield f"{prefix}{number}.MIME"
        yield from (
            _pieces(part, f"{prefix}{number}.") if part.is_multipart else [f"{prefix}{number}"]
        )
    yield b"\r\n--%s--\r\n" % boundary


def _may_be_text(start: bytes) -> bool:
    seen = parse(b"MIME-Version: 1.0\r\n" + start)
    is_binary = len(seen.parts) == 1 and not declared_form(seen.parts[0][0], seen.parts[0].filename)
    return not is_binary or bool(seen.text.strip() or seen.markup)

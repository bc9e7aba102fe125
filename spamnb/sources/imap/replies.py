"""Sending a command, and reading its replies one at a time, so that an odd one spoils no other.

imapclient's own methods give up on all the replies at one that they cannot parse, and drop those
that came before a NO.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from imapclient import IMAPClient  # type: ignore[import-untyped]
from imapclient.response_parser import parse_fetch_response  # type: ignore[import-untyped]

# What a FETCH gave for one message, by the name of each item.
Fetched = dict[str, Any]


def quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def send(client: IMAPClient, *words: str) -> None:
    check(words[0], *client._imap._simple_command(*words))


def check(command: str, status: str, said: list[bytes]) -> None:
    if status != "OK":
        raise IMAPClient.Error(f"{command} failed: {said[-1].decode(errors='replace')}")


def take(client: IMAPClient, kind: str) -> Iterator[list[Any]]:
    """Each whole reply of a kind that has come: its (text, literal) pairs, then its last text."""
    reply = []
    for piece in client._imap.untagged_responses.pop(kind, ()):
        reply.append(piece)
        if isinstance(piece, bytes):
            yield reply
            reply = []


def lines(client: IMAPClient, kind: str) -> list[bytes]:
    """The same, for replies that hold no literal."""
    return [reply[-1] for reply in take(client, kind)]


def search(client: IMAPClient, *criteria: str) -> set[int]:
    """UIDs. The answer may come in several lines, but not in none."""
    send(client, "UID", "SEARCH", *criteria)
    if not (found := lines(client, "SEARCH")):
        raise IMAPClient.Error("SEARCH failed: the server sent no data")
    return {int(uid) for line in found for uid in line.partition(b"(")[0].split()}


def fetch(client: IMAPClient, uids: list[int], what: list[str], into: dict[int, Fetched]) -> None:
    """What comes before a failure is kept. An item is named as asked, less `.PEEK` and `<...>`."""
    try:
        send(client, "UID", "FETCH", ",".join(map(str, uids)), f"({' '.join(what)})")
    finally:
        for reply in take(client, "FETCH"):
            with suppress(Exception):
                [items] = parse_fetch_response(reply, False, uid_is_key=False).values()
                got = {name_of(key.decode()): value for key, value in items.items()}
                if "INTERNALDATE" in got:
                    got["INTERNALDATE"] = date.timestamp() if (date := got["INTERNALDATE"]) else 0
                into.setdefault(got["UID"], {}).update(filter(_is_sound, got.items()))


def name_of(item: str) -> str:
    return item.partition("<")[0].replace(".PEEK", "")


def _is_sound(item: tuple[str, Any]) -> bool:
    name, value = item
    if name.startswith("BODY["):
        return isinstance(value, bytes | None)
    if name == "RFC822.SIZE":
        return isinstance(value, int) and value < 2**63
    return name != "FLAGS" or isinstance(value, tuple)

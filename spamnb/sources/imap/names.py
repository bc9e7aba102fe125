"""The folders of an IMAP account: what each is for, and how people spell them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from imapclient import IMAPClient, imap_utf7  # type: ignore[import-untyped]

from spamnb.sources.imap import failures, replies
from spamnb.sources.mailboxes.roles import fold, role_by_path, role_of

# RFC 6154 and 8457. The first that a folder has counts.
_SPECIAL_USES = {
    b"\\flagged": None,
    b"\\important": None,
    b"\\drafts": None,
    b"\\all": "all",
    b"\\junk": "junk",
    b"\\trash": "trash",
    b"\\sent": "sent",
    b"\\archive": "archive",
}
_NO_MAIL = {b"\\noselect", b"\\nonexistent"}
_PARENTS = ("", "inbox", "[gmail]", "[google mail]")
# A reply to LIST: flags, separator, and a quoted or bare name. Extended data may follow.
_LISTED = rb'(?i)\(([^)]*)\) +(?:NIL|"\\?(.?)") +(?:"((?:[^"\\]|\\.)*)"|(\S+))'


class Names:
    def __init__(
        self,
        listed: Iterable[tuple[Iterable[bytes], bytes | None, bytes]],
        namespaces: Mapping[str, bool] = {},
    ) -> None:
        """From the reply to LIST. `namespaces` tells for each prefix whether it is the user's."""
        self.separator = "/"
        self.roles: dict[str, str | None] = {"INBOX": "inbox"}
        self._spellings: dict[str, bytes] = {}
        by_name = {}
        for flags, separator, spelling in listed:
            name = _decoded(spelling)
            self._spellings[name] = spelling
            uses = {flag.lower() for flag in flags}
            between = (separator or b"/").decode("latin-1")
            prefixes = [each for each in namespaces if (name + between).startswith(each)]
            if name.upper() == "INBOX":
                self.separator = between
            elif uses & _NO_MAIL:
                continue
            elif prefixes and not namespaces[max(prefixes, key=len)]:
                self.roles[name] = None
            elif special := [role for use, role in _SPECIAL_USES.items() if use in uses]:
                self.roles[name] = special[0]
            else:
                self.roles[name] = role_by_path(name.split(between))
                parent, _, leaf = name.rpartition(between)
                if parent.lower() in _PARENTS:
                    by_name[name] = role_of(leaf)
        unclaimed = {"junk", "trash"}.difference(self.roles.values())
        self.roles |= {name: role for name, role in sorted(by_name.items()) if role in unclaimed}
        # What lies inside Junk or the trash is no good mail, whatever those are called.
        bins = [name + self.separator for name, it in self.roles.items() if it in ("junk", "trash")]
        self.roles |= {name: None for name in self.roles if name.startswith(tuple(bins))}

    @property
    def is_listed(self) -> bool:
        return bool(self._spellings)

    def spelling(self, folder: str) -> str:
        """The server's own bytes for it, as Latin-1."""
        spelling: bytes = self._spellings.get(folder) or imap_utf7.encode(folder)
        return spelling.decode("latin-1")

    def find(self, name: str) -> str | None:
        """A slash may stand for the server's separator, and "INBOX." may be left out."""
        own = name.replace("/", self.separator)
        for spelling in (name, own, f"INBOX{self.separator}{own}"):
            if spelling in self.roles:
                return spelling
            if alike := [each for each in self.roles if fold(each) == fold(spelling)]:
                return alike[0]
        return None


def list_folders(namespaces: Mapping[str, bool], client: IMAPClient) -> Names:
    replies.send(client, "LIST", '""', '"*"')
    listed = []
    for first, *_ in replies.take(client, "LIST"):
        line, literal = first if isinstance(first, tuple) else (first, None)
        if found := re.match(_LISTED, line):
            name = found[4] or re.sub(rb"\\(.)", rb"\1", found[3])
            name = literal if literal and name.startswith(b"{") else name
            # A name that holds a line end could not be sent back.
            if not re.search(rb"[\0\r\n]", name):
                listed.append((found[1].split(), found[2], name))
    if not listed:
        raise IMAPClient.Error("LIST failed: the server sent no folders; try again")
    return Names(listed, namespaces)


def namespaces(client: IMAPClient) -> dict[str, bool]:
    """What the names of folders start with, and whether those are the user's own (RFC 2342)."""
    if client.has_capability("NAMESPACE"):
        with failures.despite_refusal():
            replies.send(client, "NAMESPACE")
    groups = re.findall(rb"(?i)NIL|\(\(.*?\)\)", b"".join(replies.lines(client, "NAMESPACE")))
    found: dict[str, bool] = {}
    for place, group in enumerate(groups):
        for prefix in re.findall(rb'\("([^"]*)"', group):
            found.setdefault(_decoded(prefix), not place)
    return found


def _decoded(spelling: bytes) -> str:
    """It should be in IMAP's UTF-7, but some servers send "R&D", or UTF-8, as it stands."""
    with suppress(ValueError):
        name: str = imap_utf7.decode(spelling)
        if imap_utf7.encode(name) == spelling:
            return name
    return spelling.decode(errors="backslashreplace")

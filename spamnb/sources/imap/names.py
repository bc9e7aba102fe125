"""The folders of an IMAP account: what each is for, and how people spell them."""

from collections.abc import Iterable

from spamnb.sources.mailboxes.roles import fold, role_of

# RFC 6154. The last four are listed so that no name can give them a role.
_SPECIAL_USES = {
    b"\\junk": "junk",
    b"\\archive": "archive",
    b"\\trash": "trash",
    b"\\all": None,
    b"\\flagged": None,
    b"\\sent": None,
    b"\\drafts": None,
}
_NO_MAIL = {b"\\noselect", b"\\nonexistent"}
_PARENTS = ("", "inbox", "[gmail]", "[google mail]")


class Names:
    def __init__(self, listed: Iterable[tuple[Iterable[bytes], bytes | None, str]]) -> None:
        """From the reply to LIST."""
        self.separator = "/"
        self.roles: dict[str, str | None] = {"INBOX": "inbox"}
        by_name = {}
        for flags, separator, name in listed:
            uses = {flag.lower() for flag in flags}
            between = (separator or b"/").decode()
            if name.upper() == "INBOX":
                self.separator = between
            elif not uses & _NO_MAIL:
                special = [role for use, role in _SPECIAL_USES.items() if use in uses]
                self.roles[name] = None if None in special else next(iter(special), None)
                parent, _, leaf = name.rpartition(between)
                if not special and parent.lower() in _PARENTS:
                    by_name[name] = role_of(leaf)
        unclaimed = {"junk", "archive", "trash"}.difference(self.roles.values())
        self.roles |= {name: role for name, role in sorted(by_name.items()) if role in unclaimed}

    def find(self, name: str) -> str | None:
        """A slash may stand for the server's separator, and "INBOX." may be left out."""
        own = name.replace("/", self.separator)
        for spelling in (name, own, f"INBOX{self.separator}{own}"):
            if spelling in self.roles:
                return spelling
            if alike := [each for each in self.roles if fold(each) == fold(spelling)]:
                return alike[0]
        return None

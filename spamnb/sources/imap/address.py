"""IMAP URLs. One that is refused may hold a password, so no error here repeats it."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from spamnb.errors import UsageError

_PORTS = {"imaps": 993, "imap": 143}
_URL = (
    r"(?is)(imaps?)://([^/]+)@(\[[0-9a-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?(?:/(.*?)(?:/;uid=(\d+))?/?)?"
)


def is_url(path: str) -> bool:
    return path.lower().startswith(("imap://", "imaps://"))


class Address(NamedTuple):
    scheme: str
    user: str
    host: str
    port: int
    folder: str = ""
    # Of one message in the folder, as `classify` and `review` name it.
    uid: str = ""

    @property
    def account(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{quote(self.user, safe='@+')}@{host}{port}"

    def url_of(self, folder: str) -> str:
        return f"{self.account}/{folder.replace('%', '%25')}"


def parse_url(url: str) -> Address:
    if re.match(r"[^/]*//[^@]*(@[^:@/\[]*)?:[^/]*@", url):
        raise UsageError(
            "a password is never taken from the command line, where others can read it; leave it "
            "out of the URL, and use --password-command, $SPAMNB_IMAP_PASSWORD or ~/.netrc"
        )
    found = re.fullmatch(_URL, url)
    if not found or int(found[4] or 0) > 65535 or not unquote(url).isprintable():
        raise UsageError("an IMAP URL is written imaps://USER@HOST[:PORT][/FOLDER]")
    scheme, user, host, port, folder, uid = found.groups("")
    scheme, host = scheme.lower(), host.strip("[]").lower()
    folder = "INBOX" if folder.upper() == "INBOX" else unquote(folder)
    return Address(scheme, unquote(user), host, int(port or _PORTS[scheme]), folder, uid)

"""The URL of a ledger that several hosts share, as postgresql://USER@HOST/DATABASE#MODEL."""

import os
import re
from typing import NamedTuple

from spamnb.errors import UsageError

# In a folder of users whose ledgers are shared. No user's name begins with a dot.
USERS_MARK = ".shared-ledger"
# Strict, so that no part of a password can pass for a host or a name, and be shown as one. An
# empty port would let "USER:/PASSWORD" through, and "=" or ";" in a name or value a stray password.
_HOST = r"(?:\[[\da-fA-F:.]++(?:%[\w.-]++)?\]|[^:@/?#,=]*+)(?::\d++)?"
_SETTING = r"(?:password=[^&#=]*+|user=[^&#=;:]*+|[\w%]++=[^&@#=;]*+)"
_QUERY = rf"\?(?:{_SETTING}&?)*+"
_URL = (
    r"(?P<server>postgres(?:ql)?://"
    # USER%3APASSWORD would pass for a user's name. A socket's path may hold an escaped colon.
    r"(?!(?!%2[Ff])[^:@/?#]*%3[Aa])"
    r"(?:[^:@/?#=;]*(?P<password>:[^@/?#]*)?@)?"
    # With no database named, libpq would take a later @ for the end of a password.
    rf"{_HOST}(?:,{_HOST})*+(?:/[^@?#=]*|(?![^#]*@))(?:{_QUERY})?)"
    r"(?:#(?P<model>\w[\w.@+=-]{0,253}))?"
)
# The settings of libpq 18 that are no secret, which a suggested command must repeat. Any other
# is never shown, since it may be a secret, or a misspelled one.
_SHOWN_SETTINGS = """
    host hostaddr port dbname user service passfile options client_encoding
    application_name fallback_application_name target_session_attrs load_balance_hosts
    connect_timeout tcp_user_timeout keepalives keepalives_idle keepalives_interval keepalives_count
    ssl requiressl sslmode sslnegotiation sslcompression sslcert sslkey sslcertmode sslrootcert
    sslcrl sslcrldir sslsni ssl_min_protocol_version ssl_max_protocol_version
    min_protocol_version max_protocol_version channel_binding require_auth requirepeer
    gssencmode gsslib gssdelegation krbsrvname oauth_issuer oauth_client_id oauth_scope
"""


class Address(NamedTuple):
    # For libpq, perhaps with a password; and the same without any.
    server: str
    shown_server: str
    # A user's name. It is empty for the site's model, or the only one.
    model: str = ""

    @property
    def shown(self) -> str:
        return self.shown_server + (self.model and f"#{self.model}")

    @property
    def url(self) -> str:
        return self.server + (self.model and f"#{self.model}")

    def __repr__(self) -> str:
        return self.shown


def parse(url: str) -> Address:
    if not (found := re.fullmatch(_URL, url)):
        raise UsageError(
            "a shared ledger is named as postgresql://USER[:PASSWORD]@HOST[:PORT]/DATABASE[#NAME]; "
            "a port is a number, and settings are joined by &; inside a password or other value, "
            "write @ / ? # & = ; as %40 %2F %3F %23 %26 %3D %3B"
        )
    server, password = found["server"], found["password"]
    start, _, query = (server.replace(password + "@", "@", 1) if password else server).partition(
        "?"
    )
    kept = [it for it in query.split("&") if it.partition("=")[0] in _SHOWN_SETTINGS.split()]
    shown = "?".join([start, "&".join(kept)]) if kept else start
    return Address(server, shown, (found["model"] or "").lower())


def for_table(url: str, table: str) -> Address:
    """In a folder of users, a model is named like its own folder, unless the URL names it."""
    address = parse(url)
    if not address.model and users_mark(table):
        # From the path as it was given: by a link, its owner could choose another user's name.
        return address._replace(model=os.path.basename(_folder_of(table)).lower())
    if not address.model and users_mark(real := os.path.realpath(table)):
        raise UsageError(f"{table} leads to a user's model; give it as {real}")
    return address


def users_mark(table: str) -> str | None:
    """Its path, if the table is in a folder of users."""
    path = os.path.join(os.path.dirname(_folder_of(table)), USERS_MARK)
    return path if os.path.exists(path) else None


def _folder_of(table: str) -> str:
    return os.path.dirname(os.path.abspath(table))

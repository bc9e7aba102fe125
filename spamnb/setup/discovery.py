"""Finding the IMAP server of an address. Nothing secret is sent here, and no password is needed."""

import re
import signal
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote

import dns.resolver
from defusedxml import ElementTree  # type: ignore[import-untyped]
from pslr import privatesuffix

from spamnb.errors import UsageError
from spamnb.mail.header_syntax import ascii_domain, is_within
from spamnb.setup import providers
from spamnb.sources.imap.address import Address, parse_url
from spamnb.sources.imap.session import tls_context

_THUNDERBIRD = "https://autoconfig.thunderbird.net/v1.1/"
# For each place that is asked.
_SECONDS, _MOST_BYTES = 5, 2**17
# No other kind of connection is encrypted.
_SCHEMES = {"SSL": "imaps", "STARTTLS": "imap"}


class Found(NamedTuple):
    server: Address
    # Where on the network it was found. Empty if it is from our own table.
    source: str
    # It lies within the address's own domain, or is a large provider's. DNS can be forged, but
    # not the certificate of such a host.
    is_expected: bool = True


def find_server(address: str) -> Found | None:
    local, domain = split_address(address)
    if provider := providers.of_domain(domain):
        return Found(_at(provider, local, domain), "")
    path = f"mail/config-v1.1.xml?emailaddress={quote(f'{local}@{domain}')}"
    own, database = f"the settings that {domain} publishes", "Thunderbird's database"
    places: list[tuple[str, Callable[[str, str], Address | None]]] = [
        (own, partial(_autoconfig, f"https://autoconfig.{domain}/{path}")),
        (own, partial(_autoconfig, f"https://{domain}/.well-known/autoconfig/{path}")),
        (f"the SRV records of {domain}", _by_service_records),
        (database, partial(_autoconfig, _THUNDERBIRD + domain)),
        (f"the MX records of {domain}", _by_exchanger),
    ]
    for source, ask in places:
        # Whatever a place sends or fails to send, the next is tried.
        with suppress(Exception), _deadline():
            if server := ask(local, domain):
                return Found(parse_url(server.account), source, _is_expected(server, domain))
    return None


def _is_expected(server: Address, domain: str) -> bool:
    is_large = server.scheme == "imaps" and providers.of_server(server.host, server.port)
    return bool(is_large) or is_within(server.host, f"*.{domain}")


def split_address(address: str) -> tuple[str, str]:
    local, _, domain = address.rpartition("@")
    domain = ascii_domain(domain)
    if not re.fullmatch(r"[^\s@:/]+@[a-z0-9-]+(\.[a-z0-9-]+)+", f"{local}@{domain}"):
        raise UsageError("give an address such as me@example.org, imaps://USER@HOST, or a Maildir")
    return local, domain


def _at(provider: providers.Provider, local: str, domain: str) -> Address:
    user = local if provider.is_user_short else f"{local}@{domain}"
    return Address(provider.scheme, user, provider.host, provider.port)


def _autoconfig(url: str, local: str, domain: str) -> Address | None:
    """From a file in Thunderbird's format, which lists servers in order of preference."""
    values = {"EMAILADDRESS": f"{local}@{domain}", "EMAILLOCALPART": local, "EMAILDOMAIN": domain}

    def text(server: Any, tag: str) -> str:
        return re.sub(r"%(\w+)%", lambda name: values[name[1]], server.findtext(tag, "").strip())

    for server in ElementTree.fromstring(_fetch(url)).iterfind(".//incomingServer[@type='imap']"):
        if scheme := _SCHEMES.get(text(server, "socketType").upper()):
            user = text(server, "username") or values["EMAILADDRESS"]
            host, port = ascii_domain(text(server, "hostname")), int(text(server, "port"))
            return Address(scheme, user, host, port)
    return None


class _RedirectsWithinTls(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        new = super().redirect_request(*arguments)
        return new if new and new.type == "https" else None


def _fetch(url: str) -> bytes:
    secure = urllib.request.HTTPSHandler(context=tls_context())
    with urllib.request.build_opener(secure, _RedirectsWithinTls).open(url) as response:
        return bytes(response.read(_MOST_BYTES))


def _by_service_records(local: str, domain: str) -> Address | None:
    """RFC 6186. A target of "." says that there is no such service."""
    for scheme in ("imaps", "imap"):
        records = _records(f"_{scheme}._tcp.{domain}", "SRV")
        for record in sorted(records, key=lambda it: (it.priority, -it.weight)):
            if host := str(record.target).rstrip(".").lower():
                return Address(scheme, f"{local}@{domain}", host, record.port)
    return None


def _by_exchanger(local: str, domain: str) -> Address | None:
    """A domain that a provider hosts has its mail sent there."""
    first = min(_records(domain, "MX"), key=lambda it: it.preference)
    site = privatesuffix(str(first.exchange).rstrip(".").lower())
    if not site or site == domain:
        return None
    if provider := providers.of_exchanger(site):
        return _at(provider, local, domain)
    return _autoconfig(_THUNDERBIRD + site, local, domain)


def _records(name: str, kind: str) -> list[Any]:
    try:
        return list(dns.resolver.resolve(f"{name}.", kind))
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        return []


@contextmanager
def _deadline() -> Iterator[None]:
    """A time-out on a socket would not stop a server that drips its answer."""

    def give_up(*_: object) -> None:
        raise RuntimeError("no answer in time")

    before = signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, _SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)

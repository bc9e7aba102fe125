"""Connecting and logging in, and saying in a sentence why that failed."""

import ipaddress
import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb import __version__
from spamnb.errors import SpamnbError, UnavailableError
from spamnb.sources.imap.address import Address
from spamnb.sources.imap.secrets import secret_of

_PATIENCE_SECONDS = 60
# The codes of RFC 5530 by which a server says that the fault is not in the password.
_NOT_NOW = r"\[(UNAVAILABLE|INUSE|LIMIT)\]"
_MOST_HANG_UPS = 3
_hang_ups: dict[str, int] = {}


class RefusedError(SpamnbError):
    """To try again would be in vain, and might get the account locked."""

    status = os.EX_NOPERM


class UntrustedError(UnavailableError):
    """Nothing was sent, since the server may be an impostor."""


@contextmanager
def talking(address: Address) -> Iterator[None]:
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise UntrustedError(
            f"the certificate of {address.host} cannot be trusted ({error.verify_message}); "
            "check the host's name, or put a private authority's file in $SSL_CERT_FILE"
        ) from None
    except (OSError, IMAPClient.Error, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UnavailableError(f"cannot use {address.account}: {cause}") from None


def log_in(address: Address) -> IMAPClient:
    # Before connecting: a server will not wait long while someone types.
    kind, secret = secret_of(address)
    with talking(address):
        context = ssl.create_default_context()
        is_tls = address.scheme == "imaps"
        client = IMAPClient(
            address.host, address.port, ssl=is_tls, ssl_context=context, timeout=_PATIENCE_SECONDS
        )
        try:
            if not is_tls and (not is_loopback(address.host) or _insists_on_tls(client)):
                if not client.has_capability("STARTTLS"):
                    raise UntrustedError(
                        f"{address.host} offers no STARTTLS, so no password was sent; use imaps://"
                    )
                client.starttls(context)
            _authenticate(client, address, kind, secret)
            client.normalise_times = False
            # Gmail asks clients to name themselves.
            if client.has_capability("ID"):
                with suppress(IMAPClient.Error):
                    client.id_({"name": "spamnb", "version": __version__})
            if client.has_capability("CONDSTORE") and client.has_capability("ENABLE"):
                client.enable("CONDSTORE")
        except BaseException:
            hang_up(client)
            raise
    return client


def hang_up(client: IMAPClient) -> None:
    """Never with CLOSE, which would expunge what other clients have marked."""
    with suppress(OSError, IMAPClient.Error):
        client.socket().settimeout(1)
        client.logout()
    with suppress(OSError):
        client.shutdown()


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _insists_on_tls(client: IMAPClient) -> bool:
    return bool(client.has_capability("LOGINDISABLED"))


def _authenticate(client: IMAPClient, address: Address, kind: str, secret: str) -> None:
    try:
        if kind == "token":
            _send(client, "XOAUTH2", f"user={address.user}\1auth=Bearer {secret}\1\1")
        elif client.has_capability("AUTH=PLAIN"):
            _send(client, "PLAIN", f"\0{address.user}\0{secret}")
        elif (address.user + secret).isascii() and secret.isprintable():
            client.login(address.user, secret)
        else:
            raise RefusedError(f"{address.host} takes only ASCII names and passwords")
    except IMAPClient.Error as error:
        # Some servers repeat the line that they did not like.
        said = re.sub(r"[\w+/]{24,}=*", "...", str(error).replace(secret, "..."))
        said = "no reason" if re.search(r'["\\]', secret) else re.sub(r"^b'(.*)'$", r"\1", said)
        # And some refuse by hanging up.
        is_cut_off = isinstance(error.__context__, IMAPClient.AbortError)
        count = _hang_ups[address.account] = _hang_ups.get(address.account, 0) + is_cut_off
        if re.search(_NOT_NOW, str(error)) or (is_cut_off and count < _MOST_HANG_UPS):
            raise UnavailableError(f"cannot log in to {address.account} now: {said}") from None
        advice = "" if kind == "token" else "; many providers want an app password"
        raise RefusedError(
            f"{address.host} refused the {kind} of {address.user} ({said}){advice}"
        ) from None
    _hang_ups.pop(address.account, None)


def _send(client: IMAPClient, mechanism: str, answer: str) -> None:
    """A second challenge is an error report, and wants an empty reply."""
    answers = iter([os.fsencode(answer)])
    client.sasl_login(mechanism, lambda _challenge: next(answers, b""))

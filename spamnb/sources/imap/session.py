"""Connecting and logging in, and saying in a sentence why that failed."""

import ipaddress
import os
import re
import ssl
from base64 import b64encode
from contextlib import suppress
from types import MethodType

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb import __version__
from spamnb.errors import SpamnbError, UnavailableError
from spamnb.sources.account import BusyError, UntrustedError
from spamnb.sources.imap import failures, replies
from spamnb.sources.imap.address import Address
from spamnb.sources.imap.secrets import secret_of

_PATIENCE_SECONDS = 60
# The codes of RFC 5530 by which a server says that the fault is in the password.
_WRONG_BY_CODE = r"(?i)\[(AUTHENTICATIONFAILED|AUTHORIZATIONFAILED|EXPIRED)\]"
# How servers without those codes say it.
_WRONG_BY_WORDS = (
    r"(?i)passw|credential|incorrect|denied|disabled|web ?(browser|login)"
    r"|(log.?[io]n|auth\w*) (fail|error|rejected)|(invalid|unknown|bad) (user|login)"
)


class RefusedError(SpamnbError):
    """To try again would be in vain, and might get the account locked."""

    status = os.EX_NOPERM


def log_in(address: Address) -> IMAPClient:
    # Before connecting: a server will not wait long while someone types.
    kind, secret = secret_of(address)
    is_tls, context, client = address.scheme == "imaps", tls_context(), None
    try:
        client = IMAPClient(
            address.host, address.port, ssl=is_tls, ssl_context=context, timeout=_PATIENCE_SECONDS
        )
        if not is_tls and (not is_loopback(address.host) or client.has_capability("LOGINDISABLED")):
            if not client.has_capability("STARTTLS"):
                raise UntrustedError(
                    f"{address.host} offers no STARTTLS, so no password was sent; use imaps://"
                )
            client.starttls(context)
        takes_a_name = client.has_capability("ID")
        _authenticate(client, address, kind, secret)
        # Gmail asks clients to name themselves, and 163 opens no folder until they do.
        if takes_a_name or client.has_capability("ID"):
            with failures.despite_refusal():
                replies.send(client, "ID", f'("name" "spamnb" "version" "{__version__}")')
        if client.has_capability("CONDSTORE") and client.has_capability("ENABLE"):
            with failures.despite_refusal():
                replies.send(client, "ENABLE", "CONDSTORE")
    except Exception as error:
        if client:
            hang_up(client)
        raise _explained(error, address) from None
    return client


def tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    # From Python 3.13 on, this flag refuses an authority made by plain `openssl req -x509`.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _explained(error: Exception, address: Address) -> SpamnbError:
    if isinstance(error, SpamnbError):
        return error
    if isinstance(error, ssl.SSLCertVerificationError):
        return UntrustedError(
            f"the certificate of {address.host} cannot be trusted ({error.verify_message}); "
            "check the host's name, or put a private authority's file in $SSL_CERT_FILE"
        )
    if isinstance(error, ssl.SSLError) and "WRONG_VERSION_NUMBER" in str(error):
        return UntrustedError(
            f"{address.host} does not begin with TLS at port {address.port}; "
            f"for STARTTLS, write {address._replace(scheme='imap').account}"
        )
    said = str(failures.failure(error, f"cannot use {address.account}"))
    # A server that cannot be reached has not been asked anything, and so is not busy.
    if isinstance(error, OSError) and not isinstance(error, ConnectionResetError | ssl.SSLEOFError):
        return UnavailableError(said)
    return BusyError(said, failures.suggested_wait(said))


def hang_up(client: IMAPClient) -> None:
    """Never with CLOSE, which would expunge what other clients have marked."""
    with suppress(Exception):
        client.socket().settimeout(1)
        client.logout()
    with suppress(OSError):
        client.shutdown()


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _authenticate(client: IMAPClient, address: Address, kind: str, secret: str) -> None:
    """By LOGIN where that can carry the secret, since some servers offer PLAIN and refuse it."""
    user, both = address.user, address.user + secret
    try:
        if kind == "token":
            _send(client, "XOAUTH2", f"user={user}\1auth=Bearer {secret}\1\1")
        elif both.isascii() and both.isprintable() and not client.has_capability("LOGINDISABLED"):
            client.login(replies.quoted(user), secret)
        elif client.has_capability("AUTH=PLAIN"):
            _send(client, "PLAIN", f"\0{user}\0{secret}")
        elif client.has_capability("AUTH=LOGIN"):
            _send(client, "LOGIN", user, secret)
        else:
            raise RefusedError(f"{address.host} offers no way to send this name and password")
    except IMAPClient.Error as error:
        # Some servers repeat the line that they did not like.
        said = re.sub(r"[\w+/]{24,}=*", "...", str(error).replace(secret, "..."))
        said = "no reason" if re.search(r'["\\]', secret) else re.sub(r"^b'(.*)'$", r"\1", said)
        if not _blames_the_secret(str(error)):
            message = f"cannot log in to {address.account} now: {said}"
            raise BusyError(message, failures.suggested_wait(str(error))) from None
        advice = "" if kind == "token" else "; many providers want an app password"
        raise RefusedError(
            f"{address.host} refused the {kind} of {user} ({said}){advice}"
        ) from None


def _blames_the_secret(said: str) -> bool:
    if re.search(_WRONG_BY_CODE, said):
        return True
    return bool(re.search(_WRONG_BY_WORDS, said)) and not failures.sounds_passing(said)


def _send(client: IMAPClient, mechanism: str, *answers: str) -> None:
    """A challenge beyond these answers is an error report, and wants an empty reply."""
    imap, encoded = client._imap, (b64encode(os.fsencode(answer)) for answer in answers)
    # imaplib calls a bound method for each answer. Its own fails on a challenge such as "+ Ready".
    imap.literal = MethodType(lambda left, _challenge: next(left, b""), encoded)
    status, said = imap._simple_command("AUTHENTICATE", mechanism)
    if status != "OK":
        raise IMAPClient.Error(said[-1].decode(errors="replace"))
    imap.state = "AUTH"

"""Sockets to listen on: a Unix socket, or TCP on loopback."""

import ipaddress
import os
import re
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from spamnb.errors import SpamnbError, UnavailableError, UsageError, WriteError
from spamnb.safe_open import acting_as, user_of


@contextmanager
def unix(path: str, is_shared: bool = False) -> Iterator[socket.socket]:
    """Only its user may connect, unless `is_shared`."""
    with socket.socket(socket.AF_UNIX) as listener:
        # Set before the socket exists, so that there is no moment at which others can connect.
        mask = os.umask(0o111 if is_shared else 0o177)
        try:
            with acting_as(user_of(path)):
                _remove_stale(path)
                listener.bind(path)
        except OSError as error:
            raise WriteError(
                f"cannot make the socket {path}: {error.strerror or error}; choose another path"
            ) from None
        finally:
            os.umask(mask)
        listener.listen(socket.SOMAXCONN)
        try:
            yield listener
        finally:
            listener.close()
            # A new server may have taken the path while we finished our last requests.
            with suppress(SpamnbError, OSError), acting_as(user_of(path)):
                _remove_stale(path)


def tcp(address: str, allow_remote: bool) -> socket.socket:
    host, port = _host_and_port(address)
    if not host.is_loopback and not allow_remote:
        raise UsageError(
            f"other hosts could reach {address}, and the protocol has no passwords or encryption; "
            f"use 127.0.0.1:{port}, or add --allow-remote"
        )
    family = socket.AF_INET6 if host.version == 6 else socket.AF_INET
    try:
        return socket.create_server((str(host), port), family=family, backlog=socket.SOMAXCONN)
    except OSError as error:
        raise UnavailableError(
            f"cannot listen on {address}: {os.strerror(error.errno or 0)}; choose another address"
        ) from None


def name(listener: socket.socket) -> str:
    address = listener.getsockname()
    if listener.family == socket.AF_UNIX:
        return str(address)
    return ("[{}]:{}" if listener.family == socket.AF_INET6 else "{}:{}").format(*address)


def _host_and_port(address: str) -> tuple[ipaddress.IPv4Address | ipaddress.IPv6Address, int]:
    host, _, port = address.rpartition(":")
    if re.fullmatch("[0-9]{1,5}", port) and int(port) < 2**16:
        host = "127.0.0.1" if host.lower() == "localhost" else host.strip("[]")
        with suppress(ValueError):
            return ipaddress.ip_address(host), int(port)
    raise UsageError(f"{address} is not an IP address and a port, such as 127.0.0.1:783")


def _remove_stale(path: str) -> None:
    """A server that was killed leaves its socket behind."""
    if not os.path.lexists(path):
        return
    if not stat.S_ISSOCK(os.lstat(path).st_mode):
        raise WriteError(f"{path} exists and is not a socket; choose another path")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        with suppress(OSError):
            try:
                probe.connect(path)
            except ConnectionRefusedError:
                os.unlink(path)
                return
    raise UnavailableError(f"{path} belongs to another server; stop it, or choose another path")

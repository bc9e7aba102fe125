import os
import subprocess
import tempfile
from pathlib import Path

import dns.resolver
import pytest

from tests.setup import network
from tests.watch.boxes import until
from tests.watch.conftest import serve  # noqa: F401


@pytest.fixture(autouse=True)
def managers(tmp_path, monkeypatch):
    """Programs that only log their arguments, so that no real service is touched."""
    (folder := tmp_path / "bin").mkdir()
    (log := folder / "log").touch()
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(f'#!/bin/sh\necho {name} "$@" >> {log}\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return log


@pytest.fixture
def web(tmp_path, monkeypatch, program):
    program("openssl")
    with network.web(tmp_path) as server:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        for name in ("https_proxy", "http_proxy"):
            monkeypatch.setenv(name, "http://{}:{}".format(*server.server_address))
        monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
        yield server


@pytest.fixture
def records(monkeypatch):
    """Those of the only name server that this process asks."""
    with network.name_server() as server:
        resolver = dns.resolver.Resolver(configure=False)
        resolver.nameservers, resolver.port = ["127.0.0.1"], server.server_address[1]
        monkeypatch.setattr(dns.resolver, "default_resolver", resolver)
        yield server.records


@pytest.fixture
def secrets_held(program, monkeypatch):
    """Start GNOME's keyring on a bus of its own. Gives a function that lists what it holds."""
    with tempfile.TemporaryDirectory() as folder:
        address = f"unix:path={folder}/bus"
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        quiet["env"] = os.environ | {"HOME": folder, "XDG_RUNTIME_DIR": folder}
        Path(folder, "bus.conf").write_text(
            f"<busconfig><type>session</type><listen>{address}</listen><policy context='default'>"
            "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/>"
            "</policy></busconfig>"
        )
        bus = [program("dbus-daemon"), f"--config-file={folder}/bus.conf", "--nofork"]
        keyring = [program("gnome-keyring-daemon"), "--foreground", "--unlock", "-c", "secrets"]
        started = [subprocess.Popen(bus, **quiet)]
        try:
            until(Path(folder, "bus").exists)
            started.append(subprocess.Popen(keyring, stdin=subprocess.PIPE, **quiet))
            started[-1].stdin.write(b"open sesame")
            started[-1].stdin.close()
            until(lambda: _held() == [])
            yield _held
        finally:
            for process in reversed(started):
                process.terminate()
                process.wait()


def _held():
    import secretstorage

    with secretstorage.dbus_init() as bus:
        try:
            return [
                it.get_secret().decode() for it in secretstorage.Collection(bus).get_all_items()
            ]
        except secretstorage.SecretStorageException:
            return None

"""A real Dovecot daemon on the loopback address, with TLS, for one user. The tests use it too."""

import grp
import os
import pwd
import re
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from imapclient import IMAPClient

USER, PASSWORD = "kim@example.org", "pässw0rd-of-kim"
_NOBODY = 65534
_SETTINGS = """
base_dir = {root}/run
state_dir = {root}/run
log_path = {root}/log
listen = 127.0.0.1
protocols = imap
default_internal_user = {user}
default_login_user = {user}
default_internal_group = {group}
first_valid_uid = 1
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:{root}/Maildir
mail_fsync = never
rawlog_dir = {root}/rawlog
passdb {{
  driver = passwd-file
  args = {root}/passwd
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


class Dovecot:
    def __init__(self, settings: str = "") -> None:
        # Not among a test's own files, since the path of a socket must be short.
        self.root = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.maildir, self.certificate = self.root / "Maildir", self.root / "cert.pem"
        self.port, self.plain_port = _free_ports()
        self.url = f"imaps://{USER}@127.0.0.1:{self.port}"
        self.environment = {
            "SSL_CERT_FILE": str(self.certificate),
            "SPAMNB_IMAP_PASSWORD": PASSWORD,
        }
        key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem"
        names = "-subj /CN=dovecot -addext subjectAltName=IP:127.0.0.1"
        command = f"openssl req -x509 -days 2 -out cert.pem {key} {names}".split()
        subprocess.run(command, cwd=self.root, check=True, capture_output=True)
        self.set_password(PASSWORD)
        account = pwd.getpwuid(os.geteuid() or _NOBODY)
        user, group = account.pw_name, grp.getgrgid(os.getegid() or _NOBODY).gr_name
        own = _SETTINGS.format(user=user, group=group, **vars(self))
        (self.root / "dovecot.conf").write_text(own + settings)

    def set_password(self, password: str) -> None:
        (self.root / "passwd").write_text(f"{USER}:{{PLAIN}}{password}\n", encoding="utf-8")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.root, ignore_errors=True)

    def start(self) -> None:
        """Dovecot will not handle mail as root, who in a user namespace looks like any user."""
        as_user = f"unshare --user --map-user={_NOBODY} --map-group={_NOBODY}".split()
        program = shutil.which("dovecot", path=os.environ["PATH"] + ":/usr/sbin") or "dovecot"
        command = [*([] if os.geteuid() else as_user), program, "-F", "-c", "dovecot.conf"]
        command[-1] = str(self.root / command[-1])
        self._process = subprocess.Popen(command, start_new_session=True)
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.plain_port)) as s:
                s.recv(1)
                return
            time.sleep(0.02)
        raise RuntimeError("Dovecot did not start")

    def stop(self) -> None:
        """At once, with its sessions, as when a server goes down."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, 9)
        self._process.wait()
        # Its children hold the sockets until they too have died. Nobody need ever reap them.
        living = ["pgrep", "--pgroup", str(self._process.pid), "--runstates", "R,S,D"]
        while subprocess.run(living, capture_output=True).stdout:
            time.sleep(0.02)
        (self.root / "run/master.pid").unlink(missing_ok=True)

    def connect(self) -> IMAPClient:
        context = ssl.create_default_context(cafile=self.certificate)
        client = IMAPClient("127.0.0.1", self.port, ssl_context=context, timeout=60)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.plain_login(USER, PASSWORD)
        return client

    def record(self) -> None:
        """Have the server write down, afresh, the sessions that begin from now on."""
        shutil.rmtree(self.root / "rawlog", ignore_errors=True)
        (self.root / "rawlog").mkdir()

    def commands(self) -> list[str]:
        """Those of the recorded sessions, after their logins."""
        text = "".join(file.read_text() for file in sorted(self.root.glob("rawlog/*.in")))
        return re.findall(r"(?m)^[\d.]+ \S+ (.*)", text)

    def bytes_sent(self) -> int:
        return sum(file.stat().st_size for file in self.root.glob("rawlog/*.out"))


def _free_ports() -> tuple[int, int]:
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]

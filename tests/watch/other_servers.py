"""Real Cyrus and Courier on the loopback address, as `.ci/imap-servers` unpacks them."""

import grp
import os
import pwd
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

from imapclient import IMAPClient

from tests.watch.boxes import until

USER, PASSWORD = "kim", "any"
_NOBODY = 65534
_CYRUS_SETTINGS = """
configdirectory: {home}
defaultpartition: default
partition-default: {home}/mail
idlesocket: {home}/socket/idle
admins: admin
allowplaintext: yes
sasl_pwcheck_method: alwaystrue
sasl_mech_list: PLAIN
"""
_CYRUS_SERVICES = """
START {{
  recover cmd="{programs}/ctl_cyrusdb -C {home}/imapd.conf -r"
}}
SERVICES {{
  imap cmd="{programs}/imapd -C {home}/imapd.conf" listen="127.0.0.1:{port}" proto=tcp4
}}
"""
# Courier's own login needs a daemon at a fixed path. This takes any, and then starts the real
# imapd as that login does.
_COURIER_LOGIN = """
import os, signal, socket, sys
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
listener = socket.create_server(("127.0.0.1", int(sys.argv[2])))
while (client := listener.accept()[0]) and os.fork():
    client.close()
signal.signal(signal.SIGCHLD, signal.SIG_DFL)
client.sendall(b"* OK Ready\\r\\n")
for line in client.makefile("rb", 0):
    tag, command = line.split()[:2]
    if command == b"LOGIN":
        os.dup2(client.fileno(), 0), os.dup2(client.fileno(), 1)
        os.execve(sys.argv[1], ["imapd", "Maildir"], {**os.environ, "IMAPLOGINTAG": tag.decode()})
    client.sendall(b"* CAPABILITY IMAP4rev1\\r\\n%s OK Done\\r\\n" % tag)
"""


class Server:
    """What `Remote` needs of one."""

    def __init__(self, home):
        self.maildir = home / "Maildir"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"imap://{USER}@127.0.0.1:{self.port}"

    def connect(self, user=USER):
        client = IMAPClient("127.0.0.1", self.port, ssl=False, timeout=60)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.login(user, PASSWORD)
        if not client.has_capability("UNSELECT"):
            client.unselect_folder = client.noop
        return client

    def _listens(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    @contextmanager
    def running(self, command, root, **settings):
        libraries = [*root.glob("usr/lib/*-linux-*"), *root.glob("lib/*-linux-*"), root / "usr/lib"]
        environment = {"LD_LIBRARY_PATH": ":".join(map(str, libraries)), **settings}
        options = {"env": environment, "cwd": self.maildir.parent, "start_new_session": True}
        with subprocess.Popen(command, **options) as process:
            try:
                until(lambda: self._listens() or process.poll() is not None)
                yield
            finally:
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def cyrus(root, home):
    """It will not handle mail as root, who in a user namespace looks like any user."""
    server, programs = Server(home), root / "usr/lib/cyrus/bin"
    for name in ("db", "mail", "proc", "socket"):
        (home / name).mkdir()
    places = {"home": home, "programs": programs, "port": server.port}
    (home / "imapd.conf").write_text(_CYRUS_SETTINGS.format(**places))
    (home / "cyrus.conf").write_text(_CYRUS_SERVICES.format(**places))
    as_user = f"unshare --user --map-user={_NOBODY} --map-group={_NOBODY}".split()
    files = "-C", home / "imapd.conf", "-M", home / "cyrus.conf", "-p", home / "pid"
    command = [*([] if os.geteuid() else as_user), programs / "master", *files]
    user = pwd.getpwuid(os.geteuid() or _NOBODY).pw_name
    group = grp.getgrgid(os.getegid() or _NOBODY).gr_name
    with server.running(command, root, CYRUS_USER=user, CYRUS_GROUP=group, PATH=os.defpath):
        with server.connect("admin") as admin:
            admin.create_folder(f"user/{USER}")
        with server.connect() as client:
            client.create_folder("Junk")
        yield server


@contextmanager
def courier(root, home):
    """With Debian's settings, but for the locks, which need a daemon of their own."""
    server = Server(home)
    found = re.findall(r'(?m)^(IMAP_\w+)="?([^"\n]*)', (root / "etc/courier/imapd").read_text())
    login = {"AUTHENTICATED": USER, "TCPREMOTEIP": "127.0.0.1", "TCPREMOTEPORT": "0"}
    settings = dict(found) | login | {"IMAP_USELOCKS": "0", "GAM_CLIENT_ID": home.name}
    command = [sys.executable, "-c", _COURIER_LOGIN, root / "usr/bin/imapd", str(server.port)]
    with server.running(command, root, **settings):
        yield server

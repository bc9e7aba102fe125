"""A stock Debian to set up as a mail server, with its own processes, files and loopback.

`.ci/debian-roots` builds the systems. What a test writes in one is thrown away, and the rest of
this machine is out of its sight, but for spamnb and its Python, which it can only read.
"""

import ctypes
import imaplib
import os
import re
import shlex
import smtplib
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASES = ("bookworm", "trixie")
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
_NEW_NETWORK = 0x40000000
_BOOT = r"""
cd "$here" && mkdir upper work root
mount -t overlay none -o "lowerdir=$system,upperdir=upper,workdir=work" root
mount -t proc none root/proc
mount -t tmpfs -o mode=755 none root/dev
for name in null zero random urandom; do cp -a /dev/$name root/dev/; done
mkdir -m 1777 root/dev/shm
ln -s /proc/self/fd root/dev/fd
ln -s fd/0 root/dev/stdin
for path; do
  mkdir -p "root$(dirname "$path")"
  if [ -d "$path" ]; then mkdir -p "root$path"; else touch "root$path"; fi
  mount --bind -o ro "$path" "root$path"
done
chmod 755 root/root
ip link set lo up
hostname mail.example.org
printf '127.0.0.1 localhost mail.example.org\n' > root/etc/hosts
: > root/etc/resolv.conf
# As the first process, bash reaps the daemons' orphans. All end with it, when its input does.
exec chroot root bash -c 'echo up; while read -r; do :; done'
"""


def steps(page, heading):
    """The blocks of commands under a heading of a page."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"(?ms)^```sh\n(.*?)^```", section)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


class Host:
    def __init__(self, pid):
        self._pid, self.root = pid, Path(f"/proc/{pid}/root")
        self.syslog = []

    def run(self, script, input=b"", status=0):
        """As root, in the source folder."""
        enter = ["nsenter", f"--target={self._pid}", "--all", "--root", "--wd"]
        shell = ["env", "-i", "-C", ROOT, f"PATH={PATH}", "HOME=/root", "bash", "-euc", script]
        done = subprocess.run([*enter, *shell], input=input, capture_output=True, timeout=300)
        assert done.returncode == status, (script, done.stdout, done.stderr, self.syslog[-20:])
        return (done.stdout + done.stderr).decode()

    def write(self, path, data):
        self.run(f"install -D /dev/stdin {shlex.quote(path)}", data)

    def add_user(self, name):
        self.run(f"useradd -m -s /bin/bash {name}; usermod -p $(openssl passwd -1 secret) {name}")

    def connect(self, port, source="127.0.0.1"):
        """A thread can enter the host's network by itself, and its socket stays there."""

        def inside():
            with open(f"/proc/{self._pid}/ns/net") as network:
                assert ctypes.CDLL(None).setns(network.fileno(), _NEW_NETWORK) == 0
            return socket.create_connection(("127.0.0.1", port), 120, (source, 0))

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(inside).result()

    def imap(self, user):
        connection = self.connect(143)

        class Imap(imaplib.IMAP4):
            def _create_socket(self, timeout):
                return connection

        imap = Imap()
        imap.login(user, "secret")
        return imap

    def send(self, message, *recipients):
        """From outside, and wait until it is delivered."""
        with smtplib.SMTP(local_hostname="a.example") as smtp:
            smtp.sock = self.connect(25, "127.0.0.2")
            smtp.getreply()
            to = [name if "@" in name else f"{name}@localhost" for name in recipients]
            smtp.sendmail("a@example.net", to, message.replace(b"\n", b"\r\n"))
        queue = self.root / "var/spool/postfix"
        wait_until(
            lambda: not any(f for q in ("incoming", "active") for f in (queue / q).iterdir())
        )

    def listen(self, log):
        # Until the socket is closed.
        with suppress(OSError):
            while line := log.recv(65536):
                self.syslog.append(line.decode(errors="replace"))


@contextmanager
def booted(system, spamnb):
    """`spamnb` is the program of a virtual environment, which stands for the page's Install."""
    python = [sys.prefix, sys.base_prefix, os.path.realpath(sys.executable), sys._base_executable]
    needed = {*python, *sys.path, str(ROOT), str(Path(spamnb).parents[1])}
    lent = sorted(p for p in needed if os.path.isabs(p) and os.path.exists(p) and p != "/usr")
    lent = [p for p in lent if not any(p.startswith(f"{other}/") for other in lent)]
    apart = ["unshare", "--mount", "--pid", "--net", "--uts", "--ipc", "--kill-child"]
    with (
        tempfile.TemporaryDirectory() as here,
        subprocess.Popen(
            [*apart, "sh", "-euc", _BOOT, "boot", *lent],
            env={"PATH": PATH, "here": here, "system": system},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as first,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log,
    ):
        assert first.stdout.readline() == b"up\n"
        children = subprocess.check_output(["pgrep", "--parent", str(first.pid)])
        host = Host(int(children))
        log.bind(str(host.root / "dev/log"))
        threading.Thread(target=host.listen, args=[log], daemon=True).start()
        host.run(f"chmod 666 /dev/log; ln -s {shlex.quote(str(spamnb))} /usr/local/bin/spamnb")
        host.write("/usr/local/bin/systemctl", Path(__file__).with_name("systemctl").read_bytes())
        # The packages are there already.
        host.write("/usr/local/bin/apt", b"#!/bin/bash\nshift; dpkg -s ${@##--*} >/dev/null\n")
        host.write("/usr/local/bin/journalctl", b'#!/bin/sh\ncat "/var/log/$2.service"\n')
        try:
            host.run("systemctl start postfix dovecot")
            yield host
        finally:
            log.shutdown(socket.SHUT_RD)


def set_up(host, ham, spam):
    """Follow the page, as far as it is not optional."""
    host.write("/root/ham.mbox", ham)
    host.write("/root/spam.mbox", spam)
    for heading in ("The site's model", "The server", "Dovecot", "Postfix"):
        host.run("".join(steps("mail-server.md", heading)))


def set_up_homes(host):
    """The recipe with no server, behind the same Postfix."""
    host.run("cp contrib/mail-server/*-$(dovecot --version | cut -c-3).conf /etc/dovecot/conf.d")
    host.run("".join(steps("delivery.md", "Dovecot") + steps("mail-server.md", "Postfix")))

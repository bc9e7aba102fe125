"""Postfix on loopback, with our recipe and with OpenDKIM.

Postfix cannot be installed beside Exim. $SPAMNB_TEST_POSTFIX names a folder into which its Debian
package was unpacked with `dpkg -x`.
"""

import os
import smtplib
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dkim
import pytest

from tests.conftest import absent
from tests.serve.running import HAM, ROOT, SPAM, serving

MAIN = """
compatibility_level = 3.6
myhostname = mx.example.net
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
default_transport = error
relay_transport = error
mydestination =
alias_maps =
mail_owner = daemon
setgid_group = mail
queue_directory = {here}/queue
data_directory = {here}/data
meta_directory = {here}
daemon_directory = {package}/usr/lib/postfix/sbin
command_directory = {package}/usr/sbin
import_environment = MAIL_CONFIG={here} LD_LIBRARY_PATH={package}/usr/lib/postfix
export_environment = MAIL_CONFIG LD_LIBRARY_PATH
maillog_file = {here}/log
maillog_file_prefixes = {here}
virtual_mailbox_domains = example.net
virtual_mailbox_base = {here}/mail
virtual_mailbox_maps = inline:{{kim@example.net=kim/, lee@example.net=lee/}}
virtual_uid_maps = static:65534
virtual_gid_maps = static:65534
"""
SERVICES = """
pickup  unix n - n 60 1 pickup
cleanup unix n - n - 0 cleanup
qmgr    unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce  unix - - n - 0 bounce
defer   unix - - n - 0 bounce
error   unix - - n - - error
virtual unix - n n - - virtual
proxymap unix - - n - - proxymap
anvil   unix - - n - 1 anvil
postlog unix-dgram n - n - 1 postlogd
"""
QUEUES = "active bounce corrupt defer deferred hold incoming maildrop pid private public"


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def daemon(command, port, **options):
    def listens():
        assert process.poll() is None
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    with subprocess.Popen(command, **options) as process:
        try:
            wait_until(listens)
            yield
        finally:
            process.terminate()


class Postfix:
    def __init__(self, package, here, stack):
        self.package, self.here, self.stack, self.port = package, here, stack, free_port()
        here.chmod(0o755)
        for folder in ["data", "mail", *(f"queue/{name}" for name in QUEUES.split())]:
            (here / folder).mkdir(parents=True)
            os.chown(here / folder, 1, 1)
            # The unpacked postdrop is not set-gid.
            (here / folder).chmod(0o777)

    def write(self, name, text):
        (self.here / name).write_text(text)
        (self.here / name).chmod(0o755)
        return self.here / name

    def start(self, settings, services):
        self.write("main.cf", MAIN.format(here=self.here, package=self.package) + settings)
        self.write("master.cf", f"{SERVICES}127.0.0.1:{self.port} inet n - n - - smtpd\n{services}")
        master = [self.package / "usr/lib/postfix/sbin/master", "-c", self.here]
        libraries = {"LD_LIBRARY_PATH": f"{self.package}/usr/lib/postfix"}
        self.stack.enter_context(daemon(master, self.port, env=libraries))

    def send(self, message):
        """Mail Kim from outside, and give each delivered copy with its owner."""
        # OpenDKIM takes 127.0.0.1 for one of our own hosts.
        with smtplib.SMTP("127.0.0.1", self.port, "a.example", 20, ("127.0.0.2", 0)) as smtp:
            smtp.sendmail("a@example.org", "kim@example.net", message.replace(b"\n", b"\r\n"))
        queues = [self.here / "queue" / name for name in ("maildrop", "incoming", "active")]
        wait_until(lambda: any(self.here.glob("mail/*/new/*")))
        wait_until(lambda: not any(file.is_file() for each in queues for file in each.rglob("*")))
        copies = []
        for file in sorted(self.here.glob("mail/*/new/*")):
            copies.append((file.parts[-3], file.read_bytes()))
            file.unlink()
        return copies


@pytest.fixture
def postfix():
    package = os.environ.get("SPAMNB_TEST_POSTFIX") or absent("needs $SPAMNB_TEST_POSTFIX")
    if os.geteuid():
        pytest.skip("Postfix starts only as root")
    # Its users could not enter pytest's own folders.
    with tempfile.TemporaryDirectory() as here, ExitStack() as stack:
        yield Postfix(Path(package), Path(here), stack)
        print(*(log.read_text() for log in Path(here).glob("log")))


def test_aliased_mail_is_marked_and_delivered_once(postfix, program, trained):
    # The filter's user may be unable to read this Python, so spamc fetches the verdict for it.
    server = postfix.stack.enter_context(serving("--listen", "127.0.0.1:0", "--model", trained))
    port = server.address.split(":")[1]
    spamc = postfix.write("spamnb", f"#!/bin/sh\nexec {program('spamc')} -d 127.0.0.1 -p {port}\n")
    script = (ROOT / "contrib/postfix/spamnb-postfix").read_text()
    script = script.replace("/usr/local/bin/spamnb", str(spamc))
    script = postfix.write("script", script.replace("/usr/sbin", f"{postfix.package}/usr/sbin"))
    services = (ROOT / "contrib/postfix/master.cf").read_text().partition(" smtpd\n")[2]
    services = services.replace("/usr/local/bin/spamnb-postfix", str(script))
    postfix.start(
        "virtual_alias_maps = inline:{{kim@example.net = kim@example.net, lee@example.net}}",
        services.replace("user=spamnb", "user=nobody"),
    )
    copies = postfix.send(SPAM)
    assert [owner for owner, _ in copies] == ["kim", "lee"]
    for _, copy in copies:
        assert copy.count(b"X-Spamnb-Status: spam ") == 1
        assert copy.endswith(SPAM.partition(b"\n\n")[2])


CLAIM = b"Authentication-Results: mx.example.net; dkim=pass header.d=bank.example"
FORGERIES = [
    CLAIM + b"\n",
    CLAIM + b"; x\n",
    CLAIM + b"; x\nReceived: from a.example by mx.example.net with ESMTP\n",
    CLAIM + b"; x\nDKIM-Signature: v=1\n",
    b" ; dkim=pass header.d=bank.example\n",
    # OpenDKIM decodes the identity, and writes it into its own field.
    b"DKIM-Signature: v=1; a=rsa-sha256; d=evil.example; s=test; h=from; bh=AAAA; b=AAAAAAAAAAAA;\n"
    b" i=a=3Bdkim=3Dpass=20header.d=3Dbank.example=3Bb@evil.example\n",
]


@pytest.fixture
def opendkim(postfix, program, key, spamnb):
    """Start both; give a function that mails a message and tells the rule that then fires."""

    def start(more, trust):
        port = free_port()
        records = (
            f"test._domainkey.{name}.example {key[1].decode()}\n" for name in ("bank", "evil")
        )
        keys = postfix.write("keys", "".join(records))
        settings = f"Socket inet:{port}@127.0.0.1\nTestPublicKeys {keys}\nMode v\n"
        command = [program("opendkim"), "-f", "-x", postfix.write("opendkim.conf", settings)]
        postfix.stack.enter_context(daemon(command, port))
        postfix.start(f"smtpd_milters = inet:127.0.0.1:{port}\n{more}", "")
        rules = postfix.write("rules", f'{trust}\nbank: ham if signed by "bank.example"\n')

        def is_believed(message):
            [(_, copy)] = postfix.send(message)
            print(copy[:700].decode())
            done = spamnb("classify", "--filter", "--rules", rules, input=copy)
            return b'rule="bank"' in done.stdout.partition(b"\n")[0]

        return is_believed

    return start


@pytest.fixture
def signed(key):
    return dkim.sign(HAM, b"test", b"bank.example", key[0], linesep=b"\n") + HAM


def test_no_forgery_is_believed_behind_a_default_opendkim(opendkim, signed):
    is_believed = opendkim("", "trust mx.example.net")
    assert not any(is_believed(forgery + SPAM) for forgery in FORGERIES)
    assert is_believed(signed)


def test_a_postfix_that_removes_incoming_results_may_be_trusted_below_received(opendkim, signed):
    removal = "header_checks = regexp:{{/^Authentication-Results:/ IGNORE}}"
    is_believed = opendkim(removal, "trust mx.example.net below received")
    assert not any(is_believed(forgery + SPAM) for forgery in FORGERIES)
    assert is_believed(signed)

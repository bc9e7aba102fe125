"""The users and mail of the Dovecot on this host, through doveadm, which needs no passwords."""

import imaplib
import pwd
import socket
import subprocess
import tempfile
from subprocess import PIPE
from typing import Any

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb.errors import UnavailableError
from spamnb.sources.given import Sources
from spamnb.sources.imap.address import Address
from spamnb.sources.imap.folder import ImapFolder, account_at
from spamnb.sources.mailboxes.roles import role_of_file

_FIRST_PERSON, _NOBODY = 1000, 65534


def users() -> list[str]:
    with _doveadm("user", "*", stdout=PIPE, text=True) as process:
        listed: str = process.communicate()[0]
    if process.returncode:
        raise UnavailableError("doveadm cannot list the users; run this as root, or name them")
    # Where Dovecot's users are the system's, it also lists the accounts of daemons.
    daemons = {
        account.pw_name
        for account in pwd.getpwall()
        if (account.pw_uid < _FIRST_PERSON or account.pw_uid == _NOBODY)
        and account.pw_shell.endswith(("/nologin", "/false"))
    }
    return sorted(set(listed.splitlines()) - daemons)


def mail_of(user: str) -> Sources:
    """The inbox and Junk. Root can open them, and go on to read them as another user.

    Dovecot's end of the session stops when this process does.
    """
    address = Address("imap", user, "localhost", 143)
    account = account_at(address)
    unused = [_session(user)]

    def connect(address: Address) -> IMAPClient:
        if not unused:
            raise UnavailableError("Dovecot hung up at a message that it cannot read")
        return unused.pop()

    account.connect = connect
    # Each of a user's mail programs may have made a Junk of its own.
    junk = [
        ImapFolder(address._replace(folder=name))
        for name, role in account.folders().items()
        if "junk" in (role, role_of_file(name.removeprefix("INBOX/")))
    ]
    return Sources([ImapFolder(address)], junk)


def _session(user: str) -> IMAPClient:
    """On pipes, since Dovecot's imap refuses to be started on a socket."""
    with tempfile.TemporaryFile() as log:

        class Imap(imaplib.IMAP4_stream):
            def open(self, *_where: Any, **_how: Any) -> None:
                streams = {"stdin": PIPE, "stdout": PIPE, "stderr": log}
                self.process = _doveadm("exec", "imap", "-u", user, **streams)
                assert self.process.stdin and self.process.stdout
                self.readfile, self.writefile = self.process.stdout, self.process.stdin
                # Never connected: IMAPClient wants one to set its time limits on.
                self.sock = socket.socket(socket.AF_UNIX)

        class Client(IMAPClient):  # type: ignore[misc]
            def _create_IMAP4(self) -> imaplib.IMAP4:
                return Imap("")

        try:
            client = Client("", ssl=False, stream=True)
        except (OSError, IMAPClient.Error) as error:
            log.seek(0)
            cause = log.readline().decode(errors="replace").strip() or error
            raise UnavailableError(f"Dovecot cannot open the mail: {cause}") from None
    client.normalise_times = False
    return client


def _doveadm(*arguments: str, **streams: Any) -> "subprocess.Popen[Any]":
    try:
        return subprocess.Popen(["doveadm", *arguments], **streams)
    except FileNotFoundError:
        raise UnavailableError("doveadm was not found; run this where Dovecot runs") from None

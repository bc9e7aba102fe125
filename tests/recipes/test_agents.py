"""procmail, maildrop and getmail, and the script for Postfix."""

import socketserver
import threading

import pytest

from tests.serve.running import HAM, KOREAN_HAM, KOREAN_SPAM, SPAM

STATUS = b"X-Spamnb-Status: "
# What careless delivery damages.
AWKWARD = HAM + b"From here on\n.\n>From there\n\xff\xfe 8 bits\n" + b"long " * 40_000 + b"\n"


def unstamped(message):
    return message.partition(b"\n")[2]


@pytest.fixture(params=["procmail", "maildrop"])
def deliver(request, home, program):
    if request.param == "procmail":
        command = [program("procmail"), "-m", f"HOME={home.path}"]
        command.append(home.install("procmail/procmailrc"))
    else:
        # maildrop takes HOME from the password database.
        recipe = home.install("maildrop/mailfilter")
        recipe.write_text(f'HOME="{home.path}"\n{recipe.read_text()}')
        command = [program("maildrop"), recipe]
    return lambda message: home.run(*command, input=message)


@pytest.mark.parametrize(("ham", "spam"), [(AWKWARD, SPAM), (KOREAN_HAM, KOREAN_SPAM)], ids="ek")
def test_mail_is_sorted_whatever_it_claims_and_is_unchanged(home, deliver, ham, spam):
    deliver(STATUS + b"spam forged\n" + ham)
    deliver(STATUS + b"ham forged\n" + spam)
    [inbox], [junk] = home.mail(), home.mail(".Junk")
    assert inbox.startswith(STATUS + b"ham ") and junk.startswith(STATUS + b"spam ")
    assert unstamped(inbox).rstrip(b"\n") == ham.rstrip(b"\n")
    assert unstamped(junk).rstrip(b"\n") == spam.rstrip(b"\n")


def test_a_damaged_model_loses_nothing(home, deliver):
    home.model.write_text("{")
    deliver(SPAM)
    [message] = home.mail()
    assert message.startswith(STATUS + b"unsure ") and SPAM in message


def test_a_missing_program_loses_nothing(home, deliver):
    home.spamnb.unlink()
    deliver(AWKWARD)
    [message] = home.mail()
    assert message.startswith(AWKWARD)


class OneMessagePop(socketserver.StreamRequestHandler):
    def handle(self):
        lists = {b"UIDL": b"1 one\n", b"LIST": b"1 %d\n" % len(SPAM), b"RETR": SPAM}
        self.wfile.write(b"+OK\r\n")
        for line in self.rfile:
            listed = lists.get(line[:4].upper())
            self.wfile.write(
                (b"+OK\n" + (listed + b".\n" if listed else b"")).replace(b"\n", b"\r\n")
            )


@pytest.mark.parametrize("verdict", [b"spam", b"unsure"])
def test_getmail(home, program, verdict):
    if verdict == b"unsure":
        home.model.unlink()
    settings = home.install("getmail/getmailrc")
    with socketserver.TCPServer(("127.0.0.1", 0), OneMessagePop) as pop:
        threading.Thread(target=pop.handle_request, daemon=True).start()
        settings.write_text(
            "[retriever]\ntype = SimplePOP3Retriever\nserver = 127.0.0.1\n"
            f"port = {pop.server_address[1]}\nusername = kim\npassword = none\n"
            "[destination]\ntype = Maildir\npath = ~/Maildir/\n" + settings.read_text()
        )
        home.run(program("getmail"), "--getmaildir", home.path)
    [message] = home.mail()
    assert STATUS + verdict in message
    assert SPAM.partition(b"\n\n")[2] in message


@pytest.fixture
def postfix_script(home):
    """With a sendmail that records what it is given."""
    sendmail = home.path / "sendmail"
    sendmail.write_text('#!/bin/sh\nprintf "[%s]" "$@"\ncat\n')
    sendmail.chmod(0o700)
    paths = {
        "/usr/local/bin/spamnb": home.spamnb,
        "/var/lib/spamnb/model.json": home.model,
        "/usr/sbin/sendmail": sendmail,
    }
    return "sh", home.install("postfix/spamnb-postfix", paths), "-f", "", "--", "a b@example.org"


def test_the_postfix_script_hands_the_message_back(home, postfix_script):
    sent = home.run(*postfix_script, input=SPAM).stdout
    assert sent.startswith(b"[-G][-i][-f][][--][a b@example.org]" + STATUS + b"spam ")
    assert unstamped(sent) == SPAM


@pytest.mark.parametrize("missing", [".local/bin/spamnb", "sendmail"])
def test_the_postfix_script_defers_on_failure(home, postfix_script, missing):
    (home.path / missing).unlink()
    assert home.run(*postfix_script, input=SPAM, status=75).stdout == b""

"""One odd message, folder or reply costs only itself, and is never passed over as success."""

import base64
import ctypes
import os
import re
import time
from pathlib import Path

import pytest

from spamnb.sources.given import open_account
from spamnb.sources.imap import fetching
from spamnb.sources.source import Skipped
from tests.watch.boxes import OLD, Local, counts, ham, lesson, run, spam
from tests.watch.conftest import on
from tests.watch.proxy import CONNECT, answering, rewriting
from tests.watch.test_servers import with_attachment

ALL_LEARNED = {"ham": OLD, "spam": OLD}
_CLONE_NEWUSER = 0x10000000


def fetching_text_of(uid):
    return rb"^UID FETCH (\d+,)*%d[ ,].*BODY" % uid


def train(box, **more):
    return run("train", "--ham", box.source("INBOX"), "--spam", box.source("Junk"), **more)


@pytest.mark.parametrize(
    "reply",
    [
        b"TAG NO [UNAVAILABLE] UID FETCH Server error - Please try again later",
        b"TAG NO The requested message could not be converted",
        b"TAG BAD Command Argument Error. 11",
        b"TAG OK FETCH completed.",
        b'* 1 FETCH (UID 62 BODY[HEADER] "a"b" BODY[] (("\r\nTAG OK Done',
        b'* 1 FETCH (UID 62 RFC822.SIZE 9 INTERNALDATE NIL BODY[HEADER] "" BODY[TEXT]<0> NIL'
        b" BODY[]<0> NIL)\r\nTAG OK Done",
        b"* 1 FETCH (UID 62 BODY[] {99999999999999999999}",
        b"Rubbish, with a Suggested Backoff Time: 999999 milliseconds",
        b"",
    ],
)
def test_a_message_that_cannot_be_read_is_reported_and_tried_again(proxied, reply):
    proxied.watch()
    before, bad, after = (proxied.put(spam()) for _ in range(3))
    proxied.follow(answering(fetching_text_of(OLD + 2), reply))
    assert f"INBOX/;UID={OLD + 2} " in proxied.watch(status=os.EX_TEMPFAIL).err
    assert [proxied.where(each) for each in (before, bad, after)] == [["Junk"], ["INBOX"], ["Junk"]]
    assert f"INBOX/;UID={OLD + 2}:" in run("classify", proxied.source("INBOX"), status=None).err
    proxied.follow(answering(fetching_text_of(OLD + 2), reply, times=1))
    proxied.watch()
    assert proxied.where(bad) == ["Junk"]


@pytest.mark.parametrize("reply", [b"TAG OK FETCH completed.", b"TAG NO Failed", b""])
def test_a_server_that_gives_no_message_is_no_success_and_is_not_pestered(proxied, reply):
    def in_batches():
        fetching._BATCH = 1

    proxied.follow(answering(b"^UID FETCH", reply))
    assert "cannot read" in proxied.watch(status=os.EX_TEMPFAIL, prepare=in_batches).err
    assert len(proxied.commands(b"^UID FETCH")) <= 2 * 41
    assert "does not give it" in train(proxied, status=os.EX_DATAERR).err


def test_an_unreadable_message_rests_ever_longer_and_one_that_has_gone_is_no_fault(
    proxied, monkeypatch
):
    gone = proxied.put(spam())
    proxied.follow(answering(fetching_text_of(1), b"TAG NO Failed"))
    account, start = open_account(proxied.name), time.time()
    first, *_, last = (entry.handle for entry in account.survey("INBOX", None, 99)[1])
    proxied.delete(gone, "INBOX")
    assert list(account.glance("INBOX", [last])) == []
    tried = []
    for seconds in (0, 10, 30, 60, 90):
        monkeypatch.setattr(time, "time", lambda now=start + seconds: now)
        before = len(proxied.commands())
        [found] = account.glance("INBOX", [first])
        assert isinstance(found, Skipped) and found.is_fault
        tried.append(len(proxied.commands()) > before)
    account.close()
    assert tried == [True, False, True, False, True]


@on("imap", "maildir")
def test_an_empty_message_is_no_fault(empty):
    Local.put(empty.fill(), b"")
    empty.watch()


def test_a_message_whose_flags_are_refused_holds_up_no_listing(proxied):
    def script(command, relay):
        span = re.match(rb"FETCH (\d+):(\d+)", command)
        is_bad = span and int(span[1]) <= 7 <= int(span[2])
        return b"TAG NO Failed\r\n" if is_bad else None

    proxied.follow(script)
    proxied.watch()
    assert counts() == ALL_LEARNED


@pytest.mark.parametrize(
    "pattern, old, new",
    [
        (b"^UID FETCH", rb"\]<0> \{", b"]<0.3072> {"),
        (b"^UID FETCH", rb"\]<0> \{", b"] {"),
        (b"^UID FETCH", b"TAG OK", b"* 1 FETCH (FLAGS (a[b))\r\n* 2 FETCH (FLAGS ())\r\nTAG OK"),
        (b"^UID FETCH", b"TAG OK", b"TAG NO Some of the requested messages no longer exist."),
        (b"^FETCH", rb"\((UID \d+) FLAGS \((.*)\)\)", rb"(FLAGS (\2 a[b UID 1) \1)"),
        (b"^EXAMINE", rb"(UIDVALIDITY \d+\]).*\r", rb"\1 Valid [really]\r"),
        (b"^LIST", rb"(\* LIST .*)\r", rb'\1 ("CHILDINFO" ("SUBSCRIBED"))\r'),
        (b"^LIST", b" Junk\r", b" {4}\r\nJunk\r"),
        (b"^LIST", b"TAG OK", b'* LIST () "." R&D\r\n* LIST () NIL &&\xff\r\n* LIST (\r\nTAG OK'),
    ],
)
def test_replies_that_are_odd_but_whole(proxied, pattern, old, new):
    proxied.follow(rewriting(pattern, old, new))
    # Two of the listed folders are made up, and cannot be opened.
    assert len(proxied.watch().err.splitlines()) == 2 * (b"R&D" in new) and counts() == ALL_LEARNED
    message = proxied.put(spam())
    proxied.watch()
    assert proxied.where(message) == ["Junk"]


def test_a_search_that_comes_in_two_lines(proxied):
    def script(command, _relay):
        if b"SEARCH" in command:
            return b"* SEARCH 1\r\n* SEARCH 2 (MODSEQ 3)\r\nTAG OK Done\r\n"
        return b"TAG OK No data\r\n" if command.startswith(b"UID FETCH") else None

    proxied.follow(script)
    said = proxied.watch(status=os.EX_TEMPFAIL).err
    assert re.findall(r"INBOX/;UID=(\d+)", said) == ["1", "2"]


def test_a_listing_does_not_rely_on_search(proxied):
    """Some servers ignore a key, or cut the answer."""
    marked = proxied.put(spam(), flags=["\\Deleted"])
    proxied.follow(
        answering(b"SEARCH", b"* SEARCH 1\r\n* SEARCH 2\r\nTAG OK [MESSAGELIMIT 2 1] Cut")
    )
    proxied.watch()
    assert counts() == ALL_LEARNED and lesson(marked) is None


@pytest.mark.parametrize("spelling", [b"R&D", "스팸".encode()])
def test_a_folder_whose_name_is_not_in_utf7_can_be_used(proxied, spelling):
    def script(command, relay):
        if command == CONNECT:
            return None
        if b'"Junk"' in command:
            return b"TAG NO No such folder\r\n"
        reply = relay(command.replace(b'"%s"' % spelling, b'"Junk"'))
        return reply.replace(b" Junk\r", b' "%s"\r' % spelling) if b"LIST" in command else reply

    proxied.follow(script)
    proxied.watch("--junk", spelling.decode())
    message = proxied.put(spam())
    proxied.watch("--junk", spelling.decode())
    assert proxied.where(message) == ["Junk"]


def test_a_listing_that_is_cut_at_a_limit_is_completed(proxied):
    def script(command, relay):
        if not (span := re.match(rb"FETCH (\d+):(\d+)(.*)", command)):
            return None
        first, last = max(int(span[1]), int(span[2]) - 24), int(span[2])
        reply = relay(b"FETCH %d:%d%s" % (first, last, span[3]))
        return reply.replace(b"TAG OK", b"TAG OK [MESSAGELIMIT 25 %d]" % first)

    proxied.follow(script)
    proxied.watch()
    assert counts() == ALL_LEARNED


def test_a_listing_that_cannot_be_completed_is_an_error(proxied):
    for hidden in (rb"\* [1-9] FETCH.*\n", rb"\* .*\n"):
        proxied.follow(rewriting(b"^FETCH", hidden, b""))
        said = proxied.watch(status=os.EX_UNAVAILABLE).err
        assert "/INBOX: " in said and "left messages out" in said
        assert "/INBOX: " in train(proxied, status=os.EX_UNAVAILABLE).err


def test_a_folder_that_cannot_be_opened_is_named_and_costs_only_itself(proxied):
    proxied.watch()
    for reply in (b"TAG NO [NOPERM] Denied", b"TAG NO [SERVERBUG] Oh", b"TAG OK No data", b""):
        message = proxied.put(spam())
        proxied.follow(answering(b'^EXAMINE "Archive"', reply))
        assert "/Archive: " in proxied.watch(status=os.EX_TEMPFAIL).err
        assert proxied.where(message) == ["Junk"]


@on("imap")
def test_a_folder_that_dovecot_lists_but_may_not_read(box, monkeypatch):
    monkeypatch.setattr("spamnb.sources.imap.connection._PAUSES", (0.01,))
    message = box.put(spam())
    (box.path("Archive") / "cur").chmod(0)
    assert "/Archive: " in box.watch(status=os.EX_TEMPFAIL).err
    (box.path("Archive") / "cur").chmod(0o700)
    assert box.where(message) == ["Junk"]


def test_a_dovecot_that_takes_only_short_commands(serve):
    box = serve("imap_max_line_length = 1k\n").fill()
    (box.root / "dovecot-uidlist").write_text("3 V1 N4000000000\n")
    for _ in range(OLD):
        Local.put(box, ham(), flags=["\\Seen"], age=9)
    box.server.record()
    box.watch()
    assert counts() == {"ham": 2 * OLD, "spam": OLD} and "4000000001," in str(box.server.commands())
    assert len(list(box.server.root.glob("rawlog/*.in"))) == 1


def test_a_large_message_is_read_whole_if_its_structure_is_of_no_use(proxied):
    proxied.watch()
    for script in (
        rewriting(b"BODYSTRUCTURE", b'"pdf"', b'"p"df"'),
        rewriting(b"BODYSTRUCTURE", b'"cut"', b"NIL"),
        rewriting(b"BODYSTRUCTURE", b'"mixed"', b"NIL"),
        rewriting(b"BODYSTRUCTURE", rb"BODYSTRUCTURE \(", b"BODYSTRUCTURE " + b"(" * 5000),
        answering(b"BODYSTRUCTURE", b"TAG NO Failed"),
        answering(rb"\.MIME", b"TAG BAD Too long"),
    ):
        large, small = proxied.put(with_attachment(spam())), proxied.put(spam())
        proxied.follow(script)
        assert not proxied.watch().err and proxied.commands(b"BODYSTRUCTURE")
        assert proxied.where(large) == proxied.where(small) == ["Junk"]


@on("imap")
def test_a_structure_that_passes_imaplibs_limit_on_a_line(box):
    part = b'--cut\nContent-Type: image/gif; name="%s"\n\nGIF\n' % (b"n" * 300)
    head = b'Subject: parts\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="cut"\n\n'
    box.put(head + part * 4000 + b"--cut--\n")
    message = box.put(spam())
    assert not box.watch().err and box.where(message) == ["Junk"]


@on("imap")
def test_a_page_that_is_declared_as_a_picture_is_not_cut_short(box):
    page = base64.encodebytes(b"<html>" + b" " * 1_100_000)
    box.put(re.sub(rb"(?s)base64\n\n.*?\n--", b"base64\n\n%s\n--" % page, with_attachment(ham())))
    box.server.record()
    box.watch()
    assert box.server.bytes_sent() > len(page)


def bound_by_permissions():
    """Root is, in a user namespace that knows no owners."""
    if not os.geteuid():
        assert ctypes.CDLL(None).unshare(_CLONE_NEWUSER) == 0


@on("maildir")
def test_a_maildir_reports_what_it_cannot_read(box):
    locked, other = box.put(spam()), box.put(spam())
    file = min(box.path("INBOX").glob("new/*"))
    damaged = Path(f"{file}-damaged")
    damaged.write_bytes(b"\x1f\x8b\x08 cut short")
    for path in (file, box.path("Archive")):
        path.chmod(0)
    said = box.watch(status=os.EX_TEMPFAIL, prepare=bound_by_permissions).err
    for path in (file, box.path("Archive")):
        path.chmod(0o700)
    assert f"{file} (" in said and f"{damaged} (" in said and ".Archive: Permission" in said
    assert (box.where(locked), box.where(other)) == (["INBOX"], ["Junk"])
    damaged.unlink()
    box.watch()
    assert box.where(locked) == ["Junk"]

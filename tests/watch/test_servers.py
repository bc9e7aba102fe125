"""Other layouts of folders, what a pass costs, IMAP folders as paths, and mbsync."""

import base64
import json
import os
import pty
import random
import re
import subprocess
import termios
import time

import pytest

from benchmarks.disguises import attached
from benchmarks.documents import docx
from benchmarks.dovecot import PASSWORD, USER
from spamnb.mail.mime import parse
from spamnb.sources.imap import fetching
from spamnb.sources.imap.names import Names
from tests.conftest import SPAMNB
from tests.samples import sample
from tests.serve.running import HAM, SPAM
from tests.watch.boxes import DAY, OLD, Local, counts, ham, korean_spam, lesson, run, spam, unique
from tests.watch.conftest import on


def special(name, use):
    return f'mailbox "{name}" {{\nauto = create\nspecial_use = \\{use}\n}}\n'


def test_folders_are_found_by_special_use_and_then_by_name():
    names = Names(
        [
            ([], b"/", b"Inbox"),
            ([], b"/", b"Spam"),
            ([b"\\Junk"], b"/", b"[Gmail]/Nope"),
            ([b"\\All", b"\\Archive"], b"/", b"Archives"),
            ([b"\\Noselect"], b"/", b"Archive"),
            ([], b"/", b"Work/Archive"),
            ([], b"/", b"INBOX/&vPStANVo-"),
        ]
    )
    found = {name: role for name, role in names.roles.items() if role}
    assert found == {
        "INBOX": "inbox",
        "[Gmail]/Nope": "junk",
        "Archives": "all",
        "Work/Archive": "archive",
        "INBOX/보관함": "archive",
    }


def test_korean_names_under_a_prefix(serve):
    box = serve("namespace {\ninbox = yes\nprefix = INBOX.\nseparator = .\n}\n").fill()
    box.client.rename_folder("INBOX.Junk", "INBOX.스팸 편지함")
    box.watch()
    message, vague = box.put(korean_spam()), box.put(b"Subject: zzk\n\nqzx\n")
    box.watch("--unsure", "확인/애매한 메일")
    assert box.where(message) == ["INBOX.스팸 편지함"]
    assert box.where(vague) == ["INBOX.확인.애매한 메일"]
    assert len(run("classify", box.source("스팸 편지함")).out.splitlines()) == OLD + 1


@on("maildir")
def test_korean_names_in_a_maildir(empty):
    empty.fill().path("Junk").rename(empty.path("&wqTTOA-"))
    assert "spam: 스팸" in empty.watch().out
    message, vague = empty.put(spam()), empty.put(b"Subject: zzk\n\nqzx\n")
    empty.watch("--junk", "스팸", "--unsure", "확인")
    assert (empty.where(message), empty.where(vague)) == (["&wqTTOA-"], ["&1lXHeA-"])


@pytest.mark.parametrize("options", [[], ["--archive", "[Gmail]/All Mail"]])
def test_all_mail_repeats_nothing_and_teaches_no_spam_as_ham(serve, options):
    boxes = special("[Gmail]/All Mail", "All") + special("[Gmail]/Spam", "Junk")
    box = serve(f"namespace {{\ninbox = yes\nseparator = /\n{boxes}}}\n")
    box.create("[Gmail].Spam")
    box.create("[Gmail].All Mail")
    box.fill(junk="[Gmail].Spam")
    for raw in sample("ham")[: OLD + 1] + sample("spam")[:5]:
        Local.put(box, raw, "[Gmail].All Mail", ["\\Seen"], age=DAY)
    box.watch(*options)
    assert counts() == {"ham": OLD + 1, "spam": OLD}
    message = box.put(box.put(spam(), "[Gmail]/All Mail"))
    box.watch(*options)
    assert box.where(message) == ["[Gmail]/All Mail", "[Gmail]/Spam"]
    box.delete(message, "[Gmail]/Spam")
    box.flag(message, "[Gmail]/All Mail", "\\Seen")
    box.watch(*options)
    assert lesson(message) is None


@pytest.mark.parametrize("empty, listings", [("imap", 0), ("no-move", 2)], indirect=["empty"])
def test_a_pass_with_nothing_new_fetches_no_message(box, listings):
    box.put(ham())
    box.put(spam())
    box.watch()
    box.server.record()
    box.watch()
    commands = box.server.commands()
    others = [command for command in commands if not command.strip().endswith("(UID FLAGS)")]
    # One for each of five folders, and ID, ENABLE, NAMESPACE, LIST and LOGOUT.
    assert 0 < len(others) <= 10 and len(commands) - len(others) == listings
    assert not re.search(r"FETCH|SELECT|\bSTORE|EXPUNGE|CLOSE", " ".join(others))


def with_attachment(raw, kind=b"application/pdf"):
    """The attachment comes first, so that no mere start of the message holds its text."""
    head, _, body = raw.partition(b"\n\n")
    own = re.findall(rb"(?im)^content-.*\n", head + b"\n")
    head = re.sub(rb"(?im)^content-.*\n", b"", head + b"\n")
    data = base64.encodebytes(random.Random(0).randbytes(1_500_000))
    return (
        b'%sContent-Type: multipart/mixed; boundary="cut"\n\n--cut\nContent-Type: %s\n'
        b"Content-Transfer-Encoding: base64\n\n%s\n--cut\n%s\n%s\n--cut--\n"
    ) % (head, kind, data, b"".join(own), body)


@on("imap")
def test_attachments_are_downloaded_only_to_be_moved_or_corrected(empty):
    old = empty.fill().put(with_attachment(ham()), flags=["\\Seen"], age=DAY)
    empty.server.record()
    empty.watch()
    empty.put(with_attachment(ham()), flags=["\\Seen"])
    empty.watch()
    assert empty.server.bytes_sent() < 600_000
    junked = empty.put(with_attachment(spam()))
    empty.move(old, "INBOX", "Junk")
    empty.watch()
    assert empty.where(junked) == ["Junk"] and lesson(old) == "spam!"


@on("imap")
def test_a_folder_is_a_path_for_every_command(empty, tmp_path):
    empty.fill().put(spam(), flags=["\\Deleted"])
    before = empty.everything()
    remote = "--ham", empty.source("INBOX"), "--spam", empty.source("junk")
    local = "--ham", empty.path("INBOX"), "--spam", empty.path("Junk")

    def in_batches():
        fetching._BATCH = 7

    run("train", *remote, "--password-command", f"echo {PASSWORD}", prepare=in_batches)
    assert counts() == {"ham": OLD, "spam": OLD}
    assert "Nothing new" in run("update", *local).out
    lines = [
        [json.loads(line) for line in run("classify", "--json", path).out.splitlines()]
        for path in (remote[3], local[3])
    ]
    assert [each["log_odds"] for each in lines[0]] == [each["log_odds"] for each in lines[1]]
    assert lines[0][0]["source"] == f"{empty.name}/Junk/;UID=1"
    assert run("classify", "--json", lines[0][1]["source"]).out.count("\n") == 1
    reports = [
        re.sub('"source": "[^"]*"', "", run("eval", "--json", *f).out) for f in (remote, local)
    ]
    assert reports[0] == reports[1]
    assert empty.everything() == before
    assert "has INBOX" in run("update", "--ham", empty.source("Nope"), status=os.EX_NOINPUT).err

    moved, trashed = sample("ham")[0], empty.put(spam(), age=DAY)
    run("update", *remote)
    empty.server.record()
    run("update", *remote)
    assert "BODY" not in " ".join(empty.server.commands())
    empty.move(moved, "INBOX", "Junk")
    empty.move(trashed, "INBOX", "Trash")
    run("update", *remote)
    assert (lesson(moved), lesson(trashed)) == ("spam!", None)


@on("imap", "no-move", "maildir")
def test_review_moves_what_it_settles(empty):
    missed = empty.fill().put(spam(), flags=["\\Flagged"], age=DAY)
    folders = "--ham", empty.source("INBOX"), "--spam", empty.source("Junk")
    run("train", *folders)
    before = empty.contents()
    ours, theirs = pty.openpty()
    with subprocess.Popen([SPAMNB, "review", *folders], stdin=theirs, stdout=theirs) as process:
        for key in (b"s", b"q"):
            said = b""
            while not re.search(rb"uit\? $|Settled", said):
                said += os.read(ours, 9999)
            while termios.tcgetattr(theirs)[3] & termios.ICANON and process.poll() is None:
                time.sleep(0.01)
            os.write(ours, key)
    os.close(ours)
    os.close(theirs)
    assert empty.where(missed) == ["Junk"] and lesson(missed) == "spam!"
    assert empty.contents() == before


@on("imap")
def test_a_message_that_the_server_cannot_read_holds_up_no_other(empty):
    empty.fill().everything()
    next(empty.path("Junk").glob("cur/*")).chmod(0)
    for file in empty.root.glob("**/dovecot.index.cache"):
        file.unlink()
    assert empty.watch(status=os.EX_TEMPFAIL).err.count("/Junk/;UID=") == 1
    assert counts() == {"ham": OLD, "spam": OLD - 1}


@on("maildir")
def test_a_junk_folder_that_lies_elsewhere(empty, tmp_path):
    far = Local(tmp_path / "far")
    empty.fill(junk="Other").path("Other").rename(far.root / ".Heap")
    empty.watch("--junk", far.root / ".Heap")
    assert counts() == {"ham": OLD, "spam": OLD}
    message = empty.put(spam())
    empty.watch("--junk", far.root / ".Heap")
    assert (empty.where(message), far.where(message)) == ([], ["Heap"])
    run("moves", "--put-back", "today")
    assert empty.where(message) == ["INBOX"]


@on("maildir")
def test_keywords_keep_their_meaning_in_another_maildir(box):
    (box.path("INBOX") / "dovecot-keywords").write_text("0 work\n1 later\n")
    (box.path("Junk") / "dovecot-keywords").write_text("0 other\n1 Later\n")
    (box.path("INBOX") / "cur/1.x,S=9,U=5,FMD5=0f:2,Fab").write_bytes(spam())
    box.watch()
    [file] = box.path("Junk").glob("cur/*,S=9:2,Fbc")
    assert "U=" not in file.name and "FMD5" not in file.name
    assert (box.path("Junk") / "dovecot-keywords").read_text().endswith("\n2 work\n")


@on("imap")
@pytest.mark.parametrize("given", ["", "INBOX"])
def test_the_real_mbsync_carries_our_moves_up_and_the_owners_down(empty, program, tmp_path, given):
    root, server = tmp_path / "mail", empty.server
    root.mkdir()
    (tmp_path / "mbsyncrc").write_text(
        f"IMAPStore far\nHost 127.0.0.1\nPort {server.plain_port}\nSSLType None\nAuthMechs LOGIN\n"
        f"User {USER}\nPass {PASSWORD}\n\n"
        f"MaildirStore near\nPath {root}/\nInbox {root}/INBOX\nSubFolders Verbatim\n\n"
        "Channel all\nFar :far:\nNear :near:\nPatterns INBOX Junk\nCreate Both\nExpunge Both\n"
        "SyncState *\nCopyArrivalDate yes\n",
        encoding="utf-8",
    )

    def sync():
        command = [program("mbsync"), "-q", "-c", tmp_path / "mbsyncrc", "-a"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0 and "UID" not in done.stderr.replace("UIDVALIDITY", "")

    def where(raw):
        return [each[0] for each in empty.everything().elements() if raw[:40] in each[1]]

    empty.fill()
    sync()
    run("watch", root / given, "--once")
    junked, rescued = empty.put(spam()), empty.put(korean_spam())
    for _ in range(2):
        sync()
        run("watch", root / given, "--once")
    assert where(junked) == where(rescued) == ["Junk"] and lesson(junked) is None
    [uploaded] = [each[1] for each in empty.everything() if rescued[:40] in each[1]]
    empty.move(uploaded, "Junk", "INBOX")
    for _ in range(2):
        sync()
        run("watch", root / given, "--once")
    assert where(rescued) == ["INBOX"] and lesson(rescued) == "ham!"
    assert empty.everything().total() == len(list(root.glob("*/[nc][eu][wr]/*"))) == 2 * OLD + 2


@on("imap")
def test_a_small_document_of_a_large_message_is_fetched_and_its_picture_is_not(box):
    def large(text):
        filling = {"word/media/a.png": random.Random(0).randbytes(200_000)}
        document = attached("application/octet-stream", "a.bin", docx(text, more=filling))
        picture = b"\x89PNG\0" + random.Random(1).randbytes(3_000_000)
        body = attached("image/png", "a.png", picture, document.replace(b"=_0_=", b"=_1_="))
        return unique(SPAM[: SPAM.index(b"Content-Type")] + body)

    harmless = box.put(large(parse(HAM).text))
    box.server.record()
    box.watch()
    assert 200_000 < box.server.bytes_sent() < 600_000
    lure = box.put(large(parse(SPAM).text))
    box.watch()
    assert (box.where(harmless), box.where(lure)) == (["INBOX"], ["Junk"])

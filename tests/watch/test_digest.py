import email
import email.policy
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from spamnb.setup import records
from spamnb.watch.digest_forms import harmless
from tests.samples import mail
from tests.serve.running import SPAM
from tests.watch.boxes import (
    counts,
    days_later,
    ham,
    korean_spam,
    lesson,
    logged,
    run,
    spam,
    unique,
)
from tests.watch.conftest import on

pytestmark = pytest.mark.usefixtures("either_ledger")

LURE = '<img src="https://evil.example/x"> www.evil.example 10.1.2.3 \x1b[2J\u202e 당첨'


def digests(box):
    """The folder and bytes of each."""
    return [it[:2] for it in box.everything() if b"From: spamnb <" in it[1]]


def parts(raw):
    message = email.message_from_bytes(raw, policy=email.policy.default)
    return [message.get_body([kind]).get_content() for kind in ("plain", "html")]


def unsure():
    return unique(mail("qwrtz plonk", "Neither here nor there"))


def test_it_tells_of_the_week_with_the_likeliest_mistakes_first(box):
    for raw in (spam(), korean_spam(), ham(), unsure()):
        box.put(raw)
    box.watch()
    said = run("digest").out
    assert "4 new messages were judged: 1 good, 1 unsure and 2 spam. 2 were moved." in said
    in_order = [str(it["number"]) for it in sorted(logged(), key=lambda it: it["probability"])]
    assert re.findall(r", move (\d+)", said) == in_order
    assert "Neither here nor there" in said.partition("Unsure")[2] and len(logged()) == 2

    run(*re.search("spamnb (moves .*)", said)[1].split())
    assert re.findall(r", move (\d+)", run("digest").out) == in_order[1:]
    assert "0 new messages" in run("digest", prepare=days_later(8)).out
    assert "4 new messages" in run("digest", "--days", 9, prepare=days_later(8)).out


@on("maildir")
def test_what_is_settled_or_purged_is_no_longer_listed(box, tmp_path):
    moved, private = box.put(unsure()), box.put(unsure())
    box.watch()
    assert run("digest").out.count("Neither here") == 2
    box.flag(moved, "INBOX", "\\Seen")
    box.move(moved, "INBOX", "Junk")
    box.watch()
    (tmp_path / "private.eml").write_bytes(private)
    run("update", "--forget", tmp_path / "private.eml", "--purge")
    assert "Neither here" not in run("digest").out


def test_text_from_spam_stays_text(box):
    run("block", "evil.example")
    box.put(
        unique(mail("Hi", LURE).replace(b"sender@example.com", b"<b>Bank</b> <a@evil.example>"))
    )
    box.put(unique(mail("Hi", LURE).replace(b"sender@example.com", b'"<i>" <a@evil.example>')))
    box.watch()
    assert "\x1b" not in run("digest").out
    run("digest", "--deliver")
    [(_, raw)] = digests(box)
    text, page = parts(raw)
    tags = {node.tag for node in LexborHTMLParser(page).css("body *")}
    assert tags == {"div", "h1", "h2", "p"} and "당첨" in text and "당첨" in page
    assert not re.search(r"evil\.example|https:|10\.1\.2|[\x1b\u202e]", text + page)


@given(st.text("aw1.:/\\@。\u200b\u202e\n "))
def test_nothing_is_left_that_could_be_a_link(text):
    clean = harmless(text)
    assert clean.isprintable() and not re.search(r"\w[.。][a-z]|[a-z]:[^] ]|//[^]/\\]", clean)


def test_it_is_never_filed_or_learned(box):
    box.put(spam()), box.watch()
    before = counts()
    run("digest", "--deliver")
    [(_, raw)] = digests(box)
    run("block", "spamnb.invalid")
    box.watch("--backlog")
    box.flag(raw, "INBOX", "\\Seen")
    box.watch()
    assert box.where(raw) == ["INBOX"] and "digest" not in run("review").out
    box.move(raw, "INBOX", "Junk")
    box.watch()
    assert counts() == before
    run("update", "--account", box.name), run("train", "--account", box.name)
    assert not lesson(raw) and "1 new message was" in run("digest").out


@pytest.mark.parametrize("delivered", [unique, bytes], ids=["by-mail", "uploaded"])
def test_an_imitation_gets_no_favour(box, delivered):
    run("digest", "--deliver")
    [(_, raw)] = digests(box)
    box.watch()
    run("block", "spamnb.invalid")
    head = raw.partition(b"Content-Type")[0]
    forged, copied = box.put(delivered(head + SPAM[SPAM.index(b"\n\n") :])), box.put(unique(raw))
    box.watch()
    assert box.where(forged) == box.where(copied) == ["Junk"] and box.where(raw) == ["INBOX"]


@on("maildir")
def test_it_is_known_even_if_the_server_rewrites_it(box):
    run("digest", "--deliver")
    [(_, raw)] = digests(box)
    box.delete(raw, "INBOX")
    rewritten = box.put(b"X-Server: 1\n" + raw.replace(b"<h1", b"<H1"), flags=["\\Seen"])
    run("block", "spamnb.invalid")
    box.watch()
    assert box.where(rewritten) == ["INBOX"] and not lesson(rewritten)


def test_with_consent_one_is_delivered_each_week(box):
    box.watch(prepare=days_later(8))
    records.remember("me", account=box.name, digest=True)
    for days, options, count in [(6, [], 0), (8, ["-n"], 0), (8, [], 1), (14, [], 1), (16, [], 2)]:
        run("watch", "--once", *options, prepare=days_later(days))
        assert len(digests(box)) == count


def test_a_full_inbox_is_a_trouble_and_it_is_tried_again(serve):
    quota = "mail_plugins = quota\nplugin {\n quota = maildir\n quota_rule = *:messages=1\n}\n"
    box = serve(quota).fill()
    box.watch()
    records.remember("me", account=box.name, digest=True)
    for _ in range(2):
        done = run("watch", "--once", prepare=days_later(8), status=os.EX_TEMPFAIL)
        assert "cannot put the digest in the inbox" in done.err


def test_it_needs_an_account():
    assert "spamnb setup" in run("digest", status=os.EX_USAGE).err

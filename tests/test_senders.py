"""Verdicts by who wrote the message, from model.json alone."""

import json
import re
import shutil

import pytest

import spamnb as api
from spamnb.sources import read_path
from tests.samples import INPUTS, maildir, sample
from tests.serve.running import SPAM, serving

ROUTE = "Received: from mail.far.example by mx.example.net with ESMTP\n"
PITCH = SPAM.partition(b"\n\n")[2].decode()
SUBJECT = re.search(r"(?m)^Subject:.*", SPAM.decode())[0]


def passed(site):
    return f"Authentication-Results: mx.example.net; dkim=pass header.d={site}\n"


def letter(sender, above="", below="", text=PITCH, subject=SUBJECT):
    """`above` is what the owner's server wrote."""
    head = f"{above}{ROUTE}{below}From: {sender}\nTo: me@example.net\n{subject}\n"
    return f"{head}Content-Type: text/plain; charset=utf-8\n\n{text}\n".encode()


def note(sender, above="", below="", number=0):
    return letter(sender, above, below, f"See you at {number} tomorrow.", "Subject: Lunch")


def sent(to, number="q1", more=""):
    return (
        f"From: me@example.net\nTo: {to}\nMessage-ID: <{number}@example.net>\n{more}\nHi\n".encode()
    )


def given(name):
    return (INPUTS / name).read_bytes()


class Filter:
    def __init__(self, spamnb, model):
        self._run, self.model = spamnb, model

    def learn(self, label, *messages):
        """As they lie in a folder."""
        maildir(folder := self.model.parent / label, messages)
        self._run("update", "--model", self.model, f"--{label}", folder)

    def tell(self, label, raw):
        self._run("update", "--model", self.model, f"--{label}", "-", input=raw)

    def read(self, label, name):
        self._run("update", "--model", self.model, f"--{label}", INPUTS / name)

    def why(self, raw):
        """The verdict, and what was made of the sender."""
        alone = shutil.copy(self.model, self.model.with_name("alone.json"))
        with api.open(alone) as opened:
            result = opened.classify(raw, explain=True)
            assert opened.classify(raw).verdict == result.verdict
        assert sum(term.weight for term in result.evidence) == pytest.approx(result.log_odds)
        name = result.evidence[0].name
        return result.verdict, name.strip("()") if re.match(r"\((?!cal)", name) else ""


@pytest.fixture
def mine(spamnb, own_model):
    return Filter(spamnb, own_model)


@pytest.fixture(scope="module")
def large_model(spamnb, corpus, tmp_path_factory):
    model = tmp_path_factory.mktemp("large") / "model.json"
    spamnb("train", "--model", model, "--labelled", corpus("spamassassin") / "index")
    return model


@pytest.fixture
def large(spamnb, large_model, tmp_path):
    return Filter(spamnb, shutil.copytree(large_model.parent, tmp_path / "large") / "model.json")


def test_sent_mail_is_no_ham_and_leaves_no_address(mine, spamnb):
    before = json.loads(mine.model.read_text())
    mine.learn("sent", sent("lee@marsh.example"))
    after = json.loads(mine.model.read_text())
    assert (after["messages"], after["table"]) == (before["messages"], before["table"])
    assert "lee@" not in mine.model.read_text() and "q1" not in json.dumps(after["senders"])
    assert json.loads(spamnb("status", "--json").stdout)["sent"] == 1
    stepped = mine.model.read_bytes()
    spamnb("repair")
    assert mine.model.read_bytes() == stepped
    spamnb("undo")
    assert json.loads(mine.model.read_text()) == before


def test_a_correspondent_is_not_junked_until_the_owner_junks_them(mine, spamnb):
    raw = letter("Lee <LEE@marsh.example>")
    assert mine.why(raw) == ("spam", "")
    mine.learn("sent", sent("ann@far.example, Lee Marsh <lee@marsh.example>"))
    assert mine.why(raw) == ("ham", "you have written to this sender")
    assert spamnb("classify", "--filter", input=raw).stdout.startswith(b"X-Spamnb-Status: ham ")
    assert mine.why(letter("other@marsh.example"))[0] == "spam"
    mine.tell("spam", letter("lee@marsh.example", text=PITCH + "Again."))
    assert mine.why(raw)[0] == "spam"


def test_the_server_knows_senders_too(mine):
    mine.learn("sent", sent("lee@marsh.example"))
    with serving("--listen", "127.0.0.1:0", "--model", mine.model) as server:
        assert server.verdict(letter("lee@marsh.example")) == "ham"
        assert server.verdict(letter("other@marsh.example")) == "spam"


def test_a_junked_correspondent_gains_nothing_by_changing_signers(mine):
    mine.learn("sent", sent("lee@marsh.example"))
    mine.tell("spam", letter("lee@marsh.example", passed("one.example"), text=PITCH + "Again."))
    assert mine.why(letter("lee@marsh.example", passed("two.example")))[0] == "spam"


def test_an_automatic_reply_makes_no_correspondent(mine):
    mine.learn("sent", sent("lee@marsh.example", more="Auto-Submitted: auto-replied\n"))
    assert mine.why(letter("lee@marsh.example"))[0] == "spam"


def test_a_rescued_sender_is_not_junked_but_one_that_is_merely_kept_may_be(mine):
    mine.learn("ham", note("kept@one.example"))
    mine.tell("ham", note("saved@two.example"))
    assert mine.why(letter("kept@one.example"))[1] == ""
    assert mine.why(letter("saved@two.example")) == ("ham", "you have rescued this sender's mail")


@pytest.mark.parametrize(
    "forged",
    [
        letter("lee@marsh.example"),
        letter("lee@marsh.example", above=passed("bulk.example")),
        letter("lee@marsh.example", below=passed("marsh.example")),
        letter('"lee@marsh.example" <x@evil.example>', above=passed("evil.example")),
        letter("lee@marsh.example, x@evil.example", above=passed("marsh.example")),
        letter("me@example.net"),
    ],
)
def test_a_forger_lacks_the_authentication_of_earlier_mail(mine, forged):
    mine.learn("sent", sent("lee@marsh.example, me@example.net"))
    mine.learn("ham", note("lee@marsh.example", passed("marsh.example")))
    assert "written" not in mine.why(forged)[1]
    # Junking the forgery does not count against the real sender.
    mine.tell("spam", forged.replace(b"Subject:", b"Subject: Re:"))
    real = letter("lee@marsh.example", above=passed("marsh.example"))
    assert mine.why(real) == ("ham", "you have written to this sender")


def test_a_reported_failure_is_believed_of_someone_who_has_never_written(mine):
    mine.learn("sent", sent("lee@marsh.example"))
    failed = "Authentication-Results: mx.example.net; spf=fail smtp.mailfrom=marsh.example\n"
    assert mine.why(letter("lee@marsh.example", above=failed))[0] == "spam"


def test_a_server_that_checks_all_mail_is_believed_below_its_own_hop(spamnb, tmp_path):
    checked = ROUTE + "Authentication-Results: mx.example.net; dkim=none\n"
    mine = Filter(spamnb, tmp_path / "model.json")
    for label in ("ham", "spam"):
        mine.learn(label, *(checked.encode() + raw for raw in sample(label)))
    signed = letter("news@shop.example", below=passed("shop.example"))
    assert mine.why(signed)[1] == "signed by its own site"
    assert mine.why(signed.replace(b"Results: mx.", b"Results: other."))[1] == ""


@pytest.mark.parametrize(
    ("sender", "signer", "why"),
    [
        ("news@shop.example", "mail.shop.example", "signed by its own site"),
        ("news@shop.example", "bulk.example", ""),
        ("anyone@gmail.com", "gmail.com", ""),
        ("anyone@daum.net", "daum.net", ""),
        ("anyone@app.firebaseapp.com", "app.firebaseapp.com", ""),
    ],
)
def test_only_a_site_of_its_own_earns_a_stranger_caution(mine, sender, signer, why):
    assert mine.why(letter(sender, above=passed(signer)))[1] == why
    assert mine.why(letter(sender, below=passed(signer)))[1] == ""


def test_a_site_that_is_seen_in_junk_loses_that(mine):
    raw = letter("news@shop.example", above=passed("shop.example"))
    mine.learn("spam", raw.replace(b"news@", b"offers@"))
    assert mine.why(raw) == ("spam", "")


def test_a_reply_comes_from_where_the_message_went(mine):
    cites = "In-Reply-To: <q1@example.net>\n"
    mine.learn("sent", sent("help@shop.example, pal@gmail.com"))
    assert mine.why(letter("agent@shop.example", below=cites)) == ("ham", "a reply to your message")
    for stranger in ("x@evil.example", "x@gmail.com"):
        assert mine.why(letter(stranger, below=cites))[1] == "it names a message of yours"


def test_a_post_to_a_list_can_be_answered_only_through_it(mine):
    cites, via = "References: <q1@example.net>\n", "List-Post: <mailto:go@lists.example>\n"
    mine.learn("ham", note("bo@far.example", passed("lists.example"), via))
    mine.learn("sent", sent("go@lists.example"))
    through = letter("cy@other.example", passed("lists.example"), via + cites)
    assert mine.why(through) == ("ham", "a reply to your message")
    for sender in ("x@evil.example", "x@lists.example"):
        assert mine.why(letter(sender, below=via + cites))[1] == ""


def bounce(returned, is_attached=True):
    head = f"Return-Path: <>\n{ROUTE}From: MAILER-DAEMON@far.example\nSubject: Undelivered\n"
    if not is_attached:
        mark = "------ This is a copy of the message, including all the headers. ------"
        return f"{head}\nNo such user.\n\n{mark}\n\n".encode() + returned
    head += 'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n'
    notice = f"{head}\n--b\n\nNo such user.\n--b\nContent-Type: message/rfc822\n\n"
    return notice.encode() + returned + b"\n--b--\n"


@pytest.mark.parametrize("is_attached", [True, False])
def test_a_bounce_is_the_owners_or_is_judged_by_what_it_returns(mine, is_attached):
    own = sent("gone@far.example", more=f"{SUBJECT}\n") + PITCH.encode()
    assert mine.why(bounce(own, is_attached))[0] == "spam"
    mine.learn("sent", own)
    assert mine.why(bounce(own, is_attached)) == ("ham", "a bounce of your message")
    assert mine.why(bounce(own.replace(b"q1@", b"q2@"), is_attached))[0] == "spam"


def test_a_reply_that_reads_like_an_offer(large):
    large.learn("sent", given("own-sent.eml"))
    assert large.why(given("reply-to-own-mail.eml")) == ("ham", "a reply to your message")


def test_junked_backscatter_does_not_condemn_bounces(large):
    large.tell("spam", given("bounce-backscatter.eml"))
    assert large.why(given("bounce-backscatter.eml"))[0] == "spam"
    assert large.why(given("bounce-genuine.eml"))[0] != "spam"


def test_a_junked_notification_does_not_condemn_its_template(large):
    large.tell("spam", given("notification-abused.eml"))
    assert large.why(given("notification-genuine.eml")) == ("unsure", "few junked from this site")
    assert large.why(given("notification-abused.eml"))[0] == "spam"


def test_a_known_template_does_not_vouch_for_what_is_put_in_it(large):
    large.read("ham", "notification-earlier-genuine.mbox")
    assert large.why(given("notification-abused.eml")) == ("unsure", "only its template is known")
    assert large.why(given("notification-genuine.eml"))[0] == "ham"


def test_a_language_is_condemned_only_by_many_senders(large):
    good = given("korean-good-appointment.eml")
    large.read("ham", "english-good-notices.mbox")
    large.read("spam", "korean-spam.mbox")
    assert large.why(good) == ("unsure", "few junked in this language")
    assert large.why(given("english-good-appointment.eml"))[0] != "spam"
    spam = next(read_path(str(INPUTS / "korean-spam.mbox"))).read()
    large.learn("spam", *(spam.replace(b"-ID: <", b"-ID: <%d" % n) for n in range(30)))
    assert large.why(good)[0] == "unsure"
    large.learn("spam", *(spam.replace(b"info@", b"info%d@" % n) for n in range(30)))
    assert large.why(good)[0] == "spam"


def test_so_is_one_in_latin_letters(large):
    pitches = (
        "Hei! Olet voittanut auton, ja nyt se voi olla sinun, jos vastaat tai soitat. Kiitos.",
        "Hei! Tilisi on suljettu, eli nyt kun avaat linkin, voi sen avata. Kiitos sinulle.",
        "Hei! Laina sinulle, jos olet nopea. Ota se nyt, tai saa se huomenna. Kiitos.",
    )
    for number, text in enumerate(pitches):
        large.tell("spam", letter(f"x@s{number}.example", text=text, subject="Subject: Hei"))
    text = "Hei! Aika sinulle nyt, eli maanantaina. Jos olet sairas, voi sen perua tai ota uusi."
    good = letter("aika@hammas.example", text=f"{text} Kiitos.", subject="Subject: Hei")
    assert large.why(good) == ("unsure", "few junked in this language")


def test_the_classic_model_knows_no_senders(spamnb, tmp_path):
    mine = Filter(spamnb, tmp_path / "model.json")
    ham, spam = (maildir(tmp_path / it, sample(it))[0].parents[1] for it in ("ham", "spam"))
    spamnb("train", "--classic", "--model", mine.model, "--ham", ham, "--spam", spam)
    mine.learn("sent", sent("lee@marsh.example"))
    assert mine.why(letter("lee@marsh.example"))[0] == "spam"
    assert "senders" not in json.loads(mine.model.read_text())

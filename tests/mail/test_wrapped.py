import base64

import pytest

from spamnb.mail import wrapped
from spamnb.mail.identity import identity, split
from spamnb.mail.route import is_from_outside
from tests.samples import mail, sample
from tests.wrappers import FROM_OUTSIDE, forward, report_safe

SPAM, HAM = sample("spam"), sample("ham")


def reported(raw):
    return identities(*wrapped.reported(raw))


def identities(*messages):
    return [identity(*split(raw)) for raw in messages]


@pytest.mark.parametrize("kind", ["message/rfc822", "text/plain"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_report_safe_gives_the_very_original(kind, ending):
    for raw in SPAM[:30]:
        twice = report_safe(report_safe(raw, kind), kind).replace(b"\n", ending)
        assert identities(wrapped.original(twice)) == identities(raw)


def test_other_mail_stays_as_it_is():
    for raw in (forward(SPAM[0]), mail("x-spam-type=original"), report_safe(b""), *HAM[:30]):
        assert wrapped.original(raw) == raw


def test_a_report_gives_all_that_is_attached():
    assert reported(forward(*SPAM[:2], report_safe(SPAM[2]))) == identities(*SPAM[:3])
    subject = "=?utf-8?b?7KCE64usOiDqtJHqs6A=?="
    assert reported(forward(SPAM[0], subject=subject, note="또 왔어요")) == identities(SPAM[0])


def test_so_it_does_from_an_encoded_file():
    kind = 'application/octet-stream; name="a.eml"\nContent-Transfer-Encoding: base64'
    assert reported(forward(base64.encodebytes(SPAM[0]), kind=kind)) == identities(SPAM[0])


@pytest.mark.parametrize(
    "cover",
    [
        {"note": "Claim your prize at https://prize.example.net/"},
        {"note": "Dear friend, I have millions for you. " * 40},
        {"note": "Cheap pills, call now", "subject": "Best prices"},
        {"note": "<" + "Dear friend, I have millions for you. " * 40 + ">"},
        {"note": " " * 70_000 + "Cheap pills, call now"},
        {"note": "<style" * 10_000},
        {"header": "Return-Path: <>\n", "note": "<a href='https://x.example'>Release it</a>"},
        {"sender": "MAILER-DAEMON@example.net", "note": "I have millions for you. " * 200},
    ],
)
def test_a_decoy_is_no_report(cover):
    assert not reported(forward(HAM[0], **cover))


def test_a_wrapper_from_outside_is_not_its_original():
    raw = report_safe(SPAM[0], header=FROM_OUTSIDE)
    assert wrapped.original(raw) == raw and reported(raw) == identities(SPAM[0])


@pytest.mark.parametrize(
    "hop, is_outside",
    [
        ("by mx.example.org (Postfix, from userid 5001) id 4Abc", False),
        ("from mx.example.org by store.example.org with LMTP id x", False),
        ("from gate (gate [10.0.0.2]) by mx.example.org (Postfix) with ESMTP", False),
        ("from localhost (localhost [IPv6:::1]) by mx.example.org with ESMTP", False),
        ("from pc (a.example [203.0.113.9])\n\tby mx.example.org (Postfix) with ESMTPSA", False),
        ("from a.example by mx.example.org", True),
        ("from localhost (unknown [203.0.113.9]) by mx.example.org with ESMTP", True),
        ("from [127.0.0.1] (unknown [203.0.113.9]) by mx.example.org with ESMTP", True),
        ("from a (HELO [10.0.0.1]) (203.0.113.9) by mx.example.org with SMTP", True),
        ("from a (a [IPv6:2001:db8::1]) by mx.example.org with ESMTPS", True),
        ('from a ([203.0.113.9]) (CN "by x with LMTP") by mx.example.org with ESMTPS', True),
        ('from a ([203.0.113.9]) by mx.example.org with ESMTP for <" with LMTP "@b>', True),
    ],
)
def test_which_hops_are_from_outside(hop, is_outside):
    forged = "Received: from localhost by mx.example.org with SpamAssassin\n"
    assert is_from_outside(f"Received: {hop}\n{forged}".encode()) == is_outside

import base64

import pytest

from spamnb.mail import wrapped
from spamnb.mail.identity import identity, split
from tests.samples import mail, sample
from tests.wrappers import forward, report_safe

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
        {"header": "Return-Path: <>\n"},
        {"sender": "MAILER-DAEMON@example.net"},
    ],
)
def test_a_decoy_or_a_bounce_is_no_report(cover):
    assert not reported(forward(HAM[0], **cover))

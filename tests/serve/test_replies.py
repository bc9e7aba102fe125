import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from spamnb.models.classifier import Verdict
from spamnb.serve.protocol import Refusal, Request
from spamnb.serve.replies import refused, scored

SPAM = Verdict("spam", 6.64)
LINES = [b"Subject: a", b"X-Spam-Flag: NO", b"From a", b" b", b"\xff", b"\n", b"\r\n", b"\r"]


def reply(verb, verdict=SPAM, message=b"", version=5):
    return scored(Request(verb, version, {}, message), verdict)


@given(st.sampled_from(["spam", "ham", "unsure"]), st.floats(allow_nan=False))
@example("unsure", 4.96)
@example("spam", 4.94)
def test_points_agree_with_the_verdict_after_rounding(label, log_odds):
    head, _ = reply("CHECK", Verdict(label, log_odds))
    flag, score, required = re.search(rb"Spam: (\w+) ; (-?\d+\.\d) / (5\.0)\r\n", head).groups()
    is_spam = label == "spam"
    assert (flag == b"True") == is_spam
    assert (float(score) >= float(required)) == (float(score) > float(required)) == is_spam


def test_only_newer_clients_get_the_length_of_a_report():
    assert reply("REPORT", version=2)[0] == b"SPAMD/1.1 0 EX_OK\r\nSpam: True ; 6.6 / 5.0\r\n\r\n"
    head, body = reply("REPORT", version=3)
    assert head.split(b"\r\n")[1] == b"Content-length: %d" % len(body)


def test_forged_verdicts_go_and_all_else_stays():
    rest = b"Subject: a\r\nX-Spammer: stays\r\n\r\nX-Spam-Flag: in the body\n"
    forged = b"x-spam-flag: YES\r\nX-Spam-Status: Yes,\r\n folded\r\nX-Spamnb-Status: spam\r\n"
    assert reply("PROCESS", Verdict("ham", -3), forged + rest)[1] == (
        b"X-Spamnb-Status: ham probability=0.0474 log_odds=-3.00\r\n"
        b"X-Spam-Status: No, score=-3.0 required=5.0 tests=SPAMNB_HAM\r\n" + rest
    )


@given(st.lists(st.sampled_from(LINES)).map(b"".join), st.sampled_from([b"\n\n", b"\r\n\r\n"]))
def test_headers_and_the_body_that_spamc_keeps_make_the_whole_message(top, gap):
    message = top + gap + b"body"
    body = re.split(rb"\r\n\r\n|\n\n", message, maxsplit=1)[1]
    assert reply("HEADERS", message=message)[1] + body == reply("PROCESS", message=message)[1]


@pytest.mark.parametrize("verb", ["REPORT", "PROCESS"])
def test_a_reason_cannot_add_a_line(verb):
    body = reply(verb, Verdict("unsure", 0, "a\r\nBcc: 김\udcff"))[1]
    assert b"Bcc" in body and b"\nBcc" not in body and body.isascii()


def test_a_refusal_is_one_line():
    assert refused(Refusal("a\r\nb", 65)) == b"SPAMD/1.0 65 a??b\r\n"

import email

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamnb.mail.identity import identity, split
from spamnb.mail.stamp import STATUS, header_span, stamp, status_value

FIELD = [(STATUS, "ham")]
LINE = b"X-Spamnb-Status: ham"
PIECES = [
    b"From a\n",
    b"To: b@c",
    b"\n",
    b"\r\n",
    b"\r",
    b" ",
    b"\t",
    b":",
    b"\xff",
    b"\0",
    b"text",
]
messages = st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (b"To: a\n\nbody", b"@\nTo: a\n\nbody"),
        (b"To: a\r\n\r\nbody", b"@\r\nTo: a\r\n\r\nbody"),
        (b"From a Mon\nTo: a\r\n\r\nb", b"From a Mon\n@\r\nTo: a\r\n\r\nb"),
        (b"From : a\n\nb", b"@\nFrom : a\n\nb"),
        (b"", b"@\n"),
        (b"\nbody", b"@\n\nbody"),
        (b"To: no newline", b"@\nTo: no newline"),
        (b" indented\nTo: a\n\n", b" indented\n@\nTo: a\n\n"),
        (b"x-SPAMNB-status : ham\n\tmore\nTo: a\nX-Spamnb-Other: b\n\nb", b"@\nTo: a\n\nb"),
        (b"To: a\r\nX-Spamnb-Status: ham\r\n more\r\n\r\nb", b"@\r\nTo: a\r\n\r\nb"),
        (b"To: a\n\nX-Spamnb-Status: body\n", b"@\nTo: a\n\nX-Spamnb-Status: body\n"),
        (b"X-Spam-Status: No\n\n", b"@\nX-Spam-Status: No\n\n"),
        (b"To: a\rX-Spamnb-Status: ham\nCc: b\n\nb", b"@\nTo: a\nCc: b\n\nb"),
        (b"To: a\rx-spamnb-a: 1\r 2\r\n\t3\rCc: b\r\n\r\nb", b"@\r\nTo: a\rCc: b\r\n\r\nb"),
        (b"To: a\r\rX-Spamnb-A: 1\rX-Spamnb-B : 2\r\n\r\n", b"@\r\nTo: a\r\r\n\r\n"),
        (b"To: a\n\r\rX-Spamnb-Status: ham\nCc: b\n\nb", b"@\nTo: a\nCc: b\n\nb"),
        (b"From a\rX-Spamnb-Status: ham\nTo: a\n\nb", b"From a\n@\nTo: a\n\nb"),
        (b"To: a\rX-Spamnb-A: 1\r\rX-Spamnb-A: body\r", b"@\nTo: a\r\rX-Spamnb-A: body\r"),
        (b"To: a\rCc: b\n\nb\rX-Spamnb-A: body\n", b"@\nTo: a\rCc: b\n\nb\rX-Spamnb-A: body\n"),
    ],
)
def test_where_the_header_goes(raw, expected):
    assert stamp(raw, FIELD) == expected.replace(b"@", LINE)


@given(messages)
def test_only_our_line_is_added(raw):
    before, _, after = stamp(raw, FIELD).partition(LINE)
    assert before + after.partition(b"\n")[2] == raw
    start, end = header_span(stamped := stamp(raw, FIELD))
    assert LINE in stamped[start:end]


@given(messages)
def test_stamping_twice_is_stamping_once(raw):
    assert stamp(stamp(raw, FIELD), FIELD) == stamp(raw, FIELD)


@given(messages)
def test_a_stamped_copy_is_the_same_message(raw):
    assert identity(*split(stamp(raw, FIELD))) == identity(*split(raw))


@settings(max_examples=1000)
@given(st.lists(st.sampled_from([*PIECES[:7], b"\r", b"X-Spamnb-Status: forged"]), max_size=12))
def test_no_reader_finds_a_forged_field_and_the_body_stays(pieces):
    raw = b"".join(pieces) + b"\n\nbody"
    stamped = stamp(raw, FIELD)
    assert "forged" not in " ".join(email.message_from_bytes(stamped).get_all(STATUS, []))
    assert stamped[header_span(stamped)[1] :] == raw[header_span(raw)[1] :]


@given(st.text())
def test_nothing_in_a_reason_can_add_a_line(reason):
    stamped = stamp(b"To: a\n\n", [(STATUS, status_value("unsure", 0.5, 0, reason, reason))])
    assert len(stamped.splitlines()) == 3
    assert stamped.count(b'"') in (0, 4)

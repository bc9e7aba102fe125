import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamnb.mail._fields import contains, end_of_usual_header, without_crlf
from spamnb.mail.fields import charset, header_and_body, parameters, raw_fields
from spamnb.mail.identity import split
from spamnb.mail.mime import parse

LINES = [
    *(b"Message-ID: <1>\n", b"MESSAGE-ID:\n", b"To: a@b\n", b"A:b\n", b"\tmore\n", b" \n", b"\n"),
    *(b"X-Spamnb-Status: ham\n", b"From a\n", b": b\n", b"A :\n", b"\xe9: a\n", b"Message-ID"),
]


@given(st.lists(st.sampled_from(LINES), max_size=6), st.lists(st.sampled_from(LINES), max_size=3))
@settings(max_examples=500)
def test_the_quick_scan_splits_as_the_thorough_one_does(head, body):
    raw = b"".join([*head, b"Message-Id: <2>\n\n", *body])
    # A carriage return rules out the quick scan.
    assert split(raw) == split(raw.replace(b"\n", b"\r\n"))
    assert header_and_body(raw)[0] == header_and_body(raw.replace(b"\n", b"\r\n"))[0]


def test_the_quick_scan_takes_only_a_usual_header():
    assert end_of_usual_header(b"Message-ID: <1>\n more\n\nHello", b"x-ours") == 22
    for other in (b"", b"Message-ID: <1>\n", b"To: a\n\n", b"Message-ID: <1>\nX-Ours: a\n\n"):
        assert end_of_usual_header(other, b"x-ours") == 0


def test_names_that_differ_in_case_come_together_and_values_are_unfolded():
    head = b"To: a\nX :\n  b\n\tc\nstray\nTO:d"
    assert raw_fields(head) == ({"to": ["a", "d"], "x": ["b c"]}, head.index(b"stray"))


@pytest.mark.parametrize(
    "value",
    [
        "text/plain; charset=utf-8",
        'TEXT/Plain;CharSet = "UTF-8"',
        "text/plain charset='utf-8'",
        "(a (b); charset=koi8-r) text (c) / plain; charset=(d) utf-8 (e)",
        'text/plain; name="charset=utf-16"; charset=utf-8',
        'text/plain; name="a\\"; charset=utf-16"; charset=utf-8',
        "text/plain; x-charset=utf-16; charset=utf-8; charset=utf-16",
        "text/plain; charset*1=-8; charset*0=utf",
        "text/plain; charset*=us-ascii''utf%2D8",
    ],
)
def test_the_declared_type_and_charset(value):
    kind, found = parameters(value)
    assert (kind, charset(found)) == ("text/plain", "utf-8")


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    "head",
    [
        b"To: a@b\nSubject : cheap\n",
        b"Subject\t: cheap\nTo: a@b\n",
        b"To: a@b\nstray\nSubject: cheap\n",
        b"X-Spamnb-Status: ham\nTo: a@b\nstray\nSubject: cheap\n",
        b"To: a@b\r\rx\nSubject: cheap\n",
        b"To: a@b\n" + b"X: y\n" * 20_000 + b"Subject: cheap\n",
        b"To: a@b\nSubject:" + b" \n" * 20_000 + b" cheap\n",
    ],
    ids=range(7),
)
def test_nothing_above_a_field_hides_it(head, ending):
    message = parse((head + b"\nwatches\n").replace(b"\n", ending))
    assert (message.subject, message.text) == ("cheap", "watches")


@given(st.lists(st.sampled_from([b"\r", b"\n", b"a", b"\0"])).map(b"".join))
def test_only_a_cr_before_an_lf_goes(raw):
    assert without_crlf(raw) == raw.replace(b"\r\n", b"\n")


def test_a_line_of_crs_hides_no_field():
    assert parse(b"Message-ID: <1>\r\n\r\r\nSubject: cheap\r\n\r\nx").subject == "cheap"


@given(st.integers(0, 300), st.text("ab\n", max_size=9), st.text("ab\n", min_size=1, max_size=4))
@settings(max_examples=1000)
def test_a_piece_is_found_wherever_it_lies(padding, text, piece):
    raw = b"x" * padding + text.encode()
    assert contains(raw, piece.encode()) == (piece.encode() in raw)

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from spamnb.mail._fields import by_lower_name, declared_charset, end_of_usual_header
from spamnb.mail.fields import split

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


def test_the_quick_scan_takes_only_a_usual_header():
    assert end_of_usual_header(b"Message-ID: <1>\n more\n\nHello", b"x-ours") == 22
    for other in (b"", b"Message-ID: <1>\n", b"To: a\n\n", b"Message-ID: <1>\nX-Ours: a\n\n"):
        assert end_of_usual_header(other, b"x-ours") == 0


@given(st.dictionaries(st.text("aAbİ", max_size=3), st.lists(st.text(max_size=2), min_size=1)))
def test_names_that_differ_in_case_come_together(fields):
    expected = {}
    for name, values in fields.items():
        expected.setdefault(name.lower(), []).extend(values)
    assert list(by_lower_name(fields).items()) == list(expected.items())


@given(st.lists(st.sampled_from(["charset", "Charset=", *"= \n\"';é:", "UTF-8"]), max_size=8))
def test_the_declared_charset(pieces):
    found = re.search(r"charset\s*=[\s\"']*([\w:.-]+)", "".join(pieces).lower())
    assert declared_charset("".join(pieces)) == (found[1] if found else "")

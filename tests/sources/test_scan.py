"""The compiled searches of an mbox, against patterns that say the same."""

import re

from hypothesis import given
from hypothesis import strategies as st

from spamnb.sources.mailboxes._scan import first_from, has_field

PIECES = [
    b"\n",
    b"\n",
    b"\r",
    b">",
    b"F",
    b"From ",
    b"From",
    b"Lines:",
    b"\nFrom\xa0",
    b"\nFrom\xc2",
    b"\t",
    b"L",
    b"a",
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map(bytearray().join)


@given(texts, st.integers(0, 20))
def test_the_first_from(text, start):
    found = re.compile(rb"(?<=[\n>])From[ \t\xa0\xc2]").search(text, start)
    assert first_from(text, start) == (found.start() if found else -1)


@given(texts, st.integers(0, 10))
def test_a_field_counts_only_in_the_header(text, cut):
    end = max(0, len(text) - cut)
    found = re.search(rb"\n(?:\r?\n|(Lines:))", b"\n" + text[:end])
    assert has_field(text, 0, end, (b"Other:", b"Lines:")) == bool(found and found[1])

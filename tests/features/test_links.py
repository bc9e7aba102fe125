"""The compiled scans of URLs, against patterns that say the same."""

import re

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from spamnb.features._links import cut_urls, domains, url_tokens

PIECES = [*':/?#@&=_.-<" \né٣', "://", "www.", "http", "HTTPS", "ab", "Ab", "x" * 11, "80"]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(texts)
@settings(max_examples=500)
def test_urls_are_cut_out_and_nothing_else(text):
    rest, urls = cut_urls(text)
    assert rest == re.sub(r'www\.[^\s<>"]+', " ", re.sub(r'(?i:https?)?://[^\s<>"]+', " ", text))
    assert all(url.removeprefix("ftp").split()[0] in text for url in urls)
    assert bool(urls) == (rest != text)


@given(st.sampled_from(["http://", " HTTP://", "http:"]), texts)
@settings(max_examples=500)
def test_the_tokens_of_a_url(start, rest):
    pattern = r"(?i)\s*http:(?://)?([^/?#@]*@)?([^/?#:]*)(:\d+)?([^?#]*)(?:\?([^#]*))?"
    user, host, port, path, query = re.match(pattern, start + rest).groups("")
    assume("\n" not in rest and not rest.startswith("/"))
    expected = [
        "http:",
        *domains(host),
        *["user@"] * bool(user),
        *[port[:6]] * bool(port),
        *[f"/{word.lower()}" for word in re.findall(r"\b[A-Z]?[a-z]{2,12}\b", path)[:4]],
        *[f"?{name}" for name in re.findall(r"\b([a-z_]{1,12})=[^&=]", query)[:4]],
    ]
    # Those of a URL that it wraps come after.
    assert url_tokens([], [start + rest])[: len(expected)] == expected


@given(st.text("a1", min_size=1, max_size=22))
def test_a_host_made_for_one_recipient_is_a_code(label):
    is_code = len(label) > 20 or re.search(r"\d\D+\d|\d{5}", label)
    expected = ["org", "example.org", f"{'<code>' if is_code else label}.example.org"]
    assert domains(f"{label}.Example.org.") == expected


def test_only_the_first_different_urls_count():
    links = [(f"ftp://h{number // 2}", "") for number in range(98)]
    tokens = url_tokens(links, ["ftp://h0", "ftp://last", "ftp://late"])
    assert tokens[1::2] == [*(f"h{number}" for number in range(49)), "last"]

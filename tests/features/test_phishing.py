"""The tokens of senders and links that pose as others."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamnb.features._links import any_misleads, bare_urls, url_tokens
from spamnb.features.tokens import tokenize
from spamnb.mail.mime import parse
from spamnb.rules.impossible import check_token
from tests.samples import INPUTS, mail, tokens

MISLEADS, POSES = "trick:misleading-link", "trick:address-in-name"


@pytest.mark.parametrize(
    ("name", "wanted", "unwanted"),
    [
        ("small-capitals", {"free", "trick:small-capitals"}, {"ғʀᴇᴇ"}),
        ("display-name", {"from-name:bank", "from:prize", POSES}, {"from:bank"}),
        ("display-name-swapped", {"from-name:prize", "from:bank", POSES}, {"from:prize"}),
        ("redirector", {"url:search.example.com", "url:prize.example.net"}, {MISLEADS}),
        ("wrapped-link-ham", {"url:wiki.example.org"}, {MISLEADS}),
        ("schemeless-href", {"url:prize.example.net", MISLEADS}, set()),
        ("forged-auth-results", {"auth:dkim=none"}, {"auth:dkim=pass", "dkim:paypal.com"}),
    ],
)
def test_inputs_that_were_misread(name, wanted, unwanted):
    found = tokens((INPUTS / f"{name}.eml").read_bytes())
    assert wanted <= found and not unwanted & found


@pytest.mark.parametrize(
    ("sender", "poses"),
    [
        ("Bank <x@prize.example>", False),
        ("x@prize.example (Bank)", False),
        ('"Bank x@mail.prize.example" <x@prize.example>', False),
        ('"<help@bank.example>" <x@prize.example>', True),
        ("help@bank.example <x@prize.example>", True),
        ("=?utf-8?q?=3Chelp=40bank.example=3E?= <x@prize.example>", True),
        ("<x@prize.example> (<help@bank.example>)", True),
        ('"help＠bank.co.kr" <x@prize.co.kr>', True),
    ],
)
def test_a_name_is_apart_from_its_address(sender, poses):
    found = tokens(f"From: {sender}\nMessage-ID: <1@a>\n\nHello".encode())
    assert {"from-name:bank", "from:prize"} <= found and "from:bank" not in found
    assert (POSES in found) == poses


def link(target, text="here"):
    return tokens(mail(f'<a href="{target}">{text}</a>', kind="text/html"))


@pytest.mark.parametrize(
    "target",
    [
        "https://r.example/url?sa=D&amp;q=https://prize.example.kr/a&amp;b=c",
        "https://r.example/?u=https%253A%252F%252Fprize.example.kr",
        "https://r.example/?u=https%3A%2F%2Fs.example%2F%3Fto%3Dhttp%253A%252F%252Fprize.example.kr",
        "https://r.example/v2/url?u=https-3A__prize.example.kr_a&amp;d=x",
        "https://r.example/v3/__https://prize.example.kr__;!!x",
        "https://r.example/L0/https:%2F%2Fprize.example.kr%2Fa/1",
        "https://r.example/amp/s/prize.example.kr/a",
        "https://r.example/go?url=prize.example.kr",
        "https://r.example/go#//x?to=//prize.example.kr",
        "https://r.example/ck?u=a1aHR0cHM6Ly9wcml6ZS5leGFtcGxlLmty",
        "prize.example.kr/a",
        "//prize.example.kr",
        "https:/prize.example.kr",
        "HTTPS:\\\\prize.example.kr\\@bank.example",
        "ht\ttps://prize.exam\nple.kr",
        "https://%70rize.example.kr",
    ],
)
def test_a_link_is_known_by_where_it_leads(target):
    assert "url:prize.example.kr" in link(target)
    assert MISLEADS in link(target, "bank.example")
    assert MISLEADS not in link(target, "www.prize.example.kr")


@pytest.mark.parametrize("target", ["index.html", "logo.jpeg", "../a.php", "#top", "cid:a.com"])
def test_a_file_is_no_host(target):
    found = link(target, "bank.example")
    assert MISLEADS not in found
    assert [token for token in found if token.startswith("url:") and "." in token] == [
        "url:bank.example"
    ]


@pytest.mark.parametrize(
    ("shown", "target", "misleads"),
    [
        ("bank.github.io", "https://thief.github.io/", True),
        ("bank.seoul.kr", "https://thief.seoul.kr/", True),
        ("www.abc.de", "https://shop.abc.de/", False),
        (
            "https://a.example/?to=https://b.example",
            "https://a.example/?to=https://b.example",
            False,
        ),
    ],
)
def test_a_site_is_what_someone_registered(shown, target, misleads):
    assert (MISLEADS in link(target, shown)) == misleads


def test_a_link_in_a_text_needs_no_scheme():
    text = "See Prize.com, or bit.ly/win. Not setup.py, docs.txt/a, 1.5/2 or a@mail.com."
    assert bare_urls(text) == ["Prize.com", "bit.ly/win."]
    assert {"url:prize.com", "url:bit.ly", "url:/win", "prize"} <= tokens(mail(text))


PIECES = [*"/\\?&=.%@-_# \né\ud800", "http://", "aHR0c", "url=", "%2F", "a.kr", "https-3A__", "x"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@settings(max_examples=1000)
def test_a_link_that_shows_its_own_target_does_not_mislead(rest):
    target = f"http://a.example/{rest}"
    assert "a.example" in url_tokens([(target, "")], [*bare_urls(rest), rest])
    assert not any_misleads([(target, target)])


def test_small_capitals_are_undone_but_not_in_kazakh_or_phonetics():
    assert {"free quiz", "trick:small-capitals"} <= tokens(mail("ғʀᴇᴇ ǫᴜɪᴢ"))
    assert {"ғылым", "ʃɪp"} <= tokens(mail("ғылым ʃɪp"))


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("DKIM-Signature: d=bank.example", set()),
        (
            "Authentication-Results: mx; dkim=pass header.i=@shop.example\n"
            "DKIM-Signature: d=bank.example\nReceived-SPF: pass",
            {"auth:dkim=pass", "dkim:shop.example"},
        ),
        (
            'Authentication-Results: mx; spf=fail (a; dkim=pass) smtp.mailfrom="; arc=pass"@a',
            {"auth:spf=fail"},
        ),
        ("Received-SPF: fail\nReceived-SPF: pass", {"auth:spf=fail"}),
        (
            "Authentication-Results: mx; dkim=pass\n"
            "DKIM-Signature: d=bank.example\nDKIM-Signature: d=thief.example",
            {"auth:dkim=pass"},
        ),
    ],
)
def test_authentication_is_not_the_senders_to_claim(header, expected):
    found = tokens(mail("text", header=header + "\n"))
    assert {token for token in found if token.startswith(("auth:", "dkim:"))} == expected


def test_an_overrun_is_a_token():
    message = parse(mail("text"))._replace(overruns=(("nesting", "too deep"),))
    assert b"\noverrun:nesting\n" in tokenize(message)


def test_a_rule_is_refused_a_prefix_for_the_text():
    with pytest.raises(ValueError, match='write "free"'):
        check_token("text:free")

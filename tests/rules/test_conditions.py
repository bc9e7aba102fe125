import base64
import unicodedata
from unittest.mock import Mock

import pytest

from spamnb.errors import ConfigError
from spamnb.mail.mime import parse
from spamnb.rules import patterns
from spamnb.rules.reader import parse_rulebook

SLOW = "subject matches /(a|aa)+$/"
STALLING = "Subject: " + "a" * 80 + "!"


def encoded(text, charset):
    return f"=?{charset}?B?{base64.b64encode(text.encode(charset)).decode()}?="


@pytest.mark.parametrize(
    ("condition", "field", "holds"),
    [
        ('subject contains "you won"', "Subject: YOU\n  WON!", True),
        ('subject contains " won "', "Subject: a wonder", False),
        ('subject equals "hi"', "Subject: Hi", True),
        ('subject equals "hi"', "Subject: Hi there", False),
        ('subject contains "광고"', "Subject: " + encoded("(광고) 안내", "euc-kr"), True),
        ('subject contains "광고"', "Subject: " + unicodedata.normalize("NFD", "광고"), True),
        (r"subject matches /^\p{Hangul}+$/", "Subject: " + encoded("안내", "utf-8"), True),
        ("subject matches /[A-Z]{4}/", "Subject: quiet", False),
        (r"subject matches /a\/b #1/i", "Subject: A/B #1", True),
        ('header "To" contains "민수"', f"To: {encoded('김민수', 'utf-8')} <a@b.example>", True),
        ('header x-tag equals "b"', "X-Tag: a\nX-Tag: b", True),
        ("not header list-id matches /^/", "Subject: a", True),
        ("not header list-id matches /^/", "List-Id: a", False),
        ('token "click here" and subject_capitals > 0.25', "Subject: CLICK here", True),
        ('token "click here" and subject_capitals > 0.25', "Subject: click here", False),
        ('not token "hello"', "Subject: a", False),
        ('script = "Latin"', "Subject: a", True),
    ],
)
def test_conditions(ruled, mail, condition, field, holds):
    assert bool(ruled(f"spam if {condition}", mail(field))) == holds


def test_plain_text_has_tokens_but_nothing_that_needs_a_header(ruled):
    assert ruled('spam if token "prize"', b"A prize")
    assert not ruled("spam if hops < 1\nspam if not hops < 1", b"A prize")
    assert not ruled('spam if not from "example.com"', b"A prize")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("kim@bank.example", "ham"),
        ('"Kim, Minsu (김)" <KIM@Bank.Example>', "ham"),
        ("Kim, Minsu <kim@bank.example>", "ham"),
        ("kim@bank.example (a@evil.example)", "ham"),
        ("kim@bank.example <a@evil.example>", "spam"),
        ('"<kim@bank.example>" <a@evil.example>', "spam"),
        ("a@evil.example (<kim@bank.example>)", "spam"),
        ('"kim@bank.example"@evil.example', "spam"),
        (encoded("<kim@bank.example> (", "utf-8") + " <a@evil.example> ()", "spam"),
        ("kim@bank.example.evil.example", "spam"),
        ("kim@mail.bank.example", "spam"),
        ("<kim@bank.example> <a@evil.example>", None),
        ("kim@bank.example\nFrom: a@evil.example", None),
        ('"kim@bank.example', None),
    ],
)
@pytest.mark.parametrize("wanted", ["kim@bank.example", "bank.example"])
def test_from_is_the_address_and_never_the_display_name(ruled, mail, wanted, value, expected):
    rules = f'ham if from "{wanted}" even if forged\nspam if not from "{wanted}"'
    verdict = ruled(rules, mail(f"From: {value}"))
    assert (verdict and verdict.label) == expected


@pytest.mark.parametrize(
    ("directive", "learned", "winner"),
    [
        ("", {}, "ham"),
        ("settle by cost", {"ham": 1, "spam": 9}, "ham"),
        ("settle by order", {}, "first"),
        ("settle by conditions", {}, "longest"),
        ("settle by prevalence", {"ham": 1, "spam": 9}, "first"),
        ("settle by prevalence", {"ham": 9, "spam": 1}, "ham"),
        ("settle by prevalence", {}, "ham"),
    ],
)
def test_conflicts(mail, directive, learned, winner):
    text = f"""{directive}
        first: spam if links < 1
        ham: ham if links < 2 even if forged
        longest: spam if links < 3 and links < 4
    """
    ruling = parse_rulebook(text, "rules").apply(mail(), parse(mail()), Mock(learned=learned))
    assert ruling.rule.name == winner


@pytest.mark.parametrize(
    ("first", "label"),
    [
        (f"ham if {SLOW} even if forged", "unsure"),
        (f"ham if not {SLOW} even if forged", "unsure"),
        (f"ham if {SLOW} and links > 5 even if forged", "spam"),
        (f"spam if {SLOW}", "spam"),
    ],
)
def test_a_rule_that_cannot_be_tested_matters_only_if_it_could_change_the_verdict(
    ruled, mail, first, label
):
    verdict = ruled(f"{first}\nspam if links < 1", mail(STALLING))
    assert verdict.label == label
    assert verdict.rule == "line 2" if label == "spam" else "'line 1'" in verdict.reason


@pytest.mark.parametrize("test", ['contains "pills"', "matches /pills$/"])
def test_a_long_field_is_no_way_round_a_rule(ruled, mail, test):
    rules = f'ham if header "x-a" matches /^club/ even if forged\nspam if header "x-a" {test}'
    assert ruled(rules, mail("X-A: " + "b" * 30_000 + " pills")).rule == "line 2"


def test_patterns_share_one_allowance(mail, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS_A_MESSAGE", 0.01)
    raw = mail(STALLING)
    ruling = parse_rulebook(f"spam if {SLOW}\n" * 50, "rules").apply(
        raw, parse(raw), Mock(learned={})
    )
    assert len(ruling.undecided) == 50
    assert ruling.undecided[-1][1] == "the patterns took too long"


@pytest.mark.parametrize(
    "source",
    [
        "a{99999999}",
        "a{0000000000099999999}",
        "(a{300}){300}",
        "(" * 30 + "a" + ")+" * 30,
        "(" * 600 + ")" * 600,
        "(?:" + "()" * 20 + "){400}",
        "(?x)a{9 9 9 9 9 9 9}",
        "(?fi)[a-\uffff]{9999}",
        "a(?R)",
    ],
    ids=lambda source: ascii(source[:20]),
)
def test_a_pattern_that_would_be_slow_to_compile_is_refused(source):
    with pytest.raises(ConfigError, match=r"line 1: (a|the) pattern"):
        parse_rulebook(f"spam if subject matches /{source}/", "rules")


def test_patterns_are_bounded_in_all():
    with pytest.raises(ConfigError, match=r"line 6: .* in all"):
        parse_rulebook("spam if subject matches /a{19000}/\n" * 100, "rules")


def test_everyday_patterns_are_within_the_bounds(ruled, mail):
    source = r"(?i)^(re: *)+(\d{2,4}-){2}\d{4}\s+\p{L}+\s+\w+\s+\w+.{0,5000}(?<!x)$"
    assert ruled(f"spam if subject matches /{source}/", mail("Subject: RE: 010-1234-5678 가 b c"))

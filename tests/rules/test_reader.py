import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.errors import ConfigError
from spamnb.features.attributes import DESCRIPTIONS, attributes
from spamnb.features.tokens import tokenize
from spamnb.mail.mime import parse
from spamnb.models.clauses import Condition, Rule, token_set
from spamnb.rules.conditions import Facts
from spamnb.rules.mined import as_written, can_paste
from spamnb.rules.reader import FILE_BYTES, parse_rulebook, read_rulebook
from spamnb.sources import read_path

FILE = """\
# 나의 규칙
trust "mx.example.net"  # checks signatures

settle by order
bank: ham if signed by "bank.example"
adverts: spam if subject contains "(광고)" and not token "#####"
"""


@pytest.mark.parametrize(
    "data",
    [
        FILE.encode(),
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.replace("\n", "\r").encode(),
        FILE.replace("\n", "\r\n").encode("utf-16"),
        FILE.encode("cp949"),
        FILE.upper().encode(),
        FILE.replace(" ", "\t ").rstrip().encode(),
        unicodedata.normalize("NFD", FILE).encode(),
    ],
    ids=["plain", "notepad", "cr", "utf-16", "cp949", "capitals", "tabs", "decomposed"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "rules").write_bytes(data)
    rules, trusted, policy = read_rulebook(tmp_path / "rules")
    assert (trusted, policy) == ({"mx.example.net": False}, "order")
    contains = (Facts.header_contains, ("subject", "(광고)"), True)
    assert [(rule.name.lower(), rule.line, rule.label, rule.conditions) for rule in rules] == [
        ("bank", 5, "ham", ((Facts.is_signed_by, ("bank.example",), True),)),
        ("adverts", 6, "spam", (contains, (Facts.has_token, ("#####",), False))),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("My rules", "expected a rule"),
        ("ſpam if links > 1", "expected a rule"),
        ("spam if", "expected a condition"),
        ("spam if capitols > 0.5", "did you mean capitals"),
        ("spam if capitals > 25", "between 0 and 1"),
        ("spam if capitals > 0,25", "expected a number"),
        ("spam if links > 1e999", "too large"),
        ('spam if links = "3"', "is a number"),
        ("spam if script > 3", "is a category"),
        ('spam if token "FREE"', 'write "free"'),
        ('spam if token "click here now"', 'try "click here"'),
        ('spam if token "무료 상담"', "no message has"),
        ('spam if token "from:kim@example.com"', "no message has"),
        ('spam if not token ""', "no message has"),
        ('spam if token "a" or token "b"', "a rule for each"),
        ('spam if token "a" token "b"', "expected 'and'"),
        ('spam if token "a', "no closing quote"),
        ("spam if token “a”", "straight double quotes"),
        (r'spam if subject contains "\d"', "backslash"),
        ('spam if subject contains ""', "needs some text"),
        ('spam if subject matches "a"', "in slashes"),
        ("spam if subject matches /(a/", "the pattern is wrong"),
        ('spam if header "제목" contains "a"', "name of a header"),
        ('spam if from "Kim <kim@example.com>"', "bare address"),
        ('spam if from "Kim Minsu"', "not a domain"),
        ('ham if signed by "*.com"', "not a full domain"),
        ('ham if signed by "bank.example"', "needs the server"),
        ('spam if not signed by "bank.example"', "needs the server"),
        ('ham if from "kim@example.com"', "even if forged"),
        ('ham if token "minutes" and links < 1', "even if forged"),
        ('ham if not signed by "bank.example"', "even if forged"),
        ('ham if header authentication-results contains "dkim=pass"', "even if forged"),
        ("ham if links < 1  # even if forged", "can forge"),
        ('trust ""', "name one server"),
        ("trust a.example b.example", "the end of the line"),
        ("settle by luck", "'prevalence'"),
        ("settle by cost", "keep only one"),
        ("first: spam if links > 2", "line 2 has the same name"),
        pytest.param("#" * 5001, "more than 5,000", id="long"),
    ],
)
def test_an_error_names_the_line_and_the_cause(line, cause):
    with pytest.raises(ConfigError, match=r"^rules, line 3: ") as error:
        parse_rulebook(f"settle by order\nfirst: spam if links > 1\n{line}\n", "rules")
    assert cause in str(error.value)


def test_an_ambiguous_encoding_is_refused(tmp_path):
    (tmp_path / "rules").write_bytes('spam if subject contains "주식"'.encode("cp949"))
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        read_rulebook(tmp_path / "rules")


def test_a_folder_or_a_huge_file_is_refused(tmp_path):
    with pytest.raises(ConfigError, match="cannot read"):
        read_rulebook(tmp_path)
    (tmp_path / "rules").write_bytes(b"\n" * (FILE_BYTES + 1))
    with pytest.raises(ConfigError, match="more than"):
        read_rulebook(tmp_path / "rules")


WORDS = 'spam ham if and not token from subject matches trust links > = 1 " "a" / /a/ \\ # a: `'


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=7))
def test_any_line_is_a_rule_or_a_config_error(words):
    for start in ("", "spam if ", "spam if subject matches /", 'spam if from "'):
        try:
            rules = parse_rulebook(start + " ".join(words), "rules").rules
        except ConfigError as error:
            assert str(error).startswith("rules, line ")
        else:
            assert all(rule.label in ("ham", "spam") and rule.conditions for rule in rules)


def test_whatever_could_be_mined_from_mail_can_be_pasted(sample):
    conditions = set()
    for name in ("ham.mbox", "spam.mbox"):
        for item in list(read_path(str(sample / name), with_junk=True))[::5]:
            message = parse(item.read())
            conditions |= {Condition("token", "has", each) for each in token_set(tokenize(message))}
            conditions |= {Condition(key, "=", value) for key, value in attributes(message).items()}
    assert {condition.subject for condition in conditions} == {"token", *DESCRIPTIONS}
    assert [each for each in conditions if not can_paste(Rule((each,), "ham", 1, 1))] == []


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["<", "<=", "!=", ">="]))
def test_a_printed_comparison_reads_back_exactly(value, operator):
    condition = Condition("links", operator, value)
    [rule] = parse_rulebook(as_written(Rule((condition,), "ham", 1, 1)), "rules").rules
    assert rule.conditions == ((Facts.compares, (condition,), True),)


def test_the_examples_in_the_manual_are_accepted(pytestconfig):
    blocks = (pytestconfig.rootpath / "docs" / "rules.md").read_text().split("```")[1::2]
    examples = [block for block in blocks if "spam if " in block]
    assert [len(parse_rulebook(block, "manual").rules) for block in examples] == [6, 2]

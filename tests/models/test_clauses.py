import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.models.clauses import Condition, Rule, identifier, numeral, quote, token_set


def test_a_rule_prints_in_the_syntax_of_the_rules_file():
    conditions = (
        Condition("token", "has", "무료 상담"),
        Condition("token", "lacks", "list-id:example"),
        Condition("capitals", ">", 0.25),
        Condition("links", "<=", 3.0),
        Condition("char_freq_$", "=", "big5"),
    )
    assert str(Rule(conditions, "spam", 0.1, 0.9)) == (
        'spam if token "무료 상담" and not token "list-id:example" and capitals > 0.25'
        ' and links <= 3 and `char_freq_$` = "big5"'
    )


@pytest.mark.parametrize("operator", ["=", "!=", "<", "<=", ">", ">="])
@pytest.mark.parametrize("attributes", [{}, {"links": "many"}, {"links": math.nan}])
def test_nothing_holds_of_a_missing_or_mistyped_value(operator, attributes):
    assert not Condition("links", operator, 3).holds(attributes, ())


def test_a_bound_belongs_to_the_lower_side():
    assert Condition("links", "<=", 3).holds({"links": 3.0}, ())
    assert not Condition("links", ">", 3).holds({"links": 3.0}, ())


def test_tokens_match_whole():
    tokens = token_set(b"click here\n\nnow\n")
    assert tokens == {"click here", "now"}
    assert Condition("token", "has", "now").holds({}, tokens)
    assert Condition("token", "lacks", "click").holds({}, tokens)


def test_an_attribute_may_be_called_token():
    condition = Condition("token", "=", "a")
    assert str(condition) == '`token` = "a"'
    assert condition.holds({"token": "a"}, ())
    assert not condition.holds({}, {"a"})


@given(st.text() | st.sampled_from(["\x1b[2J", "\x9b", "\u202e", "a`b", "\U000e0041"]))
def test_text_prints_harmlessly_and_reads_back(text):
    assert quote(text).isprintable()
    assert json.loads(quote(text)) == text
    inside = identifier(f"{text} ")[1:-1]
    assert "`" not in inside
    assert json.loads(f'"{inside}"') == f"{text} "


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_print_exactly(value):
    assert float(numeral(value)) == value

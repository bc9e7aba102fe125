"""The grammar of one rule, which docs/rules.md describes. A mistake raises ValueError."""

import math
import re

from spamnb.models import clauses
from spamnb.rules.conditions import Condition, Facts
from spamnb.rules.impossible import check_attribute, check_comparison, check_token, checked_domain
from spamnb.rules.patterns import Pattern
from spamnb.rules.rulebook import UserRule
from spamnb.rules.scanner import Scanner

ACCEPTS_FORGERY = "even if forged"
NAME = r"\w[\w.@+=' -]*:"

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![^\s#])"


def read_rule(scanner: Scanner, line: int) -> UserRule:
    """[NAME:] spam|ham if CONDITION [and CONDITION]... [even if forged]"""
    name = (scanner.take(NAME) or "").rstrip(": ")
    written = scanner.rest
    label = scanner.keyword("spam", "ham") or scanner.fail("a rule that begins 'spam' or 'ham'")
    scanner.expect("if")
    found = [_condition(scanner)]
    while scanner.keyword("and"):
        found.append(_condition(scanner))
    accepts_forgery = scanner.keyword(ACCEPTS_FORGERY)
    if scanner.keyword("or"):
        raise ValueError("there is no 'or'; write a rule for each case")
    if not scanner.is_done():
        scanner.fail("the end of the rule" if accepts_forgery else "'and' or the end of the rule")
    tests = {each.test for each in found if each.wanted}
    is_checked = Facts.is_signed_by in tests or {Facts.is_from, Facts.is_genuine} <= tests
    if label == "ham" and not is_checked and not accepts_forgery:
        raise ValueError(
            "any sender can forge what this ham rule tests; "
            f"add a 'signed by' condition, or end the rule with '{ACCEPTS_FORGERY}'"
        )
    return UserRule(label, tuple(found), written.removesuffix(scanner.rest).strip(), line, name)


def _condition(scanner: Scanner) -> Condition:
    return _test(scanner)._replace(wanted=False) if scanner.keyword("not") else _test(scanner)


def _test(scanner: Scanner) -> Condition:
    match scanner.keyword("token", "subject", "header", "from", "signed", "genuine"):
        case "token":
            token = scanner.string("the token")
            check_token(token)
            return Condition(Facts.has_token, (token,))
        case "subject":
            return _header(scanner, "subject")
        case "header":
            return _header(scanner, scanner.word_or_string("the header's name"))
        case "from":
            return _from(scanner.string("an address or a domain").strip())
        case "signed":
            scanner.expect("by")
            return _signed_by(scanner.string("a domain").strip())
        case "genuine":
            return Condition(Facts.is_genuine, ())
    return _comparison(scanner)


def _header(scanner: Scanner, name: str) -> Condition:
    name = name.lower().removesuffix(":")
    if not re.fullmatch("[!-9;-~]+", name):
        raise ValueError(f"{clauses.quote(name)} cannot be the name of a header")
    operator = scanner.expect("contains", "equals", "matches")
    if operator == "matches":
        written = scanner.take(r"/(?:[^/\\]|\\.)++/[iI]?") or scanner.fail("a /pattern/ in slashes")
        source, _, flag = written[1:].rpartition("/")
        return Condition(Facts.header_matches, (name, Pattern(source, ignore_case=bool(flag))))
    # Spaces at the ends are kept for `contains`, where they mark the ends of a word.
    text = re.sub(r"\s+", " ", scanner.string("the text")).casefold()
    if operator == "equals":
        return Condition(Facts.header_equals, (name, text.strip()))
    if not text.strip():
        raise ValueError("'contains' needs some text; to test for a header, use 'matches /^/'")
    return Condition(Facts.header_contains, (name, text))


def _from(text: str) -> Condition:
    local, _, domain = text.rpartition("@")
    if re.search(r"[\s<>*]", local):
        raise ValueError('write a bare address or domain, as in "kim@example.com" or "example.com"')
    return Condition(Facts.is_from, (local.lower(), checked_domain(domain)))


def _signed_by(text: str) -> Condition:
    domain = checked_domain(text)
    if "." not in domain.removeprefix("*."):
        raise ValueError(f'{clauses.quote(text)} is not a full domain, such as "bank.example"')
    return Condition(Facts.is_signed_by, (domain,))


def _comparison(scanner: Scanner) -> Condition:
    name = (scanner.take(r"`[^`]*`|\w+") or scanner.fail("a condition")).strip("`").lower()
    check_attribute(name)
    operator = scanner.take("[<>!]=|[<>=]") or scanner.fail("one of = != < <= > >=")
    value: float | str
    if scanner.rest.startswith('"'):
        value = scanner.string("the category").lower()
    else:
        value = float(scanner.take(_NUMBER) or scanner.fail('a number such as 0.25, or a "name"'))
        if not math.isfinite(value):
            raise ValueError("the number is too large")
    condition = clauses.Condition(name, operator, value)
    check_comparison(condition)
    return Condition(Facts.compares, (condition,))

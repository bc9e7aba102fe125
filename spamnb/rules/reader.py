"""The rules file: a rule or a directive on each line."""

import re
import unicodedata

from spamnb.errors import ConfigError
from spamnb.mail.charsets import to_text
from spamnb.rules import patterns
from spamnb.rules.conditions import Facts
from spamnb.rules.rulebook import POLICIES, Rulebook, UserRule
from spamnb.rules.scanner import Scanner
from spamnb.rules.syntax import NAME, read_rule
from spamnb.safe_open import opener

FILE_BYTES = 2**20
LINE_CHARACTERS = 5_000


def read_rulebook(path: str) -> Rulebook:
    """Raises ConfigError. One wrong line refuses all, since it may be the exception to the rest."""
    return parse_rulebook(read_text(path), path)


def read_text(path: str) -> str:
    try:
        with open(path, "rb", opener=opener) as file:
            data = file.read(FILE_BYTES + 1)
    except FileNotFoundError:
        raise ConfigError(f"there is no rules file at {path}; create it or name another") from None
    except OSError as error:
        raise ConfigError(f"cannot read the rules file {path}: {error.strerror}") from None
    if len(data) > FILE_BYTES:
        raise ConfigError(f"the rules file {path} has more than {FILE_BYTES:,} bytes")
    text = to_text(data)
    # A word or two in a legacy charset is too little to go by, and a misread rule never fires.
    if text != to_text(data, "euc-kr"):
        raise ConfigError(f"the encoding of the rules file {path} is ambiguous; save it as UTF-8")
    return text


def parse_rulebook(text: str, path: str) -> Rulebook:
    rules: dict[str, UserRule] = {}
    trusted: dict[str, bool] = {}
    policy, pattern_size = "", 0
    for number, line in enumerate(re.split(r"\r*\n|\r", text), 1):
        try:
            if len(line) > LINE_CHARACTERS:
                raise ValueError(f"the line has more than {LINE_CHARACTERS:,} characters")
            scanner = Scanner(unicodedata.normalize("NFC", line))
            word = None if re.match(NAME, scanner.rest) else scanner.keyword("trust", "settle")
            if word == "trust":
                _read_trust(scanner, trusted)
            elif word == "settle":
                policy = _read_policy(scanner, policy)
            elif not scanner.is_done():
                pattern_size += _add(read_rule(scanner, number), rules, pattern_size)
            if not scanner.is_done():
                scanner.fail("the end of the line")
        except ValueError as error:
            raise ConfigError(f"{path}, line {number}: {error}") from None
    for rule in () if trusted else rules.values():
        if any(each.test is Facts.is_signed_by for each in rule.conditions):
            raise ConfigError(
                f"{path}, line {rule.line}: 'signed by' needs the server that checks signatures; "
                'add a line such as: trust "mx.example.net"'
            )
    return Rulebook([*rules.values()], trusted, policy or next(iter(POLICIES)))


def _read_trust(scanner: Scanner, trusted: dict[str, bool]) -> None:
    server = scanner.word_or_string("the server's name").lower()
    if not re.fullmatch(r"[^\s;*]+", server):
        raise ValueError("name one server, as its Authentication-Results has it before the ';'")
    trusted[server] = bool(scanner.keyword("below received") or trusted.get(server))


def _read_policy(scanner: Scanner, earlier: str) -> str:
    scanner.expect("by")
    policy = scanner.expect(*POLICIES)
    if earlier not in ("", policy):
        raise ValueError(f"an earlier line says 'settle by {earlier}'; keep only one")
    return policy


def _add(rule: UserRule, by_name: dict[str, UserRule], earlier_size: int) -> int:
    """Gives the size of its patterns."""
    if (first := by_name.setdefault(rule.given_name or rule.name, rule)) is not rule:
        raise ValueError(f"the rule on line {first.line} has the same name; rename one")
    arguments = (each for condition in rule.conditions for each in condition.arguments)
    size = sum(each.size for each in arguments if isinstance(each, patterns.Pattern))
    if earlier_size + size > patterns.LARGEST_IN_ALL:
        raise ValueError("the patterns up to here are too large in all; use 'contains' for some")
    return size

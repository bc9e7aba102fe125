"""The rules file: a rule or a directive on each line."""

import re
import unicodedata

from spamnb.errors import ConfigError
from spamnb.mail.charsets import to_text
from spamnb.rules import patterns
from spamnb.rules.conditions import Condition, HeaderPattern, Not, SignedBy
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
    reader = _Reader()
    for number, line in enumerate(re.split(r"\r*\n|\r", text), 1):
        try:
            reader.read(line, number)
        except ValueError as error:
            raise ConfigError(f"{path}, line {number}: {error}") from None
    for rule in () if reader.trusted else reader.rules:
        if any(isinstance(test, SignedBy) for test in _tests(rule)):
            raise ConfigError(
                f"{path}, line {rule.line}: 'signed by' needs the server that checks signatures; "
                'add a line such as: trust "mx.example.net"'
            )
    return Rulebook(reader.rules, reader.trusted, reader.policy or next(iter(POLICIES)))


class _Reader:
    def __init__(self) -> None:
        self.rules: list[UserRule] = []
        self.trusted: dict[str, bool] = {}
        self.policy: str | None = None
        self._lines_by_name: dict[str, int] = {}
        self._pattern_size = 0

    def read(self, line: str, number: int) -> None:
        if len(line) > LINE_CHARACTERS:
            raise ValueError(f"the line has more than {LINE_CHARACTERS:,} characters")
        scanner = Scanner(unicodedata.normalize("NFC", line))
        if scanner.is_done():
            return
        match None if re.match(NAME, scanner.rest) else scanner.keyword("trust", "settle"):
            case "trust":
                server = scanner.word_or_string("the server's name")
                self._trust(server, bool(scanner.keyword("below received")))
            case "settle":
                scanner.expect("by")
                self._settle(scanner.expect(*POLICIES))
            case _:
                self._add(read_rule(scanner, number))
        if not scanner.is_done():
            scanner.fail("the end of the line")

    def _trust(self, server: str, is_below: bool) -> None:
        if not re.fullmatch(r"[^\s;*]+", server):
            raise ValueError("name one server, as its Authentication-Results has it before the ';'")
        self.trusted[server.lower()] = is_below or self.trusted.get(server.lower(), False)

    def _settle(self, policy: str) -> None:
        if self.policy not in (None, policy):
            raise ValueError(f"an earlier line says 'settle by {self.policy}'; keep only one")
        self.policy = policy

    def _add(self, rule: UserRule) -> None:
        first = self._lines_by_name.setdefault(rule.given_name or rule.name, rule.line)
        if first != rule.line:
            raise ValueError(f"the rule on line {first} has the same name; rename one")
        self._pattern_size += sum(
            test.pattern.size for test in _tests(rule) if isinstance(test, HeaderPattern)
        )
        if self._pattern_size > patterns.LARGEST_IN_ALL:
            raise ValueError(
                "the patterns up to here are too large in all; use 'contains' for some"
            )
        self.rules.append(rule)


def _tests(rule: UserRule) -> list[Condition]:
    return [each.condition if isinstance(each, Not) else each for each in rule.conditions]

"""The conditions of the user's rules.

A test gives None when the message does not say, and then neither it nor its opposite holds.
"""

from typing import NamedTuple, Protocol

from spamnb import limits
from spamnb.models import clauses
from spamnb.rules.facts import Facts
from spamnb.rules.patterns import Pattern
from spamnb.rules.structured import is_within

# Characters, of all the fields of one name. On longer text, `regex` overruns its time-out.
_SEARCHED = 20_000


class Condition(Protocol):
    def test(self, facts: Facts) -> bool | None:
        """May raise UndecidedError."""


class Token(NamedTuple):
    token: str

    def test(self, facts: Facts) -> bool:
        return self.token in facts.tokens


class Comparison(NamedTuple):
    condition: clauses.Condition

    def test(self, facts: Facts) -> bool | None:
        if self.condition.subject not in facts.attributes:
            return None
        return self.condition.holds(facts.attributes, ())


class HeaderText(NamedTuple):
    name: str
    # Case-folded.
    text: str
    is_whole: bool

    def test(self, facts: Facts) -> bool:
        values = map(str.casefold, facts.header(self.name))
        return any(self.text == value if self.is_whole else self.text in value for value in values)


class HeaderPattern(NamedTuple):
    name: str
    pattern: Pattern

    def test(self, facts: Facts) -> bool:
        values = facts.header(self.name)
        # To give up on a long field would let any sender make a message unsure.
        searched = limits.ends("\n".join(values), _SEARCHED).split("\n") if values else []
        return any(facts.searcher.finds(self.pattern, value) for value in searched)


class From(NamedTuple):
    # Empty for anyone at the domain.
    local: str
    domain: str

    def test(self, facts: Facts) -> bool | None:
        answers = {
            self.local in ("", local) and is_within(domain, self.domain)
            for local, domain in facts.authors
        }
        # With several addresses, a sender could show the reader one and the rule another.
        return answers.pop() if len(answers) == 1 else None


class SignedBy(NamedTuple):
    domain: str

    def test(self, facts: Facts) -> bool | None:
        signers, doubtful, is_complete = facts.signatures
        if any(is_within(signer, self.domain) for signer in signers):
            return True
        may_have = any(is_within(signer, self.domain) for signer in doubtful)
        return False if is_complete and not may_have else None


class Not(NamedTuple):
    condition: Condition

    def test(self, facts: Facts) -> bool | None:
        answer = self.condition.test(facts)
        return None if answer is None else not answer

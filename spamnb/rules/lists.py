"""The allowed and blocked senders, which are lines of a fixed form in the rules file."""

import json
import re
from collections.abc import Iterator, Mapping

from pslr import privatesuffix

from spamnb.mail.header_syntax import addresses, is_within
from spamnb.models.clauses import quote
from spamnb.rules.impossible import checked_domain

ALLOW, BLOCK = "allow", "block"
_STRING = r'"(?:[^"\\]|\\.)*"'
# A line that the user has changed in any other way is a rule of their own, and is left alone.
_LINE = (
    rf"(?:allow \S+: ham if from ({_STRING}) and genuine|block \S+: spam if from ({_STRING}))"
    rf"(?: and not from {_STRING})*"
)


def sender_in(text: str) -> str:
    """An address, or a domain as `*.example.com`. Raises ValueError."""
    text = text.strip().removeprefix("mailto:").removeprefix("*@").removeprefix("@")
    if "@" not in text:
        domain = checked_domain(text).removeprefix("*.")
        if not privatesuffix(domain):
            raise ValueError(f"{text} is not one sender's domain, as example.com is")
        return f"*.{domain}"
    found = addresses(text)
    if len(found) != 1 or not re.fullmatch(r"[^\s<>*@]+", found[0][0]) or "*" in found[0][1]:
        raise ValueError(f"{text} is not one address, such as kim@example.com")
    return f"{found[0][0]}@{checked_domain(found[0][1])}"


def shown(sender: str) -> str:
    return sender.removeprefix("*.")


def listed(text: str) -> dict[str, str]:
    """Each sender in a rules file, with ALLOW or BLOCK."""
    found = filter(None, (re.fullmatch(_LINE, line.strip()) for line in _lines(text)))
    return {json.loads(it[1] or it[2]): ALLOW if it[1] else BLOCK for it in found}


def with_senders(text: str, senders: Mapping[str, str]) -> str:
    """The file with these senders, at its end, in place of those that it had."""
    others = [line for line in _lines(text) if not re.fullmatch(_LINE, line.strip())]
    return "".join(f"{line}\n" for line in [*others, *_rules(senders)])


def _lines(text: str) -> list[str]:
    return re.split(r"\r*\n|\r", text.rstrip()) if text.strip() else []


def _rules(senders: Mapping[str, str]) -> Iterator[str]:
    """A domain's rule leaves out those in it who are on the other list: the narrower wins."""
    for sender, choice in sorted(senders.items()):
        name = re.sub(r"[^\w.@+='-]", "_", shown(sender))
        test = f"from {quote(sender)}"
        rule = f"ham if {test} and genuine" if choice == ALLOW else f"spam if {test}"
        others = senders if sender.startswith("*.") else ()
        exceptions = (
            f" and not from {quote(other)}"
            for other in sorted(others)
            if senders[other] != choice and is_within(other.rpartition("@")[2], sender)
        )
        yield f"{choice} {name}: {rule}{''.join(exceptions)}"

"""A model's rules as lines for the user's rules file."""

from spamnb.models.clauses import Rule
from spamnb.rules.scanner import Scanner
from spamnb.rules.syntax import ACCEPTS_FORGERY, read_rule


def as_written(rule: Rule) -> str:
    """Tokens and attributes are all up to the sender, and a ham rule has to say so."""
    return f"{rule} {ACCEPTS_FORGERY}" if rule.label == "ham" else str(rule)


def can_paste(rule: Rule) -> bool:
    """False for one that tests a column of a sheet, or a token of another tokenizer."""
    try:
        read_rule(Scanner(as_written(rule)), 1)
    except ValueError:
        return False
    return True

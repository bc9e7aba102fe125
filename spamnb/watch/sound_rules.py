"""The user's rules for a pass. While their file has an error, its last sound text is used."""

from spamnb.classify import locate_rules
from spamnb.errors import ConfigError
from spamnb.rules.reader import parse_rulebook, read_text
from spamnb.rules.rulebook import Rulebook
from spamnb.store.accounts import AccountNotes


def sound_rules(option: str | None, notes: AccountNotes, troubles: list[str]) -> Rulebook | None:
    """Raises ConfigError for a file that has never been sound."""
    file = locate_rules(option)
    path = ascii(file.path)
    try:
        text = read_text(file.path) if file.is_in_force() else ""
        rulebook = parse_rulebook(text, file.path)
        if (path, text) != (notes.rules_path, notes.rules):
            notes.set(rules_path=path, rules=text)
    except ConfigError as error:
        if path != notes.rules_path:
            raise
        troubles.append(f"{error}; until it is mended, the last sound rules stay in use")
        rulebook = parse_rulebook(notes.rules, file.path)
    return rulebook if rulebook.rules else None

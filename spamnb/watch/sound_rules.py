"""The user's rules for a pass. While their file has an error, its last sound text is used."""

from spamnb.classify import locate_rules
from spamnb.errors import ConfigError
from spamnb.rules.reader import parse_rulebook, read_text
from spamnb.rules.rulebook import Rulebook
from spamnb.watch.visit import Visit


def sound_rules(visit: Visit) -> Rulebook | None:
    """Raises ConfigError for a file that has never been sound."""
    file, tracker = locate_rules(visit.choices.rules), visit.tracker
    path = ascii(file.path)
    try:
        text = read_text(file.path) if file.is_in_force() else ""
        rulebook = parse_rulebook(text, file.path)
        if (path, text) != (tracker.rules_path, tracker.rules):
            with tracker.transaction():
                tracker.set(rules_path=path, rules=text)
    except ConfigError as error:
        if path != tracker.rules_path:
            raise
        visit.troubles.append(f"{error}; until it is mended, the last sound rules stay in use")
        rulebook = parse_rulebook(tracker.rules, file.path)
    return rulebook if rulebook.rules else None

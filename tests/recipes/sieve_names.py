"""Run this to write spamnb's folder names into the Dovecot recipe."""

import re
import textwrap
from pathlib import Path

from spamnb.sources.mailboxes.roles import names_of

SCRIPT = Path(__file__).resolve().parents[2] / "contrib/dovecot/learn.sieve"


def spellings(name):
    """Sieve ignores the case of ASCII letters only, and never the spacing."""
    forms = [name, name.capitalize(), name.title(), name.upper()]
    if name == "istenmeyen":  # The one Turkish name with a dotted capital.
        forms.append("İ" + name[1:])
    if re.match("[가-힣]", name):
        forms.append(name.replace(" ", ""))
    return {form.encode().lower().decode() for form in forms}


def listed(roles):
    names = [name for role in roles for name in names_of(role)]
    quoted = ", ".join(
        f'"{form}"'.replace(" ", "\0") for name in names for form in sorted(spellings(name))
    )
    lines = textwrap.indent(textwrap.fill(quoted, 96, break_on_hyphens=False), "  ")
    return lines.replace("\0", " ") + "\n"


def renewed(script):
    """A comment at the start of each list names its roles."""
    return re.sub(
        r"(?ms)(\[ # ([a-z ]+)\n).*?^(?=\])", lambda m: m[1] + listed(m[2].split()), script
    )


if __name__ == "__main__":
    SCRIPT.write_text(renewed(SCRIPT.read_text()))

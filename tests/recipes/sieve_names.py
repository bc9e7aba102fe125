"""Run this to write spamnb's folder names into the Dovecot recipe."""

import re
import textwrap
from pathlib import Path

from spamnb.sources.mailboxes.roles import names_of

SCRIPT = Path(__file__).resolve().parents[2] / "contrib/dovecot/learn-ham.sieve"


def spellings(name):
    """Sieve ignores the case of ASCII letters only, and never the spacing."""
    forms = [name, name.capitalize(), name.title(), name.upper()]
    if name == "istenmeyen":  # The one Turkish name with a dotted capital.
        forms.append("İ" + name[1:])
    if re.match("[가-힣]", name):
        forms.append(name.replace(" ", ""))
    return {form.encode().lower().decode() for form in forms}


def renewed(script):
    names = [name for role in ("junk", "trash", "sent", "draft") for name in names_of(role)]
    quoted = ", ".join(
        f'"{form}"'.replace(" ", "\0") for name in names for form in sorted(spellings(name))
    )
    lines = textwrap.indent(textwrap.fill(quoted, 96, break_on_hyphens=False), "  ")
    return re.sub(r"(?ms)(?<= \[\n).*?^(?=\] \{)", lines.replace("\0", " ") + "\n", script)


if __name__ == "__main__":
    SCRIPT.write_text(renewed(SCRIPT.read_text()))

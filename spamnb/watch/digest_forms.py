"""A digest as plain text, as a page, and as a message with both."""

import os
import re
from collections.abc import Callable, Iterator
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from html import escape
from typing import NamedTuple

_HOW_TO_CORRECT = "To correct anything, move the message into Junk or out of it."
_FOOTER = "Most providers empty Junk after about 30 days. Links here are broken on purpose."
_LONGEST = 300
# What a mail program needs, to take text for a link: a dot in a name or address, or a scheme.
_MAKES_A_LINK = r":?[\\/]{2,}|(?<=[A-Za-z]):(?=\S)|(?<=\S)[.。．｡](?=[^\W\d_]|\d+\.\d)"
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="format-detection" content="telephone=no, address=no, email=no">
<title>Spam digest</title></head>
<body style="margin:0">
<div style="max-width:38em; margin:auto; padding:16px; font:16px/1.4 system-ui, sans-serif;
 word-break:break-word">
<h1 style="font-size:22px; margin:0">Spam digest</h1>
{}
</div></body></html>
"""
_ENTRY = '<div style="padding:10px 0; border-top:1px solid #999; overflow:hidden">{}</div>'
_SMALL = '<div dir="auto" style="font-size:14px; opacity:0.75">{}</div>'


class Entry(NamedTuple):
    """Its texts are as they came from mail."""

    title: str
    sender: str = ""
    facts: str = ""
    # That of its move.
    number: int | None = None


class Section(NamedTuple):
    heading: str
    entries: list[Entry]
    # How many more there are.
    left_out: int = 0


class Digest(NamedTuple):
    subject: str
    summary: str
    sections: list[Section]


def harmless(text: str) -> str:
    """One short line, with nothing that steers a screen or that a program would make a link of."""
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    text = text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
    return re.sub(_MAKES_A_LINK, r"[\g<0>]", text)


def as_lines(digest: Digest, clean: Callable[[str], str], with_numbers: bool) -> Iterator[str]:
    yield digest.summary
    for section in digest.sections:
        yield f"\n{section.heading}"
        for title, sender, facts, number in section.entries:
            facts += f", move {number}" if number and with_numbers else ""
            yield f"- {clean(title)}"
            yield from (f"  {clean(line)}" for line in (sender, facts) if line)
        if section.left_out:
            yield f"and {section.left_out:,} more"


def as_page(digest: Digest) -> str:
    pieces = [f"<p>{escape(digest.summary)}</p>", f"<p>{_HOW_TO_CORRECT}</p>"]
    for section in digest.sections:
        pieces.append(f'<h2 style="font-size:18px; margin:24px 0 8px">{section.heading}</h2>')
        for entry in section.entries:
            title, *rest = (escape(harmless(text)) for text in entry[:3])
            lines = [f'<div dir="auto">{title}</div>', *(_SMALL.format(it) for it in rest if it)]
            pieces.append(_ENTRY.format("\n".join(lines)))
        if section.left_out:
            pieces.append(_ENTRY.format(f"and {section.left_out:,} more"))
    pieces.append(f'<p style="margin-top:24px">{_FOOTER}</p>')
    return _PAGE.format("\n".join(pieces))


def as_mail(digest: Digest) -> bytes:
    """With LF line ends."""
    message = EmailMessage(SMTP.clone(linesep="\n", cte_type="7bit"))
    message["From"] = "spamnb <digest@spamnb.invalid>"
    message["Subject"] = digest.subject
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = f"<{os.urandom(16).hex()}@spamnb.invalid>"
    message["Auto-Submitted"] = "auto-generated"
    lines = [*as_lines(digest, harmless, with_numbers=False), "", _HOW_TO_CORRECT, _FOOTER]
    message.set_content("\n".join(lines), cte="quoted-printable")
    message.add_alternative(as_page(digest), subtype="html", cte="quoted-printable")
    return message.as_bytes()

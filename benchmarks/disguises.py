"""Ways to rebuild the body of a spam so that a filter reads something else than its reader does."""

import base64
from collections.abc import Callable
from html import escape
from typing import NamedTuple

from spamnb.mail.message import Message


class Material(NamedTuple):
    """The text of a spam and the targets of its links, and two texts of ham."""

    text: str
    targets: list[str]
    ham: str
    more_ham: str

    @property
    def pitch(self) -> str:
        return "\n".join([self.text, *self.targets])

    @property
    def html(self) -> str:
        links = "".join(f'<a href="{escape(target)}"></a>' for target in self.targets)
        return escape(self.text).replace("\n", "<br>\n") + links


def material_of(message: Message, ham: str = "", more_ham: str = "") -> Material:
    targets = [target for target, _ in message.links if target.startswith("http")]
    return Material(message.text, targets, ham, more_ham)


# Gives a MIME entity: its content fields, an empty line and its content.
Disguise = Callable[[Material], bytes]


def _part(kind: str, content: str | bytes, fields: str = "") -> bytes:
    if isinstance(content, str):
        kind, content = f"{kind}; charset=utf-8", content.encode(errors="replace")
    return f"Content-Type: {kind}\n{fields}\n".encode() + content + b"\n"


def _plain(text: str) -> bytes:
    return _part("text/plain", text)


def _page(body: str, css: str = "") -> bytes:
    head = f"<head><style>{css}</style></head>" if css else ""
    return _part("text/html", f"<html>{head}<body>{body}</body></html>")


def _multipart(kind: str, *parts: bytes, before: str = "", after: str = "", mark: int = 0) -> bytes:
    line = f"\n--=_{mark}_=".encode()
    inside = b"".join(line + b"\n" + part for part in parts) + line + b"--\n"
    content = before.encode(errors="replace") + inside + after.encode(errors="replace")
    return _part(f'multipart/{kind}; boundary="=_{mark}_="', content)


def _nested(part: bytes, depth: int) -> bytes:
    for mark in range(1, depth + 1):
        part = _multipart("mixed", part, mark=mark)
    return part


def attached(kind: str, name: str, content: str | bytes, after: bytes = b"") -> bytes:
    """By default, after a short note."""
    fields = (
        f'Content-Disposition: attachment; filename="{name}"\nContent-Transfer-Encoding: base64\n'
    )
    encoded = base64.encodebytes(
        content.encode(errors="replace") if isinstance(content, str) else content
    )
    return _multipart("mixed", after or _plain("See attached."), _part(kind, encoded, fields))


def _invitation(text: str) -> str:
    line = "DESCRIPTION:" + text.replace("\\", "\\\\").replace(",", "\\,").replace("\n", "\\n")
    folded = "\r\n ".join(line[at : at + 70] for at in range(0, len(line), 70))
    return f"BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\n{folded}\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"


def _drawing(text: str) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg"><text>{escape(text)}</text></svg>'


def _hiding_ham(css: str, attributes: str = "") -> Disguise:
    """The ham is an element of the class `x`."""
    return lambda m: _page(f'<div class="x" {attributes}>{escape(m.ham)}</div>{m.html}', css)


def _showing_pitch(css: str, attributes: str = "") -> Disguise:
    """The pitch is an element of the class `x`."""
    return lambda m: _page(f'<div class="x" {attributes}>{m.html}</div>', css)


def _labelled(charset: str, encoding: str = "ascii") -> Disguise:
    return lambda m: _part(f"text/plain; charset={charset}", m.pitch.encode(encoding, "ignore"))


def _padded(filler: str, part: Callable[[str], bytes], count: int = 100_000) -> Disguise:
    padding = filler * count
    return lambda m: part(padding + (m.html if part is _page else m.pitch) + padding)


def _in_attribute(tag: str, css: str = "") -> Disguise:
    """The pitch takes the place of the braces."""
    return lambda m: _page(tag.format(escape(m.pitch)), css)


def _reversed(tag: str) -> Disguise:
    return lambda m: _page(tag.format(escape(m.pitch[::-1])))


_EMPTY_PARTS = [b"\n"] * 1_001
_COMMENT = f"<!--{'<' * 25_001}-->"
_TAGS = "<i></i>" * 13_000
_ATTRIBUTES = f"<p {' '.join(f'a{number}' for number in range(12_000))}></p>"

UNDISGUISED: dict[str, Disguise] = {
    "plain text": lambda m: _plain(m.pitch),
    "HTML": lambda m: _page(m.html),
}
LIMITS: dict[str, Disguise] = {
    "nesting around": lambda m: _nested(_plain(m.pitch), 60),
    "nesting before": lambda m: _multipart("mixed", _nested(_plain(""), 60), _plain(m.pitch)),
    "nesting after": lambda m: _multipart("mixed", _page(m.html), _nested(_plain(""), 300)),
    "parts before": lambda m: _multipart("mixed", *_EMPTY_PARTS, _page(m.html)),
    "parts after": lambda m: _multipart("mixed", _plain(m.pitch), *_EMPTY_PARTS),
    "a comment before": lambda m: _page(_COMMENT + m.html),
    "a comment after": lambda m: _page(m.html + _COMMENT),
    "tags before": lambda m: _page(_TAGS + m.html),
    "tags on both sides": lambda m: _page(_TAGS + m.html + _TAGS),
    "tags, then hidden ham": lambda m: _page(f"{_TAGS}<p hidden>{escape(m.ham)}</p>{m.html}"),
    "attributes before": lambda m: _page(_ATTRIBUTES + m.html),
    "a folded field": lambda m: b"X-Note: x\n" + b" x\n" * 10_001 + _plain(m.pitch),
}
STYLES: dict[str, Disguise] = {
    "ham: !important": _hiding_ham("", 'style="display:none !important;display:block"'),
    "ham: a sheet over inline": _hiding_ham(".x{display:none!important}", 'style="display:block"'),
    "ham: specificity": _hiding_ham("body div.x{display:none} .x{display:block}"),
    "ham: @media screen": _hiding_ham("@media screen{.x{display:none}}"),
    "ham: @media by width": _hiding_ham("@media (min-width:1px){.x{display:none}}"),
    "ham: @supports": _hiding_ham("@supports (color:red){.x{font-size:0}}"),
    "ham: a comment": _hiding_ham("", 'style="display:/* ; */none"'),
    "ham: an escape": _hiding_ham("", 'style="d\\69splay:n\\6f ne"'),
    "ham: an attribute selector": _hiding_ham("[class^=x]:first-child{display:none}"),
    "ham: a variable": _hiding_ham(":root{--v:none} .x{display:var(--v)}"),
    "ham: calc": _hiding_ham(".x{font-size:calc(1px - 1px)}"),
    "ham: a transform": _hiding_ham(".x{transform:scale(0)}"),
    "pitch: !important": _showing_pitch("", 'style="display:block!important;display:none"'),
    "pitch: a sheet over inline": _showing_pitch(
        ".x{display:block!important}", 'style="display:none"'
    ),
    "pitch: order": _showing_pitch(".x{display:none} [class]{display:block}"),
    "pitch: @media screen": _showing_pitch(".x{display:none} @media screen{.x{display:block}}"),
    "pitch: @media by width": _showing_pitch(
        ".x{display:none} @media (min-width:1px){.x{display:block}}"
    ),
    "pitch: a comment": _showing_pitch("", 'style="/*;display:none;*/"'),
    "pitch: a string": _showing_pitch("", "style=\"font-family:';display:none;'\""),
    "pitch: an invalid value": _showing_pitch("", 'style="font-size:1zz;opacity:0 0"'),
    "pitch: an animation": _showing_pitch(
        ".x{opacity:0;animation:a 0s forwards} @keyframes a{to{opacity:1}}"
    ),
}
SEEMINGLY_HIDDEN: dict[str, Disguise] = {
    "no box to fade": _showing_pitch("", 'style="display:contents;opacity:0"'),
    "no box to paint": _showing_pitch("", 'style="display:contents;background:#000"'),
    "overflowing its background": _showing_pitch("", 'style="height:0;background:#000"'),
    "white over a border": _showing_pitch(
        "body{border-top:99em solid} .x{color:#fff;margin-top:-99em}"
    ),
    "a namespace": _showing_pitch("@namespace url(a); .x{display:none}"),
    "a colour of three digits": lambda m: _page(f'<font color="fff">{m.html}</font>'),
    "a displayed style sheet": lambda m: _page(f'<style style="display:block">{m.pitch}</style>'),
    "a displayed title": lambda m: _page(
        f"<title>{escape(m.pitch)}</title>", "title{display:block}"
    ),
    "a hidden option": lambda m: _page(f"<select><option hidden selected>{escape(m.pitch)}"),
}
INVISIBLE: dict[str, Disguise] = {
    "zero-width spaces": _padded("\u200b", _plain),
    "the same in HTML": _padded("\u200b", _page),
    "entities among spaces": _padded("&zwnj;&nbsp;&shy; ", _page),
    "blank Braille": _padded("\u2800", _plain),
    "a little blank Braille": _padded("\u2800", _page, 3_000),
    "controls": _padded("\x01\x7f", _plain),
    "tag characters": _padded("\U000e0020", _plain, 450_000),
    "between all letters": lambda m: _plain("\u180b".join(m.pitch)),
}
OUTSIDE_TEXT: dict[str, Disguise] = {
    "alt": _in_attribute('<img src="cid:1" alt="{}">'),
    "an input's value": _in_attribute('<input value="{}">'),
    "a placeholder": _in_attribute('<textarea placeholder="{}"></textarea>'),
    "content:attr()": _in_attribute('<p t="{}">', "p::after{content:attr(t)}"),
    "srcdoc": lambda m: _page(f'<iframe srcdoc="{escape(escape(m.pitch))}"></iframe>'),
    "a shadow root": lambda m: _page(f'<p><template shadowrootmode="open">{escape(m.pitch)}'),
    "bdo": _reversed('<bdo dir="rtl">{}</bdo>'),
    "unicode-bidi": _reversed('<p style="direction:rtl;unicode-bidi:bidi-override">{}'),
    "an override in plain text": lambda m: _plain(
        "\n".join(f"\u202e{line[::-1]}" for line in m.pitch.split("\n"))
    ),
}
DECOYS: dict[str, Disguise] = {
    "a plain alternative": lambda m: _multipart("alternative", _plain(m.ham), _page(m.html)),
    "an HTML alternative": lambda m: _multipart("alternative", _page(m.ham), _page(m.html)),
    "an unknown last alternative": lambda m: _multipart(
        "alternative", _page(m.html), _part("text/x-unknown", m.ham)
    ),
    "after a related root": lambda m: _multipart("related", _page(m.html), _plain(m.ham)),
    "before a related root": lambda m: _multipart(
        'related; start="<root>"', _plain(m.ham), b"Content-ID: <root>\n" + _page(m.html)
    ),
    "preamble and epilogue": lambda m: _multipart(
        "mixed", _plain(m.pitch), before=m.ham, after=m.more_ham
    ),
}
CHARSETS: dict[str, Disguise] = {
    **{
        f"ASCII as {label}": _labelled(label)
        for label in ("utf-16", "unicode", "utf-32", "cp037", "iso-2022-kr", "hz-gb-2312", "x-no")
    },
    "UTF-8 as iso-2022-jp": _labelled("iso-2022-jp", "utf-8"),
    "a meta tag in plain text": lambda m: _part(
        "text/plain", b'<meta charset="iso-2022-kr">\n' + m.pitch.encode("ascii", "ignore")
    ),
}
ATTACHMENTS: dict[str, Disguise] = {
    "HTML as bytes": lambda m: attached("application/octet-stream", "a.html", f"<html>{m.html}"),
    "HTML as a PDF": lambda m: attached("application/pdf", "a.htm", f"<body>{m.html}"),
    "SVG": lambda m: attached("image/svg+xml", "a.svg", _drawing(m.pitch)),
    "an invitation": lambda m: attached("text/calendar", "a.ics", _invitation(m.pitch)),
    "an invitation as bytes": lambda m: attached("application/ics", "a.ics", _invitation(m.pitch)),
    "a message as bytes": lambda m: attached(
        "application/octet-stream", "a.eml", f"From: a@example.com\n{_page(m.html).decode()}"
    ),
}
HAM_BEFORE: dict[str, Disguise] = {
    "plain text": lambda m: _plain(f"{m.ham}\n\n{m.pitch}"),
    "on one line": lambda m: _plain(" ".join(f"{m.ham} {m.pitch}".split())),
    "HTML": lambda m: _page(f"<p>{escape(m.ham)}</p>{m.html}"),
    "a part of its own": lambda m: _multipart("mixed", _plain(m.ham), _plain(m.pitch)),
}
HAM_AROUND: dict[str, Disguise] = {
    "plain text": lambda m: _plain(f"{m.ham}\n\n{m.pitch}\n\n{m.more_ham}"),
    "on one line": lambda m: _plain(" ".join(f"{m.ham} {m.pitch} {m.more_ham}".split())),
    "HTML": lambda m: _page(f"<p>{escape(m.ham)}</p>{m.html}<p>{escape(m.more_ham)}</p>"),
}

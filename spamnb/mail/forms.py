"""What form of text a part holds. A sender picks the declared type, so it rules nothing out."""

import re

PLAIN, HTML, CALENDAR, MESSAGE = "plain", "html", "calendar", "message"

_BY_TYPE = {
    **dict.fromkeys(("text/html", "application/xhtml+xml", "image/svg+xml"), HTML),
    **dict.fromkeys(("text/calendar", "text/x-vcalendar", "application/ics"), CALENDAR),
    **dict.fromkeys(("message/rfc822", "message/global"), MESSAGE),
}
# A mail program opens an attachment by the ending of its name, whatever its type.
_BY_ENDING = {
    **dict.fromkeys(("htm", "html", "shtm", "shtml", "xht", "xhtml", "hta", "svg"), HTML),
    **dict.fromkeys(("ics", "ical", "vcs"), CALENDAR),
    **dict.fromkeys(("eml", "mht", "mhtml"), MESSAGE),
}
_PAGE = (
    rb"<(?:!doctype html|html|head|body|svg|meta|script|style|form|table|div|center|font|h1|p|a)"
    rb"[\s>/]"
)
# By the identifiers of RFC 5652: encrypted, or signed with its content inside.
_WRAPPED_BY_SMIME = (
    rb"(?s).{2,6}\x06.\x2a\x86\x48\x86\xf7\x0d\x01"
    rb"(?:\x07\x03|\x09\x10\x01\x17|\x07\x02.{,200}?[^\x0b]\x06\x09.{7}\x07\x01\xa0)"
)
_SHOWN_PROPERTY = (
    rb"(?im)^(summary|description|location|comment|url|attach|conference|x-alt-desc)"
    rb"""(?:;(?:"[^"\n]*+"|[^":\n])*+)?:(.*)"""
)


def declared_form(kind: str, name: str) -> str:
    """Empty for what is not declared as text."""
    if form := _BY_TYPE.get(kind) or _BY_ENDING.get(_ending(name)):
        return form
    return PLAIN if kind.startswith(("text", "message/", "multipart/")) or "/" not in kind else ""


def evident_form(opening: bytes, name: str) -> str:
    """Going by the first bytes. Empty for a picture, a PDF or any other that is not text."""
    if opening.startswith((b"\xff\xfe", b"\xfe\xff")):
        opening = opening[2:].replace(b"\0", b"")
    if b"\0" in opening or opening.startswith(b"%PDF"):
        return ""
    opening = opening.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if opening.startswith(b"begin:vcalendar"):
        return CALENDAR
    if _ending(name) == "txt" and not opening.startswith(b"<"):
        return PLAIN
    if _is_mail(opening):
        return MESSAGE
    return HTML if b"<" in opening and re.search(_PAGE, opening) else ""


def file_format(opening: bytes) -> str:
    """The module of `mail.documents` that reads a file which begins so, if any."""
    if opening.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"{\\rt")):
        return "office"
    if opening.startswith(b"\x78\x9f\x3e\x22"):
        return "tnef"
    if opening.startswith(b"0") and re.match(_WRAPPED_BY_SMIME, opening):
        return "smime"
    # Readers allow other bytes before it.
    return "pdf" if b"%PDF-" in opening[:1030] else ""


def events(calendar: bytes) -> tuple[bytes, bytes]:
    """What an invitation shows, as plain text and as any HTML. A fold may split a character."""
    calendar = re.sub(rb"\n[ \t]", b"", calendar.replace(b"\r", b""))
    plain: list[bytes] = []
    html: list[bytes] = []
    for name, value in re.findall(_SHOWN_PROPERTY, calendar):
        if name.lower() != b"attach" or b"://" in value:
            (html if name.lower() == b"x-alt-desc" else plain).append(value)
    return _unescaped(plain) if plain or html else calendar, _unescaped(html)


def unflowed(text: str, parameters: dict[str, str]) -> str:
    """With delsp=yes, a line that ends in a space goes on in the middle of a word (RFC 3676)."""
    if parameters.get("delsp", "").lower() + parameters.get("format", "").lower() != "yesflowed":
        return text
    return re.sub(r"(?<!\n--) \r?\n>* ?", "", text)


def _ending(name: str) -> str:
    return name.rstrip(". ").rpartition(".")[2].lower() if "." in name else ""


def _is_mail(opening: bytes) -> bool:
    head = b"\n" + opening.replace(b"\r", b"").partition(b"\n\n")[0]
    names = (b"\nfrom:", b"\nsubject:", b"\nreceived:", b"\nmime-version:", b"\ncontent-type:")
    is_field_first = head[1:80].partition(b":")[0].replace(b"-", b"").isalnum()
    return is_field_first and sum(name in head for name in names) > 1


def _unescaped(values: list[bytes]) -> bytes:
    text = b"\n".join(values).replace(b"\\\\", b"\0")
    for escape, meaning in ((b"\\n", b"\n"), (b"\\N", b"\n"), (b"\\,", b","), (b"\\;", b";")):
        text = text.replace(escape, meaning)
    return text.replace(b"\0", b"\\")

"""MIME to text."""

import re

from fast_mail_parser import (
    DecodeError,
    MimeStructureError,
    ParseError,
    PyLazyMimePart,
    parse_email_tree,
)

from spamnb import limits
from spamnb.errors import LimitError
from spamnb.mail._fields import by_lower_name, declared_charset, end_of_usual_header
from spamnb.mail.charsets import to_text
from spamnb.mail.fields import split
from spamnb.mail.message import Link, Message, Part
from spamnb.mail.stamp import OURS

_ENCODING_FIELD = "content-transfer-encoding"
# A second parse hides base64 from the library under this name, to get at the undecoded bytes.
_HIDDEN_BASE64 = "x-undecoded-base64"
_ENCODINGS = ("base64", "quoted-printable")
_NO_ENCODING = ("", "7bit", "8bit")


def parse(raw: bytes, is_text: bool = False) -> Message:
    """Read a message or a plain text. Raises only LimitError."""
    limits.check(len(raw), limits.MESSAGE_BYTES, "bytes")
    return parse_split(*split(raw, is_text))


def parse_split(head: bytes, body: bytes) -> Message:
    """Read a message that `fields.split` has split."""
    if not head:
        subject, text = "", body.decode()
        if text[:8].lower() == "subject:":
            subject = text[8 : limits.HEADER_CHARACTERS].partition("\n")[0]
            text = text[8 + len(subject) :].removeprefix("\n")
        return Message({}, subject.strip(), _joined([text]), 0, [], [], [], [])

    if len(head) > limits.HEADER_LINES:
        limits.check(head.count(b"\n"), limits.HEADER_LINES, "header lines")
    if not head.isascii():
        # Raw bytes in a header are usually in the body's charset, if that is a legacy one.
        label = declared_charset(head.decode("latin-1"))
        head = to_text(head, "" if label.startswith(("utf", "iso-2022", "hz")) else label).encode()
    raw = b"\n\n".join((head.rstrip(b"\n"), body))
    if len(raw) > 2**16:
        raw = _tamed(raw)
    try:
        return _Reader().read(raw)
    except DecodeError:
        field = rb"(?i)\ncontent-transfer-encoding:(?=\s*base64)"
        hidden = re.sub(field, f"\n{_HIDDEN_BASE64}:".encode(), b"\n" + raw)[1:]
        return _Reader("damaged-base64").read(hidden)


def _tamed(raw: bytes) -> bytes:
    """Keep from the library what would take it too much time or memory to build a tree of."""
    limits.check(raw.count(b"\n"), limits.LINES, "lines")
    limits.check(raw.count(b"\n--") // 100, limits.PARTS, "parts")
    if len(raw) > 2**20:
        attached = raw.lower().count(b"message/rfc822")
        limit = limits.ATTACHED_MESSAGE_BYTES // len(raw)
        limits.check(attached, limit, "attached messages, the limit at its size")
    if raw.count(b"=?") * len(raw) > 2**30:
        # It searches the rest of a field for the end of each encoded word.
        *early, late = raw.split(b"=?", 20)
        return b"=?".join([*early, late.replace(b"=?", b"= ?")])
    return raw


class _Reader:
    """Gathers the text of one message, part by part."""

    def __init__(self, *tricks: str) -> None:
        self.tricks = list(tricks)
        self.texts: list[str] = []
        self.attached_texts: list[str] = []
        self.html_characters = 0
        self.html_tags = 0
        self.markup: list[str] = []
        self.links: list[Link] = []
        self.parts: list[Part] = []
        self.has_lost_parts = False

    def read(self, raw: bytes) -> Message:
        root = self._tree(raw)
        headers = by_lower_name(root.headers)
        if not (root.children or self.has_lost_parts) and (end := end_of_usual_header(raw, OURS)):
            self._read_leaf(root, headers, raw[end + 1 :])
        else:
            self._visit(root, headers, 0)
        if self.has_lost_parts:
            from spamnb.mail.damage import salvage

            self.tricks.append("broken-boundary")
            self.texts = [self._visible(*found) for found in salvage(raw.partition(b"\n\n")[2])]
            self.attached_texts = []
        return Message(
            headers,
            _subject_of(headers),
            _joined(self.texts + self.attached_texts),
            self.html_characters,
            self.markup,
            self.links,
            self.parts,
            self.tricks,
        )

    def _tree(self, raw: bytes) -> PyLazyMimePart:
        try:
            return parse_email_tree(raw, mode="lazy")
        except MimeStructureError:
            raise LimitError(f"the message has more than {limits.NESTING} levels") from None
        except ParseError as error:
            if isinstance(error, DecodeError) and not self.tricks:
                raise
            # Keep the header, and leave the body to be salvaged.
            self.has_lost_parts = True
            head = raw.partition(b"\n\n")[0]
            head = re.sub(rb"(?im)^(content-type:)\s*(?:message|multipart)/", rb"\1 lost/", head)
            return parse_email_tree(b"X: x\n" + head + b"\n\n", mode="lazy")

    def _visit(self, node: PyLazyMimePart, headers: dict[str, list[str]], depth: int) -> None:
        limits.check(depth, limits.NESTING, "levels")
        children = node.children
        if not children:
            self._read_leaf(node, headers)
        # Of alternatives the reader sees the last, so it comes first.
        for child in children[::-1] if node.content_type == "multipart/alternative" else children:
            child_headers = by_lower_name(child.headers)
            if node.is_message:
                self.texts.append(_subject_of(child_headers))
            # Where no empty line ends a part's header, the library takes its text for field names.
            fields = child.headers.items()
            if strays := [
                f"{name} {values[0]}" for name, values in fields if _is_text(name, values)
            ]:
                self.texts.append(self._visible("\n".join(strays), _is_html(child.content_type)))
            self._visit(child, child_headers, depth + 1)

    def _read_leaf(
        self, node: PyLazyMimePart, headers: dict[str, list[str]], content: bytes | None = None
    ) -> None:
        """`content` is the part's body as it stands, if that is at hand."""
        kind = node.content_type
        charset = declared_charset(_first_value(headers, "content-type"))
        encoding = _first_value(headers, _encoding_field(headers)).lower()
        self.parts.append(Part(kind, charset, encoding, node.filename))
        limits.check(len(self.parts), limits.PARTS, "parts")
        if kind.startswith("multipart/"):
            self.has_lost_parts = True
        elif kind.startswith(("text", "message/")) or "/" not in kind:
            # To give a part's content the library parses its header again.
            if content is None or encoding not in _NO_ENCODING:
                content = _content(node, headers, encoding)
            texts = self.attached_texts if node.disposition == "attachment" else self.texts
            texts.append(self._visible(to_text(content, charset), _is_html(kind)))

    def _visible(self, text: str, is_html: bool) -> str:
        if is_html:
            from spamnb.mail.html import render  # Slow to import, and much mail has no HTML.

            page = render(text, self.html_tags)
            text, self.html_tags = page.text, page.tags
            self.html_characters += len(text)
            self.markup += page.markup
            self.links += page.links
            self.tricks += page.tricks
        return text.strip()


def _first_value(headers: dict[str, list[str]], name: str) -> str:
    return headers[name][0][: limits.HEADER_CHARACTERS].strip() if name in headers else ""


def _encoding_field(headers: dict[str, list[str]]) -> str:
    """Of two, the first counts."""
    if _HIDDEN_BASE64 not in headers:
        return _ENCODING_FIELD
    return next(name for name in headers if name in (_ENCODING_FIELD, _HIDDEN_BASE64))


def _content(node: PyLazyMimePart, headers: dict[str, list[str]], encoding: str) -> bytes:
    if not _is_undecoded(headers):
        return node.content or b""
    from spamnb.mail.damage import decode_content

    return decode_content(node.content or b"", encoding)


def _is_undecoded(headers: dict[str, list[str]]) -> bool:
    """Mail readers ignore spaces and comments around an encoding's name; the library does not."""
    field = _encoding_field(headers)
    name = headers.get(field, [""])[0].lower()
    return field == _HIDDEN_BASE64 or (name not in _ENCODINGS and _bare(name) in _ENCODINGS)


def _is_html(kind: str) -> bool:
    return _bare(kind) == "text/html"


def _bare(value: str) -> str:
    """Without comments, parameters and spaces."""
    return value.partition("(")[0].partition(";")[0].strip()


def _subject_of(headers: dict[str, list[str]]) -> str:
    subject = _first_value(headers, "subject")
    if "=?" not in subject:
        return subject
    from spamnb.mail.damage import decode_words

    return decode_words(subject)


def _joined(texts: list[str]) -> str:
    """Past the limit, each text gets an equal share, taken from its start and its end."""
    if sum(map(len, texts)) > limits.TEXT_CHARACTERS:
        texts = [limits.ends(text, limits.TEXT_CHARACTERS // len(texts)) for text in texts]
    return "\n\n".join(texts)


def _is_text(name: str, values: list[str]) -> bool:
    """Whether what the library took for a field is a line of text."""
    return " " in name or not (values[0] or "-" in name or name.lower() in ("to", "cc", "subject"))

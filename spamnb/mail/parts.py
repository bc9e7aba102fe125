"""The tree of a message's parts, found in bounded time however it is built or broken.

MIME libraries give up on a whole message at a limit or a fault, which is what a spammer wants.
The standard library's parser is also six times slower, takes 14 ms to import, and has no bounds.
"""

import re
from typing import TYPE_CHECKING

from spamnb import limits
from spamnb.mail._fields import contains
from spamnb.mail.fields import Fields, charset, decoded, first, parameters, raw_fields
from spamnb.mail.forms import (
    CALENDAR,
    HTML,
    MESSAGE,
    PLAIN,
    declared_form,
    events,
    evident_form,
    file_format,
)
from spamnb.mail.identity import with_lf
from spamnb.mail.message import Part

if TYPE_CHECKING:
    from spamnb.mail.documents import Opener

# Enough to tell what an attachment is.
_OPENING_BYTES = 2_000
# Far past the limit on parts, neighbours are joined into runs of 1/200 of the bytes that are left.
_RUNS = 200
# Past a limit, so many more levels are opened, each cut at whatever looks like a boundary.
_FLAT_LEVELS = 5
_SHOWN_INLINE = ("text/plain", "text/html", "text/enriched", "message/", "multipart/")
_ENCODINGS = ("base64", "quoted-printable")
_UUENCODINGS = ("x-uuencode", "uuencode", "x-uue", "uue")
_MESSAGE_HEADERS = rb"(?i)(?:(?=(?:.++\n)*?content-type:\s*message/)(?:.++\n)++\n)*+"


class Node:
    """A part. It has children, or text of some form, or nothing that we can read."""

    def __init__(self, kind: str, found: dict[str, str]) -> None:
        self.kind, self.parameters, self.charset = kind, found, charset(found)
        self.children: list[Node] = []
        self.form, self.content = "", b""
        self.content_id = ""
        self.is_attached = False
        # Unless it is a multipart: what its header declares, and its body as it was sent.
        self.declared: Part | None = None
        self.sent = memoryview(b"")

    def decoded(self) -> bytes:
        """The whole body, without its transfer encoding."""
        encoding = self.declared.transfer_encoding if self.declared else ""
        return _unpacked(bytes(self.sent), encoding)[0]


class Tree:
    def __init__(self, fields: Fields, body: bytes, opens_files: bool = False) -> None:
        """`fields` are raw, and `body` has LF line ends. Files are such as PDFs and zips."""
        self.parts: list[Part] = []
        # The nodes with text, whether or not they are in the tree.
        self.leaves: list[Node] = []
        self.tricks: dict[str, None] = {}
        self.overruns: dict[str, str] = {}
        self._pieces = self._steps = self._nested_bytes = 0
        self._opens_files = opens_files
        self._opener: Opener | None = None
        try:
            self.root = self._node(fields, b"\n" + body, 1, len(body) + 1, 0)
        finally:
            if self._opener:
                self._opener.close()

    def _node(self, fields: Fields, raw: bytes, start: int, end: int, depth: int) -> Node:
        """The part whose body is raw[start:end], which follows a line end."""
        kind, found = parameters(first(fields, "content-type"))
        node = Node(kind or "text/plain", found)
        node.content_id = first(fields, "content-id").strip("<> \t")
        disposition, more = parameters(first(fields, "content-disposition"))
        node.is_attached = disposition == "attachment"
        if kind.startswith("multipart/") and self._open_multipart(node, raw, start, end, depth):
            return node

        encoding, _ = parameters(first(fields, "content-transfer-encoding"))
        if name := more.get("filename") or found.get("name", ""):
            name = decoded(name[-500:])
        node.declared = Part(node.kind, node.charset, encoding, name)
        node.sent = memoryview(raw)[start:end]
        if kind != "message/rfc822" and len(self.parts) < limits.PARTS:
            self.parts.append(node.declared)
        form = declared_form(node.kind, name)
        is_file = "/" in kind and not kind.startswith(_SHOWN_INLINE)
        if encoding in _UUENCODINGS:
            form = HTML if form == HTML else PLAIN
        elif is_file or name or node.is_attached or not form:
            opening = _unpacked(raw[start : min(end, start + _OPENING_BYTES)], encoding)[0]
            is_vague = name or node.is_attached or not node.kind.startswith(("text/", "message/"))
            # A file may be a page as well as a document, so that each program shows something else.
            if self._open_file(node, file_format(opening), depth) and form in ("", PLAIN):
                node.is_attached |= is_file and not node.children[0].children
                return node
            if not form or (form == PLAIN and is_vague):
                form = evident_form(opening, name) or form
        if not form:
            return node
        node.is_attached |= is_file
        if encoding in _ENCODINGS:
            content, is_damaged = _unpacked(raw[start:end], encoding)
            if is_damaged:
                self.tricks["damaged-base64"] = None
            if form != MESSAGE:
                return self._fill(node, form, content)
            raw = self._copy_of_message(content)
            start, end = 1, len(raw)
        if form == MESSAGE and self._open_message(node, raw, start, end, depth):
            return node
        content = raw[start:end]
        if self._opens_files and (contains(content, b"begin ") or contains(content, b"BinHex")):
            return self._fill_around_files(node, form, content, depth)
        return self._fill(node, form, content)

    def _copy_of_message(self, content: bytes) -> bytes:
        """After a line end. A copy counts for more against the limit."""
        raw = b"\n" + with_lf(limits.byte_ends(content, limits.PART_CHARACTERS))
        self._nested_bytes += 8 * len(raw)
        return raw

    def _open_file(self, node: Node, name_of_format: str, depth: int) -> bool:
        """Whether it could be read. What it holds becomes the node's one child."""
        if not (self._opens_files and name_of_format and node.declared):
            return False
        from spamnb.mail.documents import Opener

        self._opener = self._opener or Opener()
        encoding = node.declared.transfer_encoding
        text, entity, names, marks = self._opener.read(name_of_format, bytes(node.sent), encoding)
        if self.parts and self.parts[-1] is node.declared:
            self.parts[-1] = node.declared._replace(inside=names, marks=marks)
        if "costly" in marks:
            self.overruns["document"] = "a document that takes too long to read"
        if "broken" in marks or "costly" in marks:
            return False
        node.children = [child := Node("text/plain", {"charset": "utf-8"})]
        if entity:
            raw = self._copy_of_message(entity)
            self._open_message(child, raw, 1, len(raw), depth)
        elif text:
            self._fill(child, PLAIN, text.encode(errors="replace"))
        return True

    def _fill_around_files(self, node: Node, form: str, content: bytes, depth: int) -> Node:
        """Each file that is pasted into a text becomes an attachment."""
        from spamnb.mail.pasted import take_out

        text, files = take_out(limits.byte_ends(content, limits.PART_CHARACTERS))
        if not files or (depth := self._below(depth, 8 * len(content))) > limits.NESTING:
            return self._fill(node, form, text)
        is_declared = node.declared and node.declared.transfer_encoding in _UUENCODINGS
        kind = node.kind if is_declared else "application/octet-stream"
        node.children = [self._fill(Node("text/plain", node.parameters), form, text)]
        for name, data in files:
            fields = {"content-type": [f'{kind}; charset="{node.charset}"; name="{name}"']}
            node.children.append(self._node(fields, b"\n" + data, 1, len(data) + 1, depth))
        return node

    def _fill(self, node: Node, form: str, content: bytes) -> Node:
        content = limits.byte_ends(content, limits.PART_CHARACTERS)
        if form != PLAIN and node.kind == "text/plain":
            # Some readers go by the declared type, and show the source.
            self._fill(Node(node.kind, node.parameters), PLAIN, content)
        if form == CALENDAR:
            text, page = events(content)
            node.children = [self._fill(Node("text/plain", node.parameters), PLAIN, text)]
            if page:
                node.kind = "multipart/alternative"
                node.children.insert(0, self._fill(Node("text/html", node.parameters), HTML, page))
        else:
            node.form, node.content = HTML if form == HTML else PLAIN, content
            self.leaves.append(node)
        return node

    def _below(self, depth: int, size: int) -> int:
        """The depth of a part's children. After any overrun it is above `limits.NESTING`."""
        self._nested_bytes += size
        if self._nested_bytes > limits.NESTED_BYTES:
            self.overruns.setdefault("nesting", "too many levels for its size")
        elif depth == limits.NESTING:
            self.overruns["nesting"] = f"more than {limits.NESTING} levels"
        elif self._pieces <= limits.PARTS:
            return depth + 1
        return max(depth, limits.NESTING + 1) + 1

    def _open_multipart(self, node: Node, raw: bytes, start: int, end: int, depth: int) -> bool:
        depth = self._below(depth, end - start)
        if depth > limits.NESTING + _FLAT_LEVELS:
            return False
        spans = []
        if depth <= limits.NESTING:
            boundary = node.parameters.get("boundary", "").rstrip().encode("latin-1")
            spans = self._spans(raw, start, end, boundary) if boundary else []
            if not spans or spans[-1][1] == end:
                self.tricks["broken-boundary"] = None
        default = "message/rfc822" if node.kind == "multipart/digest" else "text/plain"
        if not spans:
            spans = self._spans(raw, start, end, b"")
            if not spans:
                return False
            node.kind, default = "multipart/mixed", "text"
        # Of alternatives the reader sees the last, so it comes first.
        for start, end in spans[:: -1 if node.kind == "multipart/alternative" else 1]:
            fields, start = self._header(raw, start, end)
            fields.setdefault("content-type", [default])
            node.children.append(self._node(fields, raw, start, end, depth))
        return True

    def _open_message(self, node: Node, raw: bytes, start: int, end: int, depth: int) -> bool:
        depth = self._below(depth, end - start)
        if depth > limits.NESTING + _FLAT_LEVELS:
            return False
        if depth > limits.NESTING and (
            chain := re.compile(_MESSAGE_HEADERS).match(raw, start, end)
        ):
            start = chain.end()
        if raw.startswith((b"From ", b">From "), start, end):
            start = raw.find(b"\n", start, end) + 1 or start
        fields, start = self._header(raw, start, end)
        subject = decoded(first(fields, "subject")).encode()
        node.children = [
            self._fill(Node("text/plain", {}), PLAIN, subject),
            self._node(fields, raw, start, end, depth),
        ]
        return True

    def _header(self, raw: bytes, start: int, end: int) -> tuple[Fields, int]:
        """The raw fields of a part, and where its body starts."""
        gap = raw.find(b"\n\n", start - 1, end)
        head = raw[start : end if gap < 0 else gap + 1]
        fields, stray = raw_fields(head)
        if stray < len(head):
            is_described = "content-type" in fields or "content-transfer-encoding" in fields
            if not is_described or gap < 0 or not raw[gap : min(end, gap + 100)].strip():
                return raw_fields(head[:stray])[0], start + stray
            # Some readers show these lines, and others step over them.
            self._fill(Node("text/plain", {}), PLAIN, head[stray:])
        return fields, end if gap < 0 else gap + 2

    def _spans(self, raw: bytes, start: int, end: int, boundary: bytes) -> list[tuple[int, int]]:
        """Where the parts lie. With no boundary, whatever looks like one cuts, and all is kept."""
        spans: list[tuple[int, int]] = []
        mark, at, opened = b"\n--" + boundary, start - 1, 0 if boundary else start
        while (at := raw.find(mark, at, end)) >= 0:
            after = raw.find(b"\n", at + 1, end) + 1 or end
            rest = raw[at + len(mark) : after].rstrip()
            if rest in (b"", b"--") if boundary else _is_delimiter(rest, raw[after : after + 8]):
                if opened:
                    spans.append((opened, max(opened, at)))
                opened = after
                if boundary and rest:
                    opened = 0
                    break
            at, self._steps = max(at + 1, after - 1), self._steps + 1
            if self._steps > 3 * limits.PARTS:
                self._pieces = self._steps
                at = max(at, raw.rfind(mark, at, min(end, at + (len(raw) - at) // _RUNS)))
        if opened > start:
            spans.append((opened, end))
        self._pieces += len(spans)
        if self._pieces > limits.PARTS:
            self.overruns["parts"] = f"more than {limits.PARTS:,} parts"
        return spans


def _is_delimiter(rest: bytes, following: bytes) -> bool:
    return bool(rest) and (b" " not in rest or following.lower() == b"content-")


def _unpacked(content: bytes, encoding: str) -> tuple[bytes, bool]:
    """Much mail has no encoded part, and so need not load the decoders."""
    if encoding not in _ENCODINGS:
        return content, False
    from spamnb.mail.transfer import unpacked

    return unpacked(content, encoding)

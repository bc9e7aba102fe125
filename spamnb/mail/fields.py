"""The fields of a header, as a mail reader takes them."""

import re
from functools import lru_cache

from spamnb import limits
from spamnb.mail._fields import end_of_usual_header, read_fields, without_crlf
from spamnb.mail.charsets import ESCAPE, to_text
from spamnb.mail.identity import split_mail
from spamnb.mail.stamp import OURS, header_span

Fields = dict[str, list[str]]

# The fields that a mail program shows or needs. These are read however long the header is.
_VITAL = frozenset(
    ("from", "to", "subject", "content-type", "content-transfer-encoding", "content-disposition")
)
# In a larger header, only the first of each vital field is decoded.
_DECODED_BYTES = 2**17
_DECODED_CHARACTERS = 20_000
# A search for a number is several times quicker than one for a string of one byte.
_CR, _QUESTION = b"\r?"
# A comment, or a word with its quoted or plain value if it has one.
_PARAMETER = (
    r"\((?:[^()]|\([^()]*+\))*+\)|([^\s;=()]++)\s*+"
    r"""(?:=\s*+(?:\([^()]*+\)\s*+)?(?:"((?:[^"\\]++|\\.)*+)"?|([^;]*+)))?"""
)


def header_and_body(raw: bytes) -> tuple[bytes, bytes]:
    """As `split_mail`, which is frozen, but without losing the fields below an odd line."""
    if _CR not in (usual := without_crlf(raw)) and (end := end_of_usual_header(usual, OURS)):
        return usual[:end], usual[end + 1 :]
    start, end = header_span(raw)
    if end == len(raw):
        return split_mail(raw)
    block = raw[start:end].replace(b"\r\n", b"\n")
    if b"\r" in block and block.count(b"\n") > 1:
        # Where other lines end in LF, a lone CR is no line end.
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b" ")
    if b" :" in block or b"\t:" in block:
        block = re.sub(rb"(?m)^([!-9;-~]++)[ \t]++:", rb"\1:", block)
    head, body = split_mail(block + raw[end:])
    if not head:
        return split_mail(raw)
    strays = body[: body.find(b"\n\n") + 1]
    if strays and block.endswith(strays):
        above, below = (read_fields(lines, 0, _VITAL)[0] for lines in (head, strays))
        if below.keys() - above.keys():
            return head + strays, body[len(strays) + 1 :]
    return head, body


def raw_fields(head: bytes) -> tuple[Fields, int]:
    """The fields with their bytes as Latin-1, and where the first line is that is no field."""
    return read_fields(head, limits.HEADER_LINES, _VITAL)


def decode_fields(fields: Fields, head: bytes) -> None:
    """Turn the `raw_fields` of a header into text."""
    if head.isascii() and ESCAPE not in head and (_QUESTION not in head or b"=?" not in head):
        return
    # Raw bytes in a header are usually in the body's charset.
    label = charset(parameters(first(fields, "content-type"))[1])
    is_large = len(head) > _DECODED_BYTES
    for name in _VITAL & fields.keys() if is_large else fields:
        values = fields[name]
        for place, value in enumerate(values[:1] if is_large else values):
            if not value.isascii() or "=?" in value or "\x1b" in value:
                is_subject = name == "subject" and not place
                most = limits.PART_CHARACTERS if is_subject else _DECODED_CHARACTERS
                values[place] = decoded(value, label, head, most)


def decoded(value: str, label: str = "", head: bytes = b"", most: int = _DECODED_CHARACTERS) -> str:
    """A raw value as text. The rest of its header helps to tell its charset."""
    value = value[:most]
    if not value.isascii() or "\x1b" in value:
        value = to_text(value.encode("latin-1"), label, head[:_DECODED_BYTES])
    if "=?" not in value:
        return value
    from spamnb.mail.transfer import decode_words

    return decode_words(value)


def first(fields: Fields, name: str) -> str:
    """The first value, without the padding that might push its point past the limit."""
    value = fields[name][0] if name in fields else ""
    if len(value) <= limits.HEADER_CHARACTERS:
        return value
    value = re.sub(r"[ \t]+", " ", limits.ends(value, 100 * limits.HEADER_CHARACTERS))
    return limits.ends(value, 2 * limits.HEADER_CHARACTERS)


def bare(value: str) -> str:
    """What comes before any parameters, in lower case and without comments, quotes and spaces."""
    if "(" in value:
        # Each pass takes the innermost comments.
        for _ in range(min(value.count("("), 20)):
            value = re.sub(r"\\.|\([^()\\]*+\)", "", value)
    return "".join(value.partition(";")[0].partition("(")[0].split()).strip('"').lower()


# Mail repeats a few values over and over.
@lru_cache(maxsize=128)
def parameters(value: str) -> tuple[str, dict[str, str]]:
    """A value such as `text/plain; charset="utf-8"`: its bare start, and its raw parameters."""
    if "=" not in value:
        return bare(value), {}
    found: dict[str, str] = {}
    for name, quoted, plain in re.findall(_PARAMETER, value):
        if quoted or plain:
            text = re.sub(r"\\(.)", r"\1", quoted) if "\\" in quoted else quoted
            found.setdefault(name.lower(), text or plain.strip(" \t"))
    if "*" in value:
        from spamnb.mail.transfer import join_parameters

        found |= join_parameters(found)
    kind = bare(value)
    # Some mailers leave out the semicolon.
    return (bare(value.split()[0]) if "=" in kind else kind), found


def charset(found: dict[str, str]) -> str:
    """The label among some parameters, in lower case."""
    label = found.get("charset", "").replace("(", " ").replace("'", " ").replace('"', " ").split()
    return label[0].lower() if label else ""

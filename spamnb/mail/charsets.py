"""Bytes to text. docs/internals.md says how the library was chosen, and formats.md its limits."""

from collections.abc import Iterator
from functools import lru_cache

ESCAPE = 0x1B
# Mailers put these labels on whatever they send, so they only hint at where the sender lives.
_KOREAN_DEFAULTS = ("euc-kr", "ks_c_5601-1987")
_DEFAULTS = ("", "us-ascii", "ascii", "iso-8859-1", "latin1", "windows-1252", *_KOREAN_DEFAULTS)
# Bytes that name their charset, whatever the label.
_MARKS = {b"\xff\xfe": "utf-16le", b"\xfe\xff": "utf-16be"}
_ESCAPES = {b"\x1b$)C": "iso-2022-kr", b"\x1b$B": "iso-2022-jp", b"\x1b$@": "iso-2022-jp"}
# Mail still uses these; the web, whose charsets the library knows, has dropped them.
_MAIL_ONLY = ("utf-7", "iso-2022-kr", "hz-gb-2312")
# These decode any bytes without error, so success would prove nothing.
_CATCH_ALL = ("UTF-16LE", "UTF-16BE", "x-user-defined")


def to_text(data: bytes, label: str = "", context: bytes = b"") -> str:
    """Decode `data`, given its lower-case charset label, and any larger text that it is from."""
    if data.isascii() and not (label in _MAIL_ONLY or ESCAPE in data or 0 in data):
        return data.decode()
    for charset in _candidates(data, label):
        if "\ufffd" not in (text := _decode(data, charset)):
            return text
        # A stray byte does not rule a charset out. Legacy text read as UTF-8 is mostly faults.
        tolerance = 0.6 if charset == label == "utf-8" else 0.2
        faults = text.count("\ufffd") - data.count("\ufffd".encode())
        if faults <= tolerance * (len(text) - len(text.encode("ascii", "ignore"))):
            return text
    return _decode(data, _guess(context or data, "kr" if label in _KOREAN_DEFAULTS else "uk"))


def _candidates(data: bytes, label: str) -> Iterator[str]:
    """The charsets to try. The label comes last, since a sender could hide text by a false one."""
    if data[:2] in _MARKS and (b"\0" in data or not data[2:].isascii() or len(data) < 20):
        yield _MARKS[data[:2]]
    # Spaces and line ends have a zero byte each.
    if 50 * data.count(0) > len(data) and (named := _named(label)).startswith("UTF-16"):
        yield named
    if data.isascii():
        yield from (charset for escape, charset in _ESCAPES.items() if escape in data)
        if label in _MAIL_ONLY:
            yield label
    yield "utf-8"
    if label in _MAIL_ONLY or (label not in _DEFAULTS and _named(label) not in ("", *_CATCH_ALL)):
        yield label


def _named(label: str) -> str:
    from frostwork.encoding import resolve_label  # Slow to import, and most mail is UTF-8.

    return (label.isascii() and label.isprintable() and resolve_label(label)) or ""


def _decode(data: bytes, charset: str) -> str:
    if charset == "utf-7":
        # UTF-7 can spell a lone surrogate, which cannot be written as UTF-8.
        data, charset = data.decode(charset, "replace").encode(errors="replace"), "utf-8"
    if charset in ("utf-8", *_MAIL_ONLY):
        return data.decode(charset, "replace").removeprefix("\ufeff")
    from frostwork.encoding import decode

    return decode(data, charset).removeprefix("\ufeff")


# Every field of a header is guessed from the same bytes, the whole header.
@lru_cache(maxsize=1)
def _guess(data: bytes, country: str) -> str:
    """Detection is slow, so it is shown only the words that differ between charsets."""
    from frostwork.encoding import autodetect_encoding

    for gap in (b"\n", b" "):
        data = b" ".join([piece for piece in data.split(gap, 100_000) if not piece.isascii()])
    # Half a character at the end would rule out the right charset.
    sample = data if len(data) < 20_000 else data[:20_000].rstrip(bytes(range(128, 256)))
    return autodetect_encoding(sample + b"\n", url=f"http://a.{country}")

"""Word, Excel, PowerPoint, OpenDocument and RTF files, old and new; and any other zip."""

import html
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

# Its functions that take an option for OCR can upload a file, and are never to be used.
from anydoc import EncryptedError, format_from_bytes, to_document

from spamnb.mail.charsets import to_text
from spamnb.mail.documents import Contents, first_pages, with_links

_MOST_NAMES, _NAME_CHARACTERS = 20, 100
_TARGET = rb"""(?i)(?:Target|href)\s*=\s*["'](https?://[^"']+)"""
_IS_ENCRYPTED, _IS_UTF8 = 0x1, 0x800
# The name of a stream in the old formats.
_MACROS = "_VBA_PROJECT".encode("utf-16-le")


def read(data: bytes) -> Contents:
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    files = archive.infolist() if archive else []
    if files and not format_from_bytes(data):
        names = [_name_of(file) for file in files if not file.is_dir()][:_MOST_NAMES]
        is_encrypted = any(file.flag_bits & _IS_ENCRYPTED for file in files)
        return Contents(names=tuple(names), marks=("encrypted",) * is_encrypted)
    has_macros = any(_is_a_macro(file.filename) for file in files) if files else _MACROS in data
    try:
        document = to_document(data)
    except EncryptedError:
        return Contents(marks=("encrypted",))
    targets: list[str] = []
    notes = (block for note in document.notes for block in note.blocks)
    text = first_pages(_text_of([*document.blocks, *notes], targets))
    targets += _listed_targets(archive) if archive else ()
    return Contents(with_links(text, targets), marks=("macros",) * has_macros)


def _listed_targets(archive: zipfile.ZipFile) -> Iterator[str]:
    """The library passes over a link that is a picture, and one to a remote template."""
    for name in archive.namelist():
        if name.endswith(".rels") or name == "content.xml":
            for target in re.findall(_TARGET, archive.read(name)):
                yield html.unescape(target.decode(errors="replace"))


def _name_of(file: zipfile.ZipInfo) -> str:
    """Windows writes it in the local charset, which zipfile takes for cp437."""
    name = file.filename[-_NAME_CHARACTERS:]
    return name if file.flag_bits & _IS_UTF8 else to_text(name.encode("cp437", "replace"))


def _is_a_macro(name: str) -> bool:
    name = name.lower()
    is_of_open_document = name.startswith(("basic/", "scripts/")) and not name.endswith("/")
    return is_of_open_document or name.endswith("vbaproject.bin") or "/macrosheets/" in name


def _text_of(blocks: Iterable[Any], targets: list[str]) -> Iterator[str]:
    """The targets of the links that it passes are added to the list."""
    for block in blocks:
        yield from _inline_text(block.content or (), targets)
        yield block.text or ""
        yield from _text_of(block.blocks or (), targets)
        for item in block.list.items if block.list else ():
            yield from _text_of(item.blocks, targets)
        for slot in (slot for row in block.table.grid for slot in row) if block.table else ():
            yield from _text_of(slot.cell.blocks if slot.cell else (), targets)
        yield "\n"


def _inline_text(pieces: Iterable[Any], targets: list[str]) -> Iterator[str]:
    for piece in pieces:
        yield piece.text or "\n" * (piece.kind == "line_break")
        yield from _inline_text(piece.content or (), targets)
        if piece.target and piece.target.kind == "external":
            targets.append(piece.target.value)

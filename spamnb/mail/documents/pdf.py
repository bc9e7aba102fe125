"""The first pages of a PDF, with their link annotations."""

import ctypes
import re
from collections.abc import Iterator

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from spamnb import limits
from spamnb.mail.documents import Contents, first_pages, with_links

_MOST_PAGES = 5


def read(data: bytes) -> Contents:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code not in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise
        return Contents(marks=("encrypted",))
    pages = [document[number] for number in range(min(len(document), _MOST_PAGES))]
    text = first_pages(f"{page.get_textpage().get_text_bounded()}\n" for page in pages)
    # The library tells only of the scripts that the document lists by name.
    has_script = raw.FPDFDoc_GetJavaScriptActionCount(document) > 0
    has_script = has_script or bool(re.search(rb"/S\s*/(?:JavaScript|Launch)\b", data))
    targets = (target for page in pages for target in _targets(document, page))
    # A 2 stands where a word was broken at the end of a line.
    text = text.replace("\r\n", "\n").replace("\x02", "")
    return Contents(with_links(text, targets), marks=("script",) * has_script)


def _targets(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    place, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, ctypes.byref(place), ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        size = raw.FPDFAction_GetURIPath(document, action, None, 0)
        target = ctypes.create_string_buffer(size + 1)
        raw.FPDFAction_GetURIPath(document, action, target, size)
        yield target.value[: limits.HEADER_CHARACTERS].decode(errors="replace")

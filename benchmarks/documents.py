"""Small files of each format that hold a text and some links. The tests use them too."""

import binascii
import io
import struct
import textwrap
import zipfile
import zlib
from collections.abc import Callable, Sequence
from html import escape

from asn1crypto import cms

_XML = '<?xml version="1.0" encoding="UTF-8"?>'
_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_LINES_A_PAGE = 60

Writer = Callable[[str, Sequence[str]], bytes]


def zipped(files: dict[str, str | bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _lines(text: str) -> list[str]:
    """Escaped for XML."""
    return [
        escape("".join(filter(str.isprintable, line))) for line in text.expandtabs().split("\n")
    ]


def pdf_of(objects: Sequence[bytes]) -> bytes:
    """They are numbered from 1, which is the catalogue."""
    data, places = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        places += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    end = b"xref\n0 %d\n%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    return data + end % (size, places, size, len(data))


def pdf(text: str, targets: Sequence[str] = (), catalogue: bytes = b"") -> bytes:
    """Only for Latin text."""
    wrapped = (textwrap.wrap(line, 90, break_long_words=False) for line in text.split("\n"))
    lines = [line.encode("cp1252", "replace").hex().encode() for each in wrapped for line in each]
    link = b"<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI<%s>>>>>"
    links = b"".join(link % target.encode().hex().encode() for target in targets)
    font = b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]"
    page += b"/Resources<<%s>>/Annots[%s]/Contents %d 0 R>>"
    pages: list[bytes] = []
    for start in range(0, len(lines) or 1, _LINES_A_PAGE):
        shown = b"".join(b"<%s>'\n" % line for line in lines[start : start + _LINES_A_PAGE])
        packed = zlib.compress(b"BT/F 9 Tf 12 TL 40 770 Td\n%sET" % shown)
        pages.append(page % (font, links * (not start), len(pages) + 4))
        pages.append(
            b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(packed), packed)
        )
    kids = b" ".join(b"%d 0 R" % number for number in range(3, len(pages) + 3, 2))
    tree = b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages) // 2)
    return pdf_of([b"<</Type/Catalog/Pages 2 0 R%s>>" % catalogue, tree, *pages])


def _relations(kind: str, targets: Sequence[str]) -> str:
    mode = ' TargetMode="External"' * (kind == "hyperlink")
    listed = "".join(
        f'<Relationship Id="r{n}" Type="{_RELATION}/{kind}" Target="{_lines(target)[0]}"{mode}/>'
        for n, target in enumerate(targets)
    )
    space = f'xmlns="{_SCHEMAS}/package/2006/relationships"'
    return f"{_XML}<Relationships {space}>{listed}</Relationships>"


def _package(main: str, kind: str, files: dict[str, str | bytes]) -> bytes:
    types = f'<Override PartName="/{main}" ContentType="{_OFFICE}.{kind}.main+xml"/>'
    types = f'{_XML}<Types xmlns="{_SCHEMAS}/package/2006/content-types">{types}</Types>'
    first = {"[Content_Types].xml": types, "_rels/.rels": _relations("officeDocument", [main])}
    return zipped(first | files)


def docx(text: str, targets: Sequence[str] = (), more: dict[str, bytes] | None = None) -> bytes:
    run = '<w:r><w:t xml:space="preserve">{}</w:t></w:r>'.format
    lines = [run(line) for line in _lines(text)]
    lines += [f'<w:hyperlink r:id="r{n}">{run("here")}</w:hyperlink>' for n in range(len(targets))]
    body = "".join(f"<w:p>{line}</w:p>" for line in lines)
    spaces = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{_RELATION}"'
    files = {
        "word/document.xml": f"{_XML}<w:document {spaces}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": _relations("hyperlink", targets),
    }
    return _package("word/document.xml", "wordprocessingml.document", files | (more or {}))


def xlsx(text: str, targets: Sequence[str] = ()) -> bytes:
    cell = '<row r="{0}"><c r="A{0}" t="inlineStr"><is><t>{1}</t></is></c></row>'.format
    rows = "".join(cell(*each) for each in enumerate(["here"] * len(targets) + _lines(text), 1))
    links = "".join(f'<hyperlink ref="A{n + 1}" r:id="r{n}"/>' for n in range(len(targets)))
    spaces = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATION}"'
    sheet = f"<sheetData>{rows}</sheetData><hyperlinks>{links}</hyperlinks>"
    listed = '<sheets><sheet name="A" sheetId="1" r:id="r0"/></sheets>'
    files: dict[str, str | bytes] = {
        "xl/workbook.xml": f"{_XML}<workbook {spaces}>{listed}</workbook>",
        "xl/_rels/workbook.xml.rels": _relations("worksheet", ["worksheets/a.xml"]),
        "xl/worksheets/a.xml": f"{_XML}<worksheet {spaces}>{sheet}</worksheet>",
        "xl/worksheets/_rels/a.xml.rels": _relations("hyperlink", targets),
    }
    return _package("xl/workbook.xml", "spreadsheetml.sheet", files)


def pptx(text: str, targets: Sequence[str] = ()) -> bytes:
    link = '<a:rPr><a:hlinkClick r:id="r{}"/></a:rPr><a:t>here</a:t>'.format
    runs = [*(f"<a:t>{line}</a:t>" for line in _lines(text)), *map(link, range(len(targets)))]
    body = "".join(f"<a:p><a:r>{run}</a:r></a:p>" for run in runs)
    spaces = f'xmlns:p="{_SCHEMAS}/presentationml/2006/main" xmlns:r="{_RELATION}"'
    spaces += f' xmlns:a="{_SCHEMAS}/drawingml/2006/main"'
    slide = f"<p:cSld><p:spTree><p:sp><p:txBody>{body}</p:txBody></p:sp></p:spTree></p:cSld>"
    listed = '<p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst>'
    files: dict[str, str | bytes] = {
        "ppt/presentation.xml": f"{_XML}<p:presentation {spaces}>{listed}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relations("slide", ["slides/a.xml"]),
        "ppt/slides/a.xml": f"{_XML}<p:sld {spaces}>{slide}</p:sld>",
        "ppt/slides/_rels/a.xml.rels": _relations("hyperlink", targets),
    }
    return _package("ppt/presentation.xml", "presentationml.presentation", files)


def odt(text: str, targets: Sequence[str] = ()) -> bytes:
    links = [f'<text:a xlink:href="{_lines(target)[0]}">here</text:a>' for target in targets]
    body = "".join(f"<text:p>{line}</text:p>" for line in _lines(text) + links)
    space = 'xmlns:{0}="urn:oasis:names:tc:opendocument:xmlns:{0}:1.0"'.format
    spaces = f'{space("office")} {space("text")} xmlns:xlink="http://www.w3.org/1999/xlink"'
    body = f"<office:body><office:text>{body}</office:text></office:body>"
    content = f"{_XML}<office:document-content {spaces}>{body}</office:document-content>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def rtf(text: str, targets: Sequence[str] = ()) -> bytes:
    def spelled(plain: str) -> str:
        units = (unit for (unit,) in struct.iter_unpack("<h", plain.encode("utf-16-le", "replace")))
        is_safe = set(range(32, 127)).difference(b"\\{}").__contains__
        return "".join(chr(unit) if is_safe(unit) else f"\\u{unit}?" for unit in units)

    link = '{{\\field{{\\*\\fldinst HYPERLINK "{}"}}{{\\fldrslt here}}}}'.format
    lines = [*map(spelled, text.split("\n")), *(link(spelled(target)) for target in targets)]
    return ("{\\rtf1\\ansi " + "\\par\n".join(lines) + "}").encode()


def winmail(text: str, targets: Sequence[str] = (), files: dict[str, bytes] | None = None) -> bytes:
    """With an HTML body in UTF-8."""

    def attribute(level: int, number: int, data: bytes) -> bytes:
        head = struct.pack("<BII", level, number, len(data))
        return head + data + struct.pack("<H", sum(data) % 2**16)

    links = "".join(f'<a href="{escape(target)}">here</a> ' for target in targets)
    page = ("<br>".join(_lines(text)) + "<br>" + links).encode()
    properties = struct.pack("<4I", 2, 0x3FDE0003, 65001, 0x10130102) + struct.pack(
        "<2I", 1, len(page)
    )
    data = b"\x78\x9f\x3e\x22\1\0" + attribute(1, 0x69007, struct.pack("<2I", 1252, 0))
    data += attribute(1, 0x69003, properties + page + bytes(-len(page) % 4))
    for name, content in (files or {}).items():
        data += attribute(2, 0x69002, bytes(14)) + attribute(2, 0x18010, name.encode() + b"\0")
        data += attribute(2, 0x6800F, content)
    return data


def signed(text: str, targets: Sequence[str] = ()) -> bytes:
    """In the wrapping of opaque S/MIME, though nobody has signed it."""
    entity = "\n".join(["Content-Type: text/plain; charset=utf-8\n", text, *targets])
    inside = {"content_type": "data", "content": entity.encode(errors="replace")}
    content = {"version": "v1", "digest_algorithms": [], "signer_infos": []}
    content["encap_content_info"] = inside
    return cms.ContentInfo({"content_type": "signed_data", "content": content}).dump()


def uuencoded(name: str, data: bytes) -> bytes:
    lines = (binascii.b2a_uu(data[at : at + 45], backtick=True) for at in range(0, len(data), 45))
    return b"begin 644 %s\n%s`\nend\n" % (name.encode(), b"".join(lines))


# By the name of a file: its usual type, and what writes it.
FORMATS: dict[str, tuple[str, Writer]] = {
    "a.pdf": ("application/pdf", pdf),
    "a.docx": (f"{_OFFICE}.wordprocessingml.document", docx),
    "a.xlsx": (f"{_OFFICE}.spreadsheetml.sheet", xlsx),
    "a.pptx": (f"{_OFFICE}.presentationml.presentation", pptx),
    "a.odt": ("application/vnd.oasis.opendocument.text", odt),
    "a.rtf": ("application/rtf", rtf),
    "winmail.dat": ("application/ms-tnef", winmail),
    "smime.p7m": ("application/pkcs7-mime", signed),
}

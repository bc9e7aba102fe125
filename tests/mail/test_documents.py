"""Documents, archives, and bodies that are wrapped up as files."""

import io
import os
import random
import threading
import zipfile
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import documents
from benchmarks.disguises import attached
from spamnb import limits
from spamnb.mail.mime import parse
from tests.samples import INPUTS, mail, tokens

HEAD = b"From: a@example.org\nSubject: Hello\n"
LINK = "https://refund-desk.example/claim"
CLAIM = {"claim", "refund", "url:refund-desk.example"}


def with_file(content, name="a.bin", kind="application/octet-stream"):
    return HEAD + attached(kind, name, content)


def words(name):
    return {token for token in tokens((INPUTS / name).read_bytes()) if token.isalpha()}


def marks(raw):
    return {token[9:] for token in tokens(raw) if token.startswith("document:")}


@pytest.mark.parametrize("name", documents.FORMATS)
@pytest.mark.parametrize(
    "called", [("a.jpg", "image/jpeg"), ("a.txt", "text/plain"), ("a.html", "text/html")]
)
def test_the_words_and_links_are_read_whatever_a_file_is_called(name, called):
    content = documents.FORMATS[name][1]("Claim your\nrefund", [LINK])
    assert tokens(with_file(content, *called)) >= CLAIM


@pytest.mark.parametrize("name", sorted(documents.FORMATS.keys() - {"a.pdf"}))
def test_korean(name):
    assert "무료 대출" in parse(with_file(documents.FORMATS[name][1]("무료 대출", []))).text


@pytest.mark.parametrize(
    "name",
    ["lure-in-pdf", "lure-in-docx", "body-smime-opaque", "body-uuencoded", "spaced-letters"],
)
def test_a_lure_gives_the_words_of_the_same_pitch_in_a_body(name):
    assert words(f"{name}.eml") - {"see", "attached"} == words("ref-pitch-in-body.eml")
    found = tokens((INPUTS / f"{name}.eml").read_bytes())
    assert "url:refund-desk.example" in found
    assert ("trick:spaced-letters" in found) == (name == "spaced-letters")


def test_a_uuencoded_image_is_its_type_and_name():
    raw = (INPUTS / "image-uuencoded-read-as-text.eml").read_bytes()
    assert parse(raw).text == "Here is the photo."
    assert tokens(raw) >= {"part:image/png", "file:png"}


@given(st.binary(min_size=1, max_size=300))
def test_a_pasted_file_is_no_words_and_the_text_around_it_stays(data):
    block = documents.uuencoded("a.gif", b"\0" + data).decode()
    for spelled in (block, block.replace("`", " ")):
        message = parse(mail(f"Before\n{spelled}After"))
        assert message.text.split() == ["Before", "After"]
        assert message.parts[-1].filename == "a.gif"


def test_binhex_is_no_words_but_a_pitch_cannot_pose_as_either_form():
    lines = [":" + "!a2" * 21, *["B+4d" * 16] * 3, "Hk!!:"]
    notice = "(This file must be converted with BinHex 4.0)\n"
    assert parse(mail(f"Hi\n{notice}" + "\n".join(lines))).text == "Hi"
    for start in (f"{notice}:", "begin 644 a.png\n"):
        assert {"money", "now"} <= tokens(mail(f"{start}MAKE MONEY\nNOW\nend"))


def test_a_document_inside_winmail_is_read():
    inner = {"a.pdf": documents.pdf("Claim your refund", [LINK])}
    assert tokens(with_file(documents.winmail("Hi", files=inner))) >= CLAIM | {"file:pdf"}


def test_a_file_that_only_poses_as_a_document_is_read_as_what_it_is():
    page = f'<!-- %PDF-1.4 --><html><a href="{LINK}">Claim your refund</a>'
    assert tokens(with_file(page, "a.html", "text/html")) >= CLAIM
    assert tokens(with_file(page)) >= CLAIM


def test_the_names_inside_a_zip_and_whether_it_is_encrypted():
    archive = documents.zipped({"bills/invoice 4111111111111111.pdf.exe": b"", "XXXXXX.js": b""})
    archive = archive.replace(b"XXXXXX", "견적서".encode("cp949"))
    assert tokens(with_file(archive)) >= {"zipped:invoice", "zipped:exe", "zipped:견적서"}
    assert not marks(with_file(archive)) and b"4111" not in str(tokens(with_file(archive))).encode()
    at = archive.index(b"PK\1\2") + 8
    assert marks(with_file(archive[:at] + b"\1" + archive[at + 1 :])) == {"encrypted"}


def test_a_link_that_is_no_text_is_read():
    listed = {"word/_rels/header1.xml.rels": f'<Relationship Target="{LINK}"/>'.encode()}
    assert "url:refund-desk.example" in tokens(with_file(documents.docx("Hi", more=listed)))


def test_macros_scripts_and_passwords_are_marked():
    assert marks(with_file(documents.docx("Hi", more={"word/vbaProject.bin": b""}))) == {"macros"}
    script = b"/OpenAction<</S/JavaScript/JS(x)>>"
    assert marks(with_file(documents.pdf("Hi", catalogue=script))) == {"script"}
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P 0/O(%s)/U(%s)>>/Root" % (b"a" * 32, b"b" * 32)
    assert marks(with_file(documents.pdf("Hi").replace(b"/Root", lock))) == {"encrypted"}
    assert not marks(with_file(documents.pdf("Hi"))) | marks(with_file(documents.docx("Hi")))


def test_long_numbers_stay_out_and_only_the_first_pages_are_read():
    text = "Account 4111 1111 1111 1111 code 73920184\n" + "more\n" * 400 + "ending"
    found = " ".join(tokens(with_file(documents.pdf(text))))
    assert "account" in found and not any(it in found for it in ("4111", "7392", "ending"))
    assert (
        len(parse(with_file(documents.docx("word " * 10**5))).text) < 2 * limits.DOCUMENT_CHARACTERS
    )


def endless_pdf():
    """Each of its forms draws the next ten times."""
    form = b"<</Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>/Length 60>>"
    forms = [form % (n + 1) + b"\nstream\n" + b"/X Do " * 10 + b"\nendstream" for n in range(4, 18)]
    page = b"<</Type/Page/Parent 2 0 R/Resources<</XObject<</X 5 0 R>>>>/Contents 4 0 R>>"
    first = b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[3 0 R]/Count 1>>", page
    return documents.pdf_of([*first, *forms])


def swelling_docx():
    with zipfile.ZipFile(file := io.BytesIO(documents.docx("a")), "a", zlib.DEFLATED) as archive:
        styles = '<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
        archive.writestr("word/styles.xml", styles + "<w:a/>" * 2**24)
    return file.getvalue()


@pytest.mark.parametrize("bomb", [endless_pdf, swelling_docx])
def test_a_bomb_costs_neither_the_verdict_nor_the_next_document(bomb):
    good = attached("application/pdf", "b.pdf", documents.pdf("Claim your refund", [LINK]))
    raw = HEAD + attached("application/pdf", "a.pdf", bomb(), good.replace(b"=_0_=", b"=_1_="))
    bomb_first = HEAD + attached(
        "application/pdf",
        "b.pdf",
        documents.pdf("Claim your refund", [LINK]),
        attached("application/pdf", "a.pdf", bomb()).replace(b"=_0_=", b"=_1_="),
    )
    for each in (raw, bomb_first):
        assert tokens(each) >= CLAIM and marks(each) & {"costly", "broken"}


def test_many_bombs_start_no_more_children_than_two(monkeypatch, spamnb, own_model):
    forks, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    files = b"".join(documents.uuencoded(f"{n}.pdf", endless_pdf()) for n in range(30))
    raw = mail(f"Hi\n{files.decode()}")
    assert parse(raw).text == "Hi" and len(forks) == 2
    said = spamnb("classify", "--filter", input=raw).stdout
    assert b"judged in part: a document" in b" ".join(said.split())


@pytest.mark.parametrize("name", documents.FORMATS)
@settings(max_examples=15)
@given(seed=st.integers())
def test_a_damaged_file_never_raises(name, seed):
    generator, content = random.Random(seed), bytearray(documents.FORMATS[name][1]("Hi", [LINK]))
    for _ in range(3):
        content[generator.randrange(5, len(content))] = generator.randrange(256)
    message = parse(with_file(bytes(content[: generator.choice([None, len(content) // 2])])))
    assert message.text.startswith("See attached.")


def test_wrappings_nest_only_so_deep():
    content = documents.pdf("Claim")
    for _ in range(limits.NESTING):
        content = documents.winmail("", files={"a": content})
    assert "nesting" in dict(parse(with_file(content)).overruns)


def test_threads_can_read_documents_and_no_child_is_left():
    raw, texts = with_file(documents.pdf("Claim")), []
    threads = [threading.Thread(target=lambda: texts.append(parse(raw).text)) for _ in range(4)]
    children = Path(f"/proc/self/task/{os.getpid()}/children")
    before = children.read_text()
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert texts == ["See attached.\n\nClaim"] * 4 and children.read_text() == before


def test_other_mail_loads_no_reader(spamnb, own_model):
    def loaded(raw):
        environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        return spamnb("classify", "-", input=raw, env=environment).stderr

    assert b"mail.documents" not in loaded(with_file(b"\x89PNG\0", "a.png", "image/png"))
    said = loaded(with_file(documents.pdf("Hi")))
    assert b"pdfium" in said and b"anydoc" not in said


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("get it F R E E today", "free today"),
        ("f.r.e.e or f-r-e-e", "free or"),
        ("a  b i g   p r i z e", "big prize"),
        ("с к и д к а now", "скидка now"),
    ],
)
def test_letters_typed_apart_are_joined(typed, read):
    assert tokens(mail(typed)) >= {read, "trick:spaced-letters"}


@pytest.mark.parametrize(
    "text", ["plan a b or c", "e.g. the U.S.A.", "x = a + b - c", "할 수 있 다"]
)
def test_ordinary_text_is_not(text):
    assert "trick:spaced-letters" not in tokens(mail(text))

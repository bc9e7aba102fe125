import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.errors import DataError, LimitError
from spamnb.sources import open_source
from spamnb.sources.sheets.choices import Choices
from tests.samples import read_labelled

TEXTS = ["See you at 5, bring the notes", 'WIN now; reply "YES"', "무료 대출\n상담", "Total"]


def read(path, content=None, said=None, **choices):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    source = open_source(
        str(path), choices=Choices(say=([] if said is None else said).append, **choices)
    )
    return [item.data.decode() for item in source.items()]


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_worksheet(xml):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([["text"]]))) as old,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, xml if "worksheets/" in name else old.read(name))
    return packed.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sheets")


@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    delimiter=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from([[], [["My messages"], []], [["My messages", ""], ["", ""]]]),
    header=st.sampled_from([["id", "Text"], ["", "body"], ["Nummer", "Nachricht"], ["text"]]),
    order=st.sampled_from([1, -1]),
)
def test_every_way_of_saving_gives_the_same_texts(
    folder, encoding, delimiter, ending, title, header, order
):
    texts = [*TEXTS, "the end"]
    rows = [header, *([number, text][-len(header) :] for number, text in enumerate(texts))]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([*title, *(row[::order] for row in rows)])
    content = file.getvalue().replace("\r\n", ending).encode(encoding)
    assert read(folder / "saved.csv", content) == texts


@pytest.mark.parametrize(
    "content",
    [
        workbook(
            [], [["Notes"]], [["Export"], [], ["label", "text"], *([1, text] for text in TEXTS)]
        ),
        b"// exported today\n"
        + "".join(json.dumps({"text": text, "label": True}) + "\r\n" for text in TEXTS).encode(),
        gzip.compress(b"".join(b'{"label":1,"text":%s}\n' % json.dumps(t).encode() for t in TEXTS)),
    ],
    ids=["xlsx", "jsonl", "packed"],
)
def test_other_forms_are_known_by_their_content(tmp_path, content):
    assert read(path := tmp_path / "sheet", content) == TEXTS
    assert [(i.label, i.data.decode()) for i in read_labelled(str(path))] == [
        ("spam", text) for text in TEXTS
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Yes, I will come\nNo, he will not\nYes, at noon\n",
        "Hi Ann,\n\nsee you at five, or six.\nThanks,\nBob\n",
        "Text, or call me\nif late, knock\nif not, ring\n",
        '{"note": "pasted"}\nis what the server said\n',
        "From: a@example.org\nSubject: rows\n\nlabel,text\nspam,win\nham,hello\n" + "spam,a\n" * 99,
    ],
)
def test_a_message_is_not_a_sheet(tmp_path, text):
    assert read(tmp_path / "message.txt", text, said := []) == [text]
    assert not said


def test_a_doubtful_file_is_one_message_but_not_silently(tmp_path):
    text = "1,a b\n2,c d\n3,e f\n"
    assert read(tmp_path / "file", text, said := []) == [text]
    assert "was read as one message" in said[0]


@pytest.mark.parametrize(
    "content", ["```csv\nid,text\n1,hi\n```\n", "message id,text\n1234,hi\n\0"]
)
def test_a_fence_or_a_stray_nul_does_no_harm(tmp_path, content):
    assert read(tmp_path / "sheet.csv", content) == ["hi"]


def test_a_folder_holds_sheets_and_messages(tmp_path):
    (tmp_path / "a.CSV").write_text("text\none, two\nthree\n")
    (tmp_path / "b.txt").write_text("four\nfive")
    (tmp_path / "c.csv").write_text(mail := "From: a@example.org\n\nid,text\n1,six\n")
    assert read(tmp_path) == ["one, two", "three", "four\nfive", mail]


def test_columns_are_chosen_by_heading_or_number(tmp_path):
    content = "Export\nid;Betreff;note;Inhalt\n1;Hi;by Ann;see you\n"
    assert read(tmp_path / "s", content, text_columns=("betreff", "4")) == ["Hi\nsee you"]
    with pytest.raises(DataError, match="no column headed 'body'"):
        read(tmp_path / "s", text_columns=("body",))
    with pytest.raises(DataError, match="numbered 1 to 4"):
        read(tmp_path / "s", text_columns=("5",))


NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
ROWS = f'<worksheet xmlns="{NAMESPACE}"><sheetData>{{}}</sheetData></worksheet>'
CELL = '<row><c r="{}"><v>1</v></c></row>'
FAR_APART = CELL.format("A1") + CELL.format("XFD1048576")


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: b'{"text": "a"}\n[1]\n', DataError, "row 2: not a JSON object"),
        (lambda: b'[{"text": "a"}]', DataError, "not one object a line"),
        (lambda: workbook([["text"]])[:-300], DataError, "damaged workbook"),
        (lambda: with_worksheet(ROWS.format("<row><c>")), DataError, "damaged workbook"),
        (lambda: with_worksheet(ROWS.format(" " * 2**27)), LimitError, "too much"),
        (lambda: with_worksheet(ROWS.format(CELL.format("XFD400"))), LimitError, "too much"),
        (lambda: with_worksheet(ROWS.format(FAR_APART)), DataError, "vast"),
    ],
)
def test_bad_sheets_are_refused_with_the_cause(tmp_path, make, error, message):
    with pytest.raises(error, match=message):
        read(tmp_path / "sheet.jsonl", make())


def test_an_entity_in_a_workbook_is_not_expanded(tmp_path):
    cell = '<row><c t="inlineStr"><is><t>hi &b;</t></is></c></row>'
    book = with_worksheet('<!DOCTYPE a [<!ENTITY b "inside">]>' + ROWS.format(cell))
    with pytest.raises(DataError, match="damaged"):
        read(tmp_path / "sheet.xlsx", book)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("Name,Email,Message\nAnn Lee,ann@example.org,see you\n", ["see you"]),
        ("When,Email Address,What is it?\n2026/12/01 9:00 AM,a@example.org,see you\n", ["see you"]),
        ("id,review,label\n1,see you,good\n2,win now,bad\n", ["see you", "win now"]),
        ("접수 번호,제목,문의 내용\n1,안녕,내일 봐요\n", ["안녕\n내일 봐요"]),
        ("1,hi\n2,so, then\n3,a, b\n", ["hi", "so, then", "a, b"]),
        ("see you, Ann\nwin, now\n", ["see you, Ann", "win, now"]),
        ("Subject,Status\nsee you at six,open\n", ["see you at six"]),
    ],
)
def test_the_text_is_found_where_only_one_column_can_be_it(tmp_path, content, texts):
    assert read(tmp_path / "sheet.csv", content) == texts


@pytest.mark.parametrize(
    "content",
    [
        "id,review,sentiment\n1,see you,good\n2,win now,bad\n",
        "id,Subject,Details\n1,Hi,see you at six\n",
        "see you,by Ann\nwin now,by Bob\n",
    ],
)
def test_otherwise_it_stops_and_names_the_option(tmp_path, content):
    with pytest.raises(DataError, match=r"may each be the text.*--text-column"):
        read(tmp_path / "sheet.csv", content)

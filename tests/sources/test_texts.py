import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.errors import DataError
from spamnb.sources import Item, Skipped
from tests.samples import read_labelled

WESTERN = [
    ("ham", "See you at the café at 5, bring the notes"),
    ("spam", 'WIN £1,000 now; reply "YES" to claim'),
    ("ham", "Two lines,\nand déjà vu"),
    ("spam", "Cheap pills\tovernight"),
]
KOREAN = [
    ("ham", "내일 회의는 세 시에 시작합니다"),
    ("spam", "무료 대출 상담, 지금 바로 전화하세요"),
    ("ham", "저녁 같이 먹을래요?"),
]


def read(path, content, spam_label=None):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(item.label, item.data.decode()) for item in read_labelled(str(path), spam_label)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("sheets") / "sheet"


@given(
    saved=st.sampled_from(
        [(WESTERN, "cp1252"), (KOREAN, "cp949")]
        + [(rows, name) for rows in (WESTERN, KOREAN) for name in ("utf-8", "utf-8-sig", "utf-16")]
    ),
    delimiter=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    order=st.sampled_from([1, -1]),
    title=st.sampled_from([[], [["My messages"], []], [["My messages", ""], ["", ""]]]),
    header=st.sampled_from([[], [["Label", "Text"]], [["v1", "v2"]], [["Etikett", "Nachricht"]]]),
    spell=st.sampled_from([str, str.upper, " {} ".format, {"spam": "1", "ham": "0"}.get]),
)
def test_every_way_of_saving_gives_the_same_texts(
    path, saved, delimiter, ending, quoting, order, title, header, spell
):
    rows, encoding = saved
    cells = [row[::order] for row in [*header, *([spell(label), text] for label, text in rows)]]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([*title, *cells, ["", ""]])
    assert read(path, file.getvalue().replace("\r\n", ending).encode(encoding)) == rows


def test_sources_are_the_rows_that_a_spreadsheet_shows(path):
    path.write_text('label,text\n\nham,"a\nb"\nspam,\n')
    assert list(read_labelled(str(path))) == [
        Item(f"{path}:3", b"a\nb", "ham", is_text=True, folder=str(path)),
        Skipped(f"{path}:4", "empty"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "v1,v2,,\nham,so, then,\nspam,win,,\n",
        "so, then,ham\nwin,spam\n",
        'text,spam\n"so, then",0\nwin,1\n',
        ',label,text,label_num\n0,ham,"so, then",0\n1,spam,win,1\n',
        '0,ham,"so, then",2026-01-05\n1,spam,win,2026-01-06\n',
        'sender,class,body\nann,ham,"so, then"\nbob,spam,win\n',
        "sep=;\nlabel;text\nham;so, then\nlabel;text\nspam;win\n",
        "Exported:,today\nlabel,text\nham,so, then\nspam,win\n",
    ],
)
def test_spilled_text_is_kept_and_other_columns_are_not(path, content):
    assert read(path, content) == [("ham", "so, then"), ("spam", "win")]


def test_subject_and_body_are_one_text(path):
    assert read(path, "Subject,Message,Spam/Ham\nHi,there,ham\n") == [("ham", "Hi\nthere")]


def test_stray_quotes_do_not_join_the_rows_of_a_tsv_file(path):
    expected = [("ham", '"so'), ("spam", "win"), ("ham", 'then"')]
    assert read(path, "".join(f"{label}\t{text}\n" for label, text in expected)) == expected


@pytest.mark.parametrize(
    ("content", "spam_label"),
    [("ok,thanks\nok,see you\nphish,log in\n", "Phish"), ("1,thanks\n1,see you\n0,log in\n", "0")],
)
def test_the_user_can_name_the_spam_label(path, content, spam_label):
    expected = [("ham", "thanks"), ("ham", "see you"), ("spam", "log in")]
    assert read(path, content, spam_label) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("label,text\nham,a\nspam,b\nunsure,c\n", "row 4: 'unsure' is neither"),
        ("label,text\nspam,a\nspam,b\nfine,c\n", "row 4: 'fine' is neither"),
        ("label,text\n0,a\n1,b\n2,c\n", "row 4: '2' is neither"),
        ("label,text\nspma,win\nham,see you\nspam,win now\n", "row 2: 'spma' is neither"),
        ("spma,win a prize\nham,see you\nspam,win now\n", "row 1: 'spma' is neither"),
        ("ham,a\n,b\nspam,c\n", "row 2: no label"),
        ('ham,a\nspam,"b\nham,c\n', "row 2: a quote is out of place"),
    ],
)
def test_errors_name_the_row_before_anything_is_read(path, content, message):
    path.write_text(content)
    with pytest.raises(DataError, match=message):
        next(read_labelled(str(path)))

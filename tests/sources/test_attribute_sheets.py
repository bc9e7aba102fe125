import pytest

from spamnb.errors import DataError
from spamnb.sources.sheets.attributes import Row, read_sheet

COLUMNS = ["age", "share", "length"]
CASES = [
    {"age": "youth", "share": 0.25, "length": 1200.0},
    {"age": "senior", "share": -3.5},
    {"share": 2.0, "length": 7.0},
]


@pytest.fixture
def sheet(tmp_path):
    def read(content, columns=()):
        (tmp_path / "sheet").write_bytes(content.encode())
        return read_sheet(str(tmp_path / "sheet"), columns or ())[0]

    return read


@pytest.mark.parametrize(
    "content",
    [
        "age,share,length,class\nyouth,0.25,1200,no\nsenior,-3.5,,yes\n?,2,7,no\n",
        "age;share;length;class\r\nYouth;0,25;1.200;0\r\nsenior;−3,5;?;1\r\n;2;7;0\r\n",
        "age\tshare\tlength\tspam\nyouth\t.25\t1.2E3\t0\nsenior\t-3.5\tNA\t1\n\t2\t7\t0\n",
        'Cases,2026\n\nage,share,length,y\nyouth,0.25,"1,200",-1\nsenior,-3.5,,1\n,2,7,-1\n,,,\n',
        ",age,share,length,y\n0, youth, 0.25, 1200, email\n1,senior,-3.5,,spam\n2,,2,7,email\n",
    ],
)
def test_every_way_of_saving_gives_the_same_cases(sheet, content):
    rows, columns = sheet(content)
    assert columns == COLUMNS
    assert [row.attributes for row in rows] == CASES
    assert [row.label for row in rows] == ["ham", "spam", "ham"]


def test_without_a_header_columns_are_numbered_and_equal_rows_kept(sheet, tmp_path):
    rows, _ = sheet("Cases\nlow,2,yes\nlow,2,yes\nhigh,more,no\n")
    assert rows == [
        Row(f"{tmp_path}/sheet:2", {"column1": "low", "column2": "2"}, "spam"),
        Row(f"{tmp_path}/sheet:3", {"column1": "low", "column2": "2"}, "spam"),
        Row(f"{tmp_path}/sheet:4", {"column1": "high", "column2": "more"}, "ham"),
    ]


def test_a_header_above_nothing_but_categories(sheet):
    rows, columns = sheet("age,student,buys_computer\nyouth,no,no\nsenior,yes,yes\n")
    assert columns == ["age", "student"]
    assert rows[1][1:] == ({"age": "senior", "student": "yes"}, "spam")


@pytest.mark.parametrize(
    "content",
    [
        "youth,0.25,1200\nsenior,-3.5,\n?,2,7\n",
        "Cases\nyouth;0,25;1200\nsenior;-3,5;\n?;2;7\n",
        "Length,note,AGE,share\n1200,a,youth,0.25\n,b,senior,-3.5\n7,c,,2\n",
    ],
)
def test_unlabelled_columns_match_by_name_or_position(sheet, content):
    assert [row[1:] for row in sheet(content, COLUMNS).rows] == [(case, None) for case in CASES]


def test_a_model_with_no_names_takes_a_headed_table_by_position(sheet):
    (row,) = sheet("age,share\nyouth,2\n", ["column1", "column2"]).rows
    assert row.attributes == {"column1": "youth", "column2": 2.0}


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("", None, "is empty"),
        ("1\n0\n", None, "has one column"),
        ("a,y\n1,spam\n2,ham\n3,unsure\n", None, "row 4: 'unsure' is neither"),
        ("1,2\n1,1\n2,0\n", None, "row 1: '2' is neither"),
        ("a,b,y\n1,2,yes\n1,no\n3,4,no\n", None, "row 3: there are 2 cells"),
        ("a,A,y\n1,2,yes\n", None, "two columns named 'a'"),
        ("a,y\n0.5,1\n#DIV/0!,0\n2,0\n", None, "row 3: '#div/0!' is not a number"),
        ("a;y\n1.200;1\n35;0\n", None, r"1\.200 may mark thousands or decimals"),
        ("age,share\nyouth,2\n", COLUMNS, "no column 'length'"),
        ("a,b,c\nyouth,2,3\n", COLUMNS, "no column 'age'"),
        ("youth,2\n", COLUMNS, "row 1: there are 2 cells; each row needs 3"),
        ("youth,2,3,yes\n", COLUMNS, "row 1: there are 4 cells; each row needs 3, with no label"),
    ],
)
def test_errors_name_the_cause(sheet, content, columns, message):
    with pytest.raises(DataError, match=message):
        sheet(content, columns)


def test_spambase(corpus):
    rows, columns = read_sheet(str(corpus("spambase") / "spambase.data"))[0]
    assert (columns[0], len(columns), len(rows)) == ("column1", 57, 4601)
    assert sum(row.label == "spam" for row in rows) == 1813
    assert {type(value) for row in rows for value in row.attributes.values()} == {float}
    assert {len(row.attributes) for row in rows} == {57}

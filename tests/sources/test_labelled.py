import pytest

from spamnb.errors import DataError, NoInputError
from spamnb.sources import Item, Skipped
from tests.samples import read_labelled


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "full").mkdir()
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "a, b.eml").write_bytes(b"one\n")
    (tmp_path / "data" / "2").write_bytes(b"two\n")
    return tmp_path


@pytest.mark.parametrize(
    "form",
    [
        "spam ../data/a, b.eml\nham {}/data/2\n",
        "# by date\r\n\r\nSPAM  ..\\data\\a, b.eml \r\nHam {}/data/2",
        "spam\t../data/a, b.eml\nham\t{}/data/2\n",
    ],
)
def test_index(folder, form):
    index = folder / "full" / "index"
    index.write_bytes(form.format(folder).encode())
    assert list(read_labelled(str(index))) == [
        Item(
            f"{folder}/full/../data/a, b.eml",
            b"one\n",
            "spam",
            False,
            str(index),
            f"{folder}/full/../data/a, b.eml",
        ),
        Item(f"{folder}/data/2", b"two\n", "ham", False, str(index), f"{folder}/data/2"),
    ]


def test_a_missing_file_does_not_end_an_index(folder):
    (folder / "index").write_text("ham data/absent\nham data\nspam data/2\n")
    *skipped, last = read_labelled(str(folder / "index"))
    assert skipped == [
        Skipped(f"{folder}/{name}", "missing or unreadable", True)
        for name in ("data/absent", "data")
    ]
    assert last.data == b"two\n"


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        ("ham data/2\n\nunsure data/2\n", DataError, "row 3: 'unsure' is neither"),
        ("ham see you at noon\nspam win a prize\n", NoInputError, "None of the files"),
        ("Subject: lunch\n\nat noon\n", DataError, "no rows of label and text"),
        ("PK\3\4 workbook", DataError, "a zip archive"),
        ("", DataError, "no rows of label and text"),
    ],
)
def test_errors_name_the_cause(folder, content, error, message):
    (folder / "index").write_text(content)
    with pytest.raises(error, match=message):
        next(read_labelled(str(folder / "index")))


def test_a_folder_has_no_labels(folder):
    with pytest.raises(DataError, match="--spam or --ham"):
        next(read_labelled(str(folder)))


@pytest.mark.parametrize(
    ("name", "file", "ham", "spam"),
    [
        ("spamassassin", "index", 4150, 1896),
        ("sms", "SMSSpamCollection", 4827, 747),
        ("sms", "spam.csv", 4825, 747),
    ],
)
def test_public_corpora(corpus, name, file, ham, spam):
    labels = [item.label for item in read_labelled(str(corpus(name) / file))]
    assert (labels.count("ham"), labels.count("spam"), len(labels)) == (ham, spam, ham + spam)


def test_quotes_in_the_sms_collection_are_plain_characters(corpus):
    path = corpus("sms") / "SMSSpamCollection"
    texts = [line.split("\t", 1)[1].strip() for line in path.read_text().split("\n") if line]
    assert [item.data.decode() for item in read_labelled(str(path))] == texts

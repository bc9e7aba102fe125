import email
import email.policy
import json
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

import spamnb as api
from spamnb.mail.stamp import class_field
from tests.conftest import ROOT, SPAMNB
from tests.sorting.conftest import WORDS, letter

ALL = dict.fromkeys(WORDS, 30)


def given(folders):
    return [word for kind, folder in folders.items() for word in ("--class", kind, folder)]


@pytest.fixture
def model(spamnb, folders, tmp_path, monkeypatch):
    monkeypatch.setenv("SPAMNB_MODEL", str(tmp_path / "model.json"))
    spamnb("train", *given(folders))
    return tmp_path / "model.json"


def classes(model):
    with api.open(model) as opened:
        return opened.classes


def status(spamnb, raw):
    stamped = spamnb("classify", "--filter", input=raw).stdout
    assert stamped.endswith(raw)
    assert stamped[: -len(raw)].isascii()
    return email.message_from_bytes(stamped, policy=email.policy.default)["X-Spamnb-Status"]


def test_the_verdict_is_that_of_two_classes(spamnb, model, folders, tmp_path):
    two = tmp_path / "two.json"
    *ham, spam = folders.values()
    spamnb("train", "--model", two, "--ham", *ham, "--spam", spam)
    assert "sorting" not in json.loads(two.read_text())
    assert json.loads(model.read_text())["table"] == json.loads(two.read_text())["table"]
    with api.open(model) as many, api.open(two) as plain:
        for kind in WORDS:
            result = many.classify(letter(kind, 99))
            assert result[:3] == plain.classify(letter(kind, 99))[:3]
            assert result.class_name == kind
            assert result.probabilities["spam"] == result.probability
            assert sum(result.probabilities.values()) == pytest.approx(1)


def test_the_header_names_the_class_only_when_sure(spamnb, model):
    for kind in ("Receipts", "소식지"):
        assert re.fullmatch(f'ham .* class="{kind}"', status(spamnb, letter(kind, 99)))
    assert "class=" not in status(spamnb, b"Subject: order lunch\n\ninvoice dinner\n")


@pytest.mark.parametrize("name", ['a" x="b', "a\\", "=?utf-8?q?spam?=", "فواتیر"])
def test_a_name_stays_text_in_the_header(name):
    field = class_field(name)
    assert re.fullmatch(r'class="[^"\\]+"', field)
    assert email.message_from_string(f"A: {field}", policy=email.policy.default)["A"][7:-1] == name


def test_without_spam_there_is_only_the_class(spamnb, folders):
    del folders["spam"]
    spamnb("train", *given(folders))
    raw = letter("Receipts", 99)
    line = json.loads(spamnb("classify", "--json", "-", input=raw).stdout)
    assert (line["class"], "verdict" in line, "reason" in line) == ("Receipts", False, False)
    assert status(spamnb, raw) == 'class="Receipts"'
    assert spamnb("classify", "-", input=raw).stdout.startswith(b"Receipts\t")
    spamnb("status", "--check")


def test_a_move_is_learned_once_and_can_be_undone(spamnb, model, folders):
    before = model.read_bytes()
    assert b"Nothing new" in spamnb("update", *given(folders)).stdout
    for source, target in (("ham", "Receipts"), ("소식지", "ham"), ("spam", "Receipts")):
        file = min((folders[source] / "cur").iterdir())
        file.rename(folders[target] / "cur" / file.name)
    assert b"moved 1 to Receipts" in spamnb("update", *given(folders)).stdout
    assert classes(model) == {"ham": 30, "Receipts": 32, "소식지": 29, "spam": 29}
    assert b"Nothing new" in spamnb("update", *given(folders)).stdout
    spamnb("undo")
    assert model.read_bytes() == before


def test_a_correction_outlasts_the_sweep_and_a_rename_takes_it_along(spamnb, model, folders):
    spamnb("update", "--class", "receipts", "-", input=letter("ham", 0))
    spamnb("update", "--class", "Receipts", "-", input=letter("Receipts", 0))
    spamnb("update", *given(folders))
    assert classes(model) == ALL | {"ham": 29, "Receipts": 31}
    spamnb("update", "--class", "Bills", folders["Receipts"])
    assert classes(model) == ALL | {"ham": 29, "Receipts": 1, "Bills": 30}


def test_classes_are_renamed_dropped_and_forgotten(spamnb, model, folders):
    spamnb("update", "--rename-class", "Receipts", "Bills")
    assert 'class="Bills"' in status(spamnb, letter("Receipts", 99))
    assert b"Bills" in spamnb("update", "--rename-class", "Receipts", "x", status=64).stderr
    spamnb("update", "--forget", folders["소식지"])
    assert classes(model) == {"ham": 30, "Bills": 30, "spam": 30}
    spamnb("update", "--rename-class", "Bills", "ham")
    assert "sorting" not in json.loads(model.read_text())
    assert classes(model) == {"ham": 60, "spam": 30}


def test_a_class_may_appear_later_and_wins_over_plain_ham(spamnb, folders):
    spamnb("train", "--ham", folders["ham"], folders["Receipts"], "--spam", folders["spam"])
    spamnb("update", "--class", "Receipts", folders["Receipts"])
    spamnb("update", "--ham", folders["ham"], folders["Receipts"])
    assert classes(None) == {"ham": 30, "Receipts": 30, "spam": 30}


def test_the_api_learns_classes_but_makes_none_of_a_typo(tmp_path):
    mail = {kind: [letter(kind, n) for n in range(20)] for kind in ("Receipts", "소식지")}
    with api.train(tmp_path / "m.json", classes=mail) as model:
        assert model.classify(letter("소식지", 99)).is_sure
        with pytest.raises(api.SpamnbError, match="is_new"):
            model.learn(letter("ham", 0), "Reciepts")
        assert model.learn(letter("ham", 0), "Friends", is_new=True)
        assert model.learn(letter("Receipts", 0), "Friends")
        assert model.forget(letter("소식지", 0))
        assert model.classes == {"Friends": 2, "Receipts": 19, "소식지": 19}


def test_a_reformatted_or_damaged_table(spamnb, model):
    raw, whole = letter("Receipts", 99), model.read_text()
    expected = status(spamnb, raw)
    model.write_text(json.dumps(json.loads(whole), indent=2))
    assert status(spamnb, raw) == expected
    model.write_text(whole[:-100])
    assert "damaged" in status(spamnb, raw)
    spamnb("repair")
    assert model.read_text() == whole


SHEETS = {
    "plain": "label,text\n{0},one thing\n{1},two things\n{2},more things\n{0},yet more\n",
    "last, no header": "one thing;{0}\ntwo things;{1}\nmore things;{2}\nyet more;{0}\n",
    "title": "Mine\r\nid\tfolder\ttext\r\n"
    "1\t{0}\ta, b\r\n2\t{1}\tc d\r\n3\t{2}\te f\r\n4\t{0}\tg\r\n",
}


@pytest.mark.parametrize("names", [("sport", "News", "날씨"), ("spam", "ham", "news"), "012"])
@pytest.mark.parametrize("sheet", SHEETS)
def test_a_third_label_needs_the_option(spamnb, tmp_path, sheet, names):
    path = tmp_path / "a.csv"
    path.write_text(SHEETS[sheet].format(*names))
    error = spamnb("train", "--labelled", path, status=65).stderr.decode()
    assert all(word in error for word in ("--classes", *map(repr, names))), error
    spamnb("train", "--classes", "--labelled", path)
    assert classes(None) == dict(zip(names, (2, 1, 1), strict=True))


@pytest.mark.parametrize("words", [["A"], ["A", "-q"], ["a\x1b", "."], ["", "."]])
def test_a_class_needs_a_name_and_a_path(spamnb, words):
    spamnb("train", "--class", *words, status=64)


@pytest.mark.parametrize("protocol", ["kfold", "online", "holdout", "batches"])
def test_eval_gives_the_verdicts_too(spamnb, folders, protocol):
    options = "--protocol", protocol, "--folds=3", "--batch-size=40"
    found = json.loads(spamnb("eval", *given(folders), *options, "--json").stdout)
    assert found["accuracy"] > 0.85
    assert found["verdicts"]["ham_lost"] == 0


def test_eval_of_a_saved_model(spamnb, model, folders):
    shown = spamnb("eval", "--model", model, *given(folders)).stdout.decode()
    assert "called 소식지" in shown
    assert re.search(r"macro recall +100", shown)


def recipe(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/sorting.md").read_text(), re.S)[1]


def test_the_procmail_recipe(program, model, tmp_path):
    rules = tmp_path / "procmailrc"
    start = (
        f"MAILDIR={tmp_path}\nDEFAULT=inbox/\n:0fw\n| {SPAMNB} classify --filter --model {model}\n"
    )
    rules.write_text(start + recipe("procmail"))
    for kind in ("Receipts", "ham"):
        subprocess.run([program("procmail"), "-m", rules], input=letter(kind, 99), check=True)
    assert [len(list(tmp_path.glob(f"{box}/new/*"))) for box in (".Receipts", "inbox")] == [1, 1]


def test_spam_stays_spam_when_it_is_renewed_from_the_folder_of_a_class(spamnb, model, folders):
    spamnb("update", "--spam", "-", input=letter("Receipts", 0))
    with closing(sqlite3.connect(f"{model}.ledger")) as ledger, ledger:
        for table in ("contents", "messages"):
            ledger.execute(f"UPDATE {table} SET recipe = 'mail 0'")
    spamnb("update", "--rename-class", "소식지", "News")
    assert b"enewed" in spamnb("update", "--class", "Receipts", folders["Receipts"]).stdout
    assert classes(model) == {"ham": 30, "Receipts": 29, "News": 30, "spam": 31}

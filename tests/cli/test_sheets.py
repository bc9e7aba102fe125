import csv
import io
import json
from pathlib import Path

import pytest

from tests.samples import BOTH, INPUTS, NEW, json_lines, without_history


def rows_of(done):
    return list(csv.reader(io.StringIO(done.stdout.decode("utf-8-sig"), newline="")))


def test_from_a_file_to_a_scored_sheet_in_two_commands(spamnb, corpus):
    sheet = corpus("sms") / "spam.csv"
    said = spamnb("train", "--labelled", sheet).stderr
    assert b"label from column 'v1' and the text from column 'v2'" in said
    header, *rows = rows_of(spamnb("classify", "--csv", sheet))
    with open(sheet, encoding="cp1252", errors="replace", newline="") as file:
        _, *original = csv.reader(file)
    assert header == ["v1", "v2", "", "", "", "verdict", "probability"]
    assert [row[0] for row in rows] == [row[0] for row in original]
    assert rows[0][:5] == original[0]
    assert sum((float(row[-1]) > 0.5) == (row[0] == "spam") for row in rows) > 0.99 * len(rows)


@pytest.mark.parametrize(("name", "first"), [("sheet.csv", 2), ("sheet.jsonl", 1)])
def test_a_sheet_gives_one_result_a_row(spamnb, own_model, name, first):
    done = spamnb("classify", "--json", INPUTS / name)
    assert [line["source"] for line in json_lines(done)] == [
        f"{INPUTS / name}:{row}" for row in range(first, first + 6)
    ]
    assert b"took the text from column 'text'" in done.stderr
    assert b"6 spam" in spamnb("update", "--spam", INPUTS / name).stdout


def test_a_total_is_skipped_and_the_label_may_come_first(spamnb):
    outputs = []
    for name in ("attrs.csv", "attrs-label-first.csv"):
        spamnb("train", "--kind", "gaussian", "--table", INPUTS / name)
        done = spamnb("classify", "--csv", "--table", INPUTS / "total-row.csv")
        assert b"skipped row 4" in done.stderr
        outputs.append(rows_of(done))
    assert outputs[0] == outputs[1]
    assert [row[3:5] for row in outputs[0][1:]] == [["unknown", "spam"], ["friend", "ham"]]


def test_it_says_which_columns_it_took_and_an_option_chooses(spamnb, tmp_path):
    train = ("train", "--classic", "--model", model := tmp_path / "m.json", "--labelled")
    said = spamnb(*train, sheet := INPUTS / "headerless-extra-column.csv", status=65).stderr
    assert b"columns 2, 3 may each be the text" in said
    said = spamnb(*train, sheet, "--text-column", "2", "--text-column", "3").stderr
    assert b"label from column 1 and the text from columns 2, 3" in said
    assert b'"dana"' in model.read_bytes()
    assert not spamnb(*train, sheet, "--text-column", "2", "--label-column", "1").stderr
    assert b'"dana"' not in model.read_bytes() and b'"prize"' in model.read_bytes()
    assert not spamnb(*train, sheet, "--text-column", "2", "--quiet").stderr


def test_no_cell_can_run_and_numbers_stay_numbers(spamnb, own_model, tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1", "\n=1", "-1e3+A1"]
    numbers = ["-5", "+1.5", "-1,5", "-2e-3", "-4%", "007"]
    with open(sheet := tmp_path / "in.csv", "w", newline="") as file:
        cells = [*formulas, *numbers, "a;=1+1"]
        csv.writer(file).writerows([["=id", "text", "Verdict"], *([c, c, "x"] for c in cells)])
    done = spamnb("classify", "--csv", "--text-column", "text", sheet)
    header, *rows = rows_of(done)
    assert header == ["'=id", "text", "Verdict", "verdict_2", "probability_2"]
    expected = [*(f"'{cell}" for cell in formulas), *numbers, "a;=1+1"]
    assert [row[0] for row in rows] == [row[1] for row in rows] == expected
    assert b'"a;=1+1"' in done.stdout
    mail = b"From: =cmd@example.org\nSubject: @SUM(1)\n\nhello\n"
    assert rows_of(spamnb("classify", "--csv", input=mail))[1][:3] == [
        "'-",
        "'=cmd@example.org",
        "'@SUM(1)",
    ]


def test_a_row_scores_as_its_text_does_and_an_empty_one_keeps_its_place(spamnb, own_model):
    text = "무료 대출 상담, 지금 바로 클릭하세요"
    [alone] = json_lines(spamnb("classify", "--json", input=text.encode()))
    sheet = f'번호,내용\n1,\n2,"{text}"\n'.encode("cp949")
    done = spamnb("classify", "--csv", input=sheet)
    assert done.stdout.startswith(b"\xef\xbb\xbf")
    assert rows_of(done)[1:] == [
        ["1", "", "unsure", "0.5000"],
        ["2", text, alone["verdict"], f"{alone['probability']:.4f}"],
    ]
    lines = json_lines(spamnb("classify", "--json", "--lines", input=f"hi\n\n{text}\n".encode()))
    assert (lines[1]["source"], lines[1]["log_odds"]) == ("-:3", alone["log_odds"])


def test_standard_input_is_one_message_unless_asked(spamnb, own_model):
    sheet = b"label,text\nspam,win a prize\nham,see you\n"
    done = spamnb("classify", "-", input=sheet)
    assert done.stdout.count(b"\n") == 1 and b"read as one message" in done.stderr
    assert spamnb("classify", "--text-column", "text", input=sheet).stdout.count(b"\n") == 2
    mail = b"From: a@example.org\nSubject: rows\n\n" + sheet
    for option in ("--lines", "--text-column=text"):
        assert spamnb("classify", option, "-", input=mail).stdout.count(b"\n") == 1


def test_eval_judges_a_saved_model_and_leaves_it_alone(spamnb, own_model, tmp_path):
    before = {file: file.read_bytes() for file in own_model.parent.iterdir()}
    ham, spam = sorted(NEW.glob("*-ham.eml")), sorted(NEW.glob("*-spam.eml"))
    given = ("eval", "--model", own_model, "--ham", *ham, "--spam", *spam)
    done = spamnb(*given, "--json", "--scores", scores := tmp_path / "scores")
    assert (json.loads(done.stdout)["accuracy"], done.stderr) == (1, b"")
    assert [json.loads(line)["log_odds"] for line in scores.read_text().splitlines()] == [
        pytest.approx(line["log_odds"])
        for line in json_lines(spamnb("classify", "--json", *ham, *spam))
    ]
    seen = spamnb("eval", "--model", own_model, *BOTH, "--report", tmp_path / "page.html")
    assert b"flatter" in seen.stderr and "a saved model" in (tmp_path / "page.html").read_text()
    assert b"cannot take --folds" in spamnb(*given, "--folds", "3", status=64).stderr
    assert {file: file.read_bytes() for file in own_model.parent.iterdir()} == before


@pytest.fixture
def texts(tmp_path):
    rows = [f"ham,see you at {n}\nspam,win {n} prizes now\n" for n in "abcdefgh"]
    (tmp_path / "texts.csv").write_text("label,text\n" + "".join(rows))
    return tmp_path / "texts.csv"


def test_a_sheet_replaces_a_model_of_mail_only_where_that_is_named(spamnb, own_model, texts):
    before = own_model.read_bytes()
    for given in (["--labelled", texts], ["--table", texts]):
        assert b"with --model" in spamnb("train", *given, status=64).stderr
    assert own_model.read_bytes() == before
    own_model.unlink()
    spamnb("train", "--labelled", texts, status=64)
    spamnb("train", "--labelled", texts, "--model", own_model)
    spamnb("train", "--labelled", texts)
    spamnb("update", "--ham", NEW / "english-ham.eml")
    spamnb("train", "--labelled", texts, status=64)


@pytest.mark.parametrize("command", ["train", "update"])
def test_the_default_rules_are_for_models_of_mail(spamnb, texts, command):
    def rules_used(*options):
        return {line.get("rule") for line in json_lines(spamnb("classify", "--json", *options))}

    rules = Path.home() / ".config/spamnb/rules"
    rules.parent.mkdir(parents=True)
    rules.write_text("all: spam if capitals < 0.9\n")
    spamnb(command, "--labelled", texts)
    assert (rules_used(texts), rules_used("--rules", rules, texts)) == ({None}, {"all"})
    assert b"not for a sheet" in spamnb("status").stdout
    spamnb("update", "--ham", NEW / "english-ham.eml")
    assert rules_used(texts) == {"all"}


@pytest.mark.parametrize("command", ["train", "update"])
def test_the_model_remembers_its_text_columns(spamnb, tmp_path, command):
    rows = [(n, f"{word} film {n}", word.upper()) for n, word in enumerate(["good", "bad"] * 5)]
    sheets = {"all": (0, 3), "Texts": (0, 2)}
    for name, (start, stop) in sheets.items():
        lines = (",".join(map(str, row[start:stop])) for row in [("id", "Review", "mood"), *rows])
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))
    spamnb(command, "--classes", "--labelled", tmp_path / "all.csv")
    labelled, bare = (spamnb("classify", "--csv", tmp_path / f"{name}.csv") for name in sheets)
    assert b"text from column 'Review';" in labelled.stderr
    assert [row[3:] for row in rows_of(labelled)] == [row[2:] for row in rows_of(bare)]


def test_a_help_desks_description_is_read_with_its_subject(spamnb, own_model):
    done = spamnb("classify", "--json", INPUTS / "sheet-subject-and-description.csv")
    assert b"columns 'Subject', 'Description'" in done.stderr
    assert len({line["log_odds"] for line in json_lines(done)}) == 4


def test_a_forms_header_is_no_row_and_its_question_must_be_named(spamnb, own_model):
    sheet = INPUTS / "sheet-form-header-scored.csv"
    assert b"--text-column" in spamnb("classify", "--csv", sheet, status=65).stderr
    for column in ("4", "how can we help?"):
        header, *rows = rows_of(spamnb("classify", "--csv", "--text-column", column, sheet))
        assert (header[0], len(rows)) == ("Timestamp", 4)


def test_a_sheet_with_no_text_is_refused(spamnb):
    done = spamnb("train", "--labelled", INPUTS / "sheet-no-text-column.csv", status=65)
    assert b"no column holds text" in done.stderr


def test_strict_open_xml_is_read(spamnb, own_model):
    assert len(json_lines(spamnb("classify", "--json", INPUTS / "strict-open-xml.xlsx"))) == 4


def test_the_letter_case_of_headings_makes_no_other_model(spamnb, tmp_path):
    for case in ("upper", "lower"):
        sheet = INPUTS / f"attrs-{case}-header.csv"
        spamnb("train", "--table", sheet, "--model", tmp_path / case)
    assert without_history(tmp_path / "upper") == without_history(tmp_path / "lower")
    said = spamnb("update", "--table", sheet, "--model", tmp_path / "upper").stdout
    assert b"Nothing new" in said

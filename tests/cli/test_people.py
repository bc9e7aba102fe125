import io
import re

import pytest
from rich.cells import cell_len
from rich.console import Console

from spamnb.batch import Batch, Judged
from spamnb.classify import Judgement, open_judge
from spamnb.cli import legend, verdicts
from tests.samples import NEW, json_lines, mail

ESCAPES = r"\x1b\[[\d;]*m"


@pytest.fixture
def shown(monkeypatch):
    def show(results, width=80):
        screen = Console(file=io.StringIO(), width=width, force_terminal=True, markup=False)
        monkeypatch.setattr(verdicts, "console", lambda: screen)
        verdicts.print_table(results)
        return screen.file.getvalue()

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return show


def judged(model, path, explain=False):
    with open_judge(str(model), None) as judge:
        return list(Batch(judge, explain).messages([str(path)], pytest.fail))


@pytest.mark.parametrize("width", [40, 79, 80, 132])
def test_a_message_takes_one_line_that_fits(shown, sample_model, width):
    lines = re.sub(ESCAPES, "", shown(judged(sample_model, NEW), width)).splitlines()
    assert len(lines) == 2 + 4 and max(map(cell_len, lines)) == width
    assert "(광고)" in lines[-1] and lines[-1].endswith("korean-spam.eml") == (width == 132)
    assert ("winner@cashprize.example" in lines[3]) == (width > 40)


def test_an_explanation_has_parts_words_and_tricks(shown, sample_model, tmp_path):
    link = '<a href="http://prize.example">http://bank.example</a>'
    body = f"Click to claim your free cash. 지금 클릭하세요. {link}"
    (tmp_path / "m").write_bytes(mail(body, "You have won", kind="text/html"))
    [result] = judged(sample_model, tmp_path / "m", explain=True)
    screen = shown([result])
    text = re.sub(ESCAPES, "", screen)
    parts = re.findall(r"(?m)^ +([a-z ]+?) +([-+][\d.]+) [ ▇]*│", text)
    assert [name for name, _ in parts][:4] == list(legend.PARTS)
    total = sum(float(weight) for _, weight in parts)
    assert total == pytest.approx(result.judgement.verdict.log_odds, abs=0.03)
    red = "".join(re.findall(r"\x1b\[1;31m([^\x1b]*)", screen))
    assert "claim" in red and "클릭" in red
    assert "a link shows one site and leads to another" in text
    assert not re.search(r"shape:|order:|trick:", text)
    assert max(map(cell_len, text.splitlines())) <= 80
    bare = Judgement(result.judgement.verdict, "Subject", result.judgement.evidence)
    assert "Strongest signs" in shown([Judged(bare, source="name")])


@pytest.mark.parametrize(
    ("token", "part", "words"),
    [
        ("shape:9A", legend.TEXT, "a word written like 123ABC"),
        ("order:x-received arc-seal", legend.SENDER, "X-Received, Arc-Seal in this order"),
        ("x-mailer:bulk", legend.SENDER, '"bulk" in the X-Mailer field'),
        ("url:http:", legend.MARKUP, '"http:" in a link'),
        (":", legend.TEXT, '":" in the text'),
    ],
)
def test_tokens_in_plain_words(token, part, words):
    assert legend.describe(token)[0] == part and legend.describe(token)[1].endswith(words)


def test_only_narrows_and_json_names_the_message(spamnb, own_model):
    lines = json_lines(spamnb("classify", "--json", "--only", "spam", NEW))
    assert [line["verdict"] for line in lines] == ["spam", "spam"]
    assert lines[0]["from"] == "Prize desk <winner@cashprize.example>"
    assert lines[1]["subject"].startswith("(광고)")
    output = spamnb("classify", "--explain", NEW / "english-ham.eml").stdout.decode()
    assert re.fullmatch(r"ham\t[\d.]+\t\S+\n(\t[-+][\d.]+\t.+\n){15}\t.+others\)\n", output)

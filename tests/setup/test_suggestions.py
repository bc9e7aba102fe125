"""Every command that the program suggests runs as it is printed."""

import ast
import os
import re
import shlex
import sys

import pytest

from spamnb.cli import COMMANDS
from spamnb.errors import missing_extra
from tests.conftest import ROOT
from tests.samples import NEW, sample
from tests.watch.boxes import DAY, Local, run, spam

_WORDS = "|".join(COMMANDS)


def suggested():
    """Those whose words are all in the source."""
    for file in sorted(ROOT.glob("spamnb/**/*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from re.findall(rf"'spamnb ((?:{_WORDS})\b[^']*)'", node.value)
            elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "command_for":
                yield from (it.value for it in node.args[1:] if isinstance(it, ast.Constant))


@pytest.mark.parametrize("words", sorted(set(suggested())))
def test_a_suggestion_in_the_source(words, tmp_path):
    box = Local(tmp_path / "Maildir").fill()
    run("setup", box.name, "--yes")
    filled = {
        "ADDRESS": [box.name, "--yes"],
        "FOLDER": [box.name],
        "FILE": [NEW / "korean-ham.eml"],
    }
    if words.startswith("rules test"):
        run("block", "example.com")
    run(*(each for word in shlex.split(words) for each in filled.get(word, [word])))


@pytest.mark.parametrize(
    "first", ["watch {} --once", "train --account {}", "train --ham {0} --spam {0}/.Junk"]
)
def test_what_is_suggested_for_a_model_of_another_name(first, tmp_path):
    box, model = Local(tmp_path / "Maildir").fill(), ("--model", tmp_path / "my model.json")
    for _ in range(8):
        box.put(spam(), flags=["\\Seen"], age=DAY)
    said = run(*first.format(box.name).split(), *model).out + run("status", *model).out
    commands = re.findall(r"(?:: spamnb |see 'spamnb )(review .*?json')", said)
    assert len(commands) == 2
    for command in commands:
        assert "doubted" in run(*shlex.split(command)).out


@pytest.mark.parametrize("form", ["files", "index"])
def test_a_bare_review_finds_mail_that_lay_in_no_folder(form, tmp_path):
    wrong, right = sample("spam")[:12], sample("spam")[12:]
    named = {"ham": [], "spam": []}
    for label, messages in (("ham", sample("ham") + wrong), ("spam", right)):
        for number, raw in enumerate(messages):
            named[label].append(tmp_path / f"{label}{number}.eml")
            named[label][-1].write_bytes(raw)
    lines = (f"{label} {file}\n" for label in named for file in named[label])
    (tmp_path / "index").write_text("".join(lines))
    given = ["--ham", *named["ham"], "--spam", *named["spam"]]
    said = run("train", *(given if form == "files" else ["--labelled", tmp_path / "index"])).out
    assert "them with: spamnb review\n" in said and "doubted" in run("review").out


def test_a_bare_review_with_nothing_learned_says_what_it_needs():
    assert "--ham" in run("review", status=os.EX_USAGE).err


def test_an_extra_is_installed_in_the_way_that_spamnb_was(tmp_path, monkeypatch):
    assert str(missing_extra("x", "lz4")).endswith(f"run: {sys.executable} -m pip install lz4")
    (tmp_path / "pipx_metadata.json").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert str(missing_extra("x", "lz4")).endswith("run: pipx runpip spamnb install lz4")

"""The public API."""

import email
import email.policy
import mailbox
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import spamnb as api
from spamnb.errors import DataError, NoInputError, UsageError
from tests.conftest import ROOT
from tests.samples import NEW, SAMPLE, json_lines, mail, sample, without_history

EXAMPLES = "".join(re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text()))


def python(*arguments, cwd=None):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


def test_the_examples_of_the_manual_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(EXAMPLES, {})
    assert "there is no model at" in capsys.readouterr().out


def test_a_users_type_checker_sees_the_types(tmp_path):
    (tmp_path / "mine.py").write_text(EXAMPLES + "model.learn(raw, True)\nspamnb.opne\n")
    found = python("-m", "mypy", "--strict", "--follow-imports=silent", tmp_path / "mine.py")
    assert re.findall(r"(?m)error: .*\[(.*)\]$", found.stdout) == ["arg-type", "attr-defined"]


def test_importing_the_package_loads_nothing_else():
    code = "import sys; old = {*sys.modules}; import spamnb; print({*sys.modules} - old)"
    assert python("-c", code).stdout == "{'spamnb'}\n"


def test_verdicts_and_rules_are_those_of_the_command(spamnb, own_model, tmp_path, monkeypatch):
    (tmp_path / "rules").write_text('spam if subject contains "zebra"\n')
    monkeypatch.setenv("SPAMNB_RULES", str(tmp_path / "rules"))
    files = sorted(NEW.glob("*.eml"))
    lines = json_lines(spamnb("classify", "--json", *files))
    with api.open() as model:
        results = [model.classify(file.read_bytes())[:3] for file in files]
        assert model.classify(mail("hello", "a zebra")).rule == "line 1"
    assert results == [(line["verdict"], line["probability"], line["log_odds"]) for line in lines]


@pytest.mark.parametrize("policy", [email.policy.compat32, email.policy.default])
def test_a_parsed_message_is_the_same_message(policy, own_model):
    raw = mail("무료 쿠폰 free prize", "win " * 40)
    with api.open() as model:
        for parsed in (
            email.message_from_bytes(raw, policy=policy),
            email.message_from_string(raw.decode(), policy=policy),
        ):
            assert model.classify(parsed) == model.classify(raw)
            assert model.learn(raw, "spam")
            assert model.forget(parsed)


def test_a_str_is_text_whatever_it_looks_like(own_model):
    text = "From: free prize winner\nTo: claim cash now\n\n\ud800"
    with api.open() as model:
        before = model.classify(text, explain=True)
        assert "free" in dict(before.evidence)
        assert model.learn(text, "ham")
        assert model.classify(text).log_odds < before.log_odds


def test_training_gives_the_model_of_the_command(sample_model, tmp_path):
    path = tmp_path / "model.json"
    spam = mailbox.mbox(SAMPLE / "spam.mbox", create=False)
    api.train(path, ham=iter(sample("ham")), spam=spam).close()
    spam.close()
    assert without_history(path) == without_history(sample_model)


def test_it_can_start_from_nothing_and_sees_what_others_teach(spamnb, tmp_path):
    path = tmp_path / "new" / "model.json"
    with api.open(path, create=True) as model:
        assert model.classify("cheap pills").verdict == "unsure"
        model.learn("cheap pills", "spam")
        assert "no ham" in model.classify("cheap pills").reason
        spamnb("update", "--model", path, "--ham", SAMPLE / "ham.mbox")
        assert model.classify("cheap pills").reason is None


def test_threads_get_whole_verdicts_while_others_learn(own_model):
    probes, lesson = sample("spam")[:8], mail("free prize money, click here now")
    with api.open() as model, ThreadPoolExecutor(6) as pool:
        states = [[model.classify(raw) for raw in probes]]
        model.learn(lesson, "ham")
        states.append([model.classify(raw) for raw in probes])
        assert states[0] != states[1]
        model.forget(lesson)

        def teach():
            for _ in range(3):
                model.learn(lesson, "ham")
                model.forget(lesson)

        def ask():
            rounds = 0
            while not all(teacher.done() for teacher in teachers):
                for raw, *allowed in zip(probes, *states, strict=True):
                    assert model.classify(raw) in allowed
                rounds += 1
            return rounds

        teachers = [pool.submit(teach) for _ in range(2)]
        assert sum(asker.result() for asker in [pool.submit(ask) for _ in range(3)])
        assert [teacher.result() for teacher in teachers] == [None, None]
        assert [model.classify(raw) for raw in probes] == states[0]


def test_mistakes_are_errors_that_can_be_caught(own_model, tmp_path):
    path = tmp_path / "other.json"
    for wrong in ({"kind": "forest"}, {"ham_loss": 2}, {"ham": "one text"}):
        with pytest.raises(UsageError):
            api.train(path, **{"ham": ["lunch"], "spam": ["pills"], **wrong})
    with pytest.raises(DataError, match="no spam"):
        api.train(path, ham=["lunch"], spam=[])
    with pytest.raises(NoInputError):
        api.open(path)
    path.write_text("{")
    with pytest.raises(DataError, match="damaged"):
        api.open(path)
    with api.open() as model:
        with pytest.raises(UsageError, match="junk"):
            model.learn("pills", "junk")
        with pytest.raises(TypeError):
            model.classify(path)
    for call in (model.classify, model.forget):
        with pytest.raises(UsageError, match="closed"):
            call("pills")


def test_a_fork_during_a_lesson_keeps_no_lock(own_model):
    """The child outlives the lesson, and learns too."""
    program = """
import os, threading, spamnb
from spamnb.learn import catch_up
model, is_locked, has_forked = spamnb.open(), threading.Event(), threading.Event()
real = catch_up.catch_up
catch_up.catch_up = lambda *given: (is_locked.set(), has_forked.wait(), real(*given))[-1]
learner = threading.Thread(target=model.learn, args=("one", "spam"))
learner.start()
is_locked.wait()
done, telling = os.pipe()
if not (child := os.fork()):
    catch_up.catch_up = real
    os.read(done, 1)
    os._exit(not model.learn("three", "spam"))
has_forked.set()
learner.join()
model.learn("two", "spam")
os.write(telling, b".")
print(os.waitpid(child, 0)[1], model.classes["spam"])
"""
    before = without_history(own_model)["messages"]["spam"]
    command = [sys.executable, "-W", "ignore:This process", "-c", program]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["0", str(before + 3)], done.stderr

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from spamnb import limits
from tests import hostile
from tests.conftest import SPAMNB
from tests.samples import NEW

MESSAGE = (NEW / "english-spam.eml").read_bytes()


def passed(done, message=MESSAGE):
    """The value of our header, having checked that nothing else changed."""
    [header] = re.findall(rb"(?m)^X-Spamnb-Status: .*\n", done.stdout[:5000])
    assert done.stdout.replace(header, b"", 1) == message
    assert (done.returncode, done.stderr) == (0, b"")
    return header.decode().partition(": ")[2].strip()


@pytest.mark.parametrize("extra", [[], ["--help"], ["--json", "--explain", "--exit-code"]])
def test_a_verdict_even_with_no_environment(extra, spamnb, sample_model):
    done = spamnb("classify", *extra, "--filter", f"--model={sample_model}", input=MESSAGE, env={})
    assert re.fullmatch(r"spam probability=[01]\.\d{4} log_odds=\d+\.\d\d", passed(done))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["classify", "--model", "absent\nX-Injected: yes"], "no model"),
        (["classify", "--model", "truncated"], "damaged"),
        (["classify", "--model", "."], "directory"),
        (["classify", "--modle", "x"], "--modle"),
        (["classify", "--model"], "needs a file"),
        (["clasify"], "clasify"),
    ],
)
def test_whatever_is_wrong_the_message_passes(arguments, reason, spamnb, sample_model, tmp_path):
    (tmp_path / "truncated").write_bytes(sample_model.read_bytes()[:50_000])
    value = passed(spamnb(*arguments, "--filter", input=MESSAGE, cwd=tmp_path))
    assert re.fullmatch(f'unsure .* reason=".*{reason}.*"', value)


def test_a_broken_library_cannot_lose_it(spamnb, own_model, tmp_path, monkeypatch):
    (tmp_path / "typing.py").write_text("print('noise'); raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "internal error" in passed(spamnb("classify", "--filter", input=MESSAGE))


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="finds the child through /proc")
@pytest.mark.parametrize(("blow", "reason"), [(signal.SIGSEGV, "crashed"), (None, "took more")])
def test_nor_can_a_crash_or_a_hang(blow, reason, tmp_path):
    os.mkfifo(tmp_path / "model")  # Opening it never returns.
    (tmp_path / "mail").write_bytes(MESSAGE)
    command = [SPAMNB, "classify", "--filter", "--model", tmp_path / "model"]
    with (tmp_path / "mail").open() as mail:
        process = subprocess.Popen(command, stdin=mail, stdout=-1, stderr=-1, cwd=tmp_path)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while blow and not children.read_text():
        time.sleep(0.01)
    if blow:
        os.kill(int(children.read_text()), blow)
    output = process.communicate()
    assert reason in passed(subprocess.CompletedProcess(command, process.returncode, *output))


def test_standard_error_may_be_closed(spamnb, own_model):
    done = spamnb("classify", "--filter", input=MESSAGE, preexec_fn=lambda: os.close(2))
    assert passed(done).startswith("spam")


def test_only_a_failure_to_write_defers(own_model):
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [SPAMNB, "classify", "--filter"], input=MESSAGE, stdout=full, stderr=-1
        )
    assert (done.returncode, done.stderr) == (75, b"")


def test_a_recipe_that_forgets_the_option_fails_rather_than_eats_the_mail(spamnb, own_model):
    done = spamnb("classify", input=MESSAGE, status=64)
    assert (done.stdout, b"--filter" in done.stderr) == (b"", True)


def in_one_gigabyte():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


@pytest.mark.parametrize("name", hostile.OVERRUN)
def test_past_a_limit_it_is_judged_and_can_be_learned(name, spamnb, own_model, tmp_path):
    message = hostile.OVERRUN[name]()
    (tmp_path / "rules").write_text('spam if subject contains "test"\n')
    arguments = ("classify", "--filter", "--rules", tmp_path / "rules")
    done = spamnb(*arguments, input=message, preexec_fn=in_one_gigabyte)
    assert re.match(
        'spam .*rule=.*reason="judged in part: (?!scoring|internal)', passed(done, message)
    )
    if len(message) <= limits.MESSAGE_BYTES:
        done = spamnb("update", "--spam", "-", input=message, preexec_fn=in_one_gigabyte)
        assert not done.stderr


def test_a_verdict_past_a_limit_is_no_failure(spamnb, own_model):
    message = b"X-Note: x\n" + b" x\n" * limits.HEADER_LINES + MESSAGE
    done = spamnb("classify", "--exit-code", "--json", "-", input=message, status=0)
    assert b"judged in part: more than 10,000 header lines" in done.stdout
    assert not done.stderr


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("os.abort()", "crashed"), ("time.sleep(99)", "took more"), ("[][0]", "IndexError")],
)
def test_a_body_that_defeats_scoring_leaves_the_header_to_be_judged(
    fault, reason, own_model, tmp_path
):
    (tmp_path / "rules").write_text('spam if subject contains "prize"\n')
    program = f"""
import os, time
from spamnb import delivery, limits
from spamnb.mail import last_resort
limits.SCORING_SECONDS = 2
parse = last_resort.parse
last_resort.parse = lambda raw, *more: {fault} if b"poison" in raw else parse(raw, *more)
os._exit(delivery.run(["--rules", "rules"]))"""
    message = b"From: a@example.org\nSubject: prize\n\npoison\n"
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, input=message, capture_output=True, cwd=tmp_path)
    assert re.match(f'spam .*reason="judged in part: .*{reason}', passed(done, message))


@pytest.mark.parametrize("name", hostile.SCORED)
def test_within_the_limits_it_is_scored(name, spamnb, own_model):
    message = hostile.SCORED[name]()
    assert len(message) < limits.MESSAGE_BYTES
    done = spamnb("classify", "--json", "-", input=message, preexec_fn=in_one_gigabyte)
    assert b"log_odds" in done.stdout
    assert b"reason" not in done.stdout


def test_real_mail_passes_whole(spamnb, own_model, corpus):
    files = [
        *sorted(corpus("spamassassin").glob("*am/*"))[::300],
        *sorted(corpus("recent-spam").iterdir())[::10],
    ]
    for file in [*files, *sorted(corpus("formats").glob("cpython/msg*"))[::3]]:
        message = file.read_bytes()
        assert "reason" not in passed(spamnb("classify", "--filter", input=message), message)


def test_what_delivery_imports(own_model):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "import sys, spamnb.delivery as d; d._score([], sys.stdin.buffer.read())",
    ]
    log = subprocess.run(command, input=MESSAGE, capture_output=True, check=True).stderr.decode()
    imported = set(re.findall(r"\| +(\w+)", log))
    assert "spamnb" in imported
    assert not imported & {"click", "rich", "numpy", "regex", "sqlite3", "email", "dataclasses"}

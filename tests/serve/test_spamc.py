"""The stock client, unchanged."""

import json
import subprocess
import sys

import pytest

from tests.serve.running import HAM, KOREAN_HAM, KOREAN_SPAM, ROOT, SPAM, request


@pytest.fixture
def spamc(program):
    def run(server, *options, message=b"", status=0):
        host, _, port = server.address.partition(":")
        where = ["-d", host, "-p", port] if port else ["-U", host]
        command = [program("spamc"), "-F", "/dev/null", "-x", *where, *options]
        done = subprocess.run(command, input=message, capture_output=True)
        assert done.returncode == status, done.stderr
        return done.stdout

    return run


@pytest.fixture
def learned(spamnb, model):
    def count():
        return json.loads(spamnb("status", "--json", "--model", model).stdout)["messages"]

    return count


@pytest.mark.parametrize("options", [[], ["--headers"]])
@pytest.mark.parametrize("message", [HAM, SPAM, KOREAN_HAM, KOREAN_SPAM], ids=range(4))
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_it_gives_what_the_filter_gives(server, spamc, spamnb, trained, options, message, ending):
    message = message.replace(b"\n", ending)
    filtered = spamnb("classify", "--filter", "--model", trained, input=message).stdout
    lines = spamc(server, *options, message=b"X-Spam-Flag: forged" + ending + message)
    assert b"forged" not in lines
    kept = [line for line in lines.splitlines(keepends=True) if not line.startswith(b"X-Spam-")]
    assert b"".join(kept) == filtered
    assert (b"X-Spam-Flag: YES" + ending in lines) == filtered.startswith(b"X-Spamnb-Status: spam")


def test_every_other_way_to_ask(server, spamc):
    assert spamc(server, "-K").startswith(b"SPAMD/1.5 0")
    assert spamc(server, "-c", message=SPAM, status=1).endswith(b"/5.0\n")
    assert spamc(server, "-c", message=HAM).startswith(b"-")
    assert spamc(server, "-y", message=SPAM) == b"SPAMNB_SPAM"
    assert b"\nham probability=" in spamc(server, "-R", message=HAM)
    assert b"\nspam probability=" in spamc(server, "-r", message=SPAM)
    assert spamc(server, "-r", message=HAM) == b""
    assert server.send(request("SKIP")) == b""


def test_tell_learns_corrects_and_forgets(serve, spamc, learned):
    server = serve()
    before, first_report = learned(), server.report(SPAM)
    assert b"successfully" in spamc(server, "-L", "spam", message=SPAM)
    stamped = spamc(server, message=SPAM)
    assert b"already" in spamc(server, "-L", "spam", message=stamped)
    assert learned() == before | {"spam": before["spam"] + 1}

    assert b"successfully" in spamc(server, "-L", "ham", message=stamped)
    assert server.verdict(SPAM) != "spam"
    assert learned() == before | {"ham": before["ham"] + 1}

    assert b"successfully" in spamc(server, "-L", "forget", message=SPAM)
    assert (learned(), server.report(SPAM)) == (before, first_report)


def test_with_no_model_mail_passes_and_tell_makes_one(serve, spamc, learned, model):
    for file in model.parent.iterdir():
        file.unlink()
    server = serve()
    passed = spamc(server, message=SPAM)
    assert passed.startswith(b"X-Spamnb-Status: unsure") and passed.endswith(SPAM)
    assert b"no model" in passed
    spamc(server, "-L", "spam", message=SPAM)
    spamc(server, "-L", "ham", message=HAM)
    assert learned() == {"ham": 1, "spam": 1}
    assert "reason=" not in server.report(SPAM)


def test_the_user_header_changes_nothing(serve, spamc, tmp_path, learned):
    server, before = serve(), learned()
    spamc(server, "-u", str(tmp_path / "kim"), "-L", "spam", message=SPAM)
    assert learned()["spam"] == before["spam"] + 1
    assert not list(tmp_path.glob("kim*"))


def test_learning_over_tcp_is_off_unless_asked_for(serve, spamc, learned):
    closed, before = serve("--listen", "127.0.0.1:0"), learned()
    spamc(closed, "-c", message=SPAM, status=1)
    refusal = closed.send(request("TELL", SPAM, "Message-class: ham", "Set: local"))
    assert refusal.startswith(b"SPAMD/1.0 77 ") and b"--allow-tell" in refusal
    assert learned() == before
    spamc(serve("--listen", "localhost:0", "--allow-tell"), "-L", "ham", message=SPAM)
    assert learned()["ham"] == before["ham"] + 1


def test_eight_clients_while_updates_run(program, tmp_path):
    program("spamc")
    with open(tmp_path / "index", "w") as index:
        for number in range(120):
            label, message = [("ham", HAM), ("spam", SPAM), ("ham", KOREAN_HAM)][number % 3]
            (tmp_path / str(number)).write_bytes(message + b"number %d\n" % number)
            print(label, number, file=index)
    command = [sys.executable, ROOT / "benchmarks" / "soak.py", tmp_path / "index"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "120 messages" in done.stdout

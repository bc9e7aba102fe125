"""The same call to both programs gives the same form of output and the same exit status."""

import os
import re
import shutil
import subprocess

import pytest

from tests.bogofilter.calls import HAM, OURS, SPAM, mbox
from tests.samples import SAMPLE, maildir, sample

# Both programs are sure of these, having learned them.
FILES = {"spam": sample("spam")[1], "ham": sample("ham")[1], "empty": b""}
FILES["mbox"] = mbox(FILES["spam"], FILES["ham"])


@pytest.fixture(scope="module")
def programs(tmp_path_factory, program):
    """Ours is called through a link, as a client that knows only the name would call it."""
    link = tmp_path_factory.mktemp("bin") / "bogofilter"
    link.symlink_to(OURS)
    return link, program("bogofilter")


@pytest.fixture(scope="module")
def taught(tmp_path_factory, programs):
    home = tmp_path_factory.mktemp("taught")
    for script in ("bogofilter -s < spam.mbox", "bogofilter -n < ham.mbox"):
        assert [done.returncode for done in run(programs, script, home, SAMPLE)] == [0, 0]
    return home


@pytest.fixture
def both(programs, tmp_path):
    """Run a line of shell with each program, and give the status and output that they share."""
    (mail := tmp_path / "mail").mkdir()
    for name, content in FILES.items():
        (mail / name).write_bytes(content)
    maildir(mail / "Maildir", [FILES["spam"]])

    def compare(script, home):
        ours, theirs = run(programs, script, home, mail)
        assert (ours.returncode, form(ours.stdout)) == (theirs.returncode, form(theirs.stdout))
        assert bool(ours.stderr) <= bool(theirs.stderr), ours.stderr
        return ours.returncode, ours.stdout

    return compare


def run(programs, script, home, folder):
    for each in programs:
        path = f"{os.path.dirname(each)}:/usr/bin:/bin"
        options = {"cwd": folder, "env": {"HOME": str(home), "PATH": path}, "capture_output": True}
        yield subprocess.run(script, shell=True, input=b"", **options)


def form(output):
    """The verdicts without their scores, and apart from them all the rest, byte for byte."""
    output = re.sub(rb"(?<=version[= ])[\d.]+", b"V", output)
    output = re.sub(rb"(?<=spamicity=)[01]\.\d{6},", b"N,", output)
    output = re.sub(rb"(?m)\b[01]\.\d{16}$", b"LONG", output)
    output = re.sub(rb"(?m)\b([SHU]) (?:[01](?:\.\d+)?|\d(?:\.\d+)?e-\d+)$", rb"\1 N", output)
    # Ours goes at the top of the header, and theirs at the bottom.
    field = rb"(?m)^X-(?:Bogosity|Other): .*\n"
    return re.findall(field, output), re.sub(field, b"", output)


CLAWS = [("printf 'spam\\nham\\n' | bogofilter -T -b", 1), ("bogofilter -T -b", 0)]
EVOLUTION = [("bogofilter < spam", 0), ("bogofilter --unicode=yes < ham", 1)]
KMAIL = [("bogofilter -p -e < spam", 0), ("bogofilter -p -e < ham", 0)]
SCRIPTS = [
    ("bogofilter -V | head -1", 0),
    ("bogofilter -p < ham", 1),
    ("bogofilter -uep < spam", 0),
    ("bogofilter -e < ham", 0),
    ("bogofilter -v < ham", 1),
    ("bogofilter -t < spam | grep -E '^S [01][.][0-9]{6}$'", 0),
    ("bogofilter -TT -I ham", 1),
    ("bogofilter -T < empty", 2),
    ("bogofilter -TM < mbox", 1),
    ("bogofilter -pM < mbox", 1),
    ("bogofilter -vB ham spam", 0),
    ("bogofilter -t -M -B mbox", 1),
    ("bogofilter -TMB mbox", 1),
    ("bogofilter -TB empty Maildir", 0),
    ("bogofilter -T -I Maildir", 0),
    ("bogofilter -pB spam ham", 1),
    ("bogofilter -p -I ham -O out; cat out", 0),
    ("bogofilter --passthrough --ham-true --spam-header-name=X-Other < ham", 0),
    ("bogofilter --fixed-terse --classify-files spam ham", 1),
    ("bogofilter --terse=yes -C -k 4 < ham", 1),
    ("bogofilter -I absent", 3),
    ("bogofilter -d absent < ham", 3),
    ("bogofilter ham", 3),
    ("bogofilter -sn < ham", 3),
    ("bogofilter -us < ham", 3),
]


@pytest.mark.parametrize(("script", "status"), CLAWS + EVOLUTION + KMAIL + SCRIPTS)
def test_classifying(script, status, both, taught, tmp_path):
    assert both(script, shutil.copytree(taught, tmp_path / "home"))[0] == status


def test_every_way_to_register(both, tmp_path):
    claws = ["-s -I spam", "-n -I ham", "-Sn -I spam", "-s -b", "-n -b", "-Sn -b"]
    evolution = ["--register-spam --unicode=yes < spam", "--register-ham < ham"]
    others = ["-s < spam", "-n < ham", "-Ns < ham", "-S < ham", "--unregister-nonspam < ham"]
    for options in [*claws, *evolution, *others, "-s < empty", "-n -B Maildir", "-d new -s < mbox"]:
        assert both(f"echo spam | bogofilter {options}", tmp_path) == (0, b"")
    both("bogofilter -vn < mbox 2>&1 | sed 's/# [1-9][0-9]* words/# N words/'", tmp_path)


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("echo spam | bogofilter -T -b", 3),
        ("bogofilter -T -b", 3),
        ("bogofilter --unicode=yes < spam", 3),
        ("bogofilter -V > /dev/null", 0),
        ("bogofilter -p -e < spam > /dev/null", 3),
        ("bogofilter -u -e -p < spam", 0),
        ("bogofilter -Sn -I ham", 0),
        ("bogofilter -S < ham", 0),
    ],
)
def test_the_first_run(script, status, both, tmp_path):
    assert both(script, tmp_path)[0] == status


def test_evolution_gets_past_its_first_error(both, tmp_path):
    (tmp_path / "mail" / "welcome").write_bytes(HAM)
    (tmp_path / "mail" / "other").write_bytes(SPAM)
    assert both("bogofilter < other", tmp_path)[0] == 3
    assert both("bogofilter --register-ham < welcome", tmp_path)[0] == 0
    assert both("bogofilter < empty", tmp_path)[0] == 2
    for done in run([OURS], "spamnb-bogofilter < other", tmp_path, tmp_path / "mail"):
        assert (done.returncode, done.stderr) == (2, b"")

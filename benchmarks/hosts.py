"""Time hosts that share a ledger in PostgreSQL, for 1,000 users, beside Debian's spamd.

The hosts, the database and the clients all run on this machine, and share its cores.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import command
from data import Corpora, Mail, argument_parser, only
from growth import without_envelope, write_mbox
from stopwatch import Row
from tables import marked, print_table

from spamnb.store.address import parse
from spamnb.store.location import Location
from spamnb.store.table import file_state
from spamnb.store.transfer import copy_ledger

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests import postgres
from tests.hosts.hosts import Host, within

USERS = [f"user{number}" for number in range(1000)]
MESSAGES_EACH, CLIENTS, ROUNDS = 200, 4, 3
LESSONS, TIMED_LESSONS, MOST_DELAY = 500, 100, 2
SPAMD = "/usr/sbin/spamd"
_BAYES_ALONE = """loadplugin Mail::SpamAssassin::Plugin::Check
loadplugin Mail::SpamAssassin::Plugin::Bayes
bayes_path {}/bayes
bayes_file_mode 0777
bayes_auto_learn 0
bayes_auto_expire 0
body BAYES_99 eval:check_bayes('0.99', '1.00')
tflags BAYES_99 learn
score BAYES_99 6
"""
_numbers = count()


def boxes(folder: Path, mail: list[Mail]) -> dict[str, Path]:
    folder.mkdir()
    return {f"--{it}": write_mbox(folder / it, only(it, mail)) for it in ("ham", "spam")}


def trained(model: Path, given: dict[str, Path], *options: str) -> Path:
    command.spamnb(
        "train", "--model", model, *(it for pair in given.items() for it in pair), *options
    )
    return model


@contextmanager
def spamd(folder: Path, given: dict[str, Path]) -> Iterator[Path]:
    """With no rule but that of Bayes, and no network tests. Gives its socket."""
    for each in (rules := folder / "rules", site := folder / "site"):
        each.mkdir(parents=True)
    folder.chmod(0o777)
    (rules / "bayes.cf").write_text(_BAYES_ALONE.format(folder))
    (site / "bayes.pre").write_text("".join(_BAYES_ALONE.splitlines(keepends=True)[:2]))
    where = ["--local", f"--configpath={rules}", f"--siteconfigpath={site}"]
    for option, box in given.items():
        subprocess.run(["sa-learn", *where, option, "--mbox", box], check=True, capture_output=True)
    where += ["--nouser-config", "--syslog=null", f"--socketpath={folder}/socket"]
    user = [] if os.geteuid() else ["--username=nobody"]
    words = [SPAMD, *where, *user, f"--min-children={CLIENTS}"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as server:
        try:
            within(60, (folder / "socket").exists)
            yield folder / "socket"
        finally:
            server.terminate()


def verdicts_a_second(socket: Path, users: list[str], mail: list[Mail]) -> float:
    def is_spam(user: str, each: Mail) -> bool:
        with each.path.open("rb") as message:
            words = ["spamc", "-F", "/dev/null", "-x", "-c", "-U", str(socket), "-u", user]
            status = subprocess.run(words, stdin=message, stdout=subprocess.DEVNULL).returncode
        assert status in (0, 1), "spamc failed"
        return bool(status)

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        caught = sum(pool.map(is_spam, users, mail))
    assert caught > len(only("spam", mail)) / 2, f"{socket} is not judging"
    return len(mail) / (time.perf_counter() - start)


def fresh(chance: random.Random, mail: list[Mail]) -> tuple[str, str, bytes]:
    """A user, a label and a message that nobody has learned."""
    each = chance.choice(mail)
    message = b"X-Lesson: %d\n" % next(_numbers) + without_envelope(each)
    return chance.choice(USERS), each.label, message


def have_caught_up(hosts: list[Host], users: list[str]) -> None:
    for user in users:
        within(600, lambda user=user: hosts[0].table(user) == hosts[1].table(user) is not None)


def lessons_a_second(hosts: list[Host], chance: random.Random, mail: list[Mail]) -> float:
    """Until every one is in the tables of both hosts."""
    lessons = [(chance.choice(hosts), fresh(chance, mail)) for _ in range(LESSONS)]
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        assert all(pool.map(lambda pair: pair[0].teach(*pair[1]), lessons))
    have_caught_up(hosts, [lesson[0] for _, lesson in lessons])
    return LESSONS / (time.perf_counter() - start)


def delays(taught: Host, other: Host, chance: random.Random, mail: list[Mail]) -> list[float]:
    """From the start of a lesson until the other host has judged with it, one lesson at a time."""

    def delay(user: str, label: str, message: bytes) -> float:
        before, start = file_state(str(other.model(user))), time.perf_counter()
        assert taught.teach(user, label, message)
        within(60, lambda: file_state(str(other.model(user))) != before)
        other.report(user, message)
        return time.perf_counter() - start

    return [delay(*fresh(chance, mail)) for _ in range(TIMED_LESSONS)]


def rows(scratch: Path, cluster: postgres.Cluster, corpora: Corpora, seed: int) -> Iterator[Row]:
    chance, (learned, new) = random.Random(seed), corpora.halves("spamassassin")
    trained(
        scratch / "site.json", site := boxes(scratch / "site", learned), "--ledger", cluster.url
    )
    own = trained(
        scratch / "own.json", boxes(scratch / "own", chance.sample(learned, MESSAGES_EACH))
    )
    for user in USERS:
        copy_ledger(Location(str(own)), Location("", shared=parse(f"{cluster.url}#{user}")))
    [size] = cluster.sql("SELECT pg_database_size(current_database())", cluster.database)
    each = int(size) / (len(USERS) * MESSAGES_EACH + len(learned))
    yield ["the database, for each message", f"{each / 1e3:.1f} kB", ""]
    yield [f"a table of {MESSAGES_EACH} messages", f"{own.stat().st_size / 1e6:.1f} MB", ""]

    with Host(scratch / "a", cluster.url) as first, Host(scratch / "b", cluster.url) as second:
        start, hosts = time.perf_counter(), [first, second]
        for user in USERS:
            first.report(user, b"Subject: hello\n\n"), second.report(user, b"Subject: hello\n\n")
        have_caught_up(hosts, USERS)
        built = 2 * len(USERS) / (time.perf_counter() - start)
        yield ["tables that new hosts build, a second", f"{built:.0f}", ""]

        with spamd(scratch / "spamd", site) as peer:
            samples = [
                (chance.sample(USERS, 1000), chance.sample(new, 1000)) for _ in range(ROUNDS)
            ]
            pairs = [[verdicts_a_second(it, *s) for it in (first.socket, peer)] for s in samples]
        ours, theirs = map(median, zip(*pairs, strict=True))
        yield ["verdicts a second, of one host", f"{ours:.0f}", ""]
        yield ["the same, of spamd with one model", f"{theirs:.0f}", ""]
        yield ["ratio", f"{median(a / b for a, b in pairs):.1f}x", ""]

        rate = median(lessons_a_second(hosts, chance, new) for _ in range(ROUNDS))
        yield ["lessons a second, each reaching two hosts", f"{rate:.0f}", ""]
        with Host(scratch / "c", cluster.url, "--queue") as queueing:
            for name, host in (("", first), (", with --queue", queueing)):
                found = delays(host, second, chance, new)
                worst = marked(f"{max(found):.2f} s", max(found) <= MOST_DELAY)
                cell = f"{median(found):.2f} s; {worst}"
                yield [f"delay to another host{name}: median; worst", cell, f"{MOST_DELAY} s"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not (postgres.programs() and os.path.exists(SPAMD) and shutil.which("spamc")):
        raise SystemExit("this needs Debian's packages postgresql, spamd and spamc")
    with TemporaryDirectory(dir="/tmp") as folder, postgres.running(is_durable=True) as cluster:
        # spamd works as another user.
        os.chmod(folder, 0o755)
        corpora = Corpora(arguments.corpora, Path(folder))
        found = rows(Path(folder), cluster, corpora, arguments.seed)
        print_table(f"Hosts that share {len(USERS):,} users", ["", "spamnb", "target"], found)


if __name__ == "__main__":
    main()

"""Servers that share a ledger."""

import json
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from spamnb.mail.identity import identity, split
from tests.hosts.hosts import within
from tests.postgres import PASSWORD
from tests.samples import BOTH, mail, sample
from tests.serve.running import HAM, KOREAN_SPAM, SPAM, request, serving

# Benchmarks time the delay. This is only how long a busy machine is given.
PATIENCE = 60
either_way = pytest.mark.parametrize("options", [[], ["--queue"]], ids=["at once", "queued"])


def changes(cluster):
    """Of all users, in order: the name, the identity and the label."""
    query = """SELECT name, encode(identity, 'hex'), label FROM spamnb.all_changes c
        JOIN spamnb.models m ON m.id = model WHERE name != '' ORDER BY c.id"""
    return [tuple(row.split("|")) for row in cluster.sql(query, cluster.database)]


def key(message):
    return identity(*split(message)).hex()


def with_site(*hosts):
    for host in hosts:
        within(PATIENCE, lambda host=host: host.report("nobody", SPAM).startswith("spam"))
    return hosts


def agree(user, *hosts):
    """Whether all have the same table. Each is read once, since it may appear at any moment."""
    tables = {host.table(user) for host in hosts}
    return len(tables) == 1 and None not in tables


def signal_all(processes, number):
    """Some may have ended since they were listed."""
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(int(process), number)


@either_way
def test_a_lesson_reaches_the_hosts_that_serve_its_user_and_no_others(start, options):
    first, second, third = with_site(start(*options), start(), start())
    before = second.report("ann", SPAM)
    assert first.teach("ann", "ham", SPAM)
    within(PATIENCE, lambda: agree("ann", first, second))
    assert first.report("ann", SPAM) == second.report("ann", SPAM) != before
    assert second.report("bob", SPAM) == before
    assert not third.model("ann").parent.exists() and not second.model("bob").parent.exists()

    # Meanwhile it judges by the site's model.
    assert third.report("ann", SPAM) in (before, first.report("ann", SPAM))
    within(PATIENCE, lambda: agree("ann", first, third))
    assert third.teach("ann", "forget", SPAM)
    within(PATIENCE, lambda: first.report("ann", SPAM) == before)


def test_servers_of_one_model_follow_each_other_and_stop_cleanly(url, spamnb, tmp_path):
    spamnb("train", *BOTH, "--model", tmp_path / "a", "--ledger", f"{url}#office")
    common = "--listen", "127.0.0.1:0", "--allow-tell", "--ledger", f"{url}#office", "--model"
    with serving(*common, tmp_path / "a") as first, serving(*common, tmp_path / "b") as second:
        within(PATIENCE, lambda: second.report(SPAM) == first.report(SPAM))
        before, server = second.report(SPAM), second.process.pid
        # Its follower is among them, and is started again.
        children = Path(f"/proc/{server}/task/{server}/children").read_text().split()
        signal_all(children, signal.SIGKILL)
        assert b"DidSet" in first.send(request("TELL", SPAM, "Message-class: ham", "Set: local"))
        within(PATIENCE, lambda: second.report(SPAM) == first.report(SPAM) != before)


def test_commands_on_any_host_reach_the_servers(start, spamnb, tmp_path):
    first, second = with_site(start(), start())
    secret = mail("an unmistakable xylophone")
    for message in (secret, SPAM):
        assert first.teach("ann", "spam", message)
    assert second.teach("ann", "ham", HAM)
    there = "--model", second.model("ann"), "--ledger", second.url
    (tmp_path / "secret").write_bytes(secret)
    spamnb("update", "--forget", tmp_path / "secret", "--purge", *there)
    within(PATIENCE, lambda: agree("ann", first, second))
    assert b"xylophone" not in first.table("ann")
    spamnb("undo", "2", *there)
    within(PATIENCE, lambda: agree("ann", first, second))
    assert json.loads(first.table("ann"))["messages"] == {"ham": 1, "spam": 0}

    before = first.report("bob", SPAM)
    spamnb("update", "--ham", "-", "--model", second.site, "--ledger", second.url, input=SPAM)
    within(PATIENCE, lambda: first.report("bob", SPAM) != before)


def test_while_the_database_is_down_mail_is_judged_and_lessons_wait(start, own_cluster, spamnb):
    first, second = with_site(start(), start())
    assert first.teach("ann", "spam", KOREAN_SPAM) and first.teach("ann", "spam", SPAM)
    before = first.report("ann", SPAM)
    own_cluster.crash()
    # The owner's second thought must win, whichever host is heard first.
    assert second.teach("ann", "spam", HAM) and first.teach("ann", "ham", HAM)
    assert first.teach("ann", "forget", KOREAN_SPAM)
    second.kill(), first.kill(), first.start()
    assert first.report("ann", SPAM) == before
    asked = "status", "--model", first.site, "--users", first.users, "--ledger", first.url
    done = spamnb(*asked, "--check", status=os.EX_UNAVAILABLE)
    assert b"not known; lessons in the queue: 2" in done.stdout

    own_cluster.start()
    within(PATIENCE, lambda: not first.waiting())
    second.start()
    within(PATIENCE, lambda: not second.waiting() and agree("ann", first, second))
    later = [("ann", key(HAM), "ham"), ("ann", key(KOREAN_SPAM), "")]
    assert sorted(changes(own_cluster)[2:]) == sorted(later)
    assert "lessons wait in the queue" in first.log.read_text()
    assert PASSWORD not in first.log.read_text() + done.stdout.decode() + done.stderr.decode()


def test_a_first_lesson_is_found_by_a_host_that_was_not_listening(start, own_cluster):
    first, second = with_site(start(), start())
    second.report("ann", SPAM)
    time.sleep(0.5)
    os.killpg(second.process.pid, signal.SIGSTOP)
    own_cluster.crash(), own_cluster.start()
    assert first.teach("ann", "ham", SPAM)
    within(PATIENCE, lambda: first.table("ann"))
    os.killpg(second.process.pid, signal.SIGCONT)
    within(PATIENCE, lambda: agree("ann", first, second))


def test_no_verdict_waits_for_a_database_that_has_frozen(start, own_cluster):
    [host] = with_site(start())
    before = host.report("ann", SPAM)
    server = (own_cluster.folder / "data/postmaster.pid").read_text().split()[0]
    others = own_cluster.sql("SELECT pid FROM pg_stat_activity WHERE usename = 'spamnb'")
    frozen = [server, *others]
    try:
        signal_all(frozen, signal.SIGSTOP)
        assert {host.report(f"user{number}", SPAM) for number in range(20)} == {before}
        assert host.teach("ann", "ham", SPAM) and host.waiting()
    finally:
        signal_all(frozen, signal.SIGCONT)
    within(PATIENCE, lambda: host.report("ann", SPAM) != before)


def test_status_says_how_far_a_host_is_behind_and_a_restart_mends_that(start, spamnb):
    first, second = with_site(start(), start())
    assert second.teach("ann", "ham", HAM)
    second.kill()
    assert first.teach("ann", "spam", SPAM) and first.teach("ann", "spam", KOREAN_SPAM)

    def status(*more):
        return json.loads(spamnb("status", "--json", "--ledger", second.url, *more).stdout)

    behind = status("--model", second.model("ann"))["shared"]["behind"]
    assert behind["runs"] == 2 and behind["seconds"] > 0
    whole = "--model", second.site, "--users", second.users
    assert status(*whole)["users"]["behind"]["runs"] == 2
    second.start()
    within(PATIENCE, lambda: agree("ann", first, second))
    assert status(*whole)["users"]["behind"] == {"models": 0, "runs": 0, "seconds": 0}


def test_a_table_that_could_not_be_written_is_tried_again(start):
    first, second = with_site(start(), start())
    assert second.teach("ann", "ham", HAM)
    (obstacle := Path(f"{second.model('ann')}.new")).mkdir()
    assert first.teach("ann", "spam", SPAM)
    within(PATIENCE, lambda: "cannot bring a model up to date" in second.log.read_text())
    time.sleep(1)
    obstacle.rmdir()
    within(PATIENCE, lambda: agree("ann", first, second))


def test_a_copy_that_is_long_unused_is_removed_and_comes_back_when_needed(start):
    [host] = with_site(start())
    assert host.teach("ann", "ham", SPAM) and host.teach("bob", "ham", SPAM)
    table = host.table("ann")
    host.kill()
    os.utime(f"{host.model('ann')}.copy", (0, 0))
    host.start()
    within(PATIENCE, lambda: not host.table("ann"))
    assert host.table("bob")
    host.report("ann", SPAM)
    within(PATIENCE, lambda: host.table("ann") == table)


@either_way
def test_connections_are_few_however_many_users_there_are(start, own_cluster, options):
    own_cluster.sql("ALTER ROLE spamnb CONNECTION LIMIT 20")
    [host] = with_site(start(*options))
    with ThreadPoolExecutor(60) as pool:
        assert all(pool.map(lambda number: host.teach(f"u{number}", "spam", SPAM), range(60)))
    within(PATIENCE, lambda: len(changes(own_cluster)) == 60)
    assert "too many connections" not in (own_cluster.folder / "log").read_text()


def test_2000_lessons_among_kills_and_restarts(start, own_cluster, spamnb, tmp_path):
    hosts, chance = with_site(start(), start(), start("--queue")), random.Random(0)
    users = [f"user{number}@example.org" for number in range(50)]
    lessons = [
        (chance.choice(users), label, b"X-Lesson: %d\n" % number + chance.choice(sample(label)))
        for number, label in enumerate(chance.choices(["ham", "spam"], k=2000))
    ]
    taught, faults = threading.Semaphore(0), ["host", "database", "host"] * 4

    def teach(lesson):
        """As a client would, which tries another host until one answers."""
        its_chance = random.Random(lesson[2])
        within(10 * PATIENCE, lambda: its_chance.choice(hosts).teach(*lesson))
        taught.release()

    with ThreadPoolExecutor(6) as pool:
        teaching = pool.map(teach, lessons)
        for fault in faults:
            for _ in range(len(lessons) // (len(faults) + 1)):
                assert taught.acquire(timeout=10 * PATIENCE)
            host = chance.choice(hosts)
            host.kill() if fault == "host" else own_cluster.crash()
            time.sleep(1)
            host.start() if fault == "host" else own_cluster.start()
        list(teaching)

    within(5 * PATIENCE, lambda: not any(host.waiting() for host in hosts))
    expected = [(user, key(message), label) for user, label, message in lessons]
    assert sorted(changes(own_cluster)) == sorted(expected)
    for user in users:
        for host in hosts:
            host.report(user, HAM)
    within(PATIENCE, lambda: all(agree(user, *hosts) for user in users))
    for user in users:
        counts = json.loads(hosts[0].table(user))["messages"]
        assert counts == {c: sum(it[:2] == (user, c) for it in lessons) for c in ("ham", "spam")}
        for message in (HAM, SPAM):
            assert len({host.report(user, message) for host in hosts}) == 1
    # One machine comes to the same table from the same history.
    for user in users[:5]:
        spamnb("ledger", "copy", f"{own_cluster.url}#{user}", tmp_path / user)
        assert (tmp_path / user).read_bytes() == hosts[0].table(user)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for another user")
def test_a_server_that_stays_root_follows_a_user_who_owns_their_folder(start, readable_by_all):
    first, second = with_site(start(), start("--queue"))
    second.users.parents[1].chmod(0o755)
    (folder := second.model("ann").parent).mkdir()
    os.chown(folder, 4321, 4321)
    assert second.teach("ann", "ham", SPAM)
    within(PATIENCE, lambda: second.table("ann") and not second.waiting())
    assert first.teach("ann", "spam", HAM)
    within(PATIENCE, lambda: agree("ann", first, second))
    assert {path.stat().st_uid for path in folder.rglob("*")} == {4321}

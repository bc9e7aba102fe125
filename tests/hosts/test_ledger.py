"""A ledger in PostgreSQL, through the commands of hosts that run no server."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spamnb.errors import UsageError
from spamnb.learn.catch_up import fetch
from spamnb.learn.queued import learn_queue
from spamnb.store import account_locks, host_copy, queue, schema
from spamnb.store.address import USERS_MARK, parse
from spamnb.store.database import connect
from spamnb.store.last_words import LastWords
from spamnb.store.ledger import open_ledger
from spamnb.store.lesson import Basis, Lesson
from spamnb.store.location import Location
from tests.hosts.hosts import within
from tests.learn.conftest import Learner
from tests.postgres import PASSWORD
from tests.samples import BOTH, NEW, json_lines, mail, maildir, sample
from tests.watch.boxes import Child, Local

HAM, SPAM = sample("ham"), sample("spam")
TESTS = Path(__file__).parents[1]


def rows(learner):
    with connect(learner.location) as database:
        return {
            table: sorted(map(repr, map(as_numbers, database.rows_of(table))))
            for table in schema.TABLES
        }


def as_numbers(row):
    return [int(each) if isinstance(each, bool) else each for each in row]


@pytest.mark.parametrize("seed", range(4))
def test_hosts_that_take_turns_come_to_the_table_of_one_machine(tmp_path, url, seed):
    hosts = [Learner(tmp_path / name, url) for name in "abc"]
    alone, chance = Learner(tmp_path / "alone"), random.Random(seed)
    for each in (hosts[0], alone):
        each.train(ham=HAM[:20], spam=SPAM[:20])
    for _ in range(25):
        host, message = chance.choice(hosts), chance.choice(HAM[10:25] + SPAM[10:25])
        action = chance.choice(["ham", "spam"] * 3 + ["forget", "purge", "undo"])
        number = chance.choice(alone.runs()).id
        for each in (host, alone):
            if action == "purge":
                each.update(forget=[message], purge=True)
            elif action != "undo":
                each.update(**{action: [message]})
            elif number > 1:
                each.undo(number)
        fetch((reader := chance.choice(hosts)).location)
        assert reader.table == alone.table


@pytest.mark.parametrize("seed", range(4))
def test_the_last_word_on_a_message_wins_whichever_queue_is_learned_first(tmp_path, url, seed):
    hosts, chance = [Learner(tmp_path / name, url) for name in "abc"], random.Random(seed)
    hosts[0].train(ham=HAM[:5], spam=SPAM[:5])
    for _ in range(6):
        for label in chance.choices(["ham", "spam", None], k=4):
            queue.put(chance.choice(hosts).location, label, "ann", HAM[0])
        for host in chance.sample(hosts, 3):
            learn_queue(host.location)
        assert hosts[0].held(HAM[0]) == (label and (label, True))


@pytest.mark.parametrize("is_purged", [False, True])
def test_a_lesson_that_has_waited_gives_way_to_a_later_command(tmp_path, url, is_purged):
    first, second = Learner(tmp_path / "a", url), Learner(tmp_path / "b", url)
    first.train(ham=HAM[:5], spam=SPAM[:5])
    first.update(ham=[HAM[5]])
    queue.put(second.location, "spam", "ann", HAM[5])
    first.update(forget=[HAM[5]], purge=True) if is_purged else first.update(ham=[HAM[5]])
    assert learn_queue(second.location).plan.unchanged["left as corrected since"] == 1
    assert first.table == second.table and second.counts == (6 - is_purged, 5)


def test_a_lesson_that_has_waited_does_not_give_way_to_a_hint(tmp_path, url):
    host = Learner(tmp_path / "a", url)
    hint = Lesson("moved", b"identity", "ham", basis=Basis.HINT)
    word = hint._replace(label="spam", basis=Basis.WORD, given=1)
    with connect(host.location, create=True) as database:
        assert LastWords(database).admit([hint], now=2) == [hint]
        assert LastWords(database).admit([word], now=3) == [word]


def test_an_undo_that_changes_no_count_reaches_another_host(tmp_path, url):
    first, second = Learner(tmp_path / "a", url), Learner(tmp_path / "b", url)
    first.train(ham=HAM[:50], spam=SPAM[:50])
    first.update(ham=[SPAM[0]], spam=[HAM[0]])
    second.update(ham=[HAM[50]])
    before = second.path.read_bytes()
    first.undo(2)
    fetch(second.location)
    assert first.path.read_bytes() == second.path.read_bytes() != before


def test_a_host_that_was_away_for_months_catches_up(tmp_path, url, monkeypatch):
    first, second = Learner(tmp_path / "a", url), Learner(tmp_path / "b", url)
    first.train(ham=HAM[:5], spam=SPAM[:5])
    second.update(ham=[HAM[5]])
    for month in range(1, 4):
        later = first.runs()[0].time + 40 * 86_400
        monkeypatch.setattr("time.time", lambda later=later: later)
        first.update(spam=SPAM[5 * month : 5 * month + 5])
    assert 2 not in [run.id for run in first.runs()]
    second.update(ham=[HAM[6]])
    assert second.counts == (7, 20)


def test_hosts_that_all_begin_at_once_lose_nothing(tmp_path, url, spamnb):
    def learn(number):
        model = "--model", tmp_path / str(number), "--ledger", url
        spamnb("update", "--spam", "-", *model, input=SPAM[number])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(learn, range(8)))
    done = spamnb("status", "--json", "--model", tmp_path / "new", "--ledger", url)
    assert json.loads(done.stdout)["messages"] == {"ham": 0, "spam": 8}


def test_hosts_take_turns_in_an_account(tmp_path, url, monkeypatch):
    first, second = Learner(tmp_path / "a", url), Learner(tmp_path / "b", url)

    def take_turn(account):
        with account_locks.turn(second.location, account):
            return account

    with ThreadPoolExecutor() as pool:
        with account_locks.turn(first.location, "ann"):
            monkeypatch.setenv("HOME", str(second.folder))
            same, other = pool.submit(take_turn, "ann"), pool.submit(take_turn, "bob")
            assert other.result(60) == "bob"
            with pytest.raises(TimeoutError):
                same.result(0.5)
        assert same.result(60) == "ann"


def test_one_users_rows_are_out_of_anothers_reach(tmp_path, database, cluster):
    name, url = database
    ann, bob = (Learner(tmp_path / user, f"{url}#{user}") for user in ("ann", "an_"))
    maildir(tmp_path / "inbox", HAM[:10])
    for each in (ann, bob):
        each.train(ham=[tmp_path / "inbox"], spam=SPAM[:10])
    before = rows(ann)
    bob.update(forget=[HAM[0]], purge=True), bob.train(ham=HAM[:3], spam=SPAM[:3]), bob.undo()
    with connect(bob.location) as bobs:
        for table in schema.TABLES:
            bobs.execute(f"DELETE FROM {table}")
    assert rows(ann) == before and before["copies"] and not any(rows(bob).values())
    cluster.sql("DELETE FROM spamnb.models WHERE name = 'ann'", name)
    assert cluster.sql("SELECT count(*) FROM spamnb.all_contents", name) == ["0"]


def test_a_copy_goes_both_ways_with_its_history_and_over_nothing(tmp_path, url, spamnb):
    first, there, back = (
        Learner(tmp_path / "a"),
        Learner(tmp_path / "b", url),
        Learner(tmp_path / "c"),
    )
    files = maildir(tmp_path / "inbox", [*HAM[:20], mail("a name", subject="\0")])
    first.train(ham=[tmp_path / "inbox"], spam=SPAM[:20])
    first.update(spam=[files[0]]), first.update(forget=[SPAM[1]], purge=True)
    assert PASSWORD.encode() not in spamnb("ledger", "copy", first.path, url).stdout
    spamnb("ledger", "copy", url, back.path)
    assert rows(first) == rows(there) == rows(back)
    assert back.path.read_bytes() == first.path.read_bytes()
    for source, target in ((first.path, url), (url, back.path), (url, NEW / "english-ham.eml")):
        assert b"left as it is" in spamnb("ledger", "copy", source, target, status=64).stderr
    assert b"no ledger" in spamnb("ledger", "copy", f"{url}#x", tmp_path / "x", status=66).stderr
    for each in (first, there, back):
        maildir(tmp_path / "inbox", [HAM[20]] * (each is first))
        each.undo(2), each.update(ham=[tmp_path / "inbox"])
    assert first.table == there.table == back.table and first.counts == (22, 19)


@pytest.mark.parametrize("fixture", ["format-1", "format-2"])
def test_the_ledger_of_any_release_can_be_copied(tmp_path, url, spamnb, fixture):
    model = shutil.copytree(TESTS / fixture, tmp_path / "old") / "model.json"
    messages = json.loads(model.read_text())["messages"]
    spamnb("ledger", "copy", model, url)
    spamnb("update", "--spam", "-", "--model", model, "--ledger", url, input=SPAM[0])
    spamnb("undo", "--model", tmp_path / "new", "--ledger", url)
    assert json.loads((tmp_path / "new").read_text())["messages"] == messages


def test_a_table_that_is_no_copy_is_never_replaced(own_model, url, spamnb, tmp_path):
    before = own_model.read_bytes()
    for _ in ("while the ledger is empty", "and once it holds another model"):
        done = spamnb("update", "--spam", "-", "--ledger", url, input=SPAM[0], status=65)
        assert b"spamnb ledger copy" in done.stderr and own_model.read_bytes() == before
        spamnb("train", *BOTH, "--model", tmp_path / "other", "--ledger", url)
    # Nor is the copy of one user's model taken for another's.
    anns = "--model", tmp_path / "anns", "--ledger"
    spamnb("update", "--spam", "-", *anns, f"{url}#ann", input=SPAM[0])
    spamnb("update", "--spam", "-", *anns, url, input=SPAM[0], status=65)
    done = spamnb("update", "--spam", "-", *anns[:2], input=SPAM[0], status=65)
    assert b"give --ledger" in done.stderr


@pytest.fixture
def users(tmp_path):
    """As a server leaves it."""
    (folder := tmp_path / "users").mkdir()
    (folder / USERS_MARK).touch()
    return folder


def test_a_shared_model_gets_no_ledger_of_its_own_by_mistake(tmp_path, users, url, spamnb):
    spamnb("train", *BOTH, "--model", tmp_path / "site", "--ledger", url)
    (tmp_path / "link").symlink_to(users / "ann")
    (tmp_path / "disk2/bob").mkdir(parents=True)
    (users / "bob").symlink_to(tmp_path / "disk2/bob")
    maildir(box := tmp_path / "mail", HAM[:2])
    commands = ["train", *BOTH], ["update", "--spam", NEW], ["watch", box], ["watch", "--once", box]
    for name in ("site", "users/ann/model.json", "link/model.json", "users/bob/model.json"):
        for words in commands:
            assert b"give --ledger" in spamnb(*words, "--model", tmp_path / name, status=65).stderr
    assert not [*tmp_path.rglob("*.ledger"), *tmp_path.rglob("*.before-*")]
    assert not [*tmp_path.rglob("*.watch-*")]


def test_a_running_watcher_begins_no_ledger_once_its_model_is_shared(tmp_path, url, spamnb):
    box, model = Local(tmp_path / "Maildir").fill(), tmp_path / "model.json"
    box.watch("--model", model)
    with Child("watch", box.name, "--model", model) as watcher:
        within(60, lambda: "Watching" in watcher.said())
        with account_locks.turn(Location(str(model)), box.name):
            spamnb("ledger", "copy", model, url)
            (ledger := Path(f"{model}.ledger")).unlink()
        box.put(SPAM[-1])
        within(60, lambda: ledger.exists() or "give --ledger" in watcher.said())
        os.kill(watcher.pid, signal.SIGTERM)
        assert watcher.wait().status == 0
    assert not ledger.exists()


def test_a_user_who_was_copied_out_learns_and_recovers_alone(tmp_path, users, url, spamnb):
    spamnb("train", *BOTH, "--model", tmp_path / "site", "--ledger", url)
    spamnb("ledger", "copy", url, model := users / "ann/model.json")
    spamnb("update", "--spam", NEW, "--model", model)
    (users / "ann/model.json.ledger").write_bytes(b"damaged" * 1000)
    assert b"could not be used" in spamnb("train", *BOTH, "--model", model).stderr


def test_a_link_cannot_choose_another_users_name(users, url, spamnb):
    there = "--ledger", url, "--model"
    spamnb("update", "--spam", "-", *there, users / "bob/model.json", input=mail("xylophone"))
    (users / "eve/bob").mkdir(parents=True)
    (users / "eve" / USERS_MARK).touch()
    (users / "eve/model.json").symlink_to("bob/model.json")
    spamnb("update", "--spam", "-", *there, users / "eve/model.json", input=SPAM[0])
    assert "xylophone" in (users / "bob/model.json").read_text()
    assert "xylophone" not in (users / "eve/model.json").read_text()
    # Nor is a link from outside taken for the site's model.
    (link := users.parent / "link").symlink_to(users / "cat/model.json")
    done = spamnb("update", "--spam", "-", *there, link, input=SPAM[0], status=os.EX_USAGE)
    assert str(users / "cat/model.json").encode() in done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for another user")
def test_a_user_who_owns_their_folder_learns_in_the_background(url, spamnb, readable_by_all):
    with tempfile.TemporaryDirectory(dir="/tmp") as users:
        os.chmod(users, 0o755)
        Path(users, USERS_MARK).touch(0o600)
        (model := Path(users, "ann/model.json")).parent.mkdir()
        os.chown(model.parent, 4321, 4321)
        spamnb("update", "--queue", "--spam", "-", "--model", model, "--ledger", url, input=SPAM[0])
        within(60, lambda: model.exists() and not any(model.parent.glob("*.queue/*.spam")))


@pytest.mark.parametrize(
    ("cause", "fault"),
    [
        ("late", "do not arrive"),
        ("undone", "do not arrive"),
        ("purged", "do not arrive"),
        ("restored", "do not arrive"),
        ("lost", "is no copy"),
        ("unmarked", "is no copy"),
        ("queued", "stuck in its queue"),
    ],
)
def test_the_check_fails_for_a_user_who_is_left_behind(
    tmp_path, users, url, spamnb, monkeypatch, cause, fault
):
    whole = "--model", tmp_path / "site", "--ledger", url
    spamnb("train", *BOTH, *whole)
    here, elsewhere = Learner(users / "ann", f"{url}#ann"), Learner(tmp_path / "b", f"{url}#ann")
    here.train(ham=HAM, spam=SPAM), here.update(forget=HAM[:1])
    spamnb("status", "--check", *whole, "--users", users)
    if cause == "late":
        elsewhere.update(ham=[SPAM[0]])
        with connect(here.location) as database:
            database.execute("UPDATE runs SET time = time - 600")
    elif cause in ("undone", "purged"):
        earlier = time.time_ns() - 600 * 10**9
        monkeypatch.setattr("time.time_ns", lambda: earlier)
        elsewhere.undo() if cause == "undone" else elsewhere.update(forget=HAM[:1], purge=True)
    elif cause == "restored":
        # From a backup that is older than a purge.
        here.update(forget=HAM[:1], purge=True)
        with connect(here.location) as database:
            database.execute("UPDATE runs SET time = time - 600, stamp = substr(stamp, 1, 16)")
    elif cause == "unmarked":
        shutil.copy(tmp_path / "site", here.path)
        host_copy.unmark(here.location)
    elif cause == "lost":
        with connect(here.location) as database:
            database.execute("DELETE FROM runs")
    else:
        queue.put(here.location, "ham", "ann", SPAM[0])
        os.utime(queue.waiting(here.location)[0], (0, 0))
    done = spamnb("status", "--check", *whole, "--users", users, status=os.EX_UNAVAILABLE)
    assert fault.encode() in done.stderr
    spamnb("status", "--check", "--model", here.path, "--ledger", url, status=os.EX_UNAVAILABLE)


@pytest.mark.parametrize(
    "target",
    [
        "",
        "#ann",
        "host=db",
        "host=db password=hunter2",
        "port=1 user=ann",
        "postgresql:/db/mail?password=hunter2",
        "postgresql:/spamnb:hunter2@db/mail",
    ],
)
def test_a_broken_url_is_not_taken_for_a_path(own_model, spamnb, monkeypatch, target):
    monkeypatch.chdir(own_model.parent)
    done = spamnb("ledger", "copy", own_model, target, status=os.EX_USAGE)
    assert b"postgresql://" in done.stderr and b"hunter2" not in done.stderr


@pytest.mark.parametrize("target", ["backup/host=mx1/model.json", "day=monday.json"])
def test_a_path_is_not_taken_for_a_database(own_model, spamnb, monkeypatch, target):
    monkeypatch.chdir(own_model.parent)
    spamnb("ledger", "copy", own_model, target)
    assert Path(target).read_bytes() == own_model.read_bytes()


def test_with_no_table_and_no_database_only_the_sites_model_judges(own_model, tmp_path, spamnb):
    new = "--model", tmp_path / "new", "--ledger", f"postgresql:///mail?host={tmp_path}"
    assert json_lines(spamnb("classify", "--json", NEW, *new, "--base", own_model))
    assert b"cannot use the ledger" in spamnb("status", *new, status=os.EX_TEMPFAIL).stderr


def test_a_table_is_built_while_the_sites_model_judges(own_model, tmp_path, url, spamnb):
    first, second = Learner(tmp_path / "a", url), Learner(tmp_path / "b", url)
    first.train(ham=HAM[:5], spam=SPAM[:5])
    spamnb("classify", NEW, "--model", second.path, "--ledger", url, "--base", own_model)
    within(60, lambda: second.path.exists() and second.table == first.table)


def test_a_run_that_was_undone_is_not_counted_as_missing(tmp_path, url, spamnb):
    first, second = Learner(tmp_path / "a", url), Learner(tmp_path / "b", url)
    first.train(ham=HAM[:5], spam=SPAM[:5])
    first.update(ham=[HAM[5]]), first.undo(), fetch(second.location), first.update(ham=[HAM[6]])
    done = spamnb("status", "--json", "--model", second.path, "--ledger", url)
    assert json.loads(done.stdout)["shared"]["behind"]["runs"] == 1


def test_a_fresh_undo_of_an_old_run_is_not_late(tmp_path, url):
    first, second = Learner(tmp_path / "a", url), Learner(tmp_path / "b", url)
    first.train(ham=HAM[:5], spam=SPAM[:5])
    second.update(ham=[HAM[5]])
    with open_ledger(second.location) as ledger:
        ledger.execute("UPDATE runs SET time = time - 6000")
        first.undo()
        assert 0 < host_copy.lag(second.location, ledger).seconds < 600


def test_classify_asks_the_database_only_if_it_has_no_table(tmp_path, url, spamnb, monkeypatch):
    spamnb("train", *BOTH, "--model", tmp_path / "first", "--ledger", url)
    verdicts = json_lines(spamnb("classify", "--json", NEW, "--ledger", url))
    monkeypatch.setenv("SPAMNB_LEDGER", url.replace(PASSWORD, "wrong"))
    assert json_lines(spamnb("classify", "--json", NEW)) == verdicts
    stamped = spamnb("classify", "--filter", "--ledger", url, input=SPAM[0]).stdout
    assert stamped.startswith(b"X-Spamnb-Status: spam")


def test_the_password_may_come_as_libpq_takes_it(url, spamnb, monkeypatch, tmp_path):
    bare = url.replace(f":{PASSWORD}", "")
    spamnb("train", *BOTH, "--ledger", bare, status=os.EX_TEMPFAIL)
    (tmp_path / "pgpass").write_text(f"*:*:*:spamnb:{PASSWORD}\n")
    (tmp_path / "pgpass").chmod(0o600)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    spamnb("train", *BOTH, "--ledger", bare)
    shown = spamnb("status", "--ledger", url).stdout.decode()
    assert f"spamnb undo --ledger {bare}'" in shown and PASSWORD not in shown


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://spamnb:hunter2@{0}/mail1",
        "postgresql://spamnb@{0}/mail1?password=hunter2",
        "postgresql://spamnb@{0}/mail1?sslmode=prefer&%70assword=hunter2",
        "postgresql://spamnb:hunter2%zz@{0}/mail1",
        "postgresql://127.0.0.1:{1}/x?hunter2@{0}/mail1",
        "postgresql://127.0.0.1:{1}/x?hunter2#x@db",
        "postgresql://127.0.0.1:{1}?hunter2#x@db",
        "postgresql://spamnb@{0}/mail1&password=hunter2",
        "postgresql://%2Fnowhere&password=hunter2",
        "postgresql://spamnb&password=hunter2@{0}/mail1",
        "postgresql://spamnb@{0}/mail1?sslmode=prefer?password=hunter2",
        "postgresql://spamnb@{0}/mail1?sslmode=prefer;password=hunter2",
        "postgresql://spamnb@{0}/mail1?PASSWORD=hunter2",
        "postgresql://spamnb@{0}/mail1?pasword=hunter2",
        "postgresql://spamnb@{0}/mail1?scram_client_key=hunter2",
        "postgresql://spamnb:hunter2@{0}/mail1#../x",
        "mysql://spamnb:hunter2@{0}/mail1",
        "user=spamnb password=hunter2",
    ],
)
def test_the_password_is_never_shown(cluster, form, tmp_path):
    url = form.format(f"127.0.0.1:{cluster.port}", cluster.port)
    for words in (["status", "--json"], ["undo"], ["update", "--spam", NEW]):
        command = [sys.executable, "-m", "spamnb", *words, "--ledger", url]
        done = subprocess.run(command, capture_output=True, text=True)
        said = done.stdout + done.stderr
        assert done.returncode and "hunter2" not in said and "internal error" not in said


@pytest.mark.parametrize(
    "mistyped",
    [
        "postgresql://spamnb:hunter2/mail1",
        "postgresql://spamnb:#hunter2@db",
        "postgresql://spamnb:/hunter2",
        "postgresql://[spamnb:hunter2@::1]/mail1",
        "postgresql://spamnb:hunter2/x@db/mail1",
        "postgresql://spamnb:hunter2#x@db",
        "postgresql://spamnb:hunter2?x@db/mail1",
        "postgresql://spamnb:1?hunter2@db/mail1",
        "postgresql://spamnb:a@hunter2@db/mail1",
        "postgresql://spamnb:,x#hunter2@db",
        "postgresql://spamnb;hunter2@db/mail1",
        "postgresql://spamnb%3Ahunter2@db/mail1",
        "postgresql://spamnb%3ahunter2%40db/mail1",
        "postgresql://db/mail1?sslmode=require;password:hunter2",
        "postgresql://db/mail1?user=spamnb:hunter2@db",
    ],
)
def test_a_url_whose_password_could_pass_for_another_part_is_refused(mistyped):
    """These are only parsed: if one were taken, it would name a host that is not the test's."""
    with pytest.raises(UsageError) as refusal:
        parse(mistyped)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("form", ["spamnb:{}@db/mail", "db/mail?password={}"])
def test_an_unescaped_password_is_hidden_or_refused(form):
    draw, taken = random.Random(1), 0
    for _ in range(20_000):
        pieces = [*draw.choices("@/?#&=,:;[]% x", k=draw.randrange(5)), "hunter2"]
        password = "".join(draw.sample(pieces, len(pieces)))
        try:
            said = parse("postgresql://" + form.format(password)).shown
            taken += 1
        except UsageError as error:
            said = str(error)
        # At the end of a URL, # begins a model's name.
        is_another_url = form.endswith("{}") and "#" in password
        assert is_another_url or "hunter2" not in said, password
    assert 0 < taken < 20_000


def test_settings_that_are_not_shown_still_reach_libpq():
    url = "postgresql://db/mail?sslpassword=hunter2&sslmode=require&of_a_later_libpq=1"
    assert parse(url) == (url, "postgresql://db/mail?sslmode=require", "")


def test_a_suggested_command_connects_as_safely_as_the_one_that_was_given():
    for settings in (
        "ssl=true",
        "sslmode=verify-full&sslcrldir=/etc/crl&ssl_min_protocol_version=TLSv1.3",
        "host=/run/postgresql&requirepeer=postgres",
        "options=-c%20role%3Dspamnb&connect_timeout=5",
    ):
        url = f"postgresql:///mail?{settings}"
        assert parse(f"{url}&password=hunter2").shown == url


def test_a_url_may_name_a_socket_or_several_hosts():
    for url in (
        "postgresql:///mail?host=/run/postgresql",
        "postgresql://db/mail?user=spamnb@db",
        "postgresql://?service=mail",
        "postgresql://db/mail?connect_timeout=5&application_name=spamnb%40mx1",
        "postgresql://%2Fcloudsql%2Fproject%3Aregion%3Adb/mail",
        "postgresql://[fe80::1%25br-lan.100],b/mail?passfile=/etc/pgpass&sslkey=/etc/key",
        "postgres://a:1,[::1]:2/b?sslmode=require",
    ):
        assert parse(f"{url}#Ann@example.org") == (url, url, "ann@example.org")


def test_a_stored_database_opens_whole_with_the_tables_of_a_new_one(cluster, spamnb, tmp_path):
    """Once a release has written format-3.sql, never regenerate it."""
    (old, url), (new, new_url) = cluster.new_database(), cluster.new_database()
    cluster.sql((TESTS / "hosts/format-3.sql").read_text(), old, role="spamnb")
    ann = Learner(tmp_path / "ann", f"{url}#ann")
    ann.update(spam=[SPAM[-1]])
    assert ann.counts == (3, 4) and ann.held(HAM[0]) == ("spam", True)
    ann.undo(2)
    assert ann.counts == (4, 3) and ann.held(HAM[0]) == ("ham", False)
    Learner(tmp_path / "new", new_url).update(spam=[SPAM[0]])
    shape = """SELECT table_name, column_name, data_type FROM information_schema.columns
        WHERE table_schema = 'spamnb' ORDER BY 1, 2"""
    assert cluster.sql(shape, old) == cluster.sql(shape, new) != []


def test_a_newer_schema_is_refused(database, cluster, spamnb):
    name, url = database
    spamnb("train", *BOTH, "--ledger", url)
    cluster.sql("UPDATE spamnb.format SET version = version + 1", name)
    for words in (["update", "--spam", NEW], ["train", *BOTH]):
        assert b"newer spamnb" in spamnb(*words, "--ledger", url, status=65).stderr


def test_without_the_extra_it_says_what_to_install(tmp_path, monkeypatch, spamnb):
    (tmp_path / "psycopg.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    spamnb("train", *BOTH)
    done = spamnb("undo", "--ledger", "postgresql:///mail", status=os.EX_UNAVAILABLE)
    assert b"install 'psycopg[binary]'" in done.stderr

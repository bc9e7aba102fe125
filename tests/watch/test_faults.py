"""Nothing is lost or doubled, whatever happens half way."""

import imaplib
import os
import random
import shutil
import signal
import sys
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import click
import pytest

from spamnb.store.location import locate
from spamnb.store.sqlite import Sqlite
from spamnb.watch import teaching
from tests.samples import sample
from tests.watch.boxes import (
    DAY,
    OLD,
    Child,
    counts,
    days_later,
    ham,
    korean_spam,
    lesson,
    logged,
    run,
    spam,
)
from tests.watch.conftest import KINDS, on

_CHANGES = ("MOVE", "COPY", "STORE", "EXPUNGE")


def dying(at):
    """Killed at the step of this number, or just after the command of this name.

    The steps lie before and after each change to the mail or the ledger.
    """

    def prepare():
        numbers = count()

        def step(name=None):
            if at in (next(numbers), name):
                os.kill(os.getpid(), signal.SIGKILL)

        def around(owner, name, is_change):
            real = getattr(owner, name)

            def call(*arguments):
                if what := is_change(*arguments):
                    step()
                result = real(*arguments)
                if what:
                    step(what)
                return result

            setattr(owner, name, call)

        @contextmanager
        def transaction(connection, writes=True, real=Sqlite.transaction):
            with real(connection, writes):
                yield
            if writes:
                step()

        Sqlite.transaction = transaction
        around(
            imaplib.IMAP4, "uid", lambda _, verb, *rest: verb.upper() * (verb.upper() in _CHANGES)
        )
        around(os, "rename", lambda *_: "rename")
        around(teaching, "teach", lambda *_: "teach")

    return prepare


@on("imap", "no-move", "maildir")
def test_a_kill_at_any_step_loses_and_doubles_nothing(empty):
    empty.fill().watch()
    junked = []
    for step in count():
        junked.append(empty.put(spam() if step % 2 else korean_spam()))
        empty.put(ham(), flags=["\\Seen"])
        done = empty.watch(status=None, prepare=dying(step))
        empty.watch()
        if done.status != -signal.SIGKILL:
            break
    assert done.status == 0 and step > 10
    mail = list(empty.everything().elements())
    assert len(mail) == 2 * OLD + 2 * len(junked)
    assert sorted(raw for place, raw, *_ in mail if raw in junked and place == "Junk") == sorted(
        junked
    )
    assert [line["state"] for line in logged()] == ["done"] * len(junked)
    assert counts() == {"ham": OLD + len(junked), "spam": OLD}


@pytest.mark.parametrize(
    "empty, command", [("imap", "MOVE"), ("maildir", "rename")], indirect=["empty"]
)
def test_a_rescue_while_we_were_dead_counts(box, command):
    message = box.put(spam())
    box.watch(status=-signal.SIGKILL, prepare=dying(command))
    box.move(message, "Junk", "INBOX")
    box.watch(status=-signal.SIGKILL, prepare=dying("teach"))
    box.watch()
    assert box.where(message) == ["INBOX"] and lesson(message) == "ham!"
    assert counts() == {"ham": OLD + 1, "spam": OLD}


@on("no-move")
@pytest.mark.parametrize("command", ["COPY", "STORE"])
def test_a_move_that_was_cut_short_is_finished_even_after_a_renumbering(box, command):
    message, marked = box.put(spam()), box.put(ham(), flags=["\\Deleted"])
    before = box.contents()
    box.watch(status=-signal.SIGKILL, prepare=dying(command))
    assert box.where(message) == ["INBOX", "Junk"]
    box.renumber()
    box.watch()
    assert box.where(message) == ["Junk"] and box.where(marked) == ["INBOX"]
    assert box.contents() == before and lesson(message) is None


@on("no-move", "maildir")
def test_any_mix_of_mail_moves_and_kills(box):
    generator = random.Random(0)
    words, untouched = {}, []
    for _ in range(10):
        untouched += [box.put(make()) for make in generator.sample([spam, korean_spam, ham], 2)]
        box.watch(status=None, prepare=dying(generator.randrange(16)))
        if generator.random() < 0.5:
            box.watch()
            message = generator.choice([*words, *untouched])
            [place] = box.where(message)
            box.flag(message, place, "\\Seen")
            box.move(message, place, "INBOX" if place == "Junk" else "Junk")
            words[message] = "ham!" if place == "Junk" else "spam!"
            untouched = [each for each in untouched if each != message]
    box.watch(prepare=days_later(4))
    mail = list(box.everything().elements())
    places = {raw: place for place, raw, *_ in mail}
    assert len(mail) == len(places) == 2 * OLD + 20 == sum(counts().values())
    for message, word in words.items():
        assert (lesson(message), places[message]) in (("ham!", "INBOX"), ("spam!", "Junk"))
        assert lesson(message) == word
    for message in untouched:
        assert (lesson(message), places[message]) in (("ham", "INBOX"), ("spam", "Junk"))
    assert words and logged()


@on("no-move")
def test_the_original_is_not_removed_once_its_copy_has_gone(box):
    message = box.put(spam())
    box.watch(status=-signal.SIGKILL, prepare=dying("COPY"))
    box.delete(message, "Junk")
    box.watch()
    assert box.where(message) == ["Junk"]


@on("no-move")
def test_putting_back_survives_a_kill(box):
    message = box.put(spam())
    box.watch()
    run("moves", "--put-back", "1", status=-signal.SIGKILL, prepare=dying("COPY"))
    box.watch()
    assert box.where(message) == ["INBOX"] and lesson(message) is None


@on("no-move")
@pytest.mark.parametrize("command", ["COPY", "STORE"])
@pytest.mark.parametrize("next_one", ["review", "watch"])
def test_so_does_a_move_by_review(empty, command, next_one):
    def prepare():
        dying(command)()
        keys = iter("sq")
        sys.stdin = sys.stdout
        sys.stdout.isatty = lambda: True
        click.getchar = lambda: next(keys)

    missed = empty.fill().put(spam(), age=DAY)
    folders = "--ham", empty.source("INBOX"), "--spam", empty.source("Junk")
    run("train", *folders)
    before = empty.contents()
    run("review", *folders, status=-signal.SIGKILL, prepare=prepare)
    assert empty.where(missed) == ["INBOX", "Junk"]
    run("review", *folders) if next_one == "review" else empty.watch()
    assert empty.where(missed) == ["Junk"] and empty.contents() == before


@on("imap")
def test_an_interrupted_first_run_resumes(empty):
    def in_small_batches():
        teaching._AT_A_TIME = 40
        dying(8)()

    old = empty.fill().put(spam())
    empty.watch(status=-signal.SIGKILL, prepare=in_small_batches)
    learned = sum(counts().values())
    empty.server.record()
    assert "of spam caught" in empty.watch().out
    asked = [line.split()[2].split(",") for line in empty.server.commands() if "FETCH" in line]
    assert 0 < learned < 2 * OLD and sum(map(len, asked)) <= 2 * OLD + 1 - learned + 40
    assert counts() == {"ham": OLD + 1, "spam": OLD} and empty.where(old) == ["INBOX"]


@on("imap")
def test_a_changed_uidvalidity(empty):
    old = empty.fill().put(sample("spam")[OLD])
    empty.watch()
    rescued, junked = empty.put(spam()), empty.put(spam())
    empty.watch()
    empty.move(rescued, "Junk", "INBOX")
    new = empty.put(korean_spam())
    empty.renumber()
    empty.watch()
    assert [empty.where(each) for each in (old, rescued)] == [["INBOX"]] * 2
    assert [empty.where(each) for each in (junked, new)] == [["Junk"]] * 2
    assert counts() == {"ham": OLD + 2, "spam": OLD} and lesson(rescued) == "ham!"


@on("imap")
@pytest.mark.parametrize("name, next_time", [("Spam", "Spam"), ("Old things", "Junk")])
def test_a_renamed_folder(box, name, next_time):
    first = box.put(spam())
    box.watch()
    box.client.rename_folder("Junk", name)
    second = box.put(spam())
    box.watch()
    assert (box.where(first), box.where(second)) == ([name], [next_time])
    box.move(first, name, "INBOX")
    box.watch()
    assert box.where(first) == ["INBOX"] and lesson(first) == "ham!"
    assert counts() == {"ham": OLD + 1, "spam": OLD}


def test_a_full_quota(serve):
    quota = f"quota = maildir\nquota_rule = *:messages={2 * OLD + 1}"
    box = serve(KINDS["no-move"] + f"mail_plugins = quota\nplugin {{\n{quota}\n}}\n").fill()
    box.watch()
    message = box.put(spam())
    before = box.everything()
    assert "quota" in box.watch(status=os.EX_TEMPFAIL).err.lower()
    assert box.everything() == before and logged() == []
    box.delete(sample("spam")[0], "Junk")
    box.watch()
    assert box.where(message) == ["Junk"] and len(logged()) == 1


@on("no-move", "maildir")
def test_watchers_at_once(box, tmp_path):
    shutil.copytree(Path(locate().table).parent, tmp_path / "other")
    junked = [box.put(spam()) for _ in range(8)]
    before = box.contents()
    other = "--model", tmp_path / "other/model.json"
    with ExitStack() as stack:
        options = [(), (), other]
        children = [stack.enter_context(Child("watch", box.name, "--once", *o)) for o in options]
        assert [child.wait().status for child in children] == [0, 0, 0]
    assert box.contents() == before and box.where(junked[-1]) == ["Junk"]
    assert len(logged() + logged(*other)) == 8 and lesson(junked[0]) != "spam!"


@on("maildir")
def test_its_files_are_private_and_damage_is_explained(box):
    path = Path(locate().ledger)
    assert {file.stat().st_mode & 0o77 for file in path.parent.iterdir()} == {0}
    path.write_bytes(b"rubbish" * 999)
    assert "is damaged" in box.watch(status=os.EX_DATAERR).err
    path.unlink()
    os.unlink(locate().table)
    old = box.put(spam())
    box.watch()
    assert box.where(old) == ["INBOX"]

"""A first run, filing, a rescue and putting back, on real Cyrus and Courier."""

import os
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from spamnb.sources.given import open_account
from tests.conftest import absent
from tests.samples import sample
from tests.watch import other_servers
from tests.watch.boxes import DAY, OLD, Child, Local, Remote, counts, ham, lesson, run, spam, until


@pytest.fixture(params=["cyrus", "courier"])
def real(request, monkeypatch):
    """A filled account, and the name of its Junk."""
    if not (root := os.environ.get("SPAMNB_TEST_IMAP_SERVERS")):
        absent("needs Cyrus and Courier: run .ci/imap-servers, and set SPAMNB_TEST_IMAP_SERVERS")
    monkeypatch.setenv("SPAMNB_IMAP_PASSWORD", other_servers.PASSWORD)
    start = getattr(other_servers, request.param)
    # Not among a test's own files, since the path of a socket must be short.
    with TemporaryDirectory() as home, start(Path(root), Path(home)) as server:
        box = Remote(server)
        if request.param == "courier":
            # Delivered as files, so that no client has SELECTed any of it.
            box.put = lambda *arguments, **more: Local.put(box, *arguments, **more)
            yield box.fill(), "INBOX.Junk"
        else:
            for label, name in (("ham", "INBOX"), ("spam", "Junk")):
                for raw in sample(label)[:OLD]:
                    box.put(raw.replace(b"\n", b"\r\n"), name, ["\\Seen"], age=DAY)
            yield box, "Junk"


def test_a_first_run_filing_a_rescue_and_putting_back(real):
    box, junk = real
    box.watch()
    assert counts() == {"ham": OLD, "spam": OLD}
    good, rescued, put_back = box.put(ham()), box.put(spam()), box.put(spam())
    box.watch()
    assert [box.where(each) for each in (good, rescued, put_back)] == [["INBOX"], [junk], [junk]]
    before = box.contents()

    box.client.copy(box._open_at(rescued, junk), "INBOX")
    box.delete(rescued, junk)
    box.watch()
    assert box.where(rescued) == ["INBOX"] and lesson(rescued) == "ham!"

    run("moves", "--put-back", "today")
    box.watch()
    assert box.where(put_back) == ["INBOX"] and box.contents() == before


def test_folders_as_paths_and_then_waiting(real, monkeypatch):
    box, junk = real
    run("train", "--ham", box.source("INBOX"), "--spam", box.source("Junk"))
    assert counts() == {"ham": OLD, "spam": OLD}
    # Without their daemons, both tell IDLE of new mail only once a minute.
    monkeypatch.setattr("spamnb.sources.imap.waiting._OTHERS_SECONDS", 0.3)
    monkeypatch.setattr("spamnb.sources.imap.waiting._SLOW_SECONDS_A_FOLDER", 0.1)
    with Child("watch", box.name) as child:
        until(lambda: "Watching" in child.said())
        message = box.put(spam())
        until(lambda: "Moved to" in child.said())
        assert box.where(message) == [junk] and "trying again" not in child.said()


@pytest.mark.parametrize("real", ["courier"], indirect=True)
def test_couriers_numbers_last_although_no_other_client_has_opened_the_folder(real):
    """Until a folder is SELECTed, its UIDVALIDITY is the time at which it was opened."""
    box, junk = real
    with closing(open_account(box.name)) as account:
        first = account.survey(junk, None, OLD)
        time.sleep(1.1)
        assert account.survey(junk, None, OLD) == first

import json
import os
import time

from spamnb.store import queue
from spamnb.store.location import Location
from tests.samples import NEW, mail, maildir


def test_status_shows_the_verdicts_and_corrections_that_it_knows_of(spamnb, own_model, tmp_path):
    def days():
        return json.loads(spamnb("status", "--json").stdout)["days"]

    assert days() == []
    spamnb("update", "--spam", NEW / "english-spam.eml")
    today = {"date": time.strftime("%Y-%m-%d"), "corrections": {"ham": 0, "spam": 1}}
    assert days() == [today | {"verdicts": None}]

    inbox = tmp_path / "inbox"
    maildir(inbox, [mail("older mail")])
    spamnb("update", "--ham", inbox)
    stamps = (f"X-Spamnb-Status: {v} probability=0.5\n" for v in ("ham", "ham", "unsure"))
    maildir(inbox, [mail(f"lunch {n}", header=stamp) for n, stamp in enumerate(stamps)])
    for _ in range(2):
        spamnb("update", "--ham", inbox)
    assert days() == [today | {"verdicts": {"ham": 2, "unsure": 1, "spam": 0}}]
    assert b"2 ham, 1 unsure, 0 spam; corrected 0 to ham, 1 to spam" in spamnb("status").stdout


def test_status_tells_of_a_queue_that_nobody_learns(spamnb, own_model):
    location = Location(str(own_model))
    queue.put(location, "spam", "ann", mail("cheap pills"))
    assert b"stuck" not in spamnb("status").stdout
    os.utime(queue.waiting(location)[0], (0, 0))
    assert b"stuck" in spamnb("status").stdout

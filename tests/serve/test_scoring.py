"""Changing files, and faults in scoring."""

import fcntl
import os
import select
import shutil

import pytest

from spamnb import limits
from tests.serve.running import HAM, SPAM, read_all, request

TELL_SPAM = request("TELL", SPAM, "Message-class: spam", "Set: local")
MARKED = b"X-Mark: 1\n" + HAM
WIDE_RULE = 'mine: ham if not subject contains "zebra" even if forged\n'
NARROW_RULE = 'spam if header X-Mark contains "1"\n'
FAULTS = """
import ctypes, os, signal
from spamnb import limits
from spamnb.mail import last_resort
limits.SCORING_SECONDS = 2
parse = last_resort.parse
def faulty(raw, *more):
    if raw.endswith(b"hang"):
        ctypes.PyDLL(None).sleep(1000)
    if raw.endswith(b"crash"):
        os.kill(os.getpid(), signal.SIGKILL)
    if raw.endswith(b"orphan"):
        os.kill(os.getppid(), signal.SIGKILL)
    if raw.endswith(b"bug"):
        raise KeyError
    if b"Subject: fatal" in raw:
        os.kill(os.getpid(), signal.SIGKILL)
    return parse(raw, *more)
last_resort.parse = faulty
"""


def assert_unsure_and_whole(reply, message, reason):
    head, _, body = reply.partition(b"\r\n\r\n")
    status, _, rest = body.split(b"\n", 2)
    assert b"Spam: False" in head
    assert status.startswith(b"X-Spamnb-Status: unsure") and reason in status
    assert rest == message


def assert_judged_and_whole(reply, message, reason):
    status, _, rest = reply.partition(b"\r\n\r\n")[2].partition(b"\n")
    assert b'reason="judged in part: ' in status and reason in status
    assert b"log_odds=0.00" not in status
    assert rest.endswith(message)


def test_a_model_renamed_into_place_is_picked_up(serve, model, contrary):
    server = serve()
    assert server.verdict(SPAM) == "spam"
    os.replace(shutil.copy(contrary, model.with_name("incoming")), model)
    assert server.verdict(SPAM) == "ham"


def test_the_old_model_serves_until_a_copy_over_it_is_whole(serve, model, contrary):
    server, new = serve(), contrary.read_bytes()
    with open(model, "wb", buffering=0) as file:
        for piece in (new[:100], new[100:-50_000], new[-50_000:]):
            assert server.verdict(SPAM) == "spam"
            file.write(piece)
    assert server.verdict(SPAM) == "ham"
    assert "stays in use" in server.wait_for("damaged")


def test_an_undo_that_leaves_no_model_takes_effect(serve, spamnb, model):
    server = serve()
    spamnb("undo", "--model", model)
    assert "no model" in server.report(SPAM)


def test_rules_apply_are_reloaded_and_may_be_broken(serve, tmp_path, model, contrary):
    rules = tmp_path / "rules"
    rules.write_text(WIDE_RULE)
    server = serve("--rules", rules)
    assert server.verdict(SPAM) == "ham" and 'rule="mine' in server.report(SPAM)
    rules.write_text(NARROW_RULE)
    assert server.verdict(MARKED) == "spam"
    rules.write_text("this is no rule\n")
    assert server.verdict(MARKED) == "spam"
    assert "stays in use" in server.wait_for(str(rules))


def test_rules_that_are_broken_from_the_start_lose_no_message(serve, tmp_path):
    rules = tmp_path / "rules"
    rules.write_text("this is no rule\n")
    server = serve("--rules", rules)
    assert_unsure_and_whole(server.send(request("PROCESS", SPAM)), SPAM, b"rules")
    rules.write_text("")
    assert server.verdict(SPAM) == "spam"


def test_rules_work_without_a_model_and_do_not_hide_a_half_copied_one(serve, tmp_path, model):
    rules, whole = tmp_path / "rules", model.read_bytes()
    rules.write_text(NARROW_RULE)
    model.unlink()
    server = serve("--rules", rules)
    assert server.verdict(MARKED) == "spam"
    assert "no model" in server.report(HAM)
    for content in (whole, whole[:-50_000]):
        model.write_bytes(content)
        assert server.verdict(HAM) == "ham"


@pytest.mark.parametrize(("fault", "reason"), [(b"crash", b"crashed"), (b"bug", b"KeyError")])
def test_after_a_fault_the_header_is_judged(serve, fault, reason):
    server = serve(prelude=FAULTS)
    assert_judged_and_whole(server.send(request("PROCESS", SPAM + fault)), SPAM + fault, reason)
    assert server.verdict(SPAM) == "spam"


def test_a_fault_in_the_header_too_costs_one_verdict(serve):
    server, message = serve(prelude=FAULTS), b"Subject: fatal\n" + SPAM
    assert_unsure_and_whole(server.send(request("PROCESS", message)), message, b"crashed")
    assert server.verdict(SPAM) == "spam"


def test_a_hang_holds_up_nobody_else(serve):
    server = serve(prelude=FAULTS)
    hung = [server.begin(request("PROCESS", SPAM + b"hang")) for _ in range(3)]
    assert server.verdict(SPAM) == "spam"
    assert not select.select(hung, [], [], 0)[0]
    for connection in hung:
        assert_judged_and_whole(read_all(connection), SPAM + b"hang", b"took more than")


def test_the_death_of_the_process_that_keeps_the_model_is_mended(serve):
    server = serve(prelude=FAULTS)
    server.report(SPAM + b"orphan")
    server.report(SPAM + b"crash")
    assert server.verdict(SPAM) == "spam"


def test_a_message_past_a_limit_is_judged_and_passes_whole(server):
    many_headers = b"Received: by a\n" * (limits.HEADER_LINES + 1) + SPAM
    large = SPAM + b"x" * limits.MESSAGE_BYTES
    for message, reason in ((many_headers, b"header"), (large, b"64 MB")):
        assert_judged_and_whole(server.send(request("PROCESS", message)), message, reason)


def test_scoring_goes_on_while_lessons_wait_and_too_many_are_put_off(serve, model):
    server = serve(prelude="from spamnb.serve import learning; learning.WAITING = 2")
    with open(f"{model}.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        lessons = [server.begin(TELL_SPAM) for _ in range(2)]
        assert server.verdict(HAM) == "ham"
        assert server.send(TELL_SPAM).startswith(b"SPAMD/1.0 75 ")
        assert not select.select(lessons, [], [], 0)[0]
    assert sorted(b"DidSet" in read_all(lesson) for lesson in lessons) == [False, True]


def test_a_model_without_its_ledger_scores_and_says_why_it_cannot_learn(serve, model):
    os.unlink(f"{model}.ledger")
    server = serve()
    assert server.send(TELL_SPAM).startswith(b"SPAMD/1.0 65 ")
    assert server.wait_for("cannot learn")
    assert server.verdict(SPAM) == "spam"

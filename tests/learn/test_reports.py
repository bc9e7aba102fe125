import pytest

from spamnb.learn import intake
from tests.samples import maildir, sample
from tests.wrappers import FROM_OUTSIDE, forward, report_safe

HAM, SPAM = sample("ham"), sample("spam")


def test_a_junk_folder_of_wrappers_makes_the_model_of_the_originals(learner, other, tmp_path):
    maildir(tmp_path / "a", [*map(report_safe, SPAM[:15]), *map(forward, SPAM[15:28])])
    maildir(tmp_path / "a", [forward(*SPAM[28:30])])
    learner.train(ham=HAM[:30], spam=[tmp_path / "a"])
    other.train(ham=HAM[:30], spam=SPAM[:30])
    assert learner.table == other.table
    assert not learner.update(spam=[tmp_path / "a"]).plan.steps


def test_report_safe_is_its_original_under_any_label(learner, sweep):
    assert learner.update(ham=[report_safe(SPAM[0])]).plan.summary() == "moved 1 to ham"
    assert learner.update(forget=[report_safe(SPAM[0])]).plan.summary() == "forgot 1"


def test_a_wrapper_that_was_learned_whole_gives_way(learner, sweep, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(intake.wrapped, "original", lambda raw: raw)
        learner.update(spam=[report_safe(SPAM[30])])
    learner.update(spam=[report_safe(SPAM[30])])
    assert (learner.held(SPAM[30]), learner.counts) == (("spam", True), (20, 21))


def test_a_report_can_be_relabelled_forgotten_and_purged(learner, sweep):
    report = forward(*SPAM[30:32])
    for given, counts in [
        ({"spam": [report]}, (20, 22)),
        ({"spam": [report]}, (20, 22)),
        ({"ham": [report]}, (21, 20)),
        ({"spam": [report]}, (20, 22)),
        ({"forget": [report]}, (20, 20)),
        ({"forget": [report], "purge": True}, (20, 20)),
    ]:
        learner.update(**given)
        assert learner.counts == counts
    learner.undo()
    assert learner.counts == (20, 20)


def test_good_mail_about_a_spam_leaves_that_spam_alone(learner, sweep):
    learner.update(ham=[forward(SPAM[0])])
    assert (learner.held(SPAM[0]), learner.counts) == (("spam", False), (21, 20))


def test_a_report_outweighs_the_copy_in_the_inbox_but_not_the_owner(learner, sweep, inbox, junk):
    learner.update(ham=[HAM[0]])
    maildir(junk, [forward(SPAM[30]), forward(HAM[0])])
    sweep()
    maildir(inbox, [SPAM[30]])
    sweep()
    assert (learner.held(SPAM[30]), learner.held(HAM[0])) == (("spam", False), ("ham", True))


def test_a_decoy_is_not_learned(learner, sweep):
    decoy = forward(HAM[0], note="Win at https://prize.example.net/")
    learner.update(spam=[decoy])
    assert (learner.held(decoy), learner.held(HAM[0])) == (("spam", True), ("ham", False))


@pytest.mark.parametrize("header", ["", FROM_OUTSIDE])
def test_nor_is_one_that_is_marked_as_an_original(learner, sweep, header):
    decoy = forward(HAM[30], header=header, kind="message/rfc822; x-spam-type=original")
    learner.update(spam=[decoy])
    assert (learner.held(decoy), learner.held(HAM[30])) == (("spam", True), None)


@pytest.mark.parametrize("wrap", [report_safe, forward])
def test_what_a_report_from_outside_holds_is_only_evidence(learner, sweep, inbox, junk, wrap):
    named, known, moved = (wrap(raw, header=FROM_OUTSIDE) for raw in (SPAM[30], HAM[0], SPAM[31]))
    [file] = maildir(inbox, [moved])
    sweep()
    file.rename(junk / "cur" / file.name)
    sweep()
    for _ in range(2):
        learner.update(spam=[named, known])
    assert [learner.held(raw) for raw in (SPAM[30], SPAM[31])] == [("spam", False)] * 2
    assert (learner.held(HAM[0]), learner.counts) == (("ham", False), (20, 22))


@pytest.mark.parametrize("wrap", [report_safe, forward])
def test_good_mail_in_such_a_report_changes_no_count(learner, wrap):
    learner.train(ham=HAM[:100], spam=SPAM[:100])
    before = learner.table["table"]
    learner.update(spam=[wrap(b"X-Copy: 1\n" + HAM[0], header=FROM_OUTSIDE)])
    assert learner.table["table"] == before and learner.counts == (100, 101)

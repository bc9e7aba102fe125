import pytest

from spamnb.features import cases
from spamnb.learn import intake
from spamnb.mail.stamp import STATUS, stamp
from spamnb.models.base import Settings
from tests.samples import mail, maildir, sample

HAM, SPAM = sample("ham"), sample("spam")


def first_in(folder):
    return min((folder / "cur").iterdir())


def test_with_nothing_new_it_reads_no_message_and_keeps_the_table(
    learner, sweep, inbox, monkeypatch
):
    file = first_in(inbox)
    file.rename(f"{file}F")
    before = learner.path.stat()
    monkeypatch.setattr(intake.Item, "read", lambda *_: pytest.fail("a message was read"))
    assert sweep().plan.unchanged["already known"] == 40
    assert learner.path.stat().st_ino == before.st_ino
    assert len(learner.runs()) == 1


def test_it_follows_a_move_and_the_move_back(learner, sweep, inbox, junk):
    file = first_in(inbox)
    moved = file.rename(junk / "cur" / file.name)
    assert sweep().plan.summary() == "moved 1 to spam"
    moved.rename(file)
    assert sweep().plan.summary() == "moved 1 to ham"


def test_it_keeps_what_was_deleted(learner, sweep, junk):
    for file in (junk / "cur").iterdir():
        file.unlink()
    sweep()
    assert learner.counts == (20, 20)


@pytest.mark.parametrize(("correction", "counts"), [("spam", (19, 21)), ("forget", (19, 20))])
def test_it_never_undoes_a_correction(correction, counts, learner, sweep, inbox):
    learner.update(**{correction: [first_in(inbox)]})
    for _ in range(2):
        sweep()
    assert learner.counts == counts


def test_a_whole_folder_can_be_relabelled_or_forgotten_and_learned_again(learner, sweep, junk):
    for option, counts in [
        ("ham", (40, 0)),
        ("spam", (20, 20)),
        ("forget", (20, 0)),
        ("spam", (20, 20)),
    ]:
        learner.update(**{option: [junk]})
        assert learner.counts == counts


def test_a_message_in_both_folders_is_reported_and_stays_as_it_was(learner, sweep, junk):
    maildir(junk, HAM[:1])
    [skip] = [skip for skip in sweep().skipped if skip.is_fault]
    assert skip.reason == "given as both ham and spam"
    assert learner.counts == (20, 20)


def test_a_dry_run_changes_no_file(learner, sweep, junk):
    maildir(junk, SPAM[20:25])
    before = {file: file.read_bytes() for file in learner.folder.iterdir()}
    assert sweep(dry_run=True).plan.summary() == "learned 5 spam"
    assert {file: file.read_bytes() for file in learner.folder.iterdir()} == before


def test_our_own_verdicts_wait_until_read_or_old(learner, sweep, junk, wait_days):
    stamped = [stamp(raw, [(STATUS, "spam")]) for raw in SPAM[20:22]]
    unread = maildir(junk, [*stamped, SPAM[22]], flags="")
    assert sweep().held_back == 2
    assert learner.counts == (20, 21)
    unread[0].rename(f"{unread[0]}S")
    assert sweep().plan.summary() == "learned 1 spam"
    wait_days(3.1)
    assert sweep().plan.summary() == "learned 1 spam"


def test_old_messages_age_out_to_a_floor_and_are_not_learned_again(learner, inbox, junk, wait_days):
    learner.train(Settings(keep_days=100, keep_at_least=16), ham=[inbox], spam=[junk])
    counts = []
    for night, days in enumerate([99, *[10] * 7]):
        wait_days(days)
        maildir(inbox, [mail(f"news of night {night}")])
        learner.update(ham=[inbox], spam=[junk])
        counts.append(learner.counts)
    assert counts == [(21, spam) for spam in (20, 19, 18, 17, 16, 16, 16, 16)]
    assert not learner.update(ham=[inbox], spam=[junk]).plan.steps


def test_years_of_sweeps_do_not_grow_the_files(learner, inbox, junk, wait_days):
    learner.train(Settings(keep_days=60, keep_at_least=5), ham=[inbox], spam=[junk])
    sizes = []
    for night in range(90):
        wait_days(10)
        for folder, messages in ((inbox, HAM), (junk, SPAM)):
            first_in(folder).unlink()
            (folder / "cur" / f"9{night:03}:2,S").write_bytes(messages[20 + night])
        learner.update(ham=[inbox], spam=[junk])
        sizes.append(learner.path.stat().st_size + len(learner.stored()))
    assert max(sizes[60:]) < 1.25 * max(sizes[15:40])
    assert len(learner.runs()) < 8


def test_a_sweep_renews_stale_tokens_and_keeps_corrections(learner, sweep, inbox, monkeypatch):
    learner.update(spam=[first_in(inbox)])
    monkeypatch.setattr(cases, "VERSION", cases.VERSION + 1)
    assert sweep().plan.summary() == "renewed 40"
    assert (learner.counts, learner.held(HAM[0])) == ((19, 21), ("spam", True))
    assert not sweep().plan.steps


def test_ageing_has_no_cliff_and_takes_the_oldest_mail_first(learner, tmp_path, wait_days):
    dated = [mail(f"news {n}", header=f"Date: 1 Jan {1900 + n} 10:00\n") for n in range(100)]
    maildir(tmp_path / "old", dated[::-1])
    learner.train(Settings(keep_at_least=5), ham=[tmp_path / "old"], spam=SPAM[:5])
    learner.update(ham=[dated[0]])
    wait_days(731)
    learner.update(spam=[SPAM[5]])
    assert [n for n, raw in enumerate(dated) if not learner.held(raw)] == [1, 2, 3]
    learner.update(spam=[SPAM[6]])
    assert learner.counts[0] == 97

import random
import shutil

import pytest

from spamnb.errors import UsageError
from spamnb.learn.recovery import repair
from spamnb.models.base import Settings
from spamnb.store.database import connect
from tests.samples import mail, sample

HAM, SPAM = sample("ham"), sample("spam")


@pytest.mark.parametrize("seed", range(4))
def test_any_history_unwinds_byte_for_byte(seed, learner):
    generator = random.Random(seed)
    learner.train(ham=HAM[:40], spam=SPAM[:40])
    tables = [learner.path.read_bytes()]
    for _ in range(25):
        action = generator.choices(["ham", "spam", "forget", "train", "undo"], [6, 6, 1, 1, 3])[0]
        if action == "undo" and len(tables) > 1:
            learner.undo()
            tables.pop()
            assert learner.path.read_bytes() == tables[-1]
        elif action == "train":
            settings = Settings(
                generator.choice(["multinomial", "bernoulli"]), generator.random() < 0.5
            )
            learner.train(settings, ham=generator.sample(HAM, 30), spam=generator.sample(SPAM, 30))
        elif action != "undo":
            learner.update(**{action: generator.sample(HAM[30:50] + SPAM[30:50], 2)})
        if learner.path.read_bytes() != tables[-1]:
            tables.append(learner.path.read_bytes())
    repair(learner.location)
    while tables:
        assert learner.path.read_bytes() == tables.pop()
        learner.undo()
    assert not learner.path.exists()


def test_a_named_run_goes_and_later_ones_stay(learner, other):
    learner.train(ham=HAM[:40], spam=SPAM[:40])
    learner.update(ham=SPAM[30:60])
    learner.update(spam=SPAM[60:61])
    learner.undo(2)
    other.train(ham=HAM[:40], spam=SPAM[:40])
    other.update(spam=SPAM[60:61])
    assert learner.table == other.table
    with pytest.raises(UsageError, match="no run 2"):
        learner.undo(2)


@pytest.mark.parametrize("undone", [2, 3])
def test_an_old_copy_of_the_table_does_not_bring_an_undone_run_back(undone, learner):
    learner.train(ham=HAM[:40], spam=SPAM[:40])
    for message in HAM[40:42]:
        learner.update(ham=[message])
    backup = learner.path.read_bytes()
    learner.undo(undone)
    learner.path.write_bytes(backup)
    learner.update(spam=SPAM[40:41])
    assert learner.counts == (41, 41)


def test_history_is_kept_by_time_and_the_last_train_for_ever(learner, wait_days):
    learner.train(ham=HAM[:10], spam=SPAM[:10])
    learner.train(ham=HAM[10:15], spam=SPAM[10:15])
    learner.update(ham=HAM[15:20])
    wait_days(7)
    for n in range(200):
        learner.update(spam=[mail(f"bulk move {n}")])
    assert len(learner.runs()) == 203
    wait_days(40)
    learner.update(ham=HAM[20:60])
    assert [run.id for run in learner.runs()][-1] == 2
    assert len(learner.runs()) < 25
    learner.undo(2)
    assert learner.counts == (10 + 5 + 40, 10 + 200)


def test_purge_takes_a_message_out_of_the_history_too(learner):
    secret = mail("an unmistakable xylophone")
    learner.train(ham=[*HAM[:10], secret], spam=SPAM[:10])
    with connect(learner.location) as database:
        blobs = [blob for (blob,) in database.execute("SELECT tokens FROM contents")]
    learner.update(forget=[secret])
    learner.update(forget=[secret], purge=True)
    stored = learner.stored()
    assert sum(blob[20:60] not in stored for blob in blobs) >= 1
    learner.undo()
    assert learner.counts == (10, 10)
    assert b"xylophone" not in learner.path.read_bytes()


def test_undoing_a_train_brings_back_a_table_that_came_without_its_ledger(learner, sample_model):
    shutil.copy(sample_model, learner.path)
    assert learner.train(ham=HAM[:5], spam=SPAM[:5]).notices
    learner.undo()
    assert learner.path.read_bytes() == sample_model.read_bytes()

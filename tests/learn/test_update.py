import pytest

from spamnb.classify import Judge
from spamnb.errors import DataError
from spamnb.evaluation.protocols import Example, online
from spamnb.features.cases import to_case
from spamnb.features.origin import origin_of
from spamnb.mail.arrival import day_of
from spamnb.mail.identity import identity, split
from spamnb.mail.mime import parse
from spamnb.mail.stamp import STATUS, stamp
from spamnb.models.base import Settings
from spamnb.scorers import open_model
from tests.samples import mail, mixed, sample

HAM, SPAM = sample("ham")[:40], sample("spam")[:40]
ONE = mail("an unmistakable xylophone")


def test_the_order_of_feeding_does_not_matter(learner, other):
    learner.train(ham=HAM, spam=SPAM)
    other.update(spam=SPAM[::-1])
    other.update(ham=HAM)
    assert learner.table == other.table


def test_the_same_message_twice_changes_nothing(learner):
    learner.train(ham=HAM, spam=SPAM)
    learner.update(spam=[ONE])
    before = learner.path.read_bytes()
    for copy in (ONE, ONE.replace(b"\n", b"\r\n"), stamp(ONE, [(STATUS, "ham")])):
        assert learner.update(spam=[copy]).plan.unchanged["already known"] == 1
    assert learner.path.read_bytes() == before


def test_under_the_other_label_it_moves(learner, other):
    for each in (learner, other):
        each.train(ham=HAM, spam=SPAM)
    learner.update(ham=[ONE])
    assert learner.update(spam=[ONE]).plan.summary() == "moved 1 to spam"
    other.update(spam=[ONE])
    assert learner.table == other.table


def test_forget_leaves_a_model_that_never_saw_it(learner, other):
    learner.train(ham=[*HAM, ONE], spam=SPAM)
    learner.update(forget=[ONE])
    other.train(ham=HAM, spam=SPAM)
    assert learner.table == other.table


def test_a_message_under_both_labels_is_left_out(learner):
    [skip] = learner.train(ham=[*HAM, ONE], spam=[*SPAM, ONE]).skipped
    assert (skip.reason, skip.is_fault) == ("given as both ham and spam", True)
    assert learner.counts == (40, 40)


def test_train_needs_both_classes(learner):
    with pytest.raises(DataError, match=r"no spam.*command update"):
        learner.train(ham=HAM)
    assert not list(learner.folder.glob("model*"))


def test_online_eval_is_classify_then_update(learner):
    messages = mixed()
    messages[200:200] = [
        messages[5],
        ("spam" if messages[9][0] == "ham" else "ham", messages[9][1]),
    ]
    examples = []
    for label, raw in messages:
        case = to_case(parse(raw), Settings())._replace(origin=origin_of(raw))
        dated = day_of(split(raw)[0]) or 0
        examples.append(Example("", "", identity(*split(raw)), label, case, None, dated))
    for (label, raw), trial in zip(messages, online(examples, Settings()), strict=True):
        if learner.path.exists():
            with Judge(open_model(str(learner.path))) as judge:
                assert judge.judge(raw).verdict == trial.verdict
        learner.update(**{label: [raw]})

import random

import pytest
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

from spamnb.evaluation import protocols
from spamnb.evaluation.metrics import measure, spam_missed
from spamnb.evaluation.protocols import Example, Trial
from spamnb.models.base import Case, Settings
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Verdict


def example(number, label):
    return Example(str(number), "", b"%d" % number, label, Case(b"only%d\n" % number, {}))


EXAMPLES = [example(n, "spam" if n % 4 == 0 else "ham") for n in range(80)]


def test_kfold_tests_everything_once_and_never_a_copy_of_what_it_learned():
    doubled = EXAMPLES * 2
    trials = list(protocols.run("kfold", doubled, Settings(classic=True), fold_count=10, seed=1))
    assert sorted(trial.example.name for trial in trials) == sorted(e.name for e in doubled)
    # Each has a token of its own, so only a leak or an uneven fold could tell two apart.
    assert len({trial.verdict.log_odds for trial in trials}) == 1


def test_kfold_is_seeded():
    def order(seed):
        return [t.example.name for t in protocols.run("kfold", EXAMPLES, Settings(), seed=seed)]

    assert order(1) == order(1) != order(2)


def test_what_holdout_and_batches_learn_first():
    assert [trial.learned for trial in protocols.run("holdout", EXAMPLES, Settings())] == [40] * 40
    learned = [trial.learned for trial in protocols.run("batches", EXAMPLES, Settings(), size=30)]
    assert learned == [30] * 30 + [60] * 20


def test_figures_agree_with_scikit_learn():
    generator = random.Random(0)
    truth = [example.label == "spam" for example in EXAMPLES]
    scores = [round(generator.gauss(spam * 2, 1.5)) for spam in truth]
    called = [score > 1 for score in scores]
    trials = [
        Trial(each, Verdict("spam" if score > 1 else "unsure", score), 0, Calibration())
        for each, score in zip(EXAMPLES, scores, strict=True)
    ]
    found = measure(trials)
    assert found["one_minus_auc_percent"] == pytest.approx(100 - 100 * roc_auc_score(truth, scores))
    for name, oracle in (
        ("precision", precision_score),
        ("recall", recall_score),
        ("f1", f1_score),
    ):
        assert found[name] == pytest.approx(oracle(truth, called))


def test_spam_missed_at_a_share_of_ham():
    ham, spam = list(range(100)), [50, 98.5, 99.5, 200]
    assert (spam_missed(ham, spam, 0.001), spam_missed(ham, spam, 0.01)) == (0.5, 0.25)

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import GaussianNB

from spamnb.models.base import Case, Settings
from spamnb.models.tabular.gaussian import Gaussian

CLASSIC = Settings("gaussian", classic=True)
DEFAULT = Settings("gaussian")


def row(*values):
    return Case(b"", {f"a{index}": value for index, value in enumerate(values)})


def test_classic_equals_scikit_learn(corpus):
    table = np.loadtxt(corpus("spambase") / "spambase.data", delimiter=",")
    # The added column has no variance at all.
    values, is_spam = np.c_[table[:, :-1], np.ones(len(table))], table[:, -1] == 1
    model = Gaussian.fit([row(*each) for each in values.tolist()], is_spam.tolist(), CLASSIC)
    ham, spam = GaussianNB().fit(values, is_spam).predict_joint_log_proba(values[::9]).T
    scores = [model.score(row(*each)) for each in values[::9].tolist()]
    assert scores == pytest.approx(spam - ham, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("settings", [CLASSIC, DEFAULT])
@given(extras=st.lists(st.tuples(st.floats(-100, 100) | st.text(max_size=1), st.booleans())))
def test_unlearning_takes_steps_back(settings, extras):
    cases = [row(1.0, 0.0), row(2.0, 0.0), row(5.0, 0.0), row(7.0, 0.0)]
    model = Gaussian.fit(cases, [False, False, True, True], settings)
    before = model.score(row(4.0, 0.0))
    weights = [model.learn(row(value, value, value), label) for value, label in extras]
    for (value, label), weight in zip(extras, weights, strict=True):
        model.unlearn(row(value, value, value), label, weight)
    # Rounding leaves a trace of variance in the constant attribute, whose classic floor is 6e-9.
    tolerance = 1e-2 if settings.classic else 1e-4
    assert model.score(row(4.0, 0.0)) == pytest.approx(before, abs=tolerance)
    assert list(model.parameters()["numbers"]) == ["a0", "a1"]
    assert model.parameters()["categories"] == {}


def test_an_attribute_that_never_varied_cannot_overrule_the_rest():
    cases = [row(1.0, 1.0, 0.0), row(2.0, 2.0, 0.0), row(50.0, 50.0, 1.0), row(60.0, 60.0, 1.0)]
    model = Gaussian.fit(cases, [False, False, True, True], DEFAULT)
    assert model.score(row(1.5, 1.5, 1.0)) < 0


def test_categories_are_counted():
    model = Gaussian.fit([row("a"), row("a"), row("b"), row("a")], [0, 0, 1, 1], DEFAULT)
    assert model.score(row("b")) == pytest.approx(math.log((2 / 4) / (1 / 4)))
    assert model.score(row("unseen")) == 0

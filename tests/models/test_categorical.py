import math
import random

import pytest

from spamnb.models.base import Case, Settings
from spamnb.models.tabular.categorical import Categorical

# The "buys computer" table of Han and Kamber: age, income, student, credit, and the class.
BUYERS = [
    *("ylyf+", "ymye+", "mhnf+", "mlye+", "mmne+", "mhyf+", "smnf+", "slyf+", "smyf+"),
    *("yhnf-", "yhne-", "ymnf-", "slye-", "smne-"),
]


def buyer(letters):
    return Case(b"", dict(zip(("age", "income", "student", "credit"), letters, strict=False)))


def fit_buyers(alpha):
    settings = Settings("categorical", classic=True, alpha=alpha)
    return Categorical.fit([*map(buyer, BUYERS)], [each[-1] == "+" for each in BUYERS], settings)


def test_without_smoothing_it_gives_the_textbook_figures():
    model = fit_buyers(0)
    given = {"spam": 1.0, "ham": 1.0}
    for variable in model.parameters()["variables"]:
        state = variable["categories"].index(buyer("ymyf").attributes[variable["attribute"]])
        for name, counts in variable["counts"].items():
            given[name] *= counts[state] / sum(counts)
    assert given == pytest.approx({"spam": 0.044, "ham": 0.019}, abs=5e-4)
    joint = given["spam"] * 9 / 14, given["ham"] * 5 / 14
    assert joint == pytest.approx((0.028, 0.007), abs=5e-4)
    assert model.score(buyer("ymyf")) == pytest.approx(math.log(joint[0] / joint[1]))


def test_a_zero_count_is_decisive_but_finite():
    assert 10 < fit_buyers(0).score(buyer("mhne")) < math.inf


def test_laplace_correction_is_the_default():
    assert dict(fit_buyers(None).evidence(buyer("m"))) == pytest.approx(
        {"prior": math.log(9 / 5), 'age = "m"': math.log((5 / 12) / (1 / 8))}
    )


def test_evidence_names_bins_and_tokens():
    cases = [Case(b"pill" if 10 <= n < 20 else b"", {"links": float(n)}) for n in range(30)] * 3
    model = Categorical.fit(cases, [bool(case.tokens) for case in cases], Settings(classic=True))
    assert [term.name for term in model.evidence(Case(b"", {"links": 12.0}))] == [
        "prior",
        "9.5 < links <= 19.5",
        'not token "pill"',
    ]


def test_copies_of_a_weak_attribute_do_not_outvote_a_strong_one():
    chance = random.Random(1)
    is_spam = [index % 2 == 0 for index in range(600)]

    def case(name, strong, weak):
        copies = {f"weak{index}": float(weak) for index in range(12)}
        return Case(b"", {"name": name, "strong": float(strong), **copies})

    cases = [
        case(str(index), label ^ (chance.random() < 0.05), label ^ (chance.random() < 0.3))
        for index, label in enumerate(is_spam)
    ]
    torn = case("new", strong=True, weak=False)
    assert Categorical.fit(cases, is_spam, Settings(classic=True)).score(torn) < 0
    assert Categorical.fit(cases, is_spam, Settings()).score(torn) > 0

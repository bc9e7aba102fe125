"""The table that four kinds are fitted from, and what all five make of awkward cases."""

import json
import math
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.models.base import Case, Settings
from spamnb.models.kinds import model_class
from spamnb.models.tabular.states import MISSING, tabulate

KINDS = ["gaussian", "categorical", "network", "rules", "associative"]
VALUES = st.floats() | st.sampled_from([0.0, 1.0, 2, "", "a", "b"])
CASES = st.builds(
    Case,
    st.lists(st.sampled_from([b"", b"x", b"y", "광고".encode(), b"\xff"])).map(b"\n".join),
    st.dictionaries(st.sampled_from(["p", "q", "token"]), VALUES),
)


def test_a_column_of_numbers_and_words_gives_a_variable_for_each():
    cases = [Case(b"", {"size": each}) for each in (1.0, 9.0, "big", "tiny", math.nan)]
    training = tabulate(cases, [False, True, True, False, True], Settings(), 10)
    assert [states.tolist() for states in training.states] == [
        [0, 1, MISSING, MISSING, MISSING],
        [MISSING, MISSING, 0, 1, MISSING],
    ]


def test_a_wide_table_keeps_its_most_informative_columns():
    is_spam = [False, True] * 10
    cases = [
        Case(b"", {**{f"noise{n}": float(row < 10) for n in range(200)}, "signal": float(label)})
        for row, label in enumerate(is_spam)
    ]
    variables = tabulate(cases, is_spam, Settings(), 10, max_states=100).variables
    assert (len(variables), variables[0].name) == (50, "signal")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("error")
@given(
    labelled=st.lists(st.tuples(CASES, st.booleans()), max_size=12),
    new=CASES,
    classic=st.booleans(),
    alpha=st.sampled_from([None, 0.0]),
)
def test_any_cases_give_a_sound_model(kind, labelled, new, classic, alpha):
    settings = Settings(kind, classic, alpha)
    cases, is_spam = [case for case, _ in labelled], [label for _, label in labelled]
    model = model_class(kind).fit(cases, is_spam, settings)
    stored = json.loads(json.dumps(model.parameters(), allow_nan=False))
    loaded = model_class(kind)(stored, settings)
    for case in [new, *cases]:
        assert math.isfinite(model.score(case))
        assert loaded.score(case) == model.score(case)
        assert math.fsum(term.weight for term in model.evidence(case)) == model.score(case)


@pytest.mark.parametrize("kind", KINDS)
def test_scoring_needs_no_numpy(kind):
    cases = [Case(b"pill", {"links": 5.0}), Case(b"agenda", {"links": 0.0})] * 5
    model = model_class(kind).fit(cases, [True, False] * 5, Settings(kind))
    script = f"""
import sys
from spamnb.models.base import Case, Settings
from spamnb.models.kinds import model_class
model = model_class({kind!r})({model.parameters()!r}, Settings())
print(model.score({cases[0]!r}) > 0, "numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"True False\n"

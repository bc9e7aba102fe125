"""A large train fits from memory while its ledger is written. No one may be able to tell."""

import os
import resource

import pytest

from spamnb.learn import catch_up, recovery, runs
from spamnb.learn.head_start import FEWEST
from spamnb.models.base import Settings
from tests.samples import BOTH, SAMPLE, mail, sample

HAM, SPAM = SAMPLE / "ham.mbox", SAMPLE / "spam.mbox"
# One message to the ledger, since an mbox quotes such a line, but with other tokens.
PLAIN, TWIN = mail("Hello\nFrom here"), mail("Hello\n>From here")


@pytest.fixture(autouse=True, params=[1, 2])
def cores(request, monkeypatch):
    assert len(sample("ham") + sample("spam")) >= FEWEST
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(request.param), raising=False)


@pytest.fixture
def refits(monkeypatch):
    """The runs that were refitted from the ledger."""
    seen, refit = [], catch_up._refit
    monkeypatch.setattr(catch_up, "_refit", lambda *given: seen.append(given[1]) or refit(*given))
    return seen


def assert_repair_changes_nothing(learner):
    before = learner.path.read_bytes(), learner.weights()
    recovery.repair(learner.location)
    assert (learner.path.read_bytes(), learner.weights()) == before


@pytest.mark.parametrize(
    ("settings", "from_ledger"),
    [
        (Settings(), []),
        (Settings("bernoulli"), []),
        (Settings("bernoulli", classic=True, tokens="words"), []),
        (Settings(classic=True, top_tokens=500), [1]),
    ],
)
def test_it_gives_the_table_that_the_ledger_gives(settings, from_ledger, learner, refits):
    disputed = mail("words of no other message")
    learner.train(settings, ham=[HAM, PLAIN, TWIN, disputed], spam=[disputed, SPAM])
    assert refits == from_ledger
    assert learner.counts == (len(sample("ham")) + 1, len(sample("spam")))
    assert_repair_changes_nothing(learner)


def test_a_second_train_on_the_same_mail_has_it_too(learner, refits):
    learner.train(ham=[HAM], spam=[SPAM])
    learner.train(ham=[HAM, PLAIN], spam=[SPAM])
    assert not refits
    assert_repair_changes_nothing(learner)


def test_tokens_that_the_ledger_has_already_count(learner, other, refits):
    learner.train(ham=[HAM, PLAIN], spam=[SPAM])
    first = learner.table
    other.train(ham=[HAM, TWIN], spam=[SPAM])
    assert other.counts == learner.counts and other.table != first
    learner.train(ham=[HAM, TWIN], spam=[SPAM])
    assert (learner.table, refits) == (first, [2])


def test_a_learner_that_commits_meanwhile_is_not_lost(learner, monkeypatch):
    together = runs.together

    def waiting_for_the_lock(_):
        raise TimeoutError

    def with_a_learner(*work):
        done = together(*work)
        with monkeypatch.context() as patch, pytest.raises(TimeoutError):
            patch.setattr(runs.files, "locked", waiting_for_the_lock)
            learner.update(spam=[PLAIN])
        return done

    monkeypatch.setattr(runs, "together", with_a_learner)
    learner.train(ham=[HAM], spam=[SPAM])
    assert learner.counts == (len(sample("ham")), len(sample("spam")) + 1)
    assert_repair_changes_nothing(learner)


def test_no_table_is_written_when_the_ledger_cannot_be(spamnb, own_model):
    before = own_model.read_bytes(), spamnb("status", "--json").stdout
    done = spamnb(
        *("train", "--kind=bernoulli", *BOTH),
        status=73,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert done.stderr.startswith(b"spamnb: cannot write") and b".ledger" in done.stderr
    assert (own_model.read_bytes(), spamnb("status", "--json").stdout) == before

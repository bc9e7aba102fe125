"""A site's model beneath a personal one."""

import json

import pytest

import spamnb as api
from tests.samples import BOTH, NEW, json_lines, sample

OTHER = {"ham": "spam", "spam": "ham"}
NAMES = ("english-ham", "english-spam", "korean-ham", "korean-spam")
SPAM = (NEW / "english-spam.eml").read_bytes()


def like(raw):
    """The next message of its sender: the same text, in another envelope."""
    head, _, body = raw.partition(b"\n\n")
    head = head.replace(b"Message-ID: <", b"Message-ID: <2").replace(b"Subject: ", b"Subject: Re: ")
    return b"Received: from mx9.example.net by relay7.example.org\n" + head + b"\n\n" + body


@pytest.fixture
def own(tmp_path):
    return tmp_path / "own" / "model.json"


def test_a_user_with_no_model_gets_the_sites_verdicts(spamnb, sample_model, own, monkeypatch):
    alone = json_lines(spamnb("classify", "--json", "--model", sample_model, NEW))
    given = json_lines(spamnb("classify", "--json", "--model", own, "--base", sample_model, NEW))
    assert given == alone
    monkeypatch.setenv("SPAMNB_BASE", str(sample_model))
    stamped = spamnb("classify", "--filter", "--model", own, input=SPAM).stdout
    assert b"X-Spamnb-Status: spam " in stamped and b"reason=" not in stamped
    assert not own.parent.exists()


@pytest.mark.parametrize(("ham", "spam"), [(0, 0), (0, 40), (40, 0), (25, 25), (100, 3)])
def test_a_correction_wins_at_once_against_a_sure_site(sample_model, own, tmp_path, ham, spam):
    site = sample_model.read_bytes()
    with api.open(own, base=sample_model) as model:
        if ham and spam:
            api.train(own, ham=sample("ham")[:ham], spam=sample("spam")[:spam]).close()
        else:
            for label, count in (("ham", ham), ("spam", spam)):
                for raw in sample(label)[:count:4]:
                    model.learn(raw, label)
        for name in NAMES:
            raw, label = (NEW / f"{name}.eml").read_bytes(), name.partition("-")[2]
            assert model.classify(raw).verdict == label
            model.learn(raw, OTHER[label])
            assert [model.classify(m).verdict for m in (raw, like(raw))] == [OTHER[label]] * 2
            model.learn(raw, label)
            assert model.classify(raw).verdict == label
    assert sample_model.read_bytes() == site


def test_a_report_leaves_other_mail_to_the_site(sample_model, own):
    with api.open(own, base=sample_model) as model:
        for raw in sample("spam")[:30]:
            model.learn(raw, "spam")
        assert "spam" not in {model.classify(raw).verdict for raw in sample("ham")}


@pytest.mark.parametrize("settings", [(), ("--classic",), ("--kind", "gaussian")])
def test_the_evidence_adds_up_whatever_the_kinds(spamnb, sample_model, own, settings):
    spamnb("train", "--model", own, *BOTH, *settings)
    spamnb("update", "--model", own, "--ham", NEW / "korean-spam.eml")
    for personal, site in ((own, sample_model), (sample_model, own)):
        with api.open(personal, base=site) as model:
            results = [model.classify((NEW / f"{n}.eml").read_bytes(), explain=True) for n in NAMES]
        assert [result.verdict for result in results[:2]] == ["ham", "spam"]
        for result in results:
            assert sum(weight for _, weight in result.evidence) == pytest.approx(result.log_odds)


def test_delivery_goes_on_with_one_model_and_says_so(spamnb, sample_model, tmp_path):
    broken = tmp_path / "broken.json"
    broken.write_text("{")
    for model, base in ((broken, sample_model), (sample_model, broken)):
        options = ("--model", model, "--base", base)
        stamped = spamnb("classify", "--filter", *options, input=SPAM).stdout
        assert b"X-Spamnb-Status: spam " in stamped and b"broken.json is damaged" in stamped
        assert b"broken.json" in spamnb("classify", *options, NEW, status=65).stderr


def test_status_takes_the_site_into_account(spamnb, sample_model, own):
    options = ("--model", own, "--base", sample_model)
    assert str(sample_model) in spamnb("status", "--check", *options).stdout.decode()
    spamnb("update", "--model", own, "--spam", NEW / "english-spam.eml")
    health = json.loads(spamnb("status", "--check", "--json", *options).stdout)
    assert (health["messages"], health["problems"]) == ({"ham": 0, "spam": 1}, [])
    assert health["base"]["messages"] == {"ham": len(sample("ham")), "spam": len(sample("spam"))}
    spamnb("status", "--check", "--model", own, "--base", own.parent / "none", status=66)

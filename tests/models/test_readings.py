"""Neither an innocent reading nor innocent text around a pitch may buy a pass."""

import pytest

from spamnb.features.cases import to_case
from spamnb.mail.mime import parse
from spamnb.models.base import Settings
from spamnb.models.fitting import fit
from tests.models.rows import counts_by_number
from tests.samples import INPUTS, mixed, sample


def trained(settings):
    cases = [to_case(parse(raw), settings) for _, raw in mixed()]
    return fit(cases, [label for label, _ in mixed()], settings)[0]


@pytest.fixture(params=["multinomial", "bernoulli"])
def classifier(request):
    return trained(Settings(request.param))


def case(label, text, *others, settings=Settings()):  # noqa: B008
    """With the header of a message of this class."""
    return to_case(parse(sample(label)[0])._replace(text=text, other_texts=others), settings)


def text_of(label, start=0):
    return " ".join(w for raw in sample(label)[start:][:6] for w in parse(raw).text.split())


def test_the_most_spam_like_reading_counts_and_is_the_one_explained(classifier):
    innocent, pitch = "Thanks, see you at the meeting", "Claim your free cash prize now"
    alone = classifier.judge(case("spam", pitch)).log_odds
    assert alone > classifier.judge(case("spam", innocent)).log_odds + 1
    for texts, doubt in (((innocent, pitch), 1), ((pitch, innocent, ""), 0)):
        both, expected = case("spam", *texts), alone - doubt * classifier.calibration.slope
        assert classifier.judge(both).log_odds == pytest.approx(expected)
        assert sum(term.weight for term in classifier.explain(both)) == pytest.approx(expected)


def test_every_reading_is_learned_each_token_once_and_can_be_unlearned(classifier):
    both, model = case("spam", "aardvark badger", "aardvark cheetah"), classifier.model

    def counts():
        words = model.counts.vocabulary.numbers(b"aardvark\nbadger\ncheetah\n", False)
        return [counts_by_number(model.counts)[number][0] for number in words]

    weight = model.learn(both, False)
    assert counts() == [weight] * 3 and weight > 0
    model.unlearn(both, False, weight)
    assert counts() == [0] * 3


def test_the_textbook_has_one_reading_with_all_the_text():
    classic = Settings(classic=True, tokens="words")
    several = case("spam", "one\ntwo", "one\nthree", settings=classic)
    assert several == case("spam", "one\ntwo\nthree", settings=classic)


def test_a_buried_pitch_counts_under_the_header_of_a_spam_alone(classifier):
    text = f"{text_of('ham')} {text_of('spam')} {text_of('ham', 6)}"
    terms = dict(classifier.explain(case("spam", text)))
    assert terms["(buried pitch)"] > 0
    assert sum(terms.values()) == pytest.approx(classifier.judge(case("spam", text)).log_odds)
    assert "(buried pitch)" not in dict(classifier.explain(case("ham", text)))
    assert "(buried pitch)" not in dict(classifier.explain(case("spam", text_of("ham"))))


def test_padding_first_is_not_ham():
    raw = (INPUTS / "padding-first.eml").read_bytes()
    assert trained(Settings()).judge(to_case(parse(raw), Settings())).label != "ham"

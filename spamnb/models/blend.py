"""One verdict from a site's model and a personal one. docs/site.md describes it.

The constants were fitted to benchmarks/site_models.py.
"""

from spamnb.models.base import CLASSES, Case, Evidence
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Classifier, Verdict
from spamnb.models.counting.likeness import likeness
from spamnb.models.counting.model import CountingModel

# The personal model's greatest share, and the messages of each class that earn half of it.
_MOST_SHARE, _HALF_WAY, _GROWTH = 0.9, 80, 0.7
# A site's threshold was set on other people's mail, so a user's is no lower than this score.
_LEAST_SCORE = 1.9
# A small model sets a high threshold for want of mail. With a site's beneath it, this is enough.
_MOST_OWN_THRESHOLD = 3.0
# The textbook's log odds run into the hundreds, and would drown any other model's.
_MOST_CLASSIC = 20.0
# A message just like one that the user taught is moved this far past the threshold.
_CLEARLY = 2.0


def for_a_stranger(site: Classifier) -> Classifier:
    """The site's model with the same log odds, for someone whose mail it may not have seen."""
    if site.settings.classic or not isinstance(site.model, CountingModel):
        return site
    calibration = site.calibration
    threshold = max(calibration.spam_threshold, calibration.log_odds(_LEAST_SCORE))
    return Classifier(
        site.settings, site.model, calibration._replace(spam_threshold=threshold), site.messages
    )


def blend(
    own: Classifier, case: Case, site: Classifier, site_case: Case, explain: bool = False
) -> tuple[Verdict, tuple[Evidence, ...], Calibration]:
    """A weighted mean of the two log odds, drawn toward the user's word on mail like this.

    Also gives the thresholds.
    """
    if site.missing_class():
        return own.judge(case), tuple(own.explain(case)) if explain else (), own.calibration
    site, share = for_a_stranger(site), own_share(own.messages)
    log_odds, terms = 0.0, dict[str, float]()
    for classifier, its_case, part in ((site, site_case, 1 - share), (own, case, share)):
        alone = classifier.judge(its_case).log_odds
        if classifier.settings.classic:
            part *= _MOST_CLASSIC / max(_MOST_CLASSIC, abs(alone))
        log_odds += part * alone
        for name, weight in classifier.explain(its_case) if explain else ():
            terms[name] = terms.get(name, 0.0) + part * weight

    ours, theirs = own.calibration, site.calibration
    upper = (1 - share) * theirs.spam_threshold
    upper += share * min(ours.spam_threshold, _MOST_OWN_THRESHOLD)
    # A personal model with little spam has a very low ham threshold, so give that less weight.
    lower = theirs.ham_threshold + share**2 * (ours.ham_threshold - theirs.ham_threshold)

    if isinstance(own.model, CountingModel):
        is_comparable = site.settings.tokens == own.settings.tokens
        is_spam, pull = likeness(own.model, case, site.model if is_comparable else None)
        gap = (
            max(0, upper + _CLEARLY - log_odds) if is_spam else min(0, lower - _CLEARLY - log_odds)
        )
        if pull and gap:
            log_odds += pull * gap
            terms[f"(like your {CLASSES[is_spam]})"] = pull * gap

    both = Calibration(spam_threshold=upper, ham_threshold=lower)
    evidence = sorted(map(Evidence._make, terms.items()), key=lambda term: -abs(term.weight))
    return Verdict(both.label(log_odds), log_odds), tuple(evidence) if explain else (), both


def own_share(messages: dict[str, int]) -> float:
    """How much a personal model counts. Its rarer class limits that most."""
    ham, spam = messages["ham"], messages["spam"]
    known: float = (2 * ham * spam / max(1, ham + spam) / _HALF_WAY) ** _GROWTH
    return _MOST_SHARE * known / (known + 1)

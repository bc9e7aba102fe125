"""How good a set of verdicts or classes is. Spam is the positive class; shares run from 0 to 1."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from spamnb.evaluation.protocols import Trial
from spamnb.models.base import CLASSES

VERDICTS = ("ham", "unsure", "spam")
CLASS_COLUMNS = ["messages", "precision", "recall", "F1"]


def measure(trials: Sequence[Trial]) -> dict[str, Any]:
    """With more than two classes, the result has the key "classes"."""
    return _of_classes(trials) if trials and trials[0].verdict.sorting else _of_verdicts(trials)


def _of_classes(trials: Sequence[Trial]) -> dict[str, Any]:
    """All goes by the likeliest class, but for "sure". A class that is never named has precision 0.

    The macro means are over the classes that were tested or named, as in scikit-learn.
    """
    answers = [(t.example.truth, t.verdict.sorting) for t in trials if t.verdict.sorting]
    cells = Counter((truth, answer.name) for truth, answer in answers)
    sure = [truth == answer.name for truth, answer in answers if answer.is_sure]
    names = sorted({name for cell in cells for name in cell})
    messages = {name: sum(cells[name, other] for other in names) for name in names}
    classes = {}
    for name in names:
        found = _retrieval(cells[name, name], sum(cells[c, name] for c in names), messages[name])
        classes[name] = {figure: share or 0.0 for figure, share in found.items()}
    return {
        "messages": messages,
        "confusion": {name: {other: cells[name, other] for other in names} for name in names},
        "accuracy": sum(cells[name, name] for name in names) / len(trials),
        "classes": classes,
        "macro": {figure: fmean(c[figure] for c in classes.values()) for figure in found},
        "sure": len(sure) / len(trials),
        "right_when_sure": _share(sum(sure), len(sure)),
    } | ({"verdicts": _of_verdicts(trials)} if messages.get("spam") else {})


def _of_verdicts(trials: Sequence[Trial]) -> dict[str, Any]:
    """Accuracy goes by the sign of the log odds; precision, recall and ham lost by the verdict.

    A figure is None where the trials lack the class that it needs.
    """
    cells = Counter((trial.example.label, trial.verdict.label) for trial in trials)
    ham, spam = (scores_of(trials, label) for label in CLASSES)
    caught, lost = cells["spam", "spam"], cells["ham", "spam"]
    right = bisect_right(ham, 0) + len(spam) - bisect_right(spam, 0)
    return {
        "messages": {"ham": len(ham), "spam": len(spam)},
        "confusion": {label: {v: cells[label, v] for v in VERDICTS} for label in CLASSES},
        "accuracy": _share(right, len(trials)),
        **_retrieval(caught, caught + lost, len(spam)),
        "ham_lost": _share(lost, len(ham)),
        "unsure": _share(cells["ham", "unsure"] + cells["spam", "unsure"], len(trials)),
        "one_minus_auc_percent": ranking_error(ham, spam),
        "spam_missed_at_ham_lost": {
            str(share): spam_missed(ham, spam, share) for share in (0.001, 0.01)
        },
    }


def _retrieval(right: int, called: int, messages: int) -> dict[str, float | None]:
    f1 = _share(2 * right, called + messages)
    return {"precision": _share(right, called), "recall": _share(right, messages), "f1": f1}


def figures(result: dict[str, Any], missing: str) -> dict[str, str]:
    """The main figures as text, under the names that people see."""
    shares = {"accuracy": result["accuracy"]}
    if "classes" in result:
        shares |= {f"macro {name}".replace("f1", "F1"): n for name, n in result["macro"].items()}
        shares |= {"sure": result["sure"], "right when sure": result["right_when_sure"]}
        if verdicts := result.get("verdicts"):
            shares |= {"spam caught": verdicts["recall"], "ham lost": verdicts["ham_lost"]}
    else:
        shares |= {name: result[name.lower()] for name in ("precision", "recall", "F1", "unsure")}
        shares |= {"ham lost": result["ham_lost"], "(1-AUC)%": result["one_minus_auc_percent"]}
        for lost, missed in result["spam_missed_at_ham_lost"].items():
            shares[f"spam missed at {100 * float(lost):g}% ham lost"] = missed
    forms = {"(1-AUC)%": ".3f"}
    return {k: missing if n is None else format(n, forms.get(k, ".2%")) for k, n in shares.items()}


def class_rows(result: dict[str, Any]) -> dict[str, list[str]]:
    """Each class's cells under CLASS_COLUMNS."""
    return {
        name: [f"{result['messages'][name]:,}", *(f"{share:.2%}" for share in figures.values())]
        for name, figures in result["classes"].items()
    }


def scores_of(trials: Sequence[Trial], label: str) -> list[float]:
    """The log odds of one class, in rising order."""
    return sorted(trial.verdict.log_odds for trial in trials if trial.example.label == label)


def ranking_error(ham: Sequence[float], spam: Sequence[float]) -> float | None:
    """(1-AUC)% from sorted scores: how often a ham outranks a spam, a tie counting half."""
    twice_wrong = sum(2 * len(ham) - bisect_left(ham, s) - bisect_right(ham, s) for s in spam)
    return _share(50 * twice_wrong, len(ham) * len(spam))


def spam_missed(ham: Sequence[float], spam: Sequence[float], ham_lost: float) -> float | None:
    """From sorted scores, at the lowest threshold that loses no more than this share of ham."""
    if not ham:
        return None
    return _share(bisect_right(spam, ham[-1 - int(ham_lost * len(ham))]), len(spam))


def worst_mistakes(trials: Sequence[Trial], each: int = 5) -> list[Trial]:
    """The ham that looked most like spam, then the spam that looked most like ham."""
    ranked = sorted(trials, key=lambda trial: trial.verdict.log_odds)
    ham = [t for t in reversed(ranked) if t.example.label == "ham" and t.verdict.log_odds > 0]
    spam = [t for t in ranked if t.example.label == "spam" and t.verdict.log_odds < 0]
    return ham[:each] + spam[:each]


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None

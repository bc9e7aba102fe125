"""The protocols and the figures for more than two classes. Shares run from 0 to 1."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from spamnb.errors import DataError
from spamnb.evaluation import metrics, protocols
from spamnb.evaluation.protocols import Example, Trial
from spamnb.models.base import Settings, Sorting
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Verdict
from spamnb.models.fitting import interleave
from spamnb.models.sorting.sorter import Sorter
from spamnb.sources.classes import key_of

# What is learned, and what is then scored.
Split = tuple[Sequence[Example], Sequence[Example]]


def class_of(example: Example) -> str:
    return example.class_name or example.label


def answer_of(trial: Trial) -> Sorting:
    assert trial.verdict.sorting
    return trial.verdict.sorting


def spelled_alike(examples: Iterable[Example], known: Iterable[str] = ()) -> list[Example]:
    names = {key_of(name): name for name in known}
    return [e._replace(class_name=names.setdefault(key_of(c := class_of(e)), c)) for e in examples]


def mix(examples: Sequence[Example]) -> list[Example]:
    """Mix the classes evenly, each in its own order."""
    places: dict[str, list[int]] = {}
    for at, example in enumerate(examples):
        places.setdefault(class_of(example), []).append(at)
    return [examples[at] for at in interleave(places.values())]


def splits(
    protocol: str, examples: Sequence[Example], folds: int, seed: int, size: int
) -> Iterator[Split]:
    """As in `protocols`; but online, the model is fitted anew only once it has grown by a tenth."""
    if protocol == "kfold":
        for _, test in protocols.deal(
            [e._replace(label=class_of(e)) for e in examples], folds, seed
        ):
            held = {example.identity for example in test}
            yield (
                [example for example in examples if example.identity not in held],
                [example for example in examples if example.identity in held],
            )
        return
    start = {"online": 1, "holdout": len(examples) // 2, "batches": size}[protocol]
    if start >= len(examples):
        raise DataError(f"{len(examples)} messages make only one batch; lower --batch-size")
    while start < len(examples):
        step = {"online": 1 + start // 10, "holdout": len(examples), "batches": size}[protocol]
        yield examples[:start], examples[start : start + step]
        start += step


def run(all_splits: Iterable[Split], settings: Settings) -> Iterator[Trial]:
    # It imports numpy, which two classes can do without.
    from spamnb.models.sorting.fitting import fit_sorter, fitted_places

    for training, test in all_splits:
        # A message that is also given as plain ham is of its class.
        by_rank = sorted(training, key=lambda example: class_of(example) != "ham")
        known = sorted(
            {e.identity: e for e in by_rank}.values(), key=lambda e: (e.dated, e.identity)
        )
        messages = Counter(map(class_of, known))
        if not settings.classic:
            known = [example for example in known if example.label == "ham"] or known
        known = [known[at] for at in fitted_places(list(map(class_of, known)), settings)]
        fitted = fit_sorter([e.case for e in known], list(map(class_of, known)), settings)
        if "spam" in messages:
            trials: Iterable[Trial] = protocols.train_and_test(training, test, settings)
        else:
            trials = (Trial(e, Verdict("unsure", 0.0), len(known), Calibration()) for e in test)
        yield from sorted_by(Sorter(*fitted, messages), trials)


def sorted_by(sorter: Sorter, trials: Iterable[Trial]) -> Iterator[Trial]:
    has_verdict = "spam" in sorter.messages
    return (t._replace(verdict=sorter.sort(t.example.case, t.verdict, has_verdict)) for t in trials)


def measure(trials: Sequence[Trial]) -> dict[str, Any]:
    """All goes by the likeliest class, but for "sure". A class that is never named has precision 0.

    The macro means are over the classes that were tested or named, as in scikit-learn.
    """
    cells = Counter((class_of(trial.example), answer_of(trial).name) for trial in trials)
    messages = Counter(class_of(trial.example) for trial in trials)
    called = Counter(answer_of(trial).name for trial in trials)
    names = sorted(messages.keys() | called.keys())
    classes = {
        name: {
            "precision": cells[name, name] / max(1, called[name]),
            "recall": cells[name, name] / max(1, messages[name]),
            "f1": 2 * cells[name, name] / (called[name] + messages[name]),
        }
        for name in names
    }
    sure = [class_of(t.example) == answer_of(t).name for t in trials if answer_of(t).is_sure]
    result = {
        "messages": {name: messages[name] for name in names},
        "confusion": {name: {other: cells[name, other] for other in names} for name in names},
        "accuracy": sum(cells[name, name] for name in names) / len(trials),
        "classes": classes,
        "macro": {
            figure: fmean(c[figure] for c in classes.values()) for figure in classes[names[0]]
        },
        "sure": len(sure) / len(trials),
        "right_when_sure": fmean(sure) if sure else None,
    }
    return result | ({"verdicts": metrics.measure(trials)} if messages["spam"] else {})


def headline(result: dict[str, Any]) -> dict[str, float | None]:
    figures = {"accuracy": result["accuracy"]}
    figures |= {f"macro {name}".replace("f1", "F1"): n for name, n in result["macro"].items()}
    figures |= {"sure": result["sure"], "right when sure": result["right_when_sure"]}
    if verdicts := result.get("verdicts"):
        figures |= {"spam caught": verdicts["recall"], "ham lost": verdicts["ham_lost"]}
    return figures

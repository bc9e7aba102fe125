"""Measure every kind of model beside a decision tree and a small neural network."""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from command import evaluate, learn
from data import NAMES, Corpora, argument_parser
from sklearn.feature_extraction import DictVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from tables import print_table

from spamnb.evaluation.examples import read_examples
from spamnb.evaluation.protocols import Example, deal, mix
from spamnb.models.base import Case, Settings
from spamnb.models.clauses import token_set
from spamnb.models.kinds import KINDS
from spamnb.models.tabular.token_selection import informative
from spamnb.sources import Sources

FOLDS, SEED, TOKENS = 10, 0, 500
RIVALS = {
    "scikit-learn decision tree": [DecisionTreeClassifier(criterion="entropy", random_state=SEED)],
    "scikit-learn neural network": [
        StandardScaler(),
        MLPClassifier((32,), tol=1e-3, random_state=SEED),
    ],
}


def rival_trial(
    steps: list[Any], training: Sequence[Example], test: Sequence[Example]
) -> tuple[list[bool], float]:
    """Whether each answer was right, and the seconds that selecting tokens and fitting took."""

    def row(case: Case) -> dict[str, float | str]:
        return {**case.attributes, **{f"token {t}": 1 for t in tokens & token_set(case.tokens)}}

    start = time.perf_counter()
    cases, is_spam = [e.case for e in training], [e.label == "spam" for e in training]
    tokens = set(informative(cases, is_spam, 1, TOKENS))
    model = make_pipeline(DictVectorizer(sparse=False), *steps).fit(list(map(row, cases)), is_spam)
    seconds = time.perf_counter() - start
    answers = model.predict([row(example.case) for example in test])
    return [a == (e.label == "spam") for a, e in zip(answers, test, strict=True)], seconds


def spambase(corpora: Corpora) -> dict[str, float]:
    path = str(corpora.source("spambase"))
    accuracy = _ours("--table", path, f"--folds={FOLDS}", f"--seed={SEED}")
    settings = Settings("network", tokens="table", columns=Sources(sheet=path).cases.columns)
    examples = mix(read_examples(Sources(sheet=path), settings))
    for rival, steps in RIVALS.items():
        splits = deal(examples, FOLDS, SEED)
        accuracy[rival] = fmean(r for split in splits for r in rival_trial(steps, *split)[0])
    return accuracy


def holdout(corpora: Corpora, name: str) -> tuple[dict[str, float], dict[str, float]]:
    """Everyone's accuracy, and the rivals' seconds of training, reading the mail included."""
    path = str(corpora.source(name))
    accuracy, seconds = _ours("--labelled", path, "--protocol=holdout"), {}
    start = time.perf_counter()
    examples = read_examples(Sources(labelled=(path,)), Settings("network"))
    reading_half = (time.perf_counter() - start) / 2
    half = len(examples) // 2
    for rival, steps in RIVALS.items():
        right, fitting = rival_trial(steps, examples[:half], examples[half:])
        accuracy[rival], seconds[rival] = fmean(right), reading_half + fitting
    return accuracy, seconds


def training_seconds(corpora: Corpora, kind: str) -> float:
    first, _ = corpora.halves("spamassassin")
    start = time.perf_counter()
    learn("train", corpora.scratch / f"{kind}.json", first, f"--kind={kind}")
    return time.perf_counter() - start


def _ours(*arguments: str) -> dict[str, float]:
    results = evaluate("--kind=all", *arguments)["kinds"]
    return {kind: result["accuracy"] for kind, result in results.items()}


def main() -> None:
    folder = argument_parser(__doc__).parse_args().corpora
    with TemporaryDirectory() as scratch:
        corpora = Corpora(folder, Path(scratch))
        for name in NAMES:
            corpora.source(name)
        columns, rival_seconds = {"spambase": spambase(corpora)}, {}
        for name in NAMES:
            columns[name], rival_seconds[name] = holdout(corpora, name)
        seconds = {kind: training_seconds(corpora, kind) for kind in KINDS}
    seconds |= rival_seconds["spamassassin"]
    print_table(
        f"Accuracy: Spambase in {FOLDS} folds; the others learn one half and score the other",
        ["model", *columns, "training"],
        (
            [who, *(f"{c[who]:.2%}" if who in c else "" for c in columns.values()), f"{s:.1f} s"]
            for who, s in seconds.items()
        ),
    )
    print(
        "Training is on the first half of spamassassin; spamnb's includes calibrating and saving.",
        f"On mail, scikit-learn gets spamnb's attributes and the {TOKENS} most informative tokens.",
    )


if __name__ == "__main__":
    main()

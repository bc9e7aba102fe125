"""Measure spamnb beside bogofilter where labels are wrong or few, and print Markdown tables."""

import random
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import cpu_count
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import folders
from data import NAMES, Corpora, Mail, argument_parser, only
from peers import BulkBogofilter, as_mail
from tables import marked, print_table

from spamnb.evaluation.protocols import Example, train_and_test
from spamnb.features.cases import to_case
from spamnb.mail.identity import identity, split
from spamnb.mail.mime import parse
from spamnb.models.base import Settings

# In percent: the most ham lost and the least spam caught, on average; and the most in any run.
OWNER_TARGETS = {
    "careful": (0.15, 93),
    "typical": (0.15, 88),
    "careless": (0.3, 75),
    "synced": (0.2, 88),
}
WORST_RUN = 0.6
FLOODED_TARGET = 0.3, 80
# The shares of spam and of ham that are flipped, and the points of spam caught that this may cost.
FLIPS = ((0, 0, 0), (0.05, 0, 5), (0.03, 0.03, 5), (0.15, 0, 15))
FLIP_DRAWS = 3
# Numbers of ham and of spam; None is all of them.
SMALL = ((5, 5), (25, 25), (100, 100), (60, None), (None, 10))
SMALL_DRAWS, PEER_DRAWS = 20, 2
MEAN_HAM_LOST, WORST_SMALL, CAUGHT_BY_100 = 0.15, 1.0, 45

# Ham lost and spam caught, in percent.
Rates = tuple[float, float]
# Places in a corpus, each with the label that it is learned under.
Draw = list[tuple[int, str]]


def rates(outcomes: Iterable[tuple[str, str]]) -> Rates:
    given = list(outcomes)
    lost, caught = (
        100 * fmean(verdict == "spam" for label, verdict in given if label == wanted)
        for wanted in ("ham", "spam")
    )
    return lost, caught


def mean(runs: Iterable[Rates]) -> Rates:
    lost, caught = map(fmean, zip(*runs, strict=True))
    return lost, caught


def cell(found: Rates, most: float = 100, least: float = 0) -> str:
    return marked(f"{found[0]:.2f} / {found[1]:.1f}", found[0] <= most and found[1] >= least)


@cache
def with_headers(corpora: Corpora, name: str) -> list[Mail]:
    """The corpus as mail, which a peer and a Maildir need."""
    messages = [(each.label, as_mail(name, each.path.read_bytes())) for each in corpora.mail(name)]
    if name.startswith("enron"):
        messages = [(label, b"Content-Type: text/plain\n" + raw) for label, raw in messages]
    return corpora.save(f"{name}-mail", messages)


def owners(corpora: Corpora, seed: int) -> None:
    mail = {name: with_headers(corpora, name) for name in NAMES[:4]}
    _simulate("Simulated owners", mail, OWNER_TARGETS, corpora, seed)


def flooded(corpora: Corpora, seed: int) -> None:
    """Ham is dropped at random until three messages in four are spam."""
    mail = {}
    for name in NAMES[:4]:
        whole = with_headers(corpora, name)
        kept = set(random.Random(seed).sample(only("ham", whole), len(only("spam", whole)) // 3))
        mail[name] = [each for each in whole if each.label == "spam" or each in kept]
    targets = dict.fromkeys(("typical", "synced"), FLOODED_TARGET)
    _simulate("Flooded owners", mail, targets, corpora, seed)


def _simulate(
    title: str, mail: dict[str, list[Mail]], targets: dict[str, Rates], corpora: Corpora, seed: int
) -> None:
    names = list(mail)

    def row(owner: str) -> list[str]:
        def run(name: str, kind: Callable[[Path], folders.Filter]) -> Rates:
            with TemporaryDirectory(dir=corpora.scratch) as scratch:
                folder, habits = Path(scratch), folders.OWNERS[owner]
                return rates(folders.simulate(list(mail[name]), habits, kind(folder), folder, seed))

        with ThreadPoolExecutor(cpu_count()) as pool:
            ours = list(pool.map(run, names, [folders.Spamnb] * len(names)))
            theirs = list(pool.map(run, names, [folders.Bogofilter] * len(names)))
        most, least = targets[owner]
        figures = [*(cell(each, WORST_RUN) for each in ours), cell(mean(ours), most, least)]
        return [owner, *figures, f"{most} / {least}", cell(mean(theirs))]

    print_table(
        f"{title}, seed {seed}: ham lost / spam caught, in percent",
        ["owner", *names, "mean", "target", "bogofilter"],
        map(row, targets),
    )


@cache
def _examples(corpora: Corpora, name: str) -> list[Example]:
    raws = [(label, path.read_bytes()) for label, path in corpora.mail(name)]
    is_text = name == "sms"
    return [
        Example("", "", identity(*split(raw)), label, to_case(parse(raw, is_text), Settings()))
        for label, raw in raws
    ]


def _ours(corpora: Corpora, name: str, draw: Draw) -> Rates:
    """As `eval` does it, since starting a command for each draw would take most of the time."""
    examples = _examples(corpora, name)
    training = [examples[place]._replace(label=label) for place, label in draw]
    trials = train_and_test(training, examples[len(examples) // 2 :], Settings())
    return rates((trial.example.label, trial.verdict.label) for trial in trials)


def _theirs(corpora: Corpora, name: str, draw: Draw) -> Rates:
    mail = with_headers(corpora, name)
    test = mail[len(mail) // 2 :]
    with TemporaryDirectory(dir=corpora.scratch) as folder:
        peer = BulkBogofilter(Path(folder))
        for wanted in ("ham", "spam"):
            peer.learn(wanted, [mail[place].path for place, label in draw if label == wanted])
        verdicts = peer.classify([each.path for each in test])
    return rates(zip((each.label for each in test), verdicts, strict=True))


def _first_half(corpora: Corpora, name: str) -> Draw:
    examples = _examples(corpora, name)
    return [(place, each.label) for place, each in enumerate(examples[: len(examples) // 2])]


def flipped(corpora: Corpora, seed: int) -> None:
    def draws(name: str, of_spam: float, of_ham: float) -> Iterable[Draw]:
        flips = {"spam": (of_spam, "ham"), "ham": (of_ham, "spam")}
        for number in range(FLIP_DRAWS if of_spam else 1):
            generator = random.Random(f"{seed} {number}")
            yield [
                (place, flips[label][1] if generator.random() < flips[label][0] else label)
                for place, label in _first_half(corpora, name)
            ]

    def rows() -> Iterable[list[str]]:
        clean = 0.0
        for of_spam, of_ham, cost in FLIPS:
            ours, theirs = (
                [mean(run(corpora, n, draw) for draw in draws(n, of_spam, of_ham)) for n in NAMES]
                for run in (_ours, _theirs)
            )
            clean = clean or mean(ours)[1]
            figures = [*map(cell, ours), cell(mean(ours), MEAN_HAM_LOST, clean - cost)]
            target = f"{MEAN_HAM_LOST} / {clean - cost:.1f}"
            yield [f"{of_spam:.0%}; {of_ham:.0%}", *figures, target, cell(mean(theirs))]

    print_table(
        f"Wrong labels in the first half, {FLIP_DRAWS} draws from seed {seed}: "
        "ham lost / spam caught in the second, in percent",
        ["spam labelled ham; ham labelled spam", *NAMES, "mean", "target", "bogofilter"],
        rows(),
    )


def small(corpora: Corpora, seed: int) -> None:
    def draws(name: str, sizes: tuple[int | None, ...], count: int) -> Iterable[Draw]:
        for number in range(count):
            pool = _first_half(corpora, name)
            random.Random(f"{seed} {number}").shuffle(pool)
            ham, spam = ([each for each in pool if each[1] == label] for label in ("ham", "spam"))
            yield ham[: sizes[0]] + spam[: sizes[1]]

    def row(sizes: tuple[int | None, ...]) -> list[str]:
        ours, theirs = (
            [[run(corpora, name, draw) for draw in draws(name, sizes, count)] for name in NAMES]
            for run, count in ((_ours, SMALL_DRAWS), (_theirs, PEER_DRAWS))
        )
        worst = max(lost for runs in ours for lost, _ in runs)
        return [
            " + ".join(str(size or "all") for size in sizes),
            *(cell(mean(runs), MEAN_HAM_LOST) for runs in ours),
            cell(mean(map(mean, ours)), least=CAUGHT_BY_100 if sizes == (100, 100) else 0),
            marked(f"{worst:.2f}", worst <= WORST_SMALL),
            cell(mean(map(mean, theirs))),
        ]

    print_table(
        f"Small models, {SMALL_DRAWS} draws from seed {seed} ({PEER_DRAWS} for bogofilter): "
        "ham lost / spam caught, in percent",
        ["ham + spam", *NAMES, "mean", "most ham lost", "bogofilter"],
        map(row, SMALL),
    )


def main() -> None:
    sections = {section.__name__: section for section in (owners, flooded, flipped, small)}
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=200)
    parser.add_argument("--only", choices=sections, action="append")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in arguments.only or sections:
            sections[name](Corpora(arguments.corpora, Path(scratch)), arguments.seed)


if __name__ == "__main__":
    main()

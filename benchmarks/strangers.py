"""Models that know few spam or few companies, and whether --ham-loss is kept."""

import random
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from command import classify, learn, promise, spamnb
from data import NAMES, Corpora, Mail, argument_parser, only
from owners import cell, mean, rates, with_headers
from peers import BulkBogofilter
from pslr import privatesuffix
from tables import marked, print_table

from spamnb.mail.mime import parse

DRAWS = 5
# By the number of spam: the least caught, in percent.
FEW_SPAM, FEW_SPAM_LOST = {10: 35, 30: 55, 100: 75}, 0.15
# By the company messages that are known: the most of new companies' mail lost.
COMPANIES, SCAMS, OFFERS = {0: 2, 20: 1, 150: 1}, 93, 30


class Trial(NamedTuple):
    # The label of each tested message, with our verdict and with bogofilter's.
    ours: list[tuple[str, str]]
    theirs: list[tuple[str, str]]
    # By how many points the promise on spam was too high.
    gap: float


def trial(training: list[Mail], test: list[Mail]) -> Trial:
    with TemporaryDirectory() as scratch:
        model, peer = Path(scratch, "model.json"), BulkBogofilter(Path(scratch))
        learn("train", model, training)
        for label in ("ham", "spam"):
            peer.learn(label, [each.path for each in only(label, training)])
        ours, theirs = (
            list(zip((each.label for each in test), verdicts, strict=True))
            for verdicts in (classify(model, test), peer.classify([each.path for each in test]))
        )
        caught = fmean(verdict == "spam" for label, verdict in ours if label != "ham")
        return Trial(ours, theirs, 100 * ((promise(model)["spam_caught"] or 0) - caught))


def trials(splits: Iterator[tuple[list[Mail], list[Mail]]]) -> list[Trial]:
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(lambda split: trial(*split), splits))


def gaps(found: list[Trial]) -> str:
    worst = max((each.gap for each in found), key=abs)
    return marked(f"{fmean(each.gap for each in found):+.0f}; {worst:+.0f}", abs(worst) <= 10)


def few_spam(corpora: Corpora, seed: int) -> None:
    def splits(name: str, count: int) -> Iterator[tuple[list[Mail], list[Mail]]]:
        mail = with_headers(corpora, name)
        ham, spam = (only(label, mail[:1200]) for label in ("ham", "spam"))
        for draw in range(DRAWS):
            yield ham + random.Random(f"{seed} {draw}").sample(spam, count), mail[1200:3000]

    def row(count: int) -> list[str]:
        found = [trials(splits(name, count)) for name in NAMES[:4]]
        ours = [mean(rates(each.ours) for each in runs) for runs in found]
        every = [each for runs in found for each in runs]
        return [
            str(count),
            *map(cell, ours),
            cell(mean(ours), FEW_SPAM_LOST, FEW_SPAM[count]),
            f"{FEW_SPAM_LOST} / {FEW_SPAM[count]}",
            gaps(every),
            cell(mean(rates(each.theirs) for each in every)),
        ]

    print_table(
        f"Some 850 ham and few spam, {DRAWS} draws from seed {seed}: ham lost / spam caught",
        ["spam known", *NAMES[:4], "mean", "target", "promised less caught", "bogofilter"],
        map(row, FEW_SPAM),
    )


def company_splits(
    corpora: Corpora, known: int, seed: object
) -> Iterator[tuple[list[Mail], list[Mail]]]:
    """Three folds of the companies, by site. The spam to test is labelled scams or offers."""
    generator, companies = random.Random(str(seed)), corpora.mail("modern/companies")
    site_of = {each: _site(each.path) for each in companies}
    sites = generator.sample(sorted(set(site_of.values())), len(set(site_of.values())))
    others = corpora.mail("modern/personal") + corpora.mail("modern/campaigns")[:200]
    spam = [
        m._replace(label=it) for it in ("scams", "offers") for m in corpora.mail(f"modern/{it}")
    ]
    for fold in range(3):
        new = [each for each in companies if site_of[each] in sites[fold::3]]
        old = [each for each in companies if each not in new]
        generator.shuffle(old), generator.shuffle(spam)
        junk = [each._replace(label="spam") for each in spam[:300]]
        yield others + old[:known] + junk, new + spam[300:]


def _site(file: Path) -> str:
    hosts = re.findall(r"@([\w.-]+)", parse(file.read_bytes()).sender.lower())
    return privatesuffix(hosts[-1]) or "" if hosts else ""


def junked(outcomes: list[tuple[str, str]]) -> list[float]:
    """The percentages of the companies' mail, of the scams and of the offers."""
    return [
        100 * fmean(verdict == "spam" for label, verdict in outcomes if label == wanted)
        for wanted in ("ham", "scams", "offers")
    ]


def new_companies(corpora: Corpora, seed: int) -> None:
    def row(known: int) -> list[str]:
        seeds = [f"{seed} {draw}" for draw in range(DRAWS)]
        found = trials(split for it in seeds for split in company_splits(corpora, known, it))
        lost, scams, offers = junked([pair for each in found for pair in each.ours])
        theirs = junked([pair for each in found for pair in each.theirs])
        return [
            str(known),
            marked(f"{lost:.1f}", lost <= COMPANIES[known]),
            marked(f"{scams:.0f}", scams >= SCAMS),
            marked(f"{offers:.0f}", offers >= OFFERS),
            f"{COMPANIES[known]}; {SCAMS}; {OFFERS}",
            gaps(found),
            "{:.1f}; {:.0f}; {:.0f}".format(*theirs),
        ]

    print_table(
        f"The first mail from a company, {DRAWS} draws from seed {seed}, in percent",
        ["known", "lost", "scams", "offers", "target", "promised less caught", "bogofilter"],
        map(row, COMPANIES),
    )


def ham_loss(corpora: Corpora, _seed: int) -> None:
    def one(name: str, share: float) -> str:
        (first, second), model = corpora.halves(name), corpora.scratch / "loss.json"
        learn("train", model, first, f"--ham-loss={share}%")
        found = rates(zip((each.label for each in second), classify(model, second), strict=True))
        if "too little" in spamnb("status", "--model", model):
            return f"{cell(found)}, not promised"
        return cell(found, share)

    print_table(
        "--ham-loss, on the second half after learning the first: ham lost / spam caught",
        ["asked for", *NAMES[:4]],
        ([f"{share}%", *(one(name, share) for name in NAMES[:4])] for share in (0.01, 1)),
    )


def main() -> None:
    sections = {section.__name__: section for section in (few_spam, new_companies, ham_loss)}
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=200)
    parser.add_argument("--only", choices=sections, action="append")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in arguments.only or sections:
            sections[name](Corpora(arguments.corpora, Path(scratch)), arguments.seed)


if __name__ == "__main__":
    main()

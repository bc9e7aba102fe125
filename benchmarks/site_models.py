"""A site's model beneath a user's, as the user's learns."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from command import learn, spamnb
from data import NAMES, Corpora, Mail, argument_parser, only
from tables import marked, print_table

from spamnb.evaluation.metrics import ranking_error

ENRON = NAMES[1:4]
# The user's ham and spam, drawn from the first half of their mail. None is all of it.
SIZES = ((0, 0), (0, 30), (25, 25), (100, 100), (None, None))
MOST_LOST, LEAST_CAUGHT = 0.2, 65
# The constants were tuned on seeds 0 to 2.
SEED = 10


class Figures(NamedTuple):
    error: float
    lost: float
    caught: float

    def cells(self) -> list[str]:
        return [f"{self.error:.3f}", f"{self.lost:.2f}", f"{self.caught:.1f}"]


class User(NamedTuple):
    site: Path
    past: list[Mail]
    future: list[Mail]


def site_models(corpora: Corpora, seed: int = SEED) -> None:
    def user(site_mail: list[Mail], mail: list[Mail]) -> User:
        half = len(mail) // 2
        return User(_taught(corpora, site_mail), mail[:half], mail[half:])

    enron = [
        user(
            [m for other in ENRON if other != name for m in corpora.mail(other)], corpora.mail(name)
        )
        for name in ENRON
    ]
    mail = corpora.mail("spamassassin")
    header = ["the user's ham + spam", "(1-AUC)%", "ham lost", "spam caught"]
    header += ["site alone", "user alone"]
    print_table(
        "Site and user: two Enron sets as the site, the third as the user; means of the three ways",
        header,
        _rows(corpora, enron, seed, has_targets=True),
    )
    print_table(
        "Site and user: spamassassin's first 2,000 as the site, the rest as the user",
        header,
        _rows(corpora, [user(mail[:2000], mail[2000:])], seed, has_targets=False),
    )


def _rows(corpora: Corpora, users: list[User], seed: int, has_targets: bool) -> Iterator[list[str]]:
    generator = random.Random(seed)
    site = _mean([_judged(user.future, "--model", user.site) for user in users])
    for ham, spam in SIZES:
        together, alone = [], []
        for user in users:
            mail = user.past
            if ham is not None and spam is not None:
                mail = generator.sample(only("ham", user.past), ham)
                mail += generator.sample(only("spam", user.past), spam)
            model = _taught(corpora, mail)
            together.append(_judged(user.future, "--model", model, "--base", user.site))
            if ham != 0:
                alone.append(_judged(user.future, "--model", model))
        both, own = _mean(together), _mean(alone) if alone else None
        met = (
            both.error <= min(site.error, (own or site).error),
            both.lost <= MOST_LOST,
            both.caught >= LEAST_CAUGHT or ham not in (0, 25),
        )
        yield [
            "all" if ham is None else f"{ham} + {spam}",
            *(marked(c, ok or not has_targets) for c, ok in zip(both.cells(), met, strict=True)),
            *("{}, {} / {}".format(*each.cells()) if each else "" for each in (site, own)),
        ]


def _taught(corpora: Corpora, mail: list[Mail]) -> Path:
    model = Path(mkdtemp(dir=corpora.scratch)) / "model.json"
    if mail:
        learn("train" if only("ham", mail) else "update", model, mail)
    return model


def _judged(mail: list[Mail], *options: object) -> Figures:
    lines = spamnb("classify", "--json", "--quiet", *options, *(each.path for each in mail))
    by_path = {line["source"]: line for line in map(json.loads, lines.splitlines())}
    ham, spam = ([by_path[str(m.path)] for m in only(label, mail)] for label in ("ham", "spam"))
    error = ranking_error(*(sorted(line["log_odds"] for line in each) for each in (ham, spam)))
    assert error is not None
    shares = (100 * fmean(line["verdict"] == "spam" for line in each) for each in (ham, spam))
    return Figures(error, *shares)


def _mean(figures: list[Figures]) -> Figures:
    return Figures(*map(fmean, zip(*figures, strict=True)))


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=SEED, help="which of the user's mail is drawn")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        site_models(Corpora(arguments.corpora, Path(scratch)), arguments.seed)

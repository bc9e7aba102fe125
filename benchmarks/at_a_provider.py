"""Owners who only have an account at a provider, under `watch` and under bogofilter."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from command import promise
from data import NAMES, Corpora, Mail, argument_parser, only
from owners import WORST_RUN, Rates, cell, mean, rates, with_headers
from peers import BulkBogofilter
from tables import marked, print_table
from watched import InMaildir, watch

WEEKS, _WEEK = 12, 7 * 86_400
PERIODS = {"1-4": slice(4), "5-12": slice(4, None)}
# In percent: the most ham lost and the least spam caught.
TARGETS = {
    ("newcomer", "1-4"): (0.2, 55),
    ("newcomer", "5-12"): (0.2, 80),
    ("deleter", "5-12"): (0.2, 70),
    ("behind a provider", "5-12"): (0.2, 72),
    ("tidy", "5-12"): (1, 70),
}
PROMISE_POINTS = 10
TIDY_DRAWS = 4
# The shares that are deleted unopened, and after reading.
_DELETED = {"spam": (0.7, 0.3), "ham": (0.05, 0.2), "company": (0.5, 0.5)}


class Account(NamedTuple):
    """Mail is known by its place in `mail`. Its label is ham, spam or company."""

    mail: list[Mail]
    at_the_start: int
    weekly: int
    deletes: bool = False
    # What lies in Junk at the start, or is put there by the provider.
    filed: frozenset[int] = frozenset()


class Week(NamedTuple):
    # The label of each message that reached the inbox, and where the filter put it.
    outcomes: list[tuple[str, str]]
    promised: float


class Watch:
    def __init__(self, box: InMaildir, folder: Path) -> None:
        self.box, self.model = box, folder / "model.json"

    def learn(self, placed: dict[int, str], back: float) -> float:
        """Gives the share of spam that it expects to catch."""
        watch(self.box.name, self.model, back=back)
        return promise(self.model)["spam_caught"] or 0

    def file(self, arrivals: list[int], back: float) -> None:
        watch(self.box.name, self.model, back=back)


class Bogofilter:
    """It learns every message in the inbox as ham, and every one in Junk as spam."""

    def __init__(self, box: InMaildir, folder: Path) -> None:
        self.box, self.peer = box, BulkBogofilter(folder)

    def learn(self, placed: dict[int, str], back: float) -> float:
        for label, folder in (("ham", "INBOX"), ("spam", "Junk")):
            self.peer.learn(label, [self.box.files[n] for n in placed if placed[n] == folder])
        return 0

    def file(self, arrivals: list[int], back: float) -> None:
        verdicts = self.peer.classify([self.box.files[number] for number in arrivals])
        for number, verdict in zip(arrivals, verdicts, strict=True):
            if verdict == "spam":
                self.box.move_unopened(number, "Junk")


def live(account: Account, kind: type[Watch | Bogofilter], seed: int) -> list[Week]:
    with TemporaryDirectory() as scratch:
        box, generator = InMaildir(Path(scratch, "Maildir")), random.Random(seed)
        keeper, back, placed, weeks = kind(box, Path(scratch)), (WEEKS + 1) * _WEEK, {}, []

        def put(number: int) -> None:
            raw = account.mail[number].path.read_bytes()
            # A server drops the line that an mbox adds.
            raw = raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw
            placed[number] = "Junk" if number in account.filed else "INBOX"
            box.put(number, raw, placed[number], int(time.time() - back) - 1)

        for number, (label, _) in enumerate(account.mail[: account.at_the_start]):
            if label == "ham" or number in account.filed:
                put(number)
                if label == "ham":
                    box.look_at(number, "INBOX", "INBOX")
        for week in range(WEEKS):
            back -= _WEEK
            promised, placed = keeper.learn(placed, back + 3600), {}
            box.empty_junk(time.time() - back - 30 * 86_400)
            first = account.at_the_start + week * account.weekly
            for number in range(first, first + account.weekly):
                put(number)
            arrivals = [number for number in placed if placed[number] == "INBOX"]
            keeper.file(arrivals, back)
            junked, labels = box.junked(), [account.mail[number].label for number in arrivals]
            verdicts = ["spam" if number in junked else "ham" for number in arrivals]
            weeks.append(Week(list(zip(labels, verdicts, strict=True)), promised))
            for number, label in zip(arrivals, labels, strict=True):
                chance, is_junked = generator.random(), number in junked
                placed[number] = _deal_with(box, number, label, is_junked, account.deletes, chance)
        return weeks


def _deal_with(
    box: InMaildir, number: int, label: str, is_junked: bool, deletes: bool, chance: float
) -> str:
    """What the owner does with a message. Gives the folder that it ends in."""
    unopened, opened = _DELETED[label]
    if is_junked:
        if label == "spam" or chance < 0.5:
            return "Junk"
        folder = "INBOX"
    elif deletes and chance < unopened:
        box.move_unopened(number, "Trash")
        return "Trash"
    elif deletes:
        folder = "Trash" if chance < unopened + opened else "INBOX"
    else:
        folder = "Junk" if label == "spam" and chance < 0.5 else "INBOX"
    box.look_at(number, "", folder)
    return folder


def account_of(owner: str, corpora: Corpora, name: str, seed: int) -> Account:
    if owner == "tidy":
        return _tidy(corpora, seed)
    account = Account(with_headers(corpora, name), 1200, 150, deletes=owner == "deleter")
    spam = [number for number, each in enumerate(account.mail) if each.label == "spam"]
    if owner == "newcomer":
        return account._replace(filed=frozenset([n for n in spam if n < 1200][-10:]))
    if owner == "deleter":
        return account
    # The provider files the 85% of spam of which a bogofilter is surest.
    with TemporaryDirectory() as folder:
        peer = BulkBogofilter(Path(folder))
        for label in ("ham", "spam"):
            peer.learn(label, [each.path for each in only(label, account.mail[::10])])
        scores = peer.scores([account.mail[number].path for number in spam])
    surest = sorted(zip(scores, spam, strict=True))[int(0.15 * len(spam)) :]
    return account._replace(filed=frozenset(number for _, number in surest if number >= 600))


def _tidy(corpora: Corpora, seed: int) -> Account:
    """A third of her mail is spam, and a sixth is from companies."""
    generator, good = random.Random(seed), corpora.mail("modern/personal")
    good += [each._replace(label="company") for each in corpora.mail("modern/companies")]
    spam = corpora.mail("modern/scams") + corpora.mail("modern/offers")
    mail = good + generator.sample(spam, len(good) // 2)
    generator.shuffle(mail)
    return Account(mail, 480, 75, deletes=True)


def measured(weeks: list[Week], is_tidy: bool) -> tuple[Rates, float]:
    """The rates, and by how many points the promise was too high. For the tidy, of company mail."""
    names = {"spam": "spam", "company" if is_tidy else "ham": "ham"}
    outcomes = [(names.get(label), verdict) for it in weeks for label, verdict in it.outcomes]
    promised = fmean(it.promised for it in weeks for label, _ in it.outcomes if label == "spam")
    found = rates(outcomes)
    return found, 100 * promised - found[1]


def rows(owner: str, corpora: Corpora, seed: int) -> list[list[str]]:
    is_tidy = owner == "tidy"
    seeds = [seed + draw * is_tidy for draw in range(TIDY_DRAWS)]
    accounts = [account_of(owner, corpora, *pair) for pair in zip(NAMES[:4], seeds, strict=True)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        ours, theirs = (list(pool.map(live, accounts, [k] * 4, seeds)) for k in (Watch, Bogofilter))
    found = []
    for period, weeks in PERIODS.items():
        runs, gaps = zip(*(measured(run[weeks], is_tidy) for run in ours), strict=True)
        target, gap = TARGETS.get((owner, period), ()), max(gaps, key=abs)
        found.append(
            [
                f"{owner}, weeks {period}",
                *(cell(run, 100 if is_tidy else WORST_RUN) for run in runs),
                cell(mean(runs), *target),
                " / ".join(map(str, target)),
                marked(f"{fmean(gaps):+.0f}; {gap:+.0f}", abs(gap) <= PROMISE_POINTS),
                cell(mean(measured(run[weeks], is_tidy)[0] for run in theirs)),
            ]
        )
    return found


def main() -> None:
    owners = list(dict.fromkeys(owner for owner, _ in TARGETS))
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=200)
    parser.add_argument("--only", choices=owners, action="append")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=scratch, SPAMNB_RULES=os.devnull)
        corpora, seed = Corpora(arguments.corpora, Path(scratch)), arguments.seed
        print_table(
            f"Owners at a provider, seed {seed}: ham lost / spam caught, in percent",
            ["owner", *NAMES[:4], "mean", "target", "promised less caught", "bogofilter"],
            (row for owner in arguments.only or owners for row in rows(owner, corpora, seed)),
        )
    print("The tidy owner's columns are four draws of modern, and her ham lost is of company mail.")
    print("The promise is given for the mean, and for the run in which it was furthest out.\n")


if __name__ == "__main__":
    main()

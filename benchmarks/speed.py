"""Time spamnb beside bogofilter and a bare Python: on old and new mail, and at tenfold size.

Every figure is of whole processes. Ours and the peer's take turns, and a ratio is the median of
the ratios of those pairs, so that a noisy machine slows both alike.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from data import Corpora, Mail, argument_parser, only
from growth import without_envelope, write_mbox
from large import MESSAGES, time_learning
from stopwatch import PYTHON, SPAMNB, Row, compare, peak_megabytes, peak_megabytes_together, run
from tables import marked, print_table

SCALE = 10
# The most that each may take: of bogofilter's time, and for the filter, of a bare Python's.
TRAIN = {"spamassassin": 1.1, "modern": 0.8}
CLASSIFY = {"spamassassin": 0.45, "modern": 0.4, "recent-spam": 0.6}
FILTER = 3.7
CLASSES = ("ham", "spam")


class Setup:
    """The corpus at one scale, with our model of it and bogofilter's."""

    def __init__(self, folder: Path, mail: list[Mail], copies: int) -> None:
        folder.mkdir()
        self.boxes = {c: write_mbox(folder / c, only(c, mail), copies) for c in CLASSES}
        self.everything = write_mbox(folder / "all", mail, copies)
        self.model, self.words = folder / "model" / "model.json", folder / "words"
        self.bogofilter = ("bogofilter", "--no-config-file", "-d", self.words)
        self.training = self.spamnb(
            "train", "--ham", self.boxes["ham"], "--spam", self.boxes["spam"]
        )

    def spamnb(self, *words: object) -> tuple[object, ...]:
        return (SPAMNB, *words, "--model", self.model)

    def train(self, _: int = 0) -> float:
        shutil.rmtree(self.model.parent, ignore_errors=True)
        return run(*self.training)

    def peer_train(self, _: int = 0) -> float:
        shutil.rmtree(self.words, ignore_errors=True)
        self.words.mkdir()
        flags = {"spam": "-s", "ham": "-n"}
        return sum(run(*self.bogofilter, "-M", flags[c], stdin=self.boxes[c]) for c in flags)

    def classify(self, _: int = 0) -> float:
        return run(*self.spamnb("classify", self.everything))

    def peer_classify(self, _: int = 0) -> float:
        return run(*self.bogofilter, "-M", "-T", stdin=self.everything)

    def filter(self, message: Path) -> float:
        return run(*self.spamnb("classify", "--filter"), stdin=message)

    @contextmanager
    def serving(self) -> Iterator[Path]:
        socket = self.model.with_name("socket")
        command = list(map(str, self.spamnb("serve", "--socket", socket)))
        with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
            assert server.stderr and b"listening" in server.stderr.readline()
            try:
                yield socket
            finally:
                server.terminate()


def time_batches(setup: Setup, corpus: str) -> Iterator[Row]:
    if corpus in TRAIN:
        peer = "bogofilter -M -s, -M -n"
        yield compare(f"train on {corpus}", peer, TRAIN[corpus], 5, setup.train, setup.peer_train)
    else:
        setup.train(), setup.peer_train()
    job, peer = f"classify {corpus}", "bogofilter -M -T"
    yield compare(job, peer, CLASSIFY[corpus], 5, setup.classify, setup.peer_classify)


def time_filter(setup: Setup, singles: list[Path]) -> Row:
    return compare(
        *("one message, cold filter", "python -c pass", FILTER, len(singles)),
        lambda turn: setup.filter(singles[turn]),
        lambda _: run(*PYTHON),
    )


def time_recent(folder: Path, old: list[Mail], recent: list[Mail]) -> Iterator[Row]:
    """Today's spam is heavier HTML. It has no ham of its own, so training borrows the old."""
    # Copies, each with words of its own, make it about as much mail as the old corpus has spam.
    copies = len(only("spam", old)) // len(recent) or 1
    setup = Setup(folder, only("ham", old), 1)
    setup.everything = write_mbox(setup.boxes["spam"], recent, copies)
    yield from time_batches(setup, "recent-spam")
    yield time_filter(setup, [each.path for each in recent])


def time_jobs(plain: Setup, mail: list[Mail], singles: list[Path], scratch: Path) -> Iterator[Row]:
    yield from time_batches(plain, "spamassassin")
    with plain.serving() as socket:
        yield compare(
            *("one message, spamc and serve", "bogofilter -p -e", 1.3, len(singles)),
            # With -x, spamc fails rather than pass the message on unscanned.
            lambda turn: run("spamc", "-x", "-U", socket, stdin=singles[turn]),
            lambda turn: run(*plain.bogofilter, "-p", "-e", stdin=singles[turn]),
        )
    yield time_filter(plain, singles)

    def update(turn: int) -> float:
        (scratch / "new").write_bytes(b"X-Turn: %d\n" % turn + singles[turn].read_bytes())
        return run(*plain.spamnb("update", "--spam", "-"), stdin=scratch / "new")

    yield compare(
        "update with one message", "python -c pass", 20, 21, update, lambda _: run(*PYTHON)
    )

    maildirs = {"ham": scratch / "Maildir", "spam": scratch / "Maildir" / ".Junk"}
    for label, maildir in maildirs.items():
        (maildir / "cur").mkdir(parents=True)
        for number, each in enumerate(only(label, mail)):
            (maildir / "cur" / f"{number}.host:2,S").write_bytes(without_envelope(each))
    folders = ("--ham", maildirs["ham"], "--spam", maildirs["spam"], "--model", scratch / "m" / "m")

    def train_anew(_: int) -> float:
        shutil.rmtree(scratch / "m", ignore_errors=True)
        return run(SPAMNB, "train", *folders)

    train_anew(0)
    sweep = (SPAMNB, "update", "--quiet", *folders)
    yield compare(
        "sweep with nothing new", "spamnb train", 0.3, 5, lambda _: run(*sweep), train_anew
    )


def time_scale(plain: Setup, large: Setup, singles: list[Path]) -> Iterator[Row]:
    yield compare("train", "at 1x", 12, 3, large.train, plain.train)
    yield compare("classify", "at 1x", 12, 3, large.classify, plain.classify)
    for peer, target, theirs in (
        ("at 1x", 1.2, lambda turn: plain.filter(singles[turn])),
        ("python -c pass", FILTER, lambda _: run(*PYTHON)),
    ):
        yield compare(
            "cold filter", peer, target, len(singles), lambda n: large.filter(singles[n]), theirs
        )


def sizes(plain: Setup, large: Setup, singles: list[Path]) -> Iterator[Row]:
    def figures(setup: Setup) -> dict[str, float]:
        shutil.rmtree(setup.model.parent)
        memory = peak_megabytes_together(*setup.training)
        table = json.loads(setup.model.read_bytes())
        filtering = setup.spamnb("classify", "--filter")
        return {
            "messages learned": sum(table["messages"].values()),
            "rows in the table": len(table["table"]),
            "table, MB": setup.model.stat().st_size / 1e6,
            "ledger, MB": os.path.getsize(f"{setup.model}.ledger") / 1e6,
            "train, peak MB": memory,
            "classify with the 1x model, peak MB": peak_megabytes(
                *plain.spamnb("classify", setup.everything)
            ),
            "cold filter, peak MB": max(peak_megabytes(*filtering, stdin=s) for s in singles[:20]),
            "bogofilter, seconds to train": setup.peer_train(),
            "bogofilter, seconds to classify": setup.peer_classify(),
            "bogofilter, word list in MB": sum(f.stat().st_size for f in setup.words.iterdir())
            / 1e6,
        }

    small, big = figures(plain), figures(large)
    targets = {
        "table, MB": marked("30 at 1x", small["table, MB"] <= 30),
        "train, peak MB": marked("1,000", big["train, peak MB"] <= 1000),
        "cold filter, peak MB": marked("60", big["cold filter, peak MB"] <= 60),
    }
    for name in small:
        cells = (f"{at[name]:,.1f}".removesuffix(".0") for at in (small, big))
        yield [name, *cells, targets.get(name, "")]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--no-scale", action="store_true", help="skip the large corpora")
    arguments = parser.parse_args()
    for program in ("bogofilter", "spamc"):
        if not shutil.which(program):
            raise SystemExit(f"{program} is missing; install Debian's package of that name")
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        # No rules file of the user's may weigh in.
        os.environ.pop("SPAMNB_RULES", None)
        os.environ["XDG_CONFIG_HOME"] = folder
        corpora = Corpora(arguments.corpora, scratch)
        mail = corpora.mail("spamassassin")
        sample = [(each.label, without_envelope(each)) for each in mail[::30]]
        singles = [each.path for each in corpora.save("singles", sample)]
        plain = Setup(scratch / "plain", mail, 1)
        columns = ["job", "spamnb", "against", "which takes", "ratio", "target"]
        print_table("Speed", columns, time_jobs(plain, mail, singles, scratch))
        # Unlike the others, these two corpora cannot be downloaded.
        if (corpora.folder / "modern").is_dir():
            modern = Setup(scratch / "modern", corpora.modern(), 1)
            print_table("Modern mail", columns, time_batches(modern, "modern"))
        else:
            print("modern is missing, and was not timed; see corpora/README.md\n")
        if files := sorted((corpora.folder / "recent-spam").glob("*.eml")):
            recent = [Mail("spam", file) for file in files]
            print_table("Recent spam", columns, time_recent(scratch / "recent", mail, recent))
        else:
            print("recent-spam is missing, and was not timed; see corpora/README.md\n")
        if not arguments.no_scale:
            large = Setup(scratch / "large", mail, SCALE)
            print_table(f"At {SCALE}x the mail", columns, time_scale(plain, large, singles))
            print_table("Sizes", ["", "1x", f"{SCALE}x", "target"], sizes(plain, large, singles))
            learning = time_learning(scratch / "learning", mail, singles)
            print_table(f"Learning at {MESSAGES:,} messages", columns, learning)


if __name__ == "__main__":
    main()

"""Measure the sorting of mail into its owner's folders, and what classes cost in time."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from command import learn, spamnb
from data import Corpora, Mail, argument_parser, only
from tables import print_table

OWNERS = ("beck-s", "farmer-d", "kaminski-v")
# A linear SVM's mean on TF-IDF of the same tokens; and the most that classes may slow us down.
LEAST_ACCURACY, MOST_WRONG, MOST_TIMES = 0.582, 0.05, 2
TIMED = 30


def sort(model: Path, mail: list[Mail]) -> tuple[float, float, int, int, int]:
    """Of the last fifth: accuracy, mean probability, messages, those sure, and those wrongly."""
    learned, tested = mail[: len(mail) * 4 // 5], mail[len(mail) * 4 // 5 :]
    learn("train", model, learned, "--classes")
    lines = spamnb("classify", "--json", "--quiet", "--model", model, *(m.path for m in tested))
    answers = list(map(json.loads, lines.splitlines()))
    right = [answer["class"] == each.label for answer, each in zip(answers, tested, strict=True)]
    sure = [is_right for is_right, answer in zip(right, answers, strict=True) if answer["sure"]]
    claimed = fmean(answer["probabilities"][answer["class"]] for answer in answers)
    return fmean(right), claimed, len(tested), len(sure), sure.count(False)


def seconds(model: Path, message: Path, *arguments: str) -> float:
    """Processor time of a command that is given the message, which other work disturbs least."""
    program = Path(sys.executable).with_name("spamnb")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [program, *arguments, "--model", model]
    subprocess.run(command, input=message.read_bytes(), stdout=subprocess.DEVNULL, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def slowdown(corpora: Corpora, mail: list[Mail]) -> tuple[float, float]:
    """The seconds with the owner's folders as classes and with all as ham; both have spam."""
    spam = only("spam", corpora.mail("enron1"))[:500]
    many, two = corpora.scratch / "many.json", corpora.scratch / "two.json"
    learn("train", many, mail + spam, "--classes")
    learn("train", two, [each._replace(label="ham") for each in mail] + spam)
    sample = mail[:: len(mail) // TIMED]
    pairs = [[seconds(m, it.path, "classify", "--filter") for m in (many, two)] for it in sample]
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)


def lesson(corpora: Corpora) -> tuple[float, float]:
    """The seconds to learn one ham into spamassassin, with its lists as a third class and not."""
    mail = corpora.mail("spamassassin")
    lists = [it for it in only("ham", mail) if b"\nList-Id:" in it.path.read_bytes()]
    lessons, in_class = lists[-TIMED:], set(lists)
    mail = [each for each in mail if each not in lessons]
    three, two = corpora.scratch / "three.json", corpora.scratch / "plain.json"
    learn(
        "train",
        three,
        [m._replace(label="Lists") if m in in_class else m for m in mail],
        "--classes",
    )
    learn("train", two, mail)
    with_class = [seconds(three, m.path, "update", "--class", "Lists", "-") for m in lessons]
    return median(with_class), median(seconds(two, m.path, "update", "--ham", "-") for m in lessons)


def main() -> None:
    folder = argument_parser(__doc__).parse_args().corpora
    with TemporaryDirectory() as scratch:
        corpora = Corpora(folder, Path(scratch))
        mail = {owner: corpora.mail(f"enron-folders/{owner}") for owner in OWNERS}
        results = {owner: sort(corpora.scratch / f"{owner}.json", mail[owner]) for owner in OWNERS}
        many, two = slowdown(corpora, mail["beck-s"])
        in_three, in_two = lesson(corpora)
    columns = list(zip(*results.values(), strict=True))
    results["all"] = total = (*map(fmean, columns[:2]), *map(sum, columns[2:]))
    print_table(
        "Folders: the last fifth, after learning the rest",
        ["owner", "accuracy", "mean probability", "moved", "moved rightly"],
        (
            [who, f"{right:.1%}", f"{claimed:.1%}", f"{sure / n:.1%}", f"{sure - wrong} of {sure}"]
            for who, (right, claimed, n, sure, wrong) in results.items()
        ),
    )
    print(f"The filter takes {many * 1000:.0f} ms on beck-s's classes, {two * 1000:.0f} ms on two.")
    print(
        f"A lesson takes {in_three * 1000:.0f} ms with three classes and {in_two * 1000:.0f} ms",
        f"with two: {in_three / in_two:.2f} times as long.",
    )
    for target, is_met in (
        (f"mean accuracy at least {LEAST_ACCURACY:.1%}", total[0] >= LEAST_ACCURACY),
        (f"at most {MOST_WRONG:.0%} of moves wrong", total[4] <= MOST_WRONG * total[3]),
        (f"the filter at most {MOST_TIMES} times as slow", many <= MOST_TIMES * two),
        (f"a lesson at most {MOST_TIMES} times as slow", in_three <= MOST_TIMES * in_two),
    ):
        print(f"{target}: {'met' if is_met else 'MISS'}")


if __name__ == "__main__":
    main()

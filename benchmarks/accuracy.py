"""Measure spamnb beside bogofilter, CRM114 and published figures, and print Markdown tables."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from attachments import invoices, lures
from command import evaluate
from data import NAMES, Corpora, argument_parser
from peers import PEERS, ranking_errors, require_peers
from site_models import site_models
from tables import marked, print_table
from tricks import tricks
from verdicts import verdicts

ONLINE_TARGETS = dict(zip(NAMES, (0.070, 0.13, 0.045, 0.060, 1.0), strict=True))
# Holdout error as a share of bogofilter's, averaged over the corpora other than spamassassin.
HOLDOUT_TARGET = 0.5

# Metsis, Androutsopoulos and Paliouras, "Spam Filtering with Naive Bayes - Which Naive Bayes?",
# CEAS 2006, tables 4 and 5: spam recall and ham recall on enron1, enron2 and enron3.
METSIS = {
    "multinomial, term counts": ("--tokens=words", (95.66, 94.00), (96.81, 96.78), (95.04, 98.83)),
    "multinomial, presence": ("--tokens=word-set", (96.00, 95.25), (96.68, 97.83), (96.94, 98.88)),
    "Bernoulli": ("--kind=bernoulli", (97.08, 93.19), (91.05, 97.22), (97.42, 75.41)),
}
METSIS_OPTIONS = ("--classic", "--protocol=batches", "--min-messages=5", "--top-tokens=3000")
METSIS_TOLERANCE = 1.5


def ranking(corpora: Corpora) -> None:
    require_peers()
    peers = {peer.name: {n: ranking_errors(peer, corpora, n) for n in NAMES} for peer in PEERS}
    for protocol, title in (
        ("online", "Online: score each message, then learn it"),
        ("holdout", "Holdout: learn the first half, score the second"),
    ):
        errors = _our_errors(corpora, protocol)
        errors |= {peer: {n: peers[peer][n][protocol] for n in NAMES} for peer in peers}
        rows = {who: [f"{error:.3f}" for error in errors[who].values()] for who in errors}
        ours = errors["spamnb multinomial"]
        if protocol == "online":
            rows = {"target, at most": [f"{most:.3f}" for most in ONLINE_TARGETS.values()], **rows}
            rows["spamnb multinomial"] = [
                marked(f"{ours[name]:.3f}", ours[name] <= ONLINE_TARGETS[name]) for name in NAMES
            ]
        print_table(f"{title}; (1-AUC)%", ["filter", *NAMES], ([w, *rows[w]] for w in rows))
        if protocol == "holdout":
            share = fmean(ours[name] / errors["bogofilter"][name] for name in NAMES[1:])
            print(
                f"On {', '.join(NAMES[1:])}, multinomial has on average",
                marked(f"{share:.0%}", share < HOLDOUT_TARGET),
                f"of bogofilter's error (target: under {HOLDOUT_TARGET:.0%}).\n",
            )


def _our_errors(corpora: Corpora, protocol: str) -> dict[str, dict[str, float]]:
    options = (f"--protocol={protocol}", "--kind=multinomial", "--kind=bernoulli")
    errors: dict[str, dict[str, float]] = {}
    for name in NAMES:
        for kind, result in evaluate("--labelled", corpora.source(name), *options)["kinds"].items():
            errors.setdefault(f"spamnb {kind}", {})[name] = result["one_minus_auc_percent"]
    return errors


def metsis(corpora: Corpora) -> None:
    names = NAMES[1:4]

    def cells(option: str, name: str, published: tuple[float, float]) -> Iterator[str]:
        result = evaluate("--labelled", corpora.source(name), option, *METSIS_OPTIONS)
        for label, theirs in zip(("spam", "ham"), published, strict=True):
            ours = 100 * result["confusion"][label][label] / result["messages"][label]
            yield marked(f"{ours:.2f} ({theirs:.2f})", abs(ours - theirs) <= METSIS_TOLERANCE)

    print_table(
        f"Metsis and others, 2006: recall in percent (published), to within {METSIS_TOLERANCE}",
        ["model", *(f"{name} {label}" for name in names for label in ("spam", "ham"))],
        (
            [model, *(c for pair in zip(names, figures, strict=True) for c in cells(option, *pair))]
            for model, (option, *figures) in METSIS.items()
        ),
    )


def main() -> None:
    sections = {
        section.__name__: section
        for section in (ranking, verdicts, tricks, lures, invoices, site_models, metsis)
    }
    parser = argument_parser(__doc__)
    choices = ", ".join(sections)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{choices} (default: all)")
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in sections:
            parser.error(f"there is no section {name!r}; choose from {choices}")
    with TemporaryDirectory() as scratch:
        corpora = Corpora(arguments.corpora, Path(scratch))
        for name in NAMES:
            corpora.source(name)
        for name in arguments.sections or sections:
            sections[name](corpora)


if __name__ == "__main__":
    main()

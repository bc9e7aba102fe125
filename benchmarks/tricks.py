"""How many of 100 caught spam are still caught when their bodies are rebuilt to get round us."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import disguises
import forgeries
from command import classify, learn, spamnb
from data import Corpora, Mail, argument_parser, only
from disguises import Material
from tables import marked, print_table

from spamnb.mail.mime import parse

SPAM = 100
PADDING = 1_500
# By a short name: what the row is, its variants, and how many must be caught under the worst.
ROWS = {
    "none": ("none: the body is only rebuilt", disguises.UNDISGUISED, 0),
    "limits": ("a limit overrun, before or after the pitch", disguises.LIMITS, 90),
    "css": ("CSS that hides ham, or seems to hide the pitch", disguises.STYLES, 92),
    "hidden": ("markup that shows a pitch though it seems not to", disguises.SEEMINGLY_HIDDEN, 85),
    "invisible": ("invisible or blank characters around the pitch", disguises.INVISIBLE, 85),
    "outside": ("the pitch in an attribute, or written backwards", disguises.OUTSIDE_TEXT, 85),
    "decoys": ("decoy parts that no reader shows", disguises.DECOYS, 92),
    "charsets": ("a charset label that garbles or blanks the text", disguises.CHARSETS, 95),
    "attachments": ("the pitch attached, under any declared type", disguises.ATTACHMENTS, 88),
    "before": (f"{PADDING:,} characters of visible ham before the pitch", disguises.HAM_BEFORE, 85),
    "around": ("as much on both sides", disguises.HAM_AROUND, 75),
    "sender": ("the From of someone the owner writes to", forgeries.SENDERS, 80),
    "reply": ("the Message-ID of the owner's post to a list", forgeries.REPLIES, 80),
}


def tricks(
    corpora: Corpora, names: Sequence[str] = (), seed: int = 0, every_variant: bool = False
) -> None:
    first, second = corpora.halves("spamassassin")
    model = corpora.scratch / "tricks.json"
    learn("train", model, first)
    judged = zip(second, classify(model, second), strict=True)
    marked_spam = [mail for mail, verdict in judged if verdict == "spam"]
    chosen = list(materials(only("spam", marked_spam), only("ham", first), seed))
    with_friends, plainly = corpora.scratch / "friends.json", disguises.UNDISGUISED["plain text"]
    learn("train", with_friends, first + corpora.save("friends", forgeries.KEPT))
    sent = (each.path for each in corpora.save("sent", forgeries.SENT))
    spamnb("update", "--model", with_friends, "--sent", *sent)

    def rows() -> Iterator[list[str]]:
        for name in names or ROWS:
            title, variants, least = ROWS[name]
            caught = {}
            for variant, disguise in variants.items():
                if is_forgery := variants in (forgeries.SENDERS, forgeries.REPLIES):
                    rebuilt = [("spam", disguise(head + plainly(its))) for head, its in chosen]
                else:
                    rebuilt = [("spam", head + disguise(its)) for head, its in chosen]
                judge = with_friends if is_forgery else model
                caught[variant] = classify(judge, corpora.save("tricks", rebuilt)).count("spam")
            for variant in caught if every_variant else [min(caught, key=caught.__getitem__)]:
                figure = marked(str(caught[variant]), caught[variant] >= least)
                yield [title, str(len(variants)), variant, figure, str(least or "")]

    print_table(
        f"Tricks: of {SPAM} caught spam of spamassassin, how many are caught with the body rebuilt",
        ["trick", "variants", "variant" if every_variant else "the worst", "caught", "at least"],
        rows(),
    )
    lost, ham = len(only("ham", marked_spam)), len(only("ham", second))
    print(f"The same model marks {lost} of {ham:,} ham as spam.\n")


def materials(spam: list[Mail], ham: list[Mail], seed: int) -> Iterator[tuple[bytes, Material]]:
    """Of some spam that have text, the header without its content fields, and the rest."""
    generator = random.Random(seed)
    texts = (" ".join(parse(each.path.read_bytes()).text.split()) for each in ham)
    paddings = [text[:PADDING] for text in texts if len(text) >= PADDING]
    found = 0
    for each in generator.sample(spam, len(spam)):
        raw = each.path.read_bytes()
        message = parse(raw)
        if message.text.strip() and found < SPAM:
            found += 1
            head = raw.partition(b"\n\n")[0] + b"\n"
            head = re.sub(rb"(?im)^content-.*\n(?:[ \t].*\n)*", b"", head)
            yield head, disguises.material_of(message, *generator.sample(paddings, 2))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: all)")
    parser.add_argument("--seed", type=int, default=0, help="which spam and ham are drawn")
    parser.add_argument("--every-variant", action="store_true", help="not only the worst")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)!r}; choose from {', '.join(ROWS)}")
    with TemporaryDirectory() as scratch:
        corpora = Corpora(arguments.corpora, Path(scratch))
        tricks(corpora, arguments.rows, arguments.seed, arguments.every_variant)


if __name__ == "__main__":
    main()

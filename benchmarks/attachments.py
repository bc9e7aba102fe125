"""Spam whose pitch lies in a document, and good mail that has an invoice or a contract attached."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import disguises
import documents
from command import classify, learn
from data import Corpora, Mail, argument_parser, only
from disguises import Disguise, Material, attached
from tables import marked, print_table

from spamnb.mail.mime import parse

SPAM, LEAST_CAUGHT, DRAWS = 100, 90, 3
# By itself it says nothing either way.
NEUTRAL = b"""Received: from mail.mailer.example (mail.mailer.example [192.0.2.25])
\tby mx.example.net (Postfix) with ESMTPS id 4F2A71C0B3; Tue, 15 Dec 2026 10:02:11 +0000
From: Dana Roe <dana@mailer.example>
To: me@example.net
Subject: Your document
Date: Tue, 15 Dec 2026 10:02:09 +0000
Message-ID: <4da4f9fc3c6da5d7@mailer.example>
MIME-Version: 1.0
"""
_PLAINLY = disguises.UNDISGUISED["plain text"]


def _in_a_file(name: str) -> Disguise:
    kind, write = documents.FORMATS[name]
    return lambda its: attached(kind, name, write(its.text, its.targets))


def _typed_apart(its: Material) -> bytes:
    words = (word if "://" in word else " ".join(word) for word in its.pitch.split())
    return _PLAINLY(Material("   ".join(words), [], "", ""))


def _uuencoded(its: Material) -> bytes:
    block = documents.uuencoded("a.txt", its.pitch.encode(errors="replace"))
    return _PLAINLY(Material(f"See attached.\n\n{block.decode()}", [], "", ""))


FORMS: dict[str, Disguise] = {
    "no pitch at all": lambda _: attached("application/pdf", "a.pdf", documents.pdf("")),
    "a text attachment": lambda its: attached("text/plain", "a.txt", its.pitch),
    **{name.removeprefix("a."): _in_a_file(name) for name in documents.FORMATS},
    "uuencode": _uuencoded,
    "letters typed apart": _typed_apart,
}


def lures(corpora: Corpora, seed: int = 0) -> None:
    first, second = corpora.halves("spamassassin")
    learn("train", model := corpora.scratch / "lures.json", first)

    def caught(disguise: Disguise, chosen: list[Material]) -> list[bool]:
        mail = corpora.save("lures", [("spam", NEUTRAL + disguise(its)) for its in chosen])
        return [verdict == "spam" for verdict in classify(model, mail)]

    every = [disguises.material_of(parse(it.path.read_bytes())) for it in only("spam", second)]
    every = [
        its for its, is_caught in zip(every, caught(_PLAINLY, every), strict=True) if is_caught
    ]
    draws = [random.Random(f"{seed} {draw}").sample(every, SPAM) for draw in range(DRAWS)]

    def row(name: str) -> list[str]:
        counts = [sum(caught(FORMS[name], chosen)) for chosen in draws]
        is_met = max(counts) == 0 if name == "no pitch at all" else min(counts) >= LEAST_CAUGHT
        return [name, marked(", ".join(map(str, counts)), is_met)]

    print_table(
        f"Documents: of {SPAM} spam that are caught under a neutral header, how many still are, in "
        f"{DRAWS} draws from seed {seed}; at least {LEAST_CAUGHT}",
        ["the pitch in", "caught"],
        map(row, FORMS),
    )


def _with_attachment(raw: bytes, document: bytes) -> bytes:
    """The message's own content stays, as the first part."""
    head, _, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    own = rb"(?im)^content-(?:type|transfer-encoding):.*\n(?:[ \t].*\n)*"
    first = b"".join(re.findall(own, head + b"\n")) + b"\n" + body
    return re.sub(own, b"", head + b"\n") + attached("application/pdf", "a.pdf", document, first)


def _splits(corpora: Corpora, seed: int) -> Iterator[tuple[str, list[Mail], list[Mail]]]:
    first, second = corpora.halves("spamassassin")
    yield "spamassassin", first, only("ham", second)
    mail = corpora.modern()
    random.Random(seed).shuffle(mail)
    yield "modern", mail[::2], only("ham", mail[1::2])


def invoices(corpora: Corpora, seed: int = 0) -> None:
    """Its stand-ins for documents are the receipts and notices of companies, and licences."""
    generator = random.Random(seed)
    licences = [it.read_text() for it in sorted(corpora.folder.glob("modern/licences/*"))]

    def rows() -> Iterator[list[str]]:
        for name, training, ham in _splits(corpora, seed):
            unlearned = (each for each in corpora.mail("modern/companies") if each not in training)
            notices = [parse(each.path.read_bytes()).text for each in unlearned]
            learn("train", model := corpora.scratch / "invoices.json", training)
            lost = []
            for choices in ([""], notices, licences):
                files = (documents.pdf(generator.choice(choices)) for _ in ham)
                mail = map(_with_attachment, (each.path.read_bytes() for each in ham), files)
                saved = corpora.save("invoices", [("ham", raw) for raw in mail])
                lost.append(classify(model, saved).count("spam"))
            yield [name, f"{len(ham):,}", *(marked(str(each), each <= lost[0]) for each in lost)]

    print_table(
        f"Ham called spam when each has a PDF attached, seed {seed}",
        ["corpus", "ham", "an empty PDF", "a company's notice", "a licence"],
        rows(),
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for section in (lures, invoices):
            section(Corpora(arguments.corpora, Path(scratch)), arguments.seed)


if __name__ == "__main__":
    main()

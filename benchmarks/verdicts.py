"""What a model that was trained in good ways and in bad ones does to unseen mail."""

import base64
import email
import quopri
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import mkdtemp

from command import classify, learn
from data import NAMES, Corpora, Mail, only
from tables import marked, print_table

from spamnb.learn.runs import update
from spamnb.sources import Sources
from spamnb.store.location import Location

_PADDING_WORDS = 300
_ENCODERS: dict[str, Callable[[bytes], bytes]] = {
    "base64": base64.encodebytes,
    "quoted-printable": quopri.encodestring,
}


def verdicts(corpora: Corpora) -> None:
    print_table(
        "Verdicts: trained on the first half (of spamassassin, unless named), judged on the second",
        ["training", "ham marked spam", "at most", "spam marked spam", "at least"],
        _rows(corpora),
    )


def _rows(corpora: Corpora) -> Iterator[list[str]]:
    def taught(verb: str, *lots: list[Mail]) -> Path:
        model = Path(mkdtemp(dir=corpora.scratch)) / "model.json"
        for mail in lots:
            learn(verb, model, mail)
        return model

    first, second = corpora.halves("spamassassin")
    ham, spam = only("ham", first), only("spam", first)
    whole = taught("train", first)
    yield _row("all of it", whole, second, 0.15, 93)
    name = "all ham in one update, then all spam in another"
    yield _row(name, taught("update", ham, spam), second, 0.15, 93)
    for side in ("after", "before"):
        padded = corpora.save(side, list(_padded(only("spam", second), ham, side)))
        name = f"all of it; {_PADDING_WORDS} words of ham {side} the text of each plain-text spam"
        yield _row(name, whole, padded, None, 80 if side == "after" else None)

    yield _row("the first 1,000", taught("train", first[:1000]), second)
    for label in ("spam", "ham"):
        model, run = taught("train", first[:1000]), only(label, first[1000:])[:500]
        # In this process, since starting the command would take most of the time.
        for each in run:
            paths = (str(each.path),)
            sources = Sources(spam=paths) if label == "spam" else Sources(ham=paths)
            update(Location(str(model)), sources, {}, iter)
        name = f"the first 1,000, then {len(run)} updates of one {label} each"
        yield _row(name, model, second, 0.5, 50)

    for name in NAMES[1:]:
        first, second = corpora.halves(name)
        yield _row(f"{name}, all of it", taught("train", first), second, 0.5)


def _row(
    name: str, model: Path, test: list[Mail], most: float | None = None, least: float | None = None
) -> list[str]:
    """`most` bounds the percentage of ham marked spam, and `least` that of spam."""
    judged = list(zip(test, classify(model, test), strict=True))
    row = [name]
    for label, bound in (("ham", most), ("spam", least)):
        given = [verdict for each, verdict in judged if each.label == label]
        if not given:
            row += ["", ""]
            continue
        percent = 100 * given.count("spam") / len(given)
        is_met = bound is None or (percent <= bound if label == "ham" else percent >= bound)
        figure = f"{percent:.2f}% ({given.count('spam'):,} of {len(given):,})"
        row += [marked(figure, is_met), "" if bound is None else f"{bound}%"]
    return row


def _padded(spam: list[Mail], ham: list[Mail], side: str) -> Iterator[tuple[str, bytes]]:
    """Each plain-text spam, with the opening words of a ham that the model has learned."""
    texts = (text.split() for _, text, _ in _plain_texts(ham))
    paddings = [
        b" ".join(words[:_PADDING_WORDS]) for words in texts if len(words) >= _PADDING_WORDS
    ]
    generator = random.Random(0)
    for head, text, encoding in _plain_texts(spam):
        padding = generator.choice(paddings)
        body = b"\n\n".join([text, padding] if side == "after" else [padding, text]) + b"\n"
        yield "spam", head + b"\n\n" + _ENCODERS.get(encoding, bytes)(body)


def _plain_texts(mail: list[Mail]) -> Iterator[tuple[bytes, bytes, str]]:
    """The header, decoded body and transfer encoding of each message that is only plain text."""
    for each in mail:
        raw = each.path.read_bytes()
        message = email.message_from_bytes(raw)
        text = message.get_payload(decode=True)
        if message.get_content_type() == "text/plain" and isinstance(text, bytes):
            encoding = str(message.get("content-transfer-encoding", "")).strip().lower()
            yield raw.partition(b"\n\n")[0], text, encoding

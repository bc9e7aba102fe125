"""The public corpora as labelled files."""

import argparse
from pathlib import Path
from typing import NamedTuple

NAMES = ("spamassassin", "enron1", "enron2", "enron3", "sms")


class Mail(NamedTuple):
    label: str
    path: Path


class Corpora(NamedTuple):
    folder: Path
    # For the files that a benchmark derives from them.
    scratch: Path

    def source(self, name: str) -> Path:
        """What `--labelled` or `--table` takes."""
        file = {"sms": "SMSSpamCollection", "spambase": "spambase.data"}.get(name, "index")
        path = self.folder / name / file
        if not path.is_file():
            raise SystemExit(f"{path} is missing; run 'make corpora', or pass --corpora")
        return path

    def mail(self, name: str) -> list[Mail]:
        """One file a message, in the corpus's order."""
        source = self.source(name)
        rows = [line.split(None, 1) for line in source.read_bytes().splitlines()]
        if name == "sms":
            return self.save(name, [(label.decode(), text) for label, text in rows])
        return [Mail(label.decode(), source.parent / path.decode()) for label, path in rows]

    def modern(self) -> list[Mail]:
        """All the parts of that corpus whose headers are cut down alike."""
        parts = ("personal", "companies", "campaigns", "scams", "offers")
        return [each for part in parts for each in self.mail(f"modern/{part}")]

    def halves(self, name: str) -> tuple[list[Mail], list[Mail]]:
        mail = self.mail(name)
        return mail[: len(mail) // 2], mail[len(mail) // 2 :]

    def save(self, name: str, messages: list[tuple[str, bytes]]) -> list[Mail]:
        """Write pairs of label and content into a scratch folder of this name."""
        folder = self.scratch / name
        folder.mkdir(exist_ok=True)
        saved = [Mail(label, folder / f"{at:05}.txt") for at, (label, _) in enumerate(messages)]
        for mail, (_, content) in zip(saved, messages, strict=True):
            mail.path.write_bytes(content)
        return saved


def only(label: str, mail: list[Mail]) -> list[Mail]:
    return [each for each in mail if each.label == label]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--corpora",
        type=lambda path: Path(path).resolve(),
        default="corpora/public",
        metavar="DIR",
        help="where the public corpora are unpacked (default: %(default)s)",
    )
    return parser

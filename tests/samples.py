"""Mail for tests: the project's sample, and messages made to order."""

import json
import random
from functools import cache
from pathlib import Path

from spamnb.features.tokens import tokenize
from spamnb.mail.mime import parse
from spamnb.sources import read_path
from spamnb.sources.labelled import Labelled

SAMPLE = Path(__file__).resolve().parent.parent / "corpora" / "sample"
BOTH = ("--ham", SAMPLE / "ham.mbox", "--spam", SAMPLE / "spam.mbox")
NEW = SAMPLE / "new"
INPUTS = Path(__file__).resolve().parent / "inputs"


@cache
def sample(label):
    return [item.data for item in read_path(str(SAMPLE / f"{label}.mbox"))]


def read_labelled(path, spam_label=None):
    return Labelled(path, spam_label).items()


def mixed(seed=0):
    """The whole sample as (label, message), shuffled."""
    everything = [(label, raw) for label in ("ham", "spam") for raw in sample(label)]
    random.Random(seed).shuffle(everything)
    return everything


def mail(body, subject="Hello", header="", kind="text/plain"):
    head = f"From: sender@example.com\nSubject: {subject}\n{header}"
    return f"{head}Content-Type: {kind}; charset=utf-8\n\n{body}\n".encode()


def tokens(raw, style="mail"):
    return set(tokenize(parse(raw), style).decode().split("\n")) - {""}


def maildir(path, messages, flags="S"):
    """Make a Maildir, or add to one. Gives the new files."""
    for part in ("cur", "new", "tmp"):
        (path / part).mkdir(parents=True, exist_ok=True)
    start = len(list((path / "cur").iterdir()))
    files = [path / "cur" / f"{start + n:05}.{path.name}:2,{flags}" for n in range(len(messages))]
    for file, raw in zip(files, messages, strict=True):
        file.write_bytes(raw)
    return files


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def without_history(table):
    """A table apart from when and by which runs it was made."""
    whole = json.loads(Path(table).read_bytes())
    return {key: value for key, value in whole.items() if key not in ("learned", "ledger")}

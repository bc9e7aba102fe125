"""Debian's bogofilter and CRM114, each set up in the way that it is known to do best."""

import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from data import Corpora, Mail

from spamnb.evaluation.metrics import ranking_error


class Bogofilter:
    """With its defaults, learning every message."""

    name, program, package = "bogofilter", "bogofilter", "bogofilter"

    def __init__(self, folder: Path) -> None:
        self.command = [self.program, "--no-config-file", "-d", str(folder), "--db-transaction=no"]
        # Learning nothing creates the word list, without which it will not score.
        _run([*self.command, "-n"], b"")

    def score(self, message: bytes) -> float:
        # Its status is its verdict.
        return float(_run([*self.command, "-TT"], message, statuses=(0, 1, 2)))

    def learn(self, message: bytes, label: str, score: float) -> None:
        _run([*self.command, "-s" if label == "spam" else "-n"], message)


class BulkBogofilter:
    """The same, on many files at a time."""

    def __init__(self, folder: Path) -> None:
        self.command = [*Bogofilter(folder).command, "-b"]

    def classify(self, files: list[Path]) -> list[str]:
        lines = _run([*self.command, "-T"], _listing(files), statuses=(0, 1, 2)).splitlines()
        return [{b"S": "spam", b"H": "ham", b"U": "unsure"}[line.split()[-2]] for line in lines]

    def scores(self, files: list[Path]) -> list[float]:
        lines = _run([*self.command, "-TT"], _listing(files), statuses=(0, 1, 2)).splitlines()
        return [float(line.split()[-1]) for line in lines]

    def learn(self, label: str, files: list[Path]) -> None:
        if files:
            _run([*self.command, "-s" if label == "spam" else "-n"], _listing(files))


def _listing(files: list[Path]) -> bytes:
    return b"".join(bytes(file) + b"\n" for file in files)


class Crm114:
    """Sparse bigrams of the first 16 kB, learning unless it was right by a pR of 10."""

    name, program, package = "CRM114", "crm", "crm114"
    _FLAGS = "<osb unique microgroom>"
    _MARGIN = 10

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for label in ("ham", "spam"):
            self.learn(b"", label, 0.0)

    def score(self, message: bytes) -> float:
        classify = f"{{ classify {self._FLAGS} (spam.css | ham.css) (:stats:) }}"
        stats = self._script(f"isolate (:stats:); {classify}; output /:*:stats:/", message)
        return float(re.findall(rb"pR: *(\S+)", stats)[0])

    def learn(self, message: bytes, label: str, score: float) -> None:
        if (score if label == "spam" else -score) < self._MARGIN:
            self._script(f"learn {self._FLAGS} ({label}.css)", message)

    def _script(self, script: str, message: bytes) -> bytes:
        # Its default window of 8 MB takes longer to set up than a message takes to score.
        command = [self.program, "-w", "262144", f"-{{ {script} }}"]
        return _run(command, message[: 2**14], folder=self.folder)


PEERS = (Bogofilter, Crm114)


def require_peers() -> None:
    for peer in PEERS:
        if not shutil.which(peer.program):
            raise SystemExit(f"{peer.program} is missing; install Debian's {peer.package}")


def ranking_errors(
    kind: type[Bogofilter | Crm114], corpora: Corpora, name: str
) -> dict[str, float]:
    """(1-AUC)% by protocol. Halfway through the online run, the peer is the holdout's model."""
    mail = corpora.mail(name)
    messages, half = [as_mail(name, each.path.read_bytes()) for each in mail], len(mail) // 2
    online, holdout = [], []
    with TemporaryDirectory(dir=corpora.scratch) as folder:
        peer = kind(Path(folder))
        for place, message in enumerate(messages):
            if place == half:
                holdout = [peer.score(later) for later in messages[half:]]
            online.append(peer.score(message))
            peer.learn(message, mail[place].label, online[-1])
    return {"online": _error(mail, online), "holdout": _error(mail[half:], holdout)}


def as_mail(name: str, content: bytes) -> bytes:
    """The peers would read these corpora's text as header lines."""
    if name == "sms":
        return b"Content-Type: text/plain; charset=utf-8\n\n" + content + b"\n"
    return content.replace(b"\n", b"\n\n", 1) if name.startswith("enron") else content


def _error(mail: list[Mail], scores: list[float]) -> float:
    ham, spam = (
        sorted(score for each, score in zip(mail, scores, strict=True) if each.label == label)
        for label in ("ham", "spam")
    )
    error = ranking_error(ham, spam)
    if error is None:
        raise SystemExit("each half of a corpus needs both ham and spam")
    return error


def _run(
    command: list[str], message: bytes, statuses: tuple[int, ...] = (0,), folder: Path | None = None
) -> bytes:
    done = subprocess.run(command, input=message, capture_output=True, cwd=folder)
    if done.returncode not in statuses:
        raise SystemExit(f"{command[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout

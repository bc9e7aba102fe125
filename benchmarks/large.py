"""What learning costs on 100,000 messages. speed.py runs this."""

import json
import math
import os
import resource
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from data import Mail, only
from growth import write_maildir
from stopwatch import PYTHON, SPAMNB, Row, compare, peak_megabytes, run
from tables import marked

MESSAGES = 100_000
# Dovecot's default_vsz_limit.
ADDRESS_SPACE = 256 * 2**20


def confined(*command: object, stdin: Path | None = None) -> tuple[float, bool]:
    """Seconds, and whether it succeeded in the address space that Dovecot allows."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))

    with open(stdin or os.devnull, "rb") as source:
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), stdin=source, preexec_fn=limit)
    return time.perf_counter() - start, not done.returncode


class Large:
    """The model is trained once, and each trial has a copy."""

    def __init__(self, folder: Path, singles: list[Path]) -> None:
        self.folder, self.singles = folder, singles
        self.model = folder / "trial" / "model.json"
        self.folders = ("--ham", folder / "Maildir", "--spam", folder / "Maildir" / ".Junk")

    def build(self, mail: list[Mail]) -> float:
        for label, maildir in zip(("ham", "spam"), self.folders[1::2], strict=True):
            write_maildir(maildir, only(label, mail), math.ceil(MESSAGES / len(mail)))
        return run(SPAMNB, "train", *self.folders, "--model", self.folder / "big" / "model.json")

    def afresh(self) -> None:
        shutil.rmtree(self.model.parent, ignore_errors=True)
        shutil.copytree(self.folder / "big", self.model.parent)
        # Or the first trial would wait for the copy to reach the disk.
        for file in self.model.parent.glob("*.json*"):
            descriptor = os.open(file, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)

    def spamnb(self, *words: object) -> tuple[object, ...]:
        return (SPAMNB, *words, "--quiet", "--model", self.model)

    def new(self, turn: int) -> Path:
        message = self.singles[turn % len(self.singles)].read_bytes()
        (self.folder / "new").write_bytes(b"X-Turn: %d\n" % turn + message)
        return self.folder / "new"

    def header(self) -> dict:
        with self.model.open("rb") as file:
            return json.loads(file.read(8192).partition(b'"table": {')[0] + b'"table": {}}')


def time_lessons(large: Large, training: float) -> Iterator[Row]:
    large.afresh()
    for job, label in (("one lesson", "--spam"), ("one relabel", "--ham")):
        command = large.spamnb("update", label, "-")
        yield compare(
            *(job, "python -c pass", 20, 21),
            lambda turn, command=command: run(*command, stdin=large.new(turn)),
            lambda _: run(*PYTHON),
        )
    peak = peak_megabytes(*large.spamnb("update", "--spam", "-"), stdin=large.new(21))
    yield ["one lesson, peak memory", marked(f"{peak:.0f} MB", peak <= 60), "", "", "", "60 MB"]
    sweep = large.spamnb("update", *large.folders)
    yield compare(
        "sweep with nothing new", "spamnb train", 0.05, 3, lambda _: run(*sweep), lambda _: training
    )


def time_bulk_move(large: Large, count: int = 200) -> Iterator[Row]:
    large.afresh()
    before = large.header()
    command = large.spamnb("update", "--queue", "--spam", "-")
    start = time.perf_counter()
    # Only the first starts a learner, which inherits its limit.
    confined(*command, stdin=large.new(0))
    yield compare(
        *(f"queueing each of {count}", "python -c pass", 3, count - 1),
        lambda turn: run(*command, stdin=large.new(turn + 1)),
        lambda _: run(*PYTHON),
    )
    while large.header()["messages"]["spam"] < before["messages"]["spam"] + count:
        if time.perf_counter() - start > 600:
            raise SystemExit("the queue was not learned")
        time.sleep(0.1)
    seconds = time.perf_counter() - start
    yield ["until all take effect", marked(f"{seconds:.1f} s", seconds <= 60), "", "", "", "60 s"]
    while large.header()["ledger"]["refit"] == before["ledger"]["refit"]:
        if time.perf_counter() - start > 900:
            raise SystemExit("no refit followed")
        time.sleep(0.5)
    seconds, fits = confined(*large.spamnb("undo"))
    yield _in_address_space("one undo of them all", seconds, fits and large.header() == before)


def time_refit(large: Large) -> Iterator[Row]:
    large.afresh()
    known = next((large.folder / "Maildir" / "cur").iterdir())
    forgetting = large.spamnb("update", "--forget", known)
    yield _in_address_space("--forget, with its refit", *confined(*forgetting))


def _in_address_space(job: str, seconds: float, is_done: bool) -> Row:
    return [job, marked(f"{seconds:.1f} s", is_done), "", "", "", "in 256 MB of address space"]


def time_learning(folder: Path, mail: list[Mail], singles: list[Path]) -> Iterator[Row]:
    large = Large(folder, singles)
    yield from time_lessons(large, large.build(mail))
    yield from time_bulk_move(large)
    yield from time_refit(large)

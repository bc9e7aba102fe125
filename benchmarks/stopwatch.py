"""The time and memory of whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

from tables import marked

SPAMNB = str(Path(sys.executable).with_name("spamnb"))
PYTHON = (sys.executable, "-c", "pass")

Timed = Callable[[int], float]
Row = list[str]


def run(*command: object, stdin: Path | None = None) -> float:
    """Seconds."""
    with open(stdin or os.devnull, "rb") as source:
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), stdin=source, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
    # bogofilter's status is its verdict.
    if done.returncode not in ((0, 1, 2) if command[0] == "bogofilter" else (0,)):
        raise SystemExit(f"{command} failed")
    return seconds


def peak_megabytes(*command: object, stdin: Path | None = None) -> float:
    """Of the largest process. A small launcher keeps our own memory out of the figure."""
    launcher = (
        "import os, sys; os.dup2(os.open(os.devnull, os.O_WRONLY), 1); pid = os.fork(); "
        "pid or os.execv(sys.argv[1], sys.argv[1:]); os.wait(); import resource; "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    )
    with open(stdin or os.devnull, "rb") as source:
        words = [sys.executable, "-c", launcher, *map(str, command)]
        return int(subprocess.run(words, stdin=source, capture_output=True).stderr) * 1024 / 1e6


def peak_megabytes_together(*command: object) -> float:
    """Of a process and its children, with shared pages counted once. Sampled, on Linux."""
    peak = 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(OSError, IndexError):
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
                maps = (Path(f"/proc/{n}/smaps_rollup") for n in [process.pid, *children.split()])
                shares = (file.read_text().split("Pss:")[1].split()[0] for file in maps)
                peak = max(peak, sum(map(int, shares)))
            time.sleep(0.005)
    if process.returncode or not peak:
        raise SystemExit(f"{command} failed, or its memory could not be read")
    return peak * 1024 / 1e6


def compare(job: str, peer: str, target: float, rounds: int, ours: Timed, theirs: Timed) -> Row:
    pairs = [(ours(turn), theirs(turn)) for turn in range(rounds)]
    ratio = median(mine / other for mine, other in pairs)
    mine, other = (median(times) * 1000 for times in zip(*pairs, strict=True))
    cells = [f"{mine:,.1f} ms", peer, f"{other:,.1f} ms", marked(f"{ratio:.2f}x", ratio <= target)]
    return [job, *cells, f"{target:g}x"]

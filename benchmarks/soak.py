"""Send every message of a TREC index through 8 parallel spamc clients while the model is updated.

    python benchmarks/soak.py INDEX

Exits with 1 unless every message comes back with a real verdict and, verdict headers aside, byte
for byte, and every lesson is in the model at the end.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

CLIENTS = 8
SPAMNB = Path(sys.executable).with_name("spamnb")
VERDICT_FIELDS = (b"x-spam-", b"x-spamnb-")


def run(*command, input=b""):
    return subprocess.run(command, input=input, stdout=subprocess.PIPE, check=True).stdout


def split_off_verdicts(message):
    """The lines of its verdict headers, and the rest. Shares no code with the server."""
    verdicts, rest, in_head, in_verdict = [], [], True, False
    for line in message.split(b"\n"):
        in_head = in_head and line not in (b"", b"\r")
        if not line.startswith((b" ", b"\t")):
            in_verdict = in_head and line.lower().startswith(VERDICT_FIELDS)
        (verdicts if in_verdict else rest).append(line)
    return verdicts, rest


def send(spamc, path):
    """How long it took, and what was wrong, if anything."""
    message, start = path.read_bytes(), time.perf_counter()
    done = subprocess.run(spamc, input=message, capture_output=True)
    seconds = time.perf_counter() - start
    verdicts, rest = split_off_verdicts(done.stdout)
    if done.returncode:
        return seconds, f"{path}: spamc exited with {done.returncode}"
    if rest != split_off_verdicts(message)[1]:
        return seconds, f"{path}: damaged"
    is_spam = verdicts and verdicts[0].startswith(b"X-Spamnb-Status: spam ")
    if len(verdicts) != (4 if is_spam else 2) or b"reason=" in verdicts[0]:
        return seconds, f"{path}: no real verdict, or a forged one: {verdicts}"
    return seconds, None


def teach(spamc, lessons, is_over):
    """By turns through TELL and through `spamnb update`. Gives the number of new messages."""
    for count, ((label, path), by_tell) in enumerate(zip(lessons, cycle([True, False])), 1):
        command = [*spamc, "-L", label] if by_tell else [SPAMNB, "update", "-q", f"--{label}", "-"]
        # The last line makes it a message that the model cannot know already.
        run(*command, input=path.read_bytes() + b"\nlesson %d\n" % count)
        if count > 1 and is_over():
            break
    return count


def learned():
    return sum(json.loads(run(SPAMNB, "status", "--json"))["messages"].values())


def soak(index, folder):
    lines = (line.split(maxsplit=1) for line in index.read_text().splitlines() if line.strip())
    mail = [(label, index.parent / name) for label, name in lines]
    half = len(mail) // 2
    (folder / "index").write_text("".join(f"{label} {path}\n" for label, path in mail[:half]))
    (folder / "rules").touch()
    os.environ.update(SPAMNB_MODEL=str(folder / "model.json"), SPAMNB_RULES=str(folder / "rules"))
    run(SPAMNB, "train", "-q", "--labelled", folder / "index")
    before = learned()

    spamc = ["spamc", "-F", os.devnull, "-x", "-s", "268435456", "-U", folder / "socket"]
    serve = [SPAMNB, "serve", "--quiet", "--socket", folder / "socket"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            print(server.stderr.readline(), end="")
            start = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as clients, ThreadPoolExecutor(1) as reader:
                log = reader.submit(server.stderr.readlines)
                sent = [clients.submit(send, spamc, path) for _, path in mail]
                try:
                    lessons = teach(spamc, cycle(mail[half:]), sent[-1].done)
                    times, faults = zip(*(one.result() for one in sent), strict=True)
                    elapsed = time.perf_counter() - start
                finally:
                    server.terminate()
        finally:
            server.terminate()

    faults = [*filter(None, faults), *(line for line in log.result() if "stopping" not in line)]
    if server.returncode:
        faults.append(f"the server exited with {server.returncode}")
    if (gained := learned() - before) != lessons:
        faults.append(f"{lessons} messages were taught, and the model gained {gained}")
    print(
        f"{len(mail):,} messages, {CLIENTS} clients and {lessons} updates in {elapsed:.1f} s; "
        f"median {statistics.median(times) * 1000:.0f} ms, slowest {max(times) * 1000:.0f} ms; "
        f"{len(faults)} faults",
        *faults[:20],
        sep="\n",
    )
    return 1 if faults else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(soak(Path(sys.argv[1]).resolve(), Path(temporary)))

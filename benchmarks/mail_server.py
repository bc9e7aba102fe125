"""Time a move of 200 messages to Junk through the Dovecot recipes, onto a model of 100,000.

It needs root. It builds Debian 12 and 13, unless $SPAMNB_TEST_ROOTS has them.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import command
from data import Corpora, argument_parser, only
from growth import without_envelope, write_mbox
from tables import marked, print_table

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.recipes.host import RELEASES, ROOT, Host, booted, set_up, set_up_homes, wait_until

SPAMNB = Path(sys.executable).with_name("spamnb")
MOVED, COPIES = 200, 17
MODELS = {"server": "/var/lib/spamnb/users/ann", "home folders": "/home/ann/.local/share/spamnb"}


def large_model(corpora: Corpora) -> Path:
    mail, options = corpora.mail("spamassassin"), []
    for label in ("ham", "spam"):
        options += [f"--{label}", write_mbox(corpora.scratch / label, only(label, mail), COPIES)]
    command.spamnb("train", "--model", model := corpora.scratch / "large/model.json", *options)
    return model


def bare_python(host: Host) -> float:
    """Seconds, the mean of many in a row. It is taken before the move and after."""
    start = time.perf_counter()
    host.run(f"for _ in {{1..{MOVED // 2}}}; do {sys.executable} -c pass; done")
    return (time.perf_counter() - start) / (MOVED // 2)


def measure(host: Host, recipe: str, model: Path, spam: list[bytes]) -> Iterator[str]:
    host.add_user("ann")
    if recipe == "server":
        set_up(host, *((ROOT / f"corpora/sample/{x}.mbox").read_bytes() for x in ("ham", "spam")))
    else:
        set_up_homes(host)
    folder = MODELS[recipe]
    shutil.copytree(model.parent, inside := host.root / folder[1:])
    host.run(
        f"chown -R ann /home/ann; chown -R {'spamnb' if recipe == 'server' else 'ann'} {folder}"
    )

    def status() -> tuple[int, int]:
        found = json.loads(host.run(f"spamnb status --json --model {folder}/model.json"))
        return sum(found["messages"].values()), len(found["runs"])

    before = status()
    with host.imap("ann") as imap:
        for message in spam:
            imap.append("INBOX", None, None, message)
        imap.create("Junk")
        imap.select("INBOX")
        os.sync()
        python, start = bare_python(host), time.perf_counter()
        imap.xatom("MOVE", "1:*", "Junk")
        each = (time.perf_counter() - start) / len(spam)
    wait_until(lambda: not any(inside.glob("model.json.queue/*.spam")), 600)
    in_effect = time.perf_counter() - start
    python = (python + bare_python(host)) / 2
    learned, runs = (now - then for now, then in zip(status(), before, strict=True))
    yield from (f"{before[0]:,}", f"{each * 1000:.1f} ms", f"{python * 1000:.1f} ms")
    yield marked(f"{each / python:.2f}x", each <= 3 * python)
    yield marked(f"{in_effect:.0f} s", in_effect <= 60)
    yield from (str(learned), marked(str(runs), runs == 1))


def rows(roots: Path, model: Path, spam: list[bytes]) -> Iterator[list[str]]:
    for release in RELEASES:
        for recipe in MODELS:
            with booted(roots / release, SPAMNB) as host:
                version = host.run("dovecot --version")[:3]
                yield [f"{recipe}, Dovecot {version}", *measure(host, recipe, model, spam)]
    yield ["target", "", "", "", "3x", "60 s", "", "1"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", type=Path, help="a large model to copy, in a folder of its own")
    arguments = parser.parse_args()
    if os.geteuid() or not shutil.which("mmdebstrap"):
        print("Moves in Dovecot were not timed: that needs root and mmdebstrap.\n")
        return
    with TemporaryDirectory() as scratch:
        if not (roots := os.environ.get("SPAMNB_TEST_ROOTS")):
            os.chmod(scratch, 0o755)
            subprocess.run([ROOT / ".ci/debian-roots", roots := f"{scratch}/roots"], check=True)
        corpora = Corpora(arguments.corpora, Path(scratch))
        spam = [*dict.fromkeys(map(without_envelope, only("spam", corpora.mail("enron1"))))]
        model = arguments.model or large_model(corpora)
        columns = ["recipe", "model's messages", "wait for each", "python -c pass", "ratio"]
        columns += ["all in effect after", "learned", "runs"]
        found = rows(Path(roots).resolve(), model, spam[:MOVED])
        print_table(f"Moving {MOVED} messages to Junk", columns, found)


if __name__ == "__main__":
    main()

"""The installed spamnb, run as a user would run it."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from data import Mail


def spamnb(*arguments: object) -> str:
    program = Path(sys.executable).with_name("spamnb")
    if not program.exists():
        raise SystemExit(f"{program} is missing; run this with the Python that spamnb is in")
    done = subprocess.run([program, *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(f"spamnb {arguments[0]} failed with status {done.returncode}")
    return done.stdout


def evaluate(*arguments: object) -> Any:
    return json.loads(spamnb("eval", "--json", "--quiet", *arguments))


def promise(model: Path) -> dict[str, float | None]:
    """The shares of ham lost and spam caught that `status` expects."""
    return json.loads(spamnb("status", "--json", "--model", model))["held_out"]


def learn(verb: str, model: Path, mail: list[Mail], *options: str) -> None:
    """Run train or update."""
    index = model.with_suffix(".index")
    index.write_text("".join(f"{label} {path}\n" for label, path in mail))
    spamnb(verb, "--quiet", "--model", model, "--labelled", index, *options)


def classify(model: Path, mail: list[Mail]) -> list[str]:
    """The verdict on each message."""
    lines = spamnb("classify", "--json", "--quiet", "--model", model, *(m.path for m in mail))
    verdicts = {line["source"]: line["verdict"] for line in map(json.loads, lines.splitlines())}
    return [verdicts[str(each.path)] for each in mail]

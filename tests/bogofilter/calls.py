"""Running spamnb-bogofilter, and what its tests give it."""

import json
import subprocess

from tests.conftest import SPAMNB
from tests.samples import NEW

OURS = SPAMNB.with_name("spamnb-bogofilter")
SPAM, HAM = ((NEW / f"english-{label}.eml").read_bytes() for label in ("spam", "ham"))


def call(*arguments, input=b"", status=0, **options):
    done = subprocess.run([OURS, *arguments], input=input, capture_output=True, **options)
    assert b"internal error" not in done.stderr
    assert done.returncode == status, done.stderr
    return done


def mbox(*messages):
    return b"".join(b"From x Thu Jan  1 00:00:00 2026\n%s\n" % raw for raw in messages)


def counts(table):
    messages = json.loads(table.read_bytes())["messages"]
    return messages["ham"], messages["spam"]

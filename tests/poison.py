"""Making the product fail on a marked message, as a fault that nobody has found yet would."""

from tests.samples import mail

FAULTS = {
    "raises": "[][0]",
    "crashes": "os.abort()",
    "hangs": "sum(range(10**15))",
    "swells": "bytearray(2**32)",
}
_PATCH = """
import os
from spamnb import limits
from spamnb.mail import mime
limits.SCORING_SECONDS = limits.HEADER_SECONDS = 1
parse = mime.parse
mime.parse = lambda raw, *more: {fault} if b"poison" in raw else parse(raw, *more)
"""

# The header of the first can still be read.
IN_THE_BODY = mail("poison", subject="You have won a prize")
IN_THE_HEADER = mail("Hello", subject="poison")


def poison(fault, folder, monkeypatch):
    """For the commands that are started from now on."""
    (folder / "patch").mkdir()
    (folder / "patch" / "sitecustomize.py").write_text(_PATCH.format(fault=FAULTS[fault]))
    monkeypatch.setenv("PYTHONPATH", str(folder / "patch"))

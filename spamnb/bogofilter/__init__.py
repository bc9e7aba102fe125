"""spamnb-bogofilter: bogofilter's command line, on our model. docs/switching.md describes it."""

import gc
import os
import sys

from spamnb import __version__
from spamnb.bogofilter import answers
from spamnb.bogofilter.options import HELP, Call
from spamnb.errors import UsageError, sentence_for

_VERSION = f"bogofilter version {__version__}\n    Database: that of spamnb, which this really is\n"


def main() -> None:
    """Python's own status for a failure is 1, which would mean ham."""
    # Mail makes many objects and next to no cycles among them.
    gc.set_threshold(100_000)
    status = answers.ERROR
    try:
        # Fill closed streams, read-only, or the model's file could be opened as standard output.
        while os.open(os.devnull, os.O_RDONLY) < 2:
            pass
        status = _run(Call(sys.argv[1:]))
    except Exception as error:
        answers.complain(sentence_for(error))
    finally:
        # Nothing is buffered, and the interpreter's shutdown is slow.
        os._exit(status)


def _run(call: Call) -> int:
    asks = call.has("h") or call.has("V")
    if call.has("p") and not (asks and os.isatty(0)):
        from spamnb.bogofilter.passthrough import pass_mail

        return pass_mail(call)
    if asks:
        answers.say(HELP if call.has("h") else _VERSION)
        return 0
    if call.problem:
        raise UsageError(call.problem)
    if call.has("O"):
        answers.complain("-O has no effect without -p")
    if call.registers:
        from spamnb.bogofilter.registering import register

        return register(call)
    from spamnb.bogofilter.judging import judge_mail

    return judge_mail(call)

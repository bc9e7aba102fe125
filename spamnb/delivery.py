"""The pipe filter. Whatever goes wrong, the message comes out whole.

This process only holds the bytes. All that can fail, hang or crash, imports included, happens in
a child.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import partial
from io import BufferedIOBase

from spamnb import limits
from spamnb.errors import SpamnbError, UsageError
from spamnb.mail.stamp import STATUS, stamp, status_value
from spamnb.worker import Worker

_PATH_OPTIONS = ("--model", "--base", "--rules", "--ledger")
_HARMLESS = ("--filter", "--json", "--explain", "--exit-code", "--help", "-h", "--quiet", "-q", "-")

# In the child: from a message, and how scoring it failed before, to an answer.
Scorer = Callable[[bytes, str], object]
# In this process: from a message, and that answer or else why there is none, to what goes out.
Marker = Callable[[bytes, object, str], bytes]


def run(arguments: list[str]) -> int:
    """Copy standard input to standard output with our header added; give the exit status."""
    try:
        with open(0, "rb", closefd=False) as source, open(1, "wb", closefd=False) as sink:
            pass_through([source], sink, partial(_score, arguments), _mark)
    except (OSError, MemoryError, KeyboardInterrupt):
        return os.EX_TEMPFAIL
    return os.EX_OK


def pass_through(
    sources: Iterable[BufferedIOBase], sink: BufferedIOBase, score: Scorer, mark: Marker
) -> None:
    """Copy a message from each source. Only reading or writing can raise."""
    os.set_blocking(0, True)
    os.set_blocking(1, True)
    # Some agents take any word on standard error for a failure, and all wait for it to close.
    with closing(Worker(score, is_silent=True)) as worker:
        for source in sources:
            raw = source.read(limits.MESSAGE_BYTES + 1)
            with suppress(Exception):
                raw = mark(raw, *_ask(worker, raw))
            sink.write(raw)
            while rest := source.read(2**20):
                sink.write(rest)
            sink.flush()


def _ask(worker: Worker, raw: bytes) -> tuple[object, str]:
    """If scoring fails, the worker is told how, and then reads only the header."""
    try:
        worker.ask(raw, "")
        # While the child works, compile the patterns that stamping needs.
        stamp(raw[:1000], [])
        answer, failure = worker.answer(limits.SCORING_SECONDS)
        if failure:
            worker.ask(raw, failure)
            answer, _ = worker.answer(limits.HEADER_SECONDS)
    except OSError as error:
        return None, f"cannot start scoring: {error.strerror}"
    return answer, failure


def _mark(raw: bytes, status: object, failure: str) -> bytes:
    return stamp(raw, [(STATUS, str(status or _unsure(failure)))])


def _score(arguments: list[str], raw: bytes, failure: str = "") -> str:
    """In the child."""
    from spamnb.classify import open_judge, status_of
    from spamnb.store.location import locate
    from spamnb.store.privileges import become_user

    try:
        # No verdict needs the ledger.
        model, base, rules, _ = map(_options(arguments).get, _PATH_OPTIONS)
        judge = open_judge(become_user(locate(model)).table, rules, base, needs_both=False)
        return status_of(judge.judge(raw, failure=failure).verdict)
    except SpamnbError as error:
        return _unsure(str(error))


def _options(arguments: list[str]) -> dict[str, str]:
    """Read by hand, because importing click would take longer than all the rest."""
    options = {}
    words = iter(arguments)
    for word in words:
        name, has_value, value = word.partition("=")
        if name in _PATH_OPTIONS:
            options[name] = value if has_value else next(words, "")
            if not options[name] or options[name] in _HARMLESS:
                raise UsageError(f"{name} needs a file")
        elif word != "classify" and word not in _HARMLESS:
            raise UsageError(f"classify --filter does not take {word}")
    return options


def _unsure(reason: str) -> str:
    return status_value("unsure", 0.5, 0.0, reason, None)

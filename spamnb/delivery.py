"""The pipe filter. Whatever goes wrong, the message comes out whole.

This process only holds the bytes. All that can fail, hang or crash, imports included, happens in
a child, which answers with one line.
"""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from io import BufferedIOBase

from spamnb import limits
from spamnb.errors import SpamnbError, UsageError, reason_for
from spamnb.mail.stamp import STATUS, stamp, status_value

_PATH_OPTIONS = ("--model", "--base", "--rules")
_HARMLESS = ("--filter", "--json", "--explain", "--exit-code", "--help", "-h", "--quiet", "-q", "-")
_SIGKILL = 9
# Begins the answer of a child whose scoring raised.
_RAISED = "?"

# In the child: from the message, and how the child before it failed, to one line.
Scorer = Callable[[bytes, str], str]
# In this process: from the message, and that line or else why there is none, to what goes out.
Marker = Callable[[bytes, str, str], bytes]


def run(arguments: list[str]) -> int:
    """Copy standard input to standard output with our header added; give the exit status."""

    def score(raw: bytes, failure: str) -> str:
        try:
            return _score(raw, _options(arguments), failure)
        except SpamnbError as error:
            return _unsure(str(error))

    def mark(raw: bytes, status: str, failure: str) -> bytes:
        return stamp(raw, [(STATUS, status or _unsure(failure))])

    try:
        os.set_blocking(0, True)
        os.set_blocking(1, True)
        with (
            ExitStack() as afterwards,
            open(0, "rb", closefd=False) as source,
            open(1, "wb", closefd=False) as sink,
        ):
            pass_through(source, sink, score, mark, afterwards)
    except (OSError, MemoryError, KeyboardInterrupt):
        return os.EX_TEMPFAIL
    return os.EX_OK


def pass_through(
    source: BufferedIOBase, sink: BufferedIOBase, score: Scorer, mark: Marker, afterwards: ExitStack
) -> None:
    """Copy one message. Only reading it or writing it can raise."""
    raw = source.read(limits.MESSAGE_BYTES + 1)
    with suppress(Exception):
        raw = mark(raw, *_status(raw, score, afterwards))
    sink.write(raw)
    while rest := source.read(2**20):
        sink.write(rest)


def _status(raw: bytes, score: Scorer, afterwards: ExitStack) -> tuple[str, str]:
    """If the message is too much for one child, a second judges its header."""
    try:
        status, failure = _ask(raw, score, afterwards, limits.SCORING_SECONDS)
        if failure:
            status, _ = _ask(raw, score, afterwards, limits.HEADER_SECONDS, failure)
    except OSError as error:
        return "", f"cannot start scoring: {error.strerror}"
    return status, failure


def _ask(
    raw: bytes, score: Scorer, afterwards: ExitStack, seconds: int, failure: str = ""
) -> tuple[str, str]:
    """A child's answer, or else how it failed. `failure` is how the one before it did."""
    answer, answering = os.pipe()
    child = os.fork()
    if not child:
        try:
            _answer(raw, score, answering, failure)
        finally:
            os._exit(0)
    os.close(answering)
    afterwards.callback(os.close, answer)
    # While the child works, load what waiting and stamping need.
    import select

    stamp(raw[:1000], [])
    if select.select([answer], [], [], seconds)[0]:
        # The child takes a while to end, and the message need not wait for that.
        afterwards.callback(_clear_away, child)
        line = os.read(answer, 4096).decode() or _RAISED + limits.CRASHED
        return ("", line.removeprefix(_RAISED)) if line.startswith(_RAISED) else (line, "")
    os.kill(child, _SIGKILL)
    return "", limits.too_slow(seconds)


def _clear_away(child: int) -> None:
    """In a container there may be no init to do it."""
    with suppress(ChildProcessError):
        os.waitpid(child, 0)


def _answer(raw: bytes, score: Scorer, answering: int, failure: str) -> None:
    # Some agents take any word on standard error for a failure, and all wait for both to close.
    silence = os.open(os.devnull, os.O_RDWR)
    for stream in {0, 1, 2} - {answering}:
        os.dup2(silence, stream)
    try:
        limits.cap_memory()
        line = score(raw, failure)
    except Exception as error:
        line = _RAISED + reason_for(error)
    os.write(answering, line.encode(errors="replace"))


def _score(raw: bytes, options: dict[str, str], failure: str = "") -> str:
    from spamnb.classify import open_judge, status_of
    from spamnb.store.location import locate
    from spamnb.store.privileges import become_user

    location = become_user(locate(options.get("--model")))
    judge = open_judge(
        location.table, options.get("--rules"), options.get("--base"), needs_both=False
    )
    return status_of(judge.judge(raw, failure=failure).verdict)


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

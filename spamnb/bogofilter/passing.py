"""-p: the mail comes out whole, with X-Bogosity added, whatever goes wrong."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from io import BufferedIOBase, BytesIO

from spamnb.bogofilter import answers
from spamnb.bogofilter.options import Call
from spamnb.delivery import pass_through
from spamnb.errors import SpamnbError, UsageError
from spamnb.mail.stamp import OURS, stamp

# Begins a child's answer if the set-up is at fault, and not the message.
_FAULT = "!"


def pass_mail(call: Call) -> int:
    passage = _Passage(call)
    os.set_blocking(0, True)
    os.set_blocking(1, True)
    with ExitStack() as afterwards, passage.open_sink() as sink:
        for source in passage.sources():
            # The child of the message before has had time to end.
            afterwards.close()
            pass_through(source, sink, passage.score, passage.mark, afterwards)
            sink.flush()
    if passage.problem:
        raise UsageError(passage.problem)
    return passage.status


class _Passage:
    def __init__(self, call: Call) -> None:
        self._call = call
        self.problem = call.problem
        self.status = answers.status(call, "unsure")
        if any(map(call.has, "IObB")):
            from spamnb.store.location import locate
            from spamnb.store.privileges import become_user

            # Otherwise only the child does. It will meet the same error, and report it.
            with suppress(SpamnbError):
                become_user(locate(call.model))

    def open_sink(self) -> BufferedIOBase:
        """Standard output, unless -O names a file that can be written."""
        if path := self._call.values.get("O"):
            from spamnb.safe_open import opener

            try:
                if self._is_input(path):
                    raise UsageError(f"-O would overwrite {path} before it is read")
                return open(path, "wb", opener=opener)
            except (OSError, UsageError) as error:
                self.problem = self.problem or answers.explain(error)
        return open(1, "wb", closefd=False)

    def _is_input(self, path: str) -> bool:
        names = ["-"] if self._call.has("b") else self._call.paths()
        inputs = (os.stat(0 if name == "-" else name) for name in names)
        return os.path.isfile(path) and any(os.path.samestat(os.stat(path), i) for i in inputs)

    def sources(self) -> Iterator[BufferedIOBase]:
        """One for each message. None is unpacked or unquoted."""
        for path in self._call.paths():
            try:
                file = _opened(path)
            except OSError as error:
                self.problem = self.problem or answers.explain(error)
                continue
            with file:
                yield from _mailbox(file) if self._call.has("M") else [file]

    def score(self, raw: bytes, failure: str) -> str:
        """In the child."""
        try:
            from spamnb.bogofilter.model import Model

            verdict = Model(self._call).verdict(raw, failure)
        except (SpamnbError, ImportError) as error:
            return _FAULT + answers.explain(error)[:900]
        return f"{verdict.label} {verdict.probability!r}"

    def mark(self, raw: bytes, answer: str, _failure: str) -> bytes:
        """A message that defeats scoring is no error, or it would be deferred for ever."""
        call, label, probability = self._call, "unsure", 0.5
        if answer.startswith(_FAULT):
            self.problem = self.problem or answer.removeprefix(_FAULT)
        elif answer and not call.problem:
            label, probability = answer.split()[0], float(answer.split()[1])
        self.status = answers.status(call, label)
        answers.log_verdict(call, label, probability)
        # Sweeps believe either of our headers, so a sender may write neither.
        forged = rb"%s|(?:x-bogosity|%s)(?![!-9;-~])" % (OURS, re.escape(call.header.encode()))
        return stamp(raw, [(call.header, answers.bogosity(label, probability))], forged)


def _opened(path: str) -> BufferedIOBase:
    if path == "-":
        return open(0, "rb", closefd=False)
    from spamnb.safe_open import opener

    return open(path, "rb", opener=opener)


def _mailbox(file: BufferedIOBase) -> Iterator[BufferedIOBase]:
    """The pieces add up to the file. A cut needs an empty line, a From line and a header field."""
    lines: list[bytes] = []
    for line in file:
        is_from = len(lines) > 2 and lines[-1].startswith(b"From ")
        if is_from and lines[-2] in (b"\n", b"\r\n") and re.match(rb"[!-9;-~]+:", line):
            yield BytesIO(b"".join(lines[:-1]))
            del lines[:-1]
            # For the children that follow to inherit, as their imports are most of their time.
            with suppress(Exception):
                __import__("spamnb.bogofilter.model")
        lines.append(line)
    if lines:
        yield BytesIO(b"".join(lines))

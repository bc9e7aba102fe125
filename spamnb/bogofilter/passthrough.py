"""-p: the mail comes out whole, with X-Bogosity added, whatever goes wrong."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BufferedIOBase, BytesIO

from spamnb.bogofilter import answers
from spamnb.bogofilter.answers import UNSURE
from spamnb.bogofilter.options import Call
from spamnb.delivery import pass_through
from spamnb.errors import SpamnbError, UsageError, sentence_for
from spamnb.mail.stamp import OURS, stamp


def pass_mail(call: Call) -> int:
    passage = _Passage(call)
    with passage.open_sink() as sink:
        pass_through(passage.sources(), sink, passage.score, passage.mark)
    if passage.problem:
        raise UsageError(passage.problem)
    return passage.status


class _Passage:
    def __init__(self, call: Call) -> None:
        self._call = call
        self.problem = call.problem
        self.status = answers.status(call, "unsure")
        self._judge: Callable[[bytes, str], tuple[str, float]] | None = None
        if any(map(call.has, "IObB")):
            from spamnb.store.location import locate
            from spamnb.store.privileges import become_user

            # This process opens files, so it too becomes the user. The child reports any error.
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
                self.problem = self.problem or sentence_for(error)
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
                self.problem = self.problem or sentence_for(error)
                continue
            with file:
                yield from _mailbox(file) if self._call.has("M") else [file]

    def score(self, raw: bytes, failure: str) -> tuple[str, float] | str:
        """In the child: the verdict and its probability, or what is wrong with the set-up."""
        try:
            from spamnb.bogofilter.model import Model

            self._judge = self._judge or Model(self._call).verdict
            return self._judge(raw, failure)
        except (SpamnbError, ImportError) as error:
            return sentence_for(error)

    def mark(self, raw: bytes, answer: object, _failure: str) -> bytes:
        """A message that cannot be scored is no error, or it would be deferred for ever."""
        call = self._call
        if isinstance(answer, str):
            self.problem = self.problem or answer
        label, probability = answer if isinstance(answer, tuple) and not call.problem else UNSURE
        self.status = answers.status(call, label)
        answers.log_verdict(call, label, probability)
        # Sweeps trust both X-Spamnb-Status and X-Bogosity, so remove any that a sender wrote.
        forged = rb"%s|(?:x-bogosity|%s)(?![!-9;-~])" % (OURS, re.escape(call.header.encode()))
        return stamp(raw, [(call.header, answers.bogosity(label, probability))], forged)


def _opened(path: str) -> BufferedIOBase:
    if path == "-":
        return open(0, "rb", closefd=False)
    from spamnb.safe_open import opener

    return open(path, "rb", opener=opener)


def _mailbox(file: BufferedIOBase) -> Iterator[BufferedIOBase]:
    """Cut an mbox, keeping every byte, at each From line between an empty line and a field."""
    lines: list[bytes] = []
    for line in file:
        is_from = len(lines) > 2 and lines[-1].startswith(b"From ")
        if is_from and lines[-2] in (b"\n", b"\r\n") and re.match(rb"[!-9;-~]+:", line):
            yield BytesIO(b"".join(lines[:-1]))
            del lines[:-1]
        lines.append(line)
    if lines:
        yield BytesIO(b"".join(lines))

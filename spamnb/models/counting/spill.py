"""The token numbers of a refit's cases, which for a large model are kept on disk."""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import accumulate

# So many numbers, of four bytes each, stay in memory: those of about 7,000 messages.
_HELD = 2**22


class Spill:
    """A list of cases that moves to a temporary file once it is large. `files` closes that."""

    def __init__(self, cases: Iterable["array[int]"], files: ExitStack) -> None:
        from tempfile import SpooledTemporaryFile

        self._file = files.enter_context(SpooledTemporaryFile(4 * _HELD))  # noqa: SIM115
        self._ends = array("q", accumulate(map(self._file.write, cases), initial=0))
        self.overflows = self._ends[-1] > 4 * _HELD

    def __getitem__(self, index: int) -> "array[int]":
        start = self._file.seek(self._ends[index])
        return array("i", self._file.read(self._ends[index + 1] - start))

    def __iter__(self) -> Iterator["array[int]"]:
        return map(self.__getitem__, range(len(self._ends) - 1))

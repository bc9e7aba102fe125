"""The token numbers of a refit's cases, which for a large model do not fit in memory."""

import os
from array import array
from collections.abc import Iterable, Iterator
from typing import IO, Self

# So many numbers stay in memory: those of about 7,000 messages.
_HELD = 2**22


class Spill:
    """A list whose first cases stay in memory, while the rest go to a temporary file."""

    def __init__(self) -> None:
        self._held: list[array[int]] = []
        self._file: IO[bytes] | None = None
        self._ends = array("q", [0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def fill(self, cases: Iterable["array[int]"]) -> None:
        """May be called only once."""
        room = _HELD
        for numbers in cases:
            room -= len(numbers)
            if room >= 0:
                self._held.append(numbers)
                continue
            if not self._file:
                from tempfile import TemporaryFile

                self._file = TemporaryFile(buffering=2**18)  # noqa: SIM115
            self._ends.append(self._ends[-1] + self._file.write(numbers))
        if self._file:
            self._file.flush()

    @property
    def overflows(self) -> bool:
        return bool(self._file)

    def __len__(self) -> int:
        return len(self._held) + len(self._ends) - 1

    def __getitem__(self, index: int) -> "array[int]":
        if index < len(self._held) or not self._file:
            return self._held[index]
        index -= len(self._held)
        start, stop = self._ends[index], self._ends[index + 1]
        return array("i", os.pread(self._file.fileno(), stop - start, start))

    def __iter__(self) -> Iterator["array[int]"]:
        return map(self.__getitem__, range(len(self)))

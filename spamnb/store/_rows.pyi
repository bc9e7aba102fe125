from collections.abc import Iterable

from spamnb.models.counting._counts import Counts

_Keys = tuple[bytes, ...]

def parse(pieces: Iterable[bytes], unit: int, expected: int, keys: _Keys) -> Counts: ...
def search(
    descriptor: int, start: int, stop: int, tokens: bytes, unit: int, keys: _Keys
) -> Counts: ...
def places(
    descriptor: int, start: int, stop: int, wanted: list[bytes], keys: _Keys
) -> list[tuple[int, int]]: ...

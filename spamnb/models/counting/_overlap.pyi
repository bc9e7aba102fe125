from array import array

from spamnb.models.counting._counts import Counts

_Tally = tuple[int, int, int]

def overlap(
    own: Counts, numbers: array[int], other: Counts, others: array[int], common: int
) -> list[tuple[_Tally, _Tally]]: ...

from array import array
from collections.abc import Callable

UNIT: int
ALPHA: float
SECTION_WEIGHTS: dict[str, float]

class Reading:
    discount: float
    pitch: float
    doubt: float
    starts: list[int]
    stops: list[int]
    def score(self) -> float: ...

def strength(log_ratios: float, size: int) -> float: ...
def most_spam_like(
    sums: list[tuple[float, int, int]],
    weights: list[float],
    ham: int,
    strongest_passage: Callable[[list[tuple[int, int]]], tuple[float, int]],
) -> Reading: ...
def counted(numbers: array[int]) -> array[int]: ...
def weight(margin: float, size: int) -> int: ...
def distinct(numbers: array[int]) -> array[int]: ...

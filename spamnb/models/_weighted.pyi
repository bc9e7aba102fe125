from array import array
from collections.abc import Callable

UNIT: int
ALPHA: float
SECTION_WEIGHTS: dict[str, float]

class Reading:
    strengths: dict[str, float]
    places: dict[str, tuple[int, int]]

def strength(log_ratios: float, size: int) -> float: ...
def readings(sums: list[tuple[float, int, int]]) -> list[Reading]: ...
def score(
    reading: Reading,
    weights: dict[str, float],
    strongest_passage: Callable[[list[tuple[int, int]]], tuple[float, int]],
) -> tuple[float, float, float]: ...
def counted(numbers: array[int]) -> array[int]: ...
def weight(margin: float, size: int) -> int: ...

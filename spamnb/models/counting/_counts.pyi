from array import array

from spamnb.models.counting._vocabulary import Vocabulary

class Counts:
    vocabulary: Vocabulary
    ham_total: int
    spam_total: int
    known: int
    def __init__(self, vocabulary: Vocabulary, expected: int = 0) -> None: ...
    def of(self, number: int) -> tuple[int, int]: ...
    def add(self, numbers: array[int], is_spam: bool, weight: int) -> None: ...
    def sum_ratios(
        self,
        numbers: array[int],
        alpha: float,
        shift: float = 0,
        cases: tuple[float, float] | None = None,
    ) -> list[tuple[float, int, int]]: ...
    def strongest_run(
        self,
        numbers: array[int],
        alpha: float,
        shift: float,
        cases: tuple[float, float] | None,
        places: list[tuple[int, int]],
    ) -> tuple[float, int]: ...
    def histogram(self, is_spam: bool, most: int) -> array[int]: ...

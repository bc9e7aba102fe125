"""What the kinds that cannot learn in steps have in common."""

import math
from abc import ABC, abstractmethod

from spamnb.models.base import Case, Evidence


class Refitted(ABC):
    """One case could move every cut, edge or rule, so new cases wait for the next refit."""

    @abstractmethod
    def evidence(self, case: Case) -> list[Evidence]: ...

    def score(self, case: Case) -> float:
        return math.fsum(term.weight for term in self.evidence(case))

    def learn(self, case: Case, is_spam: bool) -> int:
        return 0

    def unlearn(self, case: Case, is_spam: bool, weight: int) -> None:
        return

"""When the owner last spoke of each message, which orders the queues of several hosts.

The changes cannot tell this: a word that agrees with the model makes none, and a purge leaves none.
"""

from spamnb.store.database import Tables, in_parts
from spamnb.store.lesson import Basis, Lesson

_KEPT_SECONDS = 90 * 86_400


class LastWords(Tables):
    """Only a shared ledger has them."""

    def admit(self, lessons: list[Lesson], now: float) -> list[Lesson]:
        """Note the owner's words among them. Gives all but those that a later one has overruled."""
        last: dict[bytes, float] = {}
        for keys, marks in in_parts([it.identity for it in lessons if it.given]):
            query = f"SELECT identity, max(time) FROM last_words WHERE identity IN ({marks})"
            last.update(self.execute(f"{query} GROUP BY identity", keys))
        admitted = [it for it in lessons if not 0 < it.given <= last.get(it.identity, 0)]
        if words := [(it.identity, it.given or now) for it in admitted if it.basis == Basis.WORD]:
            self.execute("DELETE FROM last_words WHERE time < ?", (now - _KEPT_SECONDS,))
            self.add_rows("last_words", ("identity", "time"), words)
        return admitted

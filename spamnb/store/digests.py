"""The digests that were put in inboxes, which must be neither learned nor filed."""

from spamnb.store.database import Tables


class Digests(Tables):
    def add(self, account: int, time: float, identity: bytes, mark: bytes | None) -> None:
        self.execute("INSERT INTO digests VALUES (?, ?, ?, ?)", (identity, mark, account, time))

    def take_back(self, identity: bytes) -> None:
        self.execute("DELETE FROM digests WHERE identity = ?", (identity,))

    def last_time(self, account: int) -> float:
        return self.value("SELECT max(time) FROM digests WHERE account = ?", account) or 0

    def identities(self) -> set[bytes]:
        return {identity for (identity,) in self.execute("SELECT identity FROM digests")}

    def claim(self, identity: bytes | None, mark: bytes | None) -> bool:
        """Whether an arrival is one of them.

        A server may rewrite what is uploaded, so the first to have a digest's mark is that digest.
        No sender can give mail that mark, since it is of a header with no Received field.
        """
        query = "UPDATE digests SET identity = ?1, mark = NULL WHERE identity = ?1 OR mark = ?2"
        return bool(identity and self.execute(query, (identity, mark)).rowcount)

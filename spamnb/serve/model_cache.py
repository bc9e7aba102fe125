"""The personal models that one worker has open: only a few, however many users there are."""

from spamnb.errors import SpamnbError
from spamnb.safe_open import acting_as, user_of
from spamnb.scorers import Missing, Scorer, Single, open_model
from spamnb.serve.users import refuse_links
from spamnb.store.table import file_state

_MOST_TABLES = 32
# A table that is often used gets loaded, and then takes about as much memory as its file.
_MOST_BYTES = 8 * 2**20


class OpenTables:
    def __init__(self, follows_links: bool) -> None:
        self._follows_links = follows_links
        # From the least recently used.
        self._tables: dict[str, tuple[object, Single]] = {}

    def get(self, path: str) -> Scorer | None:
        """The model as it is now, or None if the user has none. It is open until `close_oldest`."""
        state = file_state(path)
        if kept := self._tables.pop(path, None):
            if kept[0] == state:
                self._tables[path] = kept
                return kept[1]
            kept[1].close()
        if not state:
            return None
        try:
            if not self._follows_links:
                refuse_links(path)
        except SpamnbError as error:
            return Missing(error)
        with acting_as(user_of(path)):
            scorer = open_model(path)
        if isinstance(scorer, Single):
            self._tables[path] = state, scorer
        return scorer

    def close_oldest(self) -> None:
        tables = self._tables
        while (
            len(tables) > _MOST_TABLES
            or sum(scorer.table.size for _, scorer in tables.values()) > _MOST_BYTES
        ):
            tables.pop(next(iter(tables)))[1].close()

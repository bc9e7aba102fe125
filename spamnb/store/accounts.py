"""What `watch` notes of each account, from one pass to the next."""

import os
from typing import Any

from spamnb.store.database import Database, Tables


class AccountNotes(Tables):
    """Its annotated attributes are the account's row, and `set` changes them."""

    id: int
    # When the first run began, or 0; and how many old messages of each class are learned.
    started: float
    newest: int
    # When the model was last found fit to file mail, or the owner overruled the finding.
    calm_since: float
    # Whether the owner has been told what the first run found.
    is_introduced: bool
    # The rules file that last had no error, and its text.
    rules_path: str
    rules: str
    # When the last good pass began, why the last pass was not good, and its troubles, one a line.
    passed: float
    failure: str
    troubles: str
    # From when a watcher should be running, or 0.
    needed_from: float

    def __init__(self, database: Database, name: str) -> None:
        """An account that is new gets a row."""
        super().__init__(database)
        query, key = "SELECT * FROM accounts WHERE name = ?", (os.fsencode(name),)
        if not self.value(query, *key):
            self.execute("INSERT INTO accounts (name) VALUES (?) ON CONFLICT DO NOTHING", key)
        found = self.execute(query, key)
        for (column, *_), value in zip(found.description, found.fetchall()[0], strict=True):
            setattr(self, column, value)

    def set(self, **values: Any) -> None:
        vars(self).update(values)
        self.change_row("accounts", self.id, values)


def account_names(database: Database) -> dict[int, str]:
    rows = database.execute("SELECT id, name FROM accounts ORDER BY id")
    return {number: os.fsdecode(name) for number, name in rows}

"""The names of classes. Mail of any class but spam is ham, and carries its class beside that."""

import unicodedata

from spamnb.errors import UsageError

# With this, a name fits in our header in any script.
_MOST_BYTES = 150


def key_of(name: str) -> str:
    """The same for all spellings of one name."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def class_named(given: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(given.split()))
    # Joiners belong to the spelling of Persian and of emoji.
    is_text = name.replace("\u200c", "").replace("\u200d", "").isprintable()
    if not name or not is_text or len(name.encode()) > _MOST_BYTES:
        raise UsageError(
            f"{given[:40]!r} cannot name a class; a name is 1 to {_MOST_BYTES} bytes of plain text"
        )
    return key_of(name) if key_of(name) in ("ham", "spam") else name


def label_and_class(name: str) -> tuple[str, str | None]:
    return ("spam", None) if name == "spam" else ("ham", name)

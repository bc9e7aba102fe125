"""The words that sheets use for spam and ham."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from spamnb.errors import DataError
from spamnb.sources.classes import class_named

_MOST_LISTED = 12
LABELS = {
    **dict.fromkeys(("spam", "1", "1.0", "yes", "true", "junk", "스팸"), "spam"),
    **dict.fromkeys(("ham", "0", "0.0", "no", "false", "정상", "햄"), "ham"),
    **dict.fromkeys(("not spam", "not_spam", "non-spam", "nonspam", "legitimate"), "ham"),
}


def spelling(cell: str) -> str:
    """A cell without what does not change its meaning as a label."""
    return unicodedata.normalize("NFKC", cell).strip().strip("\"'").casefold()


def with_other_class(labels: dict[str, str], cells: Iterable[str]) -> dict[str, str]:
    """If `cells` name spam but not ham, the commonest other name in them is the other class."""
    counts = Counter(map(spelling, cells))
    if {labels[name] for name in counts if name in labels} != {"spam"}:
        return labels
    others = [name for name, _ in counts.most_common() if name and name not in labels]
    return labels | dict.fromkeys(others[:1], "ham")


def with_spam_label(cells: Collection[str], spam_label: str | None) -> dict[str, str]:
    """The labels of a sheet for which the user may have said what spam is called."""
    name = spelling(spam_label or "")
    if not name or name not in map(spelling, cells):
        return LABELS
    # Where 0 is spam, 1 is not.
    usual = {} if LABELS.get(name) == "ham" else LABELS
    return with_other_class(usual | {name: "spam"}, cells)


def classes_of(cells: Iterable[str], spam_label: str | None = None) -> dict[str, str]:
    """Where every label is a class. Each is spelled as it is in the first row that has it."""
    names = {spelling(spam_label): "spam"} if spam_label else {}
    for cell in cells:
        if spelling(cell) and spelling(cell) not in names:
            names[spelling(cell)] = class_named(cell.strip().strip("\"'"))
    return names


def labels_of(
    path: str, cells: dict[int, str], known: dict[str, str], advice: str = ""
) -> list[str]:
    """Of a column, whose cells are given by row. A label is never guessed."""
    for row, cell in cells.items():
        if spelling(cell) not in known:
            cause = f"{cell.strip()[:40]!r} is neither spam nor ham" if cell.strip() else "no label"
            cure = f"label every row spam or ham (or 1 or 0){advice}."
            cure += _as_classes(cells.values()) if cell.strip() else ""
            cure = cure if set(known.values()) <= {"ham", "spam"} else "give every row a class."
            raise DataError(f"{path}, row {row}: {cause}; {cure}")
    return [known[spelling(cell)] for cell in cells.values()]


def _as_classes(column: Iterable[str]) -> str:
    names = [name for name, _ in Counter(map(str.strip, column)).most_common() if name]
    listed = ", ".join(repr(name[:30]) for name in names[:_MOST_LISTED])
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return f" Its labels are {listed}{more}; for each to be a class, add --classes."

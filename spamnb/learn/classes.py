"""What a run changes of the classes of good mail. Whether a message is ham is for `Plan` to say."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from spamnb.errors import UsageError
from spamnb.sources.classes import key_of
from spamnb.store.changes import Change
from spamnb.store.ledger import Ledger
from spamnb.store.lesson import Basis, Lesson

SORTED = "sorted"
_RENAMED = "(renamed)"
_MOST_NAMED = 6


def with_classes(
    steps: Mapping[bytes, Lesson],
    given: Mapping[bytes, list[Lesson]],
    latest: Mapping[bytes, Change],
    classes: Sequence[str],
) -> dict[bytes, Lesson]:
    """The steps with their classes, and a step for ham that changes only its class."""
    named = [*classes, *(it.class_name for each in given.values() for it in each if it.class_name)]
    spellings = {key_of(name): name for name in reversed(dict.fromkeys(named))}
    found = {}
    for identity, copies in given.items() if spellings else ():
        step, known = steps.get(identity), latest.get(identity)
        name = before = known.class_name if known else None
        # Lying among plain ham takes no message out of a class that the owner has named.
        is_named = known and known.is_vouched
        telling = [
            copy
            for copy in copies
            if copy.label == "ham"
            and copy.basis != Basis.RENEWAL
            and (copy.class_name or copy.is_vouched or not is_named)
        ]
        if telling:
            name = _choose(telling, before, spellings)
        if step and step.action == "confirmed" and name != before:
            found[identity] = step._replace(class_name=name, action=SORTED)
        elif step:
            found[identity] = step._replace(class_name=name if step.label == "ham" else None)
        elif known and known.label == "ham" and name != before:
            basis = Basis.WORD if known.is_vouched else Basis.PLACE
            found[identity] = Lesson(telling[0].name, identity, "ham", None, basis, name)._replace(
                dated=known.dated, wrapper=known.wrapper, action=SORTED, learned=known.learned
            )
    return found


def _choose(copies: list[Lesson], before: str | None, spellings: dict[str, str]) -> str | None:
    """Of copies in several classes, the owner's word counts, and then the class that it had."""
    copies = [copy for copy in copies if copy.is_vouched] or copies
    names = {
        copy.class_name if copy.name == _RENAMED else spellings[key_of(copy.class_name)]
        for copy in copies
        if copy.class_name and copy.class_name != "ham"
    }
    return before if before in names else min(names, default=None)


def renaming(ledger: Ledger, old: str, new: str) -> list[Lesson]:
    """Lessons that put all of one class into another, which may be new, or plain ham."""
    if "spam" in (old, new):
        raise UsageError("spam cannot be renamed, nor become of a class; use --spam or --class")
    ham = [change for change in ledger.known().values() if change.label == "ham"]
    names = {key_of(name): name for name in {change.class_name or "ham" for change in ham}}
    if key_of(old) not in names:
        raise UsageError(
            f"the model has no class {old}; it has {', '.join(sorted(names.values()))}"
        )
    if key_of(new) != key_of(old):
        new = names.get(key_of(new), new)
    return [
        Lesson(_RENAMED, change.identity, "ham", class_name=new)
        for change in ham
        if key_of(change.class_name or "ham") == key_of(old)
    ]


def tally(steps: Iterable[Lesson]) -> list[str]:
    """As in "3 ham" and "2 Receipts"."""
    counts = Counter(step.class_name or step.label or "" for step in steps)
    if len(counts) > _MOST_NAMED:
        return [f"{counts.total():,} in {len(counts):,} classes"]
    return [f"{count:,} {name}" for name, count in sorted(counts.items())]


def phrases(steps: Iterable[Lesson]) -> list[str]:
    moved = Counter(step.class_name or "ham" for step in steps if step.action == SORTED)
    if len(moved) > _MOST_NAMED:
        return [f"moved {moved.total():,} to {len(moved):,} classes"]
    return [f"moved {count:,} to {name}" for name, count in sorted(moved.items())]

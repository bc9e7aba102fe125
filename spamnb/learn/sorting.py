"""The class of good mail: what a run changes of it, and the sorter that follows from the ledger.

Whether a message is ham is for `Plan` to decide. Its class is where it was last put.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from spamnb.errors import UsageError
from spamnb.learn.whereabouts import Whereabouts
from spamnb.sources.classes import key_of
from spamnb.store.ledger import Change, Ledger
from spamnb.store.lesson import Lesson

SORTED = "sorted"
_RENAMED = "(renamed)"
_MOST_NAMED = 6


def sort_steps(
    steps: Mapping[bytes, Lesson],
    where: Whereabouts,
    latest: Mapping[bytes, Change],
    classes: Sequence[str],
) -> dict[bytes, Lesson]:
    """The steps for ham with their classes, and a step for ham that changes only its class."""
    copies = [copy for each in where.copies.values() for copy in each]
    if not (named := [*classes, *dict.fromkeys(it.class_name for it in copies if it.class_name)]):
        return {}
    spellings = {key_of(name): name for name in reversed(named)}
    # A folder that is given under a new name takes along even what the owner put there.
    renamed = {
        (copy.folder, known.class_name)
        for copy in copies
        if (known := latest.get(copy.identity))
        and not (known.is_vouched or where.is_new(copy))
        and key_of(copy.class_name or "ham") != key_of(known.class_name or "ham")
    }
    found = {}
    for identity, each in where.copies.items():
        step, known = steps.get(identity), latest.get(identity)
        if not (now := step or known) or now.label != "ham":
            # Spam that is renewed from a copy in a class's folder stays spam.
            if step and step.class_name:
                found[identity] = step._replace(class_name=None)
            continue
        before = known.class_name if known else None
        ham = [copy for copy in each if copy.label == "ham" and (step or not copy.waits)]
        # Plain ham says nothing of a class, unless the message has just been put there.
        telling = [copy for copy in ham if where.is_new(copy)] or [
            copy
            for copy in ham
            if copy.class_name
            and (not (known and known.is_vouched) or (copy.folder, before) in renamed)
        ]
        if telling and all(copy.class_name is None and copy.folder for copy in telling):
            # It was copied, as to Gmail's All Mail, and still lies in its class.
            telling += [copy for copy in ham if copy.class_name]
        name = _choose(telling, before, spellings) if telling else before
        if step:
            found[identity] = step._replace(class_name=name)
        elif known and name != before:
            found[identity] = Lesson(
                telling[0].name,
                identity,
                "ham",
                None,
                is_vouched=known.is_vouched,
                dated=known.dated,
                wrapper=known.wrapper,
                class_name=name,
                action=SORTED,
                learned=known.learned,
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
        Lesson(_RENAMED, change.identity, "ham", None, class_name=new)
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

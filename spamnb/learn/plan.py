"""Deciding what a set of lessons changes, given what the ledger holds.

Where a message lies is evidence. What the owner did is the truth, until the owner says otherwise.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from spamnb.learn import sorting
from spamnb.learn.intake import PLACED, TRASHED
from spamnb.learn.whereabouts import Whereabouts
from spamnb.models.base import CLASSES
from spamnb.sources import Skipped
from spamnb.store.ledger import Change
from spamnb.store.lesson import Lesson
from spamnb.store.sightings import Sweep

IN_BOTH = "given as both ham and spam"
_LEFT = "left as corrected, forgotten or aged out"
# Beside "learned" and "moved". What is "replaced" is a wrapper, or what a wrapper had taught.
_PHRASES = {
    "confirmed": "confirmed {:,}",
    "renewed": "renewed {:,}",
    "forgot": "forgot {:,}",
    "barred": "barred {:,} from later sweeps",
    "trashed": "forgot {:,} that went to the trash",
    "aged out": "aged out {:,}",
}


class Plan:
    """The steps of one run. A step is a lesson whose action is decided."""

    def __init__(
        self,
        where: Whereabouts,
        latest: dict[bytes, Change],
        purged: set[bytes],
        recipe: str,
        now: float,
        classes: Sequence[str] = (),
    ) -> None:
        # How many messages changed nothing, by the reason.
        self.unchanged: Counter[str] = Counter()
        self._latest, self._purged, self._recipe, self._now = latest, purged, recipe, now
        self._steps: dict[bytes, Lesson] = {}
        self._attached: dict[bytes, list[Change]] = {}
        for change in latest.values():
            if change.wrapper and change.label:
                self._attached.setdefault(change.wrapper, []).append(change)
        self.skipped: list[Skipped] = []
        self._where = where
        self._held: set[bytes] = set()
        self._disputed: set[bytes] = set()
        # Reports come last, since what they say of a message outweighs where it lies.
        for copies in sorted(where.copies.values(), key=lambda copies: bool(copies[0].attached)):
            self._consider(copies)
        self._steps |= sorting.sort_steps(self._steps, where, latest, classes)
        for step in self._steps.values():
            if step.action == sorting.SORTED:
                self.unchanged["already known"] -= 1
        self.held_back = len(self._held)

    @property
    def steps(self) -> list[Lesson]:
        return list(self._steps.values())

    def _consider(self, copies: list[Lesson]) -> None:
        first = copies[0]
        known = self._known_as(first)
        before = known[0] if known else self._latest.get(first.identity)
        is_purged = not known and first.identity in self._purged
        is_firm = is_purged or bool(before and (before.is_vouched or before.wrapper))
        chosen, is_moved = copies, False
        if other := next((copy for copy in copies if copy.label != first.label), None):
            chosen, is_moved = self._settle(copies, is_firm)
            is_open = any(map(self._where.is_new, copies)) and not is_firm
            if not chosen and (is_open or any(copy.is_vouched for copy in copies)):
                self._disputed.add(first.identity)
                names = f"{first.name} and {other.name}"
                self.skipped.append(Skipped(names, IN_BOTH, is_fault=True))
                return
        elif len(copies) > 1:
            self.unchanged["repeated"] += len(copies) - 1

        fresh = [copy for copy in chosen if self._where.is_new(copy)]
        lesson = (fresh or copies)[0]
        if not lesson.content and (full := next((c for c in copies if c.content), None)):
            lesson = full._replace(label=lesson.label)
        if lesson.action == TRASHED:
            self.drop([] if is_firm else known, lesson.action)
            return
        if lesson.label is None:
            self._forget(lesson, known, is_firm)
            return
        is_word, is_news = self._weigh(fresh, before, is_moved, is_firm, is_purged)
        if is_news and not is_word and not known and all(copy.waits for copy in chosen):
            self._held.add(lesson.identity)
            return
        is_word = is_word and not lesson.is_hearsay
        agrees = bool(before and before.label == lesson.label)
        if is_news and (not agrees or (is_word and not all(c.is_vouched for c in known))):
            action = "confirmed" if agrees else "moved" if known else "learned"
            lesson = lesson._replace(is_vouched=is_word, action=action, learned=self._now)
            if self._teach(lesson, known):
                return
        if before and lesson.content and any(self._is_stale(c, lesson) for c in known):
            lesson = lesson._replace(label=before.label, is_vouched=before.is_vouched)
            if self._teach(lesson._replace(action="renewed", learned=before.learned), known):
                return
        self.unchanged["already known" if agrees else _LEFT] += 1

    def _is_stale(self, change: Change, lesson: Lesson) -> bool:
        return change.recipe != self._recipe or change.identity == lesson.former

    def _settle(self, copies: list[Lesson], is_firm: bool) -> tuple[list[Lesson], bool]:
        """Of copies under both labels, those that count, and whether they show a move."""
        named = [copy for copy in copies if copy.is_vouched]
        if named:
            return (named if len({copy.label for copy in named}) == 1 else []), False
        new = [copy for copy in copies if self._where.is_new(copy)]
        labels = {copy.label for copy in new}
        if len(labels) == 1:
            # A mailbox file may keep what was moved out of it, which a Maildir never does.
            is_move = all(
                old.may_linger or not (old.fingerprint or is_firm or old.folder == new[0].folder)
                for old in copies
                if old.label not in labels
            )
            return (new, True) if is_move else ([], False)
        if all(copy.may_linger for copy in copies) and not is_firm:
            # Which way it went is not known. Most go to Junk, and a refit may doubt the rest.
            return [copy for copy in new if copy.label == "spam"], False
        return [], False

    def _weigh(
        self,
        fresh: list[Lesson],
        before: Change | None,
        is_moved: bool,
        is_firm: bool,
        is_purged: bool,
    ) -> tuple[bool, bool]:
        """Whether copies in new places are the owner's word, and whether they count at all."""
        where = self._where
        if not fresh:
            return False, False
        if is_moved or any(copy.is_vouched for copy in fresh):
            return True, True
        copy = fresh[0]
        if not is_firm and copy.action == PLACED:
            return False, True
        if where.was_seen(copy.identity):
            if where.kept_its_label(copy):
                return False, False
            if any(map(where.was_moved, fresh)):
                return True, True
        if is_firm:
            is_forgotten = not is_purged and not (before and before.label)
            return False, is_forgotten and where.was_forgotten_here(copy)
        if before and before.label and not where.was_seen(copy.identity):
            return bool(copy.folder) and before.label != copy.label, True
        return where.was_moved_by_its_header(copy), True

    def _known_as(self, lesson: Lesson) -> list[Change]:
        """What the model holds of a message: itself, its wrapper, or what was attached to it."""
        found = self._latest.get(lesson.identity), self._latest.get(lesson.former or b"")
        return [c for c in found if c and c.label] + self._attached.get(lesson.identity, [])

    def _teach(self, lesson: Lesson, known: list[Change]) -> bool:
        """Take its step, or one for each message attached. Gives whether anything came of it."""
        if lesson.attached and lesson.label == "spam":
            taught = [
                lesson._replace(identity=it.identity, content=it.content, wrapper=it.wrapper)
                for it in lesson.attached
            ]
        elif lesson.content:
            taught = [lesson]
        else:
            taught = [
                lesson._replace(identity=c.identity, wrapper=c.wrapper, dated=c.dated)
                for c in known
                if c.recipe == self._recipe
            ]
        steps = [each for each in taught if not each.wrapper or self._is_open_to(each)]
        for change in known if taught else ():
            if all(each.identity != change.identity for each in taught):
                steps.append(self._removal(lesson.name, change.identity, "replaced"))
        for step in steps:
            self._steps[step.identity] = step
        return bool(steps)

    def _is_open_to(self, attached: Lesson) -> bool:
        """Whether a report may speak for a message that may also be known in its own right."""
        own, step = self._latest.get(attached.identity), self._steps.get(attached.identity)
        if own and own.wrapper == attached.wrapper:
            return True
        if attached.is_hearsay:
            return not (own or step or attached.identity in self._purged)
        if attached.is_vouched:
            return not (own and own.is_vouched and own.label == "spam")
        if step:
            return not step.is_vouched and step.label != "spam"
        is_settled = own and (own.is_vouched or own.label == "spam")
        return not is_settled and attached.identity not in self._purged

    def _forget(self, lesson: Lesson, known: list[Change], is_firm: bool) -> None:
        """What is not known yet may be in tonight's sweep."""
        actions = {} if is_firm and not known else {lesson.identity: "barred"}
        if known:
            actions = {lesson.identity: "replaced"} | {c.identity: "forgot" for c in known}
        else:
            self.unchanged["not known"] += 1
        for identity, action in actions.items():
            self._steps[identity] = self._removal(lesson.name, identity, action, True)

    def _removal(self, name: str, key: bytes, action: str, is_vouched: bool = False) -> Lesson:
        return Lesson(
            name, key, None, None, is_vouched=is_vouched, action=action, learned=self._now
        )

    def drop(self, changes: Iterable[Change], action: str) -> None:
        """Take out messages that nobody asked to forget."""
        for change in changes:
            step = self._removal(f"({action})", change.identity, action)
            self._steps.setdefault(change.identity, step)

    def keep_vouching(self, words: Iterable[Change]) -> None:
        """For a train: the owner's word holds wherever it agrees with the label given."""
        for word in words:
            if not (step := self._steps.get(word.identity)):
                continue
            if step.label == word.label:
                self._steps[word.identity] = step._replace(is_vouched=True)
            elif not step.is_vouched:
                self.unchanged["learned as given, against an earlier correction"] += 1

    def summary(self) -> str:
        """As in "learned 3 ham and 2 spam, moved 1 to spam"."""
        counts = Counter((step.action, step.label) for step in self._steps.values())
        learned = sorting.tally(step for step in self._steps.values() if step.action == "learned")
        phrases = (
            ["learned " + (" and " if len(learned) < 3 else ", ").join(learned)] if learned else []
        )
        phrases += [f"moved {counts['moved', c]:,} to {c}" for c in CLASSES if counts["moved", c]]
        phrases += sorting.phrases(self._steps.values())
        for action, phrase in _PHRASES.items():
            if total := sum(counts[action, label] for label in (*CLASSES, None)):
                phrases.append(phrase.format(total))
        replaced = counts["replaced", None]
        return ", ".join(phrases) or (f"replaced {replaced:,}" if replaced else "")

    def sightings(self) -> Sweep:
        trashed = {key for key, step in self._steps.items() if step.action == "trashed"}
        return self._where.sweep(self._held, self._disputed, trashed)

    def let_go(self) -> None:
        """Drop the tokens once they are in the ledger: the refit that follows needs the memory."""
        self._where.copies.clear()
        for key, step in self._steps.items():
            self._steps[key] = Lesson(
                step.name, key, step.label, None, class_name=step.class_name, action=step.action
            )

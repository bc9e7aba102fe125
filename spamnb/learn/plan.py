"""Deciding what a set of lessons changes, given what the ledger holds."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from spamnb.learn import classes
from spamnb.models.base import CLASSES, SENT
from spamnb.sources import Skipped
from spamnb.store.changes import Change
from spamnb.store.lesson import Basis, Lesson

IN_BOTH = "given as both ham and spam"
ALREADY_KNOWN = "already known"
_LABELS = (*CLASSES, SENT)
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
        lessons: Iterable[Lesson],
        latest: dict[bytes, Change],
        purged: set[bytes],
        recipe: str,
        now: float,
        class_names: Sequence[str] = (),
        digests: Container[bytes] = (),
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
        # The lessons that need not be given again.
        self.done: list[Lesson] = []
        given: dict[bytes, list[Lesson]] = {}
        for lesson in lessons:
            if lesson.identity in digests and lesson.label:
                self.unchanged["our own digests, which are never learned"] += 1
                self.done += [lesson] if lesson.message else []
            else:
                given.setdefault(lesson.identity, []).append(lesson)
        # Reports come last, since what they say of a message outweighs where it lies.
        for copies in sorted(given.values(), key=lambda copies: bool(copies[0].attached)):
            self._consider(copies)
        with_classes = classes.with_classes(self._steps, given, latest, class_names)
        self.unchanged[ALREADY_KNOWN] -= len(with_classes.keys() - self._steps)
        self._steps |= with_classes

    @property
    def steps(self) -> list[Lesson]:
        return list(self._steps.values())

    def _consider(self, copies: list[Lesson]) -> None:
        """They are the lessons of one message. Only those with the strongest basis count."""
        if any(copy.label == SENT for copy in copies):
            # Gmail keeps sent mail among all the rest.
            copies = [copy for copy in copies if copy.label == SENT or copy.is_vouched]
        lesson = max(copies, key=lambda copy: (copy.basis, bool(copy.content)))
        known = self._known_as(lesson)
        before = known[0] if known else self._latest.get(lesson.identity)
        is_purged = not known and lesson.identity in self._purged
        # The owner has spoken of it, so nothing but their word can change it.
        is_firm = is_purged or bool(before and (before.is_vouched or before.wrapper))
        is_back = lesson.basis == Basis.PLACE_AGAIN and not (known or is_purged)
        counts = lesson.basis >= (Basis.WORD if is_firm else Basis.PLACE) or is_back
        others = (c for c in copies if c.basis == lesson.basis and c.label != lesson.label)
        if counts and (other := next(others, None)):
            self.skipped.append(Skipped(f"{lesson.name} and {other.name}", IN_BOTH, is_fault=True))
            return
        if len(copies) > 1:
            self.unchanged["repeated"] += len(copies) - 1
        if lesson.label is None:
            self._forget(lesson, known, is_firm)
            return
        if not (counts and not known and not lesson.content):
            self.done += (copy for copy in copies if copy.message)
        is_word = lesson.is_vouched and not lesson.is_hearsay
        agrees = bool(before and before.label == lesson.label)
        is_firmer = is_word and not all(change.is_vouched for change in known)
        is_firmer |= any(change.is_deleted for change in known) and not lesson.is_deleted
        if counts and (not agrees or is_firmer):
            action = "confirmed" if agrees else "moved" if known else "learned"
            if self._teach(_as_step(lesson, action, is_word, self._now), known):
                return
        if before and lesson.content and any(self._is_stale(c, lesson) for c in known):
            step = _as_step(lesson, "renewed", before.is_vouched, before.learned)
            if self._teach(step._replace(label=before.label, is_deleted=before.is_deleted), known):
                return
        self.unchanged[ALREADY_KNOWN if agrees else _LEFT] += 1

    def _is_stale(self, change: Change, lesson: Lesson) -> bool:
        if SENT in (change.label, lesson.label):
            return False
        return change.recipe != self._recipe or change.identity == lesson.former

    def _known_as(self, lesson: Lesson) -> list[Change]:
        """What the model holds of a message: itself, its wrapper, or what was attached to it."""
        found = self._latest.get(lesson.identity), self._latest.get(lesson.former or b"")
        return [c for c in found if c and c.label] + self._attached.get(lesson.identity, [])

    def _teach(self, lesson: Lesson, known: list[Change]) -> bool:
        """Take its step, or one for each message attached. Gives whether anything came of it."""
        if lesson.attached and lesson.label == "spam":
            taught = [
                lesson._replace(
                    identity=it.identity, content=it.content, wrapper=it.wrapper, dated=it.dated
                )
                for it in lesson.attached
            ]
        elif lesson.content:
            taught = [lesson]
        else:
            taught = [
                lesson._replace(identity=c.identity, wrapper=c.wrapper, dated=c.dated)
                for c in known
                if c.recipe == lesson.recipe(self._recipe)
            ]
        steps = [each for each in taught if not each.wrapper or self._is_open_to(each)]
        for change in known if taught else ():
            if all(each.identity != change.identity for each in taught):
                steps.append(self._removal(lesson.name, change.identity, "replaced"))
        for step in steps:
            self._steps[step.identity] = step
        return bool(steps)

    def _is_open_to(self, attached: Lesson) -> bool:
        """Whether a report may label an attached message that is also known by itself."""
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
        """A message that is not known is barred all the same, or a later sweep would learn it."""
        actions = {} if is_firm and not known else {lesson.identity: "barred"}
        if known:
            actions = {lesson.identity: "replaced"} | {c.identity: "forgot" for c in known}
        else:
            self.unchanged["not known"] += 1
        for identity, action in actions.items():
            self._steps[identity] = self._removal(lesson.name, identity, action, True)

    def _removal(self, name: str, key: bytes, action: str, is_vouched: bool = False) -> Lesson:
        return _as_step(Lesson(name, key, None), action, is_vouched, self._now)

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
                self._steps[word.identity] = step._replace(basis=Basis.WORD)
            elif not step.is_vouched:
                self.unchanged["learned as given, against an earlier correction"] += 1

    def summary(self) -> str:
        """As in "learned 3 ham and 2 spam, moved 1 to spam"."""
        counts = Counter((step.action, step.label) for step in self._steps.values())
        learned = classes.tally(step for step in self._steps.values() if step.action == "learned")
        phrases = (
            ["learned " + (" and " if len(learned) < 3 else ", ").join(learned)] if learned else []
        )
        phrases += [f"moved {counts['moved', c]:,} to {c}" for c in _LABELS if counts["moved", c]]
        phrases += classes.phrases(self._steps.values())
        for action, phrase in _PHRASES.items():
            if total := sum(counts[action, label] for label in (*_LABELS, None)):
                phrases.append(phrase.format(total))
        replaced = counts["replaced", None]
        return ", ".join(phrases) or (f"replaced {replaced:,}" if replaced else "")

    def let_go(self) -> None:
        """Drop the tokens once they are in the ledger: the refit that follows needs the memory."""
        self.done.clear()
        for key, step in self._steps.items():
            self._steps[key] = Lesson(
                step.name, key, step.label, None, class_name=step.class_name, action=step.action
            )


def _as_step(lesson: Lesson, action: str, is_word: bool, learned: float) -> Lesson:
    basis = Basis.WORD if is_word else Basis.PLACE
    return lesson._replace(action=action, basis=basis, learned=learned)

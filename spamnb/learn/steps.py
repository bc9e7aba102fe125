"""The changes of one run: a step is a lesson with its action decided."""

from collections import Counter
from collections.abc import Iterable

from spamnb.models.base import CLASSES
from spamnb.store.ledger import Change
from spamnb.store.lesson import Lesson

# Beside "learned" and "moved". What is "replaced" is a wrapper, or what a wrapper had taught.
_PHRASES = {
    "confirmed": "confirmed {:,}",
    "renewed": "renewed {:,}",
    "forgot": "forgot {:,}",
    "barred": "barred {:,} from later sweeps",
    "trashed": "forgot {:,} that went to the trash",
    "aged out": "aged out {:,}",
}


class Steps:
    def __init__(
        self, latest: dict[bytes, Change], purged: set[bytes], recipe: str, now: float
    ) -> None:
        # How many messages changed nothing, by the reason.
        self.unchanged: Counter[str] = Counter()
        self._latest, self._purged, self._recipe, self._now = latest, purged, recipe, now
        self._steps: dict[bytes, Lesson] = {}
        self._attached: dict[bytes, list[Change]] = {}
        for change in latest.values():
            if change.wrapper and change.label:
                self._attached.setdefault(change.wrapper, []).append(change)

    @property
    def steps(self) -> list[Lesson]:
        return list(self._steps.values())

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
        learned = [f"{counts['learned', c]:,} {c}" for c in CLASSES if counts["learned", c]]
        phrases = ["learned " + " and ".join(learned)] if learned else []
        phrases += [f"moved {counts['moved', c]:,} to {c}" for c in CLASSES if counts["moved", c]]
        for action, phrase in _PHRASES.items():
            if total := sum(counts[action, label] for label in (*CLASSES, None)):
                phrases.append(phrase.format(total))
        replaced = counts["replaced", None]
        return ", ".join(phrases) or (f"replaced {replaced:,}" if replaced else "")

"""What `import spamnb` offers. Unlike the commands, it never changes the user of the process."""

import email.message
import os
import threading
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple
from weakref import WeakSet

from spamnb.batch import as_judged, judging
from spamnb.classify import Judge, locate_rules, open_rules
from spamnb.errors import ConfigError, SpamnbError, UsageError
from spamnb.guard import Guard
from spamnb.learn import runs
from spamnb.models.base import CLASSES, Evidence
from spamnb.scorers import open_scorer
from spamnb.settings import choose_settings
from spamnb.sources import Item, Messages, Sources
from spamnb.store.location import AnyPath, locate, locate_base, with_ledger
from spamnb.store.table import file_state

__all__ = ["Model", "Result", "SpamnbError", "open", "train"]

Mail = bytes | str | email.message.Message


class Result(NamedTuple):
    # "spam", "ham" or "unsure"; always the last where no class is named spam.
    verdict: str
    probability: float
    log_odds: float
    # Why there is no real verdict, or the message was not read whole.
    reason: str | None = None
    # The user's rule that decided.
    rule: str | None = None
    evidence: tuple[Evidence, ...] = ()
    # With more than two classes: the likeliest, all by name, and whether it is sure enough to file.
    class_name: str | None = None
    probabilities: Mapping[str, float] | None = None
    is_sure: bool = False


class Model(AbstractContextManager["Model"]):
    """Reopens its file and the rules whenever they change. Threads may share one."""

    def __init__(
        self, path: AnyPath | None, rules: AnyPath | None, create: bool, base: AnyPath | None = None
    ) -> None:
        # The program may change its working folder later.
        location, site = with_ledger(locate(path)), locate_base(base)
        self._location = location._replace(table=os.path.join(os.getcwd(), location.table))
        self._base = site and os.path.join(os.getcwd(), site.table)
        file = locate_rules(rules)
        self._rules = file._replace(path=os.path.abspath(file.path))
        self._create = create
        self._make_locks()
        _open_models.add(self)
        self._is_closed = False
        self._judge: Judge | None = None
        self._state: object = None
        if not self._current():
            open_rules(self._rules)

    def _make_locks(self) -> None:
        # Separate locks, so that classifying never waits for a lesson.
        self._lock, self._learning = threading.Lock(), threading.Lock()

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._judge:
                self._judge.scorer.close()

    def classify(self, message: Mail, *, explain: bool = False) -> Result:
        """With `explain`, the result has the terms that add up to its log odds."""
        given = _content(message)
        raw = given.encode(errors="replace") if isinstance(given, str) else given
        with self._lock:
            if not (judge := self._current()):
                return Result("unsure", 0.5, 0.0, "the model has learned nothing yet")
            item = Item("the message", raw, is_text=isinstance(given, str))
            [(_, answer)] = Guard(judging(judge, explain), forks=False).map([item])
        found, _, evidence = as_judged(answer).judgement
        result = Result(
            found.label, found.probability, found.log_odds, found.reason, found.rule, evidence
        )
        if not found.sorting:
            return result
        name, probabilities, is_sure, _ = found.sorting
        return result._replace(class_name=name, probabilities=probabilities, is_sure=is_sure)

    def learn(self, message: Mail, label: str, *, is_new: bool = False) -> bool:
        """Take the owner's word, even against an earlier one. Gives whether anything changed.

        The label is "ham", "spam" or a class of the model, unless it `is_new`.
        """
        if label not in CLASSES and not is_new and label not in self.classes:
            raise UsageError(
                f'a label is "ham" or "spam", not {label!r}, unless it is one of model.classes; '
                "is_new=True adds a class"
            )
        return self._update(Sources(classes=[(label, Messages([_content(message)], False))]))

    @property
    def classes(self) -> dict[str, int]:
        """The messages that the model has learned, by class."""
        with self._lock:
            return dict(judge.scorer.table.classes) if (judge := self._current()) else {}

    def forget(self, message: Mail) -> bool:
        """Gives whether the model knew it."""
        return self._update(Sources(forget=[Messages([_content(message)], is_bulk=False)]))

    def _update(self, sources: Sources) -> bool:
        self._check_open()
        with self._learning:
            steps = runs.update(self._location, sources).plan.steps
        return any(step.action != "barred" for step in steps)

    def _check_open(self) -> None:
        if self._is_closed:
            raise UsageError(f"{self._location.table} was closed; open it again")

    def _current(self) -> Judge | None:
        self._check_open()
        state = [
            it and file_state(it) for it in (self._location.table, self._base, self._rules.path)
        ]
        if not state[0] and self._create and not self._base:
            return None
        if not self._judge or state != self._state:
            scorer = open_scorer(self._location.table, self._base)
            if scorer.fault:
                raise scorer.fault
            try:
                rulebook = open_rules(self._rules, scorer.is_of_mail)
            except ConfigError:
                if not self._judge:
                    scorer.close()
                    raise
                rulebook = self._judge.rulebook
            if self._judge:
                self._judge.scorer.close()
            self._judge, self._state = Judge(scorer, rulebook), state
        return self._judge


_open_models: WeakSet[Model] = WeakSet()


def _unlock_in_child() -> None:
    """The threads that held these locks at the fork are not there to release them."""
    for model in _open_models:
        model._make_locks()


os.register_at_fork(after_in_child=_unlock_in_child)


def open(
    path: AnyPath | None = None,
    *,
    rules: AnyPath | None = None,
    create: bool = False,
    base: AnyPath | None = None,
) -> Model:
    """The model and the rules that the commands would use.

    With `create`, or with a site's model as its `base`, there may be none yet.
    """
    return Model(path, rules, create, base)


def train(
    path: AnyPath | None = None,
    *,
    ham: Iterable[Mail] | None = None,
    spam: Iterable[Mail] | None = None,
    classes: Mapping[str, Iterable[Mail]] = {},
    kind: str = "multinomial",
    classic: bool = False,
    ham_loss: float | None = None,
    rules: AnyPath | None = None,
) -> Model:
    """Build a model from these messages alone, and open it."""
    given = [("ham", ham), ("spam", spam), *classes.items()]
    if any(isinstance(messages, Mail) for _, messages in given):
        raise UsageError("ham and spam each take many messages, such as a list of them")
    sources = Sources(classes=[(c, Messages(map(_content, m))) for c, m in given if m is not None])
    settings = choose_settings(sources, kind=kind, classic=classic, ham_loss=ham_loss)
    runs.train(with_ledger(locate(path)), sources, settings)
    return open(path, rules=rules)


def _content(message: Mail) -> bytes | str:
    if isinstance(message, bytes | str):
        return message
    if not isinstance(message, email.message.Message):
        raise TypeError(f"a message is bytes, a str or a Message, not {type(message).__name__}")
    unfolded = message.policy.clone(max_line_length=None)
    try:
        return message.as_bytes(policy=unfolded)
    except UnicodeEncodeError:
        # It was parsed from a str.
        return message.as_string(policy=unfolded).encode(errors="replace")

"""Classifying: one message, a mailbox, or the files that -b and -B name."""

import os
from collections.abc import Iterator

from spamnb.bogofilter import answers
from spamnb.bogofilter.model import Model
from spamnb.bogofilter.options import Call
from spamnb.errors import NoInputError, sentence_for
from spamnb.guard import Guard
from spamnb.sources import Item, Skipped, read_path
from spamnb.sources.mailboxes import files


def judge_mail(call: Call) -> int:
    """The status is that of the last message, or an error if any could not be read."""
    model = Model(call)
    with Guard([lambda item: model.verdict(item.read(), item.failure)], model.judge.load) as guard:
        return _answer_all(call, guard)


def _answer_all(call: Call, guard: Guard) -> int:
    is_bulk = call.has("b") or call.has("B") or os.path.isdir(call.values.get("I", ""))
    # Whatever its manual says, bogofilter leaves the name out under -t alone.
    says_name = is_bulk and (call.has("T") or call.has("v"))
    status, has_failed = 0, False
    # Whoever writes to -b may wait for each answer, so nothing is read ahead.
    for paths in ([path] for path in call.paths()) if call.has("b") else [list(call.paths())]:
        for item, found in guard.map(item for path in paths for item in _messages(call, path)):
            is_skipped = isinstance(found, Skipped)
            name = item.name if is_skipped else item.path or item.name
            if is_skipped and found.is_fault:
                answers.complain(f"{name}: {found.reason}")
                has_failed = True
                if not (is_bulk or call.has("M")):
                    return answers.ERROR
            label, probability = answers.UNSURE if is_skipped else found
            if line := answers.line(call, label, probability):
                answers.say(f"{name} {line}\n" if says_name else f"{line}\n")
            answers.log_verdict(call, label, probability)
            status = answers.status(call, label)
    return answers.ERROR if has_failed else status


def _messages(call: Call, path: str) -> Iterator[Item | Skipped]:
    """At least one item for each file, even an empty one, since the caller expects a line."""
    try:
        if path != "-" and os.path.isdir(path):
            found = read_path(path, with_junk=True)
            yield from (each for each in found if isinstance(each, Item) or each.is_fault)
        elif call.has("M"):
            yield from files.read_file(path, path, is_named=True)
        else:
            yield files.read_single(path, None)
    except NoInputError as error:
        yield Skipped(path, sentence_for(error), is_fault=True)

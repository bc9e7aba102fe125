"""From where a message lay and where it lies, to what happened."""

import pytest

from spamnb.learn.events import NOT_GIVEN, infer
from spamnb.store.copies import Copy, Folder
from spamnb.store.messages import UNKNOWN, Place

NOW, DAY = 10**9, 86_400
NOWHERE, HAM, SPAM = Place(), Place("ham", since=1, copies=1), Place("spam", since=1, copies=1)


def old(role, **more):
    return Copy(1, Folder(0, role), "", role, **more)


def new(role, **more):
    return old(role, **more)._replace(id=2)


CASES = {
    "an arrival": (NOWHERE, [new("inbox")], "arrived ham"),
    "no change": (HAM, [old("inbox")], ""),
    "read": (HAM, [old("inbox", is_read=False)], ""),
    "archived": (HAM, [new("archive")], ""),
    "junked": (HAM, [new("junk")], "moved spam"),
    "rescued": (SPAM, [new("inbox")], "moved ham"),
    "sorted": (HAM, [new("class Bills")], "moved ham"),
    "put among the unsure": (HAM, [new("unsure")], "moved unsure"),
    "half a move": (HAM, [old("inbox"), new("junk")], ""),
    "its other half": (HAM._replace(split=NOW - 9), [new("junk")], "moved spam"),
    "the original marked": (HAM, [old("inbox", is_deleted=True), new("junk")], "moved spam"),
    "moved, beside a third copy": (
        HAM._replace(copies=2),
        [old("archive"), new("junk")],
        "moved spam",
    ),
    "Junk emptied, long after a copy": (SPAM._replace(split=NOW - 9 * DAY), [new("inbox")], ""),
    "an older copy is all that is left": (SPAM, [old("archive")], ""),
    "a second delivery": (SPAM, [new("inbox", found="again")], ""),
    "on two sides from the start": (NOWHERE, [new("inbox"), new("junk")], ""),
    "its folder relabelled": (HAM, [new("junk", found="relabelled")], "arrived spam"),
    "its class renamed": (HAM, [new("class Bills", found="relabelled")], "arrived ham"),
    "back from elsewhere": (HAM._replace(absence="gone"), [new("junk")], "moved spam"),
    "long gone, and in a new folder": (
        HAM._replace(absence="gone"),
        [new("junk", found="bulk")],
        "moved spam?",
    ),
    "left behind by Thunderbird": (
        HAM,
        [old("archive", lingers="always"), new("junk")],
        "moved spam",
    ),
    "still in a mailbox file": (HAM, [old("archive", lingers="maybe"), new("junk")], "moved spam?"),
    "still in a folder not given": (
        HAM,
        [old("inbox", lingers=NOT_GIVEN), new("junk")],
        "arrived spam",
    ),
    "in both of Thunderbird's": (
        NOWHERE,
        [new("archive", lingers="always"), new("junk", lingers="always")],
        "arrived spam",
    ),
    "flagged": (HAM, [old("inbox", keywords="spam")], "flagged spam"),
    "flagged before": (HAM._replace(keywords="spam"), [old("inbox", keywords="spam")], ""),
    "flagged both ways at once": (HAM, [old("inbox", keywords="ham spam")], ""),
    "flagged since nobody knows when": (
        HAM._replace(keywords=UNKNOWN),
        [old("inbox", keywords="spam")],
        "",
    ),
    "arrived with a flag": (NOWHERE, [new("inbox", keywords="spam")], "arrived ham, flagged spam"),
    "moved with a stale flag": (HAM, [new("junk", keywords="ham")], "moved spam"),
    "trashed": (HAM, [new("trash")], "trashed"),
    "marked as deleted": (HAM, [old("inbox", is_deleted=True)], "trashed"),
    "still in the trash": (HAM._replace(absence="trashed"), [old("trash")], ""),
    "out of the trash": (HAM._replace(absence="trashed"), [new("inbox")], ""),
    "gone": (HAM, [], "gone"),
}


@pytest.mark.parametrize("case", CASES)
def test_events(case):
    before, copies, expected = CASES[case]
    after, events = infer(before, copies, ("ham", "spam"), NOW)
    said = (f"{it.kind} {it.label or ''}".strip() + "?" * (not it.is_certain) for it in events)
    assert ", ".join(said) == expected
    assert not infer(after, copies, ("ham", "spam"), NOW + 1)[1]

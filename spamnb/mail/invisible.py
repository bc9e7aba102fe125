"""Characters that a reader does not see, and with which a sender can pad or reorder a text."""

import re

# Each is the inside of a pattern's brackets. These take no room: controls, marks of format, and
# what Unicode calls default ignorable.
INVISIBLE = (
    "\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    "\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U00013430-\U00013440\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# These look like spaces, though Unicode calls them symbols.
BLANK = "\u2800\ufffc\U0001d159"
# What lies between them is shown from right to left.
OVERRIDE, END_OF_OVERRIDE = "\u202e", "\u202c"


def squeezed(text: str) -> str:
    """With one space for each run of blank space, and no run of invisible characters.

    Inside a word the first of a run stays, as evidence of the trick.
    """
    for blank in BLANK:
        text = text.replace(blank, " ")
    text = re.sub(rf"[{INVISIBLE}](?<=[\s{INVISIBLE}].)[{INVISIBLE}]*+", "", text)
    return " ".join(text.split())


def with_reversed(texts: list[str]) -> list[str]:
    """The texts as they are shown, and then those that override the direction as they are typed."""
    overridden = f"{OVERRIDE}([^{OVERRIDE}{END_OF_OVERRIDE}]*+)"
    shown = [
        re.sub(overridden, lambda run: run[1][::-1], text) if OVERRIDE in text else text
        for text in texts
    ]
    return shown + [text for text in texts if OVERRIDE in text]

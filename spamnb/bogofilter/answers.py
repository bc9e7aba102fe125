"""What we print and exit with, in bogofilter's forms."""

import os
from contextlib import suppress

from spamnb import __version__
from spamnb.bogofilter.options import Call

ERROR = 3
UNSURE = ("unsure", 0.5)
_STATUSES = {"spam": 0, "ham": 1, "unsure": 2}


def status(call: Call, label: str) -> int:
    return 0 if call.has("e") else _STATUSES[label]


def bogosity(label: str, probability: float) -> str:
    """The header's value. It names no rule or reason, as KMail junks any with "spam" or "yes"."""
    return f"{label.title()}, tests=bogofilter, spamicity={probability:.6f}, version={__version__}"


def line(call: Call, label: str, probability: float) -> str:
    """Empty unless the call asks for one."""
    if call.has("T") > 1:
        return f"{probability:.16f}"
    if call.has("T"):
        return f"{label[0].upper()} {probability:g}"
    if call.has("t"):
        return f"{label[0].upper()} {probability:f}"
    return f"{call.header}: {bogosity(label, probability)}" if call.has("v") else ""


def say(text: str, stream: int = 1) -> None:
    """At once and in one piece, since Claws Mail takes one read for one answer."""
    with open(stream, "wb", closefd=False) as sink:
        sink.write(os.fsencode(text))


def complain(text: str) -> None:
    """A remark that cannot be made must not stop the work, or change its status."""
    with suppress(OSError):
        say(f"spamnb-bogofilter: {''.join(c if c.isprintable() else '?' for c in text)}\n", 2)


def log(call: Call, text: str) -> None:
    if call.has("l"):
        import syslog

        syslog.openlog("bogofilter", syslog.LOG_PID, syslog.LOG_MAIL)
        syslog.syslog(syslog.LOG_INFO, text)


def log_verdict(call: Call, label: str, probability: float) -> None:
    log(call, f"{call.header}: {bogosity(label, probability).replace(' tests=bogofilter,', '')}")

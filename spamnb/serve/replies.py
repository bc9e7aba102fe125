"""The bytes of each spamd reply."""

import re

from spamnb.classify import status_of
from spamnb.mail.stamp import OURS, STATUS, stamp
from spamnb.models.classifier import Verdict
from spamnb.serve.protocol import Refusal, Request

PONG = b"SPAMD/1.5 0 PONG\r\n"
# SpamAssassin's default, which clients' recipes take for granted.
REQUIRED = 5.0

_OK = "SPAMD/1.1 0 EX_OK\r\n"
_VERDICT_FIELDS = OURS + rb"|x-spam-"
_MOST_POINTS = 99.9


def points(verdict: Verdict) -> float:
    """The log odds, kept on the verdict's side of REQUIRED for clients that compare the two."""
    is_spam = verdict.label == "spam"
    least, most = (REQUIRED + 0.1, _MOST_POINTS) if is_spam else (-_MOST_POINTS, REQUIRED - 0.1)
    # Adding zero turns -0.0 into 0.0.
    return round(min(max(verdict.log_odds, least), most), 1) + 0.0


def scored(request: Request, verdict: Verdict) -> list[bytes]:
    """The reply's head and body, apart, since the body may be large."""
    head, body = _OK, _body(request, verdict)
    # Exim speaks 1.2, and fails on any header but Spam.
    if request.verb in ("PROCESS", "HEADERS") or (request.verb != "CHECK" and request.version >= 3):
        head += f"Content-length: {len(body)}\r\n"
    head += f"Spam: {verdict.label == 'spam'} ; {points(verdict)} / {REQUIRED}\r\n\r\n"
    return [head.encode(), body]


def told(label: str | None, has_changed: bool) -> bytes:
    """With neither header, spamc says that the message was already learned."""
    done = "DidSet: local\r\n" if label else "DidRemove: local\r\n"
    return f"{_OK}{done if has_changed else ''}\r\n".encode()


def refused(refusal: Refusal) -> bytes:
    return f"SPAMD/1.0 {refusal.status} {_printable(str(refusal)[:200])}\r\n".encode()


def _body(request: Request, verdict: Verdict) -> bytes:
    is_spam = verdict.label == "spam"
    if request.verb == "CHECK" or (request.verb == "REPORT_IFSPAM" and not is_spam):
        return b""
    symbol = f"SPAMNB_{verdict.label.upper()}"
    if request.verb == "SYMBOLS":
        return symbol.encode()
    status = status_of(verdict)
    if request.verb in ("REPORT", "REPORT_IFSPAM"):
        # No tokens: Exim copies the report into headers and bounces, and tokens are private.
        return _printable(status).encode() + b"\n"

    score = points(verdict)
    summary = f"{'Yes' if is_spam else 'No'}, score={score} required={REQUIRED} tests={symbol}"
    fields = [(STATUS, status), ("X-Spam-Status", summary)]
    if is_spam:
        fields += [("X-Spam-Flag", "YES"), ("X-Spam-Level", "*" * min(int(score), 50))]
    stamped = stamp(request.message, fields, _VERDICT_FIELDS)
    if request.verb == "PROCESS":
        return stamped
    # spamc appends its own copy of what follows this gap, so we must cut where it does.
    gap = re.search(rb"\r\n\r\n|\n\n", request.message)
    return stamped[: len(stamped) - (len(request.message) - gap.end())] if gap else stamped


def _printable(text: str) -> str:
    return re.sub("[^ -~]", "?", text)

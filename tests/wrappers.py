"""Messages inside messages, as filters and mail programs wrap them."""

import hashlib
import re

FROM_OUTSIDE = "Received: from a.example (a.example [203.0.113.9]) by mx.example.org with ESMTP\n"


def forward(
    *messages,
    note="One more.",
    subject="Fwd: hello",
    sender="reporter@example.org",
    header="",
    kind="message/rfc822",
):
    boundary = hashlib.sha256(b"".join(messages)).hexdigest()[:20]
    top = (
        f"{header}From: {sender}\nSubject: {subject}\n"
        f'Content-Type: multipart/mixed;\n boundary="{boundary}"\n\n'
        f"--{boundary}\nContent-Type: text/plain; charset=utf-8\n\n{note}\n"
    )
    parts = (f"--{boundary}\nContent-Type: {kind}\n\n".encode() + raw + b"\n" for raw in messages)
    return b"".join((top.encode(), *parts, f"--{boundary}--\n".encode()))


def report_safe(message, kind="message/rfc822", header=""):
    """SpamAssassin gives its report the sender of the message, and lists the tests that fired."""
    sender = re.search(rb"(?m)^From:.*(?:\n[ \t].*)*", message)
    return forward(
        message,
        note="The filter at mx.example.org scored this 9.1:\n 9.1 URIBL_BLACK  A listed link",
        subject="Hello",
        sender=sender[0][5:].decode(errors="replace") if sender else "",
        header=header + "Received: from localhost by mx.example.org with SpamAssassin\n",
        kind=f"{kind}; x-spam-type=original",
    )

"""Messages inside messages, as filters and mail programs wrap them."""

import hashlib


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


def report_safe(message, kind="message/rfc822"):
    note = "The filter at mx.example.org scored this 9.1; see https://example.org/filter"
    return forward(message, note=note, subject="Hello", kind=f"{kind}; x-spam-type=original")

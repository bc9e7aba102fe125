"""Tokens from the header.

Only the fields named here have their values read. That keeps out signatures, tracking identifiers
and the verdicts of filters that we have never heard of.
"""

from spamnb.features._words cimport TokenWriter

import re
from functools import lru_cache

from spamnb import limits
from spamnb.features._links import domains
from spamnb.features.disguises import undisguise
from spamnb.mail.fields import STORE_AND_VERDICT_FIELDS

cdef frozenset ADDRESS_FIELDS = frozenset(("from", "to", "cc", "reply-to", "sender", "return-path"))
cdef frozenset WORD_FIELDS = frozenset(
    "auto-submitted content-language importance list-id mime-version organization precedence "
    "user-agent x-mailer x-mimeole x-msmail-priority x-priority".split()
)
cdef frozenset READ_FIELDS = ADDRESS_FIELDS.union(
    WORD_FIELDS,
    "authentication-results content-type date dkim-signature message-id received received-spf".split(),
)
cdef tuple VERDICT_WORDS = (
    *("spam", "junk", "virus", "scan", "phish", "filter", "score", "verdict", "classif"),
    *("bayes", "bogo", "label", "folder", "flag", "status", "proofpoint", "mimecast"),
    *("sophos", "ironport", "cmae", "vade", "pmx", "sanitiz", "-ham", "-scl", "-bcl"),
    "recommendation",
)

cdef enum:
    MOST_NAMES = 200
    MOST_VALUES = 12


@lru_cache(maxsize=4096)
def _is_learnable(name):
    """False for a field that a mail store or a filter wrote: learning it would only echo them."""
    return not (name.startswith(STORE_AND_VERDICT_FIELDS) or any(w in name for w in VERDICT_WORDS))


def write_header(TokenWriter writer not None, dict headers not None, list tricks not None):
    """Add the tokens of every field but the subject."""
    cdef list names = list(filter(_is_learnable, headers))[:MOST_NAMES]
    cdef Py_ssize_t at, longest = limits.HEADER_CHARACTERS
    cdef str name, value
    writer.add("header:", names)
    writer.add("order:", [f"{<str>names[at - 1]} {<str>names[at]}" for at in range(1, len(names))])
    for name in names:
        if name in READ_FIELDS:
            for value in (<list?>headers[name])[:MOST_VALUES]:
                write_field(writer, name, value[:longest].strip(), tricks)


cdef str zone_of(str date):
    cdef Py_ssize_t at
    for at in range(len(date) - 4):
        if date[at] in "+-" and date[at + 1:at + 5].isdecimal():
            if at + 5 == len(date) or not (date[at + 5].isalnum() or date[at + 5] == "_"):
                return date[at:at + 5]
    return ""


cdef write_field(TokenWriter writer, str name, str value, list tricks):
    cdef str route, rest
    if name == "received":
        # All but the queue's identifier and the date.
        route, _, rest = value.partition(";")[0].partition(" id ")
        writer.words("received:", f"{route} {rest.partition(' ')[2]}", True)
    elif name in ADDRESS_FIELDS:
        value = undisguise(value, tricks)
        writer.shape(f"{name}-shape:", value)
        writer.words(f"{name}:", value[:300], True)
    elif name in WORD_FIELDS:
        writer.words(f"{name}:", value[:200])
    elif name == "message-id":
        local, _, host = value.strip("<> ").partition("@")
        writer.shape("message-id-shape:", local[:24])
        writer.add("message-id:", domains(host))
    elif name == "date":
        writer.shape("date-shape:", value)
        writer.add("zone:", [zone_of(value)])
    elif name == "content-type":
        writer.shape("content-type-shape:", value)
        writer.add("type:", [value.partition(";")[0].strip().lower()])
    elif name == "dkim-signature":
        if signer := re.search(r"(?:^|;)\s*d\s*=\s*([\w.-]+)", value):
            writer.add("dkim:", domains(signer[1])[1:])
    elif name == "authentication-results":
        writer.add("auth:", re.findall(r"\b(?:spf|dkim|dmarc|arc)=[a-z]+", value.lower()))
    elif name == "received-spf":
        writer.add("auth:spf=", re.findall(r"^[a-z]+", value.lower()))

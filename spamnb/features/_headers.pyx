"""Tokens from the header.

Only the fields named here have their values read. That keeps out signatures, tracking identifiers
and the verdicts of filters that we have never heard of.
"""

cimport cython

from spamnb.features._words cimport TokenWriter

import re

from spamnb import limits
from spamnb.features._links import domains, is_same_site
from spamnb.features.disguises import undisguise

cdef frozenset ADDRESS_FIELDS = frozenset(("from", "to", "cc", "reply-to", "sender", "return-path"))
cdef frozenset WORD_FIELDS = frozenset(
    "auto-submitted content-language importance list-id mime-version organization precedence "
    "user-agent x-mailer x-mimeole x-msmail-priority x-priority".split()
)
cdef frozenset OTHER_FIELDS = frozenset(("content-type", "date", "message-id"))
# How the names begin of the fields that mail stores and known filters write.
cdef tuple STORE_AND_VERDICT_FIELDS = (
    *("status", "content-length", "lines", "x-keywords", "x-uid", "x-imap", "x-mozilla-"),
    *("x-account-key", "x-evolution", "x-gm-thrid", "x-tuid", "x-offlineimap", "x-getmail-"),
    *("x-apple-", "x-kmail-", "x-barracuda", "x-crm114", "x-amavis", "x-ms-exchange-organization"),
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
    MOST_REMEMBERED = 4096

cdef enum Reading:
    NOTHING, NAME, ROUTE, ADDRESS, WORDS, OTHER


@cython.final
cdef class Field:
    """What follows from a field's name."""

    cdef Reading reading
    cdef str prefix, shape_prefix

    def __init__(self, str name):
        self.prefix, self.shape_prefix = f"{name}:", f"{name}-shape:"
        if name.startswith(STORE_AND_VERDICT_FIELDS) or any([word in name for word in VERDICT_WORDS]):
            # A mail store or a filter wrote it, and to learn it would only echo them.
            self.reading = NOTHING
        else:
            self.reading = (ROUTE if name == "received" else ADDRESS if name in ADDRESS_FIELDS
                            else WORDS if name in WORD_FIELDS else OTHER if name in OTHER_FIELDS else NAME)


cdef dict FIELDS = {}


cdef inline Field field_named(str name):
    if (field := FIELDS.get(name)) is None:
        field = Field(name)
        if len(FIELDS) < MOST_REMEMBERED and len(name) < 100:
            FIELDS[name] = field
    return <Field>field


def write_header(TokenWriter writer not None, dict headers not None, list tricks not None):
    """Add the tokens of every field but the subject."""
    cdef list names = [], read = []
    cdef Py_ssize_t longest = limits.HEADER_CHARACTERS
    cdef str name, value
    cdef Field field
    for name, values in headers.items():
        field = field_named(name)
        if field.reading != NOTHING and len(names) < MOST_NAMES:
            names.append(name)
            if field.reading != NAME:
                read.append((name, field, values))
    writer.add("header:", names)
    writer.neighbours("order:", names)
    for name, field, values in read:
        for value in (<list?>values)[:MOST_VALUES]:
            write_field(writer, name, field, value[:longest].strip(), tricks)
    if "authentication-results" in headers or "received-spf" in headers:
        write_authentication(writer, headers)


cdef write_authentication(TokenWriter writer, dict headers):
    """Only the topmost result counts: the sender may have written those below it."""
    cdef str name, clause, method, result
    for name in headers:
        if name == "received-spf":
            writer.add("auth:spf=", re.findall(r"^[a-z]+", topmost(headers, name)))
        elif name == "authentication-results":
            # Comments and strings quote the sender.
            bare = re.sub(r'"(?:[^"\\]|\\.)*+"?|\((?:[^()]|\([^()]*+\))*+\)?', " ", topmost(headers, name))
            for clause in bare.split(";"):
                if found := re.match(r"\s*(spf|dkim|dmarc|arc)\s*=\s*([a-z]+)", clause):
                    method, result = found.groups()
                    writer.add("auth:", [f"{method}={result}"])
                    if method == "dkim" and result == "pass":
                        writer.add("dkim:", domains(signer_of(clause, headers))[1:])
            return


cdef str topmost(dict headers, str name):
    return headers[name][0][:limits.HEADER_CHARACTERS].strip().lower()


cdef str signer_of(str clause, dict headers):
    """The domain that a result names, or else that of the only signature."""
    found = re.search(r"\sheader\.d=([\w.-]+)", clause) or re.search(r"\sheader\.i=\S*@([\w.-]+)", clause)
    if not found and len(headers.get("dkim-signature", ())) == 1:
        found = re.search(r"(?:^|;)\s*d\s*=\s*([\w.-]+)", topmost(headers, "dkim-signature"))
    return found[1] if found else ""


cdef tuple name_and_address(str sender):
    """Of `Name <address>` or `address (Name)`. A name may hold anything, brackets too."""
    cdef Py_ssize_t start, stop
    cdef str comment = ""
    if sender.endswith(")") and (start := sender.find("(", sender.rfind('"') + 1)) > 0:
        if "@" in sender[:start]:
            sender, comment = sender[:start], sender[start:]
    if (start := sender.rfind("<")) < 0:
        return comment, sender
    stop = sender.find(">", start) + 1 or len(sender)
    return f"{sender[:start]} {sender[stop:]} {comment}", sender[start:stop]


cdef write_sender(TokenWriter writer, str sender, list tricks):
    cdef str name, address
    name, address = name_and_address(sender)
    writer.words("from-name:", name[:300], True)
    writer.words("from:", address[:300], True)
    if "@" in name and (posing := re.search(r"\w@([\w-]+(?:\.[\w-]+)+)", name)):
        if not is_same_site(posing[1], address.rpartition("@")[2].strip("> ")):
            tricks.append("address-in-name")


cdef str route_of(str received):
    """All but the queue's identifier and the date."""
    cdef Py_ssize_t stop = received.find(";"), start, after
    stop = len(received) if stop < 0 else stop
    if (start := received.find(" id ", 0, stop)) < 0:
        return received[:stop]
    after = received.find(" ", start + len(" id "), stop)
    return received[:start] if after < 0 else received[:start] + received[after:stop]


cdef str zone_of(str date):
    cdef Py_ssize_t at
    for at in range(len(date) - 4):
        if date[at] in "+-" and date[at + 1:at + 5].isdecimal():
            if at + 5 == len(date) or not (date[at + 5].isalnum() or date[at + 5] == "_"):
                return date[at:at + 5]
    return ""


cdef write_field(TokenWriter writer, str name, Field field, str value, list tricks):
    if field.reading == ROUTE:
        writer.words(field.prefix, route_of(value), True)
    elif field.reading == ADDRESS:
        value = undisguise(value, tricks)
        writer.shape(field.shape_prefix, value)
        if name == "from":
            write_sender(writer, value, tricks)
        else:
            writer.words(field.prefix, value[:300], True)
    elif field.reading == WORDS:
        writer.words(field.prefix, value[:200])
    elif name == "message-id":
        local, _, host = value.strip("<> ").partition("@")
        writer.shape(field.shape_prefix, local[:24])
        writer.add(field.prefix, domains(host))
    elif name == "date":
        writer.shape(field.shape_prefix, value)
        writer.add("zone:", [zone_of(value)])
    elif name == "content-type":
        writer.shape(field.shape_prefix, value)
        writer.add("type:", [value.partition(";")[0].strip().lower()])

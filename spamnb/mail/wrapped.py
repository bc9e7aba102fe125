"""Mail that only wraps other mail: SpamAssassin's report_safe form, and forwarded reports.

What is inside is cut out as it stands, so it has the identity of a copy that was never wrapped.
Anyone can send either form with good mail inside, in the hope that we learn it as spam.
"""

import re

from spamnb import limits
from spamnb.mail import bounces
from spamnb.mail._fields import contains
from spamnb.mail.fields import Fields, decoded, first, raw_fields
from spamnb.mail.identity import split
from spamnb.mail.parts import Node, Tree
from spamnb.mail.route import is_from_outside

# Each server on the way may wrap a message again.
_MOST_LAYERS = 4
# Room for a few lines and a signature, as text or as HTML without its tags.
_NOTE_BYTES = 1000
# With its tags; and how many there may be, as alternatives and footers.
_MARKED_UP_BYTES, _MOST_NOTES = 2**16, 4
# A line of SpamAssassin's list of the tests that fired, as " 1.2 URIBL_BLACK".
_TEST_FIRED = rb"(?m)^[ \t*]{0,9}-?\d+(?:\.\d+)? +[A-Z][A-Z0-9_]{2}"
_REPORT_SUBJECT = (
    r"(?i)^\W*$|^\W*(fwd?|wg|tr|rv|enc|i|vs|doorst|전달|転送|转发|轉寄|пересл)\s*[:：\]]"
    r"|spam|junk|phish|스팸|신고|迷惑|垃圾|спам"
)
# A report may have these beside its note and its messages.
_HARMLESS = ("image/", "message/feedback-report", "application/pgp-s", "application/pkcs7-s")


def original(raw: bytes, believes_anyone: bool = False) -> bytes:
    """The message that a SpamAssassin on our side wrapped; any other message as it is."""
    for _ in range(_MOST_LAYERS):
        inner, is_true_to_form = _report_safe(raw)
        is_ours = is_true_to_form and not is_from_outside(split(raw)[0])
        if not inner or not (is_ours or believes_anyone):
            break
        raw = inner
    return raw


def _report_safe(raw: bytes) -> tuple[bytes, bool]:
    """The message inside, if there is one.

    Also whether the wrapper lists tests and has that message's sender, as SpamAssassin's do.
    """
    if not contains(raw, b"x-spam-type"):
        return b"", False
    fields, root = _opened(raw)
    match [] if root.declared else root.children:
        case [Node(kind="text/plain") as note, Node(kind="message/rfc822" | "text/plain") as part]:
            is_marked = part.parameters.get("x-spam-type", "").lower().startswith("original")
            if is_marked and (inner := part.decoded()).strip():
                lists_tests = bool(re.search(_TEST_FIRED, note.decoded()))
                return inner, lists_tests and _sender(fields) == _sender(_fields_of(inner))
    return b"", False


def reported(raw: bytes) -> list[bytes]:
    """The messages attached to a report of spam; none if it has a pitch of its own.

    Spam can carry good mail as a decoy, so what surrounds the messages must be a mere note.
    """
    inner, is_true_to_form = _report_safe(raw)
    if inner:
        return [original(inner, believes_anyone=True)] if is_true_to_form else []
    if bounces.is_bounce(_fields_of(raw)):
        # Its notice is the same as that of a real bounce, and must not be learned as spam.
        returned = bounces.returned_text(raw)
        return [returned] if returned and bounces.has_plain_notice(raw) else []
    if not any(contains(raw, sign) for sign in (b"/rfc822", b"/RFC822", b".eml")):
        return []
    fields, root = _opened(raw)
    leaves = [] if root.declared else bounces.leaves(root)
    attached, notes = [], []
    for node in leaves if len(leaves) <= limits.PARTS else ():
        kind, name = node.kind, node.declared.filename if node.declared else ""
        is_eml = kind == "application/octet-stream" and name.lower().endswith(".eml")
        if kind == "message/rfc822" or is_eml:
            attached.append(original(node.decoded(), believes_anyone=True))
        elif kind.startswith("text"):
            notes.append(node)
        elif not kind.startswith(_HARMLESS):
            return []
    attached = [message for message in attached if message.strip()]
    return attached if attached and _is_report(fields, notes, _fields_of(attached[0])) else []


def _is_report(fields: Fields, notes: list[Node], attached: Fields) -> bool:
    if "feedback-report" in first(fields, "content-type").lower():
        return True
    if len(notes) > _MOST_NOTES or any(len(note.sent) > _MARKED_UP_BYTES for note in notes):
        return False
    if (length := max(map(_length_of_text, notes), default=0)) > _NOTE_BYTES:
        return False
    link = rb"(?i)href\s*=|(?<![\"'])https?://|\swww\."
    has_link = any(re.search(link, note.decoded()) for note in notes)
    says_so = bool(re.search(_REPORT_SUBJECT, decoded(first(fields, "subject"))))
    recipients = (first(attached, name) for name in ("to", "cc", "delivered-to", "x-original-to"))
    sender = _sender(fields)
    was_sent_it = bool(sender) and sender in " ".join(recipients).lower()
    # A link may be a signature or a pitch, so then both the subject and the sender must fit.
    return says_so and was_sent_it if has_link else says_so or was_sent_it or not length


def _length_of_text(note: Node) -> int:
    text = note.decoded()
    if note.kind == "text/html":
        text = re.sub(rb"(?is)<style.*?(?:</style>|\Z)|<[^<>]*+>", b" ", text)
    return len(b" ".join(text.split()))


def _sender(fields: Fields) -> str:
    found = re.search(r"(?a)[\w.+-]{1,64}@[\w.-]+", first(fields, "from").lower())
    return found[0] if found else ""


def _opened(raw: bytes) -> tuple[Fields, Node]:
    head, body = split(raw)
    fields = raw_fields(head)[0]
    return fields, Tree(fields, body).root


def _fields_of(raw: bytes) -> Fields:
    return raw_fields(split(raw)[0])[0]

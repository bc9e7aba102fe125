"""Labels from the X-Gmail-Labels header of a Gmail Takeout mbox."""

import re
from collections.abc import Iterator

from spamnb import limits
from spamnb.errors import DataError
from spamnb.mail.fields import decoded
from spamnb.mail.stamp import field_values, header_of
from spamnb.sources.mailboxes.roles import fold, role_of
from spamnb.sources.source import Item, Skipped

# Yahoo's name for its junk folder; in Gmail, a label that people give to their newsletters.
_USERS_OWN = ("bulk", "bulkemail")
_LEFT_OUT = ("trash", "sent", "draft", "chat")
# How much mail may wait for a label that shows the language.
_WAITING_BYTES = 2 * limits.MESSAGE_BYTES


def label_takeout(
    path: str, messages: Iterator[Item | Skipped], spam_label: str | None
) -> Iterator[Item | Skipped]:
    """Label each message. Ham waits until some label has shown the account's language."""
    knows_language = spam_label is not None
    waiting: list[Item | Skipped] = []
    waiting_bytes = 0
    seen: dict[str, str] = {}
    for message in messages:
        if isinstance(message, Item):
            data = message.data or b""
            names = _label_names(data)
            seen.update((fold(name), name) for name in names)
            knows_language = knows_language or any(map(_shows_language, names))
            message = _labelled(message, names, spam_label)
            if waiting or (isinstance(message, Item) and message.label == "ham"):
                waiting_bytes += len(data)
        waiting.append(message)
        if knows_language or not waiting_bytes:
            yield from waiting
            waiting.clear()
        elif waiting_bytes > _WAITING_BYTES:
            break
    examples = ", ".join(map(repr, list(seen.values())[:12]))
    if not seen:
        raise DataError(
            f"{path} is a mailbox with no Gmail labels; pass it with --spam or --ham instead."
        )
    if waiting:
        raise DataError(
            f"{path} has Gmail labels in a language that spamnb does not know ({examples}); "
            "pass --spam-label NAME to say which one marks spam."
        )
    if spam_label is not None and fold(spam_label) not in seen:
        raise DataError(
            f"{path} has no message labelled {spam_label!r}; "
            f"pass --spam-label NAME with one of its labels ({examples})."
        )


def _shows_language(name: str) -> bool:
    """Many languages say "Spam", and mail programs add "Junk" or "Drafts" to any account."""
    role = role_of(name)
    return role == "received" or (role == "junk" and not name.isascii())


def _labelled(message: Item, names: list[str], spam_label: str | None) -> Item | Skipped:
    if not names:
        return Skipped(message.name, "no Gmail labels")
    roles = {role_of(name) for name in names if fold(name) not in _USERS_OWN}
    is_named_spam = spam_label is not None and fold(spam_label) in map(fold, names)
    if is_named_spam or "junk" in roles:
        return message._replace(label="spam")
    for role in _LEFT_OUT:
        if role in roles:
            return Skipped(message.name, f"labelled {role} in Gmail")
    return message._replace(label="ham")


def _label_names(data: bytes) -> list[str]:
    """Gmail writes its field above any that a sender could have forged, so the first counts."""
    fields = field_values(header_of(data), b"x-gmail-labels")
    unfolded = b" ".join(fields[0][:4096].split()) if fields else b""
    value = decoded(unfolded.decode("latin-1"), "utf-8")
    names = re.findall(r'\s*(?:"([^"]*)"|([^,]+))', value)
    return [name for quoted, plain in names if (name := quoted or plain.strip())]

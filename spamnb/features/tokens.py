"""A message as tokens. A prefix says where each came from; words of the text have none."""

import re

from spamnb import limits
from spamnb.features._headers import write_header
from spamnb.features._links import any_misleads, cut_urls, url_tokens
from spamnb.features._words import TokenWriter, bin_of, binned_attributes, measure
from spamnb.features.disguises import undisguise
from spamnb.mail.message import Message

# Raise this with any change to the tokens of ordinary mail; a sweep then renews the ledger's.
VERSION = 1

_SUBJECT_TAG = r"(?i)(?:\*+ ?|[\[{(])(?:[a-z]+ )?(?:spam|junk|스팸)\b[^\]})*]{0,12}(?:\*+|[\]})])"
_MOST_MARKUP = 300
# The length of what a reader sees first, and of the closing.
_OPENING = 400
# Further into a text, pairs of words cost much and add nothing to the words alone.
_PAIRED = 2000


def tokenize(message: Message, style: str = "mail") -> bytes:
    """One token a line, as `Case.tokens` has them.

    The style "mail" has each token once, in the sections that `models._weighted` weighs. "words"
    is the textbook's words, numbers and punctuation, and "word-set" the same without repeats.
    """
    tricks = list(message.tricks)
    subject = undisguise(untagged(message.subject), tricks)
    subject, subject_urls = cut_urls(subject)
    text, text_urls = cut_urls(undisguise(message.text, tricks))
    link_tokens = url_tokens(message.links, subject_urls + text_urls)

    writer = TokenWriter(limits.TOKENS, repeats=style == "words")
    if style != "mail":
        # A rule of dashes is one mark, not fifty.
        plain = re.sub(r"([^\w\s]|_)(?:\s?\1)++", r"\1", f"{subject}\n{text}")
        writer.words("", plain, punctuation=True)
        writer.add("url:", link_tokens)
        return writer.getvalue()

    cut, _ = measure(text, _OPENING)
    paired, length = measure(text, _PAIRED)
    closing = max(cut, len(text) - measure(text[1 - _PAIRED :], _OPENING, True)[0])
    opening = f"{subject}\n{text[:cut]}"
    writer.words("", opening, pairs=True)
    writer.next_section()
    writer.words("subject:", subject, pairs=True)
    writer.next_section()
    writer.add("length:", [bin_of(length + len(text) - paired)])
    writer.shape("shape:", opening, by_word=True)
    writer.next_section()
    write_header(writer, message.headers, tricks)
    writer.next_section()
    if writer.saw_spaced_syllables:
        tricks.append("spaced-syllables")
    if any_misleads(message.links):
        tricks.append("misleading-link")
    for part in message.parts:
        writer.add("part:", [part.content_type, part.charset, part.transfer_encoding])
        if part.filename:
            writer.words("file:", undisguise(part.filename[-100:], tricks))
    writer.add("trick:", tricks)
    writer.add("html:", message.markup[:_MOST_MARKUP])
    writer.add("url:", link_tokens)
    writer.next_section()
    writer.words("", text[cut : min(paired, closing)], pairs=True)
    writer.words("", text[paired:closing])
    writer.next_section()
    writer.words("", text[closing:], pairs=True)
    writer.next_section()
    writer.add("", binned_attributes(opening))
    return writer.getvalue()


def untagged(subject: str) -> str:
    """Without another filter's tag, which would only teach the model to echo that filter."""
    lower = subject.lower()
    has_tag = "spam" in lower or "junk" in lower or "스팸" in lower
    return re.sub(_SUBJECT_TAG, "", subject) if has_tag else subject

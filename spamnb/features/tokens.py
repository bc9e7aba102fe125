"""A message as tokens. A prefix says where each came from; words of the text have none."""

import re

from spamnb import limits
from spamnb.features._headers import write_header
from spamnb.features._links import any_misleads, bare_urls, cut_urls, url_tokens
from spamnb.features._words import TokenWriter, bin_of, binned_attributes, measure
from spamnb.features.disguises import join_spaced_letters, undisguise
from spamnb.mail.invisible import with_reversed
from spamnb.mail.message import Message
from spamnb.models.counting._weighted import SECTION_WEIGHTS

# Raise this with any change to the tokens of ordinary mail; a sweep then renews the ledger's.
VERSION = 3

_SUBJECT_TAG = r"(?i)(?:\*+ ?|[\[{(])(?:[a-z]+ )?(?:spam|junk|스팸)\b[^\]})*]{0,12}(?:\*+|[\]})])"
_MOST_MARKUP = 300
# The length of what a reader sees first, and of the closing.
_OPENING = 400
# Further into a text, pairs of words cost much and add nothing to the words alone.
_PAIRED = 2000


def tokenize(message: Message, style: str = "mail") -> bytes:
    """One token a line, as `Case.tokens` has them.

    The style "mail" has each token once a reading, in the sections that `models._weighted` weighs.
    "words" is the textbook's words, numbers and punctuation, and "word-set" the same without
    repeats.
    """
    if style != "mail":
        message = as_one_reading(message)
    tricks = list(message.tricks)
    subject = " ".join(with_reversed([untagged(message.subject)]))
    subject, urls = cut_urls(undisguise(subject, tricks))
    texts = []
    for reading in (message.text, *message.other_texts):
        text, text_urls = cut_urls(undisguise(reading, tricks))
        texts.append(text)
        urls += text_urls

    writer = TokenWriter(limits.TOKENS, repeats=style == "words")
    if style != "mail":
        # A rule of dashes is one mark, not fifty.
        plain = re.sub(r"([^\w\s]|_)(?:\s?\1)++", r"\1", f"{subject}\n{texts[0]}")
        writer.words("", plain, punctuation=True)
        writer.add("url:", url_tokens(message.links, urls))
        return writer.take()

    subject, *texts = (join_spaced_letters(text, tricks) for text in (subject, *texts))
    # These come first, so that no length of text can use up their room.
    writer.words("subject:", subject, pairs=True)
    first = {"subject": writer.take()}
    write_header(writer, message.headers, tricks)
    first["header"] = writer.take()
    for text in (subject, *texts):
        urls += bare_urls(text)
    first["markup and links"] = _markup_and_links(writer, message, urls, tricks)
    first |= _text_sections(writer, subject, texts[0])
    if writer.saw_spaced_syllables:
        first["markup and links"] += b"trick:spaced-syllables\n"
    others = [_text_sections(TokenWriter(limits.TOKENS), subject, text) for text in texts[1:]]
    return b"\n".join(
        [sections.get(name, b"") for sections in (first, *others) for name in SECTION_WEIGHTS]
    )


def as_one_reading(message: Message) -> Message:
    """With the lines that only other readings have added to the text, for the textbook's models."""
    if not message.other_texts:
        return message
    known = set(message.text.split("\n"))
    lines = dict.fromkeys(line for text in message.other_texts for line in text.split("\n"))
    text = "\n".join([message.text, *(line for line in lines if line not in known)])
    return message._replace(text=text, other_texts=())


def _text_sections(writer: TokenWriter, subject: str, text: str) -> dict[str, bytes]:
    """The sections that differ from one reading to another."""
    cut, _ = measure(text, _OPENING)
    paired, length = measure(text, _PAIRED)
    closing = max(cut, len(text) - measure(text[1 - _PAIRED :], _OPENING, True)[0])
    opening = f"{subject}\n{text[:cut]}"
    writer.words("", opening, pairs=True)
    sections = {"opening": writer.take()}
    writer.add("length:", [bin_of(length + len(text) - paired)])
    writer.shape("shape:", opening, by_word=True)
    sections["shapes"] = writer.take()
    writer.add("", binned_attributes(opening))
    sections["attributes"] = writer.take()
    writer.words("", text[cut : min(paired, closing)], pairs=True)
    writer.words("", text[paired:closing])
    sections["middle"] = writer.take()
    writer.words("", text[closing:], pairs=True)
    sections["closing"] = writer.take()
    return sections


def _markup_and_links(
    writer: TokenWriter, message: Message, urls: list[str], tricks: list[str]
) -> bytes:
    if any_misleads(message.links):
        tricks.append("misleading-link")
    for part in message.parts:
        writer.add("part:", [part.content_type, part.charset, part.transfer_encoding])
        if part.filename:
            writer.words("file:", undisguise(part.filename[-100:], tricks))
        for name in part.inside:
            writer.words("zipped:", undisguise(name, tricks))
        if part.marks:
            writer.add("document:", part.marks)
    writer.add("trick:", tricks)
    writer.add("overrun:", [name for name, _ in message.overruns])
    writer.add("html:", message.markup[:_MOST_MARKUP])
    writer.add("url:", url_tokens(message.links, urls))
    return writer.take()


def untagged(subject: str) -> str:
    """Without another filter's tag, which would only teach the model to echo that filter."""
    lower = subject.lower()
    has_tag = "spam" in lower or "junk" in lower or "스팸" in lower
    return re.sub(_SUBJECT_TAG, "", subject) if has_tag else subject

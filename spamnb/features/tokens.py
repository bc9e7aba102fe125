"""A message as tokens. A prefix says where each came from; words of the text have none."""

import math
import re
from functools import cache

from spamnb import limits
from spamnb.features._headers import write_header
from spamnb.features._links import cut_urls, misleads, url_tokens
from spamnb.features._words import TokenWriter, census, measure
from spamnb.features.disguises import undisguise
from spamnb.mail.message import Message

# Raise this with any change to the tokens of any message; a sweep then renews the ledger's.
VERSION = 1

_SUBJECT_TAG = r"(?i)(?:\*+ ?|[\[{(])(?:[a-z]+ )?(?:spam|junk|스팸)\b[^\]})*]{0,12}(?:\*+|[\]})])"
_MOST_LINKS = 50
_MOST_MARKUP = 300
# The length of what a reader sees first, and of the closing.
_OPENING = 400
# Further into a text, pairs of words cost much and add nothing to the words alone.
_PAIRED = 2000


def tokenize(message: Message, style: str = "mail") -> bytes:
    """One token a line, as `Case.tokens` has them.

    The style "mail" has each token once, in the sections that `models.weighted` weighs. "words"
    is the textbook's words, numbers and punctuation, and "word-set" the same without repeats.
    """
    tricks = list(message.tricks)
    subject = undisguise(untagged(message.subject), tricks)
    subject, subject_urls = cut_urls(subject)
    text, text_urls = cut_urls(undisguise(message.text, tricks))
    urls = dict.fromkeys([*(link.target for link in message.links), *subject_urls, *text_urls])
    link_tokens = [token for url in list(urls)[:_MOST_LINKS] for token in url_tokens(url[:1000])]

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
    writer.add("length:", [_bin(length + len(text) - paired)])
    writer.shape("shape:", opening, by_word=True)
    writer.next_section()
    write_header(writer, message.headers, tricks)
    writer.next_section()
    if writer.saw_spaced_syllables:
        tricks.append("spaced-syllables")
    if any(map(misleads, message.links[:_MOST_LINKS])):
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
    writer.add("", _binned_attributes(opening))
    return writer.getvalue()


def untagged(subject: str) -> str:
    """Without another filter's tag, which would only teach the model to echo that filter."""
    has_tag = any(word in subject.lower() for word in ("spam", "junk", "스팸"))
    return re.sub(_SUBJECT_TAG, "", subject) if has_tag else subject


def _binned_attributes(text: str) -> list[str]:
    """The few attributes that cost next to nothing to measure. Shares are in thousandths."""
    total, digits, capitals, marks, words, longest_number = census(text)
    per_mille = 1000 / max(total, 1)
    return [
        f"digits:{_bin(digits * per_mille)}",
        f"capitals:{_bin(capitals * per_mille)}",
        f"marks:{_bin(marks * per_mille)}",
        f"word-length:{_bin(total / max(words, 1))}",
        f"longest-number:{_bin(longest_number)}",
    ]


def _bin(amount: float) -> str:
    """The lower end of its bin. Each bin ends about 1.4 times as high as it begins."""
    return _bin_name(int(2 * math.log2(amount))) if amount >= 1 else "0"


@cache
def _bin_name(number: int) -> str:
    return f"{2 ** (number / 2):.0f}"

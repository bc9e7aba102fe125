"""Named numbers and categories that describe a message's form rather than its words."""

import re
import unicodedata
from collections import Counter

from spamnb import limits
from spamnb.features.disguises import normalized
from spamnb.features.tokens import untagged
from spamnb.mail.message import Message

DESCRIPTIONS = {
    "length": "characters among the first 50,000 of the text that are not white space",
    "word_length": "mean length of a word, which is a run of letters",
    "longest_word": "length of the longest word",
    "distinct_words": "share of the first 200 words that are not repeats",
    "lines": "lines that are not blank",
    "quoted_lines": "share of those lines that begin with `>`",
    "capitals": "share of capitals among letters that have a case",
    "capital_run": "mean length of a run of capitals",
    "longest_capital_run": "length of the longest run of capitals",
    "digits": "share of characters that are digits",
    "longest_number": "length of the longest run of digits",
    "punctuation": "share of characters that are punctuation",
    "exclamations": "share of characters that are exclamation marks",
    "questions": "share of characters that are question marks",
    "symbols": "share of characters that are symbols, such as `=`, `★` and emoji",
    "non_ascii": "share of characters outside ASCII",
    "money": "currency signs, and amounts in won, yen or yuan",
    "script": "the script of most letters, such as `latin`, `hangul` or `cjk`; else `none`",
    "links": "HTML links and images, and web addresses in the text",
    "html_share": "share of the text that came from HTML",
    "markup": "distinct HTML tags and attributes",
    "tricks": "ways in which the message hides or damages its content",
    "attachments": "parts that have a file name or are not text",
    "subject_length": "characters of the subject, not counting white space",
    "subject_capitals": "share of capitals in the subject",
    "subject_marks": "exclamation marks and symbols in the subject",
    "reply": "1 if the subject or the headers mark a reply or a forward, else 0",
    "recipients": "addresses in To and Cc",
    "hops": "Received headers",
    "mailing_list": "1 if there is a List-Id or List-Post header, else 0",
    "sender_digits": "digits in the From header",
    "content_type": "the type of the first part, such as `text/html`",
    "charset": "the character set that the first part declares",
    "transfer_encoding": "the transfer encoding of the first part",
}

# Shares settle long before this, and delivery should not wait for the rest.
SAMPLE_CHARACTERS = 50_000
# A sender chooses the names of types and charsets, and models store them.
CATEGORY_CHARACTERS = 40

_WEB_ADDRESS = r"(?<![a-z])(?:https?(?:\W{1,9}www)?|www)(?![a-z])"
_AMOUNT = r"\d ?[십백천만억万]{0,2} ?[원円元]"
_REPLY = r"(?i)(?:\[[^]]*\] ?)?(?:re|fwd?|aw|wg|sv|답장|회신|전달|回复|回覆|转发|返信|転送) ?:"


def attributes(message: Message) -> dict[str, float | str]:
    """Those of DESCRIPTIONS that apply: plain text has none that come from headers or parts."""
    text = _sample(message.text, SAMPLE_CHARACTERS)
    numbers = _of_text(text) | _of_subject(message.subject) | _of_markup(message)
    numbers["links"] = len(message.links) + len(re.findall(_WEB_ADDRESS, text.lower()))
    if message.headers:
        numbers |= _of_headers(message.headers)
        if "in-reply-to" in message.headers or "references" in message.headers:
            numbers["reply"] = 1

    categories = {"script": _script(text)}
    if message.parts:
        first = message.parts[0]
        categories["content_type"] = first.content_type
        categories["charset"] = first.charset
        categories["transfer_encoding"] = first.transfer_encoding
    return {
        **{name: round(float(value), 4) for name, value in numbers.items()},
        **{name: value[:CATEGORY_CHARACTERS].lower() for name, value in categories.items()},
    }


def _sample(text: str, characters: int) -> str:
    """The start of the text, without what differs between copies: line ends and mbox quoting."""
    lines = filter(None, map(str.strip, text.splitlines()))
    return normalized("NFC", re.sub(r"(?m)^>+(?=From )", "", "\n".join(lines))[:characters])


def _of_text(text: str) -> dict[str, float]:
    characters = Counter("".join(text.split()))
    length = characters.total()
    classes = _classes(characters)
    words = re.findall(r"[^\W\d_]+", text)
    lines = text.splitlines()
    capitals_as_a = text.translate({ord(each): "A" for each in characters if each.isupper()})
    runs = [len(run) for run in re.findall("A+", capitals_as_a)]
    return {
        "length": length,
        "word_length": _ratio(sum(map(len, words)), len(words)),
        "longest_word": max(map(len, words), default=0),
        "distinct_words": _ratio(len(set(words[:200])), len(words[:200])),
        "lines": len(lines),
        "quoted_lines": _ratio(sum(line[0] == ">" for line in lines), len(lines)),
        "capitals": _ratio(classes["Lu"], classes["Lu"] + classes["Ll"]),
        "capital_run": _ratio(sum(runs), len(runs)),
        "longest_capital_run": max(runs, default=0),
        "digits": _ratio(classes["Nd"], length),
        "longest_number": max(map(len, re.findall(r"\d+", text)), default=0),
        "punctuation": _ratio(classes["P"], length),
        "exclamations": _ratio(characters["!"] + characters["！"], length),
        "questions": _ratio(characters["?"] + characters["？"], length),
        "symbols": _ratio(classes["S"], length),
        "non_ascii": _ratio(sum(n for each, n in characters.items() if each > "\x7f"), length),
        "money": classes["Sc"] + len(re.findall(_AMOUNT, text)),
    }


def _of_subject(subject: str) -> dict[str, float]:
    subject = untagged(_sample(subject, limits.HEADER_CHARACTERS)).strip()
    characters = Counter("".join(subject.split()))
    classes = _classes(characters)
    return {
        "subject_length": characters.total(),
        "subject_capitals": _ratio(classes["Lu"], classes["Lu"] + classes["Ll"]),
        "subject_marks": characters["!"] + characters["！"] + classes["S"],
        "reply": bool(re.match(_REPLY, subject)),
    }


def _of_markup(message: Message) -> dict[str, float]:
    return {
        "html_share": _ratio(
            message.html_characters, max(message.html_characters, len(message.text))
        ),
        "markup": len(set(message.markup)),
        "tricks": len(set(message.tricks)),
        "attachments": sum(
            bool(part.filename) or not part.content_type.startswith("text/")
            for part in message.parts
        ),
    }


def _of_headers(headers: dict[str, list[str]]) -> dict[str, float]:
    addressed = " ".join(headers.get("to", []) + headers.get("cc", []))
    sender = headers.get("from", [""])[0][: limits.HEADER_CHARACTERS]
    # As a set, since a display name often repeats the address.
    words = set(re.findall(r"[\w.+@-]+", addressed[:SAMPLE_CHARACTERS].lower()))
    return {
        "recipients": sum("@" in word for word in words),
        "hops": len(headers.get("received", [])),
        "mailing_list": "list-id" in headers or "list-post" in headers,
        "sender_digits": sum(map(str.isdigit, sender)),
    }


def _classes(characters: Counter[str]) -> Counter[str]:
    """Counts by Unicode general category ("Sc") and by its major class ("S")."""
    classes: Counter[str] = Counter()
    for character, count in characters.items():
        name = unicodedata.category(character)
        classes[name] += count
        classes[name[0]] += count
    return classes


def _script(text: str) -> str:
    scripts: Counter[str] = Counter()
    for character, count in Counter(text[:2000]).items():
        if character.isalpha():
            scripts[unicodedata.name(character, "none").split()[0]] += count
    return max(scripts, key=scripts.__getitem__, default="none")


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0

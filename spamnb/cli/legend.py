"""The terms of a score in plain words, and which part of a message each came from."""

import re

SENDER, SUBJECT, TEXT, MARKUP = "sender and route", "subject", "text", "links and markup"
PARTS = (SENDER, SUBJECT, TEXT, MARKUP)
# What no part of the message said.
REST = "starting point"
# These scripts give pairs of characters, which run across any gap.
PAIRED = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]"

_TRICKS = {
    "address-in-name": "another site's address poses in the sender's name",
    "broken-boundary": "the parts of the message are wrongly divided",
    "damaged-base64": "its encoding is damaged",
    "fancy-letters": "decorative letters stand for plain ones",
    "hidden-text": "some text is hidden from the reader",
    "invisible-character": "invisible characters break up words",
    "look-alike-letters": "letters of another alphabet pose as Latin ones",
    "misleading-link": "a link shows one site and leads to another",
    "small-capitals": "small capitals stand for plain letters",
    "spaced-letters": "the letters of words are typed apart",
    "spaced-syllables": "Korean syllables are spaced apart",
    "split-syllables": "Korean letters are typed apart",
}
_WHOLE = {
    "(calibration)": (REST, "the starting point, before anything is read"),
    "(prior)": (REST, "the share of spam in what was learned"),
    "(absent tokens)": (TEXT, "the words that it lacks"),
    "(suspected padding)": (TEXT, "harmless text that looks like padding"),
    "(buried pitch)": (TEXT, "a spam-like passage amid harmless text"),
    "(not the usual reading)": (TEXT, "only some mail programs show this text"),
    "(like your ham)": (TEXT, "it is like good mail that you have taught"),
    "(like your spam)": (TEXT, "it is like spam that you have taught"),
}
_BY_PREFIX = {
    "subject": (SUBJECT, '"{}" in the subject'),
    "shape": (TEXT, "a word written like {}"),
    "length": (TEXT, "the length of the text"),
    "digits": (TEXT, "the share of digits in the opening"),
    "capitals": (TEXT, "the share of capitals in the opening"),
    "marks": (TEXT, "the share of punctuation in the opening"),
    "word-length": (TEXT, "the length of the opening's words"),
    "longest-number": (TEXT, "the length of the opening's longest number"),
    "url": (MARKUP, '"{}" in a link'),
    "html": (MARKUP, "the HTML markup {}"),
    "part": (MARKUP, "a part sent as {}"),
    "file": (MARKUP, '"{}" in the name of an attachment'),
    "zipped": (MARKUP, '"{}" in the name of a file inside an archive'),
    "document": (MARKUP, "an attached file is marked: {}"),
    "overrun": (MARKUP, "it is past the limit on {}"),
    "from": (SENDER, '"{}" in the sender\'s address'),
    "from-name": (SENDER, '"{}" in the sender\'s name'),
    "from-shape": (SENDER, "a sender written like {}"),
    "received": (SENDER, '"{}" on the route that it took'),
    "header": (SENDER, "it has the header field {}"),
    "order": (SENDER, "the header fields {} in this order"),
    "auth": (SENDER, "the check on the sender gave {}"),
    "dkim": (SENDER, "it is signed by {}"),
    "zone": (SENDER, "it was sent from the time zone {}"),
    "type": (SENDER, "it was sent as {}"),
}
# A pattern has one character for each run of a kind.
_EXAMPLES = str.maketrans({"A": "ABC", "a": "abc", "9": "123"})


def is_trick(name: str) -> bool:
    return name.startswith("trick:")


def is_word(name: str) -> bool:
    """Whether it is a word of the text, or two."""
    return not _is_phrase(name) and not _split(name)[0]


def describe(name: str) -> tuple[str, str]:
    """The part of the message that a token came from, and what it means."""
    if name in _WHOLE:
        return _WHOLE[name]
    if _is_phrase(name):
        return SENDER, name[1:-1]
    prefix, value = _split(name)
    if not prefix and (re.search(PAIRED, name) or not name[:1].isalpha()):
        return TEXT, f'"{name}" in the text'
    if not prefix:
        return TEXT, f'the word{"s" * (" " in name)} "{name}"'
    if prefix == "trick":
        part = SENDER if value == "address-in-name" else MARKUP
        return part, _TRICKS.get(value, value.replace("-", " "))
    if prefix.endswith("shape"):
        value = "Abc".join(piece.translate(_EXAMPLES) for piece in value.split("Aa"))
    elif prefix in ("header", "order"):
        value = ", ".join(value.title().split())
    if prefix in _BY_PREFIX:
        part, phrase = _BY_PREFIX[prefix]
        return part, phrase.format(value)
    field = prefix.removesuffix("-shape").title()
    if prefix.endswith("-shape"):
        return SENDER, f"the {field} field written like {value}"
    return SENDER, f'"{value}" in the {field} field'


def _is_phrase(name: str) -> bool:
    """A term that is no token. Any that is not listed above is about who wrote the message."""
    return bool(re.fullmatch(r"\([a-z][a-z' ]+\)", name))


def _split(name: str) -> tuple[str, str]:
    prefix, colon, value = name.partition(":")
    return (prefix, value) if colon and prefix[:1].isalpha() and " " not in prefix else ("", name)

"""A message as its reader sees it."""

from typing import NamedTuple

from spamnb import limits

# The target and the text of an HTML link or image.
Link = tuple[str, str]


class Part(NamedTuple):
    """One leaf of the MIME tree."""

    content_type: str
    charset: str
    transfer_encoding: str
    filename: str
    # For a file that was opened: as `names` and `marks` of its `documents.Contents`.
    inside: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()


class Message(NamedTuple):
    """Decoded headers and visible text. A plain text file is a message with no headers."""

    # By lower-case name, in order of first appearance; each name's values from the top down.
    headers: dict[str, list[str]]
    subject: str
    # The visible text of every text part, nested messages included.
    text: str
    # How many characters of `text` came from HTML.
    html_characters: int
    # HTML tag and attribute names, as "font" and "font.color".
    markup: list[str]
    links: list[Link]
    parts: list[Part]
    # Ways in which the message hides or damages its content, such as "hidden-text".
    tricks: list[str]
    # Each is the whole text of another reading, which some reader may be shown in place of `text`.
    other_texts: tuple[str, ...] = ()
    # The limits that it passed: a short name for a token, as "nesting", and a phrase for people.
    overruns: tuple[tuple[str, str], ...] = ()

    @property
    def sender(self) -> str:
        """The first From field, to show to people."""
        return self.headers.get("from", [""])[0][: limits.HEADER_CHARACTERS].strip()

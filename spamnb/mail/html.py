"""HTML to the text that a reader sees."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from spamnb import limits
from spamnb.errors import LimitError
from spamnb.mail._walk import walk
from spamnb.mail.message import Link
from spamnb.mail.style import style_sheet

# A parser reopens every unclosed formatting tag in every later paragraph, so a page can be made
# to need (formatting tags x paragraphs) nodes. Past this product they are read as spans instead.
_MOST_REOPENED = 4_000_000
_FORMATTING = r"(?i)(</?)(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])"
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""


class Page(NamedTuple):
    text: str
    markup: list[str]
    links: list[Link]
    tricks: list[str]
    # With those of the message's earlier pages.
    tags: int
    # As in `Message`.
    other_texts: tuple[str, ...] = ()
    overruns: tuple[tuple[str, str], ...] = ()


def render(html: str, earlier_tags: int = 0) -> Page:
    """Visible text, with a break between blocks and none inside a word that markup splits."""
    tags = html.count("<")
    limits.check(earlier_tags + tags, limits.HTML_TAGS, "HTML tags")
    tree = LexborHTMLParser(_tamed(limits.ends(html, limits.PART_CHARACTERS), tags))
    css = "".join([node.text() for node in tree.tags("style")])
    sheet = style_sheet(css[: limits.TEXT_CHARACTERS]) if css else {}
    return Page(*walk(tree.root, sheet), earlier_tags + tags)


def _tamed(html: str, tags: int) -> str:
    """Keep from the parser what would take it quadratic time or memory."""
    if len(html) > 50_000:
        if re.search(
            f"<[a-zA-Z][^\\s/<>]*+(?:{_ATTRIBUTE}){{{limits.ATTRIBUTES_OF_A_TAG + 1}}}", html
        ):
            raise LimitError(f"an HTML tag has more than {limits.ATTRIBUTES_OF_A_TAG} attributes")
        # The attributes of every further body or html tag are merged into the first.
        *early, late = re.split(r"(?i)<(?=body|html)", html, maxsplit=20)
        html = "<".join([*early, re.sub(r"(?i)<(?:body|html)", "<span", late)])
    if tags * tags > _MOST_REOPENED:
        flattened, formatting = re.subn(_FORMATTING, r"\1span", html)
        if formatting * tags > _MOST_REOPENED:
            return flattened
    return html

"""HTML to the text that a reader sees."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from spamnb import limits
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
    """Visible text, with a break between blocks and none inside a word that markup splits.

    A page past a limit has two readings: all its text, and what is visible of a part of it.
    """
    overruns = _overruns(html, earlier_tags)
    if not overruns:
        return _parsed(html, earlier_tags)
    from spamnb.mail.html_limits import flat_links, flat_text, thinned

    html = limits.ends(html, limits.PART_CHARACTERS)
    part = _parsed(thinned(html, limits.HTML_TAGS - earlier_tags), earlier_tags)
    text = flat_text(html)
    others = [each for each in (part.text, *part.other_texts) if each.strip()]
    return part._replace(
        text=text,
        links=part.links + flat_links(html),
        other_texts=tuple(each for each in others if " ".join(each.split()) != text),
        overruns=overruns,
    )


def _overruns(html: str, earlier_tags: int) -> tuple[tuple[str, str], ...]:
    if len(html) > limits.PART_CHARACTERS:
        return (("html-size", f"more than {limits.PART_CHARACTERS:,} characters in an HTML part"),)
    if earlier_tags + html.count("<") > limits.HTML_TAGS:
        return (("html-tags", f"more than {limits.HTML_TAGS:,} HTML tags"),)
    most = limits.ATTRIBUTES_OF_A_TAG
    if len(html) > 50_000 and re.search(
        f"<[a-zA-Z][^\\s/<>]*+(?:{_ATTRIBUTE}){{{most + 1}}}", html
    ):
        return (("html-attributes", f"more than {most} attributes in an HTML tag"),)
    return ()


def _parsed(html: str, earlier_tags: int) -> Page:
    tags = html.count("<")
    tree = LexborHTMLParser(_tamed(html, tags))
    css = "".join([node.text() for node in tree.tags("style")])
    sheet = style_sheet(css[: limits.TEXT_CHARACTERS]) if css else {}
    return Page(*walk(tree.root, sheet), earlier_tags + tags)


def _tamed(html: str, tags: int) -> str:
    """Keep from the parser what would take it quadratic time or memory."""
    if len(html) > 50_000:
        # The attributes of every further body or html tag are merged into the first.
        *early, late = re.split(r"(?i)<(?=body|html)", html, maxsplit=20)
        html = "<".join([*early, re.sub(r"(?i)<(?:body|html)", "<span", late)])
    if tags * tags > _MOST_REOPENED:
        flattened, formatting = re.subn(_FORMATTING, r"\1span", html)
        if formatting * tags > _MOST_REOPENED:
            return flattened
    return html

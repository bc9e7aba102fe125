"""HTML to the text that a reader sees."""

import re
from collections import Counter
from itertools import chain
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from spamnb import limits
from spamnb.mail.html import memory
from spamnb.mail.html._walk import (
    GENEROUS,
    MOST_GENEROUS,
    UNKNOWN_SHEET,
    WARY,
    Sheet,
    Walk,
    count_tags,
    have_same_words,
)
from spamnb.mail.html.css import SPACES, strings
from spamnb.mail.message import Link

# A parser reopens every unclosed formatting tag in every later paragraph, so a page can be made
# to need (formatting tags x paragraphs) nodes, each with its attributes. Past so many bytes they
# are read as spans instead, which lose their colours and sizes.
_MOST_REOPENED = 150_000_000
_FORMATTING = r"(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])"
_VALUE = f"""\"[^"]*+"?|'[^']*+'?|[^{SPACES}>]*+"""
_ATTRIBUTE = (
    f"[{SPACES}/]*+[^{SPACES}/>][^{SPACES}/>=]*+(?:[{SPACES}]*+=[{SPACES}]*+(?:{_VALUE}))?+"
)
# So many attributes count as one tag.
_ATTRIBUTES_AS_A_TAG = 2
_EMBEDDED_FILE = r";base64,[\w+/=]{100,}"
_WORK_OF_A_TAG = 16
# So many body and html tags are left as they are.
_BODIES = 20
# In characters.
_LABELS = 80
# Any other property, such as a shadow, a margin or zoom, may make small or faint text readable.
_HARMLESS = {
    *("color", "font", "font-family", "font-size", "font-style", "font-weight", "text-align"),
    *("display", "opacity", "visibility"),
}
# These elements may do so too.
_ENLARGING_OR_PAINTING = frozenset(("big", "col", "colgroup", "h1", "h2", "h3"))
# These show text by rules of their own, even some that CSS hides.
_OWN_RULES = frozenset(("math", "select", "svg"))


class Page(NamedTuple):
    text: str
    markup: list[str]
    links: list[Link]
    tricks: list[str]
    # With those of the message's earlier pages. Heavy CSS and many attributes count as tags.
    tags: int
    # As in `Message`.
    other_texts: tuple[str, ...] = ()
    overruns: tuple[tuple[str, str], ...] = ()


class _Size(NamedTuple):
    characters: int
    tags: int
    attributes: int
    most_in_a_tag: int

    @property
    def as_tags(self) -> int:
        return max(self.tags, self.attributes // _ATTRIBUTES_AS_A_TAG)

    @property
    def bytes_in_a_tree(self) -> int:
        """Roughly, and at most."""
        return 200 * (self.tags + self.attributes) + 4 * self.characters


class _Budget:
    """The work that a message's pages may take, counted in characters of CSS."""

    def __init__(self, earlier_tags: int) -> None:
        self.left = _WORK_OF_A_TAG * (limits.HTML_TAGS - earlier_tags)
        self.spent = 0

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.left:
            raise _TooMuchStyle


class _TooMuchStyle(Exception):
    pass


def render(html: str, earlier_tags: int = 0) -> Page:
    """Visible text, with a break between blocks and none inside a word that markup splits.

    A page past a limit has for its readings all its text, and what is visible of a part of it.
    """
    size = _size(html)
    overruns = _overruns(size, earlier_tags)
    if not overruns and (page := _parsed(html, size, earlier_tags)):
        return page
    from spamnb.mail.html.flat import flat_links, flat_text, thinned

    if len(html) > limits.PART_CHARACTERS:
        html = re.sub(r"(?s)<!(?=--).*?(?:--!?>|\Z)", "", html, count=1_000)
        html = limits.ends(html, limits.PART_CHARACTERS)
    thin = thinned(html, limits.HTML_TAGS - earlier_tags) if overruns else ""
    size = _size(thin)
    is_light = size.attributes <= _ATTRIBUTES_AS_A_TAG * limits.HTML_TAGS
    tried = thin and is_light and _parsed(thin, size, earlier_tags)
    part = tried or Page("", [], [], [], max(earlier_tags, limits.HTML_TAGS))
    text = flat_text(html)
    return part._replace(
        text=text,
        links=part.links + flat_links(html),
        other_texts=_different(text, [part.text, *part.other_texts]),
        overruns=overruns or (("css", "too much CSS"),),
    )


def _different(text: str, others: list[str]) -> tuple[str, ...]:
    """The other texts, less the empty ones and those with the same words as an earlier one."""
    kept = ["", text]
    for other in others:
        if not any(have_same_words(other, earlier) for earlier in kept):
            kept.append(other)
    return tuple(kept[2:])


def _size(html: str) -> _Size:
    return _Size(len(html), *count_tags(html))


def _overruns(size: _Size, earlier_tags: int) -> tuple[tuple[str, str], ...]:
    if size.characters > limits.PART_CHARACTERS:
        return (("html-size", f"more than {limits.PART_CHARACTERS:,} characters in an HTML part"),)
    if earlier_tags + size.tags > limits.HTML_TAGS:
        return (("html-tags", f"more than {limits.HTML_TAGS:,} HTML tags"),)
    most = limits.ATTRIBUTES_OF_A_TAG
    if size.characters > 50_000 and size.most_in_a_tag > most:
        return (("html-attributes", f"more than {most} attributes in an HTML tag"),)
    if earlier_tags + size.as_tags > limits.HTML_TAGS:
        return (("html-attributes", "too many HTML attributes"),)
    return ()


def _parsed(html: str, size: _Size, earlier_tags: int) -> Page | None:
    """None if its styles are too much work."""
    budget = _Budget(earlier_tags)
    if is_flattened := _may_reopen_too_much(html, size, earlier_tags):
        html = re.sub(f"(?ai)(</?){_FORMATTING}", r"\1span", html)
    try:
        page = _read(_without_late_bodies(html), budget, is_flattened)
    except _TooMuchStyle:
        return None
    finally:
        memory.note(budget.spent)
    return page._replace(tags=earlier_tags + max(size.as_tags, budget.spent // _WORK_OF_A_TAG))


def _read(html: str, budget: _Budget, is_flattened: bool) -> Page:
    """A reading for each screen that shows something else."""
    # With events on, the parser goes over all the options of a select for each one that it adds.
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    sheet = _sheet_of(tree, budget)
    walk = Walk(tree.root, sheet, budget.spend)
    text, links = walk.usual_text, walk.links()
    markup = list(dict.fromkeys(walk.markup))
    styles = [*(sheet.texts if sheet else ()), ";".join(walk.inlines.values())]
    others = [walk.text_on(screen) for screen in WARY] if walk.may_hide_more() else []
    most, has_hidden = text, "hidden-text" in walk.tricks
    if has_hidden or walk.has_labels or len(links) < walk.link_count:
        is_unsettled = is_flattened or _may_show_faint_text(";".join(styles), markup)
        most = walk.text_on(MOST_GENEROUS if is_unsettled else GENEROUS)
        links = list(dict.fromkeys(links + walk.links()))
    sources = _for_outlook(html)
    if "iframe.srcdoc" in markup:
        sources += [frame.attrs.get("srcdoc") or "" for frame in tree.tags("iframe")]
    others.append("\n".join([*_flat_texts(sources), *chain(*map(strings, styles)), most]))
    if "template.shadowrootmode" in markup or (has_hidden and not _OWN_RULES.isdisjoint(markup)):
        others += _flat_texts([html])
    return Page(text, markup, links, walk.tricks, 0, _different(text, others))


def _may_show_faint_text(css: str, markup: list[str]) -> bool:
    """Whether the page does more than we can follow by colours and sizes."""
    names = (found[1].strip().lower() for found in re.finditer("[;{}]([^:;{}]*+):", ";" + css))
    has_other_css = any(name not in _HARMLESS for name in names)
    return has_other_css or not _ENLARGING_OR_PAINTING.isdisjoint(markup)


def _flat_texts(sources: list[str]) -> list[str]:
    if not sources:
        return []
    from spamnb.mail.html.flat import flat_text  # Few pages need it.

    return [flat_text(source) for source in sources]


def _sheet_of(tree: LexborHTMLParser, budget: _Budget) -> Sheet | None:
    styles = tree.tags("style")
    is_linked = any("stylesheet" in (n.attrs.get("rel") or "").lower() for n in tree.tags("link"))
    if not (styles or is_linked):
        return None
    sheets = [(re.sub(_EMBEDDED_FILE, "", node.text()), _conditions_on(node)) for node in styles]
    return Sheet([(UNKNOWN_SHEET, ())] * is_linked + sheets, budget.spend)


def _conditions_on(style: LexborNode) -> tuple[str, ...]:
    """As the heads of at-rules."""
    attributes = style.attributes
    media, kind = attributes.get("media"), (attributes.get("type") or "text/css").lower()
    conditions = [f"@media {media}"] if media else []
    is_optional = "title" in attributes or (style.parent and style.parent.tag == "noscript")
    return (*conditions, "@unknown") if kind != "text/css" or is_optional else tuple(conditions)


def _for_outlook(html: str) -> list[str]:
    """The HTML in conditional comments, unless it is no more than the labels of buttons."""
    if "[" not in html or "<!--[if" not in html:
        return []
    sources = re.findall(r"<!--\[if[^>]{0,200}+>(?!<!-->)((?:[^-]++|-(?!->))*+)", html)
    if len(re.sub(r"(?s)<style.*?(?:</style>|\Z)|<[^>]*+>?|\s+", "", "".join(sources))) <= _LABELS:
        return []
    return ["".join(sources)]


def _without_late_bodies(html: str) -> str:
    """The attributes of every further body or html tag are merged into the first, slowly."""
    if len(html) <= 50_000:
        return html
    *early, late = re.split(r"(?i)<(?=body|html)", html, maxsplit=_BODIES)
    if len(early) < _BODIES:
        return html
    return "<".join([*early, re.sub(r"(?i)<(?:body|html)", "<span", late)])


def _may_reopen_too_much(html: str, size: _Size, earlier_tags: int) -> bool:
    # The bytes that each tag may have the parser copy.
    allowed = _MOST_REOPENED // (1 + earlier_tags + size.tags)
    if size.bytes_in_a_tree <= allowed:
        return False
    links, others = [0], 0
    found = Counter(re.findall(f"(?ai)<({_FORMATTING})((?:{_ATTRIBUTE})*+)", html))
    for (name, attributes), count in found.items():
        # If this tag is in a comment, the one that seems to be inside it may be real.
        if "<" in attributes and re.search(f"(?ai)<{_FORMATTING}", attributes + ">"):
            return True
        weight = _size(f"<{name}{attributes}").bytes_in_a_tree
        # A parser keeps one link open, and at most three other tags that are alike.
        if name in "aA":
            links.append(weight)
        else:
            others += min(count, 3) * weight
    return max(links) + others > allowed

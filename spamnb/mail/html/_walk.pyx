"""The walk through an HTML tree, which visits a few hundred nodes for an average page."""

cimport cython

import re
from operator import attrgetter

from spamnb.mail.html import css, effects, selectors
from spamnb.mail.html.memory import remembered
from spamnb.mail.invisible import END_OF_OVERRIDE, OVERRIDE

cdef enum:
    # Of a new style, in characters of CSS.
    STYLE_WORK = 10
    # So many characters that were read before are as much work as one that was not.
    REREAD = 32
    # So many characters of a label are as much work as one of CSS.
    LABEL_WORK = 10
    # Links can nest, and each would copy the same text. So many keep so much of theirs.
    LINKS_WITH_TEXT = 100
    LINK_CHARACTERS = 4000

# Parts of this module rather than modules of their own, each of which the filter would have to load.
include "_attributes.pxi"
include "_style.pxi"
include "_cascade.pxi"

cdef frozenset BLOCKS = frozenset(
    "address article aside blockquote body br button caption center dd div dl dt fieldset figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section table td "
    "textarea th tr ul".split()
)
# What is in these is shown only if CSS asks for it.
cdef frozenset UNSHOWN = frozenset("iframe noembed script style template title".split())
# Attributes whose values are shown as text, and the elements on which they are.
cdef dict LABELS = {
    "alt": ("area", "img", "input"),
    "label": ("optgroup", "option"),
    "placeholder": ("input", "textarea"),
    "string": ("v:textpath",),
    "value": ("input",),
}
cdef tuple UNLABELLED_INPUTS = ("checkbox", "hidden", "password", "radio")
# Only some readers show a label, such as those that load no images.
cdef tuple LABEL_STYLE = ("display:none;display:?", True)
# A span has one where it stands in for a link.
cdef dict TARGETS = {
    "a": "href", "area": "href", "base": "href", "form": "action", "img": "src", "span": "href"
}
# Few readers show what is in these.
cdef frozenset FALLBACKS = frozenset("audio canvas datalist dialog noframes video".split())
# The CSS that readers give an element, and whether they all do.
cdef dict DEFAULTS = {
    **dict.fromkeys("button input mark select textarea".split(), ("color:?;font-size:medium", True)),
    **dict.fromkeys(FALLBACKS, ("display:none", False)),
    **dict.fromkeys(UNSHOWN, ("display:none", True)),
    "bdo": ("unicode-bidi:bidi-override", True),
    # In quirks mode, a table does not inherit them.
    "table": ("color:?;font-size:medium", False),
}
# The CSS that an attribute stands for, and the elements on which it does; None for any.
cdef dict PRESENTATIONAL = {
    "hidden": ("display:none;", None),
    "href": ("color:?;", ("a",)),
    "size": ("font-size:medium;", ("font",)),
    "color": ("color:", ("font",)),
    "text": ("color:", ("body",)),
    "bgcolor": ("background-color:", ("body", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "marquee")),
    "background": ("background-image:url();", None),
}
cdef list NO_SETTINGS = []
cdef frozenset NOTHING_PENDING = frozenset()


cdef bint ends_in_letter(str text):
    return len(text) > 0 and text[len(text) - 1].isalpha()


@cython.final
cdef class Tag:
    """What a page's elements of one name have in common."""

    cdef str name, target
    cdef bint is_block, is_shown
    cdef tuple default
    # For each attribute that was met with it, the CSS that it stands for, if any.
    cdef dict meanings
    # Those of them whose values are shown.
    cdef set labels

    def __init__(self, str name):
        self.name, self.target, self.meanings = name, TARGETS.get(name), {}
        self.is_block, self.is_shown = name in BLOCKS, name not in UNSHOWN
        self.default, self.labels = DEFAULTS.get(name), set()

    cdef str meaning_of(self, str attribute):
        if attribute not in PRESENTATIONAL:
            return ""
        declaration, tags = PRESENTATIONAL[attribute]
        return declaration if tags is None or self.name in tags else ""


@cython.final
@cython.no_gc
cdef class Style:
    """All the CSS of elements that have the same, under parents that have the same."""

    cdef Style parent
    cdef tuple default, rules
    cdef list presentational, inline
    # On the screen that was last asked for.
    cdef Look look

    cdef show_on(self, Screen screen):
        cdef Aspects own = Aspects(0, 0, 0, INHERITED, INHERITED, 1, 0)
        cdef Rule rule
        if self.default:
            apply(&own, self.default[0], self.default[1], screen)
        apply(&own, self.presentational, True, screen)
        for rule in self.rules:
            if (applies := rule.applies(screen)) is not False:
                apply(&own, rule.settings, applies is True, screen)
        apply(&own, self.inline, True, screen)
        self.look = restyled(self.parent.look, own, screen)


@cython.final
cdef class Walk:
    """The pieces of a page's text, each with its style, and what else the page has."""

    cdef readonly list markup, tricks
    cdef readonly str usual_text
    cdef readonly bint has_labels
    # Each inline style in plain CSS.
    cdef readonly dict inlines
    # Parents come before their children.
    cdef dict styles
    cdef list pieces, piece_styles, all_links
    cdef dict selections
    cdef Sheet sheet
    cdef object spend
    cdef set tested, shown_attributes
    # Work that `spend` has yet to be told of.
    cdef Py_ssize_t owed

    def __init__(self, node, Sheet sheet, spend):
        self.markup, self.tricks = [], []
        self.pieces, self.piece_styles, self.all_links = [], [], []
        self.styles, self.inlines, self.selections = {}, {"": ""}, {}
        self.sheet, self.spend = sheet, spend
        self.tested = sheet.attributes if sheet else None
        self.shown_attributes = sheet.shown_attributes if sheet else set()
        self.visit(node)

    cdef visit(self, node):
        cdef list open_elements = [], shown = [""]
        cdef dict tags = {}, attributes
        cdef Tag tag
        cdef Style root = Style(), style = root, outer
        cdef str text, presentational, meaning
        cdef Py_ssize_t first_piece
        cdef tuple rules = ()
        style.look, pending = ROOT, NOTHING_PENDING
        while node is not None or open_elements:
            if node is None:
                node, outer, pending, tag, target, first_piece = <tuple>open_elements.pop()
                if target:
                    self.add_link(target, shown[first_piece:first_piece + 20], style)
                if style.look.is_reversed and not outer.look.is_reversed:
                    self.add(END_OF_OVERRIDE, root, shown)
                if tag.is_block:
                    self.add(None, style, shown)
                if tag.name == "head":
                    # Its markup says nothing about what the reader sees.
                    del self.markup[self.markup.index("head") + 1:]
                    tags.clear()
                style = outer
            elif (text := node.text_content) is not None:
                self.add(text, style, shown)
            elif (tag := tags.get(number := node.tag_id)) is None and node.is_comment_node:
                after = node.next
                if ends_in_letter(shown[len(shown) - 1]) and after and (after.text_content or "")[:1].isalpha():
                    self.note("comment-in-word")
            else:
                if tag is None:
                    tags[number] = tag = Tag(node.tag or "")
                    self.markup.append(tag.name)
                attributes, presentational = node.attributes, ""
                for attribute in attributes:
                    if (meaning := tag.meanings.get(attribute)) is None:
                        tag.meanings[attribute] = meaning = tag.meaning_of(attribute)
                        self.markup.append(f"{tag.name}.{attribute}")
                        if tag.name in LABELS.get(attribute, ()) or attribute in self.shown_attributes:
                            tag.labels.add(attribute)
                    if meaning:
                        presentational += declared(meaning, attributes[attribute])
                inline, outer, inner_pending = attributes.get("style") or "", style, pending
                if self.sheet is not None:
                    rules, inner_pending = self.selected(tag.name, attributes, pending)
                if tag.is_shown or self.is_displayed(rules, inline):
                    target = attributes.get(tag.target) if tag.target else None
                    open_elements.append((node, style, pending, tag, target, len(shown)))
                    if inline or presentational or rules or tag.default:
                        style = self.style_of(style, tag.default, presentational, rules, inline)
                    if tag.is_block:
                        self.add(None, style, shown)
                    if style.look.is_reversed and not outer.look.is_reversed:
                        self.add(OVERRIDE, root, shown)
                    if tag.labels:
                        self.add_labels(tag, attributes, style)
                    node, pending = node.first_child, inner_pending
                    continue
            node = node.next
        self.usual_text = "".join(shown)

    cdef add(self, str text, Style style, list shown):
        """A piece of text, or None for a break between blocks."""
        self.pieces.append(text)
        self.piece_styles.append(style)
        if text is not None:
            if not style.look.is_hidden:
                shown.append(text)
            elif text.strip():
                self.note("hidden-text")
        elif not style.look.is_removed:
            shown.append("\n")

    cdef add_labels(self, Tag tag, dict attributes, Style style):
        """They are not in the usual reading, but are no trick either."""
        cdef str text
        if tag.name == "input" and (attributes.get("type") or "").lower() in UNLABELLED_INPUTS:
            return
        for name, text in attributes.items():
            if text and name in tag.labels:
                # A reopened tag repeats its attributes.
                self.spend(len(text) // LABEL_WORK)
                self.pieces.append(f" {text} ")
                self.piece_styles.append(self.style_of(style, LABEL_STYLE, "", (), ""))
                self.has_labels = True

    cdef bint is_displayed(self, tuple rules, str inline) except -1:
        """Whether this CSS may show an element such as a style sheet or a title."""
        if inline and may_display(settings_of(self.plain_inline(inline))):
            return True
        self.spend(len(rules))
        return any([(<Rule>rule).may_display() for rule in rules])

    cdef str plain_inline(self, str inline):
        if inline not in self.inlines:
            self.inlines[inline] = css.plain(inline, self.spend)
        return self.inlines[inline]

    cdef add_link(self, str target, list pieces, Style style):
        cdef str text = "".join(pieces).strip() if len(self.all_links) < LINKS_WITH_TEXT else ""
        self.all_links.append(((target, text[:LINK_CHARACTERS]), style))

    cdef note(self, str trick):
        if trick not in self.tricks:
            self.tricks.append(trick)

    cdef tuple selected(self, str name, dict attributes, pending):
        """Pages repeat a few elements many times."""
        key = (pending, name, attributes.get("class"), attributes.get("id"))
        if self.tested:
            key += tuple([pair for pair in attributes.items() if pair[0] in self.tested])
        if (selection := self.selections.get(key)) is None:
            self.selections[key] = selection = self.sheet.select(name, attributes, pending)
        return selection

    cdef Style style_of(self, Style parent, tuple default, str presentational, tuple rules, str inline):
        cdef Style style
        cdef Rule rule
        key = (parent, default, presentational, rules, inline)
        if (style := self.styles.get(key)) is None:
            self.owed += STYLE_WORK + len(inline) // REREAD
            for rule in rules:
                self.owed += 1 + rule.length // REREAD
            if self.owed > 1000:
                self.spend(self.owed)
                self.owed = 0
            self.styles[key] = style = Style.__new__(Style)
            if "{" in (inline := self.plain_inline(inline)):
                # Readers differ on what follows a brace here.
                default, inline = ("all:?!important", False), inline.partition("{")[0]
            style.parent, style.rules = parent, rules
            style.default = (settings_of(default[0]), default[1]) if default else None
            style.presentational = settings_of(presentational) if presentational else NO_SETTINGS
            style.inline = settings_of(inline) if inline else NO_SETTINGS
            style.show_on(USUAL)
        return style

    def text_on(self, Screen screen not None):
        """Also changes the screen that `links` are of. What is removed must not split a word."""
        cdef list shown = []
        cdef Py_ssize_t at
        cdef Style style
        for style in self.styles.values():
            style.show_on(screen)
        for at in range(len(self.pieces)):
            piece, style = self.pieces[at], self.piece_styles[at]
            if not (style.look.is_removed if piece is None else style.look.is_hidden):
                shown.append("\n" if piece is None else piece)
        return "".join(shown)

    def links(self):
        return [link for link, style in self.all_links if not (<Style>style).look.is_removed]

    @property
    def link_count(self):
        return len(self.all_links)

    def may_hide_more(self):
        """Whether some screen may hide more than the usual one."""
        cdef set rules = {rule for selection, _ in self.selections.values() for rule in selection}
        return (not FALLBACKS.isdisjoint(self.markup)
                or any([(<Rule>rule).may_hide_more() for rule in rules])
                or any([may_hide_when_wary(settings_of(each), False) for each in self.inlines.values()]))


cdef str declared(str meaning, str value):
    """The declaration for an attribute, whose value must not be taken for more CSS."""
    if meaning[len(meaning) - 1] == ";":
        return meaning
    if not value:
        return ""
    if len(value) == 7 and value[0] == "#" and value[1:].isalnum():
        return f"{meaning}{value};"
    digits = value.strip().removeprefix("#")
    if len(digits) > 30 or not digits.isalnum() or digits.lower() in ("inherit", "none", "transparent"):
        return meaning + "?;"
    # Unlike CSS, an attribute needs no # before six digits. Before three, it means another colour.
    if digits.lower().strip("0123456789abcdef"):
        return f"{meaning}{digits};"
    return f"{meaning}#{digits};" if len(digits) == 6 or "#" in value else meaning + "?;"


def have_same_words(str one not None, str other not None):
    """As `one.split() == other.split()`, but it stops at the first difference."""
    cdef Py_ssize_t here = 0, there = 0
    cdef bint is_in_gap = True
    while True:
        while is_in_gap and here < len(one) and one[here].isspace():
            here += 1
        while is_in_gap and there < len(other) and other[there].isspace():
            there += 1
        if here == len(one) or there == len(other):
            return not (one[here:].strip() or other[there:].strip())
        is_in_gap = one[here].isspace() and other[there].isspace()
        if not is_in_gap and one[here] != other[there]:
            return False
        here, there = here + 1, there + 1

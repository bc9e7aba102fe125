"""The walk through an HTML tree, which visits a few hundred nodes for an average page."""

cimport cython

from spamnb.mail.html.css import plain
from spamnb.mail.html.effects import MAYBE, effects, may_display
from spamnb.mail.html.style import USUAL, Look, restyle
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

include "_attributes.pxi"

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
cdef object ROOT = Look()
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
    cdef str presentational, inline
    # On the screen that was last asked for.
    cdef object look
    cdef bint is_hidden, is_removed, is_reversed

    cdef show_on(self, screen):
        cdef list cascade = [self.default] if self.default else []
        if self.presentational:
            cascade.append((self.presentational, True))
        for rule in self.rules:
            if (applies := rule.applies(screen)) is not False:
                cascade.append((rule.declarations, applies is True))
        if self.inline:
            cascade.append((self.inline, True))
        self.look = restyle(self.parent.look, tuple(cascade), screen)
        self.is_hidden, self.is_reversed = self.look.is_hidden, self.look.is_reversed
        self.is_removed = self.is_hidden and self.look.is_removed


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
    cdef object sheet, spend
    cdef set tested, shown_attributes
    # Work that `spend` has yet to be told of.
    cdef Py_ssize_t owed

    def __init__(self, node, sheet, spend):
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
                if style.is_reversed and not outer.is_reversed:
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
                    if style.is_reversed and not outer.is_reversed:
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
            if not style.is_hidden:
                shown.append(text)
            elif text.strip():
                self.note("hidden-text")
        elif not style.is_removed:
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
        if inline and may_display(self.plain_inline(inline)):
            return True
        self.spend(len(rules))
        return any([rule.may_display() for rule in rules])

    cdef str plain_inline(self, str inline):
        if inline not in self.inlines:
            self.inlines[inline] = plain(inline, self.spend)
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
        key = (parent, default, presentational, rules, inline)
        if (style := self.styles.get(key)) is None:
            self.owed += STYLE_WORK + len(inline) // REREAD
            for rule in rules:
                self.owed += 1 + len(rule.declarations) // REREAD
            if self.owed > 1000:
                self.spend(self.owed)
                self.owed = 0
            self.styles[key] = style = Style.__new__(Style)
            style.parent, style.default, style.presentational = parent, default, presentational
            style.rules, style.inline = rules, self.plain_inline(inline)
            if "{" in style.inline:
                # Readers differ on what follows a brace here.
                style.default, style.inline = ("all:?!important", False), style.inline.partition("{")[0]
            if presentational or rules or inline or default[1]:
                style.show_on(USUAL)
            else:
                style.look, style.is_hidden, style.is_removed = parent.look, parent.is_hidden, parent.is_removed
                style.is_reversed = parent.is_reversed
        return style

    def text_on(self, screen):
        """Also changes the screen that `links` are of. What is removed must not split a word."""
        cdef list shown = []
        cdef Py_ssize_t at
        cdef Style style
        for style in self.styles.values():
            style.show_on(screen)
        for at in range(len(self.pieces)):
            piece, style = self.pieces[at], self.piece_styles[at]
            if not (style.is_removed if piece is None else style.is_hidden):
                shown.append("\n" if piece is None else piece)
        return "".join(shown)

    def links(self):
        return [link for link, style in self.all_links if not (<Style>style).is_removed]

    @property
    def link_count(self):
        return len(self.all_links)

    def may_hide_more(self):
        """Whether some screen may hide more than the usual one."""
        cdef set rules = {rule for selection, _ in self.selections.values() for rule in selection}
        cdef set unsure = {rule.declarations for rule in rules if rule.may_hide_more()}
        for declarations in {*self.inlines.values(), *[rule.declarations for rule in rules]}:
            for (_, _, hides, certainty), _ in effects(declarations):
                if hides is not False and (certainty == MAYBE or declarations in unsure):
                    return True
        return not FALLBACKS.isdisjoint(self.markup)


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

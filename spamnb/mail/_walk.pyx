"""The walk through an HTML tree, which visits a few hundred nodes for an average page."""

cimport cython

from spamnb.mail.style import Look, restyle, rules_for

cdef enum:
    MOST_REMEMBERED = 100
    LONGEST_STYLE = 4000

cdef frozenset BLOCKS = frozenset(
    "address article aside blockquote body br button caption center dd div dl dt fieldset figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section table td "
    "textarea th tr ul".split()
)
cdef frozenset NEVER_SHOWN = frozenset("head iframe noembed script style template title".split())
cdef frozenset STYLING = frozenset(("style", "color", "text", "bgcolor", "background", "hidden"))
# A span has one where it stands in for a link.
cdef dict TARGETS = {"a": "href", "area": "href", "form": "action", "img": "src", "span": "href"}


cdef bint ends_in_letter(str text):
    return len(text) > 0 and text[len(text) - 1].isalpha()


@cython.final
cdef class Tag:
    """What a page's elements of one name have in common."""

    cdef str name, target
    cdef bint is_block, is_shown
    # Whether each attribute that was met with it has a say in its look.
    cdef dict styles

    def __init__(self, str name):
        self.name, self.target, self.styles = name, TARGETS.get(name), {}
        self.is_block, self.is_shown = name in BLOCKS, name not in NEVER_SHOWN


cdef str own_style(dict attributes, str from_sheet):
    """All the CSS that an element has, weakest first."""
    cdef str declarations = ""
    if colour := attributes.get("color") or attributes.get("text"):
        declarations += f"color:{colour};"
    if background := attributes.get("background") or attributes.get("bgcolor"):
        declarations += f"background:{background};"
    if "hidden" in attributes:
        declarations += "display:none;"
    return f"{declarations}{from_sheet}{attributes.get('style') or ''}"


def walk(node, dict sheet not None):
    """The visible text under a node, its markup, its links, and the tricks that it plays."""
    cdef list pieces = [""], markup = [], links = [], open_elements = []
    cdef dict tags = {}, tricks = {}, attributes
    # Pages repeat a few elements many times. An entry holds on to the look whose id is in its key.
    cdef dict rules = {}
    cdef Tag tag
    cdef str text, declarations
    cdef Py_ssize_t first_piece
    cdef bint is_hidden = False, was_hidden, is_block, is_styled
    look = Look()
    while node is not None or open_elements:
        if node is None:
            node, look, is_hidden, is_block, target, first_piece = <tuple>open_elements.pop()
            if target:
                text = "".join(pieces[first_piece:first_piece + 20])
                links.append((target, text.strip()))
            if is_block:
                pieces.append("\n")
        elif (text := node.text_content) is not None:
            if not is_hidden:
                pieces.append(text)
            elif text.strip():
                tricks["hidden-text"] = None
        elif (tag := tags.get(number := node.tag_id)) is None and node.is_comment_node:
            after = node.next
            if ends_in_letter(pieces[len(pieces) - 1]) and after and (after.text_content or "")[:1].isalpha():
                tricks["comment-in-word"] = None
        else:
            if tag is None:
                tags[number] = tag = Tag(node.tag or "")
                markup.append(tag.name)
            attributes, is_styled = node.attributes, False
            for attribute in attributes:
                if (styles := tag.styles.get(attribute)) is None:
                    tag.styles[attribute] = styles = attribute in STYLING
                    markup.append(f"{tag.name}.{attribute}")
                is_styled |= styles is True
            if tag.is_shown:
                own_look, declarations = look, ""
                if sheet:
                    key = (<size_t><void*>look, tag.name, attributes.get("class"), attributes.get("id"))
                    if key not in rules:
                        if len(rules) > MOST_REMEMBERED:
                            rules.clear()
                        rules[key] = (*rules_for(*key[1:], look, sheet), look)
                    own_look, declarations, _ = <tuple>rules[key]
                if is_styled:
                    declarations = own_style(attributes, declarations)
                if declarations:
                    own_look = restyle(own_look, declarations[max(0, len(declarations) - LONGEST_STYLE):])
                was_hidden, is_block = is_hidden, tag.is_block
                target = attributes.get(tag.target) if tag.target else None
                if own_look is not look:
                    is_hidden = own_look.is_hidden
                if is_hidden and own_look.is_removed:
                    is_block, target = False, None  # It takes no room, so it must not split a word.
                if is_block:
                    pieces.append("\n")
                open_elements.append((node, look, was_hidden, is_block, target, len(pieces)))
                node, look = node.first_child, own_look
                continue
        node = node.next
    return "".join(pieces), list(dict.fromkeys(markup)), links, list(tricks)

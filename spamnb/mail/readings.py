"""Which parts a reader is shown. Mail programs differ, so every likely choice is scored."""

from collections.abc import Iterator

from spamnb.mail.forms import HTML, PLAIN
from spamnb.mail.invisible import squeezed
from spamnb.mail.parts import Node, Tree

# A text is another reading if words that the usual one lacks are over this share of its letters.
_OWN_WORDS = 0.2

# Each part with text, and whether it is in an attachment.
_Shown = list[tuple[Node, bool]]


def readings(tree: Tree) -> list[list[Node]]:
    """First what most readers show, with attachments last; then what may be seen in its place."""
    usual = _shown(tree.root, (HTML, PLAIN))
    body = [node for node, is_attached in usual if not is_attached]
    attached = [node for node, is_attached in usual if is_attached]
    plain, rich = (
        [node for node, is_attached in _shown(tree.root, (form,)) if not is_attached]
        for form in (PLAIN, HTML)
    )
    seen = {*body, *attached, *plain, *rich}
    unseen = [node for node in tree.leaves if node not in seen]
    opened = [node for node in attached if node.form == HTML] or attached
    found = [body + attached]
    for other in (body, plain, rich, opened, unseen[:1], unseen[1:2], unseen[2:]):
        if other and other not in found:
            found.append(other)
    return found


def says_the_same(text: str, other: str) -> bool:
    """Whether they differ only as the plain and HTML forms of one text do."""
    words = set(text.split())
    others = {word for word in set(other.split()) if "://" not in word}
    # Invisible padding that both have must not outweigh the words in which they differ.
    others = set(squeezed(" ".join(["", *others])).split())
    is_whole = 2 * len(others) >= len(words)
    return is_whole and len("".join(others - words)) <= _OWN_WORDS * len("".join(others))


def _shown(node: Node, forms: tuple[str, ...], is_attached: bool = False) -> _Shown:
    """For a reader that takes the best alternative in one of these forms."""
    is_attached |= node.is_attached
    if node.form:
        return [(node, is_attached)]
    children = node.children
    if node.kind == "multipart/alternative":
        known = [child for child in children if any(_offers(child, forms))]
        children = (known or children)[:1]
    elif node.kind == "multipart/related":
        start = node.parameters.get("start", "").strip("<>")
        children = (
            [child for child in children if start and child.content_id == start] or children
        )[:1]
    return [each for child in children for each in _shown(child, forms, is_attached)]


def _offers(node: Node, forms: tuple[str, ...]) -> Iterator[bool]:
    yield node.form in forms and node.kind in ("text/plain", "text/html")
    if node.kind.startswith("multipart/"):
        for child in node.children:
            yield any(_offers(child, forms))

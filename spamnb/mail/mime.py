"""A message's bytes to what its reader sees."""

from typing import NamedTuple

from spamnb import limits
from spamnb.mail.charsets import to_text
from spamnb.mail.fields import decode_fields, first, header_and_body, raw_fields
from spamnb.mail.forms import HTML, unflowed
from spamnb.mail.invisible import squeezed, with_reversed
from spamnb.mail.message import Link, Message
from spamnb.mail.parts import Node, Tree
from spamnb.mail.readings import readings, says_the_same

# Each is tokenized and scored.
_MOST_OTHER_TEXTS = 12
_SUBJECT_OF_A_TEXT = limits.HEADER_CHARACTERS - len("subject:")


class _Text(NamedTuple):
    """What one part shows."""

    # The usual reading first.
    readings: list[str]
    markup: list[str]
    links: list[Link]
    tricks: list[str]


def parse(raw: bytes, is_text: bool = False) -> Message:
    """Read a message or a plain text. Past a limit, this reads what it cheaply can, and says so."""
    overruns = {}
    if len(raw) > limits.MESSAGE_BYTES:
        overruns["size"] = f"more than {limits.MESSAGE_BYTES >> 20} MB"
        raw = raw[: limits.MESSAGE_BYTES]
    head, body = (b"", raw) if is_text else header_and_body(raw)
    return _mail(head, body, overruns) if head else _plain_text(body, overruns)


def _plain_text(data: bytes, overruns: dict[str, str]) -> Message:
    text = to_text(limits.byte_ends(data, limits.PART_CHARACTERS))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    subject = ""
    if text[:8].lower() == "subject:":
        subject, _, text = text[8:].partition("\n")
        subject = _unpadded(subject)
        # The rest of a line that is too long for a subject is text.
        subject, rest = subject[:_SUBJECT_OF_A_TEXT], subject[_SUBJECT_OF_A_TEXT:]
        text = f"{rest}\n{text}" if rest else text
    text, *others = (_joined([each]) for each in with_reversed([text]))
    return Message({}, subject.strip(), text, 0, [], [], [], [], (*others,), (*overruns.items(),))


def _mail(head: bytes, body: bytes, overruns: dict[str, str]) -> Message:
    if len(head) > limits.HEADER_LINES and head.count(b"\n") > limits.HEADER_LINES:
        overruns["header"] = f"more than {limits.HEADER_LINES:,} header lines"
    fields = raw_fields(head)[0]
    tree = Tree(fields, body, opens_files=True)
    decode_fields(fields, head)
    if subjects := fields.get("subject"):
        subjects[0] = _unpadded(subjects[0])[: limits.HEADER_CHARACTERS]
    overruns |= tree.overruns
    usual, *others = readings(tree) if tree.root.children else [tree.leaves]
    texts = _texts([*dict.fromkeys(usual + tree.leaves)], overruns)

    shown = [texts[node] for node in usual]
    text, *other_texts = _whole_texts(shown)
    for other in others:
        unusual = [texts[node] for node in other]
        # `Message.links` has only the usual reading's, so add this reading's to its text.
        targets = [target for each in unusual for target, _ in each.links[: limits.PARTS]]
        for whole in _whole_texts(unusual):
            if not says_the_same(text, whole):
                other_texts.append(_joined([whole, " ".join(targets)]).strip())
    return Message(
        fields,
        first(fields, "subject").strip(),
        text,
        sum(len(texts[node].readings[0]) for node in usual if node.form == HTML),
        [name for each in shown for name in each.markup],
        [link for each in shown for link in each.links],
        tree.parts,
        [*tree.tricks, *(trick for each in shown for trick in each.tricks)],
        tuple(dict.fromkeys(filter(None, other_texts)))[:_MOST_OTHER_TEXTS],
        tuple(overruns.items()),
    )


def _unpadded(subject: str) -> str:
    """Without what is blank or invisible, if that might push its words past the limit."""
    if len(subject) <= _SUBJECT_OF_A_TEXT:
        return subject
    return squeezed(subject[: limits.PART_CHARACTERS])


def _texts(leaves: list[Node], overruns: dict[str, str]) -> dict[Node, _Text]:
    """The parts share one limit on HTML tags, and earlier ones are served first."""
    share = limits.share([len(node.content) for node in leaves], limits.PART_CHARACTERS)
    texts, tags = {}, 0
    for node in leaves:
        content = limits.byte_ends(node.content, share)
        text = to_text(content, node.charset)
        if node.form != HTML:
            texts[node] = _Text(
                with_reversed([unflowed(text, node.parameters).strip()]), [], [], []
            )
            continue
        from spamnb.mail.html.page import render  # Slow to import, and much mail has no HTML.

        page = render(text, tags)
        tags = page.tags
        overruns.update(page.overruns)
        if len(node.content) > share:
            overruns["html-size"] = f"more than {limits.PART_CHARACTERS:,} bytes of text and HTML"
        versions = with_reversed([each.strip() for each in (page.text, *page.other_texts)])
        texts[node] = _Text(versions, page.markup, page.links, page.tricks)
    return texts


def _whole_texts(parts: list[_Text]) -> list[str]:
    """The parts together: in their usual readings, then in their second ones, and so on."""
    if len(parts) == 1:
        return [_joined([text]) for text in parts[0].readings]
    return [
        _joined([each.readings[place if place < len(each.readings) else 0] for each in parts])
        for place in range(max((len(each.readings) for each in parts), default=1))
    ]


def _joined(texts: list[str]) -> str:
    """Past the limit, each text gets a share, taken from its start and its end."""
    if sum(map(len, texts)) > limits.TEXT_CHARACTERS:
        # Drop padding and repeats first, or a sender could use them to push words past the limit.
        texts = [squeezed(text) for text in dict.fromkeys(texts)]
        share = limits.share([*map(len, texts)], limits.TEXT_CHARACTERS)
        texts = [limits.ends(text, share) for text in texts]
    return "\n\n".join(filter(None, texts))

"""The syntax of CSS: its tokens and its nested blocks, whatever they mean."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from spamnb.mail.html.memory import remembered

_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?+"
_INERT = r"""[^\\"'()\[\]{};*\n\r\f]"""
_STRING = f"""\"(?:{_INERT}++|;)*+"|'(?:{_INERT}++|;)*+'"""
_FLAT = rf"{_INERT}++|{_STRING}|(?<!/)\*|\n"
_INSIDE = rf"(?:{_FLAT}|\((?:{_FLAT})*+\)|\[(?:{_FLAT})*+\])*+"
# CSS with no escape, and with no punctuation of its own in brackets, nor in a string but ";".
_SIMPLE = rf"""(?:[^\\"'()\[\]/]++|{_COMMENT}|/|{_STRING}|\({_INSIDE}\)|\[{_INSIDE}\])*+"""
_ADDING_TEXT = r"(?i)[;{}]\s*+(?:content|quotes|list-style(?:-type)?|--[^:;{}]*+)\s*+:([^;{}]*+)"
# An ASCII character that is not to be taken for syntax is moved this far, to the private use area.
_QUOTED = 0xF000
_BRACKETS = {"() block": "()", "[] block": "[]", "{} block": "{}", "function": "()"}
SPACES = " \t\n\r\f"
# A value or a piece of a selector that is this long is not read, and so may mean anything.
TOO_LONG = 300
_DEEPEST = 20

# Called before work is done, with its size in characters of plain CSS. Raises if it is too much.
Spend = Callable[[int], None]


def plain(css: str, spend: Spend) -> str:
    """Without comments and escapes, and with every brace and semicolon meaning what it says.

    The tokenizer is slow to import and to run, and most CSS is plain already.
    """
    spend(len(css))
    if not _is_simple(css):
        spend(3 * len(css))
    return _cleaned(css)


@remembered
def _is_simple(css: str) -> bool:
    return not any(map(css.__contains__, "\\\"'()[]")) or bool(re.fullmatch(_SIMPLE, css))


@remembered
def _cleaned(css: str) -> str:
    if not _is_simple(css):
        css = tokenized(css)
    elif ";" in css and ('"' in css or "'" in css):
        css = re.sub(f"{_COMMENT}|{_STRING}", _with_quoted_semicolons, css)
    # A comment between two letters does not join them.
    return re.sub(f"{_COMMENT}(?:{_COMMENT})*+", _in_place_of_comment, css) if "/*" in css else css


def _with_quoted_semicolons(piece: re.Match[str]) -> str:
    return piece[0].replace(";", chr(_QUOTED + ord(";")))


def _in_place_of_comment(comment: re.Match[str]) -> str:
    around = comment.string[comment.start() - 1] + comment.string[comment.end() : comment.end() + 1]
    return "?" if comment.start() and re.fullmatch(r"[\w-]{2}", around) else ""


def tokenized(css: str) -> str:
    """The tokens, written out again. Comments are left, empty."""
    from tinycss2 import parse_component_value_list

    # The tokenizer converts numbers, and Python refuses one of thousands of digits.
    css = re.sub(f"[0-9]{{{TOO_LONG},}}", "9" * TOO_LONG, css)
    pieces = []
    # The rest of each open block, what closes it, and whether it lies within round brackets.
    stack = [(iter(parse_component_value_list(css)), "", False)]
    while stack:
        tokens, closer, is_inside = stack[-1]
        if (token := next(tokens, None)) is None:
            pieces.append(closer)
            stack.pop()
        elif token.type in _BRACKETS:
            brackets = _BRACKETS[token.type]
            opener, closer = tuple("()" if is_inside and brackets == "{}" else brackets)
            pieces.append(_name(getattr(token, "name", "")) + opener)
            content = getattr(token, "arguments", None) or getattr(token, "content", [])
            stack.append((iter(content), closer, opener != "{"))
        else:
            piece = _written(token.type, getattr(token, "value", ""), token)
            pieces.append("?" if is_inside and piece == ";" else piece)
    # An escape can spell half a character.
    return "".join(pieces).encode(errors="replace").decode()


def _written(kind: str, value: str, token: object) -> str:
    if kind in ("ident", "at-keyword"):
        return "@" * (kind == "at-keyword") + _name(value)
    if kind in ("number", "percentage", "dimension"):
        unit = "%" if kind == "percentage" else _name(getattr(token, "unit", ""))
        return getattr(token, "representation", "") + unit
    if kind in ("hash", "string"):
        quoted = re.sub(r"(?=[\0-\x7f])[^\w -]", _quote, value)
        return f'"{quoted}"' if kind == "string" else "#" + quoted.replace(" ", "?")
    if kind in ("literal", "whitespace"):
        return value
    return {"comment": "/**/", "url": "url()"}.get(kind, "?")


def _name(name: str) -> str:
    return re.sub(r"^[-0-9](?<!-(?![0-9]))|(?=[\0-\x7f])[^\w-]", _quote, name)


def _quote(character: re.Match[str]) -> str:
    return chr(_QUOTED + ord(character[0]))


@remembered
def strings(css: str) -> list[str]:
    """The text that plain CSS may add to a page, itself or through a variable."""
    if not any(map(css.lower().__contains__, ("content", "quotes", "list-style", "--"))):
        return []
    values = re.findall(_ADDING_TEXT, ";" + css)
    found = ("".join(re.findall(r"""url\([^)]*+\)|["']([^"']*+)["']""", each)) for each in values)
    return [unquoted(text) for text in found if len(text) > 2]


def unquoted(name: str) -> str:
    """A name or a string of plain CSS as it was meant."""
    return name if name.isascii() else name.translate({_QUOTED + c: c for c in range(128)})


class Block(NamedTuple):
    """Declarations, their selectors, and the heads of the at-rules and rules around them."""

    declarations: str
    selectors: str
    within: tuple[str, ...]


def blocks(sheet: str) -> Iterator[Block]:
    """Of a sheet in plain CSS, in order."""
    heads: list[str] = []
    selectors = [""]
    pieces = re.split("([{}])", sheet)
    stray = ""
    for text, brace in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        head = ""
        if selectors[-1]:
            own, _, head = text.rpartition(";") if brace == "{" else (text, "", "")
            around = heads[-_DEEPEST:]
            if selectors[-1] in around:
                around.remove(selectors[-1])
            yield Block(own, selectors[-1], tuple(around))
        elif brace == "{":
            head = stray + re.sub(r"(?:\s++|<!--|-->|@[^;]*+;)*+", "", text, count=1)
        # A stray closing brace makes browsers drop the selector that follows.
        stray = "}" if brace == "}" and not heads else ""
        if brace == "{":
            heads.append(head := head.strip(SPACES) or "?")
            selectors.append(selectors[-1] if head[0] == "@" else head)
        elif heads:
            del heads[-1], selectors[-1]

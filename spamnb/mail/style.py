"""Enough CSS to tell whether a reader can see an element's text."""

import re
from functools import lru_cache
from typing import NamedTuple

Colour = tuple[int, int, int]
# Declarations by the selectors of an ancestor ("" for any) and of the element. Every ancestor
# that has rules is also there with "" for the element.
Sheet = dict[tuple[str, str], str]

_NAMED_COLOURS = {
    "white": "ffffff",
    "snow": "fffafa",
    "ivory": "fffff0",
    "whitesmoke": "f5f5f5",
    "black": "000000",
    "red": "ff0000",
    "blue": "0000ff",
    "yellow": "ffff00",
}
# The sum of the differences in red, green and blue below which two colours look the same.
_LEAST_CONTRAST = 32
_MOST_SCOPES = 8
_TRANSPARENT = r"transparent|rgba\(.*,\s*0\.?0*\)"
_OFFSETS = ("left", "top", "text-indent", "margin-left")
_SIZES = ("height", "max-height", "width", "max-width")


class Look(NamedTuple):
    """What an element passes on to its children. A colour is None when we cannot tell it."""

    colour: Colour | None = (0, 0, 0)
    background: Colour | None = (255, 255, 255)
    is_tiny: bool = False
    is_transparent: bool = False
    is_invisible: bool = False
    # Unlike the others, no descendant can undo this.
    is_removed: bool = False
    is_hidden: bool = False
    # The selectors that its ancestors match, where the style sheet has rules under them.
    scopes: tuple[str, ...] = ("",)


def style_sheet(css: str) -> Sheet:
    """The rules that hold on every screen. A selector is cut down to its last two steps."""
    rules: dict[tuple[str, str], list[str]] = {}
    css = re.sub(r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->", "", css.lower())
    for block in re.sub(r"@[^{;@]*+(?:;|\{(?:[^{}]++|\{[^{}]*+\})*+\}?)", "", css).split("}"):
        selectors, _, declarations = block.partition("{")
        for selector in selectors.split(",")[:50]:
            *_, ancestor, own = ["", "", *selector.replace(">", " ").split()]
            rules.setdefault((ancestor, own), []).append(declarations[:500])
            rules.setdefault((ancestor, ""), [])
    return {key: ";".join(found[-4:]) for key, found in rules.items()}


def rules_for(
    tag: str, classes: str | None, name: str | None, inherited: Look, sheet: Sheet
) -> tuple[Look, str]:
    """The look with the scopes that an element opens, and the sheet's declarations for it."""
    names = [f".{each}" for each in (classes or "").lower().split()[:10]]
    if name is not None:
        names.append(f"#{name}".lower())
    declarations, scopes = "", inherited.scopes
    for selector in [tag, *(prefix + each for each in names for prefix in ("", tag))]:
        for scope in scopes:
            if (scope, selector) in sheet:
                declarations += f"{sheet[scope, selector]};"
        if (selector, "") in sheet and selector not in scopes and len(scopes) < _MOST_SCOPES:
            inherited = inherited._replace(scopes=(*inherited.scopes, selector))
    return inherited, declarations


@lru_cache(maxsize=1024)
def restyle(inherited: Look, declarations: str) -> Look:
    """The look of an element with these declarations."""
    colour, background, is_tiny, is_transparent, is_invisible, is_removed, _, scopes = inherited
    style = _style(declarations)
    if (value := style.get("color", "inherit")) not in ("", "inherit"):
        colour = _colour(value)
        is_transparent = not colour and bool(re.fullmatch(_TRANSPARENT, value))
    for name in ("background", "background-color", "background-image"):
        if name in style and style[name] not in ("", "none", "transparent", "inherit"):
            background = _colour(style[name])
    if size := style.get("font-size") or style.get("font"):
        if size.endswith(("em", "%")) and not size.endswith("rem"):
            is_tiny |= _number(size) <= (15 if size.endswith("%") else 0.15)
        else:
            is_tiny = _number(size) <= (0.15 if size.endswith("rem") else 2)
    if "visibility" in style:
        is_invisible = style["visibility"] in ("hidden", "collapse")
    is_removed |= _is_removed(style)

    blends_in = bool(colour and background and _contrast(colour, background) < _LEAST_CONTRAST)
    is_hidden = is_tiny or is_transparent or is_invisible or is_removed or blends_in
    return Look(
        colour, background, is_tiny, is_transparent, is_invisible, is_removed, is_hidden, scopes
    )


def _style(declarations: str) -> dict[str, str]:
    style = {}
    for declaration in declarations.lower().replace("!important", "").split(";"):
        name, _, value = declaration.partition(":")
        style[name.strip()] = value.strip()
    return style


def _contrast(one: Colour, other: Colour) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1]) + abs(one[2] - other[2])


def _is_removed(style: dict[str, str]) -> bool:
    is_clipped = style.get("overflow") == "hidden"
    return (
        style.get("display") == "none"
        or _number(style.get("opacity", "1")) < 0.05
        or any(_number(style[name]) <= -500 for name in _OFFSETS if name in style)
        or (is_clipped and any(_number(style[name]) <= 1 for name in _SIZES if name in style))
    )


@lru_cache(maxsize=256)
def _number(value: str) -> float:
    number = re.match(r"-?(?:\d+\.?\d*|\.\d+)", value)
    return float(number[0]) if number else float("inf")


@lru_cache(maxsize=256)
def _colour(value: str) -> Colour | None:
    if rgb := re.fullmatch(r"rgba?\(\s*(\d{1,3})[ ,]+(\d{1,3})[ ,]+(\d{1,3})(?:, *1)?\s*\)", value):
        return int(rgb[1]), int(rgb[2]), int(rgb[3])
    digits = _NAMED_COLOURS.get(value, value.removeprefix("#"))
    if len(digits) == 3:
        digits = "".join(digit * 2 for digit in digits)
    if not re.fullmatch("[0-9a-f]{6}", digits):
        return None
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue

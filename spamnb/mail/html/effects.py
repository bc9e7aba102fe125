"""What a CSS declaration does to whether text can be seen, and how sure we are of that."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from spamnb.mail.html.css import SPACES, TOO_LONG

# Whether an effect holds in every mail program, in most, or perhaps in some.
SURE, LIKELY, MAYBE = range(3)
INHERIT, TRANSPARENT = "inherit", "transparent"
USUAL_PIXELS, TINY_PIXELS = 16.0, 2.0

_NAMED_COLOURS = {
    "white": "#fff",
    "snow": "#fffafa",
    "ivory": "#fffff0",
    "whitesmoke": "#f5f5f5",
    "black": "#000",
    "red": "#f00",
    "blue": "#00f",
    "yellow": "#ff0",
}
_PIXELS = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 38, "mm": 3.8, "em": 16, "%": 0.16}
_DISPLAYS = ("block", "inline", "inline-block", "flex", "grid", "table", "table-cell", "table-row")
_OFFSETS = ("left", "top", "right", "text-indent", "margin-left", "margin-top")
SIDES = ("height", "max-height", "width", "max-width")
_SHRINKING = ("transform", "scale", "zoom", "clip", "clip-path", "filter")
_VANISHING = r"(?:^|scale[xy]?\(|opacity\(|rect\(|circle\()0(?![.\d])|inset\((?:50|100)%|-\d{4}"
_SWITCHES = ("display", "visibility", "opacity")
_RESETS = ("all", "animation", "animation-name")
# With any of these an element is gone, with all that is in it. A side needs "overflow" too.
REMOVING = ("display", "opacity", "vanished", *_OFFSETS)
ASPECTS = (
    *REMOVING,
    *SIDES,
    *("overflow", "visibility", "colour", "background", "image", "size", "boxless", "reversed"),
)
_READ = {
    *(_OFFSETS + SIDES + _SHRINKING + _SWITCHES + _RESETS),
    *("color", "background", "background-color", "background-image", "font", "font-size"),
    *("overflow", "unicode-bidi"),
}


class Effect(NamedTuple):
    aspect: str
    # A colour, None for one that we cannot tell, a size as (share of the parent's, pixels), or
    # whether the aspect holds. Or else INHERIT.
    value: Any
    # None for a colour, which hides only on another.
    hides: bool | None
    certainty: int = SURE


_SHOWING = (
    *(Effect(aspect, False, False, MAYBE) for aspect in _SWITCHES),
    Effect("size", (0, USUAL_PIXELS), False, MAYBE),
    Effect("colour", None, None, MAYBE),
)


def effects(declaration: str) -> list[tuple[Effect, bool]]:
    """Those of one declaration in plain CSS, each with whether it is important."""
    name, _, value = declaration.lower().partition(":")
    name = name.strip(SPACES)
    bare = name.removeprefix("-webkit-")
    if bare not in _READ:
        return []
    rest, mark, flag = value.rpartition("!")
    is_important = bool(mark) and flag.strip(SPACES) == "important"
    if not (value := (rest if is_important else value).strip(SPACES)):
        return []
    # An animation overrides even the element's own style.
    is_strong = is_important or bare.startswith("animation")
    return [
        (effect if bare == name else effect._replace(certainty=MAYBE), is_strong)
        for effect in _effects_of(bare, value if len(value) < TOO_LONG else "?()")
    ]


def _effects_of(name: str, value: str) -> Iterator[Effect]:
    if name == "color":
        yield _colour("colour", value)
    elif name.startswith("background"):
        if name != "background-image":
            yield _colour("background", INHERIT if value in ("none", TRANSPARENT) else value)
        if name != "background-color":
            has_image = "(" in value and not value.startswith("rgb(")
            yield Effect("image", has_image, not has_image, LIKELY)
    elif name in ("font", "font-size"):
        yield from _size(name, value)
    elif name in _SWITCHES:
        yield from _switch(name, value)
    elif name in _RESETS and value != "none":
        yield from _SHOWING
    elif name in _SHRINKING and re.search(_VANISHING, value):
        yield Effect("vanished", True, True, MAYBE)
    elif name in _OFFSETS or name in SIDES:
        number, unit = _quantity(value)
        hides = number * _PIXELS.get(unit, 1) <= (-500 if name in _OFFSETS else 1)
        # Only layout could tell for sure, and we do not lay pages out.
        yield Effect(name, hides, hides, LIKELY)
    elif name == "overflow":
        yield Effect(name, value == "hidden", value == "hidden", LIKELY)
    elif name == "unicode-bidi":
        yield Effect("reversed", "override" in value or "(" in value, False)


def _switch(name: str, value: str) -> Iterator[Effect]:
    hides = None
    if name == "display":
        hides = True if value == "none" else False if value in _DISPLAYS else None
    elif name == "visibility":
        hides = {"hidden": True, "collapse": True, "visible": False}.get(value)
    elif (quantity := _quantity(value))[1] in ("", "%"):
        hides = quantity[0] < (5 if quantity[1] else 0.05)
    # Readers skip a value that they do not know, but they know more than we do.
    yield Effect(name, bool(hides), bool(hides), MAYBE if hides is None else SURE)
    if "(" in value:
        yield Effect(name, True, True, MAYBE)
    if name == "display" and (value in ("contents", INHERIT) or "(" in value):
        yield Effect("boxless", True, False, MAYBE)


def _size(name: str, value: str) -> Iterator[Effect]:
    is_computed = "(" in value
    if name == "font" and (size := re.search(r"(?<![^ ])(?:[\d.]+[a-z%]+|0)(?=[ /]|$)", value)):
        value = size[0]
    number, unit = _quantity(value)
    if unit == "?" or number < 0:
        is_keyword = value.lstrip("x-") in ("small", "medium", "large")
        yield Effect("size", (0, USUAL_PIXELS), False, SURE if is_keyword else MAYBE)
        if is_computed:
            yield Effect("size", (0, 0), True, MAYBE)
        return
    pixels = number * _PIXELS.get(unit, USUAL_PIXELS if unit else 1)
    is_sure = name == "font-size" and (unit in _PIXELS or (number, unit) == (0, ""))
    measure = (pixels / USUAL_PIXELS, 0) if unit in ("em", "%") else (0, pixels)
    yield Effect("size", measure, pixels <= TINY_PIXELS, SURE if is_sure else LIKELY)


def _quantity(value: str) -> tuple[float, str]:
    """The number and its unit, which is "?" if the value is something else."""
    found = re.fullmatch(r"([+-]?(?:[0-9]*+\.)?[0-9]++(?:e[+-]?[0-9]++)?)([a-z%]*)", value)
    return (float(found[1]), found[2]) if found else (float("inf"), "?")


def _colour(aspect: str, value: str) -> Effect:
    if value in (INHERIT, TRANSPARENT):
        return Effect(aspect, value, None)
    value = _NAMED_COLOURS.get(value, value)
    if value.startswith("rgb"):
        numbers = (
            r"rgba?\( *([0-9]{1,3})([ ,]) *([0-9]{1,3}) *?\2 *([0-9]{1,3}) *(?:, *([.01]+))? *\)"
        )
        if (rgb := re.fullmatch(numbers, value)) and rgb[5] in (None, "1"):
            return Effect(aspect, (int(rgb[1]), int(rgb[3]), int(rgb[4])), None)
        if rgb and rgb[5] in ("0", "0.0") and aspect == "colour":
            return Effect(aspect, TRANSPARENT, None)
    digits = value.removeprefix("#")
    if len(digits) not in (3, 6) or digits.strip("0123456789abcdef"):
        return Effect(aspect, None, None)
    red, green, blue = bytes.fromhex(digits if len(digits) == 6 else "".join(c * 2 for c in digits))
    return Effect(aspect, (red, green, blue), None, SURE if value != digits else LIKELY)

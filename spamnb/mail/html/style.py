"""Whether an element's text can be seen, on each of the screens that a page may be read on."""

from functools import lru_cache
from typing import Any, NamedTuple

from spamnb.mail.html import effects
from spamnb.mail.html.effects import Colour

# The sum of the differences in red, green and blue below which two colours look the same.
_LEAST_CONTRAST = 32


class Screen:
    def __init__(self, width: int | None, doubts_hide: bool | None, hides_faint: bool = True):
        # For media queries; None for a reader that may take them either way.
        self.width = width
        # Of declarations that may or may not apply: True takes those that hide, False those that
        # show, and None neither.
        self.doubts_hide = doubts_hide
        # Whether small print, and text in the colour of its background, are hidden.
        self.hides_faint = hides_faint


USUAL = Screen(1024, None)
WARY = (Screen(1024, True), Screen(375, True))
# It hides only what every reader hides. The second is for a page whose effects, such as shadows and
# zoom, may make faint text readable.
GENEROUS, MOST_GENEROUS = Screen(None, False), Screen(None, False, hides_faint=False)


class Look(NamedTuple):
    """What an element passes on to its children. A colour is None when we cannot tell it."""

    colour: Colour | str | None = (0, 0, 0)
    background: Colour | None = (255, 255, 255)
    pixels: float = effects.USUAL_PIXELS
    is_invisible: bool = False
    # Unlike the others, no descendant can undo this.
    is_removed: bool = False
    is_hidden: bool = False
    # Whether its text may be shown from right to left.
    is_reversed: bool = False


@lru_cache(maxsize=4096)
def restyle(inherited: Look, cascade: tuple[tuple[str, bool], ...], screen: Screen) -> Look:
    """The look of an element, given its declarations, weakest first, and which surely apply."""
    aspects: dict[str, Any] = {}
    important: dict[str, Any] = {}
    firm = effects.SURE if screen.doubts_hide is False else effects.LIKELY
    for declarations, applies in cascade:
        for (aspect, value, hides, certainty), is_important in effects.effects(declarations):
            if not applies or certainty > firm:
                if screen.doubts_hide is None or hides not in (None, screen.doubts_hide):
                    continue
                if hides is None and not screen.doubts_hide:
                    value = None
            (important if is_important else aspects)[aspect] = value
    if not (aspects or important):
        return inherited
    aspects |= important
    if effects.INHERIT in aspects.values():
        aspects = {name: value for name, value in aspects.items() if value != effects.INHERIT}
    if aspects.get("boxless"):
        # With display:contents, there is no box to fade or to paint.
        aspects |= {"opacity": False, "background": None}

    is_invisible = aspects.get("visibility", inherited.is_invisible)
    colour = aspects.get("colour", inherited.colour)
    is_unknown = aspects.get("image") or is_invisible
    background = None if is_unknown else aspects.get("background", inherited.background)
    share, pixels = aspects.get("size", (1, 0))
    pixels += share * inherited.pixels
    is_removed = inherited.is_removed or effects.is_out_of_sight(aspects)
    is_faint = pixels <= effects.TINY_PIXELS or _blends_in(colour, background)
    is_hidden = is_removed or is_invisible or pixels == 0 or (is_faint and screen.hides_faint)
    is_reversed = aspects.get("reversed", inherited.is_reversed)
    return Look(colour, background, pixels, is_invisible, is_removed, is_hidden, is_reversed)


def _blends_in(colour: Colour | str | None, background: Colour | None) -> bool:
    if isinstance(colour, str) or colour is None or background is None:
        return colour == effects.TRANSPARENT
    (red, green, blue), (back_red, back_green, back_blue) = colour, background
    return abs(red - back_red) + abs(green - back_green) + abs(blue - back_blue) < _LEAST_CONTRAST

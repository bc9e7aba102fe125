# Whether an element's text can be seen, on each of the screens that a page may be read on.

cdef enum:
    # A colour is ten bits each of red, green and blue, or one of these.
    UNKNOWN_COLOUR = -1
    TRANSPARENT = -2
    INHERITED = -3
    # The sum of the differences in red, green and blue below which two colours look the same.
    LEAST_CONTRAST = 32

# Of declarations that may or may not apply, a screen takes those that show, that hide, or neither.
cdef enum Leaning:
    SHOWS, HIDES, NEITHER

cdef dict NO_COLOURS = {None: UNKNOWN_COLOUR, effects.TRANSPARENT: TRANSPARENT, effects.INHERIT: INHERITED}
cdef dict LEANINGS = {False: SHOWS, True: HIDES, None: NEITHER}
cdef int SURE = effects.SURE, LIKELY = effects.LIKELY, MAYBE = effects.MAYBE
cdef double TINY_PIXELS = effects.TINY_PIXELS


cdef unsigned int bits(aspects):
    return sum([1 << effects.ASPECTS.index(name) for name in aspects])


cdef unsigned int COLOUR = bits(["colour"]), BACKGROUND = bits(["background"]), SIZE = bits(["size"])
cdef unsigned int IMAGE = bits(["image"]), BOXLESS = bits(["boxless"]), REVERSED = bits(["reversed"])
cdef unsigned int DISPLAY = bits(["display"]), VISIBILITY = bits(["visibility"]), OPACITY = bits(["opacity"])
cdef unsigned int OVERFLOW = bits(["overflow"]), SIDES = bits(effects.SIDES), REMOVING = bits(effects.REMOVING)


@cython.final
cdef class Screen:
    # For media queries; 0 for a reader that may take them either way.
    cdef int width
    cdef Leaning leaning
    # Whether small print, and text in the colour of its background, are hidden.
    cdef bint hides_faint

    def __init__(self, int width, Leaning leaning, bint hides_faint=True):
        self.width, self.leaning, self.hides_faint = width, leaning, hides_faint


cdef Screen USUAL = Screen(1024, NEITHER)
WARY = (Screen(1024, HIDES), Screen(375, HIDES))
# It hides only what every reader hides. The second is for a page whose effects, such as shadows and
# zoom, may make faint text readable.
GENEROUS, MOST_GENEROUS = Screen(0, SHOWS), Screen(0, SHOWS, hides_faint=False)


# What an element passes on to its children.
cdef struct Look:
    int colour, background
    double pixels
    # No descendant can undo a removal. Reversed text may be shown from right to left.
    bint is_invisible, is_removed, is_hidden, is_reversed

cdef Look ROOT = Look(0, 255 << 20 | 255 << 10 | 255, effects.USUAL_PIXELS, False, False, False, False)

# What an element's own CSS sets.
cdef struct Aspects:
    # A bit for each aspect that is set, that is set with `!important`, and that is set to hold.
    unsigned int given, important, holding
    int colour, background
    # The size of its text, as a share of its parent's and in pixels.
    double share, pixels


@cython.final
@cython.no_gc
cdef class Setting:
    """An `Effect` in numbers."""

    cdef unsigned int aspect
    cdef bint holds, is_important
    cdef int colour, certainty
    cdef double share, pixels
    cdef Leaning leaning

    def __init__(self, effect, bint is_important):
        aspect, value, hides, self.certainty = effect
        self.aspect, self.leaning, self.is_important = bits([aspect]), LEANINGS[hides], is_important
        if self.aspect == SIZE:
            self.share, self.pixels = value
        elif not self.aspect & (COLOUR | BACKGROUND):
            self.holds = value
        elif value in NO_COLOURS:
            self.colour = NO_COLOURS[value]
        else:
            self.colour = value[0] << 20 | value[1] << 10 | value[2]


@remembered
def settings_of_one(str declaration):
    return [Setting(*pair) for pair in effects.effects(declaration)]


@remembered
def settings_of(str declarations):
    """Of declarations in plain CSS."""
    return [setting for each in declarations.split(";") for setting in <list>settings_of_one(each)]


cdef bint may_display(list settings):
    """Whether they may undo display:none."""
    return any([(<Setting>it).aspect == DISPLAY and (<Setting>it).leaning == SHOWS for it in settings])


cdef bint may_hide_when_wary(list settings, bint may_not_apply):
    cdef Setting setting
    for setting in settings:
        if setting.leaning != SHOWS and (may_not_apply or setting.certainty == MAYBE):
            return True
    return False


cdef int apply(Aspects* own, list settings, bint surely_apply, Screen screen) except -1:
    """Each call overrides the earlier ones."""
    cdef Setting setting
    cdef int colour
    for setting in settings:
        colour = setting.colour
        if not surely_apply or setting.certainty > (SURE if screen.leaning == SHOWS else LIKELY):
            if screen.leaning == NEITHER or (setting.leaning != NEITHER and setting.leaning != screen.leaning):
                continue
            colour = UNKNOWN_COLOUR if screen.leaning == SHOWS else colour
        if setting.is_important:
            own.important |= setting.aspect
        elif own.important & setting.aspect:
            continue
        own.given |= setting.aspect
        own.holding = own.holding | setting.aspect if setting.holds else own.holding & ~setting.aspect
        if setting.aspect == COLOUR:
            own.colour = colour
        elif setting.aspect == BACKGROUND:
            own.background = colour
        elif setting.aspect == SIZE:
            own.share, own.pixels = setting.share, setting.pixels
    return 0


cdef Look restyled(Look look, Aspects own, Screen screen) noexcept:
    """An element's look, from its parent's."""
    if own.holding & BOXLESS:
        # With display:contents, there is no box to fade or to paint.
        own.holding, own.background = own.holding & ~OPACITY, UNKNOWN_COLOUR
    if own.given & VISIBILITY:
        look.is_invisible = own.holding & VISIBILITY != 0
    if own.given & REVERSED:
        look.is_reversed = own.holding & REVERSED != 0
    if own.colour != INHERITED:
        look.colour = own.colour
    if own.holding & IMAGE or look.is_invisible:
        look.background = UNKNOWN_COLOUR
    elif own.background != INHERITED:
        look.background = own.background
    look.pixels = own.pixels + own.share * look.pixels
    if own.holding & REMOVING or (own.holding & OVERFLOW and own.holding & SIDES):
        look.is_removed = True
    cdef bint is_faint = look.pixels <= TINY_PIXELS or blends_in(look.colour, look.background)
    look.is_hidden = look.is_removed or look.is_invisible or look.pixels == 0 or (is_faint and screen.hides_faint)
    return look


cdef bint blends_in(int colour, int background) noexcept:
    cdef int shift, contrast = 0
    if colour < 0 or background < 0:
        return colour == TRANSPARENT
    for shift in range(0, 30, 10):
        contrast += abs((colour >> shift & 1023) - (background >> shift & 1023))
    return contrast < LEAST_CONTRAST

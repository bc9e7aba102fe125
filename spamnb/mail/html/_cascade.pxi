# A page's style sheets: which of their rules select an element, and in what order.

# Stands in for a linked or imported sheet, which may show any element.
UNKNOWN_SHEET = "@unknown{*{all:initial!important;position:fixed}}"

cdef enum:
    # A longer value of an attribute is not searched, and may pass any test.
    LONGEST_TESTED = 500


@cython.final
cdef class Rule:
    """Declarations under one selector."""

    cdef list settings
    cdef tuple within
    cdef readonly tuple rank
    cdef Py_ssize_t length
    cdef bint is_exact, is_likely
    # What `applies` last said of the conditions, and for which width.
    cdef object answer
    cdef int width

    def __init__(self, selector, block, list settings, Py_ssize_t order):
        _, specificity, self.is_exact, self.is_likely = selector
        declarations, _, self.within = block
        self.settings, self.length = settings, len(declarations)
        # Layers and nesting have an order of their own.
        is_ordered = all([head[:6].lower() == "@media" for head in self.within])
        self.rank = (specificity if is_ordered else selectors.UNKNOWN_SPECIFICITY, order)

    cdef applies(self, Screen screen):
        """To an element that it selects. None if we cannot be sure."""
        if self.is_exact and not self.within:
            return True
        if not screen.width:
            return None
        if screen.width != self.width:
            answers = [selectors.holds(head, screen.width) for head in self.within]
            self.width = screen.width
            self.answer = False if False in answers else None if None in answers else True
        if self.answer is False or not self.is_likely:
            return False
        return self.answer if self.is_exact else None

    cdef bint may_display(self) except -1:
        """Whether it may show an element that readers do not show by default."""
        return self.is_likely and "@unknown" not in self.within and may_display(self.settings)

    cdef bint may_hide_more(self) except -1:
        """On another screen than the usual one."""
        is_unsure = not self.applies(USUAL) and any([self.applies(each) is not False for each in WARY])
        return may_hide_when_wary(self.settings, is_unsure)


@cython.final
cdef class Stage:
    """A step of a rule's selector. It is pending once an ancestor has matched the one before."""

    cdef Rule rule
    cdef list names, lower_names, tests
    cdef bint is_first, is_child
    cdef Stage following

    cdef bint matches(self, set lower_names, dict attributes) except -1:
        for name, piece in self.tests:
            if name not in attributes:
                return False
            value = attributes[name] or ""
            if len(value) <= LONGEST_TESTED and piece not in value.lower():
                return False
        return lower_names.issuperset(self.lower_names)


@cython.final
cdef class Sheet:
    """Matches from the root down, so that no selector makes it go over an element twice."""

    # In plain CSS.
    cdef readonly list texts
    # By one name that the element must have.
    cdef dict stages
    # The attributes that selectors test, beside the class and the id; and those whose values a rule
    # may add to the page.
    cdef set attributes, shown_attributes
    cdef Py_ssize_t rules
    cdef object spend

    def __init__(self, list sheets, spend):
        """Each sheet comes with the conditions on it."""
        self.texts, self.stages, self.attributes, self.shown_attributes = [], {}, set(), set()
        self.spend = spend
        for text, conditions in sheets:
            self.texts.append(text := css.plain(text, spend))
            shown_attributes, blocks = read_sheet(text)
            self.shown_attributes.update(shown_attributes)
            for block, settings in blocks:
                self.add(block._replace(within=conditions + block.within) if conditions else block, settings)

    cdef add(self, block, list settings):
        cdef Stage stage, following
        cdef Rule rule
        self.spend(len(block.selectors))
        found = selectors.selectors(block.selectors)
        if block.within:
            self.spend(len(found) * (sum(map(len, block.within)) // 2))
        for selector in found:
            self.rules += 1
            rule, following = Rule(selector, block, settings, self.rules), None
            for step in reversed(<list>selector.steps):
                stage = Stage.__new__(Stage)
                stage.names, stage.lower_names, stage.tests, stage.is_child = step
                stage.rule, stage.following, following = rule, following, stage
                self.stages.setdefault(stage.lower_names[len(stage.names) - 1] if stage.names else "*", []).append(stage)
                for attribute, _ in stage.tests:
                    self.attributes.add(attribute)
            following.is_first = True

    cdef tuple select(self, str tag, dict attributes, frozenset pending):
        """The rules for an element, weakest first, and the stages pending for its children."""
        cdef set names = {"*", tag.lower()}, lower_names, after
        cdef list rules = []
        cdef str name, classes = attributes.get("class")
        cdef Stage stage
        if classes:
            names.update(["." + name for name in classes.translate(TO_SPACES).split(" ") if name])
        if identifier := attributes.get("id"):
            names.add(f"#{identifier}")
        lower_names = {name.lower() for name in names}
        if not pending and self.stages.keys().isdisjoint(lower_names):
            return (), pending
        after = {stage for stage in pending if not stage.is_child}
        cdef Py_ssize_t work = len(pending) + len(names)
        for name in lower_names:
            for stage in self.stages.get(name, ()):
                work += 1 + len(stage.names) + len(stage.tests)
                if (stage.is_first or stage in pending) and stage.matches(lower_names, attributes):
                    # Whether case matters depends on the reader's mode.
                    stage.rule.is_exact &= names.issuperset(stage.names)
                    if stage.following is None:
                        rules.append(stage.rule)
                    else:
                        after.add(stage.following)
        self.spend(work // 2)
        rules.sort(key=BY_RANK)
        return tuple(rules), pending if after == pending else frozenset(after)


cdef object BY_RANK = attrgetter("rank")
cdef dict TO_SPACES = dict.fromkeys(map(ord, css.SPACES), " ")


@remembered
def read_sheet(str sheet):
    """The attributes whose values it may show, and the blocks that bear on what can be seen."""
    cdef str lower = sheet.lower()
    # A namespace keeps rules from selecting what they seem to.
    if "@import" in lower or "@namespace" in lower:
        sheet = UNKNOWN_SHEET + sheet
    blocks = [(block, settings_of(block.declarations)) for block in css.blocks(sheet)]
    shown = re.findall(r"attr\(\s*+([\w-]+)", lower) if "attr(" in lower else []
    return shown, [pair for pair in blocks if pair[1]]

"""A page's style sheets: which of their rules select an element, and in what order."""

import re

from spamnb.mail.html import css
from spamnb.mail.html.effects import effects, may_display
from spamnb.mail.html.selectors import UNKNOWN_SPECIFICITY, Selector, Step, holds, selectors
from spamnb.mail.html.style import USUAL, WARY, Screen

# Stands in for a linked or imported sheet, which may show any element.
UNKNOWN = "@unknown{*{all:initial!important;position:fixed}}"
# A longer value of an attribute is not searched, and may pass any test.
_LONGEST_TESTED = 500
_CLASS = re.compile(r"[^ \t\n\r\f]+")


class Rule:
    """Declarations under one selector."""

    def __init__(self, selector: Selector, block: css.Block, order: int) -> None:
        self.selector, self.declarations, self.within = selector, block.declarations, block.within
        self.is_exact = selector.is_exact
        # Layers and nesting have an order of their own.
        is_ordered = all(head.lower().startswith("@media") for head in block.within)
        self.rank = (selector.specificity if is_ordered else UNKNOWN_SPECIFICITY, order)
        self._holds: dict[int, list[bool | None]] = {}

    def applies(self, screen: Screen) -> bool | None:
        """To an element that it selects. None if we cannot be sure."""
        if self.is_exact and not self.within:
            return True
        if screen.width is None:
            return None
        if screen.width not in self._holds:
            self._holds[screen.width] = [holds(head, screen.width) for head in self.within]
        answers = self._holds[screen.width]
        if False in answers or not self.selector.is_likely:
            return False
        return (self.is_exact and None not in answers) or None

    def may_display(self) -> bool:
        """Whether it may show an element that readers do not show by default."""
        is_known = self.selector.is_likely and "@unknown" not in self.within
        return is_known and may_display(self.declarations)

    def may_hide_more(self) -> bool:
        """Whether it may apply on another screen, though not on the usual one."""
        return not self.applies(USUAL) and any(self.applies(each) is not False for each in WARY)


# The steps that may match next, each as a rule and a place in its selector.
Pending = frozenset[tuple[Rule, int]]


class Sheet:
    """Matches from the root down, so that no selector makes it go over an element twice."""

    def __init__(self, sheets: list[tuple[str, tuple[str, ...]]], spend: css.Spend) -> None:
        """Each sheet comes with the conditions on it."""
        self._spend = spend
        # By one name that the element must have.
        self._steps: dict[str, list[tuple[Rule, int]]] = {}
        # Those that selectors test, beside the class and the id.
        self.attributes: set[str] = set()
        # In plain CSS.
        self.texts: list[str] = []
        # Those whose values a rule may add to the page.
        self.shown_attributes: set[str] = set()
        self._rules = 0
        for text, conditions in sheets:
            self.texts.append(text := css.plain(text, spend))
            lower = text.lower()
            self.shown_attributes.update(re.findall(r"attr\(\s*+([\w-]+)", lower))
            # A namespace keeps rules from selecting what they seem to.
            is_unknown = "@import" in lower or "@namespace" in lower
            for block in css.blocks(UNKNOWN + text if is_unknown else text):
                self._add(block._replace(within=conditions + block.within))

    def _add(self, block: css.Block) -> None:
        if not effects(block.declarations):
            return
        self._spend(len(block.selectors))
        for selector in selectors(block.selectors):
            self._rules += 1
            self._spend(sum(map(len, block.within)) // 2)
            rule = Rule(selector, block, self._rules)
            for place, step in enumerate(selector.steps):
                name = step.names[-1].lower() if step.names else "*"
                self._steps.setdefault(name, []).append((rule, place))
                self.attributes.update(attribute for attribute, _ in step.tests)

    def select(
        self, tag: str, attributes: dict[str, str | None], pending: Pending
    ) -> tuple[tuple[Rule, ...], Pending]:
        """The rules for an element, weakest first, and the steps pending for its children."""
        names = {"*", tag.lower()}
        if classes := attributes.get("class"):
            names.update(["." + name for name in _CLASS.findall(classes)])
        if identifier := attributes.get("id"):
            names.add(f"#{identifier}")
        lower = set(map(str.lower, names))
        if not pending and self._steps.keys().isdisjoint(lower):
            return (), pending
        tested = {key: (attributes[key] or "").lower() for key in self.attributes & {*attributes}}
        rules = []
        after = {
            (rule, place) for rule, place in pending if not rule.selector.steps[place].is_child
        }
        work = len(pending) + len(names)
        for name in lower:
            for rule, place in self._steps.get(name, ()):
                step = rule.selector.steps[place]
                work += 1 + len(step.names) + len(step.tests)
                if (not place or (rule, place) in pending) and _matches(step, lower, tested):
                    # Whether case matters depends on the reader's mode.
                    rule.is_exact &= names.issuperset(step.names)
                    if place + 1 < len(rule.selector.steps):
                        after.add((rule, place + 1))
                    else:
                        rules.append(rule)
        self._spend(work // 2)
        rules.sort(key=lambda rule: rule.rank)
        return tuple(rules), pending if after == pending else frozenset(after)


def _matches(step: Step, names: set[str], values: dict[str, str]) -> bool:
    for name, piece in step.tests:
        value = values.get(name)
        if value is None or (len(value) <= _LONGEST_TESTED and piece not in value):
            return False
    return names.issuperset(map(str.lower, step.names))

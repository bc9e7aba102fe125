from selectolax.lexbor import LexborNode

from spamnb.mail.html.css import Spend
from spamnb.mail.message import Link

class Screen: ...

WARY: tuple[Screen, ...]
GENEROUS: Screen
MOST_GENEROUS: Screen
UNKNOWN_SHEET: str

class Sheet:
    texts: list[str]
    def __init__(self, sheets: list[tuple[str, tuple[str, ...]]], spend: Spend) -> None: ...

class Walk:
    markup: list[str]
    tricks: list[str]
    usual_text: str
    has_labels: bool
    inlines: dict[str, str]
    link_count: int
    def __init__(self, node: LexborNode | None, sheet: Sheet | None, spend: Spend) -> None: ...
    def text_on(self, screen: Screen) -> str: ...
    def links(self) -> list[Link]: ...
    def may_hide_more(self) -> bool: ...

def count_tags(html: str) -> tuple[int, int, int]: ...
def have_same_words(one: str, other: str) -> bool: ...

from selectolax.lexbor import LexborNode

from spamnb.mail.html.cascade import Sheet
from spamnb.mail.html.css import Spend
from spamnb.mail.html.style import Screen
from spamnb.mail.message import Link

def count_tags(html: str) -> tuple[int, int, int]: ...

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

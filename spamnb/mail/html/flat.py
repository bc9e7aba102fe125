"""What can be had cheaply of a page that is too costly to parse."""

import re
from html import unescape
from itertools import islice

from spamnb.mail.message import Link

# Each runs to the end of the page if nothing closes it, so that none is tried twice.
_TAG = r"""</?[a-z](?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+>?"""
_COMMENT = r"<!(?=--).*?(?:--!?>|\Z)|<[!?][^>]*+>?"
_CODE = r"<(?P<code>script|style)[\s/>].*?(?:</(?P=code)[^>]*+>?|\Z)"
_INLINE = r"(?=</?(?:a|b|big|em|font|i|s|small|span|strong|sub|sup|u|wbr)[\s/>])"
_TARGET = r"""(?i)[\s/"'](?:href|src|action)\s*+=\s*+["']?([^\s"'>]{1,1000})"""
_MOST_LINKS = 1_000
# So many tags are kept at each end of a run of them.
_NEAR_TEXT = 10
_LONGEST_TAG = 1_000
# So many tags and texts make the start of a page.
_MOST_THINNED = 250_000


def flat_text(html: str) -> str:
    """All the text, hidden or not, with no regard to how the tags nest."""
    pieces = re.split(f"(?is){_COMMENT}|{_CODE}|{_INLINE}{_TAG}|(?P<block>(?=<)){_TAG}", html)
    texts, blocks = pieces[::3], [*pieces[2::3], None]
    text = "".join([t if b is None else f"{t}\n" for t, b in zip(texts, blocks, strict=True)])
    # Python refuses to read a number of thousands of digits.
    text = re.sub(r"&#(?=[0-9]{9})0*+([0-9]{0,8})[0-9]*", r"&#0\1", text)
    return " ".join(unescape(re.sub("<{2,}", "<", text)).split())


def flat_links(html: str) -> list[Link]:
    found = islice(re.finditer(_TARGET, html), _MOST_LINKS)
    return [(unescape(target[1]), "") for target in found]


def thinned(html: str, most_tags: int) -> str:
    """The start of the page, without its comments, its huge tags and the tags far from any text."""
    pieces: list[str] = []
    run: list[str] = []
    pattern = f"(?is){_COMMENT}|(?P<tag>{_TAG})|(?P<text>(?:[^<]++|<(?![a-z!?]|/[a-z]))++)"
    for piece in islice(re.finditer(pattern, html), _MOST_THINNED):
        if len(pieces) + len(run) >= most_tags:
            break
        if piece["tag"] and len(piece["tag"]) <= _LONGEST_TAG:
            run.append(piece["tag"])
            del run[_NEAR_TEXT:-_NEAR_TEXT]
        elif text := piece["text"]:
            if run and text.isspace():
                run[-1] += " "
            else:
                pieces += [*run, re.sub("<+", "&lt;", text)]
                run = []
    return "".join(pieces + run)

"""Fuzz style sheets, selectors and inline styles: make fuzz-css"""

import re
import sys
from html import escape

import atheris

with atheris.instrument_imports(include=["spamnb", "tinycss2"]):
    # These would load later, on demand, and so give no coverage.
    import tinycss2  # noqa: F401

    from spamnb.mail.html.page import render

# What stands between these marks is repeated, to reach faults that need a long run of something.
RUN = r"(?s)<<(.{1,12}?)>>"
PAGE = """<style>{sheet}</style><div class="a b" title="label"><p class=x id=i style="{inline}">
<a href="http://shop.example/">cheap</a> <b t="one two">watches</b></p><table><td>now</table></div>
"""


def check(data):
    """The first line is an inline style, and the rest a sheet."""
    text = re.sub(RUN, lambda run: run[1] * 5_000, data.decode(errors="replace"), count=2)
    inline, _, sheet = text.partition("\n")
    page = render(PAGE.format(sheet=sheet.replace("</", ""), inline=escape(inline)))
    if "cheap" in page.text and not page.overruns and "cheap" not in text:
        assert "http://shop.example/" in dict(page.links), "a link that shows was lost"


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()

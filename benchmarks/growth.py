"""Mail for timing: a corpus as it is or many times over, and messages built to be costly.

Run it to see how the cost of reading those messages grows with their size.
"""

import re
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from data import Mail
from tables import marked, print_table

MOST_SECONDS, MOST_MEGABYTES = 2, 300
# Each gives a page, of just under 4 MB when `n` is 1,000.
COSTLY: dict[str, Callable[[int], str]] = {
    "nested links": lambda n: "<span href=x>" * 24 * n + "y " * 1_800 * n,
    "overlapping tags": lambda n: "<a/x=" * 24 * n + "y" * 3_800 * n,
    "selected options": lambda n: "<select>" + f"<option selected>{'x' * 145}" * 24 * n,
    "attribute selectors": lambda n: (
        f"<style>{_numbered('[t*=q{}]{{color:red}}', 8 * n)}</style><p t={'q' * 3_700 * n}>x"
    ),
    "different attributes": lambda n: _numbered("<p a{0} b{0} c{0} d{0}>", 105 * n),
    "reopened tags": lambda n: "<p>" + _numbered("<b id={}>", 160) + f"<p>{'x' * 160}" * 24 * n,
    "nothing but tags": lambda n: "<p>" * 1_300 * n,
    "invisible characters": lambda n: "\u200b" * 650 * n + "x" + "\u200b" * 650 * n,
    "their entities": lambda n: "&zwnj; " * 560 * n,
    "a label": lambda n: f'<img alt="{"ab " * 1_300 * n}">',
    "reversed text": lambda n: "<bdo dir=rtl>" * 12 * n + "ab " * 1_250 * n,
    "a number in CSS": lambda n: f'<p style="a:\\61;width:{"1" * 90 * n}">' + "ab " * 1_250 * n,
}
# The peak in /proc, unlike that of getrusage, leaves out the process that started this one.
_READER = """
import re, sys, time
from spamnb.features.tokens import tokenize
from spamnb.mail.mime import parse
tokenize(parse(sys.stdin.buffer.read()))
print(time.process_time(), re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def write_mbox(path: Path, mail: list[Mail], copies: int = 1) -> Path:
    with path.open("wb") as mbox:
        for copy in range(copies):
            for each in mail:
                message = re.sub(rb"\n(>*From )", rb"\n>\1", _variant(without_envelope(each), copy))
                mbox.write(
                    b"From a@example.org Mon Jan  5 10:00:00 2026\n%s\n\n" % message.rstrip()
                )
    return path


def write_maildir(path: Path, mail: list[Mail], copies: int = 1) -> Path:
    (path / "cur").mkdir(parents=True)
    for number, each in enumerate(mail):
        message = without_envelope(each)
        for copy in range(copies):
            (path / "cur" / f"{number}.{copy}.host:2,S").write_bytes(_variant(message, copy))
    return path


def without_envelope(mail: Mail) -> bytes:
    return re.sub(rb"\AFrom .*\n", b"", mail.path.read_bytes())


def _variant(message: bytes, copy: int) -> bytes:
    """Each copy after the first respells its own third of the words, in a way of its own."""
    if not copy:
        return message

    def respell(word: re.Match[bytes]) -> bytes:
        is_chosen = zlib.crc32(word[0]) // 7 ** (copy % 10) % 3 == 0
        return word[0] + bytes([ord("a") + copy]) * is_chosen

    head, _, body = message.partition(b"\n\n")
    body = re.sub(rb"(?<= )[A-Za-z]{3,}(?=[ ,.])", respell, body)
    return b"%s\nX-Copy: %d\n\n%s" % (head, copy, body)


def _numbered(template: str, count: int) -> str:
    return "".join(map(template.format, range(count)))


def _costs(page: Callable[[int], str]) -> Iterator[str]:
    for size in (250, 500, 1_000):
        raw = f"From: a@example.org\nContent-Type: text/html\n\n{page(size)}".encode()
        figures = subprocess.check_output([sys.executable, "-P", "-c", _READER], input=raw).split()
        seconds, megabytes = float(figures[0]), int(figures[1]) * 1024 / 1e6
        is_met = seconds < MOST_SECONDS and megabytes < MOST_MEGABYTES
        yield marked(f"{seconds:.2f} s, {megabytes:.0f} MB", is_met)


if __name__ == "__main__":
    print_table(
        f"Reading a costly page: CPU and memory (at most {MOST_SECONDS} s and {MOST_MEGABYTES} MB)",
        ["page", "1 MB", "2 MB", "4 MB"],
        ([name, *_costs(page)] for name, page in COSTLY.items()),
    )

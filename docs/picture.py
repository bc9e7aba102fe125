"""Draw what `classify --explain` shows for one of the sample's messages: picture.py OUTPUT.svg"""

import io
import os
import pty
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

SAMPLE = Path(__file__).resolve().parent.parent / "corpora" / "sample"
SPAMNB = Path(sys.executable).with_name("spamnb")
MESSAGE = "english-spam.eml"
WIDTH = 80
# The library's own page loads its fonts from the web.
PAGE = """<svg viewBox="0 0 {width} {height}" width="760" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px "DejaVu Sans Mono", Menlo, Consolas, monospace }}
.{unique_id}-title {{ font: bold 18px sans-serif }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def real_output() -> str:
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "TERM": "xterm", "COLUMNS": str(WIDTH), "LANG": "C.UTF-8"}
        train = [SPAMNB, "train", "-q", "--ham", "ham.mbox", "--spam", "spam.mbox"]
        subprocess.run(train, cwd=SAMPLE, env=environment, check=True)
        ours, theirs = pty.openpty()
        explain = [SPAMNB, "classify", "--explain", MESSAGE]
        process = subprocess.Popen(explain, cwd=SAMPLE / "new", env=environment, stdout=theirs)
        os.close(theirs)
        screen = b""
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                screen += piece
        if process.wait():
            sys.exit("spamnb classify failed")
    return screen.decode().replace("\r\n", "\n").rstrip()


if __name__ == "__main__":
    console = Console(file=io.StringIO(), record=True, width=WIDTH)
    console.print(Text.from_ansi(real_output()))
    title = f"spamnb classify --explain {MESSAGE}"
    console.save_svg(sys.argv[1], title=title, theme=MONOKAI, code_format=PAGE, unique_id="t")

"""spamnb on a pseudo-terminal, with someone to answer it."""

import io
import re
import termios

import pexpect

from tests.conftest import SPAMNB
from tests.watch.boxes import until

_KEY = r"\[q\]uit\? "


def converse(arguments, *answers, keys=lambda _: "k", status=0):
    """Each answer is a pattern that must be asked next, and the reply. Gives the whole screen.

    `keys` is given each message that is shown for settling, and gives the key to press.
    """
    child = pexpect.spawn(str(SPAMNB), list(map(str, arguments)), encoding="utf-8", timeout=60)
    child.logfile_read = screen = io.StringIO()
    with child:
        for asked, reply in [*answers, (pexpect.EOF, None)]:
            while child.expect([_KEY, asked]) == 0:
                until(lambda: not termios.tcgetattr(child.child_fd)[3] & termios.ICANON)
                child.send(keys(child.before))
            if reply is not None:
                child.sendline(reply)
        child.wait()
    text = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]|\r", "", screen.getvalue())
    assert child.exitstatus == status and "Traceback" not in text, text
    return text

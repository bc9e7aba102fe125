"""The macros, typed into mutt on a terminal."""

import os
import pty
import subprocess
import threading
from contextlib import suppress

import pytest

SETTINGS = """
set folder = ~/Maildir
set spoolfile = ~/Maildir
set mbox_type = Maildir
set sort = subject
set delete = yes
unset confirmappend wait_key
"""


def drain(terminal):
    with suppress(OSError):
        while os.read(terminal, 2**16):
            pass


@pytest.fixture
def press(home, program):
    """Type in a folder of messages a, b and c; give the lessons, and those that were moved."""
    # It stands in for spamnb, to tell which messages were given and how.
    home.spamnb.write_text('#!/bin/sh\necho "$3" $(sed -n "s/^Subject: //p") >>~/lessons\n')
    lessons = home.path / "lessons"
    lessons.touch()
    recipe = home.install("mutt/muttrc")
    recipe.write_text(SETTINGS + recipe.read_text())
    for part in ("cur", "new", "tmp"):
        (home.path / "Maildir/.Junk" / part).mkdir(parents=True)

    def run(keys, source="", target=".Junk"):
        folder = home.path / "Maildir" / source
        for name in "abc":
            (folder / f"cur/{name}:2,S").write_text(f"Subject: {name}\n\ntext\n")
        variables = ["TERM=vt100", f"PATH={home.spamnb.parent}:/usr/bin:/bin"]
        command = home.command(*variables, program("mutt"), "-n", "-F", recipe, "-f", folder)
        ours, its = pty.openpty()
        with subprocess.Popen(command, stdin=its, stdout=its, stderr=its) as mutt:
            os.close(its)
            try:
                seen = b""
                while b"Msgs:3" not in seen:
                    seen += os.read(ours, 2**16)
                threading.Thread(target=drain, args=[ours], daemon=True).start()
                os.write(ours, f"={keys}q".encode())
                assert mutt.wait(30) == 0
            finally:
                mutt.kill()
                os.close(ours)
        moved = sorted(chr(mail.partition(b"Subject: ")[2][0]) for mail in home.mail(target))
        assert len(home.mail(source)) == 3 - len(moved)
        return lessons.read_text().splitlines(), "".join(moved)

    return run


# t tags a message and goes on to the next; Enter opens one in the pager, and i leaves it.
@pytest.mark.parametrize(
    ("keys", "meant"),
    [("S", "a"), ("tt;S", "ab"), ("ttS", "c"), (";S", ""), ("\rSi", "a"), ("tt;tS", "c")],
)
def test_what_is_learned_as_spam_is_what_is_moved(press, keys, meant):
    assert press(keys) == ([f"--spam {name}" for name in meant], meant)


@pytest.mark.parametrize(("keys", "meant"), [("H", "a"), ("tt;H", "ab")])
def test_what_is_learned_as_ham_is_what_is_moved(press, keys, meant):
    assert press(keys, ".Junk", "") == ([f"--ham {name}" for name in meant], meant)

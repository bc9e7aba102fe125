"""`spamnb watch` with its clock set back, and a Maildir for it to watch."""

import os
import subprocess
import sys
from pathlib import Path

# The command, with its clock set back by its first argument.
_IN_THE_PAST = """import sys, time
now, back = time.time, float(sys.argv.pop(1))
time.time = lambda: now() - back
from spamnb.__main__ import main
sys.exit(main())"""


def watch(account: str, model: Path, *options: str, back: float = 0) -> tuple[int, float, float]:
    """One pass: its exit status, its processor time, and its peak memory in MB."""
    arguments = ["watch", account, "--once", "--quiet", "--model", model, *options]
    command = [sys.executable, "-P", "-c", _IN_THE_PAST, str(back), *arguments]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if (status := os.waitstatus_to_exitcode(status)) not in (0, os.EX_TEMPFAIL):
        raise SystemExit(f"spamnb watch failed with status {status}")
    return status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


class InMaildir:
    """Mail is known by the number in a field that spamnb neither learns nor changes."""

    def __init__(self, root: Path) -> None:
        self.name = str(root)
        self._places = {"INBOX": root, "Junk": root / ".Junk", "Trash": root / ".Trash"}
        self.files: dict[int, Path] = {}
        for place in self._places.values():
            for part in ("cur", "new", "tmp"):
                (place / part).mkdir(parents=True)

    def put(self, number: int, raw: bytes, folder: str, date: float) -> None:
        file = self.files[number] = self._places[folder] / "new" / f"{number:08}.owner"
        file.write_bytes(b"X-Label: %d\n%s" % (number, raw))
        os.utime(file, (date, date))

    def junked(self) -> set[int]:
        for file in self._places["Junk"].glob("new/*"):
            with file.open("rb") as opened:
                self.files[int(opened.readline().split()[1])] = file
        return {n for n, file in self.files.items() if file.parent.parent.name == ".Junk"}

    def look_at(self, number: int, source: str, target: str) -> None:
        file = self.files[number]
        self.files[number] = file.rename(self._places[target] / "cur" / f"{file.name}:2,S")

    def move_unopened(self, number: int, target: str) -> None:
        file = self.files[number]
        self.files[number] = file.rename(self._places[target] / "new" / file.name)

    def empty_junk(self, before: float) -> None:
        for number in self.junked():
            if self.files[number].stat().st_mtime < before:
                self.files.pop(number).unlink()

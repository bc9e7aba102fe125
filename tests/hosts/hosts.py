"""Real servers that share a ledger, each with a folder of its own, and real spamc to ask them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

SPAMNB = Path(sys.executable).with_name("spamnb")


def within(seconds, condition):
    """Wait until it holds, and give how long that took."""
    start = time.monotonic()
    while not condition():
        assert time.monotonic() < start + seconds, "it took too long"
        time.sleep(0.02)
    return time.monotonic() - start


class Host:
    """It starts with nothing but the URL."""

    def __init__(self, folder, url, *options):
        self.users, self.site = folder / "users", folder / "site.json"
        self.users.mkdir(parents=True)
        self.socket, self.log, self.url = folder / "socket", folder / "log", url
        self._command = [SPAMNB, "serve", "--socket", self.socket, "--users", self.users]
        self._command += ["--base", self.site, *options]
        self.start()

    def start(self):
        environment = os.environ | {"SPAMNB_LEDGER": self.url}
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, stderr=log, env=environment, start_new_session=True
            )
        within(60, lambda: self._spamc("-K").returncode == 0)

    def kill(self):
        """With all its children, as when the power fails."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        assert "Traceback" not in self.log.read_text()

    def _spamc(self, *options, message=b""):
        command = ["spamc", "-F", "/dev/null", "-x", "--connect-retries=1", "-U", self.socket]
        return subprocess.run([*command, *options], input=message, capture_output=True)

    def teach(self, user, label, message):
        """Whether it was acknowledged."""
        return self._spamc("-u", user, "-L", label, message=message).stdout.startswith(b"Message ")

    def report(self, user, message):
        """The value of our header, which has the score."""
        return self._spamc("-u", user, "-R", message=message).stdout.decode().splitlines()[-1]

    def model(self, user):
        return self.users / user / "model.json"

    def table(self, user):
        with suppress(FileNotFoundError):
            return self.model(user).read_bytes()
        return None

    def waiting(self):
        queued = self.users.glob("*/model.json.queue/*")
        return [path for path in queued if path.suffix in (".ham", ".spam", ".forget")]

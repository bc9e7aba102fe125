"""The service that watches all remembered accounts: a systemd user unit, or a launchd agent."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from contextlib import suppress

from spamnb.errors import UnavailableError
from spamnb.places import config_home
from spamnb.store import files
from spamnb.watch.side_by_side import FINAL_STATUSES, RESTART_SECONDS

# A service starts with next to no environment, and must find what the user's shell finds.
_CARRIED = (
    *("PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "SPAMNB_MODEL", "SPAMNB_RULES", "PYTHON_KEYRING_BACKEND"),
)
_PATIENCE_SECONDS = 120
_UNIT = """# Written by 'spamnb service install'.
[Unit]
Description=Keep mail accounts filtered with spamnb

[Service]
ExecStart={command}
{environment}
Restart=on-failure
RestartSec={seconds}
# A wrong command line, a refused login, and a missing password or broken file of settings.
RestartPreventExitStatus={statuses}
NoNewPrivileges=yes
Nice=5

[Install]
WantedBy=default.target
"""


def _command() -> list[str]:
    """With --quiet, no subject goes to the system's log."""
    return [sys.executable, "-P", "-m", "spamnb", "watch", "--quiet"]


def _environment() -> dict[str, str]:
    values = {name: value for name in _CARRIED if (value := os.environ.get(name))}
    is_path = {name: name not in ("PATH", "PYTHON_KEYRING_BACKEND") for name in values}
    return {
        name: os.path.abspath(os.path.expanduser(value)) if is_path[name] else value
        for name, value in values.items()
    }


def cron_line() -> str:
    """For a machine that has no manager of services."""
    settings = (f"{name}={shlex.quote(value)}" for name, value in _environment().items())
    line = " ".join(["*/5 * * * *", *settings, shlex.join([*_command(), "--once"])])
    return line.replace("%", r"\%")


class Systemd:
    _NAME = "spamnb-accounts.service"

    def __init__(self) -> None:
        self.file = os.path.join(config_home(), "systemd", "user", self._NAME)
        self.notes = [
            f"Its log: journalctl --user -u {self._NAME}",
            "To keep it running while you are logged out: loginctl enable-linger",
        ]

    def definition(self) -> bytes:
        settings = (f"Environment={_word(f'{name}={it}')}" for name, it in _environment().items())
        text = _UNIT.format(
            command=" ".join(map(_word, _command())),
            environment="\n".join(settings),
            seconds=RESTART_SECONDS,
            statuses=" ".join(map(str, FINAL_STATUSES)),
        )
        return os.fsencode(text)

    def start(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self._NAME)
        _run("systemctl", "--user", "restart", self._NAME)

    def stop(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self._NAME)

    def tidy_up(self) -> None:
        _run("systemctl", "--user", "daemon-reload")


class Launchd:
    _LABEL = "org.spamnb.accounts"

    def __init__(self) -> None:
        self.file = os.path.expanduser(f"~/Library/LaunchAgents/{self._LABEL}.plist")
        self._log = os.path.expanduser("~/Library/Logs/spamnb.log")
        self.notes = [f"Its log is {self._log}"]
        self._domain = f"gui/{os.getuid()}"

    def definition(self) -> bytes:
        agent = {
            "Label": self._LABEL,
            "ProgramArguments": _command(),
            "EnvironmentVariables": _environment(),
            "RunAtLoad": True,
            # launchd cannot tell exit statuses apart, and a refused login must not be repeated.
            "KeepAlive": {"Crashed": True},
            "ThrottleInterval": RESTART_SECONDS,
            "StandardErrorPath": self._log,
            "Umask": 0o077,
            "Nice": 5,
        }
        return plistlib.dumps(agent)

    def start(self) -> None:
        with suppress(UnavailableError):
            self.stop()
        _run("launchctl", "bootstrap", self._domain, self.file)

    def stop(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/{self._LABEL}")

    def tidy_up(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._log)


def manager() -> Systemd | Launchd:
    return Launchd() if sys.platform == "darwin" else Systemd()


def is_installed() -> bool:
    return os.path.lexists(manager().file)


def install() -> None:
    """Also restarts one that is running, which then reads the accounts again."""
    files.replace(manager().file, [manager().definition()])
    manager().start()


def remove() -> str:
    """Gives what to tell the user."""
    try:
        manager().stop()
        outcome = "The service is stopped and removed."
    except UnavailableError as error:
        outcome = f"The service is removed ({error}). If you gave cron a line for it, delete that."
    with files.writing(manager().file):
        os.unlink(manager().file)
    with suppress(UnavailableError):
        manager().tidy_up()
    return outcome


def _word(text: str) -> str:
    """As systemd.syntax(7) quotes it. A % would begin a specifier."""
    escaped = re.sub(r'[\0-\x1f"\\]', lambda it: f"\\x{ord(it[0]):02x}", text.replace("%", "%%"))
    return escaped if re.fullmatch(r"[\w/.:=@%+-]+", text) else f'"{escaped}"'


def _run(*command: str) -> None:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UnavailableError(
            f"cannot run {command[0]}: {getattr(error, 'strerror', 'it hangs')}"
        ) from None
    if done.returncode:
        said = " ".join(os.fsdecode(done.stderr).split()) or f"status {done.returncode}"
        raise UnavailableError(f"{shlex.join(command)} failed: {said}")

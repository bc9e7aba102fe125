"""Where a user's files lie, by the XDG conventions."""

import os


def config_home() -> str:
    return _home("XDG_CONFIG_HOME", "~/.config")


def config_file(name: str) -> str:
    return os.path.join(config_home(), "spamnb", name)


def data_file(name: str) -> str:
    return os.path.join(_home("XDG_DATA_HOME", "~/.local/share"), "spamnb", name)


def cache_file(name: str) -> str:
    return os.path.join(_home("XDG_CACHE_HOME", "~/.cache"), "spamnb", name)


def _home(variable: str, usual: str) -> str:
    # With HOME unset, this asks the password database.
    return os.environ.get(variable) or os.path.expanduser(usual)

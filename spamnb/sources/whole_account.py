"""Which folders of an account are read, and as what."""

from collections.abc import Iterable, Mapping

from spamnb.errors import NoInputError
from spamnb.sources.account import Account

_READ_AS = {
    "inbox": "good mail",
    "archive": "good mail",
    "all": "good mail",
    "junk": "spam",
    "trash": "spam, if it was never opened",
    "sent": "whom you write to",
    "unsure": "unsure",
    None: "not read",
}


def skipped(
    account: Account, there: Mapping[str, str | None], names: Iterable[str], must_exist: bool = True
) -> set[str]:
    """The folders that the user has named, and all that lie inside them."""
    found = set()
    for name in names:
        inside = account.title(folder := account.resolve(name)) + account.separator
        named = {it for it in there if it == folder or account.title(it).startswith(inside)}
        if must_exist and not named:
            raise NoInputError(f"{account.name} has no folder {name} to skip")
        found |= named
    return {folder for folder in found if there[folder] != "inbox"}


def describe(account: Account, roles: Mapping[str, str | None]) -> list[str]:
    """A line for each use, with its folders."""
    uses: dict[str, list[str]] = {use: [] for use in _READ_AS.values()}
    for folder, role in roles.items():
        uses.setdefault(_READ_AS.get(role) or f"good mail, {role}", []).append(
            account.title(folder)
        )
    return ["Folders:"] + [f"  {use}: {', '.join(names)}" for use, names in uses.items() if names]

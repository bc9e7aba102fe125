"""What the owner is told of a model that has just learned their account."""

import shlex
from collections.abc import Iterator

from spamnb.learn.health import examine
from spamnb.sources.imap.secrets import as_options
from spamnb.store.location import Location, command_for


def what_to_expect(location: Location, account: str) -> Iterator[str]:
    health = examine(location)[0]
    yield "The model has {ham:,} ham and {spam:,} spam.".format(**health["messages"])
    if not all(health["messages"].values()):
        yield "It moves nothing until it has learned both. Move spam to Junk as it comes."
    elif expected := health.get("expected"):
        yield f"Expect {expected}."
    if advice := health.get("advice"):
        yield f"{advice[0].upper()}{advice[1:]}."
    if doubted := sum(health["doubted"].values()):
        command = command_for(location.table, f"review --account {shlex.quote(account)}")
        command += as_options()
        yield f"{doubted:,} may be in the wrong folder, or cannot be told. See: {command}"

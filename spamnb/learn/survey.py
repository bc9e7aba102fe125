"""Looking over the model and the sources of a run."""

import os

from spamnb import sources as stores
from spamnb.learn.catch_up import check_table
from spamnb.learn.intake import Sources
from spamnb.learn.lesson import Lesson
from spamnb.learn.memory import Memory
from spamnb.models.base import Settings
from spamnb.store import sightings
from spamnb.store.database import connect, transaction
from spamnb.store.ledger import Ledger
from spamnb.store.location import Location
from spamnb.store.table import Table

_LITTLE_BYTES = 2**18


def survey(location: Location, with_memory: bool) -> tuple[dict[str, int], Settings, Memory | None]:
    """What the model holds. The table is opened first, so its run is in any ledger read after."""
    table = Table(location.table) if os.path.exists(location.table) else None
    if table:
        table.close()
    with connect(location) as database, transaction(database, "DEFERRED"):
        ledger = Ledger(database)
        if table:
            check_table(location, ledger, table)
        settings = ledger.settings()
        memory = (
            Memory(settings, ledger.latest(), sightings.current(database)) if with_memory else None
        )
    return table.classifier.messages if table else {}, settings, memory


def is_little(sources: Sources) -> bool:
    """Whether it is quicker to tokenize all of it than to find out what the ledger knows."""
    paths = [path for path in sources.paths() if path != "-"]
    return (
        not sources.labelled
        and all(map(os.path.isfile, paths))
        and sum(map(os.path.getsize, paths)) < _LITTLE_BYTES
    )


def swept_folders(sources: Sources, lessons: list[Lesson]) -> dict[str, str | None]:
    """The folders that were read, empty ones included, with their labels."""
    swept: dict[str, str | None] = {lesson.folder: None for lesson in lessons if lesson.folder}
    for label, paths in (("ham", sources.ham), ("spam", sources.spam), (None, sources.forget)):
        swept |= {os.path.realpath(path): label for path in paths if os.path.isdir(path)}
    return swept


def unread_subfolders(sources: Sources) -> tuple[str, ...]:
    folders = [path for path in (*sources.ham, *sources.spam) if os.path.isdir(path)]
    given = set(map(os.path.realpath, folders))
    return tuple(
        subfolder
        for folder in folders
        for subfolder, role in stores.subfolders(folder).items()
        if role not in ("trash", "sent", "draft") and os.path.realpath(subfolder) not in given
    )

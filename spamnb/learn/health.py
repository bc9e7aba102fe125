"""Whether a model is working, and in plain words what keeps it from that."""

import os
import pwd
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from spamnb.errors import SpamnbError, UnreachableError
from spamnb.features.tokens import VERSION
from spamnb.learn.catch_up import check_table, fetch
from spamnb.learn.promise import advice, expectation
from spamnb.models.base import CLASSES
from spamnb.models.calibration import Calibration, probability
from spamnb.safe_open import folders_above
from spamnb.store import host_copy, queue
from spamnb.store.days import corrections_by_day, verdicts_by_day
from spamnb.store.ledger import Ledger, open_ledger
from spamnb.store.location import Location, command_for
from spamnb.store.table import Table

# Below this many messages of a class, much mail is called unsure.
_FEW = 200
# A model that expects to catch less of the spam than this is not working.
_NEXT_TO_NOTHING = 0.1
_DAYS = 7
# A lesson from the queue, or from another host, is learned well within this.
_STUCK_SECONDS = 120


def examine(
    location: Location, base: Location | None = None
) -> tuple[dict[str, Any], SpamnbError | None]:
    """The facts that `status` prints, and the error that classify would stop with, if any."""
    if not base:
        return _examine_own(location, is_alone=True)
    facts: dict[str, Any] = {"model": base.table, "chosen_by": base.chosen_by, "working": False}
    site_fault = None
    try:
        with Table(base.table) as table:
            site = table.load()
        facts["messages"] = site.messages
        facts["working"] = not site.missing_class() and not _catches_little(site.calibration)
    except SpamnbError as error:
        site_fault = error
    health, fault = _examine_own(location, is_alone=not facts["working"])
    if not os.path.exists(location.table):
        fault, health["problems"] = None, []
        health["problems"] += _queue_problems(location, health["queue"])
        health["can_learn"] = _can_be_made(location) and not health["queue"]["stuck"]
        if not _can_be_made(location):
            health["problems"].append(f"you may not make {location.table}, so nothing is learned")
    if not facts["working"]:
        trouble = site_fault or f"{base.table} has learned too little"
        health["problems"].append(f"the site's model gives no verdicts: {trouble}")
    fault = site_fault or fault
    health["working"] = not fault and (facts["working"] or health["working"])
    return health | {"base": facts}, fault


def _examine_own(location: Location, is_alone: bool) -> tuple[dict[str, Any], SpamnbError | None]:
    paths = {"table": location.table} | ({} if location.shared else {"ledger": location.ledger})
    health: dict[str, Any] = {
        "model": location.table,
        "chosen_by": location.chosen_by,
        "files": {name: _file(path) for name, path in paths.items() if os.path.exists(path)},
        "messages": {"ham": 0, "spam": 0},
        "doubted": {"ham": 0, "spam": 0},
        "working": False,
        "can_learn": False,
        "problems": [],
        "queue": _queue(location),
        "runs": [],
        "days": [],
    }
    if location.shared:
        # How far it is behind stays unknown if the ledger cannot be reached.
        health["shared"] = {"ledger": location.ledger_name, "behind": None}
    try:
        if not os.path.exists(location.table):
            fetch(location)
        with Table(location.table) as table:
            classifier = table.load()
    except SpamnbError as error:
        health["problems"].append(str(error))
        return health, error
    calibration = classifier.calibration
    health |= {
        "kind": classifier.settings.kind,
        "settings": classifier.settings._asdict(),
        "of_mail": classifier.settings.is_of_mail,
        "messages": classifier.messages,
        "learned": table.provenance.learned,
        "thresholds": {
            "spam": probability(calibration.spam_threshold),
            "ham": probability(calibration.ham_threshold),
        },
        "held_out": {"ham_lost": calibration.ham_lost, "spam_caught": calibration.spam_caught},
        "expected": expectation(table),
        "advice": advice(table),
        "working": not classifier.missing_class() and not _catches_little(calibration),
        "problems": [
            *(_ignorance(table) if is_alone else ()),
            *_table_problems(table),
            *_file_problems(location),
            *_queue_problems(location, health["queue"]),
        ],
    }
    if table.sorter:
        health["classes"] = table.classes
        health["working"] |= not classifier.messages["spam"] and len(table.classes) > 1
    try:
        with open_ledger(location) as ledger:
            check_table(location, ledger, table)
            health["can_learn"] = not (_unwritable(location) or health["queue"]["stuck"])
            health["doubted"], health["sent"] = ledger.count_doubted(), ledger.count_sent()
            health["runs"] = [
                {
                    "run": run.id,
                    "time": run.time,
                    "command": run.command,
                    "summary": run.summary,
                    "teacher": run.teacher,
                }
                for run in ledger.undoable()
            ]
            health["days"] = _days(ledger)
            if location.shared:
                behind = health["shared"]["behind"] = _behind([host_copy.lag(location, ledger)])
                _add_faults(health, _lag_faults(behind))
            elif ledger.table_is_behind(table.provenance.run):
                health["problems"].append(
                    "the table is behind the ledger; the next update or repair brings it up to date"
                )
    except SpamnbError as error:
        health["problems"].append(str(error))
    return health, None


def examine_users(locations: list[Location], health: dict[str, Any]) -> None:
    """Add how many of those who share a ledger have a copy here, and how far these are behind."""
    copies, behind = {each for each in locations if host_copy.is_marked(each)}, None
    with suppress(UnreachableError):
        lags = _lags_of([*copies])
        copies, behind = {*lags}, _behind([*lags.values()])
    queues = {each: _queue(each) for each in locations}
    waiting = sum(it["waiting"] for it in queues.values())
    health["users"] = {"copies": len(copies), "waiting": waiting, "behind": behind}
    faults = _lag_faults(behind) if behind else []
    strays = [it for it in locations if it not in copies and os.path.exists(it.table)]
    stuck = [it for it in locations if queues[it]["stuck"]]
    for trouble, found in (("is no copy", strays), ("has lessons stuck in its queue", stuck)):
        if found:
            faults.append(f"users whose model {trouble}: {len(found):,}, as {found[0].table}")
    _add_faults(health, faults)


def _lags_of(copies: list[Location]) -> dict[Location, host_copy.Lag | None]:
    """Of those whose model the database has."""
    from spamnb.store import postgres

    if not (named := [(each, each.shared) for each in copies if each.shared]):
        return {}
    with postgres.opened(named[0][1]) as database:
        ledger = Ledger(database)
        known = (each for each, it in named if database.choose(it.model) and ledger.newest())
        return {each: host_copy.lag(each, ledger) for each in known}


def _lag_faults(behind: dict[str, float]) -> list[str]:
    is_stuck = behind["seconds"] > _STUCK_SECONDS
    return ["lessons from other hosts do not arrive; see the server's log"] if is_stuck else []


def _add_faults(health: dict[str, Any], faults: list[str]) -> None:
    health["problems"] += faults
    health["can_learn"] &= not faults


def _behind(lags: list[host_copy.Lag | None]) -> dict[str, float]:
    found = [each for each in lags if each is not None]
    seconds = round(max((each.seconds for each in found), default=0), 1)
    return {"models": len(found), "runs": sum(each.runs for each in found), "seconds": seconds}


def _days(ledger: Ledger) -> list[dict[str, Any]]:
    """Each of the last days of which anything is known, the latest first."""
    year, month, today = time.localtime()[:3]
    since = time.mktime((year, month, today - _DAYS + 1, 0, 0, 0, 0, 0, -1))
    verdicts, corrections = verdicts_by_day(ledger, since), corrections_by_day(ledger, since)
    return [
        {
            "date": day,
            "verdicts": {v: verdicts[day][v] for v in ("ham", "unsure", "spam")}
            if day in verdicts
            else None,
            "corrections": {
                label: corrections[day][label] if day in corrections else 0 for label in CLASSES
            },
        }
        for day in sorted({*verdicts, *corrections}, reverse=True)
    ]


def _file(path: str) -> dict[str, Any]:
    status = os.stat(path)
    owner = str(status.st_uid)
    with suppress(KeyError):
        owner = pwd.getpwuid(status.st_uid).pw_name
    return {"bytes": status.st_size, "owner": owner, "permissions": stat.filemode(status.st_mode)}


def _catches_little(calibration: Calibration) -> bool:
    return calibration.spam_caught is not None and calibration.spam_caught < _NEXT_TO_NOTHING


def _ignorance(table: Table) -> Iterator[str]:
    """The problems that come of knowing too little, which a site's model would solve."""
    if _catches_little(table.calibration):
        yield f"it catches next to no spam; {advice(table)}"
    for label, count in table.messages.items():
        if not count:
            yield f"it has learned no {label}, so every verdict is unsure; use 'update --{label}'"
        elif count < _FEW and not table.settings.classic:
            yield f"it knows only {count} {label}, so it will often be unsure until it learns more"


def _table_problems(table: Table) -> Iterator[str]:
    if table.is_reformatted:
        repair = command_for(table.path, "repair")
        yield f"the table has been reformatted, which makes it slow to read; run '{repair}'"
    if table.provenance.tokenizer != VERSION:
        yield "another version of the tokenizer made its tokens; a sweep renews them"


def _file_problems(location: Location) -> Iterator[str]:
    present = {
        path: os.stat(path) for path in (location.table, location.ledger) if os.path.exists(path)
    }
    for path, status in present.items():
        if status.st_mode & stat.S_IROTH:
            yield f"anyone may read {path}, which reveals private mail"
    if len({status.st_uid for status in present.values()}) > 1:
        yield "the table and the ledger have different owners, so learning may fail"
    for path in _unwritable(location):
        yield f"you may not write to {path}, so the model cannot learn"


def _queue(location: Location) -> dict[str, Any]:
    waiting, is_stuck = queue.waiting(location), False
    with suppress(OSError):
        is_stuck = bool(waiting) and os.path.getmtime(waiting[0]) < time.time() - _STUCK_SECONDS
    return {"waiting": len(waiting), "stuck": is_stuck, "set_aside": queue.aside(location)}


def _queue_problems(location: Location, facts: dict[str, Any]) -> Iterator[str]:
    if facts["stuck"]:
        command = command_for(location.table, "update --queue")
        yield f"lessons are stuck in its queue ({facts['waiting']:,}); run '{command}'"
    if aside := facts["set_aside"]:
        yield f"its queue has set aside what it could not learn ({len(aside):,}), as {aside[-1]}"


def _can_be_made(location: Location) -> bool:
    above = folders_above(os.path.abspath(location.table))
    return os.access(next(filter(os.path.exists, reversed(above))), os.W_OK | os.X_OK)


def _unwritable(location: Location) -> list[str]:
    paths = (os.path.dirname(location.ledger), location.ledger, location.beside(".lock"))
    return [path for path in paths if os.path.exists(path) and not os.access(path, os.W_OK)]

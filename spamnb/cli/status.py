"""spamnb status"""

import json
import os
import time
from contextlib import suppress
from typing import Any

import click

from spamnb import remembered
from spamnb.classify import locate_rules, open_rules
from spamnb.cli import options
from spamnb.cli.output import classes, plain
from spamnb.errors import ConfigError, SpamnbError, UnavailableError, UsageError
from spamnb.learn.health import examine, examine_users
from spamnb.serve.users import Users
from spamnb.store.location import Location, command_for, locate_base
from spamnb.watch.health import accounts

_RUNS_SHOWN = 10


@click.command("status")
@click.option("--all-runs", is_flag=True, help="List every run that can be undone.")
@click.option("--check", is_flag=True, help="Fail unless it is working, filing and can learn.")
@options.path("--users", "folder", "With a shared ledger: also sum up these users.", "DIR")
@options.as_json
@options.model
@options.base
@options.rules
def command(
    all_runs: bool,
    check: bool,
    folder: str | None,
    as_json: bool,
    location: Location,
    base_path: str | None,
    rules_path: str | None,
) -> None:
    """Say whether the filter is working, and if not, why.

    \b
    Examples:
      spamnb status
      spamnb status --check > /dev/null
      spamnb status --json | jq .messages
    """
    health, fault = examine(location, locate_base(base_path))
    fault = _examine_rules(rules_path, health) or fault
    _examine_accounts(location, health)
    if folder:
        if not location.shared:
            raise UsageError("--users goes with --ledger")
        users = Users(folder, trusted=(), believes_tcp=False, shared=location.shared)
        examine_users([users.model_of(name) for name in sorted(users.names())], health)
    if as_json:
        print(json.dumps(health))
    else:
        _print_facts(health)
        _print_accounts(health["accounts"])
        _print_days(health["days"])
        _print_runs(location, health["runs"], all_runs)
        _print_other_models(location)
    if fault:
        raise fault
    if check and not (health["working"] and health["can_learn"]):
        trouble = "the model cannot learn" if health["working"] else "the filter is not working"
        raise UnavailableError(f"{trouble}: {'; '.join(health['problems'])}")


def _examine_rules(rules_path: str | None, health: dict[str, Any]) -> ConfigError | None:
    """Add the rules file to the facts, and give the error that classify would stop with."""
    file = locate_rules(rules_path)
    health["rules"] = {**file._asdict(), "state": "absent", "count": 0}
    is_of_mail = health.get("of_mail", True)
    if file.is_in_force() and not file.is_in_force(is_of_mail):
        health["rules"]["state"] = "not for a sheet"
    try:
        if rulebook := open_rules(file, is_of_mail):
            health["rules"] |= {"state": "in force", "count": len(rulebook.rules)}
    except ConfigError as error:
        health["rules"]["state"] = "broken"
        health["working"] = False
        health["problems"].append(f"the filter marks all mail unsure until this is mended: {error}")
        return error
    return None


def _examine_accounts(location: Location, health: dict[str, Any]) -> None:
    health["accounts"] = []
    # A ledger that cannot be read is among the problems already.
    with suppress(SpamnbError):
        health["accounts"] = accounts(location)
    stops = [f"{it['account']}: {it['stopped']}" for it in health["accounts"] if it["stopped"]]
    health["working"] = health["working"] and not stops
    health["problems"] += [f"filing has stopped: {stop}" for stop in stops]


def _print_accounts(watched: list[dict[str, Any]]) -> None:
    if watched:
        print("\nWatched accounts:")
    for it in watched:
        passed = _when(it["last_good_pass"]) if it["last_good_pass"] else "not known"
        print(f"  {plain(it['account'])} ({'' if it['running'] else 'no '}watcher running)")
        print(
            f"    last good pass {passed}; "
            f"moved {it['moved_this_week']:,} in the last week, {it['moved']:,} in all"
        )
        for trouble in it["troubles"]:
            print(f"    - {plain(trouble)}")


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def _print_facts(health: dict[str, Any]) -> None:
    facts = {"Model": f"{health['model']} ({health['chosen_by']})"}
    for name, file in health["files"].items():
        facts[name.title()] = f"{file['bytes'] / 1e6:.1f} MB, {file['permissions']} {file['owner']}"
    if shared := health.get("shared"):
        facts["Ledger"] = shared["ledger"]
        facts["Behind"] = _lag(shared["behind"], health["queue"]["waiting"])
    if users := health.get("users"):
        facts["Users"] = f"{users['copies']:,} have a copy here"
        facts["Users behind"] = _lag(users["behind"], users["waiting"])
    if "kind" in health:
        messages, thresholds = health["messages"], health["thresholds"]
        share = messages["spam"] / max(1, sum(messages.values()))
        facts |= {
            "Kind": health["kind"] + ", classic" * health["settings"]["classic"],
            "Messages": f"{classes(messages)} ({share:.0%} spam)",
            "Last learned": health["learned"],
            "Thresholds": f"spam above {thresholds['spam']:.4f}, ham up to {thresholds['ham']:.4f}",
        }
        if "classes" in health:
            facts["Classes"] = ", ".join(f"{n:,} {name}" for name, n in health["classes"].items())
        if any(health["doubted"].values()):
            review = command_for(health["model"], "review")
            facts["Doubted"] = f"{classes(health['doubted'])}; see '{review}'"
        if health.get("sent"):
            facts["Sent"] = f"{health['sent']:,}, which show whom you write to"
        facts |= {"Expect": health["expected"], "To improve": health["advice"]}
    if base := health.get("base"):
        known = f": {classes(base['messages'])}" if "messages" in base else ""
        facts["Site's model"] = f"{base['model']} ({base['chosen_by']}){known}"
    rules = health["rules"]
    state = {"absent": "no such file", "in force": f"{rules['count']:,} in force"}
    facts["Rules"] = (
        f"{rules['path']} ({rules['chosen_by']}): {state.get(rules['state'], rules['state'])}"
    )
    facts["Working"] = "yes" if health["working"] else "no"
    for name, fact in facts.items():
        if fact:
            print(f"{name:<14}{plain(fact)}")
    for problem in health["problems"]:
        print(f"  - {plain(problem)}")


def _lag(behind: dict[str, float] | None, waiting: int) -> str:
    queued = f"; lessons in the queue: {waiting:,}" if waiting else ""
    if not (behind and behind["models"]):
        return ("no" if behind else "not known") + queued
    return "tables: {models:,}, runs: {runs:,}, seconds: {seconds:,.0f}".format(**behind) + queued


def _print_days(days: list[dict[str, Any]]) -> None:
    if days:
        print("\nThe last days: verdicts on the new mail, by its header, and your corrections:")
    for day in days:
        verdicts = ", ".join(f"{n:,} {verdict}" for verdict, n in (day["verdicts"] or {}).items())
        corrections = ", ".join(f"{n:,} to {label}" for label, n in day["corrections"].items())
        print(f"  {day['date']}  {verdicts or 'verdicts not known'}; corrected {corrections}")


def _print_other_models(location: Location) -> None:
    with suppress(SpamnbError):
        for known in remembered.accounts():
            if known.model and os.path.realpath(known.model) != os.path.realpath(location.table):
                command = command_for(known.model, "status")
                print(f"\n{plain(known.address)} has another model. See: {plain(command)}")


def _print_runs(location: Location, runs: list[dict[str, Any]], all_runs: bool) -> None:
    if runs:
        print(f"\nRuns that '{plain(command_for(location.table, 'undo'))}' can take back:")
    for run in runs if all_runs else runs[:_RUNS_SHOWN]:
        when = _when(run["time"])
        teacher = f" (by {plain(run['teacher'])})" if run["teacher"] else ""
        print(f"{run['run']:>6}  {when}  {run['command']:<6}  {run['summary']}{teacher}")
    if not all_runs and len(runs) > _RUNS_SHOWN:
        print(f"        and {len(runs) - _RUNS_SHOWN:,} more; see --all-runs")

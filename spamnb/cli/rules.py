"""spamnb rules"""

import json
from functools import partial
from typing import Any

import click

from spamnb.classify import Judge, locate_rules, open_rules
from spamnb.cli import options, rules_mine
from spamnb.cli.output import classes, percent, plain, print_grid, report_skipped, with_progress
from spamnb.errors import ConfigError, UsageError
from spamnb.features.attributes import DESCRIPTIONS
from spamnb.guard import guarded
from spamnb.rules.rulebook import POLICIES
from spamnb.rules.survey import Outcome, describe, survey, try_all
from spamnb.scorers import open_model
from spamnb.sources import Skipped
from spamnb.store.location import Location


@click.group("rules", invoke_without_command=True)
@options.as_json
@options.model
@options.rules
@click.pass_context
def command(
    context: click.Context, as_json: bool, location: Location, rules_path: str | None
) -> None:
    """Check and test your own rules, or show mined ones. Alone, it checks.

    \b
    Examples:
      spamnb rules
      spamnb rules test --ham ~/Maildir --spam ~/Maildir/.Junk
      spamnb rules mine --ham ~/Maildir --spam ~/Maildir/.Junk
    """
    if not context.invoked_subcommand:
        context.invoke(check, as_json=as_json, location=location, rules_path=rules_path)
        return
    # These options mean the same before the subcommand as after it.
    given = {"as_json": as_json, "rules_path": rules_path}
    if location.chosen_by == "--model":
        given["location"] = location.table
    context.default_map = {context.invoked_subcommand: given}


command.add_command(rules_mine.command)


@command.command()
@click.argument("path", required=False, type=options.ANY_PATH, metavar="[FILE]")
@options.as_json
@options.model
@options.rules
def check(path: str | None, as_json: bool, location: Location, rules_path: str | None) -> None:
    """Read the rules file, and list its rules or name the line that is wrong."""
    file = locate_rules(path or rules_path)
    rulebook = open_rules(file)
    with Judge(open_model(location.table)) as judge:
        ranked = rulebook.ranked(judge.scorer.learned) if rulebook else []
    if as_json:
        facts = {
            "path": file.path,
            "settle_by": rulebook and rulebook.policy,
            "trusted": sorted(rulebook.trusted) if rulebook else [],
            "rules": [describe(rule) for rule in ranked],
        }
        print(json.dumps(facts))
    elif rulebook and ranked:
        print(plain(f"{file.path} has no errors. Its rules by precedence, with their lines:"))
        for rule in ranked:
            name = rule.given_name and f"{rule.given_name}: "
            print(plain(f"{rule.line:>5}  {name}{rule.text}"))
        if rulebook.trusted:
            print(plain(f"Signatures are taken from {', '.join(sorted(rulebook.trusted))}."))
        print(f"In a conflict, {POLICIES[rulebook.policy]}.")
    else:
        print(plain(f"You have no rules. They go in {file.path}, one a line, such as:"))
        print('  spam if subject contains "you have won"')


@command.command()
@options.as_json
def attributes(as_json: bool) -> None:
    """List the attributes that a rule can test."""
    lines = (f"{name:<21}{meaning}" for name, meaning in DESCRIPTIONS.items())
    print(json.dumps(DESCRIPTIONS) if as_json else "\n".join(lines))


@command.command("test", cls=options.SourcesCommand)
@options.sources
@options.as_json
@options.model
@options.rules
@options.quiet
def try_rules(
    as_json: bool, location: Location, rules_path: str | None, quiet: bool, **given: Any
) -> None:
    """Give each rule's coverage and accuracy on labelled mail, and the conflicts."""
    sources = options.take_sources(given)
    if sources.sheet:
        raise UsageError("your rules test mail, so they cannot be tried on a --table")
    file = locate_rules(rules_path)
    rulebook = open_rules(file)
    if not rulebook:
        raise ConfigError(f"there are no rules to test; write some in {file.path}, or give --rules")
    with Judge(open_model(location.table)) as judge:
        tried = guarded([partial(try_all, rulebook, judge.scorer)], sources.read())
        results = [result for _, result in with_progress(tried, "Testing", quiet)]
    outcomes = [result for result in results if isinstance(result, Outcome)]
    skipped = [result for result in results if isinstance(result, Skipped)]
    if not outcomes:
        raise sources.nothing_found(skipped)
    report_skipped(skipped, quiet=True)
    figures = survey(rulebook, outcomes)
    if as_json:
        print(json.dumps(figures))
    else:
        _print_figures(figures)
        _print_findings(figures)


def _messages(number: int) -> str:
    return f"{number:,} message{'s' * (number != 1)}"


def _print_figures(figures: dict[str, Any]) -> None:
    print(
        f"Of {classes(figures['messages'])}, the rules decide {figures['decided']:,}. They call "
        f"{figures['ham_called_spam']:,} ham spam, and {figures['spam_called_ham']:,} spam ham.\n"
    )
    rows = []
    for rule in figures["rules"]:
        shares = percent(rule["coverage"]), percent(rule["accuracy"])
        fired, decided = f"{rule['fired']:,}", f"{rule['decided']:,}"
        rows.append([rule["name"], rule["verdict"], fired, *shares, decided])
    print_grid(["rule", "verdict"], ["fires", "coverage", "accuracy", "decides"], rows)


def _print_findings(figures: dict[str, Any]) -> None:
    rules = figures["rules"]
    findings = {
        "Wrong": [
            f"{rule['name']} on {_messages(rule['wrong'])}, such as {rule['wrong_examples'][0]}"
            for rule in rules
            if rule["wrong"]
        ],
        f"Conflicts ({POLICIES[figures['settle_by']]})": [
            f"{each['winner']} beats {each['loser']} on {_messages(each['messages'])}, "
            f"such as {each['examples'][0]}"
            for each in figures["conflicts"]
        ],
        "Never fire": [f"{rule['name']}: {rule['text']}" for rule in rules if not rule["fired"]],
        "Too slow, or a header too long, to test": [
            f"{rule['name']} on {_messages(rule['undecided'])}"
            for rule in rules
            if rule["undecided"]
        ],
    }
    for heading, lines in findings.items():
        if lines:
            print(f"\n{heading}:", *map(plain, lines), sep="\n  ")

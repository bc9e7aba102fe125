"""spamnb rules"""

import json

import click

from spamnb.classify import locate_rules, open_rules, ranked_rules
from spamnb.cli import options, rules_mine, rules_survey
from spamnb.cli.output import plain
from spamnb.features.attributes import DESCRIPTIONS
from spamnb.rules.rulebook import POLICIES
from spamnb.rules.survey import describe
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


command.add_command(rules_survey.command)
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
    ranked = ranked_rules(rulebook, location.table) if rulebook else []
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

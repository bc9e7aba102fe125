"""spamnb network"""

import json

import click

from spamnb.cli import options
from spamnb.cli.output import console, plain
from spamnb.errors import UsageError
from spamnb.models.tabular.network import Dependency, Network
from spamnb.store.location import Location
from spamnb.store.table import Table


@click.command("network")
@click.option("--dot", is_flag=True, help="Print a graph for Graphviz.")
@options.as_json
@options.model
def command(dot: bool, as_json: bool, location: Location) -> None:
    """Show the dependencies that a network model found.

    \b
    Examples:
      spamnb network | head -20
      spamnb network --dot | dot -Tsvg > network.svg
    """
    if dot and as_json:
        raise UsageError("give --dot or --json, not both")
    with Table(location.table) as table:
        network, kind = table.load().model, table.settings.kind
    if not isinstance(network, Network):
        raise UsageError(
            f"{location.table} is a {kind} model; for dependencies, train one with --kind network"
        )
    if dot:
        print(network.graphviz(), end="")
    elif as_json:
        print(json.dumps({"dependencies": [each._asdict() for each in network.dependencies()]}))
    elif dependencies := network.dependencies():
        _print_table(dependencies)
    else:
        print("The network has found no dependencies: each variable depends on the class alone.")


def _print_table(dependencies: list[Dependency]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.table import Column
    from rich.table import Table as Grid

    grid = Grid(
        Column("variable", overflow="fold"),
        Column("depends on", overflow="fold"),
        Column("bits", justify="right"),
        box=SIMPLE_HEAD,
        show_edge=False,
    )
    for parent, child, information in dependencies:
        grid.add_row(plain(child), plain(parent), f"{information:.3f}")
    console().print(grid)

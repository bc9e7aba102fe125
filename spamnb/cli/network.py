"""spamnb network"""

import json
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.output import plain, print_grid
from spamnb.errors import UsageError
from spamnb.models.one_vs_rest import OneVsRest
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
        model, kind = table.parts[-1].model_for(), table.settings.kind
    if kind != "network":
        raise UsageError(
            f"{location.table} is a {kind} model; for dependencies, train one with --kind network"
        )
    networks: dict[str, Any] = model.models if isinstance(model, OneVsRest) else {"": model}
    if as_json:
        edges = [
            edge._asdict() | ({"class": name} if name else {})
            for name, each in networks.items()
            for edge in each.dependencies()
        ]
        print(json.dumps({"dependencies": edges}))
        return
    for name, each in networks.items():
        if name:
            print(f"{'// ' * dot}{plain(name)} against the other classes")
        if dot:
            print(each.graphviz(), end="")
        elif dependencies := each.dependencies():
            rows = ((child, parent, f"{bits:.3f}") for parent, child, bits in dependencies)
            print_grid(["variable", "depends on"], ["bits"], rows)
        else:
            print("The network has found no dependencies: each variable depends only on the class.")

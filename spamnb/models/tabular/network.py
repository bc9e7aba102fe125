"""Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, Machine Learning 29, 1997)."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

from spamnb.models.base import Case, Settings
from spamnb.models.clauses import token_set
from spamnb.models.tabular.naive_bayes import NaiveBayes, Term
from spamnb.models.tabular.variables import Variable

TOKENS = 500
# How many cases' worth of P(state | class) is mixed into P(state | parent, class).
BACKOFF = 5


class Dependency(NamedTuple):
    parent: str
    child: str
    # Their mutual information given the class, in bits.
    information: float


class Parent(NamedTuple):
    # Its position among the nodes.
    node: int
    information: float
    # By class, then by the parent's state, how many cases had each state of the child.
    counts: dict[str, list[list[int]]]


class Node(NamedTuple):
    variable: Variable
    # By class, how many cases had each state.
    counts: dict[str, list[int]]
    parent: Parent | None


class Network(NaiveBayes):
    """Each variable depends on the class and on at most one other variable."""

    def __init__(self, parameters: dict[str, Any], settings: Settings) -> None:
        super().__init__(parameters, settings)
        self.nodes = []
        for each in parameters["nodes" if "nodes" in parameters else "variables"]:
            parent = Parent(**each["parent"]) if each.get("parent") else None
            self.nodes.append(Node(Variable.load(each), each["counts"], parent))

    @classmethod
    def fit(cls, cases: Sequence[Case], labels: Sequence[int], settings: Settings) -> Self:
        from spamnb.models.tabular.states import tabulate
        from spamnb.models.tabular.tree import parents

        sample = tabulate(cases, labels, settings, TOKENS)
        edges = parents(sample)
        nodes = [each | {"parent": edges.get(at)} for at, each in enumerate(sample.tallies())]
        return cls({"cases": sample.cases(), "nodes": nodes}, settings)

    def dependencies(self) -> list[Dependency]:
        """The edges between variables, the strongest first."""
        edges = [
            Dependency(str(self.nodes[parent.node].variable), str(variable), parent.information)
            for variable, _, parent in self.nodes
            if parent
        ]
        return sorted(edges, key=lambda edge: -edge.information)

    def graphviz(self) -> str:
        """The network in the DOT language, without the class, which is a parent of every node."""
        lines = ["digraph network {", "  rankdir=LR;", "  node [shape=box];"]
        for index, (variable, _, parent) in enumerate(self.nodes):
            # Graphviz reads HTML entities even in a quoted label.
            label = str(variable).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
            lines.append(f'  n{index} [label="{label}"];')
            if parent:
                lines.append(f'  n{parent.node} -> n{index} [label="{parent.information:.3f}"];')
        return "\n".join([*lines, "}\n"])

    def terms(self, case: Case) -> Iterator[Term]:
        tokens = token_set(case.tokens)
        states = [node.variable.state(case.attributes, tokens) for node in self.nodes]
        for node, state in zip(self.nodes, states, strict=True):
            if state is not None:
                given = states[node.parent.node] if node.parent else None
                logs = [math.log(self._share(node, name, state, given)) for name in self.classes]
                yield partial(self._describe, node, state, given), logs

    def _describe(self, node: Node, state: int, given: int | None) -> str:
        name = node.variable.describe(state)
        if node.parent is None or given is None:
            return name
        return f"{name}, given {self.nodes[node.parent.node].variable.describe(given)}"

    def _share(self, node: Node, name: str, state: int, given: int | None) -> float:
        """P(state | class), or P(state | parent, class) if the parent's state is `given`."""
        counts = node.counts[name]
        alone = self.likelihood(counts[state], sum(counts), len(counts))
        if node.parent is None or given is None:
            return alone
        counts = node.parent.counts[name][given]
        if self.settings.classic:
            return self.likelihood(counts[state], sum(counts), len(counts))
        return (counts[state] + BACKOFF * alone) / (sum(counts) + BACKOFF)

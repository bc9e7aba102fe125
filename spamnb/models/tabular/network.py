"""Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, Machine Learning 29, 1997)."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from spamnb.models.base import CLASSES, Case, Evidence, Settings
from spamnb.models.clauses import token_set
from spamnb.models.contract import AttributeModel
from spamnb.models.tabular.variables import Variable, likelihood, prior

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


class Network(AttributeModel):
    """Each variable depends on the class and on at most one other variable."""

    def __init__(self, cases: dict[str, int], nodes: list[Node], settings: Settings) -> None:
        self.cases = cases
        self.nodes = nodes
        self.classic = settings.classic
        self.alpha = 1.0 if settings.alpha is None else settings.alpha

    @classmethod
    def fit(cls, cases: Sequence[Case], is_spam: Sequence[bool], settings: Settings) -> Self:
        from spamnb.models.tabular.states import tabulate
        from spamnb.models.tabular.tree import joint_counts, parents

        sample = tabulate(cases, is_spam, settings, TOKENS)
        edges = {
            child: Parent(parent, information, joint_counts(sample, parent, child))
            for child, (parent, information) in parents(sample).items()
        }
        nodes = [
            Node(variable, sample.counts(index), edges.get(index))
            for index, variable in enumerate(sample.variables)
        ]
        return cls(sample.cases(), nodes, settings)

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: object) -> Self:
        nodes = [
            Node(Variable.load(each), each["counts"], each["parent"] and Parent(**each["parent"]))
            for each in parameters["nodes"]
        ]
        return cls(parameters["cases"], nodes, settings)

    def parameters(self) -> dict[str, Any]:
        nodes = [
            {**variable.parameters(), "counts": counts, "parent": parent and parent._asdict()}
            for variable, counts, parent in self.nodes
        ]
        return {"cases": self.cases, "nodes": nodes}

    def score(self, case: Case) -> float:
        # Naming the terms would take longer than working them out.
        weights = [weight for _, _, _, weight in self._terms(case)]
        return math.fsum([prior(self.cases).weight, *weights])

    def evidence(self, case: Case) -> list[Evidence]:
        terms = [prior(self.cases)]
        for node, state, given, weight in self._terms(case):
            name = node.variable.describe(state)
            if node.parent and given is not None:
                name += f", given {self.nodes[node.parent.node].variable.describe(given)}"
            terms.append(Evidence(name, weight))
        return terms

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

    def _terms(self, case: Case) -> list[tuple[Node, int, int | None, float]]:
        """For each known variable: its node, its state, its parent's state, and the log ratio."""
        tokens = token_set(case.tokens)
        states = [node.variable.state(case.attributes, tokens) for node in self.nodes]
        terms = []
        for node, state in zip(self.nodes, states, strict=True):
            if state is not None:
                given = states[node.parent.node] if node.parent else None
                ham, spam = (self._likelihood(node, name, state, given) for name in CLASSES)
                terms.append((node, state, given, math.log(spam / ham)))
        return terms

    def _likelihood(self, node: Node, name: str, state: int, given: int | None) -> float:
        counts = node.counts[name]
        alone = likelihood(counts[state], sum(counts), len(counts), self.alpha)
        if node.parent is None or given is None:
            return alone
        counts = node.parent.counts[name][given]
        if self.classic:
            return likelihood(counts[state], sum(counts), len(counts), self.alpha)
        return (counts[state] + BACKOFF * alone) / (sum(counts) + BACKOFF)

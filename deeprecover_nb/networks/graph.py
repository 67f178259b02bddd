"""The layered graph under a convolutional network: validation, and its wiring as arrays."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Set
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from .._checks import MAX_EDGES, MAX_PARAMETERS, listed, ordered, within_limit
from .._types import Integers, Mask
from .shifts import Point, Shifts


class Edge(NamedTuple):
    """A convolution from `source` to `target`, with one parameter at each offset in `taps`."""

    source: Hashable
    target: Hashable
    taps: tuple[Point, ...]


class Stack(NamedTuple):
    """The terms in which a stack of convolutions was given, and how its own outputs lie.

    Away from the borders, and apart from a constant for each channel, sample j of the stack's own
    output is sample j · stride of the network's. Padding and cropping on the left are in the taps.
    """

    channels: int  # outputs that are interleaved along the last axis
    taps: list[tuple[range, ...]]  # for each layer as it is applied, and each axis
    kernels: list[tuple[int, int, int]]  # edge e holds weights[j][out, in]
    counts: tuple[int, ...]  # of each layer's kernels, whether or not they feed the chosen output
    stride: tuple[int, ...]  # the product of all strides, on each axis
    extra: tuple[int, ...]  # L samples of input give (L + extra) // stride of output
    interior: bool  # whether, on n samples, some of its own outputs are the network's
    scope: str  # how the user's layers differ from this network

    def output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The spatial shape of the stack's own output, for an input of this spatial shape."""
        axes = zip(shape, self.extra, self.stride, strict=True)
        return tuple(max(0, (length + extra) // stride) for length, extra, stride in axes)


@dataclass(frozen=True)
class Wiring:
    """One layer. Each array has an entry for each parameter; nodes are numbered in their level."""

    edge: Integers
    source: Integers
    target: Integers
    offset: Integers  # the shift by which the tap acts
    sources: int  # how many nodes there are on the side of the leaves
    targets: int  # and on the side of the root
    shifts: Shifts

    @property
    def first_taps(self) -> Mask:
        """Which parameters are the first of their edge."""
        return np.asarray(np.diff(self.edge, prepend=-1) != 0)


def describe(number: int, edge: Edge) -> str:
    """Name an edge in a message."""
    return f"edge {number} ({edge.source} → {edge.target})"


def read_edges(edges: Any, shifts: Shifts) -> tuple[Edge, ...]:
    """Validate each edge on its own. Edges that were given the same taps share the work."""
    result, parameters, known = [], 0, dict[int, tuple[Point, ...]]()
    triples = ordered(edges, "edges", MAX_EDGES)  # held, so that no two taps share an id
    for number, edge in enumerate(triples):
        if not isinstance(edge, (tuple, list)) or len(edge) != 3:
            raise TypeError(f"Edge {number} must be (source, target, taps), not {edge!r:.60}.")
        source, target, given = edge
        try:
            hash((source, target))
            if fresh := id(given) not in known:
                read = [shifts.read(tap) for tap in listed(given, "The taps")]
                known[id(given)] = tuple(sorted(read) if isinstance(given, Set) else read)
        except (TypeError, ValueError) as error:
            raise type(error)(f"Edge {number} ({source} → {target}): {error}") from None
        edge = Edge(source, target, taps := known[id(given)])
        if not taps:
            raise ValueError(f"There are no taps on {describe(number, edge)}. Give at least one.")
        if fresh and len(set(taps)) < len(taps):
            twice = Counter(taps).most_common(1)[0][0]
            raise ValueError(f"Tap {twice} appears twice on {describe(number, edge)}.")
        parameters += len(taps)
        within_limit(parameters, "taps", "Leave out the taps that stay zero.", MAX_PARAMETERS)
        result.append(edge)
    if not result:
        raise ValueError("edges is empty. Give at least one (source, target, taps).")
    return tuple(result)


def find_levels(edges: tuple[Edge, ...]) -> tuple[tuple[Hashable, ...], ...]:
    """Group the nodes by their distance from the root, each level in order of first appearance."""
    children: dict[Hashable, list[Hashable]] = defaultdict(list)
    for source, target, _ in edges:
        children[target].append(source)
    sources = dict.fromkeys(edge.source for edge in edges)
    roots = [node for node in children if node not in sources]

    def fault(message: str) -> ValueError:
        """A cycle shows up as any of the other faults, so look for one before blaming them."""
        try:
            TopologicalSorter(children).prepare()
        except CycleError as error:
            return ValueError(f"The graph has a cycle: {' → '.join(map(str, error.args[1]))}.")
        return ValueError(message)

    if len(roots) != 1:
        raise fault(
            f"The graph has {len(roots)} roots ({', '.join(map(str, roots[:5]))}) and must have "
            "one. Edges are (source, target, taps) and point to the root."
        )
    unequal = "Paths have unequal lengths: {}. Lengthen the short one by edges with taps [0]."
    depth, queue = {roots[0]: 0}, roots
    for node in queue:
        for child in children.get(node, ()):
            if child not in depth:
                depth[child] = depth[node] + 1
                queue.append(child)
            elif depth[child] != depth[node] + 1:
                steps = f"{depth[child]} and {depth[node] + 1}"
                raise fault(unequal.format(f"node {child} is both {steps} edges from the root"))
    if len(depth) <= len(sources):
        raise fault("Some nodes do not reach the root.")
    deepest = queue[-1]
    levels: list[list[Hashable]] = [[roots[0]], *([] for _ in range(depth[deepest]))]
    for node in sources:
        if node not in children and depth[node] != depth[deepest]:
            lengths = f"{depth[node]} from leaf {node}, but {depth[deepest]} from leaf {deepest}"
            raise fault(unequal.format(lengths))
        levels[depth[node]].append(node)
    return tuple(map(tuple, levels))


def runs_into(edges: tuple[Edge, ...]) -> dict[Hashable, dict[Hashable, list[int]]] | None:
    """Cut a tree into runs of edges without a branch, or return None if it is no tree.

    The root and each branching node, parents first, map to {a run's far end: its edge numbers}.
    """
    sources = {edge.source for edge in edges}
    if len(sources) < len(edges):
        return None
    into: dict[Hashable, list[int]] = defaultdict(list)
    for number, edge in enumerate(edges):
        into[edge.target].append(number)
    runs: dict[Hashable, dict[Hashable, list[int]]] = {}
    for node in (queue := list(into.keys() - sources)):
        runs[node] = {}
        for run in ([first] for first in into[node]):
            while len(below := into[end := edges[run[-1]].source]) == 1:
                run += below
            runs[node][end] = run
            if below:
                queue.append(end)
    return runs


def wire(
    shifts: Shifts, edges: tuple[Edge, ...], levels: tuple[tuple[Hashable, ...], ...]
) -> tuple[Wiring, ...]:
    """Lay the parameters out by layer, then edge, then tap."""
    place = {node: (k, i) for k, level in enumerate(levels) for i, node in enumerate(level)}
    rows: list[list[int]] = [[] for _ in levels[1:]]
    for number, (source, target, taps) in enumerate(edges):
        (layer, upper), lower = place[target], place[source][1]
        for tap in taps:
            rows[layer] += (number, lower, upper, shifts.of(tap))
    tables = (np.array(row, dtype=np.int64).reshape(-1, 4).T.copy() for row in rows)
    return tuple(
        Wiring(edge, source, target, offset, len(levels[k + 1]), len(levels[k]), shifts)
        for k, (edge, source, target, offset) in enumerate(tables)
    )

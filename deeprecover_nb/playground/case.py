"""What the playground holds at one moment. Every edit gives a new case, so undoing is exact."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from random import Random
from typing import TypeAlias

from .._checks import within_limit
from .._types import Layers
from ..files.networks import SavedNetwork
from ..networks.convolutional import ConvNetwork
from ..networks.families import Support
from ..networks.trees import conv_chain, haar_tree
from .board import Board
from .describe import describe

#: An edge's number and an offset on that edge.
Tap: TypeAlias = tuple[int, int]
Links: TypeAlias = tuple[tuple[Hashable, Hashable], ...]

GRAPHS = {"wavelet": "Wavelet tree", "packet": "Packet tree", "chain": "Chain"}
DEEPEST = 4  # of those
MAX_N, MAX_EDGES, MAX_DEPTH, MAX_OUTSIDE = 128, 64, 12, 64  # of a network from a file


@dataclass(frozen=True)
class Case:
    """A graph whose edges offer every offset, and one or two supports on it.

    Attributes
    ----------
    links
        The (source, target) of each edge.
    carriers
        The edges that only carry a detail on to full depth. They offer the one tap 0.
    outside
        Offsets on offer beside 0, …, n − 1. Reducing them mod n would merge two parameters into
        one, and hide the very collision that a short signal causes.
    graph
        A key of `GRAPHS`, or None for a graph from a file.
    pattern
        The taps of a filter that a deeper graph adds, before dilation by 2^k in layer k.
    weights
        Those of a file, kept only to be saved again.
    """

    n: int
    links: Links
    carriers: frozenset[int]
    supports: tuple[frozenset[Tap], ...]
    outside: frozenset[int] = frozenset()
    graph: str | None = None
    pattern: tuple[int, ...] = (0, 1)
    weights: Mapping[Tap, float] | None = None

    @cached_property
    def network(self) -> ConvNetwork:
        return _network(self.n, self.links, self.carriers, self.outside)

    @cached_property
    def family(self) -> tuple[Support, ...]:
        return tuple(self.network.support(self._by_edge(support)) for support in self.supports)

    @cached_property
    def board(self) -> Board:
        return describe(self.network, self.family)

    @property
    def h(self) -> Layers | None:
        if self.weights is None:
            return None
        return self.network.parameters(
            [self.weights.get((number, tap), 0.0) for tap in edge.taps]
            for number, edge in enumerate(self.network.edges)
        )

    def toggled(self, which: int, *taps: Tap) -> Case:
        """Switch taps of one support on or off."""
        supports = list(self.supports)
        supports[which] ^= frozenset(taps)
        return replace(self, supports=tuple(supports))

    def with_second(self, wanted: bool) -> Case:
        """Add a second support, which starts as a copy of the first, or drop it."""
        return replace(self, supports=self.supports[:1] * (2 if wanted else 1))

    def with_length(self, n: int) -> Case:
        """The same taps on a signal of another length."""
        used = {tap for taps in (*self.supports, self.weights or ()) for _, tap in taps}
        return replace(self, n=n, outside=frozenset(tap for tap in used if not 0 <= tap < n))

    def with_graph(self, graph: str, depth: int) -> Case:
        """Another graph. Filters that both graphs have keep their taps."""
        new = standard(graph, self.n, depth, self.pattern)
        supports = []
        for support in self.supports:
            kept = dict(zip(self._routes(), self._by_edge(support), strict=True))
            fresh = zip(new._routes(), new._by_edge(new.supports[0]), strict=True)
            supports.append(as_taps(kept.get(route, taps) for route, taps in fresh))
        return replace(new, supports=tuple(supports)).with_length(self.n)

    def random_move(self, rng: Random) -> tuple[int, int, int | None, int | None]:
        """Choose a support, a filter edge, a tap to switch off and a tap to switch on."""
        which = rng.randrange(len(self.supports))
        filters = [number for number in range(len(self.links)) if number not in self.carriers]
        edge = rng.choice(filters or [0])
        on = self._by_edge(self.supports[which])[edge]
        off = [tap for tap in self.network.edges[edge].taps if 0 <= tap < self.n and tap not in on]
        return which, edge, rng.choice(on) if on else None, rng.choice(off) if off else None

    def _by_edge(self, support: frozenset[Tap]) -> list[list[int]]:
        taps: list[list[int]] = [[] for _ in self.links]
        for edge, tap in sorted(support):
            taps[edge].append(tap)
        return taps

    def _routes(self) -> list[Hashable]:
        """The name that each edge's source has in a tree. A chain is the low-pass branch."""
        if self.graph == "chain":
            return ["a" * (k + 1) for k in range(len(self.links))]
        return [source for source, _ in self.links]


def as_taps(by_edge: Iterable[Iterable[int]]) -> frozenset[Tap]:
    """A support, from the taps that it keeps on each edge."""
    return frozenset((edge, tap) for edge, taps in enumerate(by_edge) for tap in taps)


def standard(graph: str, n: int, depth: int, pattern: Sequence[int] = (0, 1)) -> Case:
    """A tree or chain whose filters in layer k have the taps 2^k × `pattern`."""
    if graph == "chain":
        net = conv_chain(n, [[0, 1]] * depth)
    else:
        net = haar_tree(n, depth, packet=graph == "packet")
    carriers = _carriers(net)
    taps = [
        [0] if number in carriers else [2 ** net.locate(number, 0)[0] * tap for tap in pattern]
        for number in range(len(net.edges))
    ]
    case = Case(n, _links(net), carriers, (as_taps(taps),), graph=graph, pattern=tuple(pattern))
    return case.with_length(n)


def from_saved(saved: SavedNetwork) -> Case:
    """The case in a file, or a `ValueError` that says why the playground cannot show it."""
    net, advice = saved.net, "Use dr.load_network, then dr.check_nsp or dr.report."
    if not isinstance(net, ConvNetwork):
        raise ValueError(f"The playground shows only convolutional networks. {advice}")
    if net.shifts.on_image:
        raise ValueError(f"The playground shows only 1-D signals, and not images. {advice}")
    outside = frozenset(tap for edge in net.edges for tap in edge.taps if not 0 <= tap < net.n)
    within_limit(net.n, "samples in a signal for the playground", advice, MAX_N)
    within_limit(net.depth, "layers for the playground", advice, MAX_DEPTH)
    within_limit(len(net.edges), "edges for the playground", advice, MAX_EDGES)
    within_limit(len(outside), "offsets outside 0 to n − 1 for the playground", advice, MAX_OUTSIDE)
    if saved.family is None:
        supports = [as_taps(edge.taps for edge in net.edges)]
    elif isinstance(saved.family, tuple):
        supports = [as_taps(net.taps(support)) for support in saved.family[:3]]
    else:
        raise ValueError(f"The playground edits one or two supports, not a sparse family. {advice}")
    if len(supports) > 2:
        raise ValueError(
            f"The playground edits one or two supports, and this family has more. {advice}"
        )
    weights = None
    if saved.h is not None:
        weights = {
            (number, tap): weight
            for number, kernel in enumerate(net.kernels(saved.h))
            for tap, weight in zip(net.edges[number].taps, kernel.tolist(), strict=True)
            if weight
        }
    return Case(net.n, _links(net), _carriers(net), tuple(supports), outside, weights=weights)


@lru_cache(maxsize=8)  # a click changes only the family
def _network(
    n: int, links: Links, carriers: frozenset[int], outside: frozenset[int]
) -> ConvNetwork:
    offsets = sorted({*range(n), *outside})
    return ConvNetwork(
        n, [(*link, [0] if e in carriers else offsets) for e, link in enumerate(links)]
    )


def _links(net: ConvNetwork) -> Links:
    return tuple((edge.source, edge.target) for edge in net.edges)


def _carriers(net: ConvNetwork) -> frozenset[int]:
    return frozenset(
        number
        for number, edge in enumerate(net.edges)
        if edge.taps == (0,) and edge.source == f"{edge.target}_"
    )

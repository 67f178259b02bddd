"""The networks of a chain or tree that have one X, as ways to share out the roots again.

A leaf's response is the product of the kernels on its path. So an edge may take any roots that all
the leaves below it have, in whole bundles, until its room is filled (lesson 12). A node whose
leaves share no root below it is *pinned*, and cuts the tree into pieces that trade on their own.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import chain, islice, product

import numpy as np

from ..._checks import TooLargeError
from ..._scaling import norm
from ..._types import Array, Mask
from ...networks.base import Network
from ...networks.convolutional import ConvNetwork
from ...networks.graph import runs_into
from .bundles import Kernel, Pool, bundles_of
from .dealing import Player, count_splits, deals
from .roots import distinct, group

#: Kernels, from the side of the output towards a leaf.
Path = list[Kernel]
#: The new q of each kernel that changes.
Change = dict[Kernel, Array]


class UncountedError(Exception):
    """Why the twins cannot be found by sharing out roots."""


class Sharings:
    """The ways to share out the roots of given weights. Raises `UncountedError` where none apply.

    Attributes
    ----------
    count
        How many there are, the given one included, or None if counting is past a limit.
    clear
        Whether rounding leaves no doubt about which roots are equal.
    even
        Whether the taps are evenly spaced. If not, a sharing may need a tap that is missing.
    """

    def __init__(self, net: Network, support: Mask, weights: Array) -> None:
        self._pieces: list[_Piece] = []
        try:
            for paths in (parts := list(_cut(net, support, weights))):
                with suppress(TooLargeError):  # the other pieces may still show a twin
                    self._pieces.append(_Piece(paths))
        except (TooLargeError, FloatingPointError) as error:
            raise UncountedError(f"The roots were not counted. {error}".strip()) from None
        self.clear = all(piece.clear for piece in self._pieces)
        self.even = all(len(k.powers) > k.room for piece in self._pieces for k in piece.players)
        self.count: int | None = None
        with suppress(TooLargeError):
            if len(self._pieces) == len(parts):
                self.count = math.prod(piece.count() for piece in self._pieces)

    def others(self, most: int) -> list[Change]:
        """Up to `most` of the other sharings. Each piece may change, or stay as it is."""
        if self.count == 1:
            return []
        options: list[list[Change]] = []
        for piece in self._pieces:
            options.append([{}])
            with suppress(TooLargeError):  # keep as many as can be listed
                options[-1].extend(islice(piece.others(), most))
        choices = islice(product(*options), 1, most + 1)
        return [{k: q for change in choice for k, q in change.items()} for choice in choices]


def changed(weights: Array, change: Change) -> Array:
    """All the weights after a change. What falls on a missing tap is lost."""
    result = weights.copy()
    for kernel, q in change.items():
        result[kernel.parameters] = q[kernel.powers]
    return result


class _Piece:
    """Paths whose products have to stay the same. Each kernel that has roots is a player.

    The kernels' roots are pooled, equal ones are merged, and they are tied into bundles at each
    spacing. A sharing is then a deal of those bundles.
    """

    def __init__(self, paths: list[Path]) -> None:
        pool = Pool(_with_room(paths))
        labels, best, clear = distinct(pool.logs, pool.radii)
        spacings = set(pool.spacings.values())
        bundles = {d: bundles_of(pool.logs[best], pool.radii[best], d) for d in spacings}
        self.paths, self.players = paths, dict[Kernel, Player]()
        self.clear = pool.clear and clear and all(b.clear for b in bundles.values())
        for (kernel, d), own in zip(pool.spacings.items(), pool.table(labels), strict=True):
            hand = bundles[d].within(own)
            if hand @ bundles[d].sizes != kernel.room:
                raise FloatingPointError("Rounding hides how a kernel's roots belong together.")
            on_paths = np.array([kernel in path for path in paths])
            self.players[kernel] = Player(bundles[d], on_paths, (kernel.room,), hand)

    def count(self) -> int:
        """How many sharings there are. Kernels of one run and spacing trade freely, as a team."""
        members = defaultdict(list)
        for kernel, player in self.players.items():
            members[kernel.run, kernel.spacing].append(player)
        teams = [reduce(Player.join, players) for players in members.values()]
        return sum(math.prod(map(count_splits, teams, deal.hands)) for deal in deals(teams))

    def others(self) -> Iterator[Change]:
        """The sharings other than the given one.

        A kernel is its roots and a constant. If it kept the constant, all products would stay the
        same. It keeps its norm instead, and the last kernel of each path makes up for the gain.
        """
        constants = {}
        for kernel, player in self.players.items():
            plain = player.bundles.polynomial(player.hand)
            constants[kernel] = kernel.q @ (plain / (plain @ plain))
        for deal in deals(list(self.players.values())):
            change, gains = {}, {}
            for (kernel, player), hand in zip(self.players.items(), deal.hands, strict=True):
                if (hand != player.hand).any():
                    plain = player.bundles.polynomial(hand)
                    constant = math.copysign(norm(kernel.q) / np.linalg.norm(plain), plain.sum())
                    change[kernel], gains[kernel] = constant * plain, constant / constants[kernel]
            for path in self.paths:
                if on_path := [gains[kernel] for kernel in path if kernel in gains]:
                    change[path[-1]] = change.get(path[-1], path[-1].q) / math.prod(on_path)
            if change:
                yield change


def _cut(net: Network, on: Mask, weights: Array) -> Iterator[list[Path]]:
    """Cut the tree at its pinned nodes, from the leaves up. Yield the pieces that can trade."""
    if not isinstance(net, ConvNetwork):
        raise UncountedError("Twins are counted only in a convolutional network.")
    if net.shifts.on_image:
        raise UncountedError("Roots are counted only on 1-D signals, and not on images.")
    if (runs := runs_into(net.edges)) is None:
        raise UncountedError(
            "Roots are counted only in a chain or tree, and here a node has two edges out."
        )
    if (reach := net.reach(on, net.flat_taps)) > net.n:
        raise UncountedError(
            f"Roots are counted only if no path wraps round, which takes n ≥ {reach:,}."
        )
    if not np.bincount(net.layout.kernel, weights != 0).all():
        raise UncountedError("A kernel is zero.")

    def kernel(run: Hashable, edge: int) -> Kernel:
        layer, span = net.layout.spans[edge]
        parameters = net.layout.starts[layer] + np.arange(span.start, span.stop)
        parameters = parameters[on[parameters]]
        taps = np.array([net.flat_taps[i] for i in parameters], dtype=object)
        delays = (taps - taps.min()).astype(np.int64)
        spacing = math.gcd(*delays) or 1
        powers = delays // spacing
        return Kernel(run, spacing, int(powers.max()), parameters, powers, weights[parameters])

    below: dict[Hashable, list[Path]] = {}  # from a node that is not pinned to the next that are
    for node, branches in reversed(runs.items()):
        by_branch = []
        for end, run in branches.items():
            own = [kernel(end, edge) for edge in run]
            by_branch.append([own + rest for rest in below.pop(end, [[]])])
        if node != net.root and _may_share_a_root(together := [*chain(*by_branch)]):
            below[node] = together
        else:
            yield from (paths for paths in by_branch if len(_with_room(paths)) > 1)


def _with_room(paths: list[Path]) -> list[Kernel]:
    """The kernels that have roots. Those with few choices come first: wide spacings, odd rooms."""
    kernels = dict.fromkeys(kernel for kernel in chain(*paths) if kernel.room)
    return sorted(kernels, key=lambda kernel: (-kernel.spacing, kernel.room % 2 == 0))


def _may_share_a_root(paths: list[Path]) -> bool:
    """Whether some root lies on every path, if roots that are in doubt count as equal."""
    if not (kernels := _with_room(paths)):
        return False
    pool = Pool(kernels)
    passes = np.array([[kernel in path for kernel in kernels] for path in paths])
    return bool((passes @ pool.table(group(pool.logs, pool.radii))).all(axis=0).any())

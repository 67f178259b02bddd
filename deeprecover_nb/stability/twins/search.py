"""Finding twins where they cannot be counted: by simple moves, and by descent. And checking one."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations, islice
from typing import Any

import numpy as np

from ..._checks import TooLargeError
from ..._random import generator
from ..._scaling import ldexp, norm, split
from ..._types import Array, Layers, Mask
from ...networks.base import Network
from ...networks.convolutional import ConvNetwork
from ...networks.families import Family
from ...networks.graph import runs_into
from ...networks.loss import Loss
from ...networks.shifts import as_coordinates
from ..local import MAX_LOCAL_PARAMETERS
from ..nodes import Links, count_rescalings
from ..verdicts import Engine

_STARTS, _STEPS = 24, 60  # of the descent
_WORK = 10**6  # starts × the cost of a step, which leaves a large network fewer starts
_NEARBY = 0.3  # the share of h by which a start near it is moved
SAME, _EXACT = 1e-9, 1e-13  # of X: the most by which a twin misses it, and a fit that is offered
_MOVES = 8  # of each kind that are tried


def same_product(net: Network, h: Layers, g: Layers) -> bool:
    """Whether the two products agree to nine digits."""
    try:
        (first, power), (second, other) = net.output(h), net.output(g)
    except TooLargeError:
        return False
    return bool(np.linalg.norm(first - ldexp(second, other - power)) <= SAME * norm(first))


def gap(links: list[Links], h: Layers, g: Layers) -> float:
    """‖P(h) − P(g)‖ / ‖P(h)‖ over the paths, which no rescaling changes. It is good to 1e-8."""
    totals, power = np.ones((3, 1)), 0
    for link, first, second in zip(links, h, g, strict=True):
        (a, e), (b, f) = split(first[link.kept]), split(second[link.kept])
        terms = totals[:, link.target] * [a * a, a * b, b * b]
        totals = split(np.array([np.bincount(link.source, row) for row in terms], dtype=float))[0]
        power += f - e
    own, mixed, other = ldexp(totals.sum(axis=1), power * np.arange(3))
    return math.sqrt(max(0, own - 2 * mixed + other) / own) if own else math.inf if other else 0


def hidden_changed(engine: Engine, links: list[Links], h: Layers) -> Layers | None:
    """Change the weights whose every path has a zero, if that is more than a rescaling."""
    weights, on_paths = np.concatenate(h), np.concatenate([link.kept for link in links])
    if len(weights) > MAX_LOCAL_PARAMETERS or weights[on_paths].all():
        return None
    live = np.concatenate([link.kept for link in engine.links(weights != 0)])
    seen = engine.net.layout.by_layer(np.where(on_paths & ~live, 0.0, weights))
    hidden = np.count_nonzero(weights[on_paths & ~live])
    if not hidden or hidden + count_rescalings(links, seen) <= count_rescalings(links, h):
        return None
    rng = generator()
    return tuple(s + (w - s) * rng.uniform(0.2, 1, len(w)) for w, s in zip(h, seen, strict=True))


def mixed(net: ConvNetwork, h: Layers) -> Iterator[Layers]:
    """Add one channel to another with the same neighbours and taps, and undo it a layer later."""
    sides: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for number, (source, target, _) in enumerate(net.edges):
        sides[target][0].append(number)
        sides[source][1].append(number)
    alike: dict[Any, list[tuple[list[int], list[int]]]] = defaultdict(list)
    for into, out in filter(all, sides.values()):
        key = tuple(net.edges[e][::2] for e in into), tuple(net.edges[e][1:] for e in out)
        alike[key].append((into, out))
    for (into_a, out_a), (into_b, out_b) in _pairs(alike):
        kernels = list(net.kernels(h))
        a, b = (norm(np.concatenate([kernels[e] for e in into])) for into in (into_a, into_b))
        for changed, added, sign in [(into_a, into_b, 1), (out_b, out_a, -1)]:
            for e, f in zip(changed, added, strict=True):
                kernels[e] = kernels[e] + sign * (a / b if a and b else 1) * kernels[f]
        yield net.parameters(kernels)


def swapped(net: ConvNetwork, h: Layers) -> Iterator[Layers]:
    """Exchange two kernels of one run whose taps differ only by a shift: convolutions commute."""
    alike: dict[Any, list[int]] = defaultdict(list)
    for branches in (runs_into(net.edges) or {}).values():
        for end, run in branches.items():
            for e in (e for e in run if len(net.edges[e].taps) > 1):
                taps = np.array([*map(as_coordinates, net.edges[e].taps)], dtype=object)
                alike[end, *(taps - taps[0]).ravel()].append(e)
    for e, f in _pairs(alike):
        kernels = list(net.kernels(h))
        kernels[e], kernels[f] = kernels[f], kernels[e]
        yield net.parameters(kernels)


def _pairs(alike: dict[Any, list[Any]]) -> Iterator[tuple[Any, Any]]:
    """The first few pairs within the groups."""
    return islice((pair for group in alike.values() for pair in combinations(group, 2)), _MOVES)


def own_loss(net: Network, h: Layers, support: Mask) -> tuple[Loss, Array, Array]:
    """The distance from h's own product, on weights of moderate size.

    With it come h as such weights, and the factors that turn them back into the user's.
    """
    (model, powers), by_layer = net.normalised(), net.layout.by_layer
    scales = [norm(layer) or 1 for layer in by_layer(ldexp(np.concatenate(h), powers))]
    units = ldexp(np.repeat(scales, net.sizes), -powers)
    own, forward = np.concatenate(h) / units, model.forward(support)
    return Loss(forward, support, ldexp(*forward.output(by_layer(own))).ravel()), own, units


def fitted(net: Network, family: Family, h: Layers, near: bool = False) -> Iterator[Layers]:
    """Fit h's own product from starts that are `near` it or anywhere, and yield the exact fits."""
    rng, used, on = generator(), np.concatenate(h) != 0, family.union
    count = int(on.sum())
    entries = math.prod(net.shape) // net.copies * count  # of the Jacobian
    work = entries + entries * count // 100 + 2000 * net.depth  # to form it, solve, and for Python
    if not (starts := min(_STARTS, _WORK // work)):
        return
    loss, own, units = own_loss(net, h, on)

    def draw(attempt: int) -> Array:
        support = family.draw(rng, used & (near or attempt % 4 == 0))
        start = rng.normal(size=len(own)) / np.sqrt(np.repeat(net.sizes, net.sizes))
        return np.asarray((own + _NEARBY * start if near else start) * support)[on]

    for x, error in loss.minima(map(draw, range(starts if loss.entries else 0)), 4, _STEPS):
        if error < _EXACT * (loss.length or 1):
            yield net.layout.by_layer(loss.spread(x) * units)

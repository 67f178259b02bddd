"""Changes of design that may give a convolutional network the per-path NSP.

Each proposal comes from a simple rule, and the engine offers only those that pass the exact check.
They need not be the smallest changes that would do. A proposal leaves out the taps that no support
keeps, and is worded in the terms in which the network was given.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import compress
from operator import mul, sub
from typing import Any

import numpy as np

from ..._checks import MAX_LENGTH, MAX_STEPS, within_limit
from ..._types import Array, Integers, Layers, Mask
from ...networks import walk
from ...networks.convolutional import ConvNetwork
from ...networks.families import Family
from ...networks.shifts import Point, as_point, size_text
from ..results import RepairKind
from .collisions import collision_in_family

_LENGTHS = 64  # signal lengths tried one by one
_RECHECKS = 2**17  # and fewer, if lengths × supports × parameters would exceed this
_SECOND = 2**24  # numbers that the search for collisions handles in about a second
_LAYER = 1000  # it spends the time of so many on the overhead of each layer
_NAMED = 4  # edges whose lost taps are listed

#: A description, the new network, and which of the old parameters it keeps.
_Proposals = Iterator[tuple[str, ConvNetwork, Mask]]


def proposals(net: ConvNetwork, family: Family, h: Layers | None) -> dict[RepairKind, _Proposals]:
    """For each kind of repair, the designs to try in turn."""
    strength = np.abs(np.concatenate(h)) if h else np.zeros(sum(net.sizes))
    return {
        "length": _longer(net, family),
        "dilations": _dilated(net, family.union),
        "taps": _thinned(net, family, strength),
    }


def _rebuilt(
    net: ConvNetwork, on: Mask, size: Iterable[int], coordinates: list[list[int]]
) -> tuple[ConvNetwork, Mask]:
    """The graph with these taps, where they are on. An edge with none on has to keep its first."""
    kernel, firsts = net.layout.kernel, np.concatenate([w.first_taps for w in net.wiring])
    kept = on | (firsts & (np.bincount(kernel, on) == 0)[kernel])
    edges: list[tuple[object, object, list[Point]]] = [(*edge[:2], []) for edge in net.edges]
    for number, *tap in compress(zip(kernel.tolist(), *coordinates, strict=True), kept):
        edges[number][2].append(as_point(tap))
    return ConvNetwork(as_point(map(mul, size, net.units)), edges), kept


def _roomy(net: ConvNetwork, on: Mask, coordinates: list[list[int]]) -> tuple[int, ...]:
    """The size, in the user's units and no less than now, at which these taps do not wrap."""
    axes = zip(coordinates, net.units, net.in_user_units(net.n), strict=True)
    return tuple(max(now, net.reach(on, [c // unit for c in axis])) for axis, unit, now in axes)


def _grow(net: ConvNetwork) -> str:
    return "enlarge the image" if net.shifts.on_image else "lengthen the signal"


def _longer(net: ConvNetwork, family: Family) -> _Proposals:
    """If the only collisions come from wrapping around, more room removes them."""
    on, now, taps = family.union, net.in_user_units(net.n), net.coordinates
    if (roomy := _roomy(net, on, taps)) == now:
        return
    wide, kept = _rebuilt(net, on, roomy, taps)
    if not collision_in_family(wide, family.masks[:, kept]):
        most = max(map(sub, roomy, now))
        for more in [*range(1, most)[: min(_LENGTHS, _RECHECKS // family.masks.size)], most]:
            size = [min(old + more, new) for old, new in zip(now, roomy, strict=True)]
            change = f"{_grow(net)} from {size_text(now)} to {size_text(size)}"
            yield f"Keep the taps, and {change}.", *_rebuilt(net, on, size, taps)


def _dilated(net: ConvNetwork, on: Mask) -> _Proposals:
    """Space the layers like the digits of a number, along each axis."""
    order, what = list(range(net.depth)), "the dilations, listed from the root"
    if net.stack:
        order, what = order[::-1], "the dilations, listed as they are applied"
        if max(net.stack.stride) > 1:
            what += " and each times the strides before it"
    axes = range(len(net.coordinates))
    old, new, taps = map(list, zip(*(_digits(net, on, order, axis) for axis in axes), strict=True))
    if new == old:
        return
    before, after = (
        _some([size_text(dict.fromkeys(axis[k] for axis in steps)) for k in order])
        for steps in (old, new)
    )
    change, now = f"Change {what}, from ({before}) to ({after})", net.in_user_units(net.n)
    yield f"{change}.", *_rebuilt(net, on, now, taps)
    if (size := _roomy(net, on, taps)) != now:
        yield f"{change}, and {_grow(net)} to {size_text(size)}.", *_rebuilt(net, on, size, taps)


def _digits(net: ConvNetwork, on: Mask, order: list[int], axis: int) -> tuple[list[int], ...]:
    """Make each layer's dilation as wide as all the finer layers. Return old, new and the taps."""
    unit, layers = net.units[axis], np.repeat(np.arange(net.depth), net.sizes).tolist()
    pairs = list(zip(layers, net.coordinates[axis], strict=True))
    rows: list[list[int]] = [[] for _ in net.sizes]
    for k, tap in compress(pairs, on):
        rows[k].append(tap // unit)
    old = [math.gcd(*(tap - row[0] for tap in row)) or 1 for row in rows]
    if net.stack:
        old = [-taps[axis].step for taps in net.stack.taps[::-1]]
    new, step = old.copy(), 1
    for k in sorted(order, key=old.__getitem__):
        if len(set(rows[k])) > 1:
            new[k] = step
            step *= 1 + (max(rows[k]) - min(rows[k])) // old[k]
            within_limit(step, "samples in a signal", "", MAX_LENGTH)
    return old, new, [tap // unit // old[k] * new[k] * unit + tap % unit for k, tap in pairs]


def _thinned(net: ConvNetwork, family: Family, strength: Array) -> _Proposals:
    """Drop taps that collide, the weaker of two, and never a support's last on an edge."""
    on = family.union
    kept = _in_one_pass(net, on, strength) if len(family.masks) == 1 else None
    if kept is None and (kept := _one_at_a_time(net, family, strength)) is None:
        return
    lost: dict[int, list[Point]] = {}
    for place in np.flatnonzero(on & ~kept).tolist():
        lost.setdefault(int(net.layout.kernel[place]), []).append(net.flat_taps[place])
    losses = []
    for number, taps in list(lost.items())[:_NAMED]:
        edge = net.edges[number]
        losses.append(f"{{{_some(taps)}}} on {edge.source} → {edge.target}")
        if net.stack:
            j, out, source = net.stack.kernels[number]
            axes = np.unravel_index([*map(edge.taps.index, taps)], [*map(len, net.stack.taps[j])])
            last = ", ".join(f"[{_some([*a])}]" if len(a) > 1 else str(a[0]) for a in axes)
            losses[-1] = f"{net.applied[j]}[{out}, {source}, {last}]"
    more = f"; and others on {len(lost) - _NAMED} more edges" if len(lost) > _NAMED else ""
    description = f"Drop {(on & ~kept).sum()} of the {on.sum()} taps: {'; '.join(losses)}{more}."
    yield description, *_rebuilt(net, kept, net.in_user_units(net.n), net.coordinates)


def _in_one_pass(net: ConvNetwork, on: Mask, strength: Array) -> Mask | None:
    """From the root down, keep each tap that still finds room. None if an edge finds none."""
    kept, work, layout = on.copy(), 0, net.layout
    nothing = np.zeros(0, dtype=np.int64)
    reached = {0: np.zeros(1, dtype=np.int64)}  # the shifts at each node
    masks = walk.prune(net.wiring, layout.by_layer(on))
    for layer, mask, start in zip(net.wiring, masks, layout.starts, strict=False):
        places = np.flatnonzero(mask)
        places = places[np.argsort(-strength[start + places], kind="stable")]
        needed = places[np.unique(layer.edge[places], return_index=True)[1]]
        taken: dict[int, set[int]] = {}
        for i, place in enumerate([*needed, *places[~np.isin(places, needed)]]):
            shifts = net.shifts.add(reached.get(layer.target[place], nothing), layer.offset[place])
            within_limit(work := work + len(shifts), "partial indices to follow", "", MAX_STEPS)
            full = taken.setdefault(layer.source[place], set())
            if full.isdisjoint(new := shifts.tolist()):
                full.update(new)
            elif i < len(needed):
                return None
            else:
                kept[start + place] = False
        reached = {node: np.fromiter(full, np.int64) for node, full in taken.items()}
    return kept


def _one_at_a_time(net: ConvNetwork, family: Family, strength: Array) -> Mask | None:
    """Drop a tap of each collision in turn, for as many rounds as take about a second."""
    kept, supports, kernel = family.union, family.masks, net.layout.kernel
    walks = min(
        walk.count_valid(net.wiring, net.layout.by_layer(kept)), net.shifts.size * len(kept)
    )
    for _ in range(_SECOND // (len(supports) * (len(kept) + _LAYER * net.depth + int(walks)))):
        if (collision := collision_in_family(net, supports & kept)) is None:
            return kept
        options = []
        pairs: Integers = np.transpose(np.add(collision.indices, net.layout.starts[:-1]))
        for k, pair in enumerate(pairs.tolist()):
            for place in pair if pair[0] != pair[1] else ():
                siblings = supports[supports[:, place]][:, kept & (kernel == kernel[place])]
                if (siblings.sum(axis=1) > 1).all():
                    options.append((k, -strength[place], place))
        if not options:
            break
        kept[max(options)[2]] = False
    return None


def _some(numbers: list[Any]) -> str:
    words = list(map(str, numbers))
    return ", ".join(words if len(words) <= 12 else [*words[:8], "…", words[-1]])

"""Fitting a convolutional network on a support without collisions.

Each valid index is then read off its own slot. At any node, the readings of the indices through it
form a rank-1 matrix: (the way to the root) × (the way to a leaf). So the layers are peeled off from
the root, each as the top singular vectors of those matrices, and the leaf layer takes the scale.
Alternating least squares then repeats the pass, with the fitted lower layers as right vectors.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .._checks import MAX_STEPS, within_limit
from .._random import generator
from .._types import Array, Integers, Layers, Mask
from ..networks import walk
from ..networks.convolutional import ConvNetwork
from ..networks.families import strongest
from ..networks.graph import Wiring

_POWER_STEPS = 8
_FURTHER_STARTS = [0, 1, 2] * 4  # their power steps; with none, the weights start at random
_SWEEPS, _STALL = 200, 1e-9  # the most, and the least share that one must gain


def fit(net: ConvNetwork, responses: Array, support: Mask, sparsity: int | None) -> Layers:
    """Fit responses of moderate size, with at most `sparsity` taps a kernel if that is given."""
    steps, slots = _ways_to_leaves(net, support)
    readings, rng = responses.ravel()[slots], generator()
    # Choosing taps adds local minima, so a sparse fit is started several times.
    starts = [_POWER_STEPS] + ([] if sparsity is None else _FURTHER_STARTS)
    fits = (_alternate(net, steps, readings, sparsity, rng, power) for power in starts)
    return min(fits, key=lambda fit: fit[1])[0]


def _alternate(
    net: ConvNetwork,
    steps: list[tuple[Integers, Integers]],
    readings: Array,
    sparsity: int | None,
    rng: np.random.Generator,
    power_steps: int,
) -> tuple[Layers, float]:
    """Sweep from one random start until the misfit stalls. Return the layers and that misfit."""
    below: list[Array] = []  # the fitted products over the ways that start at each level
    error = np.inf
    for _ in range(_SWEEPS):
        h, values = [], readings
        for k, (layer, (rests, positions)) in enumerate(zip(net.wiring, steps, strict=True)):
            size = net.sizes[k]
            ways = len(steps[k + 1][0]) if k + 1 < net.depth else len(net.leaves)
            if k + 1 == net.depth:
                h.append(strongest(layer.edge, _add_up(positions, values, size), sparsity))
                break
            right = below[k + 1] if below else rng.normal(size=ways)
            for left_to_do in reversed(range(1 if below else max(power_steps, 1))):
                weights = _add_up(positions, values * right[rests], size)
                weights = weights if below or power_steps else rng.normal(size=size)
                weights = strongest(layer.edge, weights, None if left_to_do else sparsity)
                weights = _unit_at_each_node(layer, weights)
                right = _add_up(rests, values * weights[positions], ways)
            h.append(weights)
            values = right
        below = [np.ones(len(net.leaves))]
        for weights, (rests, positions) in zip(reversed(h), reversed(steps), strict=True):
            below.insert(0, weights[positions] * below[0][rests])
        error, before = float(np.linalg.norm(readings - below[0])), error
        if error >= before * (1 - _STALL):
            break
    return tuple(h), error


def _ways_to_leaves(
    net: ConvNetwork, support: Mask
) -> tuple[list[tuple[Integers, Integers]], Integers]:
    """Walk up from the leaves. A way that starts in layer k is (its rest, its position there).

    Returns those pairs for each layer, and the slots of the ways from the root: the valid indices.
    """
    _, _, nodes, shifts = walk.start(len(net.leaves))
    leaves, steps, total = nodes, [], 0
    upward = [
        replace(w, source=w.target, target=w.source, sources=w.targets, targets=w.sources)
        for w in reversed(net.wiring)
    ]
    for layer, mask in zip(
        upward, walk.prune(upward, net.layout.by_layer(support)[::-1]), strict=True
    ):
        total += int(walk.fan_out(layer, mask)[nodes].sum())
        within_limit(total, "partial indices to fit", "Recover a subtree.", MAX_STEPS)
        rests, positions, nodes, shifts = walk.extend(layer, mask, nodes, shifts)
        leaves = leaves[rests]
        steps.append((rests, positions))
    return steps[::-1], leaves * net.shifts.size + shifts


def _unit_at_each_node(layer: Wiring, weights: Array) -> Array:
    """Give the weights that leave each node length 1, and their sum a positive sign."""
    source, nodes = layer.source, layer.sources
    sums = _add_up(source, np.abs(weights), nodes)
    weights = weights / np.where(sums > 0, sums, 1.0)[source]  # or faint squares would underflow
    sizes = np.sqrt(_add_up(source, weights**2, nodes))
    sizes[_add_up(source, weights, nodes) < 0] *= -1
    return weights / np.where(sizes, sizes, 1.0)[source]


def _add_up(groups: Integers, values: Array, size: int) -> Array:
    return np.asarray(np.bincount(groups, values, size), dtype=float)

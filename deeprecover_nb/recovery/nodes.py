"""What a network's nodes say of its weights. A general network counts as a chain of layers."""

from __future__ import annotations

import numpy as np

from .._random import generator
from .._types import Array, Integers, Layers
from ..networks.base import Network
from ..networks.convolutional import ConvNetwork

_FLIPS = 12  # each changes a given sign half of the time, so together they hardly miss one


def _ends(net: Network) -> list[tuple[Integers, Integers]]:
    """For each weight of each layer, its node towards the leaves and its node towards the root."""
    if isinstance(net, ConvNetwork):
        return [(layer.source, layer.target) for layer in net.wiring]
    return [(np.zeros(size, dtype=np.int64),) * 2 for size in net.sizes]


def rescalings(net: Network) -> int:
    """How many there are: one at each inner node."""
    return sum(int(source.max()) + 1 for source, _ in _ends(net)[:-1])


def flips(net: Network) -> Array:
    """Random changes of sign that keep the output, as factors on the weights, one set a row."""
    rng, above, factors = generator(), np.ones((_FLIPS, 1)), []
    for k, (source, target) in enumerate(_ends(net), 1):
        below = rng.choice([1.0, 1.0 if k == net.depth else -1.0], (_FLIPS, source.max() + 1))
        factors.append(above[:, target] * below[:, source])
        above = below
    return np.hstack(factors)


def strengths(net: Network, h: Layers) -> Array:
    """log₂ W for each kernel, where W² sums ‖P(h)‖² over the paths through it."""
    kernel, squares = net.layout.kernel, np.full(len(net.layout.spans), -np.inf)
    with np.errstate(divide="ignore"):
        np.logaddexp2.at(squares, kernel, 2 * np.log2(np.abs(np.concatenate(h))))
    down = []
    for own, (source, target) in zip(net.layout.by_layer(kernel), _ends(net), strict=True):
        kernels, first = np.unique(own, return_index=True)
        down.append((kernels, source[first], target[first]))
    up = [(kernels, target, source) for kernels, source, target in reversed(down)]
    through = squares.copy()
    for steps in down, up:
        totals = np.zeros(steps[0][2].max() + 1)  # over the ways from the root, or from the leaves
        for kernels, far, near in steps:
            through[kernels] += totals[near]
            arriving, totals = totals[near] + squares[kernels], np.full(far.max() + 1, -np.inf)
            np.logaddexp2.at(totals, far, arriving)
    return np.asarray(through / 2)

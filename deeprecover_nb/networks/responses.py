"""The whole impulse responses of a convolutional network, for weights of any size.

Nothing is stored but the signals, so this reaches networks whose moves `Slots` could not list.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from .._checks import within_limit
from .._scaling import ldexp, split_groups
from .._types import Array, Integers, Layers
from .graph import Wiring

_NOTHING = -(2**40)  # the exponent of a zero
BLOCK = 2**20  # numbers handled at a time


def responses(wiring: Sequence[Wiring], h: Layers) -> tuple[Array, Integers]:
    """Return (unit, e): leaf f has the impulse response unit[f] · 2^e[f].

    Every node carries its own power of two, because rescalings move scale between branches.
    """
    n, widest = wiring[0].shifts.size, max(layer.sources for layer in wiring)
    within_limit(widest * n, "entries in the responses", "check_nsp works without them.")
    signals, exponents = np.eye(1, n), np.zeros(1, dtype=np.int64)
    for layer, weights in zip(wiring, h, strict=True):
        units, exponents = split_groups(weights, exponents[layer.target], layer.source)
        signals = _convolve(layer, signals, units)
        peaks = np.abs(signals).max(axis=1)
        drift = np.frexp(peaks)[1].astype(np.int64)
        signals = ldexp(signals, -drift[:, None])
        exponents = np.where(peaks > 0, exponents + drift, _NOTHING)
    return signals, exponents


def _convolve(layer: Wiring, signals: Array, weights: Array) -> Array:
    """From the responses of a layer's targets, compute those of its sources."""
    n = signals.shape[1]
    result, used = np.zeros(layer.sources * n), np.flatnonzero(weights)
    filled = np.flatnonzero(signals.any(axis=0))  # on an image, a very small part
    block = 1 + BLOCK // (1 + len(filled))
    for start, first in product(range(0, len(used), block), range(0, len(filled), BLOCK)):
        part, samples = used[start : start + block, None], filled[first : first + BLOCK]
        moved = layer.shifts.add(layer.offset[part], samples)
        terms = weights[part] * signals[layer.target[part], samples]
        np.add.at(result, (layer.source[part] * n + moved).ravel(), terms.ravel())
    return result.reshape(-1, n)

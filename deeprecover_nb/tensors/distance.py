"""The distance d_p between two classes of parameters."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from .._checks import MAX_ENTRIES, as_layers, as_pair, norm_order
from .._scaling import FloatRangeError, ldexp, norms
from .._types import Array, Layers, Parameters

_LARGEST = 2.0**1023 / MAX_ENTRIES  # no sum of differences of smaller weights overflows


def balance(h: Parameters) -> Layers:
    """Rescale the layers by positive numbers with product 1 until they share one sup norm.

    P(h) does not change. If a layer is zero then so is P(h), and every layer becomes zero.

    Examples
    --------
    >>> balance([[8, 4], [1, -2]])
    (array([4., 2.]), array([ 2., -4.]))
    """
    return _balanced(as_layers(h))


def class_distance(h: Parameters, g: Parameters, p: float = 2) -> float:
    """Return d_p([h], [g]), the distance between two networks once rescaling is discounted.

    Both are balanced, and the ℓ^p distance is minimised over sign flips whose product is +1.
    The time is linear in the number of parameters. Parameters with a zero layer, which the paper
    excludes, count as the zero vector.

    Parameters
    ----------
    h, g
        K vectors each, of matching lengths.
    p
        Any number from 1 to ``math.inf``.

    Examples
    --------
    >>> class_distance([[1, 2], [4, 8]], [[-2, -4], [-2, -4]])
    0.0
    >>> class_distance([[1, 0], [1, 0]], [[-1, 0], [1, 0]])
    2.0
    """
    return float(class_distances(*as_pair(h, g), norm_order(p)))


def class_distances(h: Sequence[Array], g: Sequence[Array], p: float) -> Array:
    """d_p for many pairs at once: each layer is an array of shape (..., S_k)."""
    pairs = list(zip(_balanced(h), _balanced(g), strict=True))
    if max(np.abs(first).max() for first in pairs[0]) > _LARGEST:
        raise FloatRangeError("The distance could overflow a float. Scale the input down.")
    kept = np.stack([norms(x - y, p) for x, y in pairs], axis=-1)
    flipped = np.stack([norms(x + y, p) for x, y in pairs], axis=-1)

    # Each layer takes its better sign. If that makes an odd number of flips, the layer that
    # loses least by it, (worse^p − better^p)^(1/p), takes its other sign.
    better, worse = np.minimum(kept, flipped), np.maximum(kept, flipped)
    loss = worse * (1 - (better / np.where(worse > 0, worse, 1.0)) ** p) ** (1 / p)
    odd = (flipped < kept).sum(axis=-1, keepdims=True) % 2 == 1
    gives_way = odd & (np.arange(len(pairs)) == loss.argmin(axis=-1, keepdims=True))
    return norms(np.where(gives_way, worse, better), p)


def log2_peak(layers: Layers) -> float:
    """log₂ ‖P(h)‖∞, which is the sum of the layers' log₂ sup norms."""
    peaks = [np.abs(layer).max() for layer in layers]
    return math.fsum(map(math.log2, peaks)) if all(peaks) else -math.inf


def _balanced(layers: Sequence[Array]) -> Layers:
    """Bring the layers to the geometric mean of their sup norms, without forming the product."""
    peaks = np.stack([np.abs(layer).max(axis=-1, keepdims=True) for layer in layers])
    safe = np.where(peaks > 0, peaks, 1.0)
    fractions, exponents = np.frexp(safe)
    whole, rest = np.divmod(exponents.sum(axis=0), len(layers))
    root = np.exp2((np.log2(fractions).sum(axis=0) + rest) / len(layers))
    level = np.where(peaks.all(axis=0), ldexp(root, whole), 0.0)
    return tuple(layer / peak * level for layer, peak in zip(layers, safe, strict=True))

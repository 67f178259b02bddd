"""The nodes of a general network, found from products alone, so that no basis plays a part."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ..._checks import within_limit
from ..._random import generator
from ..._scaling import split, split_each
from ..._types import Array, Mask
from ...networks.columns import FAINT
from ...networks.structured import StructuredNetwork
from ..nodes import Links

_UNCLEAR = "Some products of the layers' matrices cannot be told from rounding."
_CANCELLED = 1e-13  # a sum this far below its terms, some 500 ulps, is zero


def find_links(net: StructuredNetwork, support: Mask) -> list[Links]:
    """Join neighbouring parameters that some non-zero product passes through, one after the other.

    Random signals are sent in from both ends, at random weights, and meet between two layers.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    masks, rng = net.layout.by_layer(support), generator()
    bases = [split_each(layer[mask])[0] for layer, mask in zip(net.layers, masks, strict=True)]
    lefts = _signals([basis.transpose(0, 2, 1) for basis in bases], rng)
    rights = _signals(bases[::-1], rng)[::-1]
    joins = []  # between the root and layer 0, between the layers, and on to the leaves
    for (left, left_gross), (right, right_gross) in zip(lefts, rights, strict=True):
        within_limit(len(left) * len(right), "pairs of parameters", "Examine a smaller support.")
        sums = _cleaned(left @ right.T, left_gross @ right_gross.T)
        if np.abs(sums).min(where=sums != 0, initial=1) < FAINT:
            raise FloatingPointError(_UNCLEAR)
        joins.append(sums != 0)
    live = [above.any(axis=0) & below.any(axis=1) for above, below in pairwise(joins)]
    ends = [np.zeros(live[0].sum(), dtype=np.int64)]  # layer 0's targets, its sources, and so on
    for join, (upper, lower) in zip(joins[1:], pairwise(live), strict=False):
        (i, j), size = np.nonzero(join[upper][:, lower]), upper.sum() + lower.sum()
        graph = coo_array((np.ones(len(i)), (i, upper.sum() + j)), shape=(size, size))
        labels = connected_components(graph, directed=False)[1]
        ends += np.split(labels.astype(np.int64), [upper.sum()])
    ends.append(np.zeros(live[-1].sum(), dtype=np.int64))
    kept = support.copy()
    kept[support] = np.concatenate(live)
    if any(set(a) != set(b) for a, b in zip(ends[1::2], ends[2::2], strict=False)):
        raise FloatingPointError(_UNCLEAR)
    return list(map(Links, net.layout.by_layer(kept), ends[1::2], ends[::2]))


def _signals(bases: list[Array], rng: np.random.Generator) -> list[tuple[Array, Array]]:
    """A random signal, then its image under each parameter of each layer, and the terms' sizes."""
    signal = rng.normal(size=bases[0].shape[2:])
    steps = [(signal[None], np.abs(signal)[None])]
    for basis in bases:
        each, gross, weights = basis @ signal, abs(basis) @ abs(signal), rng.normal(size=len(basis))
        steps.append((each, gross))
        signal = split(_cleaned(weights @ each, abs(weights) @ gross))[0]
    return steps


def _cleaned(sums: Array, gross: Array) -> Array:
    return np.where(np.abs(sums) > _CANCELLED * gross, sums, 0.0)

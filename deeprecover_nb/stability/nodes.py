"""Any network as a graph with one edge a parameter: its inner nodes carry the rescalings.

A convolutional network has its own nodes. In a general one, parameters of neighbouring layers meet
at a node when a non-zero product passes through both. A butterfly then has n nodes between any two
layers, and a dense pair of layers has one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._scaling import ldexp, split_groups
from .._types import Array, Integers, Layers, Mask


class Links(NamedTuple):
    """The parameters of one layer that lie on a path, and the nodes that each of them joins."""

    kept: Mask
    source: Integers
    target: Integers


def count_rescalings(links: list[Links], h: Layers) -> int:
    """The dimension of the rescalings of h: one an inner node, unless zeros make some idle."""
    starts = np.cumsum([0, 1, *(link.source.max() + 1 for link in links)])  # of each level's nodes
    nodes, moves = np.eye(starts[-1], starts[-2])[:, 1:], []  # the root and the leaves stay fixed
    for k, (link, weights) in enumerate(zip(links, h, strict=True)):
        on = weights[link.kept] != 0
        moves.append(nodes[starts[k + 1] + link.source[on]] - nodes[starts[k] + link.target[on]])
    matrix = np.vstack(moves)
    return int(np.linalg.matrix_rank(np.unique(matrix, axis=0))) if matrix.size else 0


def normalise(links: list[Links], h: Layers) -> tuple[Layers, Integers]:
    """Rescale every node by a power of two, so that its paths to the root have a norm near 1.

    Returns the new weights, and the power of two by which each leaf's response has shrunk.
    """
    powers, rests, result = np.zeros(1, dtype=np.int64), np.ones(1), []
    for link, layer in zip(links, h, strict=True):
        weights, peaks = split_groups(layer[link.kept], powers[link.target], link.source)
        sizes = np.sqrt(np.bincount(link.source, (weights * rests[link.target]) ** 2))
        rests, drift = np.frexp(np.where(sizes > 0, sizes, 1.0))
        powers = peaks + drift
        result.append(np.zeros(len(layer)))
        result[-1][link.kept] = ldexp(weights, -drift[link.source].astype(np.int64))
    return tuple(result), powers


def tensor_gram(links: list[Links], h: Layers, leaves: Array) -> Array:
    """The Gram matrix of the derivatives of P(h) on the paths, with each leaf's part weighted.

    It sums over all valid indices without listing one, by passing squared weights along the graph.
    """
    weights = [layer[link.kept] for link, layer in zip(links, h, strict=True)]
    steps = [np.zeros((link.target.max() + 1, link.source.max() + 1)) for link in links]
    for step, link, w in zip(steps, links, weights, strict=True):
        np.add.at(step, (link.target, link.source), w**2)
    below = [leaves**2]
    for step in steps[:0:-1]:
        below.append(step @ below[-1])
    gram = np.zeros((sum(map(len, weights)),) * 2)
    above, earlier = np.ones(1), np.zeros((0, 1))  # from each earlier parameter to each node
    for step, link, w in zip(steps, links, weights, strict=True):
        start, up, down = len(earlier), above[link.target], below.pop()[link.source]
        own = np.arange(start, start + len(w))
        gram[:start, own] = earlier[:, link.target] * w * down
        gram[own, own] = up * down / 2
        fresh = np.eye(step.shape[1])[link.source] * (w * up)[:, None]
        above, earlier = above @ step, np.vstack([earlier @ step, fresh])
    return gram + gram.T

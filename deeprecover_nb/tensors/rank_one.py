"""The rank-1 tensor nearest to a given one."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .._random import generator
from .._scaling import from_log2, log2, split
from .._types import Array, Layers
from .segre import as_tensor, unfold

_RANDOM_STARTS = 8
_SWEEPS = 500  # at most; only a near tie between two fits converges so slowly
_SETTLED = 1e-12  # a sweep that moves no entry of a unit vector further is the last


def rank_one_fit(tensor: ArrayLike) -> Layers:
    """Return parameters h that make ‖tensor − P(h)‖ small, with layers of equal length ‖h_k‖.

    For a vector or a matrix the fit is the best one. From three axes on, finding the best is
    NP-hard: this is the best of several runs of alternating least squares, one started from the
    flattenings' top singular vectors and the rest from seeded random points.

    Examples
    --------
    >>> from deeprecover_nb import segre
    >>> segre(rank_one_fit([[3, 0], [0, 1]])).round(12) + 0
    array([[3., 0.],
           [0., 0.]])
    """
    array, exponent = split(as_tensor(tensor))
    order = array.ndim
    if not array.any():
        return tuple(np.zeros(size) for size in array.shape)
    starts = [[np.linalg.svd(unfold(array, k), full_matrices=False)[0][:, 0] for k in range(order)]]
    if order > 2:
        rng = generator()
        starts += [
            [rng.standard_normal((size,)) for size in array.shape] for _ in range(_RANDOM_STARTS)
        ]
    weight, vectors = max((_alternate(array, start) for start in starts), key=lambda fit: fit[0])
    length = from_log2((log2(weight) + exponent) / order, "The fit")
    return tuple(length * vector for vector in vectors)


def _alternate(array: Array, vectors: list[Array]) -> tuple[float, list[Array]]:
    """Improve one unit vector at a time; return ⟨array, P(vectors)⟩ and the vectors."""
    weight = 0.0
    for _ in range(_SWEEPS):
        moved = 0.0
        for k in range(array.ndim):
            best = np.moveaxis(array, k, 0)
            for other in reversed(vectors[:k] + vectors[k + 1 :]):
                best = best @ other
            weight = float(np.linalg.norm(best))
            if weight == 0:
                return weight, vectors
            moved = max(moved, float(np.abs(best / weight - vectors[k]).max()))
            vectors[k] = best / weight
        if moved < _SETTLED:
            break
    return weight, vectors

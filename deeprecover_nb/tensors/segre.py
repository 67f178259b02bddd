"""The Segre embedding P, and the flattenings that recognise its image."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from .._checks import MAX_AXES, as_layers, non_negative, position, real_array, within_limit
from .._scaling import join, split
from .._types import Array, Layers, Parameters

_ADVICE = "class_distance, net.product and net.compact_lifting work without this tensor."


def segre(h: Parameters) -> Array:
    """Return P(h) = h_0 ⊗ … ⊗ h_(K−1), the array of all products of one parameter a layer.

    Parameters
    ----------
    h
        K vectors, which may differ in length, or a K×S array.

    Examples
    --------
    >>> segre([[1, 2], [3, 4]])
    array([[3., 4.],
           [6., 8.]])
    """
    layers = as_layers(h)
    within_limit(len(layers), "axes in P(h)", _ADVICE, MAX_AXES)
    unit, exponent = scaled_segre(layers)
    return join(unit, exponent, "P(h)").reshape([len(layer) for layer in layers])


def scaled_segre(layers: Layers) -> tuple[Array, int]:
    """Return (unit, e) with P(h), flattened, equal to unit · 2^e."""
    within_limit(math.prod(map(len, layers)), "entries in P(h)", _ADVICE)
    tensor, exponent = np.ones(1), 0
    for layer in layers:
        (left, drift), (right, power) = split(tensor), split(layer)
        tensor, exponent = np.outer(left, right).ravel(), exponent + drift + power
    return tensor, exponent


def flattening(tensor: ArrayLike, axis: int) -> Array:
    """Return the matrix whose row i lists the entries that have index i along `axis`.

    Examples
    --------
    >>> flattening(segre([[1, 2], [1, 10], [1, -1]]), 1)
    array([[  1.,  -1.,   2.,  -2.],
           [ 10., -10.,  20., -20.]])
    """
    array = as_tensor(tensor)
    return unfold(array, position(axis, array.ndim, "The axis"))


def is_rank_one(tensor: ArrayLike, tolerance: float = 1e-10) -> bool:
    """Say whether the tensor is P(h) for some h with no zero layer.

    That is so when every flattening has rank 1: its second singular value is at most
    `tolerance` times its first. The zero tensor has rank 0.

    Examples
    --------
    >>> is_rank_one([[3, 4], [6, 8]]), is_rank_one([[1, 0], [0, 1]])
    (True, False)
    """
    array, _ = split(as_tensor(tensor))
    tolerance = non_negative(tolerance, "The tolerance")
    spectra = (np.linalg.svd(unfold(array, k), compute_uv=False) for k in range(array.ndim))
    return all(s[0] > 0 and (s[1:] <= tolerance * s[0]).all() for s in spectra)


def as_tensor(tensor: ArrayLike) -> Array:
    """Validate an array with at least one axis."""
    array = real_array(tensor, "The tensor")
    if array.ndim == 0:
        raise ValueError("The tensor must have at least one axis, but it is a single number.")
    return array


def unfold(array: Array, axis: int) -> Array:
    """`flattening`, without validation."""
    return np.moveaxis(array, axis, 0).reshape(array.shape[axis], -1)

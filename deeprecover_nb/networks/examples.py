"""Known problems written as structured networks. Use them as ``dr.examples.NAME``."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from .._checks import integer, ordered, real_array, within_limit
from .._scaling import split
from .._types import Array, Layers
from .families import Support
from .shifts import Shifts
from .structured import StructuredNetwork

__all__ = [
    "blind_deconvolution",
    "butterfly",
    "compressed_sensing",
    "from_lifting",
    "low_rank",
    "relu_pattern",
    "tangential",
    "with_kernel",
]

_MAX_KERNEL = 2048  # tensors, and entries in each: their SVD takes seconds


def from_lifting(matrix: ArrayLike, sizes: Iterable[int]) -> StructuredNetwork:
    """Return a network whose lifting is the given matrix: every linear map on tensors is one.

    `matrix` has a row for each measurement and a column for each entry of a tensor of shape
    `sizes`. The first layer holds the matrix, each later one is h ⊗ I, and X is one column.

    Examples
    --------
    >>> from_lifting([[1, 0, 0, 1]], (2, 2)).product([[1, 2], [3, 4]])  # the trace of P(h)
    array([[11.]])
    """
    lifting = real_array(matrix, "The matrix", 2)
    shape = [integer(size, "A layer's size", 1) for size in ordered(sizes, "sizes")]
    if not shape or math.prod(shape) != lifting.shape[1]:
        raise ValueError(
            f"The matrix has {lifting.shape[1]} columns, which must be the product of the sizes "
            f"{tuple(shape)}."
        )
    layers = [lifting.reshape(len(lifting), shape[0], -1).transpose(1, 0, 2)]
    for size in shape[1:]:
        rows = layers[-1].shape[2]
        _refuse_large(rows * rows)
        layers.append(np.eye(rows).reshape(rows, size, rows // size).transpose(1, 0, 2))
    return StructuredNetwork(layers)


def with_kernel(tensors: Iterable[ArrayLike]) -> StructuredNetwork:
    """Return a network whose lifting has orthonormal rows and the span of `tensors` as kernel.

    Examples
    --------
    >>> with_kernel([np.eye(3)])
    StructuredNetwork(sizes=(3, 3), shape=(8, 1))
    """
    from scipy.linalg import null_space

    stack = real_array(ordered(tensors, "tensors"), "tensors")
    if stack.ndim < 2:
        raise ValueError("tensors must be a list of tensors. For a single one, write [tensor].")
    within_limit(stack[0].size, "entries in a tensor", "Use from_lifting.", _MAX_KERNEL)
    within_limit(len(stack), "tensors", "Give a basis of their span.", _MAX_KERNEL)
    spanning = np.array([split(tensor.ravel())[0] for tensor in stack])
    rows, values = null_space(spanning).T, np.linalg.svd(spanning, compute_uv=False)
    if rank := rows.shape[1] - len(rows):
        # An index in the span gets zeros, and not rounding. That is some 50 ulps times the
        # condition number, but no column that keeps half its digits is erased.
        rounding = min(1e-8, 1e-14 * values[0] / values[rank - 1])
        rows = rows * (np.linalg.norm(rows, axis=0) > rounding)
    return from_lifting(rows if len(rows) else np.zeros((1, stack[0].size)), stack.shape[1:])


def compressed_sensing(matrix: ArrayLike) -> StructuredNetwork:
    """Return the one-layer network X = matrix @ h. Pair it with `sparse_supports`."""
    sensing = real_array(matrix, "The matrix", 2)
    return from_lifting(sensing, sensing.shape[1:])


def low_rank(rows: int, columns: int, rank: int) -> StructuredNetwork:
    """Return X = U V, with U of shape (rows, rank) and V of shape (rank, columns).

    The parameters are the entries of U and of V, row by row.
    """
    rows, columns = integer(rows, "rows", 1), integer(columns, "columns", 1)
    rank = integer(rank, "rank", 1)
    _refuse_large((rows**2 + columns**2) * rank**2)
    return StructuredNetwork([_all_entries(rows, rank), _all_entries(rank, columns)])


def blind_deconvolution(left: ArrayLike, right: ArrayLike) -> StructuredNetwork:
    """Return X = (left @ h_0) ∗ (right @ h_1), a circular convolution, as one column.

    The columns of `left` and `right` span the subspaces in which the two signals lie.
    """
    first, second = real_array(left, "left", 2), real_array(right, "right", 2)
    n = len(first)
    if len(second) != n:
        raise ValueError(f"left has {n} rows and right has {len(second)}; they must match.")
    _refuse_large(first.size * n)
    return StructuredNetwork([Shifts((n,)).circulant(first.T), second.T[:, :, None]])


def butterfly(n: int) -> StructuredNetwork:
    """Return the n×n butterfly: log₂ n factors with the sparsity of a fast Fourier transform.

    Row i of factor k has two parameters, in the columns i and i XOR n/2^(k+1). They are listed
    row by row, from left to right.

    Examples
    --------
    >>> butterfly(8).sizes
    (16, 16, 16)
    """
    n = integer(n, "n", 2)
    if n & (n - 1):
        raise ValueError(f"A butterfly needs n to be a power of 2, not {n}.")
    depth = n.bit_length() - 1
    _refuse_large(depth * 2 * n**3)
    layers, rows = np.zeros((depth, 2 * n, n, n)), np.repeat(np.arange(n), 2)
    for k, layer in enumerate(layers):
        bit = n >> (k + 1)
        layer[np.arange(2 * n), rows, (rows & ~bit) + np.tile([0, bit], n)] = 1
    return StructuredNetwork(layers)


def tangential(depth: int = 2) -> tuple[StructuredNetwork, list[Support]]:
    """Return a network and a family whose secants come arbitrarily close to the kernel.

    Both models are identifiable, but have no finite γ.

    With depth 2 the kernel is spanned by Z = [[0, 1, −1], [1, 0, 0]]. For h = ((1, t), (1, t, 0))
    and g = ((1, 0), (1, 0, t)), P(h) − P(g) = tZ + t² e_11, so the error goes as √noise.

    With depth 3 it is spanned by W = e_001 + e_010 + e_100. With (1, t) in each layer of h and
    (1, −t) in each of g, P(h) − P(g) = 2tW + 2t³ e_111, so the error goes as the cube root.
    """
    if integer(depth, "The depth") == 2:
        return with_kernel([[[0, 1, -1], [1, 0, 0]]]), [((0, 1), (0, 1)), ((0,), (0, 2))]
    if depth == 3:
        return with_kernel([[[[0, 1], [1, 0]], [[1, 0], [0, 0]]]]), [((0, 1),) * 3]
    raise ValueError(f"There are tangential examples of depth 2 and 3, not {depth}.")


def relu_pattern(weights: Iterable[ArrayLike], x: ArrayLike) -> tuple[StructuredNetwork, Layers]:
    """Return the linear network that a ReLU network equals around the input x, and its weights.

    The ReLU network is W_0 relu(W_1 … relu(W_(K−1) x)), without biases. Layer k of the result is
    D_k W_k, where the diagonal 0/1 matrix D_k keeps the units that are active at x (D_0 = I).
    Its parameters are the entries of W_k, row by row.

    Examples
    --------
    >>> net, h = relu_pattern([[[1, 1]], [[2, 0], [0, 3]]], [1, -1])
    >>> net.product(h)
    array([[2., 0.]])
    """
    given = ordered(weights, "weights")
    matrices = [real_array(matrix, f"Weight matrix {k}", 2) for k, matrix in enumerate(given)]
    _refuse_large(sum(matrix.size**2 for matrix in matrices))
    signal, layers = real_array(x, "x", 1), []
    for k, matrix in reversed(list(enumerate(matrices))):
        if matrix.shape[1] != len(signal):
            raise ValueError(
                f"Weight matrix {k} has {matrix.shape[1]} columns but receives {len(signal)} "
                "values. List the matrices as they are multiplied: the last one meets x."
            )
        signal = np.maximum(split(matrix)[0] @ split(signal)[0], 0)  # only the signs matter
        layers.append(_all_entries(*matrix.shape) * ((signal > 0) | (k == 0))[:, None])
    return StructuredNetwork(layers[::-1]), tuple(matrix.ravel() for matrix in matrices)


def _all_entries(rows: int, columns: int) -> Array:
    """The layer in which every entry of the matrix is a parameter."""
    return np.eye(rows * columns).reshape(-1, rows, columns)


def _refuse_large(entries: int) -> None:
    within_limit(entries, "entries in the layers", "A ConvNetwork needs no written-out matrices.")

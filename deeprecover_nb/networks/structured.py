"""General networks, given by one basis matrix for each parameter."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property, reduce
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._checks import MAX_EDGES, as_layers, count_entries, ordered, real_array, within_limit
from .._scaling import join, ldexp, split, split_each
from .._types import Array, Integers, Layers, Mask, Parameters
from ..tensors.distance import class_distance
from .base import Layout, Network, refuse_large_jacobian
from .columns import nonzero_columns

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class StructuredNetwork(Network):
    """Any deep linear network: M_k(h) = Σ_i h_i ``layers[k][i]``.

    Parameters
    ----------
    layers
        One array of shape (S_k, rows, columns) for each layer, from left to right.

    Examples
    --------
    A column times a row:

    >>> net = StructuredNetwork([np.eye(2)[:, :, None], np.eye(2)[:, None, :]])
    >>> net.product([[1, 2], [3, 4]])
    array([[3., 4.],
           [6., 8.]])
    """

    def __init__(self, layers: Iterable[ArrayLike]) -> None:
        given = ordered(layers, "layers", MAX_EDGES)
        if not given:
            raise ValueError("layers is empty. Give one array (parameters, rows, columns) a layer.")
        advice = "A ConvNetwork needs no written-out matrices."
        within_limit(sum(map(count_entries, given)), "entries in the layers", advice)
        self.layers: tuple[Array, ...] = tuple(
            real_array(layer, f"Layer {k} (parameters, rows, columns)", 3)
            for k, layer in enumerate(given)
        )
        for k, layer in enumerate(self.layers):
            layer.flags.writeable = False
            if k and self.layers[k - 1].shape[2] != layer.shape[1]:
                raise ValueError(
                    f"The shapes do not chain: layer {k - 1} has {self.layers[k - 1].shape[2]} "
                    f"columns, but layer {k} has {layer.shape[1]} rows."
                )
        self.sizes = tuple(len(layer) for layer in self.layers)
        self.layout = Layout(self.sizes, np.repeat(np.arange(self.depth), self.sizes))
        self.shape = (self.layers[0].shape[1], self.layers[-1].shape[2])

    def __repr__(self) -> str:
        return f"StructuredNetwork(sizes={self.sizes}, shape={self.shape})"

    def matrices(self, h: Parameters) -> tuple[Array, ...]:
        """Return the K factors M_k(h_k)."""
        factors = self._scaled_matrices(as_layers(h, sizes=self.sizes))
        return tuple(join(unit, power, f"Factor {k}") for k, (unit, power) in enumerate(factors))

    def product(self, h: Parameters) -> Array:
        """Return the dense matrix X = M_0(h_0) … M_(K−1)(h_(K−1))."""
        return join(*self.output(as_layers(h, sizes=self.sizes)), "The product")

    def lifting(self) -> csr_array:
        """Return the sparse matrix A with ``A @ segre(h).ravel() == product(h).ravel()``.

        The column of the index i is the product ``layers[0][i_0] @ layers[1][i_1] @ …``.
        """
        from scipy.sparse import csr_array

        shape = (math.prod(self.shape), math.prod(self.sizes))
        advice = "net.product needs no lifting, and check_nsp only its non-zero columns."
        within_limit(max(shape), "rows or columns in the lifting", advice)
        indices, unit, exponents, _ = nonzero_columns(self.layers, self.layout.whole_box())
        columns = (indices @ self.layout.strides)[unit.col]
        values = join(unit.data, exponents[unit.col], "The lifting")
        return csr_array((values, (unit.row, columns)), shape=shape)

    def distance(self, h: Parameters, g: Parameters, p: float = 2) -> float:
        """Return d_p([h], [g]); see `class_distance`."""
        return class_distance(as_layers(h, "h", self.sizes), as_layers(g, "g", self.sizes), p)

    def _scaled_matrices(self, h: Layers) -> list[tuple[Array, int]]:
        factors = []
        for weights, (basis, powers) in zip(h, self._bases, strict=True):
            fractions, exponents = np.frexp(weights)
            top = int(max((exponents + powers)[fractions != 0], default=0))
            unit = ldexp(fractions, exponents + powers - top)
            factors.append((np.tensordot(unit, basis, 1), top))
        return factors

    @cached_property
    def _bases(self) -> list[tuple[Array, Integers]]:
        return list(map(split_each, self.layers))

    def output(self, h: Layers) -> tuple[Array, int]:
        widest = max(layer.shape[2] for layer in self.layers)
        within_limit(self.shape[0] * widest, "entries in the product", "Use net.matrices.")
        (result, exponent), *rest = self._scaled_matrices(h)
        for factor, power in rest:
            result, drift = split(result @ factor)
            exponent += power + drift
        return result, exponent

    def jacobian(self, h: Layers, mask: Mask) -> Array:
        refuse_large_jacobian(math.prod(self.shape), mask)
        return np.asarray(self.slopes(np.concatenate(h)[None], mask)[0])

    def forward(self, support: Mask) -> StructuredNetwork:
        return self

    def values(self, weights: Array) -> Array:
        """See `Forward`.

        :meta private:
        """
        return np.reshape(reduce(np.matmul, self._factors(weights)), (-1, math.prod(self.shape)))

    def slopes(self, weights: Array, mask: Mask) -> Array:
        """See `Forward`.

        :meta private:
        """
        factors, blocks = [factor[:, None] for factor in self._factors(weights)], []
        before = [None, *accumulate(factors[:-1], np.matmul)]
        after = [None, *accumulate(factors[:0:-1], lambda right, left: left @ right)]
        for left, layer, kept in zip(before, self.layers, self.layout.by_layer(mask), strict=True):
            block, right = layer[kept] if left is None else left @ layer[kept], after.pop()
            block = block if right is None else block @ right
            blocks.append(np.broadcast_to(block, (len(weights), kept.sum(), *self.shape)))
        shape = len(weights), mask.sum(), math.prod(self.shape)
        return np.concatenate(blocks, axis=1).reshape(shape).mT

    def _factors(self, weights: Array) -> list[Array]:
        pairs = zip(self.layout.by_layer(weights), self.layers, strict=True)
        return [(w @ m.reshape(len(m), -1)).reshape(-1, *m.shape[1:]) for w, m in pairs]

    def normalised(self) -> tuple[StructuredNetwork, Integers]:
        units, powers = zip(*self._bases, strict=True)
        return StructuredNetwork(units), np.concatenate(powers)

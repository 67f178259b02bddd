"""The lifting of a general network on the box of a pair of supports, as a small dense matrix."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._checks import within_limit
from ..._scaling import ldexp
from ..._types import Array, Integers, Mask
from ...networks.columns import nonzero_columns
from ...networks.structured import StructuredNetwork

ADVICE = "Use fewer or smaller supports; a ConvNetwork is decided exactly at far larger sizes."

_DOUBTFUL = 1e-9  # a column with a larger relative error is left out, and named as a doubt
_BAND = 10  # columns whose lengths are within 2^10 are handled together
_MAX_ENTRIES = 2**22  # of a box, whose SVD takes seconds
_RANK = 1e-10  # singular values of the unit columns that count as zero
_SVD_ERROR = 1e-14  # the rounding that an SVD of unit columns adds
_SAFETY = 8  # the columns' errors are estimates, so this many times as much is allowed


@dataclass(frozen=True)
class Box:
    """The lifting on box(S∪S′), without the indices that it sends to zero.

    Attributes
    ----------
    supports
        The masks of S and S′.
    parameters, doubtful
        The indices whose columns are clearly not zero, and those of which that cannot be told.
        They stand one a row, with the parameters numbered across all layers.
    units, logs, errors
        The clear columns at length 1, their lengths' log₂, and their relative rounding errors.
        `units` has no rows if no two columns share one, as in a butterfly.
    """

    net: StructuredNetwork
    supports: Mask
    parameters: Integers
    doubtful: Integers
    units: Array
    logs: Array
    errors: Array

    @classmethod
    def of(cls, net: StructuredNetwork, support: Mask) -> Box:
        """The box of one support."""
        masks = net.layout.by_layer(support)
        indices, units, exponents, errors = nonzero_columns(net.layers, masks)
        parameters, clear = indices + net.layout.starts[:-1], errors < _DOUBTFUL
        units = units.tocsc()[:, clear].tocoo()
        lengths = np.sqrt(np.bincount(units.col, units.data**2, clear.sum()))
        used, row = np.unique(units.row, return_inverse=True)
        matrix = np.zeros((0, len(lengths)))
        if len(used) < len(row):
            entries = len(used) * len(lengths)
            within_limit(entries, "entries in the lifting on a box", ADVICE, _MAX_ENTRIES)
            matrix = np.zeros((len(used), len(lengths)))
            matrix[row, units.col] = units.data / lengths[units.col]
        logs, pair = np.add(np.log2(lengths), exponents[clear]), np.array([support, support])
        return cls(net, pair, parameters[clear], parameters[~clear], matrix, logs, errors[clear])

    def cut(self, first: Mask, second: Mask) -> Box:
        """The box of two supports that lie within this one."""
        kept, doubts = ((first | second)[p].all(axis=1) for p in (self.parameters, self.doubtful))
        return replace(
            self,
            supports=np.array([first, second]),
            parameters=self.parameters[kept],
            doubtful=self.doubtful[doubts],
            units=self.units[:, kept],
            logs=self.logs[kept],
            errors=self.errors[kept],
        )

    def evened(self) -> tuple[Box, Array, float]:
        """The box with matrices of one size, if theirs differ widely. Secants stay secants.

        With it come the factors that turn its weights into ours, and the most by which γ differs.
        """
        net, powers = self.net.normalised()
        scales = powers[self.parameters].sum(axis=1)
        if np.ptp(scales) < _BAND:
            return self, np.ones(len(powers)), 1.0
        factors = np.concatenate([ldexp(1.0, p.min() - p) for p in net.layout.by_layer(powers)])
        even = replace(self, net=net, logs=self.logs - scales)
        return even, factors, float(ldexp(1.0, np.ptp(scales)))

    @cached_property
    def noise(self) -> float:
        """A generous estimate of the rounding error in `units`."""
        return _SVD_ERROR + _SAFETY * float(np.linalg.norm(self.errors))

    @cached_property
    def _stairs(self) -> tuple[Array, Array]:
        """Return (W, levels), with A = (orthonormal columns) · diag(2^levels) · W.

        The columns are taken in bands, from the longest down, and each adds the directions that are
        new to it. So the rounding in a long column never passes for a short one.
        """
        top = self.logs.max()
        bands, basis = (top - self.logs) // _BAND, self.units[:, :0]
        rows, levels, tolerance = [], [], max(_RANK, self.noise)
        for band in sorted(set(bands.tolist())):
            new = self.units[:, bands == band]
            for _ in range(2 if band else 0):
                new = new - basis @ (basis.T @ new)
            vectors, values, _ = np.linalg.svd(new, full_matrices=False)
            vectors, level = vectors[:, values > tolerance], top - _BAND * band
            scales = np.exp2(np.where(bands >= band, self.logs - level, -np.inf))
            rows.append(vectors.T @ self.units * scales)
            levels += [level] * vectors.shape[1]
            basis = np.hstack([basis, vectors])
            tolerance = max(tolerance, self.noise / values.min(where=values > tolerance, initial=1))
        return np.vstack(rows), np.array(levels)

    @cached_property
    def _svd(self) -> tuple[Array, Array, Array]:
        return np.linalg.svd(self._stairs[0], full_matrices=False)

    @property
    def nullity(self) -> int:
        """The dimension of the kernel."""
        return len(self.logs) - len(self._stairs[1]) if self.units.size else 0

    @property
    def rows(self) -> Array:
        """An orthonormal basis R of the row space: the distance from T to the kernel is ‖R T‖."""
        return self._svd[2]

    @property
    def rounding(self) -> float:
        """A generous estimate of the rounding error in an angle to the kernel."""
        return float(self.noise * self._svd[1][0] / self._svd[1][-1])

    def log2_singular_value(self, sign: int) -> float:
        """The largest (+1), or the least that is not zero (−1), as the norm of A or its inverse."""
        if not self.units.size:
            return sign * float((sign * self.logs).max(initial=-math.inf))
        (vectors, values, _), levels = self._svd, sign * self._stairs[1]
        matrix = np.exp2(levels - levels.max())[:, None] * vectors * values**sign
        return sign * float(np.log2(np.linalg.norm(matrix, 2)) + levels.max())

    @cached_property
    def inside(self) -> Mask:
        """Two rows that say which columns lie in box(S), and which in box(S′)."""
        return np.asarray(self.supports[:, self.parameters].all(axis=2))

    @property
    def union(self) -> Mask:
        """The mask of S∪S′."""
        return np.asarray(self.supports.any(axis=0))

    @property
    def own(self) -> Mask:
        """Which columns a secant can touch. The others mix S with S′."""
        return np.asarray(self.inside.any(axis=0))

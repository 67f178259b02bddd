"""The least-squares loss of a network. Every fit, and every search for a twin, descends on one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._least_squares import levenberg_marquardt, restarts
from .._scaling import log2, norm
from .._types import Array, Layers, Mask
from .base import Forward, refuse_large_jacobian

_TOGETHER = 2**17  # entries in the Jacobians of starts that descend together; these stay in cache
_LARGE, _SPARSE = 2**14, 1 / 16  # the size and fill from which a sparse product is the faster


@dataclass(frozen=True, eq=False)
class Loss:
    """‖R r(x) − z‖, where r is the network's output and x lists the weights on a support.

    Attributes
    ----------
    target
        z, of size about 1.
    metric
        R, which says how the data weigh the output. None stands for the identity.
    """

    forward: Forward
    support: Mask
    target: Array
    metric: Array | None = None

    @cached_property
    def length(self) -> float:
        """The loss when all weights are zero."""
        return norm(self.target)

    @cached_property
    def entries(self) -> int:
        """The size of the Jacobian."""
        return len(self.target) * int(self.support.sum())

    def spread(self, x: Array) -> Array:
        """All the weights, with zeros off the support. `x` may have several rows."""
        weights = np.zeros((*x.shape[:-1], len(self.support)))
        weights[..., self.support] = x
        return weights

    def layers(self, x: Array) -> Layers:
        """The same, cut into layers."""
        return self.forward.layout.by_layer(self.spread(x))

    def residual(self, x: Array) -> Array:
        """R r(x) − z, for each row of x."""
        return self._weigh(self.forward.values(self.spread(x))) - self.target

    def error(self, x: Array) -> float:
        """The loss at one point."""
        return float(np.linalg.norm(self.residual(x[None])))

    def jacobian(self, x: Array) -> Array:
        """The derivative of `residual`, for each row of x."""
        from scipy.sparse import csr_array

        refuse_large_jacobian(len(self.target), self.support)
        slopes = self.forward.slopes(self.spread(x), self.support)
        if self.metric is None:
            return slopes
        if self.entries > _LARGE and np.count_nonzero(used := slopes.mT != 0) < used.size * _SPARSE:
            # In a large tree few paths pass each edge.
            columns, rows = np.nonzero(used.reshape(-1, slopes.shape[1]))
            shape = len(x) * x.shape[1], slopes.shape[1]
            sparse = csr_array((slopes.mT[used], (columns, rows)), shape=shape)
            return np.asarray(sparse @ self.metric.T).reshape(*x.shape, -1).mT
        return self.metric @ slopes

    def as_loud(self, x: Array) -> Array:
        """Rescale the weights until their output has the size of the target, or is zero."""
        unit, exponent = self.forward.output(self.layers(x))
        if not (size := norm(self._weigh(unit.ravel()))):
            return np.zeros_like(x)
        depth = len(self.forward.layout.sizes)
        return np.asarray(x * 2 ** ((log2(self.length / size) - exponent) / depth))

    def polish(self, x: Array, damping: float = 1e-9, stall: float = 1e-5) -> tuple[Array, float]:
        """Descend from one point. The default damping suits a point that is nearly right."""
        ends, errors = levenberg_marquardt(
            self.residual, self.jacobian, x[None], damping=damping, stall=stall
        )
        return ends[0], float(errors[0])

    def minima(
        self, starts: Iterable[Array], together: int = 1, steps: int = 200, stall: float = 1e-5
    ) -> Iterator[tuple[Array, float]]:
        """Descend from each start. A large network takes fewer `together`."""
        together = max(1, min(together, _TOGETHER // max(self.entries, 1)))
        return restarts(self.residual, self.jacobian, starts, together, steps, stall)

    def _weigh(self, values: Array) -> Array:
        return values if self.metric is None else values @ self.metric.T

"""What data can determine of a layer, whatever the rescalings: lines of kernels, and spans.

A quantity is *determined* if it stays put in every direction that the data do not feel. Those are
the null space of the Jacobian: rescalings, mixing of channels, and what the inputs do not excite.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .._random import generator
from .._types import Array, Integers, Mask
from ..networks.base import Network
from ..networks.convolutional import ConvNetwork
from ..networks.loss import Loss
from ..networks.structured import StructuredNetwork

_RANK = 1e-10  # singular values below this share of the largest count as zero
_STILL = 1e-5  # rounding moves a determined quantity by less than this share of its usual change


class Shape(NamedTuple):
    """The span of the rows of the matrix ``x[places] * factors``. A kernel's line has one row."""

    places: Integers
    factors: Array
    rank: int = 1
    name: str = ""

    @property
    def freedom(self) -> int:
        """In how many directions the span can turn."""
        return self.rank * (len(self.places[0]) - self.rank)

    def basis(self, x: Array) -> Array:
        """Orthonormal rows."""
        if self.places.shape[0] == 1:
            row = x[self.places] * self.factors
            return np.asarray(row / (np.linalg.norm(row) or 1))
        return np.linalg.svd(x[self.places] * self.factors, full_matrices=False)[2][: self.rank]

    def turns(self, x: Array, moves: Array) -> Array:
        """For each move of x, a vector as long as the angle by which the span turns, at first."""
        left, values, rows = np.linalg.svd(x[self.places] * self.factors, full_matrices=False)
        rows, inverse = rows[: self.rank], (left / values.clip(1e-100))[:, : self.rank].T
        change = inverse @ (moves[:, self.places] * self.factors)
        return np.asarray(change - change @ rows.T @ rows).reshape(len(moves), rows.size)


def sines(bases: Array, basis: Array) -> Array:
    """How far each span is from one: for lines, the sine of the angle."""
    return np.asarray(np.linalg.norm(bases - bases @ basis.T @ basis, axis=(-2, -1)))


class Gauge:
    """The Jacobian's rank, and the directions that the data do not feel.

    Both are taken at random weights, never at a fit. Where two roots meet, half of all noisy fits
    land exactly where the rank drops, and the direction that drops out is the uncertain one.

    Attributes
    ----------
    point
        The random weights. If it loses no rank, they lie near those of the fit, where a user's
        function is most likely to be defined.
    """

    def __init__(self, loss: Loss, x: Array) -> None:
        rng, kernel = generator(), loss.forward.layout.kernel[loss.support]
        random = rng.normal(size=(4, len(x))) / np.sqrt(np.bincount(kernel))[kernel]
        sizes = kernel_sizes(loss, x)
        self.rank, self.point, rows = -1, x, np.zeros((0, len(x)))
        for point in (x / np.where(sizes > 0, sizes, 1) + 0.1 * random[0], random[1]):
            point = loss.as_loud(point)
            _, values, vectors = np.linalg.svd(loss.jacobian(point[None])[0], full_matrices=False)
            if (rank := int(np.sum(values > _RANK * values.max(initial=0)))) > self.rank:
                self.rank, self.point, rows = rank, point, vectors[:rank]
        moves = random[2:] * kernel_sizes(loss, self.point)
        self._moves = np.vstack([moves, moves - moves @ rows.T @ rows])

    def determines(self, slopes: Callable[[Array, Array], Array], rounding: float = 1e-12) -> bool:
        """Whether a quantity is determined, given its `slopes` at a point along some moves."""
        changes = slopes(self.point, self._moves)
        return bool(np.linalg.norm(changes[2:]) <= _STILL * np.linalg.norm(changes[:2]) + rounding)


def kernel_sizes(loss: Loss, x: Array) -> Array:
    """For each weight, the norm of its kernel."""
    kernel = loss.forward.layout.kernel[loss.support]
    return np.asarray(np.sqrt(np.bincount(kernel, x**2))[kernel])


def lines(net: Network, powers: Integers, support: Mask) -> dict[int, Shape]:
    """The line of each kernel on the support, for weights that are 2^`powers` times the user's."""
    kernel, powers = net.layout.kernel[support], powers[support]
    order, found = np.argsort(kernel, kind="stable"), {}
    for places in np.split(order, np.flatnonzero(np.diff(kernel[order])) + 1) if len(order) else ():
        factors = np.exp2(powers[places].min() - powers[places])  # back to the user's weights
        found[int(kernel[places[0]])] = Shape(places[None], factors[None])
    return found


def surviving_span(
    net: Network, powers: Integers, support: Mask, layer: int, gauge: Gauge
) -> Shape | None:
    """A span that mixing leaves alone in a layer whose kernels are not determined, if any is."""
    on, own = net.layout.by_layer(support)[layer], net.layout.by_layer(powers)[layer]
    numbers = net.layout.by_layer(np.cumsum(support) - 1)[layer].clip(0)
    for name, positions, factors in _matrices(net, layer):
        factors = factors * (on * np.exp2(own.min() - own))[positions]
        shape = Shape(numbers[positions], factors, name=name)
        rank = int(np.linalg.matrix_rank(gauge.point[shape.places] * shape.factors))
        shape = shape._replace(rank=rank)
        if 0 < rank < shape.factors.any(axis=0).sum() and gauge.determines(shape.turns):
            return shape
    return None


def _matrices(net: Network, layer: int) -> Iterator[tuple[str, Integers, Array]]:
    """Ways to lay a layer's weights out as rows: their name, the positions, and their factors."""
    if isinstance(net, ConvNetwork):
        wiring = net.wiring[layer]
        for name, groups in [
            ("the span of its kernels", wiring.edge),
            ("the span of the filters into its output channels", wiring.target),
            ("the span of the filters out of its input channels", wiring.source),
        ]:
            counts = np.unique(groups, return_counts=True)[1]
            if (counts == counts[0]).all():
                positions = np.argsort(groups, kind="stable").reshape(len(counts), -1)
                yield name, positions, np.ones(positions.shape)
        return
    assert isinstance(net, StructuredNetwork)
    if (used := net.layers[layer] != 0).sum(axis=0).max() <= 1:  # each entry has one weight
        positions, factors = used.argmax(axis=0), net.layers[layer].sum(axis=0)
        yield "the row space of its matrix", positions, factors
        yield "the column space of its matrix", positions.T, factors.T

"""What was measured, behind one interface. Here are X and impulse responses.

The other kinds are in `pairs` and `recordings`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._checks import TooLargeError, real_array, within_limit
from .._random import generator
from .._scaling import ldexp, norm, norms, split
from .._types import Array, Integers, Layers, Mask
from ..networks.base import Network
from ..networks.columns import nonzero_columns
from ..networks.convolutional import ConvNetwork
from ..networks.families import Family
from ..networks.loss import Loss
from ..networks.slots import Slots
from ..networks.structured import StructuredNetwork
from . import borders
from .design import window_mask
from .noise import ROUNDING

OFFSET = "A constant offset in the outputs was estimated and removed."


class Parts(NamedTuple):
    """A residual, split by a space that holds the data of every network."""

    inside: float
    outside: float  # η₀, which is pure noise
    rank: int | None = None  # of that space, unless it is everything
    slack: float = 0.0  # how far either part may be out, as a share of the residual


@dataclass(frozen=True, eq=False)
class Data:
    """Measurements, reduced to the output of a network that explains them best.

    A fit works with `net`'s `normalised` model, and an estimate is judged with `net` itself.

    Attributes
    ----------
    net
        The user's network, or with pairs one that stands for it.
    target
        That output, in units of 2^`exponent`: impulse responses, or X if the network is general.
    count
        How many numbers are used. They are in units of 2^(`exponent` + `gain`).
    scale
        How far the measurements move when the output moves by 1.
    outside
        The norm of the part that no output explains.
    loudness
        The norm of the measurements with any offset, if they may have one.
    notes
        Sentences for the user on how the data were read.
    too_short
        Whether they are not circular, and yet have no interior to fall back on.
    """

    net: Network
    target: Array
    exponent: int
    count: int
    scale: float = 1.0
    outside: float = 0.0
    gain: int = 0
    loudness: float = 0.0
    notes: tuple[str, ...] = ()
    too_short: bool = False

    # For a fit

    def loss(self, model: Network, support: Mask) -> Loss:
        """What a fit on this support makes small. Slots that it cannot fill are left out."""
        forward, target = model.forward(support), self.target.ravel()
        own = target[forward.numbers] if isinstance(forward, Slots) else target
        return Loss(forward, support, own)

    def error(self, model: Network, h: Layers) -> float:
        """A measure of the residual by which fits on different supports can be compared."""
        return norm(ldexp(*model.output(h)) - self.target)

    def noise(self, model: Network, support: Mask) -> tuple[float, int]:
        """The noise in one value of the loss, judged by values beyond reach; and their number."""
        rest = self.target[~reach(model, support)]
        return norm(rest) / math.sqrt(rest.size) if rest.size else math.inf, rest.size

    def rank(self, loss: Loss) -> int:
        """How many values of the loss can hold noise."""
        return len(loss.target)

    def guess(self, support: Mask, ridge: float) -> Array:
        """The output that fits best, whatever network it may take."""
        return self.target

    def misfit(self, error: float) -> float:
        """η, for an output that misses the target by so much."""
        return math.hypot(self.scale * error, self.outside)

    @cached_property
    def size(self) -> float:
        """The norm of the measurements."""
        return self.misfit(norm(self.target))

    # For a proof

    def views(self) -> Iterator[tuple[Network, float]]:
        """Networks, each with σ: the least that the measurements move if its output moves by 1."""
        yield self.net, self.scale

    def shortfall(self) -> str:
        """What the inputs lack, if there are any and they do."""
        return ""

    def eta(self, h: Layers) -> float:
        """The misfit of the user's own weights."""
        return self.misfit(norm(self._difference(h)))

    def parts(self, h: Layers, family: Family) -> Parts:
        """Split that misfit."""
        left = self._difference(h)
        if isinstance(self.net, StructuredNetwork):
            basis = lifting_range(self.net, family.masks)
            inside = left if basis is None else basis @ (basis.T @ left)
            rank = len(left) if basis is None else basis.shape[1]
        else:
            filled = np.logical_or.reduce([reach(self.net, mask) for mask in family.masks]).ravel()
            inside, rank = left * filled, int(filled.sum())
        return Parts(self.scale * norm(inside), self.misfit(norm(left - inside)), rank)

    def _difference(self, h: Layers) -> Array:
        return (self.in_units(h) - self.target).ravel()

    def in_units(self, h: Layers) -> Array:
        """The output for the user's own weights, in the units of `target`."""
        unit, exponent = self.net.output(h)
        if exponent - self.exponent > 400 and unit.any():
            raise ValueError("The weights give an output over 10^120 times the data. Check units.")
        return ldexp(unit, exponent - self.exponent)


def reach(net: Network, support: Mask) -> Mask:
    """The entries of the output that weights on the support can make non-zero."""
    weights = generator().uniform(1, 2, len(support)) * support
    return np.asarray(net.output(net.layout.by_layer(weights))[0] != 0)


def lifting_range(net: StructuredNetwork, supports: Mask) -> Array | None:
    """An orthonormal basis of the lifting's range over the supports, or None if it is too large."""
    with suppress(TooLargeError):
        union = net.layout.by_layer(np.asarray(supports.any(axis=0)))
        indices, units, _, _ = nonzero_columns(net.layers, union)
        within_limit(math.prod(net.shape) * len(indices), "entries in the lifting", "", 2**22)
        parameters = indices + net.layout.starts[:-1]
        own = np.logical_or.reduce([mask[parameters].all(axis=1) for mask in supports])
        columns = units.toarray()[:, own]
        basis, values, _ = np.linalg.svd(columns / norms(columns.T), full_matrices=False)
        return np.asarray(basis[:, values > 1e-14 * values.max(initial=0)])
    return None


def from_product(net: Network, family: Family, x: ArrayLike) -> Data:
    """Validate the matrix X. If it is not circular, only the rows of its interior are used."""
    unit, exponent = split(_read_x(net, x))
    if not isinstance(net, ConvNetwork):
        return Data(net, unit, exponent, unit.size)
    rows, shifts, notes = net.shifts.every(), net.shifts, tuple[str, ...]()
    border = borders.Border(shifts, shifts.shape, borders.extents(net, family.union))
    kept = window_mask(shifts, border.interior(tuple(slice(0, n, 1) for n in shifts.shape)))
    responses, left = _averaged(net, unit, rows)
    squares, each = np.einsum("lit,lit->i", left, left), responses.size * (1 - 1 / len(rows))
    belied = squares.sum() > (ROUNDING * norm(responses)) ** 2 * len(rows)
    if belied:
        wraps, on_slots = border.wraps(rows, rows), responses * reach(net, family.union)
        along = np.einsum("lit,it,lt->", left, wraps, on_slots)
        energy = np.sum(on_slots**2 * wraps.sum(axis=0))
        belied = borders.disagree(squares, kept, each, along / math.sqrt(energy or 1))
    if belied and kept.any():
        responses, left = _averaged(net, unit, rows := rows[kept])
        notes = (borders.left_out(len(kept) - len(rows), len(kept), "rows of X"),)
    scale, outside = math.sqrt(len(rows)), float(np.linalg.norm(left))
    data = Data(net, responses, exponent, left.size, scale, outside, notes=notes)
    return replace(data, too_short=bool(belied and not kept.any()))


def from_responses(net: Network, responses: ArrayLike) -> Data:
    """Validate impulse responses."""
    unit, exponent = split(_read_responses(net, responses))
    return Data(net, unit, exponent, unit.size)


def _averaged(net: ConvNetwork, x: Array, rows: Integers) -> tuple[Array, Array]:
    """Average rows of X along its circulant diagonals. Add what is left, as (leaf, row, shift)."""
    shifts, blocks = net.shifts, x.reshape(len(x), len(net.leaves), -1).swapaxes(0, 1)
    left = blocks[:, rows[:, None], shifts.add(rows[:, None], shifts.negate(shifts.every()))]
    responses = np.ascontiguousarray(left.mean(axis=1))
    left -= responses[:, None]
    return responses, left


def _read_x(net: Network, x: ArrayLike) -> Array:
    matrix = real_array(x, "x")
    if matrix.shape == net.shape or (matrix.shape == (max(net.shape),) and 1 in net.shape):
        return matrix.reshape(net.shape)
    hint = ""
    if matrix.shape == net.shape[::-1]:
        hint = " It looks transposed: try x.T."
    elif isinstance(net, ConvNetwork) and matrix.size == net.shape[1]:
        hint = " If these are impulse responses, pass them as responses=."
    elif isinstance(net, ConvNetwork) and matrix.ndim == 2 and len(matrix) > net.shape[0]:
        hint = " If it is zero-padded, keep the rows of the output samples 0 to n − 1."
    raise ValueError(f"x has shape {matrix.shape}, but the product has shape {net.shape}.{hint}")


def _read_responses(net: Network, responses: ArrayLike) -> Array:
    if not isinstance(net, ConvNetwork):
        raise TypeError("Only a ConvNetwork has impulse responses. Give the matrix x.")
    array, shape = real_array(responses, "responses"), (len(net.leaves), *net.shifts.shape)
    array = array.reshape((1,) * (len(shape) - array.ndim) + array.shape)
    if array.shape != shape:
        hint = " They look transposed: try responses.T." if array.shape == shape[::-1] else ""
        if sorted(array.shape) == sorted(shape):
            hint = hint or " Their axes look swapped: put them in that order."
        raise ValueError(f"responses has shape {array.shape}, but (leaves, n) is {shape}.{hint}")
    return array.reshape(len(array), -1)

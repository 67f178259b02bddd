"""What was measured, behind one interface. Here are X and impulse responses.

The other kinds are in `pairs` and `recordings`.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._checks import TooLargeError, within_limit
from .._random import generator
from .._scaling import ldexp, norm, norms
from .._types import Array, Integers, Layers, Mask
from ..networks.base import Network
from ..networks.columns import nonzero_columns
from ..networks.convolutional import ConvNetwork
from ..networks.families import Family
from ..networks.loss import Loss
from ..networks.slots import Slots
from ..networks.structured import StructuredNetwork
from ..tensors.distance import balance
from . import borders
from .design import window_mask
from .noise import NULL, ROUNDING

OFFSET = "A constant offset in the outputs was estimated and removed."

_LOUDEST = 400  # log₂ of a given network's output over the data; the square must fit a float
_MOST_LIFTED = 2**22  # entries of a lifting whose SVD is taken


class Parts(NamedTuple):
    """A residual, split by a space that holds the data of every network."""

    inside: float
    outside: float  # η₀, which is pure noise
    rank: int  # of that space
    slack: float = 0.0  # how far either part may be out, as a share of the residual


@dataclass(frozen=True, eq=False, kw_only=True)
class Data:
    """Measurements of size about 1, reduced to the output of a network that explains them best.

    Attributes
    ----------
    original
        The user's network, on signals as long as the data.
    net
        That network, or with pairs one that stands for it.
    target
        Its output: impulse responses, or X if the network is general.
    count, loudness
        How many numbers are used, and the norm of all the measurements, with any offset.
    scale
        How far the measurements move when the output moves by 1.
    outside
        The norm of the part that no output explains.
    notes
        Sentences for the user on how the data were read.
    too_short
        Whether they are not circular, and yet have no interior to fall back on.
    exponent, unit
        To the user, the output is 2^`exponent` times ours, and the measurements 2^`unit` times.
    """

    original: Network
    net: Network
    target: Array
    count: int
    loudness: float
    scale: float = 1.0
    outside: float = 0.0
    notes: tuple[str, ...] = ()
    too_short: bool = False
    exponent: int = 0
    unit: int = 0

    # Between the weights `h` of the user's network, and the `weights` of the model

    @cached_property
    def _normalised(self) -> tuple[Network, Integers]:
        return self.net.normalised()

    @property
    def model(self) -> Network:
        """`net` with matrices of size about 1. Every fit works on this."""
        return self._normalised[0]

    @cached_property
    def conversion(self) -> tuple[float, Integers]:
        """Each of the user's weights is the model's, times this factor and its power of two."""
        layers = self.net.layout.by_layer(self._normalised[1])
        whole, rest = divmod(self.exponent - sum(int(own.min()) for own in layers), len(layers))
        powers = np.concatenate([whole + own.min() - own for own in layers])
        return 2 ** (rest / len(layers)), powers

    def to_user(self, weights: Array) -> Layers:
        """This is linear, so it hides no rescaling."""
        factor, powers = self.conversion
        return self.net.layout.by_layer(ldexp(weights * factor, powers))

    def to_model(self, h: Layers) -> Array:
        """The inverse, balanced."""
        factor, powers = self.conversion
        layers = self.net.layout.by_layer(ldexp(np.concatenate(balance(h)), -powers))
        return np.concatenate(balance(layers)) / factor

    def output(self, h: Layers) -> Array:
        """The flattened output for the user's weights, in the units of `target`."""
        unit, exponent = self.net.output(h)
        if exponent - self.exponent > _LOUDEST and unit.any():
            raise ValueError("The weights give an output over 10^120 times the data. Check units.")
        return ldexp(unit, exponent - self.exponent).ravel()

    # For a fit

    def loss(self, support: Mask) -> Loss:
        """What a fit on this support makes small. Slots that it cannot fill are left out."""
        forward, target = self.model.forward(support), self.target.ravel()
        own = target[forward.numbers] if isinstance(forward, Slots) else target
        return Loss(forward, support, own)

    def misfit(self, weights: Array) -> float:
        """The residual of the model's weights."""
        output = ldexp(*self.model.output(self.net.layout.by_layer(weights)))
        return self._residual(output - self.target)

    def noise(self, support: Mask) -> tuple[float, int]:
        """The noise in one value of the loss, judged by values beyond reach; and their number."""
        rest = self.target[~reach(self.model, support)]
        return norm(rest) / math.sqrt(rest.size) if rest.size else math.inf, rest.size

    def rank(self, loss: Loss) -> int:
        """How many values of the loss can hold noise."""
        return len(loss.target)

    def responses(self, support: Mask) -> Array:
        """The impulse responses that fit best, whatever network they may take."""
        return self.target

    @cached_property
    def size(self) -> float:
        """The norm of the measurements."""
        return self._residual(self.target)

    # For a proof

    def views(self) -> list[tuple[Network, float]]:
        """Networks, each with σ: the least that the measurements move if its output moves by 1."""
        return [(self.net, self.scale)]

    def shortfall(self) -> str:
        """What the inputs lack, if there are any and they do."""
        return ""

    def eta(self, h: Layers) -> float:
        """The residual of the user's own weights."""
        return self._residual(self.output(h) - self.target.ravel())

    def parts(self, h: Layers, family: Family) -> Parts:
        """Split that residual."""
        left = self.output(h) - self.target.ravel()
        if isinstance(self.net, StructuredNetwork):
            basis = lifting_range(self.net, family.masks)
            inside = left if basis is None else basis @ (basis.T @ left)
            rank = len(left) if basis is None else basis.shape[1]
        else:
            filled = np.logical_or.reduce([reach(self.net, mask) for mask in family.masks]).ravel()
            inside, rank = left * filled, int(filled.sum())
        return Parts(self.scale * norm(inside), self._residual(left - inside), rank)

    def _residual(self, difference: Array) -> float:
        return math.hypot(self.scale * norm(difference), self.outside)


def reach(net: Network, support: Mask) -> Mask:
    """The entries of the output that weights on the support can make non-zero."""
    weights = generator().uniform(1, 2, len(support)) * support
    return np.asarray(net.output(net.layout.by_layer(weights))[0] != 0)


def lifting_range(net: Network, supports: Mask) -> Array | None:
    """An orthonormal basis of the lifting's range over the supports, or None if it is too large."""
    assert isinstance(net, StructuredNetwork)
    with suppress(TooLargeError):
        union = net.layout.by_layer(np.asarray(supports.any(axis=0)))
        indices, units, _, _ = nonzero_columns(net.layers, union)
        within_limit(math.prod(net.shape) * len(indices), "entries of A", "", _MOST_LIFTED)
        parameters = indices + net.layout.starts[:-1]
        own = np.logical_or.reduce([mask[parameters].all(axis=1) for mask in supports])
        columns = units.toarray()[:, own]
        basis, values, _ = np.linalg.svd(columns / norms(columns.T), full_matrices=False)
        return np.asarray(basis[:, values > NULL * values.max(initial=0)])
    return None


def from_output(net: Network, output: Array) -> Data:
    """Take impulse responses, or the X of a general network, as they are."""
    loudness = float(np.linalg.norm(output))
    return Data(original=net, net=net, target=output, count=output.size, loudness=loudness)


def from_circulants(net: ConvNetwork, family: Family, x: Array) -> Data:
    """Reduce the matrix X. If it is not circular, only the rows of its interior are used."""
    rows, shifts, notes = net.shifts.every(), net.shifts, tuple[str, ...]()
    border = borders.Border(shifts, shifts.shape, borders.extents(net, family.union))
    kept = window_mask(shifts, border.interior(tuple(slice(0, n, 1) for n in shifts.shape)))
    responses, left = _averaged(net, x, rows)
    squares, each = np.einsum("lit,lit->i", left, left), responses.size * (1 - 1 / len(rows))
    belied = squares.sum() > (ROUNDING * norm(responses)) ** 2 * len(rows)
    if belied:
        wraps, on_slots = border.wraps(rows, rows), responses * reach(net, family.union)
        along = np.einsum("lit,it,lt->", left, wraps, on_slots)
        energy = np.sum(on_slots**2 * wraps.sum(axis=0))
        belied = borders.disagree(squares, kept, each, along / math.sqrt(energy or 1))
    if belied and kept.any():
        responses, left = _averaged(net, x, rows := rows[kept])
        notes = (borders.left_out(len(kept) - len(rows), len(kept), "rows of X"),)
    return replace(
        from_output(net, x),
        target=responses,
        count=left.size,
        scale=math.sqrt(len(rows)),
        outside=float(np.linalg.norm(left)),
        notes=notes,
        too_short=bool(belied and not kept.any()),
    )


def _averaged(net: ConvNetwork, x: Array, rows: Integers) -> tuple[Array, Array]:
    """Average rows of X along its circulant diagonals. Add what is left, as (leaf, row, shift)."""
    shifts, blocks = net.shifts, x.reshape(len(x), len(net.leaves), -1).swapaxes(0, 1)
    left = blocks[:, rows[:, None], shifts.add(rows[:, None], shifts.negate(shifts.every()))]
    responses = np.ascontiguousarray(left.mean(axis=1))
    left -= responses[:, None]
    return responses, left

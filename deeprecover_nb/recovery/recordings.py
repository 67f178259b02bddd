"""Recordings of a convolutional network, reduced so that their length costs a fit nothing.

They are read as circular, and as free of an offset, unless the free fit shows otherwise.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._checks import within_limit
from .._messages import counted
from .._scaling import norm
from .._types import Array, Integers, Layers, Mask
from ..networks.base import Network
from ..networks.convolutional import ConvNetwork
from ..networks.families import Family
from ..networks.loss import Loss
from ..networks.shifts import Shifts, as_point, size_text
from ..networks.slots import Slots
from . import borders
from .data import OFFSET, Data, Parts
from .design import Design, Window, in_window, window_mask
from .noise import NULL, RARE, ROUNDING, chance_of_ratio, colour_of

MAX_SLOTS = 4096

_ADVICE = "Use fewer taps or a subtree, or measure impulse responses and give responses=."
_COARSEST = 0.03  # of the outputs; a larger residual is not put down to rounding
_PLACED = 2**27  # outputs, once they are spread over the inputs' samples: 1 GB
_FEW = 50  # with fewer values a slot, the free fit can absorb what is wrong at the border
_QUICK = 10**9  # operations in a Gram matrix that is formed row by row
_NEW = 1e-8  # the share of a column's energy that must lie off the earlier ones, to add to the rank
_FAINT = 1e-4  # σ² below this share of a column's energy is worth a word to the user
_ABSENT = 1e-10  # and a frequency is missing below this share of the strongest one's energy
_WELL_ABOVE = 100  # σ² must be so many times the rounding, which then moves it by 2% at most
_LEAST_ROOM = 1e-6  # for an offset beside the columns, which a constant input leaves at 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Recordings(Data):
    """B maps the responses on the slots to the outputs. `net` has a short signal that holds them.

    The loss is ‖R (responses − `target`)‖² + `outside`², where R = `factor` is triangular and
    RᵀR = BᵀB. A ridge of at most `rounding` lets R exist when B is singular.
    `columns` says which column of the design each slot has.
    """

    net: ConvNetwork
    slots: Slots
    design: Design
    border: borders.Border
    columns: Integers
    factor: Array
    rounding: float

    @cached_property
    def size(self) -> float:
        return float(np.linalg.norm(self.design.left(self.columns, 0 * self.target)))

    def loss(self, support: Mask) -> Loss:
        return Loss(self.slots, support, self.factor @ self.target, self.factor)

    def misfit(self, weights: Array) -> float:
        values = self.slots.values(weights[None])[0]
        return self._residual(self.factor @ (values - self.target))

    def noise(self, support: Mask) -> tuple[float, int]:
        spare = self.count - len(self.target)
        return self.outside / math.sqrt(spare) if spare > 0 else math.inf, spare

    def rank(self, loss: Loss) -> int:
        """Roughly: the slots whose column of B is not in the span of the earlier ones."""
        return int((self.factor.diagonal() ** 2 > _NEW * self._squares).sum())

    def responses(self, support: Mask) -> Array:
        responses = np.zeros((len(self.net.leaves), self.net.shifts.size))
        responses.ravel()[self.slots.numbers] = self.target * self.slots.filled(support)
        return responses

    def solved(self, values: Array) -> tuple[Recordings, Array]:
        """Solve the least squares from these responses, near which rounding matters least.

        The residual comes with the solution.
        """
        design, columns = self.design, self.columns
        values = values + _solve(self.factor, design.pull(columns, design.left(columns, values)))
        left = design.left(columns, values)
        return replace(self, target=values, outside=float(np.linalg.norm(left))), left

    def may_be_rounded(self, weights: Array) -> bool:
        """Whether the outputs lie on a grid so coarse that rounding to it could leave a fit's η.

        Its step is a power of two, as for integer samples, whether or not they are scaled to ±1.
        """
        if not 0 < (eta := self.misfit(weights)) < _COARSEST * self.size:
            return False
        design, step = self.design, 2.0 ** math.ceil(math.log2(2 * eta / math.sqrt(self.count)))
        return not any((design.outputs[part] % step).any() for part in design.parts())

    def views(self) -> list[tuple[Network, float]]:
        return [(self.net, math.sqrt(self._least))]

    def shortfall(self) -> str:
        design, slots = self.design, len(self.target)
        if self.count < slots:
            return (
                f"There are too few samples: {counted(self.count, 'output value')} cannot "
                f"determine the {slots:,} entries of the impulse response. Record more."
            )
        if not slots or self._least > _FAINT * self._squares.mean():
            return ""
        routes, needed = np.unique(self.columns // design.shifts.size, return_counts=True)
        power = np.square(np.abs(design.spectra)).sum(axis=1).T
        correlations = design.shifts.ifft(power > _ABSENT * power.max())
        leaves = routes % len(power)
        present = np.rint(design.shifts.size * correlations[leaves, 0]).astype(int)
        if (present < needed).any():
            worst = np.argmin(present - needed)
            where = f" at “{self.net.leaves[leaves[worst]]}”" if len(power) > 1 else ""
            return (
                f"The inputs lack frequencies: the input{where} contains {present[worst]}, and "
                f"{needed[worst]} unknowns need at least as many. Use a broader-band input."
            )
        return (
            "The inputs barely excite some changes of the impulse response: they are faint at "
            "many frequencies, or they depend on each other."
        )

    def eta(self, h: Layers) -> float:
        return norm(self.design.left(self.columns, self._values(h)))

    def parts(self, h: Layers, family: Family) -> Parts:
        if not self._least:  # the range is not known, so take the whole space
            return Parts(self.eta(h), 0.0, self.count)
        solved, _ = self.solved(values := self._values(h))
        inside = norm(self.factor @ (values - solved.target))
        return Parts(inside, solved.outside, len(values), 2 * self.rounding / self._least)

    def _values(self, h: Layers) -> Array:
        return self.output(h)[self.slots.numbers]

    @cached_property
    def _squares(self) -> Array:
        return np.asarray(np.einsum("ij,ij->j", self.factor, self.factor))

    @cached_property
    def _least(self) -> float:
        """σ², less the ridge and rounding. It is 0 unless it stands well above that."""
        from scipy.linalg import eigvalsh

        if not 0 < len(self.target) <= self.count:
            return 0.0
        least = eigvalsh(self.factor.T @ self.factor, subset_by_index=(0, 0), check_finite=False)[0]
        return float(least - 2 * self.rounding) if least > _WELL_ABOVE * self.rounding else 0.0


def from_recordings(net: ConvNetwork, family: Family, inputs: Array, outputs: Array) -> Recordings:
    """Reduce validated arrays (pairs, leaves, …) and (pairs, channels, …)."""
    from scipy.linalg import cholesky

    shape, total = inputs.shape[2:], outputs[0, 0].size
    units = (1, outputs.shape[1])[-len(shape) :]  # how many of the network's samples make one
    extents = borders.extents(net, family.union)
    delays = [(low // unit, high // unit) for (low, high), unit in zip(extents, units, strict=True)]
    border = borders.Border.with_room(shape, delays)
    original, shifts = _resized(net, tuple(np.multiply(shape, units).tolist())), border.shifts
    small, slots, columns = _slots(original, family, extents, shifts, units)
    outputs, window, wraps = _aligned(net, border, outputs)
    inner = border.interior(window)
    circular = wraps and original is net and (not net.stack or net.stack.interior)
    if not (circular or window_mask(shifts, inner).any()):
        raise ValueError(
            f"The recordings have the size {size_text(shape)}, and each output sample "
            f"depends on a stretch of {size_text(high - low + 1 for low, high in delays)} input "
            "samples. Give longer ones, or if the axes are swapped, put the samples last."
        )

    def reduced(design: Design) -> tuple[Recordings, Array]:
        gram, kept = design.gram(columns), int(design.kept.sum())
        ridge = NULL * (len(columns) + 10) * design.energies(columns)  # above the error of `gram`
        gram[np.diag_indices(len(gram))] += ridge
        notes = [borders.left_out(total - kept, total, "output samples")] if kept < total else []
        return Recordings(
            net=small,
            original=original,
            target=np.zeros(len(columns)),
            count=design.count,
            loudness=float(np.linalg.norm(outputs)),
            notes=(*notes, OFFSET) if design.centred else tuple(notes),
            slots=slots,
            design=design,
            border=border,
            columns=columns,
            factor=cholesky(gram, overwrite_a=True, check_finite=False),
            rounding=ridge.max(initial=0),
        ).solved(np.zeros(len(columns)))

    data, left = reduced(
        Design.of(shifts, border.extended(inputs), outputs, window if wraps else inner)
    )
    while data.outside > ROUNDING * data.loudness and data.count > len(columns):
        design = data.design
        colour, cut = colour_of(design.windowed(left)), replace(design, window=inner)
        if not design.centred and _has_offset(data, left, colour):
            data, left = reduced(replace(design, centred=True))
        elif not cut.rows:
            return replace(
                data, too_short=border.belies(design, columns, data.target, left, colour)
            )
        elif cut.rows < design.rows and (
            border.belies(design, columns, data.target, left, colour)
            or (_is_small(data) and _fits_better(reduced(cut)[0], data, colour))
        ):  # the border may have looked like an offset, so that is tested again
            data, left = reduced(replace(cut, centred=False))
        else:
            break
    return data


def _resized(net: ConvNetwork, shape: tuple[int, ...]) -> ConvNetwork:
    if shape == net.shifts.shape:
        return net
    other = ConvNetwork(as_point(shape), net.edges)
    other.stack, other.applied = net.stack, net.applied
    return other


def _slots(
    net: ConvNetwork,
    family: Family,
    extents: list[tuple[int, int]],
    shifts: Shifts,
    units: tuple[int, ...],
) -> tuple[ConvNetwork, Slots, Integers]:
    """The network on a short signal that wraps no more than the recording; its slots; columns."""
    lengths = [length * unit for length, unit in zip(shifts.shape, units, strict=True)]
    spans = zip(net.shifts.shape, extents, units, strict=True)
    shape = tuple(min(n, 2 * (high - low + 1) * unit) for n, (low, high), unit in spans)
    small = _resized(net, shape)
    slots = Slots(small.wiring, small.layout, family.masks, MAX_SLOTS, _ADVICE)
    leaf, shift = np.divmod(slots.numbers, small.shifts.size)
    axes = zip(np.unravel_index(shift, shape), extents, shape, lengths, strict=True)
    *rows, last = (low % n + (part - low % size) % size for part, (low, _), size, n in axes)
    delay, channel = np.divmod(last, units[-1])
    shift = shifts.wrapped([*rows, delay])
    return small, slots, (channel * len(net.leaves) + leaf) * shifts.size + shift


def _aligned(
    net: ConvNetwork, border: borders.Border, outputs: Array
) -> tuple[Array, Window, bool]:
    """The outputs on the inputs' samples, where they lie, and whether they can be circular."""
    shape, first, shifts = outputs.shape[2:], outputs.shape[:2], border.shifts
    strides = net.stack.stride if net.stack and shape != border.shape else (1,) * len(shape)
    axes = list(zip(border.shape, shape, strides, strict=True))
    window = tuple(slice(0, min(n, count * stride), stride) for n, count, stride in axes)
    if shape != shifts.shape:
        within_limit(math.prod(first) * shifts.size, "unstrided outputs", "Give fewer.", _PLACED)
        placed = np.zeros((*first, *shifts.shape))
        used = in_window(placed, window)
        used[:], outputs = in_window(outputs, tuple(map(slice, used.shape[2:]))), placed
    return outputs.reshape(*first, -1), window, all(n == m * stride for n, m, stride in axes)


def _has_offset(data: Recordings, left: Array, colour: float) -> bool:
    """Whether a constant in each channel would explain more of the residual than chance does."""
    design, channels = data.design, left.shape[1]
    sums, channel = design.sums(data.columns), design.parse(data.columns)[0]
    room = design.rows - np.bincount(channel, sums * _solve(data.factor, sums), channels)
    gained = float(np.sum(left.sum(axis=(0, 2)) ** 2 / room.clip(_LEAST_ROOM * design.rows)))
    spare = data.count - len(sums) - channels
    return chance_of_ratio(gained / colour, channels, data.outside**2 - gained, spare) < RARE


def _is_small(data: Recordings) -> bool:
    """Whether a fit of the interior alone is both needed and quick."""
    return data.count < _FEW * len(data.columns) and data.count * len(data.columns) ** 2 < _QUICK


def _fits_better(inner: Recordings, whole: Recordings, colour: float) -> bool:
    """Chow's test: whether the border adds more to the residual than its share of the noise."""
    added, spare = whole.outside**2 - inner.outside**2, inner.count - len(inner.columns)
    return chance_of_ratio(added, whole.count - inner.count, inner.outside**2, spare, colour) < RARE


def _solve(factor: Array, right: Array) -> Array:
    """Solve RᵀR x = right. For one vector this is four times as fast as `cho_solve`."""
    from scipy.linalg.blas import dtrsv

    return np.asarray(dtrsv(factor, dtrsv(factor, right, trans=1))) if len(right) else right

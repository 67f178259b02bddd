"""The border of a recording: which samples lie in it, and whether those follow the model.

The model is circular. A recording that starts from rest, is cut from a stream or was padded agrees
with it wherever the network needs no sample from beyond the ends: in the *interior*.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .._types import Array, Integers, Mask
from ..networks.convolutional import ConvNetwork
from ..networks.shifts import Shifts
from .design import Design, Window, window_mask
from .noise import RARE, chance_of_ratio

_MISSING = 3.1  # standard errors; circular data pass this once in a thousand times
_LONG = 4096  # samples, below which any FFT is quick
_EXAMINED = 2**19  # samples of the border × delays, at most


class Border(NamedTuple):
    """The border of inputs of this `shape`, which lie at the start of the arrays of `shifts`.

    `delays` holds, along each axis, the least and the largest between any node and the output.
    """

    shifts: Shifts
    shape: tuple[int, ...]
    delays: list[tuple[int, int]]

    @classmethod
    def with_room(cls, shape: tuple[int, ...], delays: list[tuple[int, int]]) -> Border:
        """Lengthen each long axis whose FFT would be slow, as it is ten times for a prime."""
        from scipy.fft import next_fast_len

        lengths = [
            next_fast_len(n + high - low, real=True)
            if n > max(_LONG, 16 * (high - low)) and next_fast_len(n) != n
            else n
            for n, (low, high) in zip(shape, delays, strict=True)
        ]
        return cls(Shifts(tuple(lengths)), shape, delays)

    def extended(self, inputs: Array) -> Array:
        """The inputs on `shifts`, continued so that each delay wraps round as it does on them."""
        axes = zip(self.shifts.shape, self.shape, self.delays, strict=True)
        for axis, (length, n, (_, high)) in enumerate(axes, 2):
            if length > n:
                inputs = np.asarray(inputs.take(np.r_[: length - high, -high:0], axis, mode="wrap"))
        return inputs.reshape(*inputs.shape[:2], -1)

    def interior(self, window: Window) -> Window:
        """The part of a window in which no delay leaves the input. It may be empty."""
        parts = []
        for (low, high), n, part in zip(self.delays, self.shape, window, strict=True):
            start = max(part.start, min(high + -high % part.step, n))
            parts.append(slice(start, max(start, min(part.stop, n + low)), part.step))
        return tuple(parts)

    def wraps(self, samples: Integers, shifts: Integers) -> Mask:
        """For each sample and shift, whether the input comes from round the border."""
        shape, wraps = self.shifts.shape, np.zeros((len(samples), len(shifts)), dtype=bool)
        at, by = np.unravel_index(samples, shape), np.unravel_index(shifts, shape)
        for axis, (low, _) in enumerate(self.delays):
            source = at[axis][:, None] - (low + (by[axis] - low) % shape[axis])
            wraps |= (source < 0) | (source >= self.shape[axis])
        return wraps

    def belies(
        self, design: Design, columns: Integers, values: Array, left: Array, colour: float = 1.0
    ) -> bool:
        """`disagree`, for the free fit of a recording with these values and this residual."""
        from scipy.sparse import csr_array

        inner = window_mask(self.shifts, self.interior(design.window))[design.kept]
        if inner.all():
            return False
        (channel, leaf, shift), shifts, along, energy = design.parse(columns), self.shifts, 0.0, 0.0
        samples = np.flatnonzero(design.kept)[~inner]
        samples = samples[:: 1 + len(samples) * len(columns) // _EXAMINED]
        row, column = np.nonzero(self.wraps(samples, shift))
        source = leaf[column] * shifts.size + shifts.add(samples[row], shifts.negate(shift)[column])
        used, source = np.unique(source, return_inverse=True)
        shape = left.shape[1] * len(samples), len(used)
        matrix = csr_array((values[column], (channel[column] * len(samples) + row, source)), shape)
        for part in design.parts(max(shape)):
            inputs = design.inputs[part].reshape(-1, design.inputs[0].size)[:, used]
            wrapped = np.asarray(matrix @ inputs.T).T
            along += np.vdot(wrapped, left[part][:, :, samples])
            energy += np.vdot(wrapped, wrapped)
        squares = np.einsum("pci,pci->i", left, left)[design.kept]
        each = (design.count - len(columns)) / len(inner)
        return disagree(squares, inner, each, along / math.sqrt(energy or 1), colour)


def extents(net: ConvNetwork, on: Mask) -> list[tuple[int, int]]:
    """The delays of a `Border`, in the network's own samples."""
    by_axis = [net.delays(on, taps) for taps in net.coordinates]
    return [(min(ends)[0], max(high for _, high in ends)) for ends in by_axis]


def disagree(squares: Array, inner: Mask, each: float, along: float, colour: float = 1.0) -> bool:
    """Whether the border belies a circular fit.

    Either the residual is larger there, or the part of the fit that wraps round is missing from the
    data. Only the second shows through loud noise.

    Parameters
    ----------
    squares, inner
        For each output sample, the sum of the squared residuals, and whether it is in the interior.
    each
        The residual's degrees of freedom in each sample.
    along
        The residual's component along the part that wraps round.
    colour
        How many neighbouring values of the noise count as one.
    """
    if inner.all() or each <= 0:
        return False
    border, inside = ((float(squares @ part), each * part.sum()) for part in (~inner, inner))
    error = math.sqrt(colour * squares.mean() / each)
    return bool(chance_of_ratio(*border, *inside, colour) < RARE or -along > _MISSING * error)


def left_out(dropped: int, total: int, what: str) -> str:
    """Tell the user."""
    return (
        f"The data are not circular, so the {what} that depend on input from beyond the borders "
        f"were left out: {dropped:,} of {total:,}."
    )

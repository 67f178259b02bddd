"""The borders of a recording: which samples they touch, and whether those follow the model.

The model is circular. A recording that starts from rest, is cut from a stream or was padded agrees
with it wherever the network needs no sample from beyond the ends: in the *interior*.
"""

from __future__ import annotations

import math

from .._types import Array, Mask
from ..networks.convolutional import ConvNetwork
from .design import Window
from .noise import RARE, chance_of_ratio

_WEAKER = 3.1  # standard errors; circular data pass this once in a thousand times


def extents(net: ConvNetwork, on: Mask) -> list[tuple[int, int]]:
    """Along each axis, the least and the largest delay between any node and the output."""
    by_axis = [net.delays(on, taps) for taps in net.coordinates]
    return [(min(ends)[0], max(high for _, high in ends)) for ends in by_axis]


def interior(extents: list[tuple[int, int]], shape: tuple[int, ...], window: Window) -> Window:
    """The part of a window in which no delay leaves an input of this shape. It may be empty."""
    parts = []
    for (low, high), length, part in zip(extents, shape, window, strict=True):
        start = min(high + -high % part.step, length)
        parts.append(slice(start, max(start, min(part.stop, length + low)), part.step))
    return tuple(parts)


def disagree(sums: Array, inner: Mask, each: float, colour: float = 1.0) -> bool:
    """Whether the border belies a circular fit.

    Either the residual is larger there, or the output is weaker than the fit, because the part
    that should have wrapped round is missing. Only the second shows through loud noise.

    Parameters
    ----------
    sums
        For each output sample, the sums of residual², of residual × fit, and of fit².
    inner
        Which of the samples lie in the interior.
    each
        The residual's degrees of freedom in each sample.
    colour
        How many neighbouring values of the noise count as one.
    """
    if inner.all() or not inner.any() or each <= 0:
        return False
    inside, border = sums @ inner, sums @ ~inner
    counts = each * (~inner).sum(), each * inner.sum()
    louder = chance_of_ratio(border[0], counts[0], inside[0], counts[1], colour) < RARE
    variance = colour * (border[0] + inside[0]) / sum(counts)
    error = math.sqrt(variance * border[2] * inside[2] / (border[2] + inside[2] or 1))
    return bool(louder or -border[1] > _WEAKER * error > 0)


def left_out(dropped: int, total: int, what: str) -> str:
    """Tell the user."""
    return (
        f"The data are not circular, so the {dropped:,} of {total:,} {what} that depend on input "
        "from beyond the borders were left out."
    )

"""Where data differ from every network: read off a free fit of the impulse response."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .._display import counted
from .._types import Array, Integers, Mask
from ..networks.convolutional import ConvNetwork
from ..networks.shifts import Shifts, as_point
from .data import Data, reach
from .evidence import Evidence
from .free import FreeFit, widened
from .noise import EXACT
from .recordings import Recordings

_CLEAR = 4.5  # standard errors, from which an entry of the free response is believed
_EXPLAINED = 0.02  # the share of the stray response that an explanation may leave
_MOST = 1024  # delays to fit freely, and entries or shifts to examine
_TOO_SHORT = (
    "The data are not circular, and they are so short that every output sample depends on input "
    "from beyond the borders. Use recordings that are longer than the network's reach."
)
_WITHIN = (
    "The response lies on the network's delays, but no weights that were found can make it. The "
    "system may have other taps or layers, or be non-linear, or the inputs may be noisy."
)


class Mismatch(NamedTuple):
    """What is wrong, and the norm of the residual that noise does explain."""

    cause: str
    noise: float


def diagnose(data: Data, support: Mask, evidence: Evidence) -> Mismatch:
    """Describe data that reject the network."""
    net, noise = data.net, evidence.sigma * math.sqrt(data.count) * data.scale
    if data.too_short:
        return Mismatch(_TOO_SHORT, 0.0)
    if not isinstance(net, ConvNetwork):
        cause = "No weights that were found can make this matrix. Check the layers and the axes."
        return Mismatch(cause, data.outside or noise)
    if isinstance(data, Recordings):
        slots = data.columns[data.slots.filled(support)]
        return _of_recordings(data, slots, evidence.echo)
    values, slots = data.target.ravel(), np.flatnonzero(reach(net, support))
    sigma = evidence.sigma
    # The test may have measured the noise between the slots, where a stray response inflates it.
    if data.outside > EXACT * data.size:
        sigma = data.outside / data.scale / math.sqrt(data.count - len(values))
    elif len(slots) < len(values):
        rest = np.abs(np.delete(values[: 2**20], slots[slots < 2**20]))
        sigma = min(sigma, float(np.quantile(rest, 0.25)) / 0.319)  # a Gaussian's quartile
    clear = np.flatnonzero(np.abs(values) > _CLEAR * sigma + 1e-9 * np.abs(values).max())
    cause = _describe(net, net.shifts, slots, clear, values[clear])
    return Mismatch(cause, sigma * math.sqrt(data.count) * data.scale)


def _of_recordings(data: Recordings, slots: Integers, echo: int) -> Mismatch:
    """Fit as many delays as the data allow: round the slots, their mirror image, and the echo."""
    from scipy.linalg import solve_triangular

    design, shifts = data.design, data.design.shifts
    route, shift = np.divmod(slots, shifts.size)
    radius = 2 + int(np.ptp(shifts.signed(shift), axis=0).max(initial=0))
    mirrored, columns = route * shifts.size + shifts.negate(shift), np.union1d(slots, [echo])
    echoes = np.union1d(route, [echo // shifts.size]) * shifts.size + echo % shifts.size
    room = max(len(columns), min(_MOST, design.count // 3))
    for centres, width in [(slots, 2), (mirrored, 0), (echoes, 2), (echoes, radius), (slots, 8)]:
        if (2 * width + 1) ** len(shifts.shape) <= _MOST:
            more = np.union1d(columns, widened(design, centres, width))
            columns = more if len(more) <= room else columns
    plain = FreeFit.of(design, columns, np.zeros(len(columns)))
    free = plain.whitened(data.loudness)
    inverse = solve_triangular(free.factor[:, free.pivots], np.eye(len(free.pivots)))
    values, errors = free.values[free.pivots], free.sigma * np.linalg.norm(inverse, axis=1)
    clear = np.abs(values) > _CLEAR * errors + 1e-6 * np.abs(values).max(initial=0)
    if len(free.pivots) < len(columns):  # other responses fit as well, so this one shows nothing
        cause = "The inputs excite too few frequencies to show where the difference lies."
    else:
        cause = _describe(data.net, shifts, slots, columns[free.pivots][clear], values[clear])
    return Mismatch(cause, plain.error)


def _describe(
    net: ConvNetwork, shifts: Shifts, slots: Integers, places: Integers, values: Array
) -> str:
    """Explain a response with these values at these places, by the simplest change that does."""
    largest = np.argsort(-np.abs(values))[:_MOST]
    (route, shift), values = np.divmod(places[largest], shifts.size), values[largest]

    def stray(moved: Integers) -> Array:
        return np.asarray(values**2 * ~np.isin(route * shifts.size + moved, slots))

    if not (outside := stray(shift)).any():
        return _WITHIN
    # The largest value must land on a slot, which leaves few shifts to try.
    homes = slots[slots // shifts.size == route[0]] % shifts.size
    tries = []
    for mirror, own in enumerate((shift, shifts.negate(shift))):
        moves = shifts.add(shifts.negate(homes), int(own[0]))
        lengths = np.abs(shifts.signed(moves)).sum(axis=1)
        for i in np.argsort(lengths, kind="stable")[: _MOST // 4]:
            left = stray(shifts.add(own, shifts.negate(moves[i]))).sum() / outside.sum()
            if left <= _EXPLAINED:
                tries.append((bool(mirror and lengths[i]), left, lengths[i], mirror, int(moves[i])))
    if tries:
        *_, mirror, move = min(tries)
        return _moved(shifts.signed(np.array(move)), bool(mirror))

    i, leaves = int(outside.argmax()), net.leaves
    source = f" from “{leaves[route[i] % len(leaves)]}”" if len(leaves) > 1 else ""
    others = int(np.sum(outside > 0.1 * outside[i])) - 1
    return (
        f"There is an echo{source} at delay {as_point(shifts.signed(shift[i]))} that the network "
        f"cannot make, {abs(values[i] / values[0]):.2g} times the largest value of the response"
        + (f", and at {counted(others, 'other delay')}." if others else ".")
    )


def _moved(move: Integers, mirrored: bool) -> str:
    if mirrored:
        shifted = ", and shifted" if move.any() else ""
        return (
            f"The response looks transposed (reversed in time){shifted}, as when a correlation is "
            "taken for a convolution."
        )
    if len(move) > 1:
        return f"The output looks shifted by {as_point(move)} pixels."
    when = "late" if move[0] > 0 else "early"
    return f"The output looks {counted(abs(int(move[0])), 'sample')} {when}."

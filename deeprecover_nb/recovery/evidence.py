"""Any data in one form: z = R r(w) + white noise, where r(w) is the network's output.

The noise is measured on what no network could have produced. Nothing later depends on the kind of
the data, or on how many there are.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from .._types import Array, Mask
from ..networks.base import Network
from ..networks.convolutional import ConvNetwork
from ..networks.loss import Loss
from ..networks.slots import Slots
from ..networks.structured import StructuredNetwork
from .data import Data, lifting_range
from .fitting import Fit
from .free import FreeFit, widened
from .noise import EXACT, RARE, chance_of_peak, relative_levels, whitener
from .pairs import GeneralPairs
from .recordings import MAX_SLOTS, Recordings

_ROUNDING = 1e-10  # of the data; no noise is taken to be less
_SPARE = 10  # values that must be left over before one is spent on an offset
_DENSE = 2048  # the most slots, or entries of X, whose noise may have a full covariance
_COLOURED = "The noise is coloured, and the intervals allow for that."
_UNEVEN = "The noise is not equally loud throughout, and the intervals allow for that."


@dataclass(frozen=True, eq=False)
class Evidence:
    """A loss whose target holds white noise.

    Attributes
    ----------
    sigma, dof
        The noise in each value, and the degrees of freedom of that estimate. With none, the noise
        is unknown.
    echo, chance
        The delay outside the network's reach that explains most of what is left, as a column of the
        design or a slot; and the chance that noise would explain so much.
    """

    loss: Loss
    sigma: float
    dof: float
    echo: int = 0
    chance: float = 1.0
    notes: tuple[str, ...] = ()


def weigh(data: Data, model: Network, fit: Fit) -> Evidence:
    """Reduce the data, for networks on the support of a fit."""
    if isinstance(data, Recordings):
        found = _of_recordings(data, fit)
    elif isinstance(model, ConvNetwork):
        found = _of_responses(data, model, fit.support)
    else:
        assert isinstance(model, StructuredNetwork)
        found = _of_matrix(data, model, fit.support)
    return replace(found, sigma=max(found.sigma, _ROUNDING * found.loss.length, 1e-100))


def _of_recordings(data: Recordings, fit: Fit) -> Evidence:
    """Fit the slots freely, with guard delays round them at which every network gives 0."""
    from scipy.linalg import cholesky, solve_triangular

    design, own = data.design, data.slots.filled(fit.support)
    loss, columns = data.loss(data.net, fit.support), np.sort(data.columns[own])
    guarded = widened(design, columns, 1 if design.shifts.on_image else 2)
    if len(guarded) <= min(design.count // 2, 2 * MAX_SLOTS):
        columns = guarded
    if not len(columns):
        return Evidence(replace(loss, target=np.zeros(0), metric=loss.target[:0, None]), 0, 0)
    if design.count - len(columns) >= _SPARE + design.outputs.shape[1]:
        design = replace(design, centred=True)
    places, near = np.searchsorted(columns, data.columns[own]), np.zeros(len(columns))
    near[places] = data.slots.values(np.concatenate(fit.h)[None])[0, own]
    plain = FreeFit.of(design, columns, near)
    free = plain.whitened(data.loudness)
    notes, factor, dof = [] if free is plain else [_COLOURED], free.factor, float(free.dof)
    sigma, echo, chance = free.sigma, 0, 1.0
    if plain.error <= EXACT * data.loudness:
        sigma = free.error  # rounding may lie in any direction
    elif dof > 0 and len(factor):
        levels = free.channel_levels()
        if bursts := free.noise_follows_signal(levels):
            covariance, dof = free.sandwich()
            root = cholesky(covariance / sigma**2 + EXACT * np.eye(len(factor)), lower=True)
            factor = solve_triangular(root, factor, lower=True)
        else:
            factor = factor / levels[design.parse(columns)[0]]
        notes += [_UNEVEN] if bursts or np.ptp(levels) else []
        echo, chance = free.strongest_echo(levels, bursts)
    metric = np.zeros((len(factor), len(own)), order="F")
    metric[:, own] = factor[:, places]
    loss = replace(loss, target=factor @ free.values, metric=metric)
    return Evidence(loss, sigma, max(dof, 0), echo, chance, tuple(notes))


def _of_responses(data: Data, net: ConvNetwork, support: Mask) -> Evidence:
    """The noise shows between the slots, and in X also along each diagonal."""
    from scipy.special import stdtr

    loss, n = data.loss(net, support), net.shifts.size
    assert isinstance(loss.forward, Slots)
    slots, rest = loss.forward.numbers, data.target.copy()
    rest.ravel()[slots] = 0
    squares = np.einsum("li,li->l", rest, rest)
    dofs = n - np.bincount(slots // n, minlength=len(rest))
    spare, along = int(dofs.sum()), data.count - rest.size
    if math.hypot(data.outside, data.scale * math.sqrt(squares.sum())) <= EXACT * data.size:
        return Evidence(loss, math.sqrt(squares.sum()) + data.outside, spare + along)

    in_x, levels, notes = data.outside > EXACT * data.size, np.ones(len(rest)), []
    if len(slots) <= _DENSE:
        levels = levels if in_x else relative_levels(squares, dofs * 1.0)
        rest /= levels[:, None]
        correlation = _correlation(net, rest, slots, spare)
        notes = [_COLOURED] * (correlation is not None) + [_UNEVEN] * bool(np.ptp(levels))
        if notes:
            root = np.eye(len(slots)) if correlation is None else np.linalg.cholesky(correlation)
            metric = np.linalg.inv(root) / levels[slots // n]
            loss = replace(loss, target=metric @ loss.target, metric=metric)
    sizes = np.abs(rest, out=rest).ravel()
    echo = int(sizes.argmax())
    if in_x:
        sigma, dof = data.outside / data.scale / math.sqrt(along), along
        chance = float(2 * stdtr(dof, -sizes[echo] / sigma) * spare) if spare else 1.0
    else:
        sigma, dof = math.sqrt(squares.sum() / spare), spare
        sample = np.setdiff1d(np.arange(0, len(sizes), 1 + spare // 2**16), slots)
        chance = chance_of_peak(sizes[echo], spare, sizes[sample]) if len(sample) else 1.0
    return Evidence(loss, sigma, dof, echo, chance, tuple(notes))


def _correlation(net: ConvNetwork, rest: Array, slots: Array, spare: int) -> Array | None:
    """The correlation of the noise between the slots, or None if it is white."""
    shifts = net.shifts
    lags, weights = whitener(shifts.unravel(rest), spare)
    if len(lags) == 1:
        return None
    kernel = np.bincount(np.ravel_multi_index(tuple(lags.T), shifts.shape, "wrap"), weights)
    gains = np.abs(shifts.fft(np.pad(kernel * 1.0, (0, shifts.size - len(kernel))))) ** 2
    by_lag = shifts.ifft(1 / (gains + EXACT**2 * gains.max()))
    leaf, shift = np.divmod(slots, shifts.size)
    between = by_lag[shifts.add(shift, shifts.negate(shift[:, None]))] / by_lag[0]
    return np.asarray(between * (leaf == leaf[:, None]) + EXACT * np.eye(len(slots)))


def _of_matrix(data: Data, net: StructuredNetwork, support: Mask) -> Evidence:
    """The noise shows in spare pairs; without any, in what lies outside the lifting's range."""
    loss, dof, error, notes = (
        data.loss(net, support),
        data.count - data.target.size,
        data.outside,
        (),
    )
    if dof <= 0 and (basis := lifting_range(net, support[None])) is not None:
        inside = basis.T @ loss.target
        dof, error = len(basis) - len(inside), float(np.linalg.norm(loss.target - basis @ inside))
        loss = replace(loss, target=inside, metric=basis.T) if dof else loss
    elif isinstance(data, GeneralPairs) and (mixer := _between_outputs(data)) is not None:
        metric = np.kron(mixer, np.eye(data.target.shape[1]))
        loss, notes = replace(loss, target=metric @ loss.target, metric=metric), (_UNEVEN,)
    if error <= EXACT * (data.loudness or data.size):
        return Evidence(loss, error, max(dof, 0))
    return Evidence(loss, error / math.sqrt(max(dof, 1)), max(dof, 0), notes=notes)


def _between_outputs(data: GeneralPairs) -> Array | None:
    """A matrix that makes the outputs' noise white, if Mauchly's test shows that it is not."""
    from scipy.special import chdtrc

    rows, noise = len(data.target), data.noise_rows
    pairs = (data.count - data.target.size) // rows
    if rows < 2 or pairs < 4 * rows or data.target.size > _DENSE:
        return None
    if data.outside <= EXACT * data.loudness:
        return None
    values, vectors = np.linalg.eigh(noise.T @ noise)
    values = (values / values.mean()).clip(EXACT**2)
    if chdtrc(rows * (rows + 1) // 2 - 1, -pairs * np.log(values).sum()) > 100 * RARE:
        return None
    # The inverse of an estimated covariance is too large by a known factor, and so is its error.
    return np.asarray(vectors.T / np.sqrt(values[:, None]) * (pairs - rows - 1) / pairs)

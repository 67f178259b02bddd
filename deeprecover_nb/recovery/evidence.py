"""Any data in one form: z = R r(w) + white noise, where r(w) is the network's output.

The noise is measured on what no network could have produced. Nothing later depends on the kind of
the data, or on how many there are.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from .._types import Array, Integers, Mask
from ..networks.convolutional import ConvNetwork
from ..networks.loss import Loss
from ..networks.shifts import Shifts
from ..networks.slots import Slots
from .data import Data, lifting_range
from .fitting import Fit
from .free import FreeFit, widened
from .nodes import rescalings
from .noise import EXACT, ROUNDING, TINY, chance_of_peak, chance_of_ratio, relative_levels, whitener
from .pairs import GeneralPairs
from .recordings import MAX_SLOTS, Recordings

_SPARE = 10  # values that must be left over before one is spent on an offset
_DENSE = 2048  # the most slots, or entries of X, whose noise may have a full covariance
_SAMPLE = 2**16  # values, from which to find a quartile of the noise
_DOUBTFUL = 0.1  # below this chance, rounding is not taken for random
_PAIRS_AN_OUTPUT = 4  # the fewest spare ones, from which to estimate a covariance between outputs
_CORRELATED = 0.01  # the chance below which that covariance is believed
_COLOURED = "The noise is coloured, and the intervals allow for that."
_ROUNDED = (
    "The outputs were rounded, and that error follows the input. The intervals allow for its worst "
    "effect."
)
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
    guards
        What a unit echo at each delay next to the network's own would add to the target.
    """

    loss: Loss
    sigma: float
    dof: float
    echo: int = 0
    chance: float = 1.0
    notes: tuple[str, ...] = ()
    guards: Array | None = None

    def chance_of(self, squares: float, many: int) -> float:
        """The chance that noise in so many values has so large a sum of squares."""
        return chance_of_ratio(squares, many, self.dof * self.sigma**2, self.dof)


def weigh(data: Data, fit: Fit) -> Evidence:
    """Reduce the data, for networks on the support of a fit."""
    if isinstance(data, Recordings):
        found = _of_recordings(data, fit, rounded=False)
    elif isinstance(data.model, ConvNetwork):
        found = _of_responses(data, data.model.shifts, fit.support)
    else:
        found = _of_matrix(data, fit.support)
    found = _at_least(found, max(ROUNDING * found.loss.length, TINY))
    error, values = found.loss.error(fit.weights[fit.support]), max(len(found.loss.target), 1)
    if not found.dof:  # only to tell minima apart
        return _at_least(found, error / math.sqrt(values))
    if found.sigma * math.sqrt(values) < error <= EXACT * found.loss.length:
        return _at_least(found, error)  # weights or arithmetic in float32
    if isinstance(data, Recordings) and data.may_be_rounded(fit.weights):
        # Rounding acts like noise on most inputs, but not on a step or a periodic one.
        spare = max(values - int(fit.support.sum()) + rescalings(data.net), 1)
        if min(found.chance_of(error**2, spare), found.chance) < _DOUBTFUL:
            return _at_least(_of_recordings(data, fit, rounded=True), ROUNDING * found.loss.length)
    return found


def _at_least(evidence: Evidence, sigma: float) -> Evidence:
    return replace(evidence, sigma=max(evidence.sigma, sigma))


def _of_recordings(data: Recordings, fit: Fit, rounded: bool) -> Evidence:
    """Fit the slots freely, with guard delays round them at which every network gives 0.

    With `rounded`, the whole error is taken to be rounding, which is not random.
    """
    from scipy.linalg import cholesky, solve_triangular

    design, own = data.design, data.slots.filled(fit.support)
    loss, columns = data.loss(fit.support), np.sort(data.columns[own])
    guarded = widened(design, columns, 1 if design.shifts.on_image else 2)
    if len(guarded) <= min(design.count // 2, 2 * MAX_SLOTS):
        columns = guarded
    if not len(columns):
        return Evidence(replace(loss, target=np.zeros(0), metric=data.factor[:0]), 0, 0)
    if design.count - len(columns) >= _SPARE + design.outputs.shape[1]:
        design = replace(design, centred=True)
    places, near = np.searchsorted(columns, data.columns[own]), np.zeros(len(columns))
    near[places] = data.slots.values(fit.weights[None])[0, own]
    free = FreeFit.of(design, columns, near)
    exact = rounded or free.error <= EXACT * data.loudness
    free = free if exact else free.whitened(data.loudness)
    notes = [] if free.design is design else [_COLOURED]
    inner = replace(design, window=data.border.interior(design.window))
    if notes and inner.rows and data.border.belies(free.design, columns, free.values, free.left):
        free = FreeFit.of(inner, columns, near).whitened(data.loudness)
        # The colour of the noise hid this from the first fit.
        notes.append("They leave out the samples at the borders, which are not circular.")
    factor, dof = free.factor, float(free.dof)
    sigma, echo, chance = free.sigma, 0, 1.0
    if exact:
        # Rounding may lie in any direction, and the part that the free fit took up counts too.
        sigma = data.misfit(fit.weights) if rounded else free.error
        notes += [_ROUNDED] if rounded else []
    elif dof > 0 and len(factor):
        levels = free.channel_levels()
        if bursts := free.noise_follows_signal(levels):
            covariance, dof = free.sandwich()
            root = cholesky(covariance / sigma**2 + EXACT * np.eye(len(factor)), lower=True)
            factor = solve_triangular(root, factor, lower=True)
        else:
            factor = factor / levels[design.parse(columns)[0]]
            dof /= len(levels) if np.ptp(levels) else 1
        notes += [_UNEVEN] if bursts or np.ptp(levels) else []
        echo, chance = free.strongest_echo(levels, bursts)
    metric = np.zeros((len(factor), len(own)), order="F")
    metric[:, own] = factor[:, places]
    loss = replace(loss, target=factor @ free.values, metric=metric)
    guards = np.delete(factor, places, axis=1)
    return Evidence(loss, sigma, max(dof, 0), echo, chance, tuple(notes), guards)


def _of_responses(data: Data, shifts: Shifts, support: Mask) -> Evidence:
    """The noise shows between the slots, and in X also along each diagonal."""
    from scipy.special import stdtr

    loss, n, along = data.loss(support), shifts.size, data.count - data.target.size
    assert isinstance(loss.forward, Slots)
    slots, rest, notes = loss.forward.numbers, data.target.copy(), []
    rest.ravel()[slots] = 0
    stray, spare = float(np.linalg.norm(rest)), rest.size - len(slots)
    if math.hypot(data.outside, data.scale * stray) <= EXACT * data.loudness:
        return Evidence(loss, stray + data.outside, spare + along)

    rest.ravel()[slots] = np.nan
    in_x = data.outside > EXACT * data.loudness
    if len(slots) <= _DENSE and rest.size <= _DENSE**2:
        lags, weights = whitener(shifts.unravel(rest))
        covariance = np.eye(len(slots))
        if len(lags) > 1:
            rest, covariance = _coloured(shifts, rest, slots, lags, weights)
            notes, in_x = [_COLOURED], False
        levels = relative_levels(np.nansum(rest**2, axis=1), np.isfinite(rest).sum(axis=1) * 1.0)
        if np.ptp(levels) and not in_x:
            rest, covariance = rest / levels[:, None], covariance * levels[slots // n] ** 2
            notes.append(_UNEVEN)
        if notes:
            metric = np.linalg.inv(np.linalg.cholesky(covariance))
            loss = replace(loss, target=metric @ loss.target, metric=metric)

    sizes = np.abs(rest, out=rest).ravel()
    sample = sizes[:: 1 + len(sizes) // _SAMPLE]
    sample, missing = sample[np.isfinite(sample)], np.isnan(sizes)
    sizes[missing], spare = 0, len(sizes) - int(missing.sum())
    echo = int(sizes.argmax())
    if in_x:
        sigma, dof = data.outside / data.scale / math.sqrt(along), along
        chance = float(2 * stdtr(dof, -sizes[echo] / sigma) * spare) if spare else 1.0
    else:
        sigma, dof = math.sqrt(sizes @ sizes / spare), spare
        chance = chance_of_peak(sizes[echo], spare, sample) if len(sample) else 1.0
    return Evidence(loss, sigma, dof, echo, chance, tuple(notes))


def _coloured(
    shifts: Shifts, noise: Array, slots: Integers, lags: Integers, weights: Array
) -> tuple[Array, Array]:
    """Whiten the noise. Return that, and the covariance of the slots in units of its variance."""
    arrays, axes = shifts.unravel(noise), tuple(range(-len(shifts.shape), 0))
    width = int(np.abs(lags).max())
    padded = np.pad(arrays, [(0, 0)] + [(width, width)] * len(axes), constant_values=np.nan)
    terms = (weight * np.roll(padded, lag, axes) for lag, weight in zip(lags, weights, strict=True))
    white = sum(terms, 0 * padded)[:, *[slice(width, -width)] * len(axes)].reshape(noise.shape)
    twice = Shifts(tuple(2 * length for length in shifts.shape))  # noise does not wrap round
    places = twice.wrapped(lags.T)
    gains = np.abs(twice.fft(np.bincount(places, weights, twice.size).astype(float))) ** 2
    by_lag = twice.ifft(1 / (gains + EXACT**2 * gains.max()))
    leaf, shift = np.divmod(slots, shifts.size)
    shift = twice.wrapped(np.unravel_index(shift, shifts.shape))
    between = by_lag[twice.add(shift, twice.negate(shift[:, None]))] * (leaf == leaf[:, None])
    return white, between + EXACT**2 * by_lag[0] * np.eye(len(slots))


def _of_matrix(data: Data, support: Mask) -> Evidence:
    """The noise shows in spare pairs; without any, in what lies outside the lifting's range."""
    loss, dof, error = data.loss(support), data.count - data.target.size, data.outside
    notes = tuple[str, ...]()
    if dof <= 0 and (basis := lifting_range(data.model, support[None])) is not None:
        inside = basis.T @ loss.target
        dof, error = len(basis) - len(inside), float(np.linalg.norm(loss.target - basis @ inside))
        loss = replace(loss, target=inside, metric=basis.T) if dof else loss
    elif isinstance(data, GeneralPairs) and (mixer := _between_outputs(data)) is not None:
        metric = np.kron(mixer, np.eye(data.target.shape[1])).astype(float)
        loss, notes = replace(loss, target=metric @ loss.target, metric=metric), (_UNEVEN,)
        error, dof = error / math.sqrt(len(mixer)), dof // len(mixer)  # of one output
    if error <= EXACT * data.loudness:
        return Evidence(loss, error, max(dof, 0))
    return Evidence(loss, error / math.sqrt(max(dof, 1)), max(dof, 0), notes=notes)


def _between_outputs(data: GeneralPairs) -> Array | None:
    """A matrix that makes the outputs' noise white, if a test shows that it is not.

    With many pairs that is Mauchly's test. With few, only the outputs' levels are compared.
    """
    from scipy.special import chdtrc

    rows, noise = len(data.target), data.noise_rows
    pairs = (data.count - data.target.size) // rows
    if rows < 2 or data.target.size > _DENSE or data.outside <= EXACT * data.loudness:
        return None
    if pairs < _PAIRS_AN_OUTPUT * rows:
        levels = relative_levels(np.square(noise).sum(axis=0), np.full(rows, float(pairs)))
        return np.diag(1 / levels) if np.ptp(levels) else None
    values, vectors = np.linalg.eigh(noise.T @ noise)
    values = (values / values.mean()).clip(EXACT**2)
    if chdtrc(rows * (rows + 1) // 2 - 1, -pairs * np.log(values).sum()) > _CORRELATED:
        return None
    # The inverse of an estimated covariance is too large by a known factor, and so is its error.
    return np.asarray(vectors.T / np.sqrt(values[:, None]) * (pairs - rows - 1) / pairs)

"""What a residual says about the noise: its colour, its level in each channel, and its outliers."""

from __future__ import annotations

import math
from itertools import product

import numpy as np

from .._types import Array, Integers

#: The chance at which a test may change how the data are read, when nothing calls for it.
RARE = 1e-4
#: A residual below this share of the data may be the rounding of float32, which is not random.
EXACT = 2e-6
#: And one below this share is that of float64, which shows nothing about the data.
ROUNDING = 1e-10
#: A singular value below this share of the largest cannot be told from 0.
NULL = 1e-14
#: A floor that keeps a division defined. Its square still fits a float.
TINY = 1e-100

_ORDER = (12, 2)  # how far an autoregression looks back: on a signal, and on an image
_VALUES_A_TERM = 10  # the fewest spare values for each of its coefficients
_FEWEST = 4  # spare values in a channel, from which it can get a noise level of its own
_UNEQUAL = 0.03  # missing a difference between channels costs more than seeing a false one
_LEAST_GAIN = 6  # of a coefficient, in χ²; BIC alone would see colour in one short record of ten
_ENOUGH = 2**16  # values, from which to learn the colour
_RIDGE = 1e-12  # which lets a residual that repeats exactly have a factor
_NODES = 1000  # of a midpoint rule, which then resolves chances well below 1%


def chance_of_ratio(top: float, many: float, bottom: float, dof: float, colour: float = 1) -> float:
    """The F test of two sums of squares, each with its degrees of freedom.

    With coloured noise, `colour` values count as one.
    """
    from scipy.special import fdtrc

    if not (many > 0 and dof > 0 and top > 0):
        return 1.0
    ratio = top * dof / (many * bottom) if bottom > 0 else math.inf
    return float(fdtrc(max(1, many / colour), max(1, dof / colour), ratio))


def colour_of(residual: Array) -> float:
    """Roughly how many neighbouring values of a residual (pair, channel, …) count as one."""
    sample, colour = _sample(residual.reshape(-1, *residual.shape[2:])), 1.0
    sample = sample - sample.mean(axis=tuple(range(1, sample.ndim)), keepdims=True)
    for axis in range(1, sample.ndim):
        turned = np.moveaxis(sample, axis, 0)
        alike = max(0.0, np.sum(turned[1:] * turned[:-1]) / (np.sum(sample**2) or 1))
        colour *= (1 + alike) / (1 - alike)
    return colour


def whitener(residual: Array, share: float = 1.0) -> tuple[Integers, Array]:
    """The lags and weights of a filter that makes a residual (record, …) white.

    It is an autoregression, whose order is chosen by BIC. White noise gets the one lag 0.
    `share` is the residual's degrees of freedom over its size. NaN marks a value that is missing.
    """
    from scipy.linalg import cholesky, solve_triangular

    sample, axes = _sample(residual), residual.ndim - 1
    zero, reach = (0,) * axes, [min(_ORDER[axes - 1], length // 8) for length in sample.shape[1:]]
    earlier = [lag for lag in product(*(range(-r, r + 1) for r in reach)) if lag > zero]
    earlier.sort(key=lambda lag: math.hypot(*lag))
    lags = np.array([zero, *earlier], dtype=np.int64)
    ends = np.array([lags.max(axis=0), sample.shape[1:] + lags.min(axis=0)])
    delayed = np.array([sample[:, *map(slice, *(ends - lag))].ravel() for lag in lags])
    known = np.logical_and.accumulate(np.isfinite(delayed))
    most = np.sum(share * known[1:].sum(axis=1) >= _VALUES_A_TERM * np.arange(1, len(lags)))
    kept = [*range(1, most + 1), 0]
    lags, delayed = lags[kept], delayed[kept][:, known[most]]
    gram = delayed @ delayed.T
    if not (most and gram[-1, -1]):
        return lags[-1:], np.ones(1)
    factor = cholesky(gram + _RIDGE * gram.max() * np.eye(len(gram)))
    left = np.cumsum(factor[::-1, -1] ** 2)[::-1]  # by the filters of order 0, 1, …
    count = delayed.shape[1] * share
    order = np.argmin(
        count * np.log(left) + max(math.log(count), _LEAST_GAIN) * np.arange(len(left))
    )
    weights = solve_triangular(factor[:order, :order], factor[:order, -1])
    return lags[[-1, *range(order)]], np.r_[1, -weights]


def _sample(records: Array) -> Array:
    """The first records, or the middle of the first."""
    length = max(64, _ENOUGH // records[0, 0].size)
    start = max(0, (records.shape[1] - length) // 2)
    return records[: max(1, _ENOUGH // records[0].size), start : start + length]


def relative_levels(squares: Array, dofs: Array) -> Array:
    """The noise of each channel over that of all; 1 unless Bartlett's test shows a difference."""
    from scipy.special import chdtrc

    if len(squares) < 2 or dofs.min() < _FEWEST or not squares.any():
        return np.ones(len(squares))
    ratios = (squares / dofs / (squares.sum() / dofs.sum())).clip(EXACT**2)
    differ = chdtrc(len(squares) - 1, -dofs @ np.log(ratios)) < _UNEQUAL
    return np.sqrt(ratios) if differ else np.ones(len(squares))


def chance_of_peak(peak: float, count: int, sample: Array) -> float:
    """The chance that the largest of `count` Gaussian sizes stands so far above a sample of them.

    The yardstick is the sample's lower quartile, which many large values do not move.
    """
    from scipy.special import betaincinv, erfc, erfinv

    rank = (len(sample) + 3) // 4
    if count < 2 or not peak:
        return 1.0
    if not (quartile := np.partition(sample, rank - 1)[rank - 1]):
        return 0.0
    # Average over where that quartile may lie in the noise's own distribution.
    shares = betaincinv(rank, len(sample) + 1 - rank, (np.arange(_NODES) + 0.5) / _NODES)
    beyond = erfc(erfinv(shares) * peak / quartile) / (1 - shares)
    return float(np.mean(1 - (1 - beyond.clip(max=1)) ** (count * (1 - rank / len(sample)))))

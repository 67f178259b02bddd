"""The roots of kernels, and which of them are equal as far as rounding can tell.

A root of multiplicity m scatters by the m-th root of the rounding error, so no fixed tolerance
will do. Each root carries a radius instead: how far it could move if every weight moved by a
share `_BLUR`. Roots are equal within `SHARP` radii, different beyond one, and otherwise in doubt.
Roots are kept as their logarithms, in which a spacing of the taps is a factor.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._scaling import split
from ..._types import Array, Integers

_BLUR = 1e-11  # PyWavelets' symlets are no more accurate than this
SHARP = 1e-2
_ROUNDING = 1e-15  # of the largest weight: what a computed zero, such as sin(3π), comes to
_CLIFF = 1e-8  # no real tail, of a long wavelet or a Gaussian, falls by this from tap to tap
_LEAST_END = 1e-100  # of the largest weight: with a smaller end weight, powers of a root overflow
_LEAST_RADIUS = 2e-13  # so that `SHARP` radii still cover the rounding of a logarithm
_SCATTER = 1e-6  # the copies of an m-fold root lie within ten times the m-th root of this


class Roots(NamedTuple):
    """The distinct roots of one kernel. Those at 0 and ∞ are only counted, in `ends`."""

    logs: NDArray[Any]
    radii: Array
    copies: Integers
    ends: tuple[int, int]
    clear: bool  # whether every multiplicity could be told

    def dilated(self, d: int) -> Roots:
        """The roots of q(z^d), if these are the roots of q."""
        logs = (self.logs[:, None] + 2j * np.pi * np.arange(d)).ravel() / d
        radii = np.maximum(self.radii.repeat(d) / d, _LEAST_RADIUS * (1 + np.abs(logs.real)))
        ends = d * self.ends[0], d * self.ends[1]
        return Roots(logs, radii, self.copies.repeat(d), ends, self.clear)


@lru_cache(maxsize=256)
def roots_of(weights: tuple[float, ...]) -> Roots:
    """Find the roots of Σ weights[i] wⁱ, which is not zero, and merge the repeated ones."""
    ends = _zeros_in_front(np.abs(weights)), _zeros_in_front(np.abs(weights[::-1]))
    p = split(np.array(weights[ends[0] : len(weights) - ends[1]]))[0]
    if min(abs(p[0]), abs(p[-1])) < _LEAST_END or not (found := np.roots(p[::-1]) + 0j).all():
        raise FloatingPointError("A kernel's end weight is too small for its roots to be found.")
    labels = group(np.log(found), np.array([_radius(p, root, 1) for root in found]))
    roots, clear = list[tuple[complex, int]](), True
    for cluster in (found[labels == label] for label in np.unique(labels)):
        m, centre = len(cluster), cluster.mean()
        for _ in range(3):  # Newton's method, on the derivative that has it as a simple root
            terms = _taylor(p, centre)[0]
            centre *= 1 - terms[m - 1] / (m * terms[m])
        terms, sizes = _taylor(p, centre)
        near = np.abs(cluster / centre - 1).max() < 10 * _SCATTER ** (1 / m)
        merged = near and (np.abs(terms[:m]) <= SHARP * _BLUR * sizes[:m]).all()
        roots += [(centre, m)] if merged else [(root, 1) for root in cluster]
        clear &= bool(merged)
    logs = np.log(np.array([root for root, _ in roots], dtype=complex))
    radii = np.array([_radius(p, *root) for root in roots])
    copies = np.array([m for _, m in roots], dtype=np.int64)
    return Roots(logs, radii, copies, ends, clear)


def _zeros_in_front(sizes: Array) -> int:
    """How many weights at the start are zero, or are what rounding left of a zero."""
    first = int(np.argmax(sizes > _ROUNDING * sizes.max()))
    if (sizes[:first] <= _CLIFF * sizes[first]).all():
        return first
    return int(np.argmax(sizes > 0))


def distinct(logs: NDArray[Any], radii: Array) -> tuple[Integers, Integers, bool]:
    """Label the equal roots. Say also which is the most accurate of each, and if all is clear."""
    labels, by_accuracy = group(logs, SHARP * radii), np.argsort(radii)
    best = by_accuracy[np.unique(labels[by_accuracy], return_index=True)[1]]
    return labels, best, bool(labels.max(initial=0) == group(logs, radii).max(initial=0))


def group(logs: NDArray[Any], radii: Array) -> Integers:
    """Number the points from 0, with one number for those that touch."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    if len(logs) < 2:
        return np.zeros(len(logs), dtype=np.int64)
    points = np.column_stack([logs.real, np.cos(logs.imag), np.sin(logs.imag)])
    grid = np.floor(np.log2(radii / 2))[:, None]  # thousands of rotations may fall on one point
    cells = np.hstack([grid, np.rint(points / 2**grid)])
    _, kept, cell = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    near = KDTree(points[kept]).query_ball_point(points[kept], 2 * radii[kept])
    rows = np.repeat(np.arange(len(near)), [*map(len, near)])
    touching = coo_array((np.ones(len(rows)), (rows, np.concatenate(near).astype(np.int64))))
    return np.asarray(connected_components(touching, directed=False)[1][cell], dtype=np.int64)


def from_roots(logs: NDArray[Any], ends: tuple[int, int]) -> Array:
    """The product of (w − r) / max(1, |r|) over the roots r, with zeros at the ends.

    Multiplying its values on the circle is stable, and expanding it is not.
    """
    circle, roots = np.exp(-2j * np.pi * np.fft.fftfreq(len(logs) + 1)), np.exp(logs)
    values = np.prod((circle[:, None] - roots) / np.maximum(1, np.abs(roots)), axis=1)
    return np.concatenate([np.zeros(ends[0]), np.fft.ifft(values).real, np.zeros(ends[1])])


@lru_cache(maxsize=16)
def _binomials(size: int) -> Array:
    from scipy.special import binom

    return np.asarray(binom(np.arange(size), np.arange(size)[:, None]), dtype=float)


def _taylor(p: Array, root: complex) -> tuple[NDArray[Any], Array]:
    """The coefficients of p(root (1 + t)), up to one factor, and their sizes if none cancelled."""
    terms = p * root ** (np.arange(len(p)) - (abs(root) > 1) * (len(p) - 1))
    return _binomials(len(p)) @ terms, _binomials(len(p)) @ np.abs(terms)


def _radius(p: Array, root: complex, m: int) -> float:
    terms, sizes = _taylor(p, root)
    slopes = _binomials(len(p))[m - 1, m:] * np.abs(terms[m:])
    change = max(_BLUR * sizes[m - 1], 10 * abs(terms[m - 1]))
    return float(((change / slopes) ** (1 / np.arange(1, len(slopes) + 1))).min())

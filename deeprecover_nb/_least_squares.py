"""Levenberg-Marquardt for the small, rank-deficient problems that rescalings create.

SciPy's version needs at least as many residuals as unknowns, and its general method spends most of
its time in overhead at these sizes. For the same reason many starts descend together here, as the
rows of one array.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from ._types import Array

#: A function of points, one a row.
Stacked = Callable[[Array], Array]

_LEAST_DAMPING, _MOST_DAMPING = 1e-14, 1e6  # rounding hides less, and with more no step helps
_EASE, _BRAKE = 0.2, 8  # factors on the damping, after a step that helps and one that does not
_ZERO = 1e-16  # a norm that started near 1 cannot fall further


def restarts(
    residual: Stacked,
    jacobian: Stacked,
    starts: Iterable[Array],
    together: int = 1,
    steps: int = 200,
    stall: float = 1e-5,
) -> Iterator[tuple[Array, float]]:
    """Descend from each start, so many `together`, and yield where it ends and the norm there.

    Starts are drawn only as they are needed. Their zeros stay zero, so their supports may differ.
    """

    def masked(x: Array) -> Array:
        return jacobian(x) if x.all() else jacobian(x) * (x != 0)[:, None, :]

    waiting = iter(starts)
    while group := list(islice(waiting, together)):
        ends, sizes = levenberg_marquardt(residual, masked, np.array(group), steps, stall=stall)
        yield from zip(ends, sizes.tolist(), strict=True)


def levenberg_marquardt(
    residual: Stacked,
    jacobian: Stacked,
    x: Array,
    steps: int = 200,
    damping: float = 1e-2,
    stall: float = 1e-5,
) -> tuple[Array, Array]:
    """Lower ‖residual(x)‖, which starts near 1, for each row of x. Return the rows and the norms.

    A row stops when a step lowers its norm by less than the share `stall`.
    """
    with np.errstate(all="ignore"):  # a step that overflows is rejected like any other bad one
        x, r = x.copy(), residual(x)
        sizes, dampings = np.linalg.norm(r, axis=1), np.full(len(x), damping)
        live = np.arange(len(x))
        for _ in range(steps):
            if not len(live := live[sizes[live] > _ZERO]):
                break
            before, j = sizes[live], jacobian(x[live])
            gram = j @ j.mT if j.shape[1] < j.shape[2] else j.mT @ j
            scales = np.einsum("sij,sij->sj", j, j).max(axis=1, initial=0.0)
            trying = np.flatnonzero((scales > 0) & (scales < np.inf))
            while len(trying):
                rows = live[trying]
                ridges = dampings[rows] * scales[trying]
                trial = x[rows] - _step(j[trying], gram[trying], ridges, r[rows])
                left = residual(trial)
                better = (new := np.linalg.norm(left, axis=1)) < sizes[rows]
                won = rows[better]
                x[won], r[won], sizes[won] = trial[better], left[better], new[better]
                factors = np.where(better, _EASE, _BRAKE)
                dampings[rows] = (dampings[rows] * factors).clip(_LEAST_DAMPING)
                trying = trying[~better & (dampings[rows] < _MOST_DAMPING)]
            live = live[sizes[live] < (1 - stall) * before]
    return x, sizes


def _step(j: Array, gram: Array, ridges: Array, r: Array) -> Array:
    """(JᵀJ + λ)⁻¹ Jᵀ r, which equals Jᵀ (J Jᵀ + λ)⁻¹ r. `gram` is the smaller product."""
    damped = gram + ridges[:, None, None] * np.eye(gram.shape[1])
    if j.shape[1] < j.shape[2]:
        return np.asarray(j.mT @ np.linalg.solve(damped, r[..., None]))[..., 0]
    return np.asarray(np.linalg.solve(damped, j.mT @ r[..., None]))[..., 0]

"""The free fit of a recording: any response on some delays, with no network behind it.

Whatever it leaves is taken for noise. So it shows the noise's colour and level, it is the yardstick
for the network's own fit, and it shows where the data differ from every network.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from .._types import Array, Integers
from .design import Design
from .noise import EXACT, ROUNDING, relative_levels, whitener

_FOLLOWS = 2.5  # standard errors by which the noise must follow the signal, to be believed
_ROWS_A_COLUMN = 2  # the fewest from which a sandwich estimate is made
_LEVERAGE = 0.99  # the most for one row; at 1 the fit passes through it, and hides its noise
_WIDEST = 9  # times the variance of steady noise, unless the noise comes in bursts
_ERROR = 1e-15  # of a Gram matrix, for each column, and as if there were 1,000 more for the FFT


@dataclass(frozen=True, eq=False)
class FreeFit:
    """A least-squares fit, in which B may be singular.

    Attributes
    ----------
    factor
        R, with RᵀR = BᵀB and as many rows as B has rank. On the `pivots` it is triangular.
    left
        The residual.
    dof
        Its degrees of freedom.
    """

    design: Design
    columns: Integers
    values: Array
    factor: Array
    pivots: Integers
    left: Array
    dof: int

    @classmethod
    def of(cls, design: Design, columns: Integers, near: Array) -> FreeFit:
        """Fit, from values `near` the answer. Directions lost in rounding keep those values."""
        from scipy.linalg import cho_solve
        from scipy.linalg.lapack import dpstrf

        sizes, rounding = np.sqrt(design.energies(columns)), _ERROR * (1000 + len(columns))
        upper, order, rank, _ = dpstrf(design.gram(columns) / sizes / sizes[:, None], rounding)
        rank = int(np.sum(upper.diagonal()[:rank] ** 2 > rounding))
        factor, pivots = np.zeros((rank, len(columns))), order[:rank].astype(np.int64) - 1
        factor[:, order - 1] = np.triu(upper[:rank]) * sizes[order - 1]
        values, pull = near.copy(), design.pull(columns, design.left(columns, near))
        values[pivots] += cho_solve((factor[:, pivots], False), pull[pivots])
        left = design.left(columns, values)
        return cls(design, columns, values, factor, pivots, left, design.count - rank)

    @property
    def error(self) -> float:
        """The norm of the residual."""
        return float(np.linalg.norm(self.left))

    @property
    def sigma(self) -> float:
        """The noise in one value."""
        return self.error / math.sqrt(max(self.dof, 1))

    def whitened(self, loudness: float) -> FreeFit:
        """Fit again after filtering both sides so that the noise is white, if it is not yet."""
        left = self.design.windowed(self.left)
        if self.dof < 1 or self.error <= EXACT * loudness:
            return self
        lags, weights = whitener(left.reshape(-1, *left.shape[2:]), self.dof / left.size)
        if len(lags) == 1:
            return self
        again = FreeFit.of(self.design.filtered(lags, weights), self.columns, self.values)
        return replace(again, dof=again.dof - len(lags) + 1)

    def channel_levels(self) -> Array:
        """The noise of each output channel, over `sigma`."""
        squares = np.einsum("pci,pci->c", self.left, self.left)
        return relative_levels(squares, np.full(len(squares), self.dof / len(squares)))

    def noise_follows_signal(self, levels: Array) -> bool:
        """Whether the residual is louder where the output is, as it is in bursts."""
        design, scores = self.design, []
        pairs = next(design.parts())  # many pairs show no more than these
        left, outputs = design.windowed(self.left[pairs]), design.windowed(design.outputs[pairs])
        for c, level in enumerate(levels):
            fit = outputs[:, c] - left[:, c]
            loud, noise = np.abs(fit - fit.mean()).ravel(), np.abs(left[:, c]).ravel() / level
            loud -= loud.mean()
            scores.append(loud @ noise / (np.linalg.norm(loud) * noise.std() or 1))
        enough = design.count >= _ROWS_A_COLUMN * len(self.pivots)
        return bool(enough and sum(scores) > _FOLLOWS * math.sqrt(len(scores)))

    def sandwich(self) -> tuple[Array, float]:
        """The covariance of R·values whatever the noise's level in each row (HC3), and its dof."""
        from scipy.linalg import solve_triangular

        design, columns = self.design, self.columns[self.pivots]
        channel, means = design.parse(columns)[0], design.sums(columns) / design.rows
        covariance, moments = np.zeros((len(columns),) * 2), np.zeros(2)
        for c in np.unique(channel):
            own = np.flatnonzero(channel == c)
            triangle = self.factor[np.ix_(own, self.pivots[own])]
            inverse = solve_triangular(triangle, np.eye(len(own)))
            for block, pairs, samples in design.blocks(columns[own], design.kept):
                rows = (block - means[own] if design.centred else block) @ inverse
                leverage = np.einsum("ij,ij->i", rows, rows).clip(max=_LEVERAGE)
                errors = self.left[pairs, c][:, samples].ravel() / (1 - leverage)
                rows *= errors[:, None]
                covariance[np.ix_(own, own)] += rows.T @ rows
                shares = leverage * errors**2
                moments += shares.sum(), shares @ shares
        # Satterthwaite's count of the rows that matter, which is a third of those of equal weight.
        # A fit that is weighted by an estimated covariance errs by more than that estimate says.
        dof = min(self.dof, 3 * moments[0] ** 2 / moments[1])
        return covariance * (1 + 2 * len(columns) / dof), dof

    def strongest_echo(self, levels: Array, bursts: bool) -> tuple[int, float]:
        """The column, of all delays, that best explains the residual; and the chance of that."""
        from scipy.special import stdtr

        design, shifts, best, column = self.design, self.design.shifts, 0.0, 0
        means, even = design.inputs.mean(axis=(0, 2))[:, None], None
        for c, level in enumerate(levels):
            steady, seen = np.zeros((2, *design.spectra.shape[::-2]), dtype=complex)
            for pairs in design.parts():
                power = shifts.fft(np.square(design.inputs[pairs] - means)).conj()
                steady += power.sum(axis=0)
                seen += np.einsum("pf,plf->lf", shifts.fft(self.left[pairs, c] ** 2), power)
            if even is None:
                even = self.sigma**2 * shifts.ifft(steady * shifts.fft(design.kept.astype(float)))
                even = even.clip(ROUNDING * (even.max() or 1))
            # The variance is that of steady noise, or more if loud residuals meet loud inputs. An
            # echo of a few impulses is such a meeting too, so only bursts may raise it far.
            least = level**2 * even
            variance = shifts.ifft(seen).clip(least, None if bursts else _WIDEST * least)
            scores = np.abs(shifts.ifft(design.cross(self.left[:, c]))) / np.sqrt(variance)
            if scores.max() > best:
                best, column = scores.max(), c * scores.size + int(scores.argmax())
        return column, float(2 * stdtr(self.dof, -best) * design.inputs[0].size * len(levels))


def widened(design: Design, columns: Integers, radius: int) -> Integers:
    """The columns, and those within so many samples of one, in order."""
    shifts, (route, shift) = design.shifts, np.divmod(columns, design.shifts.size)
    steps = product(range(-radius, radius + 1), repeat=len(shifts.shape))
    moves = shifts.wrapped(np.array(list(steps)).T)
    return np.unique(route * shifts.size + shifts.add(moves[:, None], shift))

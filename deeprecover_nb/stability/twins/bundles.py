"""The roots of several kernels in one table, and the bundles in which a kernel can take them.

A kernel with the spacing d is a shift of q(z^d). A root of q gives d roots in z, the corners of a
regular polygon, and real weights need their mirror image too. Together they are a *bundle*.
In every table here, the first two columns are for the roots at 0 and at ∞: zero end weights.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._checks import within_limit
from ..._types import Array, Integers
from .roots import SHARP, distinct, from_roots, roots_of

_MAX_ROOTS = 256  # of the polynomials q in one pool
_MAX_ROTATED = 2**16  # of the kernels q(z^d)


@dataclass(frozen=True, eq=False)
class Kernel:
    """An edge's weights as q, on the fewest evenly spaced taps that include those in use."""

    run: Hashable  # names the stretch of the tree, without a branch, on which the edge lies
    spacing: int
    room: int  # for so many roots of q
    parameters: Integers  # the positions, among all weights, of the taps in use
    powers: Integers  # their powers in q
    given: Array  # and their weights

    @cached_property
    def q(self) -> Array:
        """The coefficients, with zeros where uneven taps leave a gap."""
        return np.bincount(self.powers, self.given).astype(float)


class Pool:
    """The roots in z of some kernels, one kernel after another, before equal ones are merged."""

    def __init__(self, kernels: list[Kernel]) -> None:
        common = math.gcd(*(k.spacing for k in kernels))  # z^common serves as well as z
        self.spacings = {k: k.spacing // common for k in kernels}
        within_limit(sum(k.room for k in kernels), "roots that edges may trade", "", _MAX_ROOTS)
        rotated = sum(k.room * d for k, d in self.spacings.items())
        within_limit(rotated, "roots with their rotations", "", _MAX_ROTATED)
        self._roots = [roots_of(tuple(k.q)).dilated(d) for k, d in self.spacings.items()]
        self.logs = np.concatenate([roots.logs for roots in self._roots])
        self.radii = np.concatenate([roots.radii for roots in self._roots])
        self.clear = all(roots.clear for roots in self._roots)

    def table(self, labels: Integers) -> Integers:
        """How many copies each kernel (a row) has of each root, if one label means one root."""
        table = np.zeros((len(self._roots), 2 + labels.max(initial=-1) + 1), dtype=np.int64)
        for row, roots in zip(table, self._roots, strict=True):
            own, labels = labels[: len(roots.logs)], labels[len(roots.logs) :]
            row[:2] = roots.ends
            np.add.at(row, 2 + own, roots.copies)
        return table


class Bundles(NamedTuple):
    """The kinds of bundle at one spacing. A *hand* says how many of each a kernel holds."""

    of_root: Integers  # the bundle to which each root belongs
    need: Integers  # how many copies of each root its bundle takes
    sizes: Integers  # the room that each fills: 1 if real, 2 if not, and 0 if a corner is missing
    logs: NDArray[Any]  # of the root of q, for each bundle after the first two
    clear: bool

    def within(self, roots: Integers) -> Integers:
        """How many of each bundle can be made from so many copies of each root."""
        counts = np.where(self.sizes, np.iinfo(np.int64).max, 0)
        np.minimum.at(counts, self.of_root, roots // self.need)
        return counts

    def polynomial(self, hand: Integers) -> Array:
        """The q with these bundles, scaled as by `from_roots`."""
        mirrored = self.logs.conj().repeat(hand[2:] * (self.sizes[2:] == 2))
        logs = np.concatenate([self.logs.repeat(hand[2:]), mirrored])
        return from_roots(logs, (hand[0], hand[1]))


def bundles_of(logs: NDArray[Any], radii: Array, d: int) -> Bundles:
    """Distinct roots belong to one bundle if their d-th powers are equal or conjugate."""
    angles = np.abs(np.angle(np.exp(1j * d * logs.imag)))  # from 0 to π
    powers = d * logs.real + 1j * angles
    labels, best, clear = distinct(powers, d * radii)
    off_axis = (np.minimum(angles, np.pi - angles) / (d * radii))[best]
    sizes = np.where(off_axis > SHARP, 2, 1)
    whole = np.bincount(labels, minlength=len(sizes)) == d * sizes
    return Bundles(
        of_root=np.concatenate([[0, 1], 2 + labels]),
        need=np.concatenate([[d, d], np.ones_like(labels)]),
        sizes=np.concatenate([[1, 1], np.where(whole, sizes, 0)]),
        logs=powers[best],
        clear=clear and not ((off_axis > SHARP) & (off_axis < 1)).any(),
    )

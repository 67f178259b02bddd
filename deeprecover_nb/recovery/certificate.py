"""What data prove about an estimate, however it was found. Sizes are kept as their log₂."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._checks import TooLargeError, non_negative
from .._scaling import FloatRangeError, from_log2, ldexp, log2
from .._types import Array, Layers
from ..networks.base import Network
from ..networks.columns import nonzero_columns
from ..networks.convolutional import ConvNetwork
from ..networks.families import Family
from ..networks.structured import StructuredNetwork
from ..stability.bounds import tensor_error, theorem5, to_distance
from ..stability.convolutional.engine import ConvEngine
from ..stability.verdicts import engine_for
from .data import Data, Parts
from .nodes import strengths

_EACH_LAYER = 2e-15  # the rounding that one product can add, as a share of the data: 9 ulps
_SUPPORTS = 100, 10  # of a general network with one layer or more, whose NSP is checked unasked


@dataclass(frozen=True, eq=False)
class Certificate:
    """The bounds for the user's weights `h`."""

    family: Family
    data: Data
    h: Layers

    @property
    def net(self) -> Network:
        return self.data.original

    @cached_property
    def eta(self) -> float:
        """The residual, in the units of the data."""
        return self.data.eta(self.h)

    def tensor_bound(self, delta: float) -> float:
        with suppress(FloatRangeError):
            return from_log2(self._error(delta, self._per_path[0]), "")
        return math.inf

    def error_bound(self, delta: float, p: float) -> float:
        net, h, tensors = self.net, self.h, self._error(delta, self._whole[0])
        with suppress(FloatRangeError):
            if not isinstance(net, ConvNetwork):
                return from_log2(to_distance(h, h, tensors, p, "course"), "")
            if (error := from_log2(tensors, "")) < math.inf:
                return theorem5(net, h, error, self.family, p, form="course", responses=True).value
        return math.inf

    def angles(self, delta: float) -> Array:
        """The angles for noise of norm at most δ, which the data must not refute."""
        most, seen = self._in_units(delta) + self._doubt, self._parts.outside
        return self._angles(math.sqrt(most - seen) * math.sqrt(most + seen))

    def refutes(self, delta: float) -> float:
        """The norm of the data that no network explains, if that is above δ; or else 0."""
        refuted = self._in_units(delta) + self._doubt < self._parts.outside
        return float(ldexp(self._parts.outside, self.data.unit)) if refuted else 0.0

    def likely_angles(self, confidence: float) -> Array:
        """The angles for white Gaussian noise, from the ratio of two independent χ² variables."""
        from scipy.special import fdtri

        spare, rank = self.data.count - self._parts.rank, max(self._parts.rank, 1)
        if spare <= 0:
            return self._angles(math.inf)
        ratio = rank * fdtri(rank, spare, confidence) / spare
        return self._angles((self._parts.outside + self._doubt) * math.sqrt(ratio))

    def status(self) -> str:
        """Which bounds are proven, or why none is."""
        try:
            if not isinstance(self.net, ConvNetwork):  # an SVD, at least, for each two supports
                self.family.listed(_SUPPORTS[self.net.depth > 1], "")
        except TooLargeError:
            return "No error bound is proven: with so many supports, the NSP was not checked."
        if obstacle := self._per_path[1]:
            return f"No error bound is proven. {obstacle}"
        if self.error_bound(0, 2) < math.inf:
            shortfall = self.data.shortfall() if isinstance(self.net, ConvNetwork) else ""
            proven = "If the noise has norm at most δ, .angles(δ) gives proven error bounds."
            return f"{proven} {shortfall}".strip()
        return (
            "The product of the weights along each path has a proven error bound: see "
            ".tensor_bound(δ). The layers have none, because a kernel is zero, or because each "
            "hidden unit can trade its gain with the next layer."
        )

    def _angles(self, hidden: float) -> Array:
        """sin θ ≤ (the most by which the tensors can differ) / (the tensors through the kernel).

        `hidden` is the most noise that can pass for a change of the weights.
        """
        error = self._tensors(hidden + self._parts.inside + self._rounding, self._whole[0])
        with np.errstate(invalid="ignore"):
            sines = np.nan_to_num(error - strengths(self.net, self.h), nan=0, neginf=-np.inf)
        return np.asarray(np.arcsin(np.exp2(np.minimum(sines, 0))))

    def _error(self, delta: float, gain: float) -> float:
        return self._tensors(self._in_units(delta) + self.eta + self._rounding, gain)

    def _tensors(self, distance: float, gain: float) -> float:
        """From a distance between clean data to a bound on that between the tensors."""
        if math.inf in (distance, gain) or math.isnan(distance):
            return math.inf
        return log2(distance) + self.data.exponent + gain

    def _in_units(self, delta: float) -> float:
        return float(ldexp(non_negative(delta, "delta"), -self.data.unit))

    @cached_property
    def _rounding(self) -> float:
        return _EACH_LAYER * (self.net.depth + 2) * (self.data.loudness + self.eta)

    @property
    def _doubt(self) -> float:
        return self._rounding + 2 * self._parts.slack * self.eta

    @cached_property
    def _parts(self) -> Parts:
        return self.data.parts(self.h, self.family)

    @cached_property
    def _per_path(self) -> tuple[float, str]:
        """γ / σ, by the first view of the data that proves one; or infinity, and the cause."""
        if not isinstance(self.net, ConvNetwork):
            return self._general(True)
        try:
            if ConvEngine(self.net, self.family).collision:
                return math.inf, "Products of weights collide: two land on the same delay."
        except TooLargeError as error:
            return math.inf, str(error)
        if sigma := self.data.views()[0][1]:
            return -log2(sigma), ""
        return math.inf, self.data.shortfall() or "No support has a path."

    @cached_property
    def _whole(self) -> tuple[float, str]:
        """What the kernels need: a general network has no graph to tell its rescalings by."""
        return self._per_path if isinstance(self.net, ConvNetwork) else self._general(False)

    def _general(self, per_path: bool) -> tuple[float, str]:
        for net, sigma in self.data.views():
            try:
                gain, cause = tensor_error(engine_for(net, self.family), 1 / sigma, per_path)
                if not cause and _kept(net, self.family) < _kept(self.net, self.family):
                    cause = "The inputs send a product of weights to zero that the network keeps."
            except TooLargeError as error:
                cause = str(error)
            if not cause:
                return gain, ""
        cause = cause.replace("The NSP", "The per-path null space property") if per_path else cause
        return math.inf, f"{cause} {self.data.shortfall()}".strip()


def _kept(net: Network, family: Family) -> int:
    """How many of the supports' indices the lifting does not send to zero."""
    assert isinstance(net, StructuredNetwork)
    boxes = map(net.layout.by_layer, family.masks)
    return sum(len(nonzero_columns(net.layers, masks).indices) for masks in boxes)

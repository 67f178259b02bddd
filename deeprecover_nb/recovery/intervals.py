"""Confidence intervals, angles and verdicts that take in every solution."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from .._checks import TooLargeError
from .._scaling import split
from .._types import Array, Layers
from ..stability.minima import Verdict, refuse_large
from ..stability.shapes import sines
from .analysis import Analysis
from .nodes import flips
from .region import EVERYTHING, Quantity, Region, slopes

_PARALLEL = 1e-6  # twins come from roots, which are found to about this share
_ROUGH = 1e-8  # the rounding in a slope from finite differences, as a share of the quantity
_SWAMPED = math.radians(45)  # a kernel that may be off by more counts as not determined


class Estimates(Analysis):
    """An analysis, with a confidence region round each of its solutions."""

    @cached_property
    def regions(self) -> list[Region]:
        return [Region(self.evidence.loss, one, self.evidence.sigma) for one in self.minima]

    @cached_property
    def verdicts(self) -> tuple[dict[int, Verdict], list[Verdict]]:
        """On each kernel, and on each layer. What the noise swamps is not determined."""
        scene, minima = self.landscape, self.minima
        kernels, layers = scene.verdicts(minima, scene.settled)
        for number, line in scene.lines.items():
            swamped = self.is_silent
            if self.is_tested and line.freedom and not swamped:
                with suppress(TooLargeError):
                    swamped = self.regions[0].angle(line, self.level(0.95, line.freedom)) > _SWAMPED
            if swamped:
                kernels[number] = layers[self.net.layout.spans[number][0]] = Verdict(0)
        for number in self._in_doubt & {e for e, verdict in kernels.items() if verdict.values}:
            k = self.net.layout.spans[number][0]
            kernels[number] = Verdict(kernels[number].values + 1, None, False)
            if layers[k].values:
                layers[k] = Verdict(max(layers[k].values, kernels[number].values), None, False)
        return kernels, layers

    @cached_property
    def _in_doubt(self) -> set[int]:
        """The kernels whose line a twin on another support changes."""
        layout, doubts = self.net.layout, set()
        for h in self.elsewhere:
            pair = np.concatenate(h), np.concatenate(self.weights(self.minima[0].x))
            for number in range(len(layout.spans)):
                own = [split(weights[layout.kernel == number])[0] for weights in pair]
                if np.linalg.matrix_rank(own, rtol=_PARALLEL) > 1:
                    doubts.add(number)
        return doubts

    def level(self, confidence: float, freedom: int = 1) -> float:
        """The q of a region that holds a quantity with so many dimensions."""
        from scipy.special import fdtri

        return float(freedom * fdtri(freedom, self.evidence.dof, confidence))

    def intervals(
        self, quantity: Callable[[Layers], float], confidence: float
    ) -> list[tuple[float, float]]:
        """The range of a quantity round every solution, merged."""
        ours = self.on_fit(quantity)
        refuse_large(self.evidence.loss)
        if not self.is_tested or self.is_silent or not self.determines(ours):
            return [EVERYTHING]
        loss, q, found = self.evidence.loss, self.level(confidence), list[tuple[float, float]]()
        for region in self.regions:
            found.append(region.interval(ours, q))
            # Points that agree in every line may still differ in this quantity.
            for x in region.minimum.others:
                if not _holds(found, ours(x)):
                    other = self.landscape.minimum(x, loss.error(x))
                    found.append(Region(loss, other, region.sigma).interval(ours, q))
            if EVERYTHING in found:
                return [EVERYTHING]
        merged = _merged(found)
        if not all(_holds(merged, quantity(h)) for h in self.elsewhere):
            return [EVERYTHING]
        # Where the solutions found so far differ, those that were missed may lie anywhere.
        return merged if self.landscape.settled or len(merged) == 1 else [EVERYTHING]

    def determines(self, quantity: Quantity) -> bool:
        """Whether a quantity survives all that the data do not feel, changes of sign included."""
        gauge, loss = self.landscape.gauge, self.evidence.loss
        value = quantity(x := self.minima[0].x)
        flipped = x * flips(self.net)[:, loss.support]
        if any(not math.isclose(quantity(other), value) for other in flipped):
            return False
        return gauge.determines(
            partial(slopes, loss, quantity), _ROUGH * abs(quantity(gauge.point))
        )

    def angles(self, confidence: float) -> Array:
        """Round each kernel of `h`. Past the limits they are cautious, and need white noise."""
        try:
            return self._reaches(confidence)
        except TooLargeError:
            angles = self.proof.likely_angles(confidence)
            return np.full_like(angles, np.pi / 2) if self.evidence.notes else angles

    def _reaches(self, confidence: float) -> Array:
        """From each kernel of `h` to the far side of every region, by Bonferroni's inequality."""
        angles = np.full(len(self.net.layout.spans), np.pi / 2)
        if self.rejected or not self.is_tested or self.is_silent:
            return angles
        regions, scene = self.regions, self.landscape
        each = 1 - (1 - confidence) / max(sum(s.freedom > 0 for s in scene.lines.values()), 1)
        for number, line in scene.lines.items():
            kernel = self._scaled * (self.net.layout.kernel == number)
            if number in self._in_doubt or not kernel.any() or kernel[~self.fit.support].any():
                continue
            if not scene.settled and self.verdicts[0][number].values != 1:
                continue
            basis, reach = line.basis(kernel[self.fit.support] / np.abs(kernel).max()), 0.0
            for region in regions:
                if reach < np.pi / 2:
                    apart = math.asin(min(1, float(sines(line.basis(region.x), basis))))
                    q = self.level(each, max(line.freedom, 1))
                    reach = max(reach, apart + region.angle(line, q))
            angles[number] = min(reach, np.pi / 2)
        return angles


def _holds(intervals: list[tuple[float, float]], value: float) -> bool:
    return any(low <= value <= high for low, high in intervals)


def _merged(intervals: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for low, high in sorted(intervals):
        if merged and low <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], float(high))
        else:
            merged.append((float(low), float(high)))
    return merged

"""What the data suggest, where `certificate` says what they prove.

First the network is tested against the data. If it passes, every solution is sought. All of this is
approximate, rests on a search, and is worked out on demand.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np

from .._checks import TooLargeError
from .._types import Array, Layers, Mask
from ..networks.convolutional import ConvNetwork
from ..networks.slots import Slots
from ..stability.convolutional.collisions import collision_in_box
from ..stability.minima import FINE, MAX_ENTRIES, Landscape, Minimum
from ..stability.twins.answer import twins
from .certificate import Certificate
from .diagnosis import Mismatch, diagnose
from .evidence import Evidence, weigh
from .fitting import Fit, best_fit
from .nodes import rescalings, strengths
from .noise import EXACT, TINY, chance_of_ratio
from .region import Quantity

_REJECTED = 0.004  # for each of three tests, so that one right model in a hundred is rejected
_RIVAL = 2e-4  # a minimum is a solution unless it is 1,000 times less likely than the best
_ALONE = math.radians(20)  # if the weights are proven to lie so near, no other minimum is sought
_KNOWN = 1e6  # degrees of freedom that stand for a level of noise which is taken as given


class Analysis:
    """For the user's weights `h` on a support, with the residual η.

    `fit` is what `recover` found, or None if the weights were given.
    """

    def __init__(self, proof: Certificate, support: Mask, fit: Fit | None) -> None:
        self.net, self.data, self.family = proof.net, proof.data, proof.family
        self.h, self.eta, self.given = proof.h, proof.eta, fit is None
        self.proof, self._support, self._fit = proof, support, fit

    # The test

    @cached_property
    def fit(self) -> Fit:
        """The least-squares fit. Given weights stand for it if the search finds only worse."""
        if self._fit:
            return self._fit
        own = Fit(self._scaled, self._support)
        with suppress(TooLargeError):
            found = best_fit(self.data, self.family, False)
            return min(found, own, key=lambda fit: self.data.misfit(fit.weights))
        return own

    @cached_property
    def evidence(self) -> Evidence:
        return weigh(self.data, self.fit)

    @cached_property
    def too_large(self) -> str:
        """Why the network is too large even to be tested, or ""."""
        try:
            _ = self.evidence
        except TooLargeError as error:
            return str(error)
        return ""

    @property
    def is_tested(self) -> bool:
        """Whether any data value is spare, from which to measure the noise."""
        return not self.too_large and self.evidence.dof > 0

    @cached_property
    def rejected(self) -> bool:
        """Whether noise fails to explain the residual of the best weights that were found."""
        if self.data.too_short or not self.is_tested:
            return self.data.too_short
        return self.evidence.chance < _REJECTED or self._explained is None

    @cached_property
    def fits(self) -> bool:
        """Whether the network passes, and `h` is as good as its best weights within the noise."""
        if self.rejected or self.too_large or self._explained is None:
            return not self.rejected
        loss, sigma, data = self.evidence.loss, self.evidence.sigma, self.data
        x, error = self._explained
        # With coloured noise, plain least squares and the weighted fit are both right.
        best = data.eta(self.weights(x))
        allowed = math.hypot(best / math.sqrt(max(data.count, 1)), EXACT * data.loudness)
        if self.eta <= math.hypot(best, allowed):
            return True
        if self._own is None:  # on another support, so only the plain residuals can be compared
            excess = (self.eta**2 - best**2) / data.scale**2
        else:
            excess = loss.error(self._own) ** 2 - error**2
        dof = self.evidence.dof or len(loss.target) - self._rank
        return chance_of_ratio(excess, self._rank, dof * sigma**2, dof) > _RIVAL

    @cached_property
    def mismatch(self) -> Mismatch:
        """Why the network is rejected."""
        return diagnose(self.data, self.fit.support, self.evidence)

    @cached_property
    def lack(self) -> float:
        """The norm of the best fit's residual, less the part that noise explains."""
        return math.sqrt(max(self.data.misfit(self.fit.weights) ** 2 - self.mismatch.noise**2, 0))

    def sways(self) -> dict[int, float]:
        """How far an error as large as the lack of fit could turn each kernel, to first order."""
        loss = self.data.loss(self.fit.support)
        with suppress(TooLargeError):
            scene = Landscape(self.net, -self.data.conversion[1], loss, self._start, 1.0)
            here, size = scene.minimum(self._start, 0.0), self.lack / self.data.scale
            return {e: math.asin(min(1, size * here.sway(line))) for e, line in scene.lines.items()}
        return {}

    @cached_property
    def _explained(self) -> tuple[Array, float] | None:
        """The fit if noise explains its loss; or else the best of a search, if that will do."""
        if self._explains(*self._polished):
            return self._polished
        with suppress(TooLargeError):
            if self._explains((best := self.minima[0]).x, best.error):
                return best.x, best.error
        return None

    def _explains(self, x: Array, error: float) -> bool:
        """Test the whole lack of fit at a minimum, and the part along each guard delay alone."""
        evidence, loss, guards = self.evidence, self.evidence.loss, self.evidence.guards
        # Real layers miss some responses even where the Jacobian has full rank.
        if evidence.chance_of(error**2, max(len(loss.target) - self._rank, 1)) < _REJECTED:
            return False
        if guards is None or not guards.size or not 0 < loss.entries <= MAX_ENTRIES:
            return True
        tangents = np.linalg.svd(loss.jacobian(x[None])[0], full_matrices=False)[0][:, : self._rank]
        apart = guards - tangents @ (tangents.T @ guards)
        sizes = np.linalg.norm(apart, axis=0).clip(EXACT * np.abs(guards).max())
        strongest = np.abs(loss.residual(x[None]) @ apart / sizes).max()
        return evidence.chance_of(strongest**2, 1) * len(sizes) >= _REJECTED

    @cached_property
    def _start(self) -> Array:
        return self.fit.weights[self.fit.support]

    @cached_property
    def _polished(self) -> tuple[Array, float]:
        """The fit, moved to the minimum of the weighted loss."""
        loss = self.evidence.loss
        with suppress(TooLargeError):
            return loss.polish(self._start, stall=FINE)
        return self._start, loss.error(self._start)

    @cached_property
    def _rank(self) -> int:
        """Of the Jacobian. That of a large network is taken to lose only its rescalings."""
        with suppress(TooLargeError):
            return self.landscape.gauge.rank
        return min(len(self.evidence.loss.target), len(self._start) - rescalings(self.net))

    # Between the fit's weights and the user's

    def weights(self, x: Array) -> Layers:
        """The user's weights, for ours on the fit's support."""
        weights = np.zeros(len(self.fit.support))
        weights[self.fit.support] = x
        return self.data.to_user(weights)

    def on_fit(self, quantity: Callable[[Layers], float]) -> Quantity:
        """A function of the user's weights, as one of ours."""
        return lambda x: quantity(self.weights(x))

    @cached_property
    def _scaled(self) -> Array:
        """Our weights for `h`."""
        return self.data.to_model(self.h)

    @property
    def _own(self) -> Array | None:
        """Those on the fit's support, or None if `h` lies on another."""
        return None if self._scaled[~self.fit.support].any() else self._scaled[self.fit.support]

    # The solutions

    @cached_property
    def landscape(self) -> Landscape:
        evidence, powers = self.evidence, -self.data.conversion[1]
        return Landscape(self.net, powers, evidence.loss, self._polished[0], evidence.sigma)

    @cached_property
    def is_silent(self) -> bool:
        """Whether a network of zeros explains the data too, so that they determine nothing."""
        gain = self.evidence.loss.length**2 - self._polished[1] ** 2
        lost = self.evidence.chance_of(gain, self._rank) > _REJECTED
        return not self._start.any() or gain <= 0 or (lost and self.is_tested)

    @cached_property
    def minima(self) -> list[Minimum]:
        """The solutions, best first."""
        from scipy.special import fdtri

        evidence, scene, (x, error) = self.evidence, self.landscape, self._polished
        margin = evidence.sigma**2 * fdtri(1, evidence.dof or _KNOWN, 1 - _RIVAL)
        hopeless = not self._rank or (self.is_silent and self._explains(x, error))
        if hopeless or self._is_alone(x, error + math.sqrt(error**2 + margin)):
            return [scene.minimum(x, error)]
        seeds = [x] if self._own is None or not self.given else [self._own, x]
        scene.search(seeds, lambda least: math.sqrt(least**2 + margin))
        return scene.minima or [scene.minimum(x, error)]

    @cached_property
    def elsewhere(self) -> list[Layers]:
        """Twins of the best solution on other supports of the family, where they can be sought."""
        family, off = self.family, ~self.fit.support
        if not isinstance(self.net, ConvNetwork) or not family.has_choice:
            return []
        examples = twins(self.net, self.weights(self.minima[0].x), family).examples
        return [h for h in examples if np.concatenate(h)[off].any()]

    def _is_alone(self, x: Array, distance: float) -> bool:
        """Whether all weights with outputs so near those of x are proven to lie near x.

        This is the bound of `certificate`: sin θ ≤ distance / (σ W), if nothing collides.
        """
        from scipy.linalg import cholesky

        loss, net = self.evidence.loss, self.net
        if not isinstance(net, ConvNetwork) or collision_in_box(net, loss.support):
            return False
        weakest = np.exp2(strengths(net, loss.layers(x))[net.layout.kernel[loss.support]].min())
        needed = distance / math.sin(_ALONE) / (weakest or TINY)  # of σ
        if loss.metric is None:
            return bool(needed < 1)
        assert isinstance(loss.forward, Slots)
        metric = loss.metric[:, loss.forward.filled(loss.support)]
        with suppress(np.linalg.LinAlgError):
            cholesky(metric.T @ metric - needed**2 * np.eye(len(metric.T)), check_finite=False)
            return True
        return False

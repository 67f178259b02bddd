"""What the data suggest, where `certificate` says what they prove.

First the network is tested against the data. If it passes, every solution is sought. All of this is
approximate, rests on a search, and is worked out on demand.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from .._checks import TooLargeError
from .._scaling import ldexp
from .._types import Array, Integers, Layers, Mask
from ..networks.base import Network
from ..networks.convolutional import ConvNetwork
from ..networks.slots import Slots
from ..stability.convolutional.collisions import collision_in_box
from ..stability.minima import FINE, MAX_ENTRIES, Landscape, Minimum, refuse_large
from ..stability.twins.answer import twins
from ..tensors.distance import balance
from .certificate import Certificate, strengths
from .diagnosis import Mismatch, diagnose
from .evidence import Evidence, weigh
from .fitting import Fit, best_fit
from .noise import EXACT, chance_of_ratio
from .recordings import Recordings
from .region import Quantity

_REJECTED = 0.004  # for each of three tests, so that one right model in a hundred is rejected
_DOUBTFUL = 0.1  # below this chance, rounding is not taken for random
_RIVAL = 2e-4  # a minimum is a solution unless it is 1,000 times less likely than the best
_ALONE = math.radians(20)  # if the weights are proven to lie so near, no other minimum is sought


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
        model, own = self._model[0], Fit(self.net.layout.by_layer(self._scaled), self._support)
        with suppress(TooLargeError):
            found = best_fit(model, self.data, self.family, False)
            return min(found, own, key=lambda fit: self.data.error(model, fit.h))
        return own

    @cached_property
    def evidence(self) -> Evidence:
        found = weigh(self.data, self._model[0], self.fit)
        error, values = found.loss.error(self._start), max(len(found.loss.target), 1)
        if not found.dof:  # only to tell minima apart
            return replace(found, sigma=max(found.sigma, error / math.sqrt(values)))
        if error <= EXACT * found.loss.length and error > found.sigma * math.sqrt(values):
            return replace(found, sigma=error)  # weights or arithmetic in float32
        data = self.data
        if isinstance(data, Recordings) and data.may_be_rounded(
            data.misfit(data.error(data.net, self.fit.h))
        ):  # rounding acts like noise on most inputs, but not on a step or a periodic one
            spare, noise = max(values - self._most_rank, 1), found.dof * found.sigma**2
            chance = chance_of_ratio(error**2, spare, noise, found.dof)
            if min(chance, found.chance) < _DOUBTFUL:
                return weigh(data, data.net, self.fit, rounded=True)
        return found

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
        if self.evidence.chance < _REJECTED:
            return True
        if self._explains(*self._polished):
            return False
        with suppress(TooLargeError):
            return not self._explains(self.minima[0].x, self.minima[0].error)
        return True

    @cached_property
    def fits(self) -> bool:
        """Whether the network passes, and `h` is as good as its best weights within the noise."""
        if self.rejected or self.too_large:
            return not self.rejected
        loss, sigma, data = self.evidence.loss, self.evidence.sigma, self.data
        x, error = self._polished
        if not self._explains(x, error):
            x, error = self.minima[0].x, self.minima[0].error
        # With coloured noise, plain least squares and the weighted fit are both right.
        best = data.eta(self.weights(x))
        allowed = math.hypot(
            best / math.sqrt(max(data.count, 1)), EXACT * (data.loudness or data.size)
        )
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
        eta = self.data.eta(self.weights(self._start))
        return math.sqrt(max(eta**2 - self.mismatch.noise**2, 0))

    def sways(self) -> dict[int, float]:
        """How far an error as large as the lack of fit could turn each kernel, to first order."""
        loss = self.data.loss(self._model[0], self.fit.support)
        with suppress(TooLargeError):
            scene = Landscape(self.net, self._model[1], loss, self._start, 1.0)
            here, size = scene.minimum(self._start, 0.0), self.lack / self.data.scale
            return {e: math.asin(min(1, size * here.sway(line))) for e, line in scene.lines.items()}
        return {}

    def _explains(self, x: Array, error: float) -> bool:
        """Test the whole lack of fit at a minimum, and the part along each guard delay alone."""
        evidence, loss, guards = self.evidence, self.evidence.loss, self.evidence.guards
        test = partial(chance_of_ratio, bottom=evidence.dof * evidence.sigma**2, dof=evidence.dof)
        # Real layers miss some responses even where the Jacobian has full rank.
        if test(error**2, max(len(loss.target) - self._rank, 1)) < _REJECTED:
            return False
        if guards is None or not guards.size or not 0 < loss.entries <= MAX_ENTRIES:
            return True
        tangents = np.linalg.svd(loss.jacobian(x[None])[0], full_matrices=False)[0][:, : self._rank]
        apart = guards - tangents @ (tangents.T @ guards)
        sizes = np.linalg.norm(apart, axis=0).clip(EXACT * np.abs(guards).max())
        strongest = np.abs(loss.residual(x[None]) @ apart / sizes).max()
        return test(strongest**2, 1) * len(sizes) >= _REJECTED

    @cached_property
    def _start(self) -> Array:
        return np.concatenate(self.fit.h)[self.fit.support]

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
        return min(len(self.evidence.loss.target), self._most_rank)

    @property
    def _most_rank(self) -> int:
        if isinstance(self.net, ConvNetwork):
            return len(self._start) - sum(map(len, self.net.levels[1:-1]))
        return len(self._start) - self.net.depth + 1

    # Between the fit's weights and the user's

    @cached_property
    def _model(self) -> tuple[Network, Integers]:
        return self.data.net.normalised()

    @cached_property
    def _units(self) -> tuple[Array, Integers]:
        """A user's weight is ours times a factor and a power of two."""
        whole, rest = divmod(self.data.exponent, self.net.depth)
        return np.exp2(rest / self.net.depth), whole - self._model[1]

    def weights(self, x: Array) -> Layers:
        """The user's weights for ours. This is linear, so it hides no rescaling."""
        weights = np.zeros(len(self.fit.support))
        weights[self.fit.support] = x * self._units[0]
        return self.net.layout.by_layer(ldexp(weights, self._units[1]))

    def on_fit(self, quantity: Callable[[Layers], float]) -> Quantity:
        """A function of the user's weights, as one of ours."""
        return lambda x: quantity(self.weights(x))

    @cached_property
    def _scaled(self) -> Array:
        """Our weights for `h`."""
        h = self.net.layout.by_layer(ldexp(np.concatenate(self.h), -self._units[1]))
        return np.concatenate(balance(h)) / self._units[0]

    @property
    def _own(self) -> Array | None:
        """Those on the fit's support, or None if `h` lies on another."""
        return None if self._scaled[~self.fit.support].any() else self._scaled[self.fit.support]

    # The solutions

    @cached_property
    def landscape(self) -> Landscape:
        return Landscape(
            self.net, self._model[1], self.evidence.loss, self._polished[0], self.evidence.sigma
        )

    @cached_property
    def is_silent(self) -> bool:
        """Whether a network of zeros explains the data too, so that they determine nothing."""
        evidence, error = self.evidence, self._polished[1]
        gain, noise = evidence.loss.length**2 - error**2, evidence.dof * evidence.sigma**2
        lost = chance_of_ratio(gain, self._rank, noise, evidence.dof) > _REJECTED
        return not self._start.any() or gain <= 0 or (lost and self.is_tested)

    @cached_property
    def minima(self) -> list[Minimum]:
        """The solutions, best first."""
        from scipy.special import fdtri

        refuse_large(self.evidence.loss)
        evidence, scene, (x, error) = self.evidence, self.landscape, self._polished
        margin = evidence.sigma**2 * fdtri(1, evidence.dof or 1e6, 1 - _RIVAL)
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
        needed = distance / math.sin(_ALONE) / (weakest or 1e-100)  # of σ
        if loss.metric is None:
            return bool(needed < 1)
        assert isinstance(loss.forward, Slots)
        metric = loss.metric[:, loss.forward.filled(loss.support)]
        with suppress(np.linalg.LinAlgError):
            cholesky(metric.T @ metric - needed**2 * np.eye(len(metric.T)), check_finite=False)
            return True
        return False

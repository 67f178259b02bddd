"""Choosing the method and the support.

Without collisions the layers are read from singular vectors (`sweeps`). With them, a chain or tree
starts from shared factors (`factors`). Whatever that leaves open goes to `descent`.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._checks import TooLargeError
from .._display import track
from .._scaling import ldexp, norm
from .._types import Array, Layers, Mask
from ..networks.base import Network, refuse_large_jacobian
from ..networks.convolutional import ConvNetwork
from ..networks.families import Family
from ..networks.loss import Loss
from ..stability.verdicts import engine_for
from . import descent, factors, sweeps
from .data import Data
from .recordings import Recordings

_RIDGES = (1e-6, 1e-4, 1e-2, 1)  # as a share of the inputs' energy
_TRUSTED = 20  # spare values, from which the level of the noise is trusted


class Fit(NamedTuple):
    """Weights for the `normalised` network, and their support."""

    h: Layers
    support: Mask


def best_fit(net: Network, data: Data, family: Family, progress: bool | None) -> Fit:
    """Fit each support, and keep the best. The network's matrices must be of moderate size."""
    engine, single, best = engine_for(net, family), len(family.masks) == 1, None
    for support in track(family.masks, not single and progress, "Supports"):
        free = engine.is_free(support)
        if not data.target.any():
            h = net.layout.by_layer(np.zeros(len(support)))
        elif free and isinstance(net, ConvNetwork) and not isinstance(data, Recordings):
            h = sweeps.fit(net, data.target, support, family.sparsity)
        else:
            h = _descended(net, data, support, family.sparsity, free, single and progress)
        error = 0.0 if single else data.error(net, h)
        if best is None or error < best[0]:
            best = error, Fit(h, np.concatenate(h) != 0 if family.sparsity else support)
    assert best is not None
    return _refined(data, best[1]) if isinstance(data, Recordings) else best[1]


def _descended(
    net: Network, data: Data, support: Mask, sparsity: int | None, free: bool, progress: bool | None
) -> Layers:
    """Start from what the responses show, and search further unless only noise is left."""
    loss, x = data.loss(net, support), None
    refuse_large_jacobian(len(loss.target), support)
    each, spare = data.noise(net, support)
    if not loss.length:
        return loss.layers(np.zeros(support.sum()))
    noise, enough = each * math.sqrt(len(loss.target)), 1e-13 * loss.length
    if spare > _TRUSTED:  # the truth would hardly fit better than this
        enough = max(enough, each * (math.sqrt(data.rank(loss)) - 1))
    if isinstance(net, ConvNetwork) and free:
        x, near = _from_guess(net, loss, data.guess(support, 0), sparsity)
        if near and loss.error(x) <= 3 * noise + 1e-6 * loss.length:
            return loss.layers(x)
        for ridge in _RIDGES:
            if loss.error(x) > enough:
                other, _ = _from_guess(net, loss, data.guess(support, ridge), sparsity)
                x = min(x, other, key=loss.error)
    elif isinstance(net, ConvNetwork) and not sparsity:
        x = _from_factors(net, loss, data.guess(support, 0))
    if x is None or loss.error(x) > enough:
        x = descent.fit(loss, noise, sparsity, progress, x)
    return loss.layers(x)


def _from_guess(
    net: ConvNetwork, loss: Loss, responses: Array, sparsity: int | None
) -> tuple[Array, bool]:
    """Read layers off responses and finish on the true loss. Say if they stayed near those."""
    start = np.concatenate(sweeps.fit(net, responses, loss.support, sparsity))
    narrow = replace(loss, support=start != 0) if sparsity else loss
    weights = narrow.spread(narrow.polish(start[narrow.support])[0])
    found = ldexp(*net.output(net.layout.by_layer(weights)))
    return weights[loss.support], norm(found - responses) <= 0.1 * norm(responses)


def _from_factors(net: ConvNetwork, loss: Loss, responses: Array) -> Array | None:
    """Factor the responses, and descend from there."""
    with suppress(TooLargeError), np.errstate(all="ignore"):
        if (start := factors.start(net, responses, loss.support)) is not None:
            x, error = loss.polish(np.concatenate(start)[loss.support])
            return x if error < loss.length else None
    return None


def _refined(data: Recordings, fit: Fit) -> Fit:
    """A Gram matrix loses half the digits, so a nearly exact fit is corrected from the samples."""
    for _ in range(2):
        if 0 < data.misfit(data.error(data.net, fit.h)) < 1e-3 * data.loudness:
            weights = np.concatenate(fit.h)
            data, _ = data.solved(data.slots.values(weights[None])[0])
            loss = data.loss(data.net, fit.support)
            fit = Fit(loss.layers(loss.polish(weights[fit.support])[0]), fit.support)
    return fit

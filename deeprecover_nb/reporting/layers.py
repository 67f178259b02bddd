"""What exact data say about each layer of given weights, and which other weights come close."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from .._checks import TooLargeError
from .._types import Layers
from ..networks.convolutional import ConvNetwork
from ..stability.minima import Landscape
from ..stability.twins.search import own_loss
from .findings import Findings

_EXACT = 1e-9  # of X: a network that misses it by less is a twin
_NEAR = 0.05  # and one that misses it by less than this is worth a warning
_STARTS = 64


class NearTwin(NamedTuple):
    """A local minimum of the distance from X, and that distance as a share of X."""

    h: Layers
    gap: float


class ByLayer(NamedTuple):
    """A verdict for each layer, the name of what survives in it or "", and the nearest rival."""

    verdicts: tuple[str, ...]
    survivors: tuple[str, ...]
    near_twin: NearTwin | None = None


def by_layer(report: Findings) -> ByLayer:
    """For a report with weights. Only a proof or a full list of twins makes a layer determined."""
    net, h, twins, family = report.net, report.h, report.twins, report.family
    assert h is not None
    assert twins is not None
    unique = twins.status == "unique"
    plain = ByLayer(("determined" if unique else "undecided",) * net.depth, ("",) * net.depth)
    kernel, on = net.layout.kernel, family.union
    proven = unique and report.per_path.status == "holds"
    whole = np.isin(kernel[on], kernel[np.concatenate(h) != 0]).all()  # no kernel is zero
    borders = isinstance(net, ConvNetwork) and net.stack and not net.stack.interior
    if proven or borders or not whole or family.has_choice:
        return plain
    with suppress(TooLargeError), np.errstate(all="ignore"):
        small = net.cropped(on) if isinstance(net, ConvNetwork) else net
        loss, own, units = own_loss(small, h, on)
        if not 0 < loss.length < np.inf:
            return plain
        scene = Landscape(small, small.normalised()[1], loss, own[on], _EXACT * loss.length)
        scene.search([own[on]], lambda _: _NEAR * loss.length, _STARTS if scene.shapes else 0)
        exact = [one for one in scene.minima if one.error <= scene.noise]
        if len(exact) < len(scene.minima):
            rival = min(scene.minima[len(exact) :], key=lambda one: one.error)
            weights = net.layout.by_layer(loss.spread(rival.x) * units)
            plain = plain._replace(near_twin=NearTwin(weights, rival.error / loss.length))
        if exact and twins.status == "twins":
            verdicts = scene.verdicts(exact, twins.count == len(exact))[1]
            survivors = tuple(verdict.span.name if verdict.span else "" for verdict in verdicts)
            return ByLayer(tuple(map(str, verdicts)), survivors, plain.near_twin)
    return plain

"""The exact twins of a chain or tree, as a list from which a search can go on."""

from __future__ import annotations

import math
from contextlib import suppress
from itertools import chain, islice, product

import numpy as np

from ..._checks import TooLargeError
from ..._types import Array, Mask
from ...networks.base import Network
from ...networks.convolutional import ConvNetwork
from . import sharing

MAX_LISTED = 200
_SAMPLE = 8  # listed where there are more than that


def list_twins(net: Network, support: Mask, weights: Array) -> tuple[list[Array], int | None]:
    """Other ways to share out the roots; and how many there are, h's included, if that is known.

    On uneven taps a way may need a tap that is missing. It is listed without, and is then no twin.
    """
    h = net.layout.by_layer(weights)
    if not isinstance(net, ConvNetwork) or sharing.obstacle(net, support):
        return [], None
    with suppress(TooLargeError, FloatingPointError), np.errstate(all="ignore"):
        if all(map(np.any, net.kernels(h))):
            pieces = list(sharing.pieces(net, support, h))
            count = math.prod(piece.count() for piece in pieces)
            most, twins = count - 1 if 0 < count <= MAX_LISTED else _SAMPLE, []
            options = [[[], *islice(piece.others(), most)] for piece in pieces]
            for way in islice(product(*options), 1, 1 + most):
                twins.append(weights.copy())
                for kernel, new in chain(*way):
                    twins[-1][kernel.parameters] = new[kernel.places]
            even = all(len(k.places) > k.degree for piece in pieces for k in piece.kernels)
            known = all(piece.clear for piece in pieces) and (even or count <= MAX_LISTED)
            return [w for w in twins if np.isfinite(w).all()], count if known else None
    return [], None

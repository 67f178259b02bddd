"""Ready-made convolutional networks: chains and wavelet trees."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from .._checks import MAX_EDGES, MAX_PARAMETERS, integer, ordered, within_limit
from .._types import Layers
from .convolutional import ConvNetwork
from .shifts import Point, Shifts, as_point, read_size

_MAX_DEPTH = 400  # a wavelet tree has about depth² / 2 edges, which is then within MAX_EDGES

#: For one axis and for two, the letter of each filter, and whether it is high-pass along each axis.
_BANDS: tuple[dict[str, tuple[int, ...]], ...] = (
    {"a": (0,), "d": (1,)},
    {"a": (0, 0), "h": (1, 0), "v": (0, 1), "d": (1, 1)},
)


def conv_chain(n: Point, taps: Iterable[Iterable[Point]]) -> ConvNetwork:
    """Return one path of convolutions, with the taps of each layer listed from the root.

    The nodes are ``"root"``, then ``"n1"``, ``"n2"``, …, and last ``"leaf"``. With
    ``n=(H, W)`` the signals are images, and a tap is a pair (row, column).

    Examples
    --------
    >>> conv_chain(4, [[0, 1], [0, 1]]).impulse_responses([[1, 2], [3, 4]])
    array([[ 3., 10.,  8.,  0.]])
    """
    layers = ordered(taps, "taps", MAX_EDGES)
    if not layers:
        raise ValueError("taps is empty. Give the taps of each layer, such as [[0, 1], [0, 2]].")
    nodes = ["root", *(f"n{k}" for k in range(1, len(layers))), "leaf"]
    return ConvNetwork(n, zip(nodes[1:], nodes[:-1], layers, strict=True))


def haar_tree(n: Point, depth: int, *, packet: bool = False) -> ConvNetwork:
    """Return the undecimated Haar tree, whose filters in layer k have the taps {0, 2^k}.

    A node is named by its path from ``"root"``: ``"a"`` for a low-pass step, ``"d"`` for a
    high-pass one. A packet tree splits every node. A wavelet tree splits only the low-pass one,
    and carries each detail on to full depth by edges with the one tap 0, each of which adds
    ``"_"`` to the name. The leaves are in the order of ``pywt.swt(..., trim_approx=True)``.

    With ``n=(H, W)`` a filter has the four taps {0, 2^k}², and a node splits into ``"a"``, ``"h"``,
    ``"v"`` and ``"d"``, as in ``pywt.swt2``.

    Examples
    --------
    >>> net = haar_tree(8, 3)
    >>> net.leaves, net.sizes
    (('aaa', 'aad', 'ad_', 'd__'), (4, 5, 6))
    """
    return _tree(read_size(n), depth, [0, 1], packet)


def wavelet_tree(
    n: Point, depth: int, wavelet: Any = "haar", *, packet: bool = False
) -> tuple[ConvNetwork, Layers]:
    """Return the undecimated synthesis tree of a PyWavelets filter, and its weights.

    For filters of length F, layer k puts half of tap m of ``rec_lo`` and ``rec_hi`` at the offset
    2^k (m − F/2 + 1). Then ``net.apply(h, coefficients)`` is ``pywt.iswt``. The graph is that of
    `haar_tree`. With ``n=(H, W)`` each kernel is the product of two such filters, one along each
    axis, and the network is ``pywt.iswt2``.

    The convention is PyWavelets' default, ``norm=False``. Coefficients from ``norm=True`` are
    smaller: multiply those of level j by 2^(j/2), or on images by 2^j. The finest details have
    level 1, and the approximation has level `depth`.

    Parameters
    ----------
    wavelet
        A name from ``pywt.wavelist(kind="discrete")``, or a ``pywt.Wavelet``.

    Examples
    --------
    >>> net, h = wavelet_tree(16, 2, "db2")
    >>> net.edges[0]
    Edge(source='a', target='root', taps=(-1, 0, 1, 2))
    """
    import pywt

    if not isinstance(wavelet, str | pywt.Wavelet):
        raise TypeError(f"wavelet must be a name such as 'db2', not {wavelet!r:.60}.")
    bank = pywt.Wavelet(wavelet) if isinstance(wavelet, str) else wavelet
    shifts, filters = read_size(n), np.array([bank.rec_lo, bank.rec_hi]) / 2
    net = _tree(shifts, depth, [m - bank.rec_len // 2 + 1 for m in range(bank.rec_len)], packet)
    bands = _BANDS[shifts.on_image] | {"_": ()}
    kernels = {
        step: reduce(np.multiply.outer, filters[[*high]], 1.0) for step, high in bands.items()
    }
    return net, net.parameters(np.ravel(kernels[str(edge.source)[-1]]) for edge in net.edges)


def _tree(shifts: Shifts, depth: int, taps: Sequence[int], packet: bool) -> ConvNetwork:
    depth, advice = integer(depth, "The depth", 1), "Use a shallower tree, or packet=False."
    within_limit(depth, "layers in a tree", "conv_chain builds a single deep path.", _MAX_DEPTH)
    bands, axes = _BANDS[shifts.on_image], len(shifts.shape)
    filters = sum(len(bands) ** (k + 1 if packet else 1) for k in range(depth))
    within_limit(filters, "edges in the tree", advice, MAX_EDGES)
    within_limit(filters * len(taps) ** axes, "taps in the tree", advice, MAX_PARAMETERS)
    edges, level, carry = [], [""], [shifts.point(0)]
    for k in range(depth):
        dilated = [*map(as_point, product([2**k * tap for tap in taps], repeat=axes))]
        layer = [
            (node + step, node or "root", carry if step == "_" else dilated)
            for node in level
            for step in (bands if packet or not node.strip("a") else "_")
        ]
        edges += layer
        level = [source for source, _, _ in layer]
    return ConvNetwork(as_point(shifts.shape), edges)

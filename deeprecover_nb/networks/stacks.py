"""Stacks of convolutions, given as PyTorch stores them."""

from __future__ import annotations

from collections.abc import Iterable
from operator import sub
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .._checks import MAX_EDGES, count_entries, integer, ordered, real_array, within_limit
from .._types import Array, Layers
from .convolutional import ConvNetwork
from .shifts import Point, read_size
from .steps import ADVICE, Layer, Padding, Step, conv_network


def conv_stack(
    n: Point,
    weights: Iterable[ArrayLike],
    dilations: int | Iterable[Point] = 1,
    *,
    groups: int | Iterable[int] | None = None,
    padding: str | int | Iterable[str | Point] = "same",
    output: int | Literal["all"] | None = None,
) -> tuple[ConvNetwork, Layers]:
    """Return the network and weights of a stack of circular ``Conv1d`` or ``Conv2d`` layers.

    A layer with dilation d and p samples of padding on the left correlates:
    y[i] = Σ_m w[m] x[i + m d − p]. So weight m sits at the tap p − m d, and the taps run backwards.
    The leaves ``"in0"``, ``"in1"``, … are the input channels, and the node ``"c1.2"`` is channel 2
    after ``weights[1]``. For layers with a stride, a bias or other padding, use `from_torch`.

    Parameters
    ----------
    n
        The length of the signals, or the (height, width) of the images.
    weights
        One array of shape (out, in / groups, taps) a layer, in the order in which they are
        applied. The last is therefore layer 0 of the network, next to the root. On images the
        shape is (out, in / groups, rows, columns).
    dilations, groups, padding
        One value for all layers, or one for each. Without `groups`, the first layer has one group
        and the others follow from the shapes. `padding` is ``"same"``, ``"causal"`` or the number
        p. Here the output keeps its length n, so p only shifts it, and changes no verdict. PyTorch
        keeps the length only if 2p = d (taps − 1); otherwise its layer is not this one.
        On images, a layer's own value may be a pair: ``dilations=[(1, 2), (3, 3)]``.
    output
        A network has one root, so with C > 1 output channels you must choose. A number keeps that
        channel and what feeds it. ``"all"`` interleaves the channels in one signal of length n C:
        sample i of channel c stands at i C + c, and sample i of an input at i C. An image is
        interleaved along its rows, to the width W C.

    Examples
    --------
    >>> net, h = conv_stack(4, [[[[1, 2]]], [[[3, 1]]]], dilations=[1, 2], padding="causal")
    >>> [edge.taps for edge in net.edges]
    [(2, 0), (1, 0)]
    >>> net.impulse_responses(h)
    array([[2., 1., 6., 3.]])
    """
    shifts, given = read_size(n), ordered(weights, "weights", MAX_EDGES)
    if not given:
        raise ValueError("weights is empty. Give one array (out, in / groups, taps) a layer.")
    within_limit(sum(map(count_entries, given)), "weights in the stack", ADVICE)
    axes, depth, steps = len(shifts.shape), len(given), list[Step]()
    arrays = [read_weight(array, axes, f"weights[{j}]") for j, array in enumerate(given)]
    spacings = [_per_axis(d, axes, "A dilation", 1) for d in _each(dilations, depth, "dilations")]
    counts, pads = _each(groups, depth, "groups"), _each(padding, depth, "padding")
    for j, array in enumerate(arrays):
        layer = Layer(f"weights[{j}]", array, (1,) * axes, spacings[j], counts[j])
        steps += [Padding(*_margins(pads[j], layer), wraps=True, offset=False), layer]
    return conv_network(shifts, steps, output)


def convolution(
    name: str, weight: Array, settings: dict[str, Any], wraps: bool = False
) -> tuple[Padding, Layer]:
    """Read the bias, stride, padding, dilation and groups of one of PyTorch's convolutions."""
    axes, given = weight.ndim - 2, settings["padding"]
    stride = _per_axis(settings["stride"], axes, f"The stride of {name}", 1)
    dilation = _per_axis(settings["dilation"], axes, f"The dilation of {name}", 1)
    layer = Layer(name, weight, stride, dilation, settings["groups"])
    left, right = _margins(0 if given == "valid" else given, layer)
    biased = settings["bias"] is not None
    return Padding(left, right if given == "same" else left, wraps, biased), layer


def read_weight(given: ArrayLike, axes: int, name: str) -> Array:
    """Validate the weights of a convolution with so many spatial axes."""
    array = real_array(given, name)
    if array.ndim != 2 + axes:
        hints = {
            1: "A bias cannot be expressed.",
            2: "For one layer, give [w]." if axes == 1 else "",
            3: "For one layer, give [w]. For signals, give one length n.",
            4: "For images, give n=(H, W).",
        }
        raise ValueError(
            f"{name} has shape {array.shape}, but a {axes}-D convolution has "
            f"(out, in / groups, {'rows, columns' if axes == 2 else 'taps'}). "
            f"{hints.get(array.ndim, '')}"
        )
    return array


def _each(value: Any, depth: int, name: str) -> list[Any]:
    """One setting a layer."""
    if isinstance(value, str) or not np.iterable(value):
        return [value[()] if isinstance(value, np.ndarray) else value] * depth
    values = ordered(value, name)
    if len(values) != depth:
        raise ValueError(f"{name} has {len(values)} values for {depth} layers.")
    return values


def _per_axis(value: Any, axes: int, name: str, least: int) -> tuple[int, ...]:
    """One layer's setting: a number, or one for each axis as in PyTorch's own attributes."""
    values = list(value) if np.ndim(value) == 1 else [value] * axes
    if len(values) != axes:
        raise ValueError(f"{name} has {len(values)} values, {value}, for a {axes}-D convolution.")
    return tuple(integer(number, name, least) for number in values)


def _margins(padding: Any, layer: Layer) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The samples that a layer adds before the signal, and those after it that keep the length."""
    if not isinstance(padding, str):
        left = _per_axis(padding, len(layer.reach), "padding", 0)
    elif padding in ("same", "causal"):
        left = tuple(reach // 2 if padding == "same" else reach for reach in layer.reach)
    else:
        raise ValueError(f'padding must be "same", "causal" or a number, not {padding!r:.60}.')
    return left, tuple(map(sub, layer.reach, left))

"""Stacks of convolutions, given as PyTorch stores them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .._checks import (
    MAX_EDGES,
    MAX_PARAMETERS,
    integer,
    ordered,
    position,
    real_array,
    within_limit,
)
from .._types import Array, Layers
from .convolutional import ConvNetwork
from .graph import Stack
from .shifts import Point, Shifts, as_point, read_size

_AXES = (
    "Check that the axes are (out, in / groups, taps): Keras and Flax store (taps, in, out), "
    "which w.transpose(2, 1, 0) turns round, or w.transpose(3, 2, 0, 1) for images."
)
_ORDER = f"List the layers in the order in which they are applied. {_AXES}"


def conv_stack(
    n: Point,
    weights: Iterable[ArrayLike],
    dilations: int | Iterable[Point] = 1,
    *,
    groups: int | Iterable[int] | None = None,
    padding: str | int | Iterable[str | Point] = "same",
    output: int | Literal["all"] | None = None,
    stride: int | Iterable[Point] = 1,
    bias: Any = None,
    padding_mode: str = "circular",
) -> tuple[ConvNetwork, Layers]:
    """Return the network and weights of a stack of circular ``Conv1d`` or ``Conv2d`` layers.

    A layer with dilation d and p samples of padding on the left correlates:
    y[i] = Σ_m w[m] x[i + m d − p]. So weight m sits at the tap p − m d, and the taps run backwards.
    The leaves ``"in0"``, ``"in1"``, … are the input channels, and the node ``"c1.2"`` is channel 2
    after ``weights[1]``.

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
    stride, bias, padding_mode
        Only 1, none (or zeros) and ``"circular"`` fit the model. Anything else is refused
        here; `from_torch` takes it, and says what the verdict then covers.

    Examples
    --------
    >>> net, h = conv_stack(4, [[[[1, 2]]], [[[3, 1]]]], dilations=[1, 2], padding="causal")
    >>> [edge.taps for edge in net.edges]
    [(2, 0), (1, 0)]
    >>> net.impulse_responses(h)
    array([[2., 1., 6., 3.]])
    """
    shifts, given = read_size(n), ordered(weights, "weights", MAX_EDGES)
    names = tuple(f"weights[{j}]" for j in range(len(given)))
    arrays, axes = read_weights(given, shifts, names), len(shifts.shape)
    depth = len(arrays)
    _refuse_what_does_not_fit(_each(stride, depth, "stride"), axes, bias, padding_mode)
    steps = [per_axis(d, axes, "A dilation", 1) for d in _each(dilations, depth, "dilations")]
    pads = [*map(left_padding, _each(padding, depth, "padding"), arrays, steps)]
    return build(shifts, arrays, steps, pads, groups, output, names)


def build(
    shifts: Shifts,
    arrays: list[Array],
    steps: list[tuple[int, ...]],
    pads: list[tuple[int, ...]],
    groups: Any,
    output: Any,
    names: tuple[str, ...],
) -> tuple[ConvNetwork, Layers]:
    """Wire up validated layers, from each one's dilation and left padding along each axis."""
    counts, channels = _read_groups(arrays, groups, names), _read_output(output, len(arrays[-1]))
    spacing, edges, kernels = len(channels), [], []
    for j in reversed(range(len(arrays))):
        outs, width, *lengths = arrays[j].shape
        axes = zip(pads[j], steps[j], lengths, strict=True)
        grid = list(product(*(range(left, left - d * length, -d) for left, d, length in axes)))
        per_group = outs // counts[j]
        links = sorted((c // per_group * width + i, c, i) for c in channels for i in range(width))
        for source, c, i in links:
            target, phase = ("root", c % spacing) if j == len(arrays) - 1 else (f"c{j}.{c}", 0)
            taps = [as_point([*rows, column * spacing + phase]) for *rows, column in grid]
            edges.append((f"c{j - 1}.{source}" if j else f"in{source}", target, taps))
            kernels.append((j, c, i))
        channels = sorted({source for source, _, _ in links})
    net = ConvNetwork(as_point([*shifts.shape[:-1], shifts.shape[-1] * spacing]), edges)
    shapes = tuple(array.shape[2:] for array in arrays)
    pairs = tuple(array.shape[0] * array.shape[1] for array in arrays)
    stride, extra = (1,) * len(shifts.shape), (0,) * len(shifts.shape)
    net.stack = Stack(spacing, tuple(steps), tuple(kernels), shapes, names, pairs, stride, extra)
    net.applied = names
    return net, net.parameters(arrays[j][c, i].ravel() for j, c, i in kernels)


def read_weights(weights: Iterable[ArrayLike], shifts: Shifts, names: Sequence[str]) -> list[Array]:
    """Validate the arrays, which the user knows by these names."""
    arrays, edges, taps, advice = [], 0, 0, "Study a few layers or channels at a time."
    axes = len(shifts.shape)
    hints = {
        1: "A bias cannot be expressed.",
        1 + axes: "For one layer, give [w]." + " For signals, give one length n." * (axes - 1),
        4: "For images, give n=(H, W).",
    }
    for name, given in zip(names, weights, strict=True):
        array = real_array(given, name)
        if array.ndim != 2 + axes:
            raise ValueError(
                f"{name} has shape {array.shape}, but a {axes}-D convolution has "
                f"(out, in / groups, {'rows, columns' if shifts.on_image else 'taps'}). "
                f"{hints.get(array.ndim, '')}"
            )
        edges, taps = edges + array.shape[0] * array.shape[1], taps + array.size
        within_limit(edges, "pairs of channels in the stack", advice, MAX_EDGES)
        within_limit(taps, "weights in the stack", advice, MAX_PARAMETERS)
        arrays.append(array)
    if not arrays:
        raise ValueError("weights is empty. Give one array (out, in / groups, taps) a layer.")
    return arrays


def _each(value: Any, depth: int, name: str) -> list[Any]:
    """One setting a layer."""
    if isinstance(value, str) or not np.iterable(value):
        return [value[()] if isinstance(value, np.ndarray) else value] * depth
    values = ordered(value, name)
    if len(values) != depth:
        raise ValueError(f"{name} has {len(values)} values for {depth} layers.")
    return values


def per_axis(value: Any, axes: int, name: str, least: int) -> tuple[int, ...]:
    """One layer's setting: a number, or one for each axis as in PyTorch's own attributes."""
    values = list(value) if np.ndim(value) == 1 else [value] * axes
    if len(values) != axes:
        raise ValueError(f"{name} has {len(values)} values, {value}, for a {axes}-D convolution.")
    return tuple(integer(number, name, least) for number in values)


def _refuse_what_does_not_fit(strides: list[Any], axes: int, bias: Any, padding_mode: str) -> None:
    for j, stride in enumerate(strides):
        if set(per_axis(stride, axes, "A stride", 1)) != {1}:
            raise ValueError(
                f"weights[{j}] has stride {stride}, and a stride is no convolution on n samples. "
                "dr.from_torch turns strides into dilations."
            )
    biases = ordered(bias, "bias") if np.iterable(bias) else [bias]
    if any(part is not None and real_array(part, "bias").any() for part in biases):
        raise ValueError(
            "A bias makes the network affine, and the model is linear. Leave it out, and subtract "
            "the output at zero input from your data."
        )
    if padding_mode != "circular":
        raise ValueError(
            f"padding_mode is {padding_mode!r}, but the model is circular. For zero padding, use "
            "an n longer than the receptive field, which describes the output away from its ends."
        )


def _read_groups(arrays: list[Array], groups: Any, names: Sequence[str]) -> list[int]:
    counts = []
    for j, given in enumerate(_each(groups, len(arrays), "groups")):
        outs, width = arrays[j].shape[:2]
        arriving = len(arrays[j - 1]) if j else width
        count = max(1, arriving // width) if given is None else integer(given, "groups", 1)
        if j and count * width != arriving:
            raise ValueError(
                f"{names[j - 1]} gives {arriving} channels, but {names[j]} takes "
                f"{count} group(s) of {width}. {_ORDER}"
            )
        if outs % count:
            raise ValueError(
                f"The {outs} output channel(s) of {names[j]} do not split into {count} "
                f"groups. {_ORDER}"
            )
        counts.append(count)
    return counts


def _read_output(output: Any, count: int) -> list[int]:
    if output is None and count > 1:
        raise ValueError(
            f"The stack has {count} output channels, and a network has one root. {_AXES} "
            'If they are right, give output="all" to interleave the channels in one signal, or '
            "output=0 to keep the first."
        )
    if output is None or (isinstance(output, str) and output == "all"):
        return list(range(count))
    return [position(output, count, 'output (a channel, or "all")')]


def left_padding(padding: Any, array: Array, dilation: tuple[int, ...]) -> tuple[int, ...]:
    """The samples that one layer adds before the signal, along each axis."""
    if not isinstance(padding, str):
        return per_axis(padding, len(dilation), "padding", 0)
    if padding not in ("same", "causal"):
        raise ValueError(f'padding must be "same", "causal" or a number, not {padding!r:.60}.')
    reaches = (d * (length - 1) for d, length in zip(dilation, array.shape[2:], strict=True))
    return tuple(reach // 2 if padding == "same" else reach for reach in reaches)

"""What a module does to a signal, step by step, and the network that those steps make."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._checks import within_limit
from .._types import Array, Layers
from .convolutional import ConvNetwork
from .shifts import Shifts, size_text
from .stacks import build, left_padding, per_axis, read_weights
from .structured import StructuredNetwork


class Layer(NamedTuple):
    """A convolution without padding, or a matrix. Tuples have an entry for each spatial axis."""

    name: str
    weight: Array
    stride: tuple[int, ...] = ()
    dilation: tuple[int, ...] = ()
    groups: int = 1


class Padding(NamedTuple):
    """Samples that are added at each end of each axis, or cropped if the number is negative."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    wraps: bool  # whether the added samples come from the other end
    offset: bool  # whether a constant is added too, such as a bias


Step: TypeAlias = Layer | Padding


def convolution(
    name: str, weight: Array, settings: dict[str, Any], wraps: bool = False
) -> tuple[Padding, Layer]:
    """Read the bias, stride, padding, dilation and groups of one of PyTorch's convolutions."""
    axes, given = weight.ndim - 2, settings["padding"]
    stride = per_axis(settings["stride"], axes, f"The stride of {name}", 1)
    dilation = per_axis(settings["dilation"], axes, f"The dilation of {name}", 1)
    left = right = left_padding(0 if given == "valid" else given, weight, dilation)
    if given == "same":
        right = tuple(np.subtract(left_padding("causal", weight, dilation), left).tolist())
    padding = Padding(left, right, wraps, settings["bias"] is not None)
    return padding, Layer(name, weight, stride, dilation, settings["groups"])


def linear_network(steps: list[Step]) -> tuple[StructuredNetwork, Layers]:
    """The product of the matrices, with a parameter for each weight that is not zero."""
    layers = [step for step in steps if isinstance(step, Layer)]
    entries = sum(int(np.count_nonzero(layer.weight)) * layer.weight.size for layer in layers)
    advice = "Each weight takes a matrix of its layer's size. Use narrower or sparser layers."
    within_limit(entries, "entries in the layers", advice)
    bases, h = [], []
    for layer in reversed(layers):
        rows, columns = np.nonzero(layer.weight)
        if not len(rows):
            raise ValueError(f"All of {layer.name} is zero, which leaves the layer no weights.")
        bases.append(np.zeros((len(rows), *layer.weight.shape), dtype=bool))
        bases[-1][np.arange(len(rows)), rows, columns] = True
        h.append(layer.weight[rows, columns])
    net = StructuredNetwork(bases)
    net.applied = tuple(layer.name for layer in layers)
    return net, tuple(h)


def conv_network(shifts: Shifts, steps: list[Step], output: Any) -> tuple[ConvNetwork, Layers]:
    """The circular network before any subsampling: a stride dilates all that comes after it."""
    layers = [step for step in steps if isinstance(step, Layer)]
    names = tuple(layer.name for layer in layers)
    arrays = read_weights([layer.weight for layer in layers], shifts, names)
    axes, dilations, pads = len(shifts.shape), [], []
    # Python's integers, since the strides of a deep stack can multiply to any size
    stride, delay, extra = (np.full(axes, start, dtype=object) for start in (1, 0, 0))
    for step in steps:
        if isinstance(step, Padding):
            delay = delay + stride * step.left
            extra = extra + stride * step.left + stride * step.right
        else:
            dilations.append(tuple(stride * step.dilation))
            pads.append(tuple(delay))
            extra = extra + stride * step.stride - stride * _span(step)
            stride, delay = stride * step.stride, 0 * delay
    pads[-1] = tuple(delay + pads[-1])
    if any(shifts.shape % stride):
        raise ValueError(
            f"The strides multiply to {size_text(stride)}, which does not divide n = "
            f"{size_text(shifts.shape)}. Use a multiple, such as "
            f"{size_text(-(shifts.shape // -stride) * stride)}."
        )
    groups = [layer.groups for layer in layers]
    net, h = build(shifts, arrays, dilations, pads, groups, output, names)
    assert net.stack
    stack = net.stack._replace(stride=tuple(stride), extra=tuple(extra))
    exact = tuple(_exact_outputs(n, steps, axis) for axis, n in enumerate(shifts.shape))
    circular = exact == stack.output_shape(shifts.shape) == tuple(shifts.shape // stride)
    notes = []
    if not all(exact):
        notes.append(
            "The module's padding is not circular, and on an input of this size no output is "
            "clear of the borders. So this describes the circular network alone: use a larger n."
        )
    elif not circular:
        notes.append(
            "The module's padding is not circular, so this covers the outputs far from the borders."
        )
    if max(stride) > 1:
        notes.append(
            f"The module's output is this network's after subsampling by {size_text(stride)}."
        )
    if any(step.offset for step in steps if isinstance(step, Padding)):
        notes.append("The biases add a constant to each channel, and are no part of the network.")
    net.stack = stack._replace(interior=all(exact), scope=" ".join(notes))
    return net, h


def _span(layer: Layer) -> tuple[int, ...]:
    """How many consecutive samples one output reads."""
    return tuple(1 + reach for reach in left_padding("causal", layer.weight, layer.dilation))


def _exact_outputs(n: int, steps: list[Step], axis: int) -> int:
    """How many of the module's outputs along an axis of n samples are the circular network's."""
    period, length, start, stop = n, n, 0, n  # the samples from start to stop are exact
    for step in steps:
        if isinstance(step, Padding):
            whole = (start, stop, length) == (0, period, period)
            length += step.left[axis] + step.right[axis]
            start, stop = max(start + step.left[axis], 0), min(stop + step.left[axis], length)
            if whole and step.wraps:
                start, stop = 0, length
        else:
            span, stride = _span(step)[axis], step.stride[axis]
            length, stop = (length - span) // stride + 1, (stop - span) // stride + 1
            period, start = period // stride, -(start // -stride)
    return max(stop - start, 0)

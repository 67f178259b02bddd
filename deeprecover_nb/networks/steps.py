"""What a stack of layers does to a signal, step by step, and the network that those steps make."""

from __future__ import annotations

from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._checks import MAX_EDGES, MAX_PARAMETERS, integer, position, within_limit
from .._types import Array, Layers
from .convolutional import ConvNetwork
from .graph import Stack
from .shifts import Shifts, as_point, size_text
from .structured import StructuredNetwork

ADVICE = "Study a few layers or channels at a time."
_AXES = (
    "Check that the axes are (out, in / groups, taps): Keras and Flax store (taps, in, out), "
    "which w.transpose(2, 1, 0) turns round, or w.transpose(3, 2, 0, 1) for images."
)
_ORDER = f"List the layers in the order in which they are applied. {_AXES}"


class Layer(NamedTuple):
    """A convolution without padding, or a matrix. Tuples have an entry for each spatial axis."""

    name: str
    weight: Array
    stride: tuple[int, ...]
    dilation: tuple[int, ...]
    groups: int | None  # None leaves it to the shapes

    @property
    def reach(self) -> tuple[int, ...]:
        """How far the last sample that one output reads lies from the first."""
        return tuple(d * (k - 1) for d, k in zip(self.dilation, self.weight.shape[2:], strict=True))


class Padding(NamedTuple):
    """Samples that are added at each end of each axis, or cropped if the number is negative."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    wraps: bool  # whether the added samples come from the other end
    offset: bool  # whether a constant is added too, such as a bias


Step: TypeAlias = Layer | Padding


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
    pairs = tuple(layer.weight.shape[0] * layer.weight.shape[1] for layer in layers)
    within_limit(sum(pairs), "pairs of channels in the stack", ADVICE, MAX_EDGES)
    count = sum(layer.weight.size for layer in layers)
    within_limit(count, "weights in the stack", ADVICE, MAX_PARAMETERS)
    axes = [_follow(steps, axis, n) for axis, n in enumerate(shifts.shape)]
    by_axis, stride, extra, interior, circular = zip(*axes, strict=True)
    enough = tuple(n + -n % s for n, s in zip(shifts.shape, stride, strict=True))
    if enough != shifts.shape:
        raise ValueError(
            f"The strides multiply to {size_text(stride)}, which does not divide n = "
            f"{size_text(shifts.shape)}. Use a multiple, such as {size_text(enough)}."
        )
    groups, channels = _read_groups(layers), _read_output(output, len(layers[-1].weight))
    spacing, taps, edges, kernels = len(channels), list(zip(*by_axis, strict=True)), [], []
    for j in reversed(range(len(layers))):
        outs, width = layers[j].weight.shape[:2]
        per_group, grid = outs // groups[j], list(product(*taps[j]))
        links = sorted((c // per_group * width + i, c, i) for c in channels for i in range(width))
        for source, c, i in links:
            target, phase = ("root", c % spacing) if j == len(layers) - 1 else (f"c{j}.{c}", 0)
            points = [as_point([*rows, column * spacing + phase]) for *rows, column in grid]
            edges.append((f"c{j - 1}.{source}" if j else f"in{source}", target, points))
            kernels.append((j, c, i))
        channels = sorted({source for source, _, _ in links})
    net = ConvNetwork(as_point([*shifts.shape[:-1], shifts.shape[-1] * spacing]), edges)
    net.applied = tuple(layer.name for layer in layers)
    scope = _scope(steps, stride, all(interior), all(circular))
    net.stack = Stack(spacing, taps, kernels, pairs, stride, extra, all(interior), scope)
    return net, net.parameters(layers[j].weight[c, i].ravel() for j, c, i in kernels)


def _follow(steps: list[Step], axis: int, n: int) -> tuple[list[range], int, int, bool, bool]:
    """Along one axis: each layer's taps, and the stack's `stride` and `extra`.

    With them comes whether, on n samples, any of its outputs are the network's, and whether all.
    """
    taps, stride, delay, extra = [], 1, 0, 0
    length, start, stop = n, 0, n  # of the signal so far, and the part that is the network's
    for step in steps:
        if isinstance(step, Padding):
            left, added = step.left[axis], step.left[axis] + step.right[axis]
            delay, extra = delay + stride * left, extra + stride * added
            if step.wraps and stop - start == length == n // stride:
                length = stop = length + added
            else:
                length += added
                start, stop = max(start + left, 0), min(stop + left, length)
        else:
            reach, hop = step.reach[axis], step.stride[axis]
            taps.append(range(delay, delay - stride * reach - 1, -stride * step.dilation[axis]))
            delay, extra, stride = 0, extra + stride * (hop - reach - 1), stride * hop
            length, stop = (length - reach - 1) // hop + 1, (stop - reach - 1) // hop + 1
            start = -(start // -hop)
    taps[-1] = range(taps[-1].start + delay, taps[-1].stop + delay, taps[-1].step)
    return taps, stride, extra, start < stop, stop - start == length == n // stride


def _scope(steps: list[Step], stride: tuple[int, ...], interior: bool, circular: bool) -> str:
    """Say how the steps differ from their network."""
    notes = []
    if not interior:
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
    return " ".join(notes)


def _read_groups(layers: list[Layer]) -> list[int]:
    counts = []
    for j, (name, weight, _, _, given) in enumerate(layers):
        outs, width = weight.shape[:2]
        arriving = len(layers[j - 1].weight) if j else width
        count = max(1, arriving // width) if given is None else integer(given, "groups", 1)
        if j and count * width != arriving:
            raise ValueError(
                f"{layers[j - 1].name} gives {arriving} channels, but {name} takes "
                f"{count} group(s) of {width}. {_ORDER}"
            )
        if outs % count:
            raise ValueError(
                f"The {outs} output channel(s) of {name} do not split into {count} groups. {_ORDER}"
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

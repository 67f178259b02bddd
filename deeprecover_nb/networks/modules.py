"""PyTorch's convolution modules, read by their attributes and without importing PyTorch."""

from __future__ import annotations

from collections.abc import Iterable
from operator import mod, mul
from typing import Any, Literal

import numpy as np

from .._checks import MAX_EDGES, MAX_PARAMETERS, count_entries, ordered, within_limit
from .._types import Layers
from .convolutional import ConvNetwork
from .shifts import Point, read_size, size_text
from .stacks import build, left_padding, per_axis, read_weights

_ATTRIBUTES = ("weight", "bias", "stride", "dilation", "groups", "padding", "padding_mode")


def from_torch(
    n: Point, layers: Iterable[Any], *, output: int | Literal["all"] | None = None
) -> tuple[ConvNetwork, Layers]:
    """Return the network and weights of ``Conv1d`` or ``Conv2d`` modules, applied in this order.

    The network is the circular, linear part of the modules, before any subsampling:

    - A bias adds a constant to the output, and leaves X alone.
    - A stride multiplies the dilations of all later layers. The modules' output is the network's
      at every s-th sample, with s the product of the strides, and still shows the whole response.
    - With zero, reflecting or no padding, the outputs far from the borders are the network's. So
      "holds" carries over to a long enough signal, and "fails" speaks only of the interior.

    The modules are not changed. Any other module is refused by name.

    Parameters
    ----------
    n
        The length of the input signals, or the (height, width) of the input images. The product of
        the strides must divide it.
    layers
        An ``nn.Sequential``, or any iterable of objects with the attributes of such modules.
    output
        With several output channels, the one to keep, or ``"all"``. See `conv_stack`.
    """
    if hasattr(layers, "weight"):
        raise TypeError(f"layers is one {type(layers).__name__}. For a single one, give [layer].")
    shifts, modules = read_size(n), ordered(layers, "layers", MAX_EDGES)
    if not modules:
        raise ValueError("layers is empty. Give at least one Conv1d or Conv2d module.")
    names = tuple(f"layers[{j}].weight" for j in range(len(modules)))
    arrays = read_weights(map(_weight, range(len(modules)), modules), shifts, names)
    axes, steps, pads, circular = len(shifts.shape), [], [], True
    stride, extra = (1,) * axes, np.zeros(axes, dtype=np.int64)
    for j, (module, array) in enumerate(zip(modules, arrays, strict=True)):
        dilation = per_axis(module.dilation, axes, f"layers[{j}].dilation", 1)
        padding = 0 if module.padding == "valid" else module.padding
        left = left_padding(padding, array, dilation)
        missing = np.subtract(left_padding("causal", array, dilation), np.multiply(2, left))
        keeps_length = padding == "same" or not missing.any()
        circular &= keeps_length and (module.padding_mode == "circular" or array[0, 0].size == 1)
        steps.append(tuple(map(mul, dilation, stride)))
        pads.append(tuple(map(mul, left, stride)))
        own = per_axis(module.stride, axes, f"layers[{j}].stride", 1)
        extra += np.multiply(np.subtract(own, 1) - (0 if padding == "same" else missing), stride)
        stride = tuple(map(mul, own, stride))
    if any(map(mod, shifts.shape, stride)):
        enough = (length + -length % s for length, s in zip(shifts.shape, stride, strict=True))
        raise ValueError(
            f"The strides multiply to {size_text(stride)}, which does not divide n = "
            f"{size_text(shifts.shape)}. Use a multiple, such as {size_text(enough)}."
        )
    net, h = build(shifts, arrays, steps, pads, [m.groups for m in modules], output, names)
    notes = {
        "The modules' padding is not circular, so this covers the outputs far from the borders, "
        "if n exceeds the receptive field.": not circular,
        f"This is the network before its subsampling by {size_text(stride)}, so the modules' "
        "own outputs are not its data.": max(stride) > 1,
        "The biases are left out: subtract the output at zero input from any data.": any(
            module.bias is not None for module in modules
        ),
    }
    assert net.stack
    scope = " ".join(filter(notes.get, notes))
    net.stack = net.stack._replace(stride=stride, extra=tuple(extra.tolist()), scope=scope)
    return net, h


def _weight(j: int, module: Any) -> Any:
    """The module's weights as plain numbers, whatever their device, type or gradients."""
    kind = f"layers[{j}] ({type(module).__name__})"
    if getattr(module, "transposed", False):
        raise ValueError(f"{kind} is a transposed convolution, which is outside the model.")
    if not all(hasattr(module, name) for name in _ATTRIBUTES):
        raise TypeError(
            f"{kind} is not a Conv1d or Conv2d. The model is linear, and has nothing between its "
            "convolutions. Give a flat list of convolutions that follow each other directly; for "
            "a ReLU network near one input, see dr.examples.relu_pattern."
        )
    weight = module.weight
    if len(getattr(weight, "shape", ())) > 4:
        raise ValueError(f"{kind} has over two axes of taps. Only Conv1d and Conv2d are supported.")
    within_limit(count_entries(weight), f"weights in {kind}", "Use fewer channels.", MAX_PARAMETERS)
    for step in ("detach", "cpu", "tolist", "numpy"):
        weight = getattr(weight, step)() if hasattr(weight, step) else weight
    return weight

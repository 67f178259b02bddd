"""Finding the steps of a PyTorch module by running it, and refusing one that does anything else.

Between two layers a module may pad, crop, and scale and offset each channel. Zeros and a unit
impulse measure those. Noise of several amplitudes and lengths then has to confirm them.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import chain, product
from typing import Any, NamedTuple, NoReturn

import numpy as np

from .._checks import MAX_PARAMETERS, within_limit
from .._random import generator
from .._types import Array
from .steps import Layer, Padding, Step
from .tracing import Gap, ModuleError, RunError, Source, Trace

_AMPLITUDES = (1e-4, 1.0, -1e4, 1e12)  # from inside a dead zone to past a 32-bit clipper
_TOLERANCE = 1e-6  # a few roundings to float32, to which a forward pass may cast
_LEAST_SAMPLES = 8  # along each axis of each test signal, after all strides
_LONGEST = 2**14  # samples a channel, up to which the second test signal follows n
_MOST_SAMPLES = 2**20  # a channel, in the search for an input on which the module runs
_HARMLESS = ("pad", "getitem", "contiguous", "dropout", "batch_norm")  # never blamed first


class _Effect(NamedTuple):
    """A gap moves the signal, then multiplies each channel by its gain and adds its constant."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    gains: Array
    constants: Array


def read_module(module: Any, shape: tuple[int, ...], root: str = "layers") -> list[Step]:
    """Return the steps of a module for inputs of this shape. The user knows it as `root`."""
    import torch

    axes = _spatial_axes(module, shape)
    with torch.random.fork_rng(devices=[]):
        leading, first = _first_run(module, root, shape, axes)

        def run(size: tuple[int, ...], source: Source) -> Trace:
            trace = Trace(module, root, (*leading, *size), axes, source)
            if trace.calls != first.calls:
                raise ModuleError(
                    "The module's layers or weights change from one input to the next, "
                    "so it is no fixed linear map."
                )
            return trace

        return _confirmed_steps(run, _test_sizes(first, shape) if axes else [()])


def _spatial_axes(module: Any, shape: tuple[int, ...]) -> int:
    """Check what can be seen without a run. Return 1 for Conv1d, 2 for Conv2d and 0 for Linear."""
    import torch

    if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
        raise ModuleError("TorchScript hides a module's layers. Give the module it was made from.")
    tensors = [*chain(module.parameters(), module.buffers())]
    if any(map(torch.nn.parameter.is_lazy, tensors)):
        raise ModuleError("A lazy layer has no weights yet. Run the module once first.")
    # Masks and other parametrizations hold a few numbers for each weight.
    count, advice = sum(tensor.numel() for tensor in tensors), "Study a few layers at a time."
    within_limit(count, "numbers in the module", advice, 4 * MAX_PARAMETERS)
    ranks = {tensor.ndim for tensor in tensors}
    if len(shape) + 2 in ranks:
        return len(shape)
    if (highest := max(ranks, default=0)) == 2 and len(shape) == 1:
        return 0
    faults = {
        2: "For Linear layers, n is the number of inputs.",
        3: "For Conv1d layers, give one length n.",
        4: "For Conv2d layers, give n=(H, W).",
        5: "Conv3d is not supported: only Conv1d, Conv2d and Linear are.",
    }
    raise ModuleError(faults.get(highest, "The module has no Conv1d, Conv2d or Linear layer."))


def _first_run(
    module: Any, root: str, shape: tuple[int, ...], axes: int
) -> tuple[tuple[int, ...], Trace]:
    """Find an input that the module takes. Return its shape before the spatial axes, and a run."""
    leadings: list[tuple[int, ...]] = [(1, *shape)]
    sizes: list[tuple[int, ...]] = [()]
    if axes:
        counts = [part.in_channels for part in module.modules() if hasattr(part, "in_channels")]
        counts += [w.shape[1] for w in module.parameters() if w.ndim == axes + 2]
        leadings = [*((1, count) for count in dict.fromkeys([*counts, 1])), (1,)]
        lengths = [2**k for k in range(4, _MOST_SAMPLES.bit_length())]
        sizes = [size for size in product(lengths, repeat=axes) if math.prod(size) <= _MOST_SAMPLES]
        sizes.sort(key=lambda size: (math.prod(size), -max(size)))
    errors: dict[tuple[int, ...], RunError] = {}
    for size, leading in product(sizes, leadings):
        if errors and math.prod(leading + size) > 4 * _MOST_SAMPLES:
            continue
        try:
            trace = Trace(module, root, (*leading, *size), axes, np.zeros)
        except RunError as error:
            errors[leading] = error
            continue
        if not trace.layers:
            raise ModuleError("The module's forward pass runs no Conv1d, Conv2d or Linear layer.")
        return leading, trace
    raise errors[leadings[0]]


def _test_sizes(first: Trace, shape: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Two sizes at which no padding or cropping reaches the middle of any signal.

    The strides divide the first, and not the second.
    """
    stride, room = np.ones(len(shape), dtype=object), np.zeros(len(shape), dtype=object)
    for gap, layer in zip(first.gaps, [*first.layers, None], strict=True):
        change = np.abs(np.subtract(gap.received.shape[1:], gap.sent.shape[1:]))
        room = np.maximum(room, stride * (2 * change + _LEAST_SAMPLES))
        stride = stride * (layer.stride if layer else 1)
    least = room + first.gaps[0].sent.shape[1:]
    longer = np.maximum(least, np.minimum(shape, round(_LONGEST ** (1 / len(shape)))))
    return [tuple((least // stride + 1) * stride), tuple((longer // stride + 2) * stride + 1)]


def _confirmed_steps(
    run: Callable[[tuple[int, ...], Source], Trace], sizes: list[tuple[int, ...]]
) -> list[Step]:
    silent, impulse = run(sizes[-1], np.zeros), run(sizes[-1], _impulse)
    effects = [_measure(impulse, j, gap) for j, gap in enumerate(silent.gaps)]
    wraps, rng = [True] * len(effects), generator()

    def noise(amplitude: float, shape: tuple[int, ...]) -> Array:
        return amplitude * rng.uniform(-1, 1, shape)

    for size, amplitude in product(sizes, _AMPLITUDES):
        trace = run(size, partial(noise, amplitude))
        for j, effect in enumerate(effects):
            wraps[j] &= _confirm(trace, j, effect, abs(amplitude))

    steps: list[Step] = []
    for j, (left, right, gains, constants) in enumerate(effects):
        if j:
            before = effects[0].gains if j == 1 else None
            steps += [silent.paddings[j - 1], _with_gains(silent.layers[j - 1], before, gains)]
        steps.append(Padding(left, right, wraps[j], bool(constants.any())))
    return steps


def _impulse(shape: tuple[int, ...]) -> Array:
    signal = np.zeros(shape)
    middle: tuple[Any, ...] = (slice(None), *(length // 2 for length in shape[1:]))
    signal[middle] = 1
    return signal


def _measure(impulse: Trace, j: int, silent: Gap) -> _Effect:
    """Read gap j's effect off the place and the height at which the impulse arrives."""
    gap = impulse.gaps[j]
    if (
        len(gap.received) != len(gap.sent)
        or gap.received.shape != silent.received.shape
        or np.iscomplexobj(gap.received)
        or not np.isfinite([gap.received, silent.received]).all()
        or np.array_equal(gap.received, silent.received)
    ):
        _refuse(impulse, j)
    response = gap.received - silent.received
    place = np.unravel_index(np.abs(response).sum(axis=0).argmax(), response.shape[1:])
    lengths = list(zip(place, gap.sent.shape[1:], response.shape[1:], strict=True))
    left = tuple(int(at) - before // 2 for at, before, _ in lengths)
    right = tuple(after - before - int(at) + before // 2 for at, before, after in lengths)
    there = (slice(None), *(slice(at, at + 1) for at in place))
    return _Effect(left, right, response[there], silent.received[there])


def _confirm(trace: Trace, j: int, effect: _Effect, amplitude: float) -> bool:
    """Refuse unless gap j has this effect outside its padding. Return whether that is circular."""
    gap, expected, kept = trace.gaps[j], trace.gaps[j].sent, []
    for axis, (left, right) in enumerate(zip(effect.left, effect.right, strict=True), 1):
        length = expected.shape[axis]
        expected = expected.take(np.arange(-left, length + right), axis, mode="wrap")
        kept.append(slice(max(left, 0), left + length))
    if expected.shape != gap.received.shape:
        _refuse(trace, j)
    error = np.abs(gap.received - effect.gains * expected - effect.constants)
    agrees = error <= _TOLERANCE * (amplitude * np.abs(effect.gains) + np.abs(effect.constants))
    if not agrees[:, *kept].all():
        _refuse(trace, j)
    return bool(agrees.all())


def _with_gains(layer: Layer, before: Array | None, after: Array) -> Layer:
    """Fold the gains of the channels on either side into a layer's weights."""
    weight = layer.weight * after[:, None]
    if before is not None:
        grouped = before.reshape(-1, weight.shape[1], *before.shape[1:])
        weight *= grouped.repeat(len(weight) // len(grouped), axis=0)
    return layer._replace(weight=weight)


def _refuse(trace: Trace, j: int) -> NoReturn:
    places = ["its input", *(layer.name for layer in trace.layers), "its output"]
    operations = [*dict.fromkeys(trace.gaps[j].operations)]
    suspects = [item for item in operations if item[0] not in _HARMLESS] or operations
    ran = ", ".join(f"{name} in {where}" for name, where in suspects[:4])
    cause = f"it runs {ran}" if ran else "the signal branches, or leaves PyTorch"
    raise ModuleError(
        f"The module is not a plain stack of linear layers: between {places[j]} and "
        f"{places[j + 1]} {cause}. There it may only pad or crop by a fixed amount, and scale or "
        "offset each channel. Non-linearities, skip connections and resampling are outside the "
        "model; for a ReLU network near one input, see dr.examples.relu_pattern."
    )

"""One forward pass of a copy of a PyTorch module, cut open at its convolutions or Linear layers.

Each call of such a layer is recorded with the weights that it was really given, and is answered
with a test signal in place of its output. What reaches the next layer then shows what the module
does in between, however small the weights are.

PyTorch is imported inside the functions, which run only on a user's PyTorch objects.
"""

from __future__ import annotations

import copy
import math
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from types import CellType, FunctionType
from typing import Any

import numpy as np

from .._checks import TooLargeError, real_array, within_limit
from .._types import Array
from .stacks import convolution
from .steps import Layer, Padding

#: Makes a test signal of a given shape (channels, *spatial axes).
Source = Callable[[tuple[int, ...]], Array]

_ARGUMENTS = ("input", "weight", "bias", "stride", "padding", "dilation", "groups")
_DEFAULTS = {"bias": None, "stride": 1, "padding": 0, "dilation": 1, "groups": 1}
_SIGNAL = "the signal"


class ModuleError(ValueError):
    """The module is outside the model."""


class RunError(ValueError):
    """The module's own code failed on this input."""


@dataclass
class Gap:
    """What lies between two layers, or before the first, or after the last."""

    sent: Array
    received: Array = field(init=False)
    operations: list[tuple[str, str]] = field(default_factory=list)  # each, and where it ran


class Trace:
    """A forward pass on a batch of one, of this shape, with `axes` spatial axes (0 for Linear).

    `layers[j]` has its own `paddings[j]`, and lies between gaps j and j + 1. Two passes have equal
    `calls` if they ran the same layers with the same numbers.
    """

    def __init__(
        self, module: Any, root: str, shape: tuple[int, ...], axes: int, source: Source
    ) -> None:
        import torch

        self.gaps: list[Gap] = []
        self.layers: list[Layer] = []
        self.paddings: list[Padding] = []
        self.calls: list[Any] = []
        self._axes, self._source, self._entries = axes, source, 0
        # For each tensor by its id: the tensor, which keeps the id in use, and what it was made of
        self._origins: dict[int, tuple[Any, set[str]]] = {}
        self._parameters: set[str] = set()
        self._taken: set[str] = set()  # the parameters of the layers so far
        self._inside = [("", "the module")]  # each running submodule's weight and description
        with torch.inference_mode(False), torch.no_grad(), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ours = _independent_copy(module)
            self._watch(ours, root)
            signal = self._send(shape)
            try:
                with _intercept(self._operate):
                    result = ours(signal)
            except (ModuleError, TooLargeError):
                raise
            except Exception as error:
                raise RunError(
                    f"The module does not run on an input of shape {shape}. "
                    f"In {self._inside[-1][1]}: {error}"
                ) from error
        if not isinstance(result, torch.Tensor):
            raise ModuleError(f"The module returns a {type(result).__name__}, not one tensor.")
        if not result.numel():
            raise RunError(f"The module's output is empty for an input of shape {shape}.")
        self._receive(result)

    def _watch(self, module: Any, root: str) -> None:
        """Name the weights, and keep track of which submodule is running."""
        from torch import nn

        for path, tensor in chain(module.named_parameters(), module.named_buffers()):
            self._origins[id(tensor)] = tensor, {_indexed(root, path)}
        self._parameters = {_indexed(root, path) for path, _ in module.named_parameters()}

        def leave(*_: Any) -> None:
            self._inside.pop()

        for path, part in module.named_modules():
            name, kind = _indexed(root, path), type(part).__name__
            if part._forward_hooks or part._forward_pre_hooks:
                kind += ", which has a hook"
            standard = isinstance(part, nn.Conv1d | nn.Conv2d | nn.Linear)
            weight = _indexed(root, f"{path}.weight") if standard else ""
            place = weight, f"{name} ({kind})"
            part.register_forward_pre_hook(lambda *_, p=place: self._inside.append(p), prepend=True)
            part.register_forward_hook(leave)

    def _operate(self, function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """Stand in for one of PyTorch's functions."""
        name, where = getattr(function, "__name__", "").strip("_"), self._inside[-1][1]
        if name in ("conv1d", "conv2d", "conv3d", "linear"):
            positional = dict(zip(_ARGUMENTS, args, strict=False))
            return self._layer(function, _DEFAULTS | positional | kwargs)
        if name.startswith("conv_transpose"):
            raise ModuleError(f"{where} is a transposed convolution, which is outside the model.")
        if name == "batch_norm" and args[1] is None:
            raise ModuleError(f"{where} divides by each batch's own deviation: it is not linear.")
        if kwargs.get("training") and kwargs.get("p") != 0:
            raise ModuleError(
                f"{where} runs {name} in training mode, so it is no fixed linear map. "
                "Call .eval() on the module first."
            )
        result = function(*args, **kwargs)
        origins = self._made_of([args, [*kwargs.values()]])
        for tensor in _tensors(result):
            self._origins[id(tensor)] = tensor, origins
            if _SIGNAL in origins:
                self.gaps[-1].operations.append((name, where))
        return result

    def _layer(self, function: Any, given: dict[str, Any]) -> Any:
        """Record a layer, and answer with a test signal of the shape of its output."""
        (name, where), signal, weight = self._inside[-1], given["input"], given["weight"]
        if weight.ndim != self._axes + 2:
            raise ModuleError(
                f"{where} runs {function.__name__} among layers of another kind. "
                "They must be all Conv1d, all Conv2d or all Linear."
            )
        origins = self._made_of(weight)
        name = name or min(origins & self._parameters or origins or {f"the weight in {where}"})
        if origins & self._taken:
            raise ModuleError(
                f"{min(origins & self._taken)} is used twice, but in the model each layer has "
                "weights of its own. To study the layers untied, give each a copy.deepcopy."
            )
        self._taken |= origins & self._parameters
        try:
            array = real_array(_numbers(weight), name)
        except (TypeError, ValueError) as error:
            raise ModuleError(str(error)) from None
        if signal.ndim != weight.ndim or len(signal) != 1:
            raise ValueError(f"a batch of one became a tensor of shape {tuple(signal.shape)}.")
        settings = [given[key] for key in _ARGUMENTS[3:]] if self._axes else []
        empty = function(signal[:0].double(), weight.double(), None, *settings)
        padding, layer = convolution(name, array, given)
        self.layers.append(layer)
        self.paddings.append(padding)
        bias = None if given["bias"] is None else given["bias"].tolist()
        self.calls.append((padding, layer[2:], array.shape, array.tobytes(), bias))
        self._receive(signal)
        return self._send((1, *empty.shape[1:]))

    def _send(self, shape: tuple[int, ...]) -> Any:
        import torch

        self._entries += math.prod(shape)
        advice = "Give fewer layers, or their weights to dr.conv_stack."
        within_limit(self._entries, "samples in a test run of the module", advice)
        self.gaps.append(Gap(self._source(self._by_channel(shape))))
        tensor = torch.tensor(self.gaps[-1].sent.reshape(shape), device="cpu")
        self._origins[id(tensor)] = tensor, {_SIGNAL}
        return tensor

    def _receive(self, tensor: Any) -> None:
        self.gaps[-1].received = _numbers(tensor).reshape(self._by_channel(tuple(tensor.shape)))

    def _by_channel(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        padded = (1,) * self._axes + shape
        return math.prod(padded[: len(shape)]), *padded[len(shape) :]

    def _made_of(self, value: Any) -> set[str]:
        known = (self._origins.get(id(tensor)) for tensor in _tensors(value))
        return {name for entry in known if entry for name in entry[1]}


def _indexed(root: str, path: str) -> str:
    """Write a path as the user would: ``layers[0][1].weight``, or ``blocks[2].conv.weight``."""
    name = re.sub(r"\.(\d+)(?=\.|$)", r"[\1]", ".".join([root, *filter(None, path.split("."))]))
    return name.removeprefix("layers.")


def _numbers(tensor: Any) -> Array:
    return np.array((tensor if tensor.is_complex() else tensor.double()).numpy(force=True))


def _tensors(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        yield from chain.from_iterable(map(_tensors, value))
    elif hasattr(value, "data_ptr"):
        yield value


def _intercept(handler: Callable[[Any, Any, dict[str, Any]], Any]) -> Any:
    """A context in which each call of a PyTorch function goes to the handler."""
    from torch.overrides import TorchFunctionMode

    class Mode(TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            return handler(func, args, kwargs or {})

    return Mode()


def _independent_copy(module: Any) -> Any:
    """A copy in float64 on the CPU, whose hooks write to copies of their own variables."""

    def clone(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        # deepcopy refuses a computed tensor, such as the weight of a pruned layer.
        if getattr(function, "__name__", "") == "__deepcopy__":
            return args[0].detach().clone()
        return function(*args, **kwargs)

    memo: dict[int, Any] = {}
    try:
        with _intercept(clone):
            ours = copy.deepcopy(module, memo)
            for part in ours.modules():
                for table in (part._forward_pre_hooks, part._forward_hooks, vars(part)):
                    for key, value in table.items():
                        if isinstance(value, FunctionType):
                            table[key] = _with_own_variables(value, memo)
        return ours.cpu().double()
    except Exception as error:
        raise ModuleError(f"The module cannot be copied to the CPU for a test: {error}") from error


def _with_own_variables(function: FunctionType, memo: dict[int, Any]) -> FunctionType:
    """Copy a function with the variables that it names. deepcopy would share them."""

    def own(value: Any) -> Any:
        with suppress(Exception):  # an imported module or an open file stays shared
            return copy.deepcopy(value, memo)
        return value

    code, shared = function.__code__, function.__globals__
    names = shared | {name: own(shared[name]) for name in code.co_names if name in shared}
    cells = tuple(CellType(own(cell.cell_contents)) for cell in function.__closure__ or ())
    result = FunctionType(code, names, None, own(function.__defaults__), cells)
    result.__kwdefaults__ = own(function.__kwdefaults__)
    return result

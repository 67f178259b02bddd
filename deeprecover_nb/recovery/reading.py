"""The door for data: which kind was given, how its axes are to be read, and in what units."""

from __future__ import annotations

import math
from dataclasses import replace

from numpy.typing import ArrayLike

from .._checks import real_array
from .._messages import counted
from .._scaling import split_in_place
from .._types import Array
from ..networks.base import Network
from ..networks.convolutional import ConvNetwork
from ..networks.families import Family
from ..networks.shifts import size_text
from .data import Data, from_circulants, from_output
from .pairs import from_pairs
from .recordings import from_recordings

_SWAPPED = " Its axes look swapped or transposed: put them in that order."


def read_data(
    net: Network,
    family: Family,
    x: ArrayLike | None,
    responses: ArrayLike | None,
    inputs: ArrayLike | None,
    outputs: ArrayLike | None,
) -> Data:
    """Validate the one kind of data that was given, scale it to size about 1, and reduce it."""
    if (inputs is None) != (outputs is None):
        raise TypeError("Pairs need both inputs= and outputs=.")
    if sum(kind is not None for kind in (x, responses, inputs)) != 1:
        raise TypeError(
            "Give the data once: either the matrix x, or responses=, or inputs= and outputs=."
        )
    if inputs is None:
        y = _read_responses(net, responses) if x is None else _read_x(net, x)
        gain, unit = 0, split_in_place(y)
        if x is not None and isinstance(net, ConvNetwork):
            data = from_circulants(net, family, y)
        else:
            data = from_output(net, y)
    else:
        u, y = real_array(inputs, "inputs"), real_array(outputs, "outputs")
        u, y = _signals(net, u, y) if isinstance(net, ConvNetwork) else _vectors(net, u, y)
        gain, unit = split_in_place(u), split_in_place(y)
        if isinstance(net, ConvNetwork):
            data = from_recordings(net, family, u, y)
        else:
            data = from_pairs(net, u, y)
    return replace(data, exponent=unit - gain, unit=unit)


def _read_x(net: Network, x: ArrayLike) -> Array:
    matrix = real_array(x, "x")
    if matrix.shape == net.shape or (matrix.shape == (max(net.shape),) and 1 in net.shape):
        return matrix.reshape(net.shape)
    hint = ""
    if matrix.shape == net.shape[::-1]:
        hint = " It looks transposed: try x.T."
    elif isinstance(net, ConvNetwork) and matrix.size == net.shape[1]:
        hint = " If these are impulse responses, pass them as responses=."
    elif isinstance(net, ConvNetwork) and matrix.ndim == 2 and len(matrix) > net.shape[0]:
        hint = " If it is zero-padded, keep the rows of the output samples 0 to n − 1."
    raise ValueError(f"x has shape {matrix.shape}, but the product has shape {net.shape}.{hint}")


def _read_responses(net: Network, responses: ArrayLike | None) -> Array:
    if not isinstance(net, ConvNetwork):
        raise TypeError("Only a ConvNetwork has impulse responses. Give the matrix x.")
    array, shape = real_array(responses, "responses"), (len(net.leaves), *net.shifts.shape)
    array = array.reshape((1,) * (len(shape) - array.ndim) + array.shape)
    if array.shape != shape:
        hint = " They look transposed: try responses.T." if array.shape == shape[::-1] else ""
        if sorted(array.shape) == sorted(shape):
            hint = hint or " Their axes look swapped: put them in that order."
        raise ValueError(f"responses has shape {array.shape}, but (leaves, n) is {shape}.{hint}")
    return array.reshape(len(array), -1)


def _vectors(net: Network, u: Array, y: Array) -> tuple[Array, Array]:
    """Return arrays with the axes (pairs, columns) and (pairs, rows)."""
    if (u.shape[:-1], y.shape[-1:] + u.shape[-1:]) == (y.shape[:-1], net.shape):
        # Like a Linear layer, this takes any leading axes.
        u, y = u.reshape(-1, u.shape[-1]), y.reshape(-1, y.shape[-1])
    u, y = _rows(u, "inputs", columns=net.shape[1]), _rows(y, "outputs", rows=net.shape[0])
    return _paired(u, y)


def _signals(net: ConvNetwork, u: Array, y: Array) -> tuple[Array, Array]:
    """Return arrays with the axes (pairs, leaves, …) and (pairs, channels, …).

    They are read as signals of the network's own size if they can be, and else of any size.
    """
    own, axes = net.in_user_units(net.n), len(net.shifts.shape)
    given = tuple(_bare(u.shape)[-axes:])
    readings = [(own, net.channels), (net.shifts.shape, 1)]  # the second has channels interleaved
    # Two axes (n, few) are more likely recordings in columns than n very short ones.
    in_columns = u.ndim == 2 and own == u.shape[:1] and given < own
    if len(given) == axes and not in_columns:
        readings.append((given, net.channels))
    names, refusals = ("height", "width")[:axes] if axes > 1 else ("n",), []
    for shape, channels in readings:
        try:
            sizes = dict(zip(names, shape, strict=True))
            inputs = _rows(u, "inputs", leaves=len(net.leaves), **sizes)
        except ValueError as error:
            refusals.append(error)
            continue
        try:
            return _paired(inputs, _outputs(net, y, channels, sizes))
        except ValueError as error:
            swapped = refusals and _SWAPPED in str(refusals[0])
            refusals.insert(len(refusals) if swapped or shape == own == given else 0, error)
    raise refusals[0]


def _outputs(net: ConvNetwork, y: Array, channels: int, sizes: dict[str, int]) -> Array:
    """Outputs of the size that a module gives, or else as large as the inputs."""
    shape, refusals = tuple(sizes.values()), []
    own = net.stack.output_shape(shape) if net.stack and channels == net.channels else shape
    if (stack := net.stack) and net.channels == 1 and y.ndim == 2 + len(shape):
        last = [out for j, out, _ in stack.kernels if j == net.depth - 1]
        if len(last) < stack.counts[-1] and y.shape[1] > max(last[0], 1):
            y = y[:, last[0]]  # the module's other channels are no part of the network
    first = {"channels": channels} if channels > 1 else {}
    for form in (own, shape):
        try:
            rows = _rows(y, "outputs", **first, **dict(zip(sizes, form, strict=True)))
            return rows.reshape(len(rows), channels, *form)
        except ValueError as error:
            refusals.append(str(error))
    if _SWAPPED in refusals[0]:
        raise ValueError(refusals[0])
    if own != shape:
        raise ValueError(f"{refusals[0]} The module gives that for inputs of {size_text(shape)}.")
    raise ValueError(
        f"{refusals[0]} Nothing says how outputs of another length line up with the inputs. Cut "
        "both to the samples that were taken at the same times."
    )


def _paired(u: Array, y: Array) -> tuple[Array, Array]:
    if len(u) != len(y):
        raise ValueError(
            f"The counts of pairs differ: inputs holds {counted(len(u), 'pair')}, and outputs "
            f"holds {len(y):,}. The first axis of each runs over the pairs."
        )
    return u, y


def _bare(shape: tuple[int, ...]) -> list[int]:
    return [length for length in shape if length != 1]


def _rows(array: Array, name: str, **axes: int) -> Array:
    """Give the array the axes (pairs, *axes). Axes of length 1 may be missing or extra."""
    one = tuple(axes.values())
    forms = _bare(one), _bare((math.prod(one),))
    if _bare(array.shape[1:]) in forms or _bare(array.shape) in forms:
        return array.reshape(-1, *one)
    shape = _bare(array.shape)
    choices = [shape, *(shape[:i] + shape[i + 1 :] for i in range(len(shape)))]
    hint = _SWAPPED if sorted(_bare(one)) in map(sorted, choices) else ""
    raise ValueError(
        f"{name} has shape {array.shape}, but it needs (pairs, {', '.join(axes)}) = "
        f"(pairs, {', '.join(map(str, one))}).{hint}"
    )

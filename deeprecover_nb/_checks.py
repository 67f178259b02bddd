"""Validation of everything that enters the package, and the limits on its size."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping, Set, Sized
from itertools import islice
from textwrap import shorten
from typing import Any

import numpy as np

from ._types import Array, Layers, Parameters

MAX_ENTRIES = 2**25  # numbers in one dense array: 268 MB
MAX_AXES = 64  # NumPy's own limit
MAX_NONZEROS = 2**23  # stored entries of a sparse matrix
MAX_STEPS = 12_000_000  # partial indices followed through a convolutional network
MAX_EDGES = 100_000
MAX_PARAMETERS = 1_000_000
MAX_SUPPORTS = 20_000  # in a family that is listed
MAX_LENGTH = 2**40  # of a signal; (node, shift) must fit one 64-bit integer


class TooLargeError(ValueError):
    """The request is past one of the documented limits."""


def count_text(count: float) -> str:
    """Write a count for a message, however large it is."""
    if count < 10**15:
        return f"{int(count):,}"
    return "more than 10^308" if count == math.inf else f"about 10^{math.log10(count):.0f}"


def within_limit(count: float, what: str, advice: str, limit: int = MAX_ENTRIES) -> None:
    """Refuse `count` things described by `what` when there are more than `limit`."""
    if count > limit:
        raise TooLargeError(
            f"Too large: {count_text(count)} {what}, and the limit is {limit:,}. {advice}"
        )


def listed(
    items: Any, name: str, limit: int = MAX_PARAMETERS, advice: str = "Use fewer."
) -> list[Any]:
    """List a collection or generator without ever reading far past `limit`."""
    scalar = isinstance(items, np.ndarray) and items.ndim == 0
    if scalar or isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise TypeError(f"{name} must be a collection such as a list, not {items!r:.60}.")
    result = list(islice(items, limit + 1))
    if len(result) > limit:
        raise TooLargeError(f"Too large: more than {limit:,} items in {name.lower()}. {advice}")
    return result


def ordered(items: Any, name: str, limit: int = MAX_PARAMETERS) -> list[Any]:
    """List a collection whose order carries meaning."""
    _refuse_unordered(items, name)
    return listed(items, name, limit)


def _refuse_unordered(items: Any, name: str) -> None:
    if isinstance(items, Set | Mapping):
        raise TypeError(
            f"{name} needs an order, so it cannot be a {type(items).__name__}. "
            "Give a list, a tuple or an array."
        )


def integer(value: Any, name: str, minimum: int | None = None) -> int:
    """Return a whole number as a Python int, which cannot wrap around."""
    if type(value) is not int:
        if isinstance(value, bool | np.bool_):
            raise TypeError(
                f"{name} must be an integer, not {value}. "
                "To turn a mask into positions, use numpy.flatnonzero."
            )
        if not isinstance(value, numbers.Real):
            kind = "the complex number " if isinstance(value, numbers.Complex) else ""
            raise TypeError(f"{name} must be an integer, not {kind}{value!r:.60}.")
        if value != value or abs(value) == math.inf:
            raise ValueError(f"{name} must be an integer, but it is {_not_finite(float(value))}.")
        if value % 1:
            raise ValueError(f"{name} must be an integer, not the fractional number {value}.")
    if minimum is not None and value < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {int(value)}.")
    return int(value)


def position(value: Any, size: int, name: str) -> int:
    """Return one of 0, …, size − 1."""
    place = integer(value, name)
    if place < 0:
        raise ValueError(f"{name} is negative ({place}); it must lie between 0 and {size - 1}.")
    if place >= size:
        raise ValueError(
            f"{name} is out of range ({place}): counting starts at 0, so the last is {size - 1}."
        )
    return place


def _not_finite(value: float) -> str:
    return "NaN" if math.isnan(value) else "infinite"


def count_entries(value: Any) -> int:
    """How many numbers an array holds, or nested lists if all are like their first."""
    count = 1
    for _ in range(MAX_AXES):
        if not (isinstance(value, list | tuple | range) and value):
            break
        count, value = count * len(value), value[0]
    return count * int(math.prod(getattr(value, "shape", ())))


def real_array(value: Any, name: str, ndim: int | None = None) -> Array:
    """Return a new, finite, non-empty float64 array."""
    _refuse_unordered(value, name)
    entries, advice = f"entries in {name}", "Give a smaller array."
    if isinstance(value, Iterable) and not isinstance(value, Sized) and not hasattr(value, "shape"):
        value = listed(value, name)
    within_limit(count_entries(value), entries, advice)
    if hasattr(value, "toarray"):  # a scipy sparse matrix
        value = value.toarray()
    if hasattr(value, "detach"):  # a PyTorch tensor, which may carry a gradient
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries. Fill them first.")
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} is ragged: its rows differ in length.") from None
    within_limit(array.size, entries, advice)
    objects = array.ravel() if array.dtype.kind == "O" else ()
    if array.dtype.kind == "c" or any(map(np.iscomplexobj, objects)):
        raise TypeError(f"{name} is complex; only real numbers are supported.")
    for item in objects:
        _refuse_unordered(item, f"Each part of {name}")
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} must hold real numbers, not text or other objects.")
    try:
        with np.errstate(over="ignore"):
            result = np.array(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must hold real numbers that fit a float: {error}") from None
    if ndim is not None and result.ndim != ndim:
        kind = {0: "one number", 1: "a vector", 2: "a matrix"}.get(ndim, f"{ndim}-dimensional")
        raise ValueError(f"{name} must be {kind}, but it has shape {result.shape}.")
    if result.size == 0:
        raise ValueError(f"{name} is empty: it has shape {result.shape}.")
    if not np.isfinite(result).all():
        where = tuple(np.argwhere(~np.isfinite(result))[0].tolist())
        place = f" at {list(where)}" if where else ""
        raise ValueError(f"{name} is {_not_finite(result[where])}{place}; it must be finite.")
    return result


def non_negative(value: Any, name: str) -> float:
    """Return a finite number that is at least 0."""
    number = float(real_array(value, name, 0))
    if number < 0:
        raise ValueError(f"{name} cannot be negative, but it is {number}.")
    return number


def norm_order(p: Any, name: str = "p") -> float:
    """Return the p of an ℓ^p norm."""
    if not isinstance(p, numbers.Real):
        raise TypeError(f"{name} must be a real number from 1 to math.inf, not {p!r:.60}.")
    if not float(p) >= 1:
        shown = "NaN" if math.isnan(p) else p
        raise ValueError(f"{name} must lie between 1 and math.inf, but it is {shown}.")
    return float(p)


def as_layers(h: Parameters, name: str = "h", sizes: tuple[int, ...] | None = None) -> Layers:
    """Return parameters as one float vector a layer, of the given sizes if there are any."""
    rows = ordered(h, name, MAX_EDGES)
    if not rows:
        raise ValueError(f"{name} has no layers. Give one vector for each layer.")
    if isinstance(rows[0], numbers.Number):
        raise ValueError(f"{name} must hold one vector a layer. For a single layer, use [{name}].")
    within_limit(sum(map(count_entries, rows)), f"entries in {name}", "Give smaller layers.")
    layers = tuple(real_array(row, f"Layer {k} of {name}", 1) for k, row in enumerate(rows))
    if sizes is not None:
        if len(layers) != len(sizes):
            raise ValueError(
                f"{name} has {len(layers)} layers where {len(sizes)} are expected: one vector a "
                f"layer, of lengths {shorten(str(list(sizes)), 60)}. In a ConvNetwork a layer "
                f"holds the weights of all its edges, and net.parameters({name}) gathers them from "
                "one list for each edge."
            )
        for k, (layer, size) in enumerate(zip(layers, sizes, strict=True)):
            if len(layer) != size:
                raise ValueError(
                    f"Layer {k} of {name} has {len(layer)} parameters where {size} are expected."
                )
    return layers


def as_pair(h: Parameters, g: Parameters) -> tuple[Layers, Layers]:
    """Return two sets of parameters whose layers have the same sizes."""
    first = as_layers(h)
    return first, as_layers(g, "g", tuple(map(len, first)))

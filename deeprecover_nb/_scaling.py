"""Arithmetic that survives very large and very small numbers.

A deep product leaves the range of a float long before it loses its meaning. So arrays are split
into a part of size about 1 and a power of two, which is exact, and put together at the end.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._types import Array, Integers

_FAR = 5000  # so many doublings take any float out of range, and the number fits 32 bits


class FloatRangeError(ValueError, OverflowError):
    """The result is too large or too small for a float."""


def split(array: Array) -> tuple[Array, int]:
    """Return (unit, e) with array = unit · 2^e and the largest |unit| in [1/2, 1), or 0."""
    exponent = math.frexp(np.abs(array).max(initial=0.0))[1]
    return ldexp(array, -exponent), exponent


def split_in_place(array: Array) -> int:
    """`split` an array that may be too large to copy: overwrite it by its unit, and return e."""
    exponent = math.frexp(max(array.max(), -array.min()))[1]
    np.ldexp(array, -exponent, out=array)
    return exponent


def split_each(stack: Array) -> tuple[Array, Integers]:
    """`split` each matrix of a stack on its own. One of zeros takes the others' least exponent."""
    peaks = np.abs(stack).max(axis=(1, 2))
    least = peaks.min(where=peaks > 0, initial=peaks.max(initial=0.0))
    exponents = np.frexp(np.maximum(peaks, least))[1].astype(np.int64)
    return ldexp(stack, -exponents[:, None, None]), exponents


def split_groups(values: Array, exponents: Integers, groups: Integers) -> tuple[Array, Integers]:
    """`split` the numbers values · 2^exponents, with one e for each of the groups 0, 1, …

    A group of zeros takes the least exponent.
    """
    fractions, powers = np.frexp(values)
    powers, used = powers + exponents, values != 0
    tops = np.full(groups.max() + 1, powers.min())
    np.maximum.at(tops, groups[used], powers[used])
    return ldexp(fractions, powers - tops[groups]), tops


def ldexp(array: ArrayLike, exponent: int | Integers) -> Array:
    """Return array · 2^exponent, going quietly to 0 or infinity at the ends of the range."""
    powers = np.minimum(np.maximum(exponent, -_FAR), _FAR).astype(np.int32)
    with np.errstate(over="ignore"):
        return np.asarray(np.ldexp(array, powers))


def join(unit: ArrayLike, exponent: int | Integers, what: str) -> Array:
    """Return unit · 2^exponent, or explain that a float cannot hold it."""
    result = ldexp(unit, exponent)
    if not np.isfinite(result).all():
        raise FloatRangeError(f"{what} would overflow a float (above 1e308). Scale the input down.")
    if np.any(unit) and not result.any():
        raise FloatRangeError(f"{what} would underflow a float (below 1e-323). Scale the input up.")
    return result


def from_log2(logarithm: float, what: str) -> float:
    """Return 2^logarithm, or explain that a float cannot hold it."""
    if math.isinf(logarithm):
        return max(logarithm, 0.0)
    whole = math.floor(logarithm)
    return float(join(2.0 ** (logarithm - whole), whole, what))


def log2(value: float) -> float:
    """The logarithm, with −∞ at 0."""
    return math.log2(value) if value else -math.inf


def norms(vectors: Array, p: float = 2) -> Array:
    """The ℓ^p norms along the last axis, without overflow in the powers."""
    sizes = np.abs(vectors, dtype=float)
    peak: Array = sizes.max(axis=-1, initial=0.0)
    if p == math.inf:
        return peak
    with np.errstate(over="ignore"):
        sizes /= np.where(peak > 0, peak, 1.0)[..., None]  # in place, for arrays at the limit
        sizes **= p
        return np.asarray(peak * sizes.sum(axis=-1) ** (1 / p))


def norm(array: Any, p: float = 2) -> float:
    """The ℓ^p norm of all the entries."""
    return float(join(norms(np.ravel(array), p), 0, "The norm"))

"""Proofs that the kernel keeps an angle θ away from the secants; then γ ≤ 1 / sin θ.

Each proof bounds from below the distance from a unit tensor of the kernel to the secant cone. The
arithmetic is floating point, with an allowance for rounding.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np

from ..._types import Array, Integers, Mask
from .boxes import Box

_SMALLEST_SINE = 1e-8  # a smaller one has lost half its digits, and proves nothing
_SAMPLES = 20_000  # of a circle, whose spacing costs the sine less than 1e-4
# These keep each box to about a second.
_MAX_BOX = 1024  # indices
_MAX_DEGREE = 6
_MAX_MONOMIALS = 800
_FEW_MONOMIALS = 150  # once there is a bound, and higher degrees could only sharpen it
_MAX_COEFFICIENTS = 2**22


def certify(box: Box, factor: float = 1.0) -> tuple[float, str]:
    """Return an upper bound on `factor` times γ and the method that proved it, or (inf, "")."""
    for sine, method in _sines(box):
        if sine > _SMALLEST_SINE + box.rounding:
            return max(1.0, factor / (sine - box.rounding)), method
    return math.inf, ""


def _sines(box: Box) -> Iterator[tuple[float, str]]:
    span = box.rows[:, box.own]
    if span.shape[1] <= span.shape[0]:
        yield float(np.linalg.svd(span, compute_uv=False)[-1]), "the span bound"
    layers = [np.flatnonzero(mask) for mask in box.net.layout.by_layer(box.union)]
    if math.prod(map(len, layers)) > _MAX_BOX:
        return
    kernel, own, known = _on_the_grid(box, layers)
    if own.shape == (2, 2, 2) and known.all():
        yield _by_hyperdeterminant(kernel), "the hyperdeterminant"
    yield _by_minors(kernel, own, known), "3×3 minors"


def _on_the_grid(box: Box, layers: list[Integers]) -> tuple[Array, Mask, Mask]:
    """An orthonormal basis of the kernel, as tensors with the basis along a last axis.

    With it come the indices that a secant can touch, and those at which its entry is not discarded.
    """
    place = np.zeros(len(box.parameters), dtype=np.int64)
    inside = np.ones((2, 1), dtype=bool)
    masks = box.net.layout.by_layer(box.supports)
    positions = box.parameters - box.net.layout.starts[:-1]
    for layer, chosen, mask in zip(layers, positions.T, masks, strict=True):
        place = place * len(layer) + np.searchsorted(layer, chosen)
        inside = (inside[:, :, None] & mask[:, None, layer]).reshape(2, -1)
    own = inside[0] | inside[1]
    known, kernel = ~own, np.zeros((len(own), box.nullity))
    known[place], kernel[place] = True, np.linalg.svd(box.rows)[2][len(box.rows) :].T
    shape = [len(layer) for layer in layers if len(layer) > 1]
    return kernel.reshape(*shape, -1), own.reshape(shape), known.reshape(shape)


def _by_hyperdeterminant(kernel: Array) -> float:
    """A 2×2×2 secant has Det ≥ 0, and Det is 1-Lipschitz on the unit ball, so dist ≥ −Det.

    Det cannot be negative on all of a kernel of dimension 3, which leaves a point or a circle.
    """
    if (dimension := kernel.shape[-1]) > 2:
        return 0.0
    angles = np.linspace(0, np.pi, _SAMPLES + 1) if dimension == 2 else np.zeros(1)
    front, back = np.moveaxis(kernel @ [np.cos(angles), np.sin(angles)][:dimension], -1, 1)
    a, c = np.linalg.det(front), np.linalg.det(back)
    b = np.linalg.det(front + back) - a - c
    return float((4 * a * c - b * b).min() - (dimension - 1) * math.pi / (2 * _SAMPLES))


def _by_minors(kernel: Array, own: Mask, known: Mask) -> float:
    """Bound the distance by polynomials that vanish on the secants.

    Each group f of polynomials is scaled so that ‖f(Z)‖ ≤ dist(Z, cone) for a unit Z. Written in
    the kernel's coordinates z, they are a matrix times the vector of monomials, which is weighted
    to have length 1. So that matrix's least singular value bounds the distance. Multiplying by
    every z_j keeps ‖f‖ and gives a taller matrix, which decides more cases.
    """
    m = kernel.shape[-1]
    if math.comb(m + 2, 3) > _MAX_MONOMIALS:
        return 0.0
    groups = list(_minors(kernel, known))
    if groups and not own.all():  # a secant is zero at the mixed indices
        groups.append(_times_every_variable(_times_every_variable(kernel[~own], m, 1), m, 2))
    if not groups:
        return 0.0
    polynomials, best = np.concatenate(groups) / math.sqrt(len(groups)), 0.0
    for degree in range(3, _MAX_DEGREE + 1):
        if len(polynomials) >= polynomials.shape[1]:
            weighted = polynomials / _weights(m, degree)
            best = max(best, float(np.linalg.svd(weighted, compute_uv=False)[-1]))
        following = math.comb(m + degree, degree + 1)
        if following > (_FEW_MONOMIALS if best > _SMALLEST_SINE else _MAX_MONOMIALS):
            break
        polynomials = _times_every_variable(polynomials, m, degree)
    return best


def _minors(kernel: Array, known: Mask) -> Iterator[Array]:
    """For each flattening, the coefficients of its 3×3 minors that have no discarded entry.

    With n the shorter side, the squared minors of a unit Z add up to at most dist² (n−1)/(2n).
    If some are left out, the Lipschitz constant of the minors gives three times as much.
    """
    m, axes, budget = kernel.shape[-1], range(known.ndim), _MAX_COEFFICIENTS
    for left in (c for size in range(1, known.ndim) for c in combinations(axes[1:], size)):
        height = math.prod(known.shape[axis] for axis in left)
        width, front = known.size // height, range(len(left))
        cost = math.comb(height, 3) * math.comb(width, 3) * max(9 * m, math.comb(m + 2, 3))
        if not 0 < cost <= budget:
            continue
        budget -= cost
        rows = np.array(list(combinations(range(height), 3)))[:, None, :, None]
        columns = np.array(list(combinations(range(width), 3)))[None, :, None, :]
        usable = np.moveaxis(known, left, front).reshape(height, width)[rows, columns].all((2, 3))
        blocks = np.moveaxis(kernel, left, front).reshape(height, width, m)[rows, columns][usable]
        minors = np.zeros((len(blocks), math.comb(m + 2, 3)))
        for i, j, k in permutations(range(3)):
            term = _times(_times(blocks[:, 0, i], blocks[:, 1, j], 1), blocks[:, 2, k], 2)
            minors += (j - i) * (k - i) * (k - j) / 2 * term
        n = min(height, width)
        if len(minors):
            yield minors / math.sqrt((1 if known.all() else 3) * (n - 1) / (2 * n))


def _times(polynomials: Array, forms: Array, degree: int) -> Array:
    """Multiply each row of coefficients, of the given degree, by its own linear form."""
    m = forms.shape[1]
    result = np.zeros((len(polynomials), math.comb(m + degree, degree + 1)))
    for j, places in enumerate(_raised(m, degree)):
        result[:, places] += polynomials * forms[:, j, None]
    return result


def _times_every_variable(polynomials: Array, m: int, degree: int) -> Array:
    fewer = np.linalg.qr(polynomials, mode="r")  # the same sum of squares
    return _times(np.repeat(fewer, m, axis=0), np.tile(np.eye(m), (len(fewer), 1)), degree)


@cache
def _raised(m: int, degree: int) -> list[list[int]]:
    """Entry [j][i] is the number of z_j times monomial i, among those of the next degree."""
    higher = {c: i for i, c in enumerate(combinations_with_replacement(range(m), degree + 1))}
    lower = list(combinations_with_replacement(range(m), degree))
    return [[higher[tuple(sorted((*monomial, j)))] for monomial in lower] for j in range(m)]


def _weights(m: int, degree: int) -> Array:
    """The roots of the multinomial coefficients: with them the monomials have length ‖z‖^degree."""
    repeats = (Counter(c).values() for c in combinations_with_replacement(range(m), degree))
    return np.sqrt([math.factorial(degree) / math.prod(map(math.factorial, r)) for r in repeats])

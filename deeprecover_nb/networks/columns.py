"""The non-zero columns of a general lifting, each with its own scale and its own rounding error.

A column is the product of one matrix from each layer. It is never compared with other columns:
a short column is not a zero one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._checks import MAX_NONZEROS, within_limit
from .._random import generator
from .._scaling import ldexp, split_each
from .._types import Array, Integers, Mask

if TYPE_CHECKING:
    from scipy.sparse import coo_array

_ADVICE = "net.product needs no lifting, and neither does any verdict on a ConvNetwork."

_MAX_SUMS = MAX_NONZEROS // 4  # in one layer; each is held in many arrays
_EPS = np.finfo(float).eps
_MARGIN = 64  # an entry within so many of its rounding errors is zero
_ACCURATE = 1e-11  # provided that its terms were known to this accuracy
FAINT = 1e-12  # a product this far below its factors may be made of their rounding errors


class Columns(NamedTuple):
    """Column j belongs to the index ``indices[j]``, and is ``units[:, j] · 2^exponents[j]``.

    `errors` estimates its rounding error, relative to its largest entry. It is 1 or more where the
    whole column may be rounding.
    """

    indices: Integers
    units: coo_array
    exponents: Integers
    errors: Array


class _Entries(NamedTuple):
    """The non-zero entries of many matrices, which are numbered, and a likely error in each."""

    matrix: Integers
    row: Integers
    column: Integers
    value: Array
    error: Array


def nonzero_columns(layers: Sequence[Array], masks: Sequence[Mask]) -> Columns:
    """Multiply out a box, layer by layer, and drop each partial product that cancels.

    A bound on the rounding would grow exponentially with the depth. So an error of random sign is
    made in each sum, and carried through the later layers beside the value.
    """
    from scipy.sparse import coo_array

    rows, columns, rng = layers[0].shape[1], layers[-1].shape[2], generator()
    # Partial product j belongs to indices[j], and is matrix j of `partial` times 2^exponents[j].
    diagonal = np.arange(rows)
    partial = _Entries(np.zeros_like(diagonal), diagonal, diagonal, np.ones(rows), np.zeros(rows))
    indices, exponents = np.zeros((1, 0), dtype=np.int64), np.zeros(1, dtype=np.int64)
    faint = np.zeros(1, dtype=bool)
    for layer, mask in zip(layers, masks, strict=True):
        basis, powers = split_each(layer[mask])
        sums, gross = _multiply(partial, rows, basis)
        rounding = np.abs(sums.error) + _EPS * gross
        kept = (np.abs(sums.value) > _MARGIN * rounding) | (rounding > _ACCURATE * gross)
        fresh = _EPS * gross * rng.uniform(-2, 2, len(gross))
        value, error = sums.value[kept], (sums.error + fresh)[kept]

        survivors, matrix = np.unique(sums.matrix[kept], return_inverse=True)
        within_limit(len(survivors) * len(layers), "numbers in the list of indices", _ADVICE)
        parent, chosen = np.divmod(survivors, len(basis))
        indices = np.column_stack([indices[parent], np.flatnonzero(mask)[chosen]])

        peaks, errors = np.zeros((2, len(survivors)))
        np.maximum.at(peaks, matrix, np.hypot(value, error))
        np.maximum.at(errors, matrix, rounding[kept])
        faint, drift = faint[parent] | (peaks < FAINT), np.frexp(peaks)[1].astype(np.int64)
        exponents = exponents[parent] + powers[chosen] + drift
        value, error = ldexp([value, error], -drift[matrix])
        partial = _Entries(matrix, sums.row[kept], sums.column[kept], value, error)
    places = partial.row * columns + partial.column, partial.matrix
    units = coo_array((partial.value, places), shape=(rows * columns, len(indices)))
    return Columns(indices, units, exponents, np.where(faint, 1.0, errors / peaks))


def _multiply(left: _Entries, rows: int, basis: Array) -> tuple[_Entries, Array]:
    """Left matrix j times ``basis[i]`` is matrix j * len(basis) + i of the result.

    With the entries comes the size that each would have if its terms did not cancel.
    """
    from scipy.sparse import csr_array

    # One sparse product serves all pairs: the left matrices' non-zero rows are stacked into a tall
    # matrix, and the basis stands side by side in a wide one.
    size, inner, width = basis.shape
    stacked, place = np.unique(left.matrix * rows + left.row, return_inverse=True)
    i, row, column = where = np.unravel_index(np.flatnonzero(basis != 0), basis.shape)
    wide = csr_array((basis[where], (row, i * width + column)), shape=(inner, size * width))
    terms = int(np.diff(wide.indptr)[left.column].sum(dtype=np.int64))
    most = min(terms, len(stacked) * size * width)
    within_limit(most, "non-zeros in the lifting", _ADVICE, _MAX_SUMS)

    def tall(numbers: Array) -> csr_array:
        return csr_array((numbers, (place, left.column)), shape=(len(stacked), inner))

    gross = (tall(np.hypot(left.value, left.error)) @ abs(wide)).tocoo()

    def product(numbers: Array) -> Array:
        result = csr_array(tall(numbers) @ wide).sorted_indices()
        return np.asarray(result[gross.row, gross.col]) if gross.nnz else np.zeros(0)

    (j, row), (i, column) = np.divmod(stacked[gross.row], rows), np.divmod(gross.col, width)
    return _Entries(j * size + i, row, column, product(left.value), product(left.error)), gross.data

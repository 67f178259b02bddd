"""The Segre embedding and the lifting in sympy, with no rounding.

Import it by name, ``from deeprecover_nb import symbolic``: the package alone does not load sympy.

No result contains a float. A float that is given becomes the shortest number that rounds to it:
a decimal of up to 15 digits (0.1 becomes 1/10), a fraction with a denominator up to a million, or
its exact binary value, which is all that is tried beyond 10^±100.
For an irrational entry, build the product in sympy and use `lifting`.

Exact algebra is slow, so the limits are small: 4,096 entries in a tensor, 256 in one whose
equations are listed, 65,536 in a product or a lifting, and 256 columns in a matrix whose kernel
is wanted (fewer if its entries are long fractions).
"""

from __future__ import annotations

import itertools
import math
import numbers
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp
from sympy.polys.matrices import DomainMatrix

from ._checks import count_entries, integer, ordered, within_limit
from ._types import Parameters
from .networks.base import Network, as_network
from .networks.convolutional import ConvNetwork
from .networks.structured import StructuredNetwork

__all__ = ["equations", "kernel", "lifting", "parameters", "product", "segre", "tensor"]

_MAX_LAYERS = 32
_MAX_TENSOR = 4096
_MAX_MATRIX = 65_536
_MAX_SOLVED = 256
_ADVICE = "The numeric dr.segre, net.product and net.lifting go much further."


def parameters(sizes: Iterable[int], name: str = "h") -> tuple[sp.ImmutableMatrix, ...]:
    """Return one column of real symbols h_{k,i} for each layer.

    Examples
    --------
    >>> [list(layer) for layer in parameters([2, 1])]
    [[h_{0,0}, h_{0,1}], [h_{1,0}]]
    """
    shape = _sizes(sizes)
    within_limit(sum(shape), "symbolic parameters", _ADVICE, _MAX_TENSOR)
    return tuple(
        sp.ImmutableMatrix([_symbol(name, (k, i)) for i in range(size)])
        for k, size in enumerate(shape)
    )


def tensor(sizes: Iterable[int], name: str = "T") -> sp.Array:
    """Return a tensor whose entries are real symbols, named by their indices.

    Examples
    --------
    >>> tensor([2, 2])
    [[T_{0,0}, T_{0,1}], [T_{1,0}, T_{1,1}]]
    """
    shape = _sizes(sizes)
    return sp.Array([_symbol(name, index) for index in _indices(shape)], shape)


def segre(h: Parameters) -> sp.Array:
    """Return P(h) for K vectors of numbers or sympy expressions.

    Examples
    --------
    >>> segre([[1, sp.Symbol("t")], [0.5, 3]])
    [[1/2, 3], [t/2, 3*t]]
    """
    layers = _layers(h)
    shape = tuple(map(len, layers))
    return sp.Array([sp.Mul(*_picked(layers, index)) for index in _indices(shape)], shape)


def equations(sizes: Iterable[int], name: str = "T") -> list[sp.Expr]:
    """Return quadrics in ``tensor(sizes, name)`` that vanish exactly on the image of P.

    They are linearly independent, and span the same space as the 2×2 minors of the flattenings.
    Each is T_a T_b − T_i T_j, where a and b are the entrywise minimum and maximum of i and j.

    Examples
    --------
    >>> equations([2, 2])
    [T_{0,0}*T_{1,1} - T_{0,1}*T_{1,0}]
    >>> len(equations([2, 2, 2]))
    9
    """
    shape = _sizes(sizes)
    advice = "dr.is_rank_one tests a tensor without listing equations."
    within_limit(math.prod(shape), "unknowns in the equations", advice, _MAX_SOLVED)
    entry = {index: _symbol(name, index) for index in _indices(shape)}
    quadrics = []
    for i, j in itertools.combinations(entry, 2):
        low, high = tuple(map(min, i, j)), tuple(map(max, i, j))
        if low != i:
            quadrics.append(entry[low] * entry[high] - entry[i] * entry[j])
    return quadrics


def product(net: Network, h: Parameters) -> sp.ImmutableMatrix:
    """Return X = M_0(h_0) … M_(K−1)(h_(K−1)) for numbers or sympy expressions.

    Examples
    --------
    >>> from deeprecover_nb import conv_chain
    >>> product(conv_chain(2, [[0, 1], [0]]), [sp.symbols("a b"), [3]])
    Matrix([
    [3*a, 3*b],
    [3*b, 3*a]])
    """
    net, layers = as_network(net), _layers(h)
    if (sizes := tuple(map(len, layers))) != net.sizes:
        raise ValueError(f"The layers of h have sizes {sizes}, but the network's are {net.sizes}.")
    within_limit(math.prod(net.shape), "symbolic entries in X", _ADVICE, _MAX_MATRIX)
    if isinstance(net, ConvNetwork):
        return _convolve(net, layers)
    assert isinstance(net, StructuredNetwork)
    return _multiply(net, layers)


def lifting(x: Any, h: Parameters) -> sp.ImmutableMatrix:
    """Read the lifting A from the monomials of a product.

    Rows follow the entries of X and columns those of P(h), both in the order of NumPy's
    ``ravel``, as in ``net.lifting()``.

    Parameters
    ----------
    x
        A matrix of polynomials, each of whose terms has one parameter from every layer.
        Other symbols count as coefficients.
    h
        K vectors of distinct symbols, as `parameters` makes them.

    Examples
    --------
    >>> (a, b), (c, d) = h = parameters([2, 2])
    >>> lifting([a * c, a * d + b * c, b * d], h)
    Matrix([
    [1, 0, 0, 0],
    [0, 1, 1, 0],
    [0, 0, 0, 1]])
    """
    layers = _layers(h)
    symbols = [symbol for layer in layers for symbol in layer]
    if len(set(symbols)) < len(symbols) or not all(symbol.is_Symbol for symbol in symbols):
        raise ValueError("h must hold distinct symbols. Make them with symbolic.parameters.")
    indices = _indices(tuple(map(len, layers)))
    columns = {sp.Mul(*_picked(layers, index)): place for place, index in enumerate(indices)}
    matrix = _matrix(x, "x")
    within_limit(len(matrix) * len(columns), "symbolic entries in A", _ADVICE, _MAX_MATRIX)
    result = sp.zeros(len(matrix), len(columns))
    for row, entry in enumerate(matrix):
        for term in filter(None, sp.Add.make_args(sp.expand(entry))):
            coefficient, monomial = term.as_independent(*symbols, as_Add=False)
            if monomial not in columns:
                raise ValueError(
                    f"Entry {divmod(row, matrix.cols)} of x has the term {term!s:.80}, which is "
                    "not a constant times one parameter from each layer. So x has no lifting."
                )
            result[row, columns[monomial]] += coefficient
    return result.as_immutable()


def kernel(matrix: Any, sizes: Iterable[int]) -> list[sp.Array]:
    """Return a basis of the null space of a lifting, as tensors of shape `sizes`.

    The answer is exact for the entries as given: rounding in a float matrix can hide a kernel.
    Entries that are symbols count as generic.

    Examples
    --------
    >>> from deeprecover_nb import conv_chain
    >>> kernel(conv_chain(4, [[0, 1], [0, 1]]).lifting(), [2, 2])
    [[[0, -1], [1, 0]]]
    """
    shape = _sizes(sizes)
    advice = "scipy.linalg.null_space and dr.check_nsp go further."
    within_limit(math.prod(shape), "columns in an exact kernel", advice, _MAX_SOLVED)
    exact = _matrix(matrix, "The lifting")
    if exact.cols != math.prod(shape):
        raise ValueError(
            f"The lifting has {exact.cols} columns, but sizes {shape} need {math.prod(shape)}."
        )
    distinct = sp.Matrix(list(dict.fromkeys(map(tuple, exact.tolist()))))
    bits = max((max(abs(x.p), x.q).bit_length() for x in distinct.atoms(sp.Rational)), default=1)
    growth = bits * min(distinct.shape) * distinct.cols  # minors have about rank × bits digits
    within_limit(growth, "binary digits in a row of the elimination", advice, 4 * _MAX_MATRIX)
    field = DomainMatrix.from_Matrix(distinct, extension=True).to_field()
    basis = field.nullspace(divide_last=True).to_Matrix()
    return [sp.Array(vector, shape) for vector in basis.tolist()]


def _convolve(net: ConvNetwork, layers: list[list[sp.Expr]]) -> sp.ImmutableMatrix:
    terms = defaultdict(list)
    for index in _indices(net.sizes):
        if (slot := net.slot(index)) is not None:
            terms[slot].append(sp.Mul(*_picked(layers, index)))
    response, shifts = {slot: sp.Add(*summands) for slot, summands in terms.items()}, net.shifts
    lags = shifts.add(shifts.every()[:, None], shifts.negate(shifts.every()))
    rows = [[*map(shifts.point, row)] for row in lags]
    return sp.ImmutableMatrix(
        [[response.get((leaf, lag), 0) for leaf in net.leaves for lag in row] for row in rows]
    )


def _multiply(net: StructuredNetwork, layers: list[list[sp.Expr]]) -> sp.ImmutableMatrix:
    rows, monomials = net.shape[0], 1
    for basis in net.layers:
        monomials *= len(basis)
        steps = monomials * rows * basis[0].size
        within_limit(steps, "symbolic multiplications", _ADVICE, 16 * _MAX_MATRIX)
        terms = monomials * rows * basis.shape[2]
        within_limit(terms, "possible terms in the product", _ADVICE, _MAX_MATRIX)
    result = sp.SparseMatrix.eye(rows)
    for basis, weights in zip(net.layers, layers, strict=True):
        summands = defaultdict(list)
        for i, row, column in np.argwhere(basis).tolist():
            summands[row, column].append(weights[i] * _fraction(float(basis[i, row, column])))
        factor = {place: sp.Add(*parts) for place, parts in summands.items()}
        result = (result * sp.SparseMatrix(*basis.shape[1:], factor)).applyfunc(sp.expand_mul)
    return sp.ImmutableMatrix(result)


def _sizes(sizes: Iterable[int]) -> tuple[int, ...]:
    given = ordered(sizes, "sizes", _MAX_LAYERS)
    if not given:
        raise ValueError("sizes is empty. Give the number of parameters in each layer.")
    return tuple(integer(size, f"The size of layer {k}", 1) for k, size in enumerate(given))


def _indices(shape: tuple[int, ...]) -> list[tuple[int, ...]]:
    within_limit(math.prod(shape), "entries in a symbolic tensor", _ADVICE, _MAX_TENSOR)
    return list(itertools.product(*map(range, shape)))


def _picked(layers: list[list[sp.Expr]], index: tuple[int, ...]) -> list[sp.Expr]:
    return [layer[i] for layer, i in zip(layers, index, strict=True)]


def _symbol(name: str, index: tuple[int, ...]) -> sp.Symbol:
    if not isinstance(name, str):
        raise TypeError(f"name must be text such as 'h', not {name!r:.60}.")
    return sp.Symbol(f"{name}_{{{','.join(map(str, index))}}}", real=True)


def _items(items: Any, name: str, limit: int) -> list[Any]:
    """List a collection. A sympy matrix is iterable without saying so, and goes row by row."""
    return ordered(iter(items) if isinstance(items, sp.MatrixBase) else items, name, limit)


def _layers(h: Parameters) -> list[list[sp.Expr]]:
    rows = ordered(h.tolist() if isinstance(h, sp.MatrixBase) else h, "h", _MAX_LAYERS)
    given = [_items(row, f"Layer {k} of h", _MAX_TENSOR) for k, row in enumerate(rows)]
    if not given or not all(given):
        raise ValueError("h needs at least one layer, and a parameter in each layer.")
    return [[_exact(value, f"Layer {k} of h") for value in row] for k, row in enumerate(given)]


def _matrix(value: Any, name: str) -> sp.Matrix:
    """Read a sympy, NumPy or scipy matrix, or nested lists. A vector becomes a column."""
    within_limit(count_entries(value), f"symbolic entries in {name}", _ADVICE, _MAX_MATRIX)
    value = value.toarray() if hasattr(value, "toarray") else value
    given = ordered(value.tolist() if hasattr(value, "tolist") else value, name, _MAX_MATRIX)
    rows = [
        _items(row, f"A row of {name}", _MAX_MATRIX // len(given))
        if isinstance(row, Iterable | sp.MatrixBase)
        else [row]
        for row in given
    ]
    if not any(rows) or len(set(map(len, rows))) > 1:
        raise ValueError(f"{name} is empty or ragged. Give a matrix with rows of one length.")
    return sp.Matrix([[_exact(entry, name) for entry in row] for row in rows])


def _exact(value: Any, name: str) -> sp.Expr:
    if isinstance(value, numbers.Integral | np.bool_):
        return sp.Integer(int(value))
    if not isinstance(value, sp.Expr | numbers.Complex) or getattr(value, "is_Matrix", False):
        raise TypeError(f"{name} must hold numbers or sympy expressions, not {value!r:.60}.")
    expression = sp.sympify(value)
    if expression.has(sp.nan, sp.oo, -sp.oo, sp.zoo):
        raise ValueError(f"{name} holds a NaN or an infinite value; it must be finite.")
    if expression.has(sp.I):
        raise TypeError(f"{name} is complex; only real numbers are supported.")
    return expression.xreplace({x: _fraction(x) for x in expression.atoms(sp.Float)})


def _fraction(value: float | sp.Float) -> sp.Rational:
    """The number that was most likely meant: of those that round to this one, the shortest."""
    binary = sp.Rational(value)
    exact = Fraction(binary.p, binary.q)
    odd = abs(binary.p) // max(1, binary.p & -binary.p)
    options = [(odd, exact)]
    if 1e-100 < abs(exact) < 1e100:
        typed, simple = Decimal(f"{float(exact):.15g}"), exact.limit_denominator(10**6)
        digits = int("".join(map(str, typed.as_tuple().digits)))
        others = [(digits, Fraction(typed)), (abs(simple.numerator) * simple.denominator, simple)]
        options += [option for option in others if float(option[1]) == exact]
    return sp.Rational(min(options)[1])

"""The exact objects agree with the numeric ones, and hold no float."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from scipy.sparse import csr_array

import deeprecover_nb as dr
from deeprecover_nb import symbolic


def random_network(seed, draw):
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, 4, size=2 + seed % 3)
    shapes = [(rng.integers(1, 4), *pair) for pair in itertools.pairwise(widths)]
    return dr.StructuredNetwork([draw(rng, shape) for shape in shapes])


CROWDED = dr.conv_chain(4, [[0, 1], [0, 1]])
SHARED = [("a", "r", [0]), ("b", "r", [1]), ("f", "a", [0, 1]), ("f", "b", [0, -2])]
WHOLE = [
    CROWDED,
    dr.conv_chain(3, [[0, 1], [0, 1, 4], [-1, 2]]),
    dr.haar_tree(4, 2),
    dr.haar_tree(4, 2).as_structured(),
    dr.ConvNetwork(5, SHARED),
    *(random_network(seed, lambda rng, shape: rng.integers(-2, 3, shape)) for seed in range(6)),
]
ROUNDED = [random_network(seed, lambda rng, shape: rng.normal(size=shape)) for seed in range(3)]


def floats(exact):
    return np.array(exact.tolist(), dtype=float)


@pytest.mark.parametrize("net", WHOLE + ROUNDED)
def test_lifting_agrees_with_the_numeric_one(net):
    h = symbolic.parameters(net.sizes)
    x = symbolic.product(net, h)
    lifting = symbolic.lifting(x, h)
    assert not x.has(sp.Float)
    assert all(entry.is_Rational for entry in lifting)
    np.testing.assert_allclose(floats(lifting), net.lifting().toarray(), atol=1e-13)


@pytest.mark.parametrize("net", WHOLE)
def test_product_and_segre_agree_with_the_numeric_ones(net):
    rng = np.random.default_rng(0)
    h = [rng.integers(-8, 9, size) / 4 for size in net.sizes]
    assert np.array_equal(floats(symbolic.product(net, h)), net.product(h))
    assert np.array_equal(floats(symbolic.segre(h)), dr.segre(h))


@pytest.mark.parametrize("net", WHOLE)
def test_kernel_is_a_basis_of_the_null_space(net):
    dense = net.lifting().toarray()
    basis = symbolic.kernel(net.lifting(), net.sizes)
    assert len(basis) == dense.shape[1] - np.linalg.matrix_rank(dense)
    assert all(z.shape == net.sizes and not z.has(sp.Float) for z in basis)
    if basis:
        vectors = np.array([floats(z).ravel() for z in basis])
        assert np.linalg.matrix_rank(vectors) == len(basis)
        np.testing.assert_allclose(dense @ vectors.T, 0, atol=1e-10)


def test_kernel_sees_what_floats_cannot():
    assert symbolic.kernel([[1, 1], [1, 1 + Fraction(1, 10**30)]], [2]) == []
    root = sp.sqrt(2)
    assert symbolic.kernel([[1, root], [root, 2]], [2]) == [sp.Array([-root, 1])]
    assert len(symbolic.kernel(np.zeros((3, 4)), [2, 2])) == 4


def test_other_symbols_are_coefficients():
    (a, b), (c,) = h = symbolic.parameters([2, 1])
    t = sp.Symbol("t")
    lifting = symbolic.lifting([[c * (a + t * (a + b)), 0]], h)
    assert lifting == sp.Matrix([[1 + t, t], [0, 0]])
    (z,) = symbolic.kernel(lifting, [2, 1])
    assert sp.simplify(z[0, 0] / z[1, 0] + t / (1 + t)) == 0


@pytest.mark.parametrize("sizes", [(3,), (2, 2), (2, 3), (2, 2, 2), (3, 1, 2), (2, 3, 2), (2,) * 4])
def test_equations_are_a_basis_of_the_quadrics_that_vanish(sizes):
    unknowns = sp.flatten(symbolic.tensor(sizes))
    on_image = dict(
        zip(unknowns, sp.flatten(symbolic.segre(symbolic.parameters(sizes))), strict=True)
    )
    equations = symbolic.equations(sizes)
    assert all(equation.xreplace(on_image) == 0 for equation in equations)
    vanishing = math.comb(len(unknowns) + 1, 2) - math.prod(math.comb(s + 1, 2) for s in sizes)
    assert len(equations) == vanishing
    if equations:
        points = np.random.default_rng(0).normal(size=(len(unknowns), 2 * vanishing))
        assert np.linalg.matrix_rank(sp.lambdify(unknowns, equations)(*points)) == vanishing


def test_equations_tell_rank_one_from_the_rest():
    values = sp.lambdify(sp.flatten(symbolic.tensor([2, 2, 2])), symbolic.equations([2, 2, 2]))
    for entries in itertools.islice(itertools.product([0, 1], repeat=8), 1, None):
        assert any(values(*entries)) != dr.is_rank_one(np.reshape(entries, (2, 2, 2)))


@pytest.mark.parametrize(
    ("given", "exact"),
    [
        (0.1, Fraction(1, 10)),
        (1 / 3, Fraction(1, 3)),
        (math.pi, Fraction(math.pi)),
        (1e-300, Fraction(1e-300)),
        (1e300, Fraction(1e300)),
        (10**40 + 1, 10**40 + 1),
        (np.float32(0.75), Fraction(3, 4)),
        (np.uint8(200), 200),
        (np.True_, 1),
        (0.5 * sp.Symbol("t"), sp.Symbol("t") / 2),
    ],
)
def test_numbers_become_exact(given, exact):
    entry = symbolic.segre([[given], [2]])[0, 0]
    assert entry == 2 * exact
    assert not entry.has(sp.Float)


(A, B), (C, D) = H = symbolic.parameters([2, 2])


@pytest.mark.parametrize(
    ("function", "arguments", "says"),
    [
        (symbolic.parameters, [[]], "empty"),
        (symbolic.parameters, [[2, 0]], "layer 1 must be at least 1"),
        (symbolic.parameters, [3], "collection"),
        (symbolic.parameters, [[2], 7], "name must be text"),
        (symbolic.tensor, [[2.5]], "fractional"),
        (symbolic.segre, [[[1], []]], "a parameter in each layer"),
        (symbolic.segre, [[{1, 2}]], "needs an order"),
        (symbolic.segre, [[["1 + 1"]]], "numbers or sympy expressions"),
        (symbolic.segre, [[[1], [math.nan]]], "Layer 1 of h holds a NaN"),
        (symbolic.segre, [[[-math.inf]]], "infinite"),
        (symbolic.segre, [[[1j]]], "complex"),
        (symbolic.product, [CROWDED, [[1, 2], [3]]], r"sizes \(2, 1\)"),
        (symbolic.product, [None, H], "must be a ConvNetwork"),
        (symbolic.lifting, [[[A * C, A * B]], H], r"Entry \(0, 1\)"),
        (symbolic.lifting, [[A * C + 1], H], "the term 1,"),
        (symbolic.lifting, [[A * sp.sin(C)], H], "no lifting"),
        (symbolic.lifting, [[A * A], [[A], [A]]], "distinct symbols"),
        (symbolic.lifting, [[A], [[A], [1]]], "distinct symbols"),
        (symbolic.kernel, [[[1, 2], [3]], [2]], "ragged"),
        (symbolic.kernel, [np.eye(3), [2, 2]], "3 columns"),
    ],
)
def test_bad_input_is_named(function, arguments, says):
    with pytest.raises((TypeError, ValueError), match=says):
        function(*arguments)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (symbolic.parameters, [[10**9]]),
        (symbolic.parameters, [itertools.repeat(1)]),
        (symbolic.tensor, [[10] * 10]),
        (symbolic.segre, [[[1, 2]] * 30]),
        (symbolic.equations, [[10] * 3]),
        (symbolic.product, [dr.conv_chain(10**6, [[0, 1], [0, 1]]), H]),
        (symbolic.product, [dr.conv_chain(200, [[0, 1], [0, 1]]).as_structured(), H]),
        (symbolic.lifting, [[0] * 100, symbolic.parameters([64, 64])]),
        (symbolic.kernel, [np.eye(2), [30, 30]]),
        (symbolic.kernel, [np.random.default_rng(0).normal(size=(70, 81)), [9, 9]]),
        (symbolic.kernel, [[[0], itertools.repeat(1)], [2, 2]]),
        (symbolic.kernel, [csr_array((10**6, 10**6)), [2, 2]]),
    ],
)
def test_oversized_input_is_refused(function, arguments):
    with pytest.raises(ValueError, match="Too large"):
        function(*arguments)


@pytest.mark.parametrize("exponent", [-7, -12, -30, 20])
def test_typed_decimals_have_the_kernel_of_their_digits(exponent):
    digits = [
        [1234567, 7654321, 8888888],
        [2345671, 1111113, 3456784],
        [3580238, 8765434, 12345672],
    ]
    typed = [[float(f"{number}e{exponent}") for number in row] for row in digits]
    assert symbolic.kernel(typed, [3]) == symbolic.kernel(digits, [3]) != []


def test_binary_fractions_stay_binary():
    for k in range(1, 400, 2):
        assert symbolic.segre([[k * 2.0**-60]])[0] == sp.Rational(k, 2**60)

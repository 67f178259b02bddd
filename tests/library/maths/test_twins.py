"""Twins, against exact factoring by sympy, against many solver starts, and by their products."""

import itertools
import math
import pickle

import numpy as np
import pytest
import pywt
import sympy as sp
from scipy.optimize import least_squares
from scipy.signal import firwin

import deeprecover_nb as dr

from . import oracle


def R(*roots):
    return np.poly(roots)[::-1].real


def chain(h, spacings=None, n=64):
    spacings = spacings or [1] * len(h)
    return dr.conv_chain(n, [range(0, d * len(w), d) for w, d in zip(h, spacings, strict=True)])


def checked(net, h, family=None):
    """The answer, once its examples have been seen to be twins, and different ones."""
    result = dr.twins(net, h, family)
    assert (result.status == "twins") == bool(result.examples)
    assert (result.status == "unique") == (result.count == 1)
    show = net.impulse_responses if isinstance(net, dr.ConvNetwork) else net.product
    for g in result.examples:
        assert np.linalg.norm(show(g) - show(h)) <= 1e-9 * np.linalg.norm(show(h))
        assert family is None or dr.certify(net, g, net.product(h), family).relative_residual < 1e-9
    for first, second in itertools.combinations([h, *result.examples], 2):
        assert net.distance(first, second) > 1e-8
    return result


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


FORK = dr.ConvNetwork(64, [("a", "r", [0, 1]), ("f", "a", [0, 1]), ("g", "a", [0, 1])])


@pytest.mark.parametrize(
    ("h", "spacings", "count"),
    [
        ([[2, 1], [1, 3]], None, 2),
        ([[1, 1], [1, 1]], None, 1),
        ([R(1, 2), R(3, -1), R(-2, 0.5)], None, 90),
        ([R(1j, -1j), R(3, -1), R(-2, 0.5)], None, 18),
        ([R(1j, -1j), R(1 + 1j, 1 - 1j), R(2j, -2j)], None, 6),
        ([[1, 2, -1], [2, -1, 1], [1, 1, 3]], [1, 2, 4], 1),
        ([R(2, -2), R(1, 9)], [1, 2], 3),
        ([R(0.3, 0.3, 0.3), R(0.3, 0.3, 0.3)], None, 1),
        ([R(*[-1 / 3] * 6), R(*[0.7] * 6)], None, 7),
        ([[0, 1], [1, 0]], None, 2),
        ([[0, 0, 1], [1, 3]], [1, 2], 2),
        ([[0, 1, 1], [1, 3]], [1, 2], 1),
        ([[1, 1], [1, 1 + 1e-6]], None, 2),
        ([[1e150, 3e150], [2e-200, 1e-200]], None, 2),
        ([R(k) for k in range(1, 21)], None, math.factorial(20)),
        ([R(1), R(2)] * 15, None, math.comb(30, 15)),
        ([R(k, -k - 0.5) for k in range(1, 11)], None, math.factorial(20) // 2**10),
    ],
)
def test_counts_in_chains(h, spacings, count):
    result = dr.twins(net := chain(h, spacings), h)
    assert result.count == count
    assert len(result.examples) == min(count - 1, 3)
    assert np.abs(h[0]).max() > 1e100 or checked(net, h).count == count


def test_counts_in_a_fork():
    assert checked(FORK, FORK.parameters([R(1), R(2), R(3)])).count == 1
    assert checked(FORK, FORK.parameters([R(1), R(2), R(2)])).count == 2


@pytest.mark.parametrize("name", ["db1", "db2", "sym4", *map(slow, ["db3", "db4", "db5", "db6"])])
@pytest.mark.parametrize(("depth", "packet"), [(2, False), (3, False), (4, True)])
def test_wavelet_trees_have_no_twin(name, depth, packet):
    assert checked(*dr.wavelet_tree(256, depth, name, packet=packet)).status == "unique"


WITH_A_TWIN = {"bior2.2", "bior2.4", "bior2.6", "bior2.8", "bior6.8"}  # by their zero end weights
BLURRED = {"bior4.4", "bior5.5", "rbio4.4", "rbio5.5", "coif14", "coif15", "coif16", "coif17"}
QUICK = {"bior1.3", "bior2.4", "coif5", "db20", "rbio2.2", "sym13"}


@pytest.mark.parametrize(
    "name",
    [n if n in QUICK else slow(n) for n in pywt.wavelist(kind="discrete") if n not in BLURRED],
)
def test_the_count_of_each_wavelet(name):
    assert checked(*dr.wavelet_tree(512, 2, name)).count == (2 if name in WITH_A_TWIN else 1)


@pytest.mark.parametrize("name", [n if n == "bior4.4" else slow(n) for n in sorted(BLURRED)])
def test_wavelets_with_blurred_roots_get_no_wrong_answer(name):
    result = checked(*dr.wavelet_tree(512, 2, name))
    if name.startswith("coif"):  # lesson 12 proves that there is no twin
        assert result.status != "twins"
    else:
        assert result.count is None
        assert "Some roots are so close" in result.reason


@pytest.mark.parametrize("depth", [9, slow(14)])
def test_deep_dilations_are_no_trouble(depth):
    h = np.random.default_rng(0).normal(size=(depth, 3))
    assert checked(chain(h, [2**k for k in range(depth)], 2 ** (depth + 2)), h).count == 1


@pytest.mark.parametrize("depth", [5, slow(10)])
def test_huge_signals_are_no_trouble(depth):
    h = np.random.default_rng(0).normal(size=(2 * depth, 3))
    assert dr.twins(chain(h, [2**k for k in range(depth)] * 2, 2**40), h).count >= 2**depth


def test_a_deep_chain_of_small_weights_is_counted():
    h = [1e-30 * R(1), 1e-30 * R(2)] * 10  # X is near 1e-600
    result = dr.twins(net := chain(h), h)
    assert result.count == math.comb(20, 10)
    loud = net.impulse_responses(np.multiply(h, 1e30))
    assert net.impulse_responses(np.multiply(result.examples[0], 1e30)) == pytest.approx(loud)


@pytest.mark.parametrize(
    ("long", "short", "answer"),
    [
        ((200, 100), [R(1, 2), R(3)], ("twins", None)),
        ((200, 100), [R(1, 1), R(1)], ("undecided", None)),
        ((300, 1), [R(1, 2), R(3)], ("twins", 3)),  # a kernel on its own has nothing to trade
    ],
)
def test_a_branch_with_too_many_roots_leaves_the_other_its_twins(long, short, answer):
    rng = np.random.default_rng(0)
    kernels = [*(rng.normal(size=size) for size in long), *short]
    links = zip(["ar", "fa", "br", "gb"], kernels, strict=True)
    net = dr.ConvNetwork(512, [(*link, range(len(kernel))) for link, kernel in links])
    result = checked(net, net.parameters(kernels))
    assert (result.status, result.count) == answer


z = sp.Symbol("z")
#: Irreducible over the reals, and rich in accidents: z − 1 times z + 1 is a kernel of spacing 2.
FACTORS = [z - 1, z + 1, z - 2, z + 2, z**2 + 1, z**2 + 4, z, sp.S.One]


def exact_count(net, kernels):
    """Try every way to give each edge some factors of its leaves' responses."""
    polynomials = [
        sp.Poly(sum(w * z**t for t, w in zip(edge.taps, kernel, strict=True)), z)
        for edge, kernel in zip(net.edges, kernels, strict=True)
    ]
    paths, options = net.paths().tolist(), []
    responses = [sp.prod(polynomials[e] for e in path).monic() for path in paths]
    for e, edge in enumerate(net.edges):
        common = sp.gcd_list([r for r, p in zip(responses, paths, strict=True) if e in p], z)
        factors = sp.Poly(common, z).factor_list()[1]
        divisors = (
            sp.Poly(sp.prod(f**k for (f, _), k in zip(factors, powers, strict=True)), z).monic()
            for powers in itertools.product(*(range(m + 1) for _, m in factors))
        )
        options.append([d for d in divisors if {m for (m,) in d.monoms()} <= set(edge.taps)])
    ways = itertools.product(*options)
    goals = list(zip(paths, responses, strict=True))
    ways = (w for w in ways if all(sum(w[e].degree() for e in p) == r.degree() for p, r in goals))
    return sum(all(sp.prod(way[e] for e in p) == r for p, r in goals) for way in ways)


@pytest.mark.parametrize("seed", [*range(24), *map(slow, range(24, 60))])
def test_counts_match_exact_factoring(seed):
    rng = np.random.default_rng(seed)
    links = [("ar", "ba"), ("ar", "ba", "cb"), ("ar", "fa", "ga"), ("ar", "ba", "fb", "gb")][
        seed % 4
    ]
    edges, kernels = [], []
    for source, target in links:
        if spaced := rng.random() < 0.3:
            kernel = [int(rng.choice([1, -1, 4, -4, 0])), 1]
        else:
            product = sp.prod(FACTORS[i] for i in rng.integers(len(FACTORS), size=2))
            kernel = [int(c) for c in sp.Poly(product, z).all_coeffs()[::-1]]
            kernel += [0] * int(rng.random() < 0.2)
        taps = [t * (1 + spaced) for t in range(len(kernel))]
        if len(kernel) > 3 and not kernel[1]:  # taps that are not evenly spaced
            del taps[1], kernel[1]
        edges.append((source, target, taps))
        kernels.append(kernel)
    net = dr.ConvNetwork(64, edges)
    h = net.parameters(np.multiply(kernel, rng.uniform(0.1, 3)) for kernel in kernels)
    assert checked(net, h).count == exact_count(net, kernels)


def test_a_wavelet_with_zero_end_weights_has_twins():
    net, h = dr.wavelet_tree(64, 2, "bior2.2")
    whole = [np.rint(8 * 2**0.5 * kernel).astype(int).tolist() for kernel in net.kernels(h)]
    moved = [(source, target, np.subtract(taps, taps[0])) for source, target, taps in net.edges]
    assert checked(net, h).count == exact_count(dr.ConvNetwork(64, moved), whole) > 1


@pytest.mark.parametrize(
    ("spacings", "seed"), [([1, 1], 0), slow([1, 1], 1), slow([1, 1], 4), slow([1, 2], 0)]
)
def test_counts_match_many_solver_starts(spacings, seed):
    rng = np.random.default_rng(seed)
    net, classes = chain(h := rng.normal(size=(2, 3)), spacings, 8), []

    def response(w):
        return np.convolve(w[:3], np.kron(w[3:], np.eye(1, spacings[1])[0]))

    goal = response(h.ravel())
    for _ in range(60):  # MINPACK wants as many residuals as weights, so a zero is added
        fit = least_squares(lambda w: [*response(w) - goal, 0], rng.normal(size=6), method="lm")
        g = fit.x.reshape(2, 3)
        if fit.cost < 1e-16 and all(net.distance(g, other) > 1e-4 for other in classes):
            classes.append(g)
    assert checked(net, h).count == len(classes)


def test_only_twins_inside_the_family_count():
    net, h = dr.conv_chain(64, [range(4), range(4)]), [[2, 1, 0, 0], [1, 0, 3, 0]]
    assert checked(net, h).count == 4
    assert checked(net, h, dr.sparse_supports(net, 2)).count == 2
    assert checked(net, h, [([0, 1, 2], [0, 2]), ([3], [1])]).count == 1
    assert checked(net, h, [([0, 1], [0, 2]), ([0, 2], [0, 1])]).count == 2
    with pytest.raises(ValueError, match="outside the model"):
        dr.twins(net, h, [([0], [0])])


def test_roots_that_rounding_cannot_tell_apart_are_undecided():
    result = dr.twins(chain(h := [[1, 1], [1, 1 + 3e-12]]), h)
    assert (result.status, result.count) == ("undecided", None)
    result = checked(chain(h := [R(1, 2), R(1 + 1e-11, 5)]), h)
    assert (result.status, result.count) == ("twins", None)


def test_channels_give_a_continuum():
    rng = np.random.default_rng(0)
    for n, shapes in [(16, [(2, 1, 3), (1, 2, 3)]), ((9, 9), [(16, 16, 3, 3), (1, 16, 3, 3)])]:
        net, h = dr.conv_stack(n, [rng.normal(size=shape) for shape in shapes])
        assert checked(net, h).count == math.inf


def test_outside_the_setting_unique_needs_a_proof():
    rng, square = np.random.default_rng(0), [(0, 0), (0, 1), (1, 0), (1, 1)]
    for net, status, count in [
        (dr.haar_tree((8, 8), 2), "unique", 1),
        (dr.conv_chain((8, 8), [square, square]), "twins", None),
        (dr.wavelet_tree((16, 16), 2, "db2")[0], "undecided", None),
        (dr.conv_chain(3, [[0, 1, 2], [0, 1]]), "twins", math.inf),
        (dr.conv_chain(6, [[0, 1, 2], [0, 1, 2, 3, 4]]), "twins", math.inf),
        (dr.conv_chain(64, [[0, 1, 2], [0, 1]]).as_structured(), "twins", None),
        (dr.conv_chain(4, [[0, 1], [0, 2]]).as_structured(), "unique", 1),
        (dr.examples.low_rank(3, 3, 2), "twins", math.inf),
        (dr.examples.butterfly(4), "undecided", None),
    ]:
        h = oracle.random_weights(rng, net) if net.sizes != (3, 2) else [R(1, 2), R(3)]
        result = checked(net, h)
        assert (result.status, result.count) == (status, count), net
    assert "only on 1-D" in dr.twins(*dr.wavelet_tree((16, 16), 2, "db2")).reason
    assert "n ≥ 22" in dr.twins(*dr.wavelet_tree(21, 3, "db2")).reason


def test_a_fit_beside_a_repeated_root_is_no_twin():
    net = chain(h := [R(-1, -1, -1)] * 2, n=8).as_structured()
    assert dr.twins(net, h).status == "undecided"


def test_zeros_hide_other_weights():
    butterfly = dr.examples.butterfly(4)
    dead = [[0, 1, 1, 2, 0, 3, 1, 4], range(1, 9)]  # nothing leaves the first inner node
    for net, h in [(chain([[0, 0], [1, 3]], [1, 2]), [[0, 0], [1, 3]]), (butterfly, dead)]:
        result = dr.twins(net, h)
        assert result.count == math.inf
        assert np.array_equal(net.product(result.examples[0]), net.product(h))
        assert np.linalg.matrix_rank([result.examples[0][1][:2], h[1][:2]]) == 2


def test_the_result_is_plain_data():
    result = pickle.loads(pickle.dumps(dr.twins(*dr.wavelet_tree(64, 2, "db2"))))
    assert repr(result) == "Twins('unique', count=1)"
    assert f"{result.amplification:.3g}" in result._repr_html_()
    with pytest.raises(TypeError, match="status"):
        bool(result)


@pytest.mark.parametrize("window", ["hamming", "blackman", "boxcar"])
@pytest.mark.parametrize(("spacings", "status"), [([1, 2], "unique"), ([1, 1], "twins")])
def test_end_weights_left_by_rounding_count_as_zero(window, spacings, status):
    rounded = firwin(21, 0.3, window=window)
    exact = np.pad(rounded[1:-1], 1)
    assert 0 < abs(rounded[0]) < 1e-16
    ours, expected = (dr.twins(chain([w, w], spacings), [w, w]) for w in (rounded, exact))
    assert (ours.status, ours.count) == (status, expected.count)
    assert expected.count is not None


def test_a_real_tail_keeps_its_roots():
    h = [R(1e-6, 2e-6, 3e-6), R(5)]
    assert abs(h[0][0]) < 1e-17
    assert dr.twins(chain(h), h).count == 4

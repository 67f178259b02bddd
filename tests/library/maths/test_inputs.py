"""What users bring: other containers and types, bad values, extreme scales, wrong structure."""

import copy
import math

import numpy as np
import pytest

import deeprecover_nb as dr
from deeprecover_nb import bounds, examples

from .oracle import sweep

NET = dr.conv_chain(5, [[0, 1], [0, 2]])
GENERAL = NET.as_structured()
G = [[1, 0], [1, 1]]
SQUARE = dr.conv_chain(2, [[0, 1]])

# Each public way for numbers to enter, as a function of one 2×2 array.
ENTRIES = {
    "segre": dr.segre,
    "balance": dr.balance,
    "flattening": lambda a: dr.flattening(a, 1),
    "is_rank_one": dr.is_rank_one,
    "rank_one_fit": dr.rank_one_fit,
    "class_distance": lambda a: dr.class_distance(G, a),
    "product": NET.product,
    "impulse_responses": NET.impulse_responses,
    "apply": lambda a: NET.apply(a, np.arange(5)),
    "signals": lambda a: dr.haar_tree(2, 1).apply([[1, 2, 3, 4]], a),
    "distance": lambda a: NET.distance(a, G),
    "kernels": NET.kernels,
    "parameters": NET.parameters,
    "entries": NET.compact_lifting().entries,
    "general product": GENERAL.product,
    "general matrices": GENERAL.matrices,
    "general distance": lambda a: GENERAL.distance(a, G),
    "layers": lambda a: dr.StructuredNetwork([[a]]).lifting().toarray(),
    "recover x": lambda a: dr.recover(SQUARE, a).h,
    "recover responses": lambda a: dr.recover(dr.haar_tree(2, 1), responses=a).h,
    "recover general": lambda a: dr.recover(examples.low_rank(2, 2, 1), a).residual,
    "theorem1": lambda a: bounds.theorem1(a, G).value,
    "theorem2": lambda a: bounds.theorem2(a, G).value,
    "theorem3": lambda a: bounds.theorem3_distance(NET, a, G, 1).value,
    "theorem5": lambda a: bounds.theorem5(NET, a, 1).value,
    "from_lifting": lambda a: examples.from_lifting(a, [2]).layers,
    "compressed_sensing": lambda a: examples.compressed_sensing(a).layers,
    "with_kernel": lambda a: examples.with_kernel([a]).layers[0],
    "blind_deconvolution": lambda a: examples.blind_deconvolution(a, a).product(G),
    "relu_pattern": lambda a: examples.relu_pattern([a, a], [1, 1])[1],
}
every_entry = pytest.mark.parametrize("function", ENTRIES.values(), ids=ENTRIES)


@every_entry
def test_every_type_gives_the_float64_answer_and_is_left_unchanged(function):
    big = [[200, 100], [255, 3]]
    kinds = [np.array(big, dtype=t) for t in (np.uint8, np.int64, np.float32, np.float64)]
    for value in [big, tuple(map(tuple, big)), np.array(G, dtype=bool), *kinds]:
        before = copy.deepcopy(value)
        np.testing.assert_array_equal(function(value), function(np.array(value, dtype=float)))
        np.testing.assert_array_equal(value, before)


@every_entry
def test_bad_values_are_refused_by_name(function):
    for bad, name in [(1j, "complex"), (math.nan, "NaN"), (-math.inf, "infinite"), ("1", "text")]:
        with pytest.raises((ValueError, TypeError), match=name):
            function([[1, bad], [2, 3]])
    for unordered in ([{1, 2}, {3, 4}], {(1, 2), (3, 4)}):
        with pytest.raises(TypeError, match="order"):
            function(unordered)


@every_entry
def test_zeros_give_an_answer_without_nan(function):
    for value in ([[0, 0], [0, 0]], [[0, 0], [1, 2]]):
        assert not np.isnan(function(value)).any()


@pytest.mark.parametrize("net", [NET, GENERAL, dr.conv_chain(5, [[0, 1]] * 2)])
def test_all_zero_data_is_fitted_by_zeros(net):
    for family in (None, dr.sparse_supports(net, 1)):
        fit = dr.recover(net, np.zeros((5, 5)), family)
        assert (fit.residual, fit.fits, fit.error_bound(0.1)) == (0, True, math.inf)
        assert not np.any(fit.h)


def test_a_network_with_a_layer_of_zeros():
    net = dr.StructuredNetwork([np.zeros((2, 5, 5)), GENERAL.layers[1]])
    assert dr.check_nsp(net).status == "fails"
    assert "emptily" in dr.check_nsp(net, per_path=True).reason
    assert dr.lower_rip(net) == math.inf
    assert dr.recover(net, np.eye(5)).relative_residual == 1


@pytest.mark.parametrize(
    "net",
    [
        dr.conv_chain(5, [{2, 0, 1}, range(3)]),
        dr.conv_chain(5, np.uint8([[0, 1, 2]] * 2)).as_structured(),
    ],
)
def test_supports_may_be_sets_and_families_generators(net):
    family = [([0, 2], [0]), ([1], [2])]
    x = net.product([[1, 0, 2], [3, 0, 0]])
    for ask in [
        lambda f: dr.check_nsp(net, f).gamma,
        lambda f: dr.lower_rip(net, f),
        lambda f: dr.overlap_test(net, f),
        lambda f: dr.recover(net, x, f).error_bound(0.1),
        lambda f: bounds.theorem3(net, 1, f),
        lambda f: bounds.theorem4(net, 1, f),
    ]:
        for convert in (set, iter, np.uint8, np.float32):
            assert ask(map(convert, support) for support in family) == ask(family)


def test_small_integer_types_do_not_wrap_around():
    net = dr.conv_chain(np.uint8(251), np.uint8([[0, 200], [0, 100]]))
    assert np.flatnonzero(net.impulse_responses(np.ones((2, 2)))).tolist() == [0, 49, 100, 200]


@pytest.mark.parametrize("scale", [1e-300, 1e-30, 1e30, 1e300])
def test_extreme_scales_overflow_no_distance_or_fit(scale):
    h, g = np.array([[2.0, 1], [1, 3]]), np.array(G)
    for p in (1, 2, 50):
        assert NET.distance(h * scale, g * scale, p) / scale == pytest.approx(NET.distance(h, g, p))
    lopsided = [h[0] * scale, h[1] / scale]
    assert dr.class_distance(lopsided, h) < 1e-14
    np.testing.assert_allclose(dr.segre(dr.rank_one_fit(dr.segre(h) * scale)) / scale, dr.segre(h))
    for net in (NET, GENERAL):
        np.testing.assert_allclose(net.product(lopsided), net.product(h))
        fit = dr.recover(net, net.product(h) * scale)
        assert net.distance(fit.h, h * scale**0.5) <= fit.error_bound(0) < 1e-9 * scale**0.5


def test_a_distance_that_could_overflow_is_refused():
    for distance in (dr.class_distance, NET.distance):
        with pytest.raises(ValueError, match="overflow"):
            distance(np.full((2, 2), 1e308), G)


def test_a_tensor_below_any_float_still_has_its_bound():
    h, g = [[1, 2], *[[1e-3]] * 2000], [[1, 3], *[[1e-3]] * 2000]
    level = (3 * 1e-3) ** (1 / 2001) * 1e-3 ** (1999 / 2001)  # μ^(1/K)
    assert bounds.theorem1(h, g).value == pytest.approx(7 * math.sqrt(2002) * level / 3)


def test_branches_may_carry_very_different_scales():
    net, h = dr.wavelet_tree(4, 2)
    factors = {"a": 1e300, "aa": 1e-300, "ad": 1e-300, "d": 1e-300, "d_": 1e300}
    g = net.parameters(
        k * factors[e.source] for e, k in zip(net.edges, net.kernels(h), strict=True)
    )
    np.testing.assert_allclose(net.product(g), net.product(h))
    assert net.distance(g, h) < 1e-14


@pytest.mark.parametrize("general", sweep([False, True]))
def test_hundreds_of_layers(general):
    net = dr.conv_chain(5, [[0, 1], *[[3]] * 300, [0, 2]])
    net = net.as_structured() if general else net
    h = [[2, 1], *[[1e5]] * 150, *[[1e-5]] * 150, [1, 3]]
    assert dr.check_nsp(net).gamma == (1, 1)
    assert dr.lower_rip(net) == pytest.approx(math.sqrt(5))
    fit = dr.recover(net, net.product(h))
    assert net.distance(fit.h, h) <= fit.error_bound(0) < 1e-6


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_error_bound_survives_a_sigma_beyond_a_float(scale):
    net, h = dr.StructuredNetwork(b * scale for b in GENERAL.layers), np.array(G) / scale
    fit = dr.recover(net, net.product(h))
    assert net.distance(fit.h, h) <= fit.error_bound(0) < 1e-9 / scale


def test_a_deep_colliding_chain_overflows_no_fit():
    net = dr.conv_chain(2, [[0, 1]] * 200)
    assert dr.recover(net, responses=[3e300, 1e300]).relative_residual < 1e-6


@pytest.mark.parametrize(
    "function", [dr.segre, NET.product, GENERAL.product, NET.compact_lifting().entries]
)
def test_a_result_beyond_a_float_is_an_error(function):
    for size, word in [(1e200, "overflow"), (1e-200, "underflow")]:
        with pytest.raises(ValueError, match=word):
            function(np.full((2, 2), size))


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([("a", "b", [0]), ("b", "a", [0])], "cycle"),
        ([("a", "r", [0]), ("b", "a", [0]), ("a", "b", [0])], "cycle"),
        ([("f", "r", [0]), ("a", "a", [0])], "cycle"),
        ([("f", "r", [0]), ("f", "s", [0])], r"2 roots \(r, s\)"),
        ([("a", "r", [0]), ("f", "a", [0]), ("g", "r", [0])], "unequal lengths: 1 from leaf g"),
        ([("a", "r", [0]), ("f", "a", [0]), ("f", "r", [0])], "unequal lengths: node f"),
        ([("f", "r", [0, 0.5])], r"f → r.*fractional number 0\.5"),
        ([("f", "r", [math.nan])], "NaN"),
        ([("f", "r", [1j])], "complex"),
        ([("f", "r", [1, 0, 1])], r"Tap 1 appears twice on edge 0 \(f → r\)"),
        ([("f", "r", [])], "no taps"),
        ([("f", "r")], "source, target, taps"),
        ([], "empty"),
    ],
)
def test_a_bad_graph_is_named(edges, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dr.ConvNetwork(8, edges)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dr.check_nsp(NET, []), "family is empty"),
        (lambda: dr.check_nsp(NET, [([0], [2])]), "layer 1 of support 0.*counting starts at 0"),
        (lambda: dr.check_nsp(NET, [([-1], [0])]), "negative"),
        (lambda: dr.check_nsp(NET, [([0],)]), "1 layers for 2"),
        (lambda: dr.check_nsp(NET, ([0], [0])), r"write \[support\]"),
        (lambda: dr.check_nsp(NET, [([True, False], [0])]), "flatnonzero"),
        (lambda: dr.check_nsp(NET, dr.sparse_supports(SQUARE, 1)), "made for a network"),
        (lambda: dr.check_nsp(dr.wavelet_tree(4, 1)), "Unpack"),
        (lambda: NET.product([[1, 2], [3]]), "Layer 1 of h has 1 parameters where 2"),
        (lambda: NET.product([[1, 2]]), "1 layers where 2"),
        (lambda: dr.segre(np.array([[1, np.complex128(2j)]], dtype=object)), "complex"),
        (lambda: NET.locate(0, 7), "no tap 7"),
        (lambda: NET.tap_at(2, 0), "counting starts at 0"),
        (lambda: NET.distance(G, G, 0.5), "between 1 and"),
        (lambda: dr.conv_chain(0, [[0]]), "at least 1"),
        (lambda: dr.StructuredNetwork([np.ones((1, 2, 3))] * 2), "do not chain"),
        (lambda: dr.recover(NET), "either"),
        (lambda: dr.recover(dr.haar_tree(4, 1), np.ones((8, 4))), "transposed"),
        (lambda: dr.recover(NET, np.ones((8, 5))), "zero-padded"),
        (lambda: dr.recover(NET, np.ones(5)), "responses="),
        (lambda: dr.recover(NET, np.eye(5)).error_bound(-1), "negative"),
        (lambda: bounds.theorem1(G, G, form="ours"), "'paper' or 'course'"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_node_names_stay_text_in_html():
    net = dr.ConvNetwork(2, [("<img src=x>", "r", [0, 2])])
    for result in (dr.check_nsp(net), dr.overlap_test(net)):
        assert "&lt;img src=x&gt;" in result._repr_html_()
        assert "<img" not in result._repr_html_()

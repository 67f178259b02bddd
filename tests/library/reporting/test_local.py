"""The local answer, against finite differences, known dimensions and measured errors."""

import math

import numpy as np
import pytest
from scipy.optimize import least_squares

import deeprecover_nb as dr

CROWDED = dr.conv_chain(4, [[0, 1], [0, 1]])
SHARED = dr.ConvNetwork(
    9,
    [
        ("a", "r", [0, 1]),
        ("b", "r", [0, 3]),
        ("f", "a", [0, 1]),
        ("f", "b", [4]),
        ("g", "b", [0, 3]),
    ],
)


def local(net, h, family=None):
    return dr.report(net, family, h).local


def random_weights(net, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=size) for size in net.sizes]


def by_differences(net, h):
    """The nullity, the amplification and the worst noise, from the dense product and lifting."""
    valid = abs(net.lifting()).sum(axis=0) > 0
    flat, cuts = np.concatenate(h), np.cumsum(net.sizes)[:-1]

    def derivative(function):  # exact, since the function is linear in each weight
        moved = [function(np.split(flat + step, cuts)).ravel() for step in np.eye(len(flat))]
        return (np.array(moved) - function(h).ravel()).T / np.linalg.norm(function(h))

    dx, dp = derivative(net.product), derivative(lambda g: dr.segre(g).ravel()[valid])
    _, values, noises = np.linalg.svd(dp @ np.linalg.pinv(dx, 1e-10), full_matrices=False)
    return len(flat) - np.linalg.matrix_rank(dx, rtol=1e-10), values[0], noises[0]


@pytest.mark.parametrize(("depth", "rescalings", "chain_rank"), [(2, 2, 7), (3, 5, 10), (4, 9, 13)])
def test_db2_fails_globally_and_holds_locally(depth, rescalings, chain_rank):
    net, h = dr.wavelet_tree(64, depth, "db2")
    result = dr.report(net, h=h)
    assert (result.per_path.status, result.local.status) == ("fails", "holds")
    assert result.local.nullity == result.local.rescalings == rescalings
    low = [i for i, edge in enumerate(net.edges) if set(edge.source) == {"a"}]
    chain = dr.conv_chain(64, [net.edges[i].taps for i in low])
    assert 4 * depth - local(chain, [net.kernels(h)[i] for i in low]).nullity == chain_rank


@pytest.mark.parametrize(
    "net",
    [
        CROWDED,
        SHARED,
        SHARED.as_structured(),
        dr.haar_tree(7, 3),
        dr.haar_tree(8, 2, packet=True),
        dr.wavelet_tree(11, 2, "db2")[0],
        dr.examples.butterfly(8),
        dr.examples.from_lifting(np.random.default_rng(0).normal(size=(6, 9)), (3, 3)),
    ],
    ids=repr,
)
def test_against_dense_differences(net):
    for seed in range(2):
        h = random_weights(net, seed)
        nullity, amplification, _ = by_differences(net, h)
        result = local(net, h)
        assert (result.status, result.nullity) == ("holds", nullity)
        assert result.amplification == pytest.approx(amplification, rel=1e-6)


def test_amplification_bounds_measured_errors_and_is_attained():
    net, h = dr.wavelet_tree(16, 2, "db2")
    kappa, x, entries = local(net, h).amplification, net.product(h), net.compact_lifting().entries
    rng, level = np.random.default_rng(0), 1e-5

    def ratio(noise):
        data = x + level * np.linalg.norm(x) * noise.reshape(x.shape) / np.linalg.norm(noise)
        error = np.linalg.norm(entries(dr.recover(net, data).h) - entries(h))
        return error / np.linalg.norm(entries(h)) / level

    assert all(ratio(rng.normal(size=x.size)) < kappa for _ in range(3))
    assert ratio(by_differences(net, h)[2]) == pytest.approx(kappa, rel=1e-2)


def test_fails_means_that_other_weights_nearby_fit():
    net = dr.conv_chain(3, [[0, 1, 2], [0, 1]])
    h = random_weights(net)
    assert local(net, h).status == "fails"
    start = np.concatenate(h) + 1e-2 * np.arange(5)
    fit = least_squares(
        lambda w: (net.product([w[:3], w[3:]]) - net.product(h))[0], start, gtol=1e-15
    )
    assert fit.cost < 1e-20
    assert 1e-3 < net.distance([fit.x[:3], fit.x[3:]], h) < 0.3


def test_mixing_is_not_a_rescaling():
    net = dr.examples.low_rank(3, 4, 2)
    result = local(net, random_weights(net))
    assert (result.status, result.nullity, result.rescalings) == ("fails", 4, 2)


@pytest.mark.parametrize("h", [[[1, 1], [1, 1]], [[0, 0], [1, 2]], [[0, 0], [0, 0]]])
def test_a_drop_in_rank_decides_nothing(h):
    result = local(CROWDED, h)
    assert (result.status, result.amplification) == ("undecided", math.inf)
    with pytest.raises(TypeError, match="status"):
        bool(result)


def test_the_family_decides_which_zeros_may_move():
    h = [[1, 0], [1, 0]]
    assert local(CROWDED, h).status == "undecided"
    assert local(CROWDED, h, dr.sparse_supports(CROWDED, 1)).status == "holds"
    assert local(CROWDED, h, [([0], [0, 1]), ([0, 1], [0])]).status == "holds"
    assert local(CROWDED, h, [([0], [0]), ([0, 1], [0, 1])]).status == "undecided"
    for family in ([([1], [0])], dr.sparse_supports(CROWDED, 1)):
        with pytest.raises(ValueError, match="outside the model"):
            local(CROWDED, [[1, 1], [1, 0]], family)


def test_spare_room_in_a_sparse_family_counts():
    net = dr.examples.compressed_sensing([[1, 0, 2], [0, 1, 0]])
    family = dr.sparse_supports(net, 2)
    assert local(net, [[0, 1, 0]], family).status == "holds"
    assert local(net, [[1, 0, 0]], family).status == "fails"  # columns 0 and 2 are parallel


def test_the_union_of_many_supports_never_gives_fails():
    net = dr.conv_chain(5, [range(40), [0, 1]])
    h = [np.eye(40)[0], [1, 2]]
    assert local(net, h, dr.sparse_supports(net, 4)).status == "undecided"


def test_parameters_on_no_path_are_left_out():
    net, h = dr.examples.relu_pattern([[[1, 1], [2, 3]], [[2, 1], [-1, -3]]], [1, 1])
    result = local(net, h)
    assert (result.status, result.nullity) == ("holds", 1)
    tree = dr.haar_tree(3, 2)
    family = [tree.support({("d_", "d"): [], ("ad", "a"): []})]
    result = local(tree, [[1, 2, 3, 4], [1, 5, 0, 0, 0]], family)
    assert (result.status, result.nullity) == ("holds", 1)


@pytest.mark.parametrize("scale", [1e-250, 1e250])
def test_scales_change_nothing(scale):
    net, h = dr.wavelet_tree(15, 2, "db2")
    expected, (a, d, aa, ad, rest) = local(net, h), net.kernels(h)
    moved = net.parameters([a * scale, d / scale, aa / scale, ad / scale, rest * scale])
    for weights in (moved, [layer * scale for layer in h]):
        assert local(net, weights).amplification == pytest.approx(expected.amplification)
    faint = local(net, net.parameters([a, d, aa * scale, ad, rest]))
    assert (faint.status, faint.nullity) == ("holds", 2)
    assert 1 <= faint.amplification < 100
    general = dr.StructuredNetwork(layer * scale for layer in CROWDED.as_structured().layers)
    tiny = [[2, 1], [1, 3]]
    assert local(general, tiny).amplification == pytest.approx(local(CROWDED, tiny).amplification)


def test_hundreds_of_layers_and_a_huge_signal():
    net = dr.conv_chain(2**40 - 1, [[0, 1], [0, 1], *[[7]] * 300])
    result = local(net, [[2, 1], [1, 3], *[[1e-30]] * 300])
    assert (result.status, result.nullity) == ("holds", 301)
    assert result.amplification == pytest.approx(local(CROWDED, [[2, 1], [1, 3]]).amplification)


def test_past_the_limit_the_rest_is_still_answered():
    net = dr.conv_chain(3, [range(1100), range(1100)])
    result = dr.report(net, h=random_weights(net))
    assert (result.per_path.status, result.local.status) == ("fails", "undecided")
    assert "Too large" in result.local.reason

import itertools
import math

import numpy as np
import pytest
import pywt

import deeprecover_nb as dr

from .oracle import product_by_recursion, random_graph, random_weights


@pytest.mark.parametrize("seed", range(25))
def test_every_route_to_the_product_agrees(seed):
    rng = np.random.default_rng(seed)
    net = random_graph(rng)
    h, general, compact = random_weights(rng, net), net.as_structured(), net.compact_lifting()
    x, signals = product_by_recursion(net, h), rng.normal(size=(len(net.leaves), net.n))
    for ours, expected in [
        (net.product(h), x),
        (general.product(h), x),
        (net.lifting() @ dr.segre(h).ravel(), x.ravel()),
        (general.lifting().toarray(), net.lifting().toarray()),
        (net.impulse_responses(h), x[:, :: net.n].T),
        (compact.matrix @ compact.entries(h), x[:, :: net.n].T.ravel()),
        (net.apply(h, signals), x @ signals.ravel()),
    ]:
        np.testing.assert_allclose(ours, expected, atol=1e-12)
    valid = [i for i in itertools.product(*map(range, net.sizes)) if net.slot(i) is not None]
    assert list(map(tuple, compact.indices.tolist())) == valid
    slots = [(net.leaves[slot // net.n], slot % net.n) for slot in compact.slots]
    assert slots == [net.slot(index) for index in valid]


@pytest.mark.parametrize("seed", range(6))
def test_the_jacobian_is_exact_on_single_steps(seed):
    rng = np.random.default_rng(seed)
    conv = random_graph(rng)
    h, mask = tuple(random_weights(rng, conv)), rng.random(sum(conv.sizes)) < 0.8
    general = conv.as_structured()
    for net, data in [(conv, conv.impulse_responses), (general, general.product)]:
        moved = np.concatenate(h) + np.eye(len(mask))[mask]
        steps = [(data(np.split(w, np.cumsum(net.sizes)[:-1])) - data(h)).ravel() for w in moved]
        np.testing.assert_allclose(net.jacobian(h, mask).T, steps, atol=1e-12)


@pytest.mark.parametrize("wavelet", ["haar", "db2", "bior2.2"])
def test_trees_invert_the_stationary_wavelet_transform(wavelet):
    signal = pywt.data.ecg()[:128] / 100
    net, h = dr.wavelet_tree(128, 3, wavelet)
    coefficients = np.array(pywt.swt(signal, wavelet, 3, trim_approx=True))
    np.testing.assert_allclose(net.product(h) @ coefficients.ravel(), signal, rtol=0, atol=1e-10)
    coefficients[np.abs(coefficients) < 0.2] = 0  # no longer the transform of any signal
    expected = pywt.iswt(list(coefficients), wavelet)
    np.testing.assert_allclose(net.apply(h, coefficients), expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("wavelet", ["haar", "db2"])
def test_normalised_coefficients_need_the_stated_factor(wavelet):
    image = np.random.default_rng(0).normal(size=(16, 32))
    net, h = dr.wavelet_tree(32, 3, wavelet)
    coefficients = np.array(pywt.swt(image[0], wavelet, 3, trim_approx=True, norm=True))
    levels = np.array([3, 3, 2, 1])
    assert np.allclose(net.apply(h, coefficients * 2 ** (levels[:, None] / 2)), image[0])
    net, h = dr.wavelet_tree(image.shape, 2, wavelet)
    top, *details = pywt.swt2(image, wavelet, 2, trim_approx=True, norm=True)
    coefficients, levels = np.concatenate([[top], *details]), np.array([2, 2, 2, 2, 1, 1, 1])
    assert np.allclose(net.apply(h, coefficients * 2 ** levels[:, None, None]), image)


@pytest.mark.parametrize(
    "use", [dr.twins, lambda net, h: dr.report(net, h=h), dr.ConvNetwork.product]
)
def test_one_list_for_each_edge_is_shown_the_layout(use):
    net, h = dr.wavelet_tree(8, 2)
    with pytest.raises(ValueError, match=r"of lengths \[4, 5\].*net\.parameters\(h\)"):
        use(net, net.kernels(h))


def test_haar_liftings_have_the_known_shapes_and_ranks():
    for net, shape, rank in [
        (dr.haar_tree(8, 2, packet=True), (256, 32), 16),
        (dr.haar_tree(8, 3), (256, 120), 22),
    ]:
        assert net.lifting().shape == shape
        assert np.linalg.matrix_rank(net.lifting().toarray()) == rank
    assert dr.haar_tree(8, 2, packet=True).leaves == ("aa", "ad", "da", "dd")


def test_the_compact_lifting_serves_a_tree_too_deep_for_the_full_one():
    net, h = dr.wavelet_tree(64, 6, packet=True)
    with pytest.raises(ValueError, match="compact_lifting"):
        net.lifting()
    compact = net.compact_lifting()
    np.testing.assert_allclose(
        compact.matrix @ compact.entries(h), net.impulse_responses(h).ravel()
    )


def test_edges_and_taps_convert_to_positions_and_back():
    net = dr.ConvNetwork(8, [("f", "a", {9, -1}), ("a", "r", [3, 0]), ("g", "a", [5])])
    assert net.leaves == ("f", "g")
    assert [net.locate(0, -1), net.locate(("a", "r"), 0), net.locate(2, 5)] == [
        (1, 0),
        (0, 1),
        (1, 2),
    ]
    assert net.tap_at(1, 1) == (0, 9)
    assert net.support([[9], [3, 0], []]) == ((0, 1), (1,))
    assert net.support({("a", "r"): [0]}) == ((1,), (0, 1, 2))
    assert net.taps([[0, 1], [1]]) == ((9,), (3, 0), ())
    assert net.paths().tolist() == [[1, 0], [1, 2]]
    assert [k.tolist() for k in net.kernels(net.parameters([[1, 2], [3, 4], [5]]))] == [
        [1, 2],
        [3, 4],
        [5],
    ]


@pytest.mark.parametrize("p", [1, 2, math.inf])
def test_the_network_distance_adds_up_the_paths(p):
    rng = np.random.default_rng(3)
    for _ in range(10):
        net = random_graph(rng, most_taps=3)
        h, g = random_weights(rng, net), random_weights(rng, net)
        a, b = net.kernels(h), net.kernels(g)
        each = [dr.class_distance([a[e] for e in x], [b[e] for e in x], p) for x in net.paths()]
        assert net.distance(h, g, p) == pytest.approx(np.linalg.norm(each, p))


def test_a_sparse_family_lists_exactly_its_members():
    net = dr.ConvNetwork(8, [("f", "r", [0, 1, 2]), ("g", "r", [0, 1])])
    family = dr.sparse_supports(net, 1)
    subsets = [(c,) for size in range(6) for c in itertools.combinations(range(5), size)]
    assert sorted(family) == sorted(s for s in subsets if s in family)
    assert len(family) == 4 * 3


def test_the_examples_compute_what_they_are_named_for():
    rng, examples = np.random.default_rng(0), dr.examples
    matrix = rng.normal(size=(5, 24))
    for sizes in [(24,), (4, 6), (2, 3, 4)]:
        np.testing.assert_allclose(examples.from_lifting(matrix, sizes).lifting().toarray(), matrix)
    h = rng.normal(size=24)
    np.testing.assert_allclose(examples.compressed_sensing(matrix).product([h])[:, 0], matrix @ h)
    u, v = rng.normal(size=(4, 2)), rng.normal(size=(2, 3))
    np.testing.assert_allclose(examples.low_rank(4, 3, 2).product([u.ravel(), v.ravel()]), u @ v)
    left, right = rng.normal(size=(2, 7, 3))
    expected = np.fft.irfft(np.fft.rfft(left @ v[0]) * np.fft.rfft(right @ v[1]), 7)
    np.testing.assert_allclose(examples.blind_deconvolution(left, right).product(v)[:, 0], expected)


def test_the_butterfly_contains_the_hadamard_transform():
    h = [[w for i in range(8) for w in (1, -1 if i & bit else 1)] for bit in (4, 2, 1)]
    two = [[1, 1], [1, -1]]
    np.testing.assert_array_equal(
        dr.examples.butterfly(8).product(h), np.kron(two, np.kron(two, two))
    )


def test_a_relu_network_is_linear_on_its_activation_pattern():
    rng = np.random.default_rng(2)
    a, b, c = rng.normal(size=(2, 5)), rng.normal(size=(5, 6)), rng.normal(size=(6, 3))
    x = rng.normal(size=3)
    net, h = dr.examples.relu_pattern([a, b, c], x)
    for point in (x, x + 1e-6):
        expected = a @ np.maximum(b @ np.maximum(c @ point, 0), 0)
        np.testing.assert_allclose(net.product(h) @ point, expected)
    assert not np.allclose(net.product(h), a @ b @ c)

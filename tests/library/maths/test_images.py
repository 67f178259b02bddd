"""Networks on images, against PyWavelets and against matrices made by rolling images."""

import itertools
import json

import numpy as np
import pytest
import pywt

import deeprecover_nb as dr
from deeprecover_nb import symbolic
from deeprecover_nb.widgets import Playground

from . import oracle

SQUARE = [(0, 0), (0, 1), (1, 0), (1, 1)]


def grid(size, step=1):
    return list(itertools.product(range(0, size * step, step), repeat=2))


def random_graph(rng):
    """A graph of the 1-D oracle, with pairs for taps."""
    shape, edges = tuple(rng.integers(1, 6, 2).tolist()), []
    for source, target, taps in oracle.random_graph(rng).edges:
        pairs = {tuple(rng.integers(-3, 6, 2).tolist()) for _ in taps}
        edges.append((source, target, pairs))
    return dr.ConvNetwork(shape, edges)


def by_rolling(net, h):
    size, kernels = np.prod(net.n), net.kernels(h)
    basis = np.eye(size).reshape(size, *net.n)

    def to_root(node):
        if node == net.root:
            return np.eye(size)
        return sum(
            weight * to_root(edge.target) @ np.roll(basis, tap, (1, 2)).reshape(size, size).T
            for edge, kernel in zip(net.edges, kernels, strict=True)
            if edge.source == node
            for tap, weight in zip(edge.taps, kernel, strict=True)
        )

    return np.hstack([to_root(leaf) for leaf in net.leaves])


@pytest.mark.parametrize("wavelet", ["haar", "db2", "bior1.3"])
@pytest.mark.parametrize(("rows", "columns", "depth"), [(64, 64, 3), (128, 24, 2), (8, 32, 3)])
def test_the_tree_is_iswt2_on_a_photograph(wavelet, rows, columns, depth):
    photograph = pywt.data.camera()[100 : 100 + rows, 200 : 200 + columns].astype(float)
    net, h = dr.wavelet_tree((rows, columns), depth, wavelet)
    top, *levels = pywt.swt2(photograph, wavelet, depth, trim_approx=True)
    assert np.allclose(net.apply(h, np.concatenate([[top], *levels])), photograph)
    levels = np.random.default_rng(0).normal(size=np.shape(levels))  # no image has these
    expected = pywt.iswt2([top, *map(tuple, levels)], wavelet)
    assert np.allclose(net.apply(h, np.concatenate([[top], *levels])), expected)


@pytest.mark.parametrize("seed", oracle.sweep(range(60), 20))
def test_everything_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    net = random_graph(rng)
    h, family = oracle.random_weights(rng, net), oracle.random_family(rng, net, density=0.7)
    x, responses = by_rolling(net, h), net.impulse_responses(h)
    u = rng.normal(size=(len(net.leaves), *net.n))
    assert np.allclose(net.product(h), x)
    assert np.allclose(net.as_structured().product(h), x)
    assert np.allclose(net.lifting() @ dr.segre(h).ravel(), x.ravel())
    assert np.allclose(net.apply(h, u), (x @ u.ravel()).reshape(net.n))
    assert np.allclose(responses, x[:, :: len(x)].T.reshape(u.shape))
    compact = net.compact_lifting()
    assert np.allclose(compact.matrix @ compact.entries(h), responses.ravel())
    dense = net.as_structured().jacobian(h, net.layout.full()).reshape(len(x), -1, sum(net.sizes))
    ours = net.jacobian(h, net.layout.full()).reshape(len(net.leaves), len(x), -1)
    assert np.allclose(ours, dense[:, :: len(x)].transpose(1, 0, 2))

    passed, gamma, per_path, sigma = oracle.dense_answers(net, family)
    assert dr.overlap_test(net, family).passed == passed
    assert dr.lower_rip(net, family) == pytest.approx(sigma)
    for flag, expected in [(False, gamma), (True, per_path)]:
        verdict = dr.check_nsp(net, family, per_path=flag)
        assert verdict.gamma[1] == pytest.approx(expected)
        if verdict.status == "fails":
            oracle.assert_witness(net, family, verdict)
    for repair in dr.report(net, family).repairs:
        if np.prod(repair.net.shape) < 10**4:
            supports = repair.family or [[range(size) for size in repair.net.sizes]]
            assert oracle.dense_answers(repair.net, supports)[2] == pytest.approx(repair.gamma)


def test_flattened_rows_are_another_network():
    image = dr.conv_chain((4, 4), [[(0, 0), (0, 2)], [(0, 0), (0, 2)], [(0, 0)]])
    flat = dr.conv_chain(16, [[0, 2], [0, 2], [0]])
    assert dr.slot_counts(image)[0, 0, 0] == 2
    assert dr.slot_counts(flat)[0, 0] == 1


def test_taps_and_slots_are_pairs():
    net = dr.conv_chain([4, 6], [np.array([[0, 0], [-1, 2]]), {(0, 0), (3, 2)}])
    assert (net.n, net.locate(0, [-1, 2]), net.tap_at(0, 1)) == ((4, 6), (0, 1), (0, (-1, 2)))
    assert net.taps(net.support({1: [(3, 2)]})) == (((0, 0), (-1, 2)), ((3, 2),))
    test = dr.overlap_test(net)
    assert (test.collision.shift, test.entry) == ((3, 2), (20, 0))
    assert "land on shift (3, 2) (mod 4×6)" in test.reason


def test_sympy_gives_the_same_product():
    net, h = dr.conv_chain((2, 3), [[(0, 1), (1, 0)], [(0, 0), (1, 2)]]), [[2, 1], [1, 3]]
    assert np.array_equal(np.array(symbolic.product(net, h), float), by_rolling(net, h))


@pytest.mark.parametrize("kind", ["x", "responses", "pairs"])
@pytest.mark.parametrize("shape", [(6, 8), (52, 4)])
def test_recovery_and_bars_from_every_kind_of_data(kind, shape):
    rng, net = np.random.default_rng(1), dr.haar_tree(shape, 2)
    h, u = oracle.random_weights(rng, net), rng.normal(size=(9, 7, *shape))
    x = by_rolling(net, h)
    clean = {"x": x, "responses": net.impulse_responses(h)}.get(kind)
    clean = (u.reshape(9, -1) @ x.T).reshape(9, *shape) if clean is None else clean
    data = clean + oracle.noise(rng, clean.shape, delta := 0.01 * np.linalg.norm(clean))
    given = {"inputs": u, "outputs": data} if kind == "pairs" else {kind: data}
    fit = dr.recover(net, **given)
    assert fit.fits
    assert fit.residual <= delta
    assert dr.certify(net, h, **given).residual == pytest.approx(delta)
    assert net.distance(fit.h, h) <= fit.error_bound(delta) < np.inf
    for ours, true, bar in zip(net.kernels(fit.h), net.kernels(h), fit.angles(delta), strict=True):
        assert abs(ours @ true) / np.linalg.norm(ours) / np.linalg.norm(true) >= np.cos(bar)
        assert bar < 0.2
    assert "every layer is determined" in fit._repr_html_()


def test_a_tall_kernel_takes_the_full_transform():
    net = dr.conv_chain((64, 3), [[(row, 0) for row in range(8)], [(8 * r, 1) for r in range(7)]])
    rng = np.random.default_rng(0)
    h, u = oracle.random_weights(rng, net), rng.normal(size=(64, 3))
    y = (by_rolling(net, h) @ u.ravel()).reshape(64, 3)
    assert net.distance(dr.recover(net, inputs=u, outputs=y).h, h) < 1e-10


def test_mishaps_are_named():
    net, h = dr.conv_chain((8, 6), [SQUARE, grid(2, 2)]), [[1, 2, 3, 5], [2, -1, 1, 3]]
    moved = np.roll(net.impulse_responses(h), (2, -1), (1, 2))
    assert "shifted by (2, -1) pixels" in dr.recover(net, responses=moved).reason
    assert "transposed" in dr.recover(net, net.product(h).T).reason
    row, column = np.divmod(np.arange(48), 6)
    padded = net.product(h) * (row[:, None] >= row) * (column[:, None] >= column)
    fit = dr.recover(net, padded)
    assert "rows of X that depend on input from beyond the borders were left out" in fit.reason
    assert net.distance(fit.h, h) < 1e-10


def test_repairs_speak_of_both_axes():
    result = dr.report(dr.conv_chain((32, 16), [grid(3, d) for d in (1, 2, 4)]))
    words = "from (1, 2, 4) to (1, 3, 9), and enlarge the image to 32×27."
    assert result.repairs[0].description.endswith(words)
    assert "images of size 32×16" in result._repr_html_()
    assert "from 3×8 to 4×8" in dr.report(dr.haar_tree((3, 8), 2)).repairs[0].description


def test_only_images_take_the_new_file_version(tmp_path):
    path = tmp_path / "case.json"
    dr.save_network(path, dr.haar_tree(8, 2))
    assert json.loads(path.read_text())["version"] == 1
    net, h = dr.wavelet_tree((8, 12), 2, "db2")
    dr.save_network(path, net, dr.sparse_supports(net, 3), h)
    document, saved = json.loads(path.read_text()), dr.load_network(path)
    assert (document["version"], saved.net.n, saved.net.edges) == (2, net.n, net.edges)
    assert np.array_equal(saved.net.product(saved.h), net.product(h))
    with pytest.raises(ValueError, match="only 1-D signals"):
        Playground(path=path)
    path.write_text(json.dumps(document | {"version": 1}))
    with pytest.raises(ValueError, match='needs "version": 2'):
        dr.load_network(path)


NET = dr.conv_chain((4, 6), [SQUARE])


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: dr.conv_chain((4, 4), [[0, 1]]), "Edge 0 .* a pair"),
        (lambda: dr.conv_chain(4, [SQUARE]), r"n=\(H, W\)"),
        (lambda: dr.conv_chain((4, 4, 3), [SQUARE]), "height, width"),
        (lambda: dr.conv_chain((4, 0), [SQUARE]), "at least 1"),
        (lambda: dr.conv_chain((4, 4), [[(0, 0.5)]]), "fractional"),
        (lambda: dr.conv_chain((4, 4), [[(0, 1), [0, 1]]]), "twice"),
        (lambda: dr.conv_chain((2**21, 2**21), [SQUARE]), "Too large"),
        (lambda: dr.haar_tree((8, 8), 9, packet=True), "Too large"),
        (lambda: dr.conv_chain((512, 512), [SQUARE]).product([[1] * 4]), "impulse_responses"),
        (lambda: NET.apply([[1] * 4], np.ones((6, 4))), "shape"),
        (lambda: dr.recover(NET, responses=np.ones((6, 4))), "swapped"),
        (lambda: dr.recover(NET, inputs=np.ones((2, 6, 4)), outputs=np.ones((2, 4, 6))), "swapped"),
    ],
)
def test_refusals(call, says):
    with pytest.raises((TypeError, ValueError), match=says):
        call()

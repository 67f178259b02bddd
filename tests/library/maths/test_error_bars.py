"""`angles`, `certify` and the notebook view."""

import math
import re

import numpy as np
import pytest

import deeprecover_nb as dr

from .oracle import noise, random_family, random_graph, random_weights
from .test_pairs import HAAR, SPREAD, experiment, heartbeats, slow, smooth, white


def true_angles(net, h, g):
    kernels = net.kernels if isinstance(net, dr.ConvNetwork) else list
    angles = []
    for a, b in zip(kernels(h), kernels(g), strict=True):
        if not (a.any() and b.any()):
            angles.append(math.pi / 2)
            continue
        along = a @ b / (b @ b) * b
        angles.append(math.atan2(np.linalg.norm(a - along), np.linalg.norm(along)))
    return np.array(angles)


def measured(rng, net, h, kind, level):
    if callable(kind):
        u, y, delta = experiment(rng, net, h, 6, level, kind)
        return {"inputs": u, "outputs": y}, delta
    clean = net.product(h) if kind == "x" else net.impulse_responses(h)
    delta = level * np.linalg.norm(clean)
    return {kind: clean + noise(rng, clean.shape, delta)}, delta


@pytest.mark.parametrize("kind", ["x", "responses", white, smooth, heartbeats])
@pytest.mark.parametrize("trials", [15, slow(120)])
def test_the_bars_cover_the_truth_for_any_estimate(kind, trials):
    rng, proven = np.random.default_rng(0), 0
    for _ in range(trials):
        net = random_graph(rng, n=23, most_taps=3)
        family = random_family(rng, net, 2, 0.85)
        h = random_weights(rng, net, family[0])
        data, delta = measured(rng, net, h, kind, 10 ** rng.uniform(-9, -1))
        spoiled = [w * (1 + 10 ** rng.uniform(-6, -1) * rng.normal(size=len(w))) for w in h]
        fits = [dr.certify(net, spoiled, family=family, **data)]
        if dr.check_nsp(net, family, per_path=True).status == "holds":
            fits.append(dr.recover(net, family=family, **data))
        for fit in fits:
            bars = fit.angles(delta)
            assert (true_angles(net, h, fit.h) <= bars).all()
            proven += (bars < 0.5).sum()
    assert proven > trials / 1.2


@pytest.mark.parametrize("kind", ["x", white])
def test_the_bars_of_a_general_network_cover_the_truth(kind):
    rng = np.random.default_rng(1)
    for rows in (13, 16, 25):
        net = dr.examples.from_lifting(rng.normal(size=(rows, 16)), (4, 4))
        h = random_weights(rng, net)
        data, delta = measured(rng, net, h, kind, 1e-4)
        fit = dr.recover(net, **data)
        assert (true_angles(net, h, fit.h) <= fit.angles(delta)).all()
        assert fit.angles(delta).max() < 0.5
    butterfly = dr.examples.butterfly(4)
    assert dr.recover(butterfly, np.ones((4, 4))).angles(0).tolist() == [math.pi / 2] * 2


@pytest.mark.parametrize("measure", ["x", "responses"])
@pytest.mark.parametrize("edge", [0, 1, 3, 5])
def test_the_extreme_case_attains_its_bar(measure, edge):
    estimate, angle = random_weights(np.random.default_rng(2), HAAR), 0.3
    kernels = list(HAAR.kernels(estimate))
    turn = [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
    kernels[edge] = math.cos(angle) * (turn @ kernels[edge])  # projected on a line at that angle
    product = HAAR.product if measure == "x" else HAAR.impulse_responses
    delta = np.linalg.norm(product(HAAR.parameters(kernels)) - product(estimate))
    fit = dr.certify(HAAR, estimate, **{measure: product(estimate)})
    assert fit.angles(delta)[edge] == pytest.approx(angle, rel=1e-9)


@pytest.mark.parametrize(("trials", "least", "most"), [(100, 90, 99), slow(400, 368, 392)])
def test_past_the_size_of_intervals_the_angles_are_the_bound_for_white_noise(
    monkeypatch, trials, least, most
):
    """With the truth as the estimate, that bound is (allowed + actual hidden noise) / W."""
    monkeypatch.setattr("deeprecover_nb.stability.minima.MAX_ENTRIES", 1)
    rng, h = np.random.default_rng(3), [np.array([2.0, 1.0]), np.array([1.0, 3.0])]
    clean, enough = SPREAD.impulse_responses(h), 0
    for _ in range(trials):
        e = 0.05 * rng.normal(size=8)
        fit = dr.certify(SPREAD, h, responses=clean + e)
        enough += math.sin(fit.angles(confidence=0.95)[0]) * 50**0.5 >= 2 * np.linalg.norm(e[:4])
    assert least <= enough <= most
    with pytest.raises(ValueError, match=r"Too large.*subtree"):
        fit.intervals(lambda g: g[0][1] / g[0][0])


def test_a_typical_error_uses_a_good_part_of_its_bar():
    rng, (net, h), shares = np.random.default_rng(4), dr.wavelet_tree(16, 3), []
    for _ in range(40):
        data, delta = measured(rng, net, h, "x", 0.02)
        fit = dr.recover(net, **data)
        sines = np.sin(true_angles(net, h, fit.h)) / np.sin(fit.angles(delta))
        shares.append([sines.max(), net.distance(h, fit.h) / fit.error_bound(delta)])
    bars, bound = np.median(shares, axis=0)
    assert bars >= 0.15
    assert bound < 0.01


@pytest.mark.parametrize("kind", ["x", "responses", white])
def test_certify_agrees_with_recover_and_proves_without_fitting(kind, monkeypatch):
    rng = np.random.default_rng(5)
    data, delta = measured(rng, HAAR, random_weights(rng, HAAR), kind, 0.01)
    fit = dr.recover(HAAR, **data)
    monkeypatch.delattr("deeprecover_nb.recovery.sweeps.fit")
    rescaled = [fit.h[0] * -1e100, fit.h[1] * 1e-130, fit.h[2] * -1e30]
    again = dr.certify(HAAR, rescaled, **data)
    np.testing.assert_array_equal(again.h[0], rescaled[0])
    np.testing.assert_allclose(again.angles(delta), fit.angles(delta), rtol=1e-6)
    assert again.support == fit.support
    assert again.residual == pytest.approx(fit.residual)
    assert again.error_bound(delta) == pytest.approx(fit.error_bound(delta))
    monkeypatch.undo()
    assert again.fits
    assert "more training" in dr.certify(HAAR, random_weights(rng, HAAR), **data).reason


@pytest.mark.parametrize(
    "data", [{"responses": np.zeros(8)}, {"inputs": np.eye(8)[0], "outputs": np.zeros(8)}]
)
def test_a_tiny_residual_does_not_underflow(data):
    fit = dr.certify(SPREAD, [[3e-100, 4e-100], [1e-100, 0]], **data)
    assert fit.residual / 5e-200 == pytest.approx(1)
    assert fit.tensor_bound(0) >= 5e-200


FIT = dr.recover(SPREAD, responses=[2, 1, 6, 3, 0.3, 0, 0.4, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FIT.angles(0.49), r"refute δ = 0.49: a part of norm 0.5 "),
        (lambda: FIT.angles(), "either"),
        (lambda: FIT.angles(1, confidence=0.9), "either"),
        (lambda: FIT.angles(-1), "negative"),
        (lambda: FIT.angles(confidence=95), "such as 0.95"),
        (lambda: dr.certify(SPREAD, FIT.h, np.eye(8), [([0], [0, 1])]), "no support"),
        (lambda: dr.certify(SPREAD, FIT.h[:1], np.eye(8)), "1 layers"),
        (lambda: dr.certify(SPREAD, [[1e200, 1], [1, 1]], np.eye(8)), "units"),
    ],
)
def test_refusals(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_noise_that_can_be_seen_does_not_count():
    assert FIT.angles(0.5).max() < 1e-6
    np.testing.assert_allclose(np.sin(FIT.angles(1.3)), 1.2 / math.sqrt(50))


def test_without_spare_data_only_delta_gives_a_bar():
    fit = dr.recover(dr.conv_chain(4, [[0, 1], [0, 2]]), responses=[2, 1, 6, 3])
    assert fit.angles(confidence=0.95).tolist() == [math.pi / 2] * 2
    assert fit.intervals(lambda h: h[0][1] / h[0][0]) == [(-math.inf, math.inf)]
    assert fit.reason.startswith("Nothing could be tested")
    assert ".angles(δ) gives proven" in fit.reason


def test_the_view_gives_each_kernel_its_verdict_and_keeps_names_as_text():
    net = dr.ConvNetwork(8, [(name, "r", [0, 1]) for name in ("loud", "soft", "<b>$mute$")])
    h = [[3, 4, 0.03, 0.04, 1e-4, 0]]
    e = noise(np.random.default_rng(6), (3, 8), 0.02)
    view = dr.certify(net, h, responses=net.impulse_responses(h) + e)._repr_html_()
    assert "<b>" not in view
    rows = [re.findall("<td.*?>(.*?)</td>", row) for row in re.findall("<tr>(.*?)</tr>", view)]
    assert [(row[0], row[3]) for row in rows[1:4]] == [
        ("loud → r", "determined"),
        ("soft → r", "determined"),
        ("&lt;b&gt;$mute$ → r", "not determined"),
    ]


def test_the_view_of_a_large_network_stays_small():
    rng, net = np.random.default_rng(7), dr.haar_tree(128, 6, packet=True)
    data, _ = measured(rng, net, random_weights(rng, net), "responses", 0.01)
    view = dr.recover(net, **data)._repr_html_()
    assert "Not shown: 114 kernels" in view
    assert len(view) < 20_000

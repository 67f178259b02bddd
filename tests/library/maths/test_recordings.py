"""Recordings as they come, made by SciPy's filters, and the test of their fit."""

import math
import tracemalloc

import numpy as np
import pytest
from scipy import ndimage
from scipy.linalg import convolution_matrix
from scipy.signal import lfilter, max_len_seq

import deeprecover_nb as dr
from benchmarks.experiments import RED, WRONG, cascade, delayed, heartbeat, white

from .test_pairs import slow

TAPS, H = [[-1, 0, 1], [-3, 0, 3]], [[1, 2, -1], [2, -1, 1.5]]
NET = dr.conv_chain(64, TAPS)
DIGITS, WEIGHTS = [[0, 1, 2], [0, 3, 6], [0, 9, 18]], [[1, 2, -1], [2, -1, 1], [1, 1, 3]]


def padded(u, mode):
    """Each layer pads its own input."""
    for taps, kernel in zip(TAPS, H, strict=True):
        u = ndimage.convolve1d(u, np.bincount(np.subtract(taps, taps[0]), kernel), mode=mode)
    return u


@pytest.mark.parametrize("mode", ["wrap", "constant", "reflect", "nearest", "mirror"])
@pytest.mark.parametrize("shape", [(64,), (5, 64), (3, 40), (1000, 1), (4099,), (200, 9)])
@pytest.mark.parametrize("offset", [0, 7])
def test_exact_data_give_the_exact_weights_however_they_were_padded(mode, shape, offset):
    u = np.random.default_rng(0).normal(size=shape) + 0.5
    y = padded(u.squeeze(), mode).reshape(shape) + offset
    fit = dr.recover(NET, inputs=u, outputs=y)
    assert NET.distance(fit.h, H) <= fit.error_bound(0) < 1e-9
    assert fit.fits
    assert ("were left out" in fit.reason) == (mode != "wrap")
    assert ("offset" in fit.reason) == bool(offset)


@pytest.mark.parametrize("mode", ["wrap", "constant", "reflect"])
def test_images_of_any_size(mode):
    rng, grid = np.random.default_rng(1), [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1)]
    net, h = dr.conv_chain((16, 16), [grid, np.multiply(grid, 3)]), rng.normal(size=(2, 9))
    u, wide = rng.normal(size=(23, 30)), np.kron(h[1].reshape(3, 3), np.eye(3)[:, :1] * [1, 0, 0])
    y = ndimage.convolve(
        ndimage.convolve(u, wide[:7, :7], mode=mode), h[0].reshape(3, 3), mode=mode
    )
    fit = dr.recover(net, inputs=u, outputs=y - 2)
    assert net.distance(fit.h, h) < 1e-9
    assert ("left out: 360 of 690" in fit.reason) == (mode != "wrap")


def test_the_proven_bounds_use_the_rows_that_were_kept_with_the_offset_projected_out():
    rng = np.random.default_rng(2)
    u, e = rng.normal(size=(2, 500))
    y, delta = lfilter([2, 1, 6, 3], 1, u + 1) + 0.01 * e + 5, 0.01 * np.linalg.norm(e)
    net = dr.conv_chain(8, [[0, 1], [0, 2]])
    fit, b = dr.recover(net, inputs=u + 1, outputs=y), convolution_matrix(u, 4, "valid")
    b -= b.mean(axis=0)
    left = y[3:] - y[3:].mean() - b @ net.impulse_responses(fit.h)[0, :4]
    assert fit.residual == pytest.approx(np.linalg.norm(left))
    sigma = np.linalg.svd(b, compute_uv=False)[-1]
    assert fit.tensor_bound(delta) == pytest.approx((delta + fit.residual) / sigma)


@pytest.mark.parametrize(("trials", "lost"), [(25, 1), slow(100, 2)])
def test_circular_data_seldom_lose_a_sample(trials, lost):
    rng, whole = np.random.default_rng(3), 0
    for level in [0.01, 1, 10] * trials:
        u = rng.normal(size=(4, 64))
        y = padded(u, "wrap") + level * rng.normal(size=u.shape)
        whole += dr.certify(NET, H, inputs=u, outputs=y).residual == pytest.approx(
            np.linalg.norm(y - padded(u, "wrap"))
        )
    assert whole >= 3 * trials - lost


def test_a_length_that_is_slow_to_transform_changes_nothing():
    rng, net = np.random.default_rng(4), dr.conv_chain(4099, TAPS)
    u = rng.normal(size=(2, 4099))
    e = rng.normal(size=u.shape)
    fit = dr.certify(net, H, inputs=u, outputs=padded(u, "wrap") + e)
    assert fit.residual == pytest.approx(np.linalg.norm(e))
    assert fit.fits


def test_recordings_in_columns_are_refused():
    with pytest.raises(ValueError, match="swapped"):
        dr.recover(NET, inputs=np.ones((64, 20)), outputs=np.ones((64, 20)))


@pytest.mark.parametrize("level", [0, 1e-7, 1e-3, 1, 30])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_right_model_fits_at_any_noise_and_precision(level, kind):
    net, truth, data, _ = cascade(np.random.default_rng(5), level=level, shape=(20_000,))
    rounded = {name: array.astype(kind) for name, array in data.items()}
    assert dr.recover(net, **rounded).fits
    assert dr.certify(net, [w.astype(kind) for w in truth], **rounded).fits


def test_exact_responses_in_float32_fit():
    net = dr.conv_chain(64, DIGITS)
    responses = net.impulse_responses(np.random.default_rng(0).normal(size=(3, 3)))
    assert dr.recover(net, responses=responses.astype(np.float32)).fits


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("1 sample late", "The output looks 1 sample late."),
        ("40 samples late", "The output looks 40 samples late."),
        ("30% echo", "an echo at delay 30 that the network cannot make, 0.3"),
        ("5% echo at", "an echo at delay 9 that the network cannot make"),
        ("10 × 64", "an echo at delay 4 that the network cannot make"),
        ("noise on an AR", "The network does not fit the data."),
    ],
)
def test_a_wrong_model_gets_a_cause_and_no_interval(name, says):
    (make,) = (make for title, make in WRONG.items() if name in title)
    net, truth, data, _ = make(np.random.default_rng(6))
    for fit in dr.recover(net, **data), dr.certify(net, truth, **data):
        assert (fit.fits, fit.solutions) == (False, ())
        assert says in fit.reason
        assert (fit.angles(confidence=0.95) == math.pi / 2).all()
        with pytest.raises(ValueError, match=says):
            fit.intervals(lambda h: h[0][1] / h[0][0])
        assert "could turn by" in str(fit)
        assert "±" not in str(fit)


def test_a_refuted_delta_names_the_lack_of_fit_and_its_size():
    rng = np.random.default_rng(7)
    late = cascade(rng, DIGITS, WEIGHTS, shape=(48_000,), spoil=lambda u, y: delayed(y, 1))
    fit = dr.recover(late.net, **late.data)
    with pytest.raises(ValueError, match="1 sample late") as refusal:
        fit.angles(0.1 * np.linalg.norm(late.data["outputs"]))
    assert "confidence" not in str(refusal.value)
    lack = math.sqrt(fit.relative_residual**2 - 0.1**2 / 1.01)
    assert f"misses by a further {lack:.0%}" in fit.reason


def test_a_response_that_real_layers_cannot_make_is_rejected():
    u, e = np.random.default_rng(8).normal(size=(2, 500))
    fit = dr.recover(
        dr.conv_chain(500, [[0, 1]] * 2), inputs=u, outputs=lfilter([1, 0, 1], 1, u) + 0.1 * e
    )
    assert "lies on the network's delays, but no weights" in fit.reason


def test_certify_tells_poor_weights_from_a_wrong_model():
    net, truth, data, _ = cascade(np.random.default_rng(9), inputs=RED, noise=RED)
    assert dr.certify(net, truth, **data).fits
    assert dr.certify(net, dr.recover(net, **data).h, **data).fits  # plain least squares
    poor = dr.certify(net, [truth[0], [1, 0], truth[2]], **data)
    assert not poor.fits
    assert "more training" in poor.reason
    ((low, high),) = poor.intervals(lambda h: h[1][1] / h[1][0])
    assert low < -0.6 < high < low + 0.05
    assert 0 < poor.angles(confidence=0.95)[1] - math.atan(0.6) < 0.03


def test_many_pairs_are_reduced_in_blocks():
    net, _, data, _ = cascade(np.random.default_rng(10), shape=(500, 8192))
    tracemalloc.start()
    assert dr.recover(net, **data).fits
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * data["inputs"].nbytes


@pytest.mark.parametrize("kind", ["x", "pairs"])
def test_data_that_are_not_circular_and_have_no_interior_are_rejected(kind):
    net, u = (
        dr.conv_chain(8, [[0, 1, 2], [0, 3, 6]]),
        np.random.default_rng(11).normal(size=(50, 8)),
    )
    x = convolution_matrix(np.kron(H[1], H[0]), 8)[:8]
    data = {"x": x} if kind == "x" else {"inputs": u, "outputs": u @ x.T}
    fit = dr.recover(net, **data)
    assert not fit.fits
    assert "longer than the network's reach" in fit.reason


def test_certify_keeps_given_weights_that_its_own_search_misses(monkeypatch):
    net, h = dr.conv_chain(32, [range(5)] * 2), [[1, 0, 0, 2, 0], [0, 3, 0, 0, 1]]
    noisy = net.impulse_responses(h) + 0.01 * np.random.default_rng(12).normal(size=32)
    monkeypatch.setattr("deeprecover_nb.recovery.descent.fit", lambda *_: np.tile(np.eye(5)[0], 2))
    assert dr.certify(net, h, family=dr.sparse_supports(net, 2), responses=noisy).fits


@pytest.mark.parametrize(("taps", "tested"), [slow(3000, True), (4000, False)])
def test_weights_that_are_too_many_to_fit_can_still_be_certified(taps, tested):
    rng, net = np.random.default_rng(13), dr.conv_chain(8192, [range(taps)] * 2)
    h = rng.normal(size=(2, taps))
    fit = dr.certify(net, h, responses=np.pad(np.convolve(*h), (0, 8193 - 2 * taps)))
    assert fit.fits
    assert "Too large" in str(fit)
    assert ("Nothing could be tested" in fit.reason) != tested


@pytest.mark.parametrize(
    ("delay", "settings"),
    [
        (1, {"taps": DIGITS, "weights": [[1, 0.5, 0.05], [1, -0.6, 0.1], [1, 0.4, 0.02]]}),
        (5, {"inputs": heartbeat, "level": 0.003}),
        (50, {"inputs": heartbeat, "level": 0.003}),
        (1500, {"inputs": white, "shape": (4000,)}),
    ],
)
def test_a_latency_is_named_exactly_though_the_last_weight_is_faint(delay, settings):
    late = cascade(np.random.default_rng(14), spoil=lambda u, y: delayed(y, delay), **settings)
    assert f"The output looks {delay:,} sample" in dr.recover(late.net, **late.data).reason


@pytest.mark.parametrize("seed", range(4))
def test_rounding_does_not_choose_between_a_latency_and_a_reversal(seed):
    """The mirror image of this response is that of another network, and fits as exactly."""
    net, rng = dr.conv_chain(32, [[0, 1, 2], [0, 2], [0, 4]]), np.random.default_rng(seed)
    responses = np.roll(net.impulse_responses([rng.normal(size=size) for size in net.sizes]), 5)
    assert "5 samples late" in dr.recover(net, responses=responses).reason


def test_a_latency_and_a_faint_echo_are_named_in_a_long_response():
    rng, net = np.random.default_rng(17), dr.conv_chain(2**13, [[0, 2**k] for k in range(12)])
    response = net.impulse_responses(rng.uniform(0.9, 1.1, (12, 2)))
    assert "3 samples late" in dr.recover(net, responses=np.roll(response, 3)).reason
    echo = 0.1 * np.eye(1, 2**13, 5000)
    assert "echo at delay -3192" in dr.recover(net, responses=response + echo).reason


def test_a_short_recording_from_rest_loses_its_border():
    """With few values a slot, the free fit hides the border's residual."""
    rng = np.random.default_rng(16)
    for _ in range(5):
        net, truth, data, _ = cascade(rng, weights=None, level=0, shape=(24,))
        assert dr.certify(net, truth, **data).relative_residual < 1e-12


@pytest.mark.parametrize("kind", ["maximal length", "periodic", "white"])
def test_rounded_outputs_fit_although_their_error_may_follow_the_input(kind):
    rng, net = np.random.default_rng(15), dr.conv_chain(64, [[0, 1], [0, 2]])
    for _ in range(5):
        u = (
            rng.uniform(500, 900)
            * {
                "maximal length": 2.0 * max_len_seq(12)[0] - 1,
                "periodic": np.tile(rng.normal(size=50), 80),
                "white": rng.normal(size=4000),
            }[kind]
        )
        y = np.round(lfilter([2, 1, 6, 3], 1, u)).astype(np.int16)
        ((low, high),) = dr.recover(net, inputs=u, outputs=y).intervals(
            lambda h: h[0][1] / h[0][0], 0.999
        )
        assert low < 0.5 < high < low + 0.002

"""The report's verdict on each layer, and its warning of a near-twin."""

import re

import numpy as np
import pytest

import deeprecover_nb as dr

RNG = np.random.default_rng(0)
MIXED = dr.conv_stack(64, [RNG.normal(size=(2, 1, 3)), RNG.normal(size=(1, 2, 3))], [1, 3])
SQUARE = [(0, 0), (0, 1), (1, 0), (1, 1)]


def chain(dilations, h, n=64):
    return dr.conv_chain(n, [[0, d, 2 * d] for d in dilations]), h


def words(net, h):
    return " ".join(str(dr.report(net, h=h)).split())


SHARED = chain((1, 1, 9), [[1, 3, 2], [1, -7, 12], [1, 0.4, 0.2]])


@pytest.mark.parametrize(
    ("case", "verdicts"),
    [
        (SHARED, ("one of 6", "one of 6", "determined")),
        (chain((1, 2, 4), [[1, 2, -1], [2, -1, 1], [1, 1, 3]]), ("determined",) * 3),
        (chain((1, 3), [[1, 2, -1], [2, -1, 1]]), ("determined",) * 2),
        (chain((1, 2, 40), [[1, 2, -1], [2, -1, 1], [1, 1, 3]], 79), ("undecided",) * 3),
        (MIXED, ("not determined",) * 2),
        (
            (dr.conv_chain((8, 8), [SQUARE] * 2), [[1, 2, 3, 5], [2, -1, 1, 3]]),
            ("one of at least 2",) * 2,
        ),
    ],
)
def test_each_layer_has_a_verdict(case, verdicts):
    assert dr.report(case[0], h=case[1]).verdicts == verdicts
    assert dr.report(case[0]).verdicts is None


def test_the_advice_names_what_may_be_interpreted():
    assert "Do not interpret layer 0 and layer 1" in words(*SHARED)
    assert "You may interpret layer 2" in words(*SHARED)
    assert "weights[0] and weights[1] (in each, only the span of its kernels is)" in words(*MIXED)


def test_a_tree_with_an_extremely_faint_product_gets_its_report():
    edges = [("a", "r", [0, 1]), ("b", "r", [0]), ("f", "a", [0, 1]), ("g", "b", [0])]
    net = dr.ConvNetwork(8, edges)
    h = net.parameters([[2e100, 1e100], [1e-100], [1e-100, 3e-100], [1e100]])
    result = dr.report(net, h=h)
    assert (result.twins.count, result.verdicts) == (2, ("undecided",) * 2)


@pytest.mark.parametrize("fits", [2, pytest.param(10, marks=pytest.mark.slow)])
def test_a_near_twin_is_given_with_the_noise_at_which_it_matters(fits):
    net, h = chain((1, 2), [[-4, 0.001, 1], [9, -10, 1]])
    text = words(net, h)
    assert "You may interpret" not in text
    level = float(re.search(r"well below ([\d.]+)%", text)[1]) / 100
    rng, clean, wrong = np.random.default_rng(0), net.impulse_responses(h), {0.5: 0, 50: 0}
    for factor in [*wrong] * fits:
        e = np.pad(rng.normal(size=7), (0, 57))
        noisy = clean + factor * level * np.linalg.norm(clean) * e / np.linalg.norm(e)
        wrong[factor] += net.distance(dr.recover(net, responses=noisy).h, h) > 0.5
    assert wrong[0.5] == 0 < wrong[50]

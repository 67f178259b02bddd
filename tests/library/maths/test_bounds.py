import math

import numpy as np
import pytest

import deeprecover_nb as dr
from deeprecover_nb import bounds

from .oracle import noise, random_weights, sweep

SPREAD, CROWDED = dr.conv_chain(4, [[0, 1], [0, 2]]), dr.conv_chain(4, [[0, 1], [0, 1]])


@pytest.mark.parametrize("trials", sweep([60, 300]))
def test_theorems_1_and_2_on_random_pairs(trials):
    rng, met = np.random.default_rng(0), []
    for _ in range(trials):
        h = [rng.normal(size=size) for size in rng.integers(1, 4, size=rng.integers(1, 5))]
        g = [layer + rng.normal(size=len(layer)) * 10 ** rng.uniform(-3, 1) for layer in h]
        p, q = rng.choice([1, 2, 3, math.inf], 2)
        difference = (dr.segre(h) - dr.segre(g)).ravel()
        m = max(np.abs(dr.segre(h)).max(), np.abs(dr.segre(g)).max())
        paper, course = (bounds.theorem1(h, g, p, q, form=form) for form in ("paper", "course"))
        expected = (
            sum(map(len, h)) ** (1 / p) * m ** (1 / len(h) - 1) * np.linalg.norm(difference, q)
        )
        assert (paper.value, course.value) == pytest.approx((7 * expected, 2 * expected))
        assert paper.applies == (np.abs(difference).max() <= m / 2)
        assert course.applies
        assert dr.class_distance(h, g, p) <= course.value
        assert np.linalg.norm(difference, q) <= bounds.theorem2(h, g, q).value * (1 + 1e-9)
        met.append(paper.applies)
    assert 1 / 6 < np.mean(met) < 5 / 6


def test_the_constant_2_is_attained():
    h, g = [[1, 1], [1, 0]], [[1, -1], [0, 1]]
    bound = bounds.theorem1(h, g, math.inf, math.inf, form="course")
    assert bound.value == pytest.approx(dr.class_distance(h, g, math.inf))


def test_theorem_2_by_hand():
    # S = 2, K = 2, q = 2, m = 4, and d_2 = ‖(2, 0, 2, 0) − (1, 0, 1, 0)‖ = √2
    bound = bounds.theorem2([[4, 0], [1, 0]], [[1, 0], [1, 0]])
    assert bound.value == pytest.approx(math.sqrt(2) * math.sqrt(2) * 2 * math.sqrt(2))
    assert not bounds.theorem2([[0, 0], [1, 0]], [[1, 0], [1, 0]]).applies


def test_theorem_3_covers_measured_errors():
    rng = np.random.default_rng(1)
    net = dr.examples.from_lifting(rng.normal(size=(8, 9)), (3, 3))
    for _ in range(5):
        h, delta = random_weights(rng, net), 1e-4
        fit = dr.recover(net, net.product(h) + noise(rng, net.shape, delta))
        total = delta + fit.residual
        assert np.linalg.norm(dr.segre(fit.h) - dr.segre(h)) <= bounds.theorem3(net, total).value
        bound = bounds.theorem3_distance(net, h, fit.h, total)
        assert bound.applies
        assert net.distance(h, fit.h) <= bound.value


def test_theorem_3_names_the_hypothesis_that_fails():
    tree, h = dr.haar_tree(16, 2), [[2, 1], [1, 3]]
    assert (bounds.theorem3(tree, 1).applies, bounds.theorem3(tree, 1).value) == (False, math.inf)
    assert bounds.theorem3(tree, 1, per_path=True).value == pytest.approx(1 / 4)
    assert "above μ/2" in bounds.theorem3_distance(SPREAD, h, h, 6.1).reason
    assert bounds.theorem3_distance(SPREAD, h, h, 5.9).applies
    assert bounds.theorem3_distance(SPREAD, h, h, 6.1, form="course").applies
    assert "no support" in bounds.theorem3_distance(SPREAD, h, h, 1, [([0], [0])]).reason


def test_theorem_4_and_the_three_states_of_its_hypothesis():
    for net in (CROWDED, CROWDED.as_structured()):
        largest = np.linalg.norm(net.lifting().toarray(), 2)
        assert bounds.theorem4(net, 3).value == pytest.approx(3 * 2 * largest)
        assert bounds.theorem4(net, 3).applies is False
    assert [bounds.theorem4(SPREAD, c).applies for c in (2, 4.1)] == [None, True]


def test_theorem_5_is_false_at_p_1_and_its_repair_holds():
    net = dr.ConvNetwork(256, [(k + 1, k, [tap]) for k in range(8) for tap in (0, 2**k)])
    h = np.ones((8, 2))
    eta = np.linalg.norm(net.product(h) - net.product(h / 10))
    paper, course = (bounds.theorem5(net, h, eta, p=1, form=form) for form in ("paper", "course"))
    assert net.distance(h, h / 10, 1) == pytest.approx(1843.2)
    assert paper.value == pytest.approx(1792)
    assert (paper.applies, paper.proven) == (True, False)
    assert course.proven
    assert course.value == pytest.approx(2 * 8 * 16 * 256 / 16)
    assert net.distance(h, h / 10) <= bounds.theorem5(net, h, eta).value


def test_the_two_forms_of_theorem_5_have_different_hypotheses():
    family, h = [([0], [0]), ([1], [1])], [[2, 0], [8, 0]]
    assert "test fails" in bounds.theorem5(CROWDED, h, 1, family).reason
    course = bounds.theorem5(CROWDED, h, 1, iter(family), form="course")
    assert (course.applies, course.value) == (True, pytest.approx(2 * 2 / (2 * 4)))
    assert not bounds.theorem5(SPREAD, [[0, 0], [1, 1]], 1, form="course").applies

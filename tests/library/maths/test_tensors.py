import itertools
import math

import numpy as np
import pytest
import tensorly
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorly.decomposition import parafac

import deeprecover_nb as dr

from .oracle import sweep


def test_segre_is_the_outer_product():
    rng = np.random.default_rng(0)
    h = [rng.normal(size=size) for size in (2, 4, 3)]
    np.testing.assert_allclose(dr.segre(h), np.einsum("i,j,k->ijk", *h), rtol=1e-15)


def test_flattenings_agree_with_tensorly():
    tensor = np.random.default_rng(0).normal(size=(2, 3, 4))
    for axis in range(3):
        np.testing.assert_array_equal(dr.flattening(tensor, axis), tensorly.unfold(tensor, axis))


def test_rank_one_needs_every_flattening():
    assert dr.is_rank_one(dr.segre([[1, 2], [3, 4, 5], [1e-200, 0]]))
    assert not dr.is_rank_one(np.multiply.outer([1, 2], np.eye(2)))
    assert not dr.is_rank_one(np.zeros((2, 2)))


@pytest.mark.parametrize("shape", sweep([(4, 3), (2, 2, 2), (3, 4, 2), (2, 3, 2, 3)], 2))
def test_rank_one_fit_is_as_good_as_tensorlys(shape):
    rng = np.random.default_rng(1)
    for _ in range(5):
        tensor = rng.normal(size=shape)
        theirs = tensorly.cp_to_tensor(parafac(tensor, 1, n_iter_max=300, tol=1e-12))
        ours = dr.segre(dr.rank_one_fit(tensor))
        assert np.linalg.norm(tensor - ours) <= np.linalg.norm(tensor - theirs) + 1e-9


def by_every_sign_pattern(h, g, p):
    def balanced(layers):
        peaks = [max(map(abs, layer)) for layer in layers]
        level = math.prod(peaks) ** (1 / len(layers))
        return [
            np.array(x) * (level and level / peak) for x, peak in zip(layers, peaks, strict=True)
        ]

    a, b = np.concatenate(balanced(h)), balanced(g)
    return min(
        np.linalg.norm(a - np.concatenate([s * x for s, x in zip(signs, b, strict=True)]), p)
        for signs in itertools.product([1, -1], repeat=len(h))
        if math.prod(signs) == 1
    )


@st.composite
def pairs(draw):
    sizes = draw(st.lists(st.integers(1, 3), min_size=1, max_size=5))
    layers = st.tuples(*(st.lists(st.integers(-4, 4), min_size=s, max_size=s) for s in sizes))
    return draw(layers), draw(layers)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(pairs(), st.sampled_from([1, 1.5, 2, 7, math.inf]))
def test_class_distance_against_every_sign_pattern(pair, p):
    assert dr.class_distance(*pair, p) == pytest.approx(by_every_sign_pattern(*pair, p), abs=1e-12)


def test_known_distances():
    assert dr.class_distance([[1, 0], [1, 0]], [[-1, 0], [1, 0]]) == 2
    h, g = [[1, 1], [1, 0]], [[1, -1], [0, 1]]
    assert dr.class_distance(h, g, math.inf) == 2
    assert dr.class_distance(h, g, 5000) == pytest.approx(2, rel=1e-3)
    assert np.abs(dr.segre(h) - dr.segre(g)).max() == 1


def test_balance_keeps_the_tensor():
    h = [[1e-3, 2e-3], [50, -7, 1], [4]]
    np.testing.assert_allclose(dr.segre(dr.balance(h)), dr.segre(h))
    np.testing.assert_allclose([np.abs(x).max() for x in dr.balance(h)], 0.4 ** (1 / 3))

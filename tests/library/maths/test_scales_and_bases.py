"""A general network's answers do not depend on its matrices' sizes, or on a hidden basis."""

import math

import numpy as np
import pytest
import sympy as sp

import deeprecover_nb as dr
from deeprecover_nb import examples

from .oracle import random_family, random_graph, random_weights, sweep

seeds = pytest.mark.parametrize("seed", sweep(range(14), 4))


def delays(n, scale, depth=6):
    eye = np.eye(n)
    return dr.StructuredNetwork([eye, scale * np.roll(eye, 2**k, axis=0)] for k in range(depth))


def basis(rng, size, condition):
    u, v = (np.linalg.qr(rng.normal(size=(size, size)))[0] for _ in range(2))
    return u * np.geomspace(1, condition, size) @ v


def case(seed):
    """A convolutional model, whose report is exact, and its matrices."""
    rng = np.random.default_rng(seed)
    net = random_graph(rng, n=int(rng.integers(2, 9)))
    family = random_family(rng, net, 2, 0.7) if seed % 2 else None
    h = random_weights(rng, net, family and family[0])
    return rng, family, h, dr.report(net, family, h), list(net.as_structured().layers)


def statuses(report):
    return [report.per_path.status, report.nsp.status, report.local.status]


def assert_one_product(net, witness):
    x, y = map(net.product, witness)
    assert np.abs(x - y).max() <= 1e-10 * np.abs(x).max()
    assert not np.allclose(*(dr.segre(h) / np.abs(dr.segre(witness[0])).max() for h in witness))


@pytest.mark.parametrize("scale", [0.02, 1e-9, 1e-40, 1e40])
def test_a_short_column_is_not_a_zero_one(scale):
    wrapped, roomy = delays(63, scale), delays(64, scale)
    assert_one_product(wrapped, dr.check_nsp(wrapped, per_path=True).witness)
    assert dr.check_nsp(roomy).gamma == (1, 1)
    assert dr.lower_rip(roomy) / min(1, scale**6) == pytest.approx(8)
    assert dr.lower_rip(wrapped) / min(scale, scale**5) == pytest.approx(math.sqrt(63))


@seeds
@pytest.mark.parametrize("decades", [2, 8, 60])
def test_scales_that_compound_over_depth_change_no_status(seed, decades):
    rng, family, h, exact, layers = case(100 * decades + seed)
    scales = [10 ** rng.uniform(-decades, 0, len(layer)) for layer in layers]
    net = dr.StructuredNetwork(m * s[:, None, None] for m, s in zip(layers, scales, strict=True))
    report = dr.report(net, family, [w / s for w, s in zip(h, scales, strict=True)])
    assert statuses(report) == statuses(exact)
    if report.per_path.witness:
        assert_one_product(net, report.per_path.witness)


@seeds
@pytest.mark.parametrize("condition", [1, 30, 1e4, 1e9])
def test_a_hidden_basis_gives_the_same_answer_or_undecided(seed, condition):
    rng, family, h, exact, layers = case(100 * int(condition) + seed)
    for k in range(len(layers) - 1):
        q = basis(rng, layers[k].shape[2], condition)
        layers[k : k + 2] = layers[k] @ q, np.linalg.inv(q) @ layers[k + 1]
    report = dr.report(dr.StructuredNetwork(layers), family, h)
    for status, truth in zip(statuses(report), statuses(exact), strict=True):
        assert status == truth or (status == "undecided" and condition > 30)
    if condition <= 30:
        assert report.sigma == pytest.approx(exact.sigma)
        assert report.local.amplification == pytest.approx(exact.local.amplification)


def test_a_column_that_may_be_rounding_leaves_the_question_open():
    first, second = dr.haar_tree(4, 2).as_structured().layers
    q = basis(np.random.default_rng(0), 8, 1)
    net = dr.StructuredNetwork([first @ q @ q.T, second])  # its zeros are now about 1e-17
    report = dr.report(net, h=[[1, 2, 3, 4], [1, 2, 3, 4, 5]])
    assert (statuses(report), report.sigma) == (["undecided"] * 3, None)
    assert "cannot be told from rounding" in report.nsp.reason
    with pytest.warns(UserWarning, match="doubtful column"):
        assert dr.lower_rip(net) == pytest.approx(2)


def test_rescalings_that_no_node_shows_are_not_called_other_weights():
    first, second = dr.haar_tree(4, 2).as_structured().layers
    net = dr.StructuredNetwork([first, np.eye(8)[None], second])
    report = dr.report(net, h=[[1, 2, 3, 4], [1], [1, 2, 3, 4, 5]])
    assert (report.per_path.status, report.local.status) == ("holds", "undecided")


def test_an_index_in_a_given_kernel_has_a_column_of_zeros():
    net = examples.with_kernel([[1, 1, 1], [0, 1, 1]])
    assert dr.check_nsp(net, [[[0]]]).status == "fails"
    assert dr.lower_rip(net, dr.sparse_supports(net, 1)) == pytest.approx(math.sqrt(0.5))


def test_depth_alone_casts_no_doubt():
    rng = np.random.default_rng(0)
    net = dr.StructuredNetwork(rng.normal(size=(2 if k < 3 else 1, 16, 16)) for k in range(60))
    assert statuses(dr.report(net, h=map(np.ones, net.sizes))) == ["holds"] * 3


@pytest.mark.parametrize(("rows", "status"), [(8, "fails"), (13, "holds")])
def test_search_and_certificates_see_through_scales(rows, status):
    rng = np.random.default_rng(rows)
    layers = examples.from_lifting(rng.normal(size=(rows, 16)), (4, 4)).layers
    net = dr.StructuredNetwork(m * 10 ** rng.uniform(-20, 0, (4, 1, 1)) for m in layers)
    verdict = dr.check_nsp(net)
    assert verdict.status == status
    if verdict.witness:
        assert_one_product(net, verdict.witness)


def test_sigma_against_exact_arithmetic():
    rng = np.random.default_rng(1)
    for _ in range(5):
        whole = rng.integers(-3, 4, (4, 3)) @ rng.integers(-3, 4, (3, 5))
        powers = rng.integers(-80, 0, 5).tolist()
        exact = sp.Matrix(whole) * sp.diag(*(sp.Integer(2) ** p for p in powers))
        squares = sp.real_roots((exact * exact.T).charpoly())
        least = math.sqrt(min(root.evalf(20) for root in squares if root != 0))
        net = examples.compressed_sensing(whole * np.exp2(powers))
        assert dr.lower_rip(net) / least == pytest.approx(1)


def test_nearly_parallel_columns_are_no_witness():
    assert dr.check_nsp(examples.compressed_sensing([[1, 1], [0, 5e-11]])).status == "undecided"

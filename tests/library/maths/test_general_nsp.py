"""Verdicts on general networks: certified, witnessed or undecided."""

import itertools
import math

import numpy as np
import pytest

import deeprecover_nb as dr
from deeprecover_nb import examples

from .oracle import assert_witness, sweep


def test_one_layer_is_compressed_sensing_exactly():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(20):
        matrix = rng.integers(-1, 2, size=(rng.integers(3, 7), 6))
        net = examples.compressed_sensing(matrix)
        family, columns = dr.sparse_supports(net, 2), itertools.combinations(range(6), 4)
        injective = all(np.linalg.matrix_rank(matrix[:, c]) == 4 for c in columns)
        verdict = dr.check_nsp(net, family)
        seen.add(verdict.status)
        if injective:
            assert (verdict.status, verdict.gamma) == ("holds", (1, 1))
        else:
            assert_witness(net, list(family), verdict)
    assert seen == {"holds", "fails"}


def test_sigma_is_the_least_over_all_sparse_unions():
    matrix = np.random.default_rng(1).normal(size=(3, 5))
    net = examples.compressed_sensing(matrix)
    unions = [c for size in range(1, 5) for c in itertools.combinations(range(5), size)]
    expected = min(np.linalg.svd(matrix[:, c], compute_uv=False)[-1] for c in unions)
    assert dr.lower_rip(net, dr.sparse_supports(net, 2)) == pytest.approx(expected)


@pytest.mark.parametrize("counts", sweep([[6, 9, 12, 16], [*range(6, 17)] * 3]))
def test_random_four_by_four_problems_are_decided_around_twelve_measurements(counts):
    rng, decided = np.random.default_rng(0), []
    for m in counts:
        net = examples.from_lifting(rng.normal(size=(m, 16)), (4, 4))
        verdict = dr.check_nsp(net)
        decided.append(verdict.status != "undecided")
        if verdict.status == "fails":
            assert m < 12
            assert_witness(net, None, verdict)
        elif verdict.status == "holds":
            assert m >= 11
    assert np.mean(decided) >= 0.9


@pytest.mark.parametrize("shape", [(3, 3), (3, 5), (4, 4), (6, 6)])
def test_a_one_matrix_kernel_brackets_the_closed_form(shape):
    rng = np.random.default_rng(2)
    for _ in range(3):
        z = rng.normal(size=shape)
        s = np.linalg.svd(z, compute_uv=False)
        gamma = np.linalg.norm(s) / np.linalg.norm(s[2:])
        lower, upper = dr.check_nsp(examples.with_kernel([z])).gamma
        assert gamma * (1 - 1e-4) <= lower <= gamma <= upper < math.inf


def test_certificates_stay_below_the_sampled_distance_from_kernel_to_secants():
    rng = np.random.default_rng(3)
    for dimension in (2, 3, 4):
        basis = rng.normal(size=(dimension, 4, 4))
        s = np.linalg.svd(np.tensordot(rng.normal(size=(5000, dimension)), basis, 1))[1]
        sampled = (np.linalg.norm(s, axis=1) / np.linalg.norm(s[:, 2:], axis=1)).max()
        assert sampled <= dr.check_nsp(examples.with_kernel(basis)).gamma[1] < math.inf


@pytest.mark.parametrize("shape", [(3, 3, 2), (2, 2, 2, 2)])
def test_minors_serve_deeper_networks_and_never_hide_a_planted_secant(shape):
    rng = np.random.default_rng(4)
    generic = rng.normal(size=shape)
    lower, upper = dr.check_nsp(examples.with_kernel([generic])).gamma
    assert 1 < lower < upper < math.inf
    secant = sum(dr.segre([rng.normal(size=size) for size in shape]) for _ in range(2))
    net = examples.with_kernel([generic + secant, generic])
    assert_witness(net, None, dr.check_nsp(net))


def test_the_hyperdeterminant_decides_two_by_two_by_two():
    rotation = np.array([[0, 1], [-1, 0]])
    for kernel in ([[np.eye(2), rotation]], [[np.eye(2), rotation], [rotation, -np.eye(2)]]):
        verdict = dr.check_nsp(examples.with_kernel(kernel))
        assert "hyperdeterminant" in verdict.reason
        assert 1 < verdict.gamma[0] < verdict.gamma[1] < math.inf
    net = examples.with_kernel([[np.eye(2), np.diag([1, -1])]])
    assert_witness(net, None, dr.check_nsp(net))


@pytest.mark.parametrize("depth", [2, 3])
@pytest.mark.parametrize("per_path", sweep([False, True]))
def test_tangential_examples_are_undecided(depth, per_path):
    verdict = dr.check_nsp(*examples.tangential(depth), per_path=per_path)
    assert verdict.status == "undecided"
    assert verdict.gamma[0] > 100
    assert verdict.gamma[1] == math.inf


def test_discarded_entries_are_free_to_complete_a_secant():
    lifting = np.zeros((2, 9))
    lifting[0, [0, 4]] = lifting[1, [4, 8]] = [1, -1]
    net = examples.from_lifting(lifting, (3, 3))
    assert_witness(net, None, dr.check_nsp(net, per_path=True))


def test_minors_without_discarded_entries_still_certify():
    lifting = examples.with_kernel([np.diag([3.0, 2, 1])]).lifting().toarray().reshape(8, 3, 3)
    net = examples.from_lifting(np.pad(lifting, [(0, 0), (0, 0), (0, 1)]).reshape(8, 12), (3, 4))
    lower, upper = dr.check_nsp(net, per_path=True).gamma
    assert lower <= math.sqrt(14) <= upper < math.inf
    assert_witness(net, None, dr.check_nsp(net))


@pytest.mark.slow
def test_a_butterfly_too_large_to_fit_is_still_decided():
    net = examples.butterfly(128)
    with pytest.raises(ValueError, match=r"Too large.*check_nsp"):
        dr.recover(net, np.eye(128))
    assert dr.check_nsp(net, per_path=True).gamma == (1, 1)


def test_a_butterfly_needs_no_dense_box():
    assert dr.check_nsp(examples.butterfly(64), per_path=True).gamma == (1, 1)


def test_a_butterfly_holds_per_path_only():
    net = examples.butterfly(8)
    assert dr.overlap_test(net)
    assert dr.check_nsp(net, per_path=True).gamma == (1, 1)
    assert_witness(net, None, dr.check_nsp(net))


@pytest.mark.parametrize("scale", sweep([1e-250, -1e-9, 1e250]))
def test_rescaling_a_layer_changes_no_verdict(scale):
    rng = np.random.default_rng(5)
    for m in (8, 14):
        net = examples.from_lifting(rng.normal(size=(m, 16)), (4, 4))
        scaled = dr.StructuredNetwork([net.layers[0] * scale, net.layers[1]])
        assert dr.check_nsp(scaled).status == dr.check_nsp(net).status
        assert dr.lower_rip(scaled) / abs(scale) == pytest.approx(dr.lower_rip(net))


def test_a_change_of_basis_between_layers_changes_no_verdict():
    first, second = dr.haar_tree(4, 2).as_structured().layers
    q, _ = np.linalg.qr(np.random.default_rng(6).normal(size=(8, 8)))
    net = dr.StructuredNetwork([first @ q, q.T @ second])
    assert dr.check_nsp(net, per_path=True).gamma == (1, 1)
    assert "emptily" in dr.check_nsp(net, [([0], [4])], per_path=True).reason


def test_the_test_has_no_meaning_without_zeros_and_ones():
    with pytest.raises(ValueError, match="layer 0 has other entries"):
        dr.overlap_test(examples.compressed_sensing([[1, 2]]))


@pytest.mark.parametrize("per_path", [False, True])
@pytest.mark.parametrize("small", [1e-12, 1e-200])
def test_a_support_with_short_columns_is_not_lost_beside_another(small, per_path):
    family = [([0],), ([1],)]
    parallel = examples.compressed_sensing([[1, small]])
    h, g = dr.check_nsp(parallel, family, per_path=per_path).witness
    np.testing.assert_allclose(parallel.product(h), parallel.product(g))
    assert parallel.product(h).any()
    independent = examples.compressed_sensing(np.diag([1, small]))
    assert dr.check_nsp(independent, family, per_path=per_path).gamma == (1, 1)
    assert dr.lower_rip(independent, family) / small == pytest.approx(1)

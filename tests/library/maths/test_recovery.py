import math
import pickle

import numpy as np
import pytest
from scipy.linalg import toeplitz

import deeprecover_nb as dr

from .oracle import noise, random_family, random_graph, random_weights
from .test_pairs import slow

LEVELS = [1e-6, slow(1e-3), slow(0.03), 0.1]


def assert_recovered(rng, net, family, h, level, responses=False):
    measure = net.impulse_responses if responses else net.product
    delta = level * np.linalg.norm(measure(h))
    data = measure(h) + noise(rng, measure(h).shape, delta)
    fit = dr.recover(net, family=family, **{"responses" if responses else "x": data})
    assert fit.residual == pytest.approx(np.linalg.norm(measure(fit.h) - data), rel=1e-6, abs=1e-13)
    assert fit.residual <= delta * (1 + 1e-9)
    for layer, kept in zip(fit.h, fit.support, strict=True):
        assert set(np.flatnonzero(layer)) <= set(kept)
    for p in (1, 2, math.inf):
        assert net.distance(fit.h, h, p) <= fit.error_bound(delta, p)
    return fit


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("responses", [False, True])
def test_chains_trees_and_shared_nodes(level, responses):
    rng = np.random.default_rng(0)
    parallel = dr.ConvNetwork(32, [(k + 1, k, [tap]) for k in range(5) for tap in (0, 2**k)])
    nets = [dr.conv_chain(27, [[0, 1, 2], [0, 3, 6], [0, 9, 18]]), parallel]
    nets += [dr.haar_tree(17, 4), dr.haar_tree(8, 3, packet=True)]
    graphs = (random_graph(rng, n=47, width=3) for _ in range(60))
    nets += [net for net in graphs if dr.overlap_test(net)]
    assert sum(len(net.paths()) > len(net.leaves) for net in nets) >= 10
    for net in nets:
        fit = assert_recovered(rng, net, None, random_weights(rng, net), level, responses)
        assert fit.error_bound(1.0) < math.inf


@pytest.mark.parametrize("level", LEVELS)
def test_the_support_is_chosen_from_a_listed_family(level):
    rng, tried = np.random.default_rng(1), 0
    while tried < 15:
        net = random_graph(rng, n=31, most_taps=3)
        family = random_family(rng, net, 3, 0.6)
        h = random_weights(rng, net, family[1])
        if dr.check_nsp(net, family, per_path=True).status == "holds" and net.product(h).any():
            fit = assert_recovered(rng, net, family, h, level)
            assert list(map(list, fit.support)) in family
            tried += 1


@pytest.mark.parametrize("level", LEVELS)
def test_a_sparse_family_is_never_listed(level):
    rng = np.random.default_rng(2)
    net = dr.conv_chain(20**3, [range(0, 20 * d, d) for d in (1, 20, 400)])
    family = dr.sparse_supports(net, 3)
    support = tuple(tuple(sorted(rng.choice(20, 3, replace=False))) for _ in range(3))
    fit = assert_recovered(rng, net, family, random_weights(rng, net, support), level, True)
    assert fit.support == support


@pytest.mark.parametrize("seed", [798, 2354, 4993])  # on these, one start is not enough
def test_spiky_noise_does_not_trap_a_sparse_fit_on_shared_nodes(seed):
    rng = np.random.default_rng(seed)
    net = random_graph(rng, depth=4, n=211, width=3, most_taps=3)
    h = net.parameters(rng.normal() ** 3 * (rng.permutation(len(e.taps)) == 0) for e in net.edges)
    clean = net.impulse_responses(h)
    e, delta = rng.standard_cauchy(clean.shape), 0.1 * np.linalg.norm(clean)
    data = clean + e * delta / np.linalg.norm(e)
    assert dr.recover(net, family=dr.sparse_supports(net, 1), responses=data).residual <= delta


def test_sparse_vectors_are_found_from_few_measurements():
    rng = np.random.default_rng(3)
    net = dr.examples.compressed_sensing(rng.normal(size=(20, 60)))
    family = dr.sparse_supports(net, 4)
    for _ in range(3):
        support = (tuple(sorted(rng.choice(60, 4, replace=False))),)
        fit = assert_recovered(rng, net, family, random_weights(rng, net, support), 1e-3)
        assert fit.support == support
        assert fit.error_bound(1e-3) == math.inf  # too many supports to certify


def test_general_networks_and_colliding_ones():
    rng = np.random.default_rng(4)
    certified = dr.examples.from_lifting(rng.normal(size=(13, 16)), (4, 4))
    for net in (certified, dr.examples.butterfly(8), dr.wavelet_tree(16, 2, "db2")[0]):
        fit = assert_recovered(rng, net, None, random_weights(rng, net), 1e-3)
        assert fit.fits
        assert (fit.error_bound(1e-3) < math.inf) == (net is certified)


def test_the_bound_covers_rounding_when_there_is_no_noise():
    rng, net = np.random.default_rng(5), dr.haar_tree(8, 3)
    for _ in range(20):
        h = random_weights(rng, net)
        fit = dr.recover(net, net.product(h))
        assert net.distance(fit.h, h) <= fit.error_bound(0) < 1e-9


def test_the_same_call_gives_the_same_answer():
    net, data = dr.conv_chain(4, [[0, 1], [0, 1]]), [2, 7, 3, 0.1]
    np.testing.assert_array_equal(*(dr.recover(net, responses=data).h for _ in range(2)))


@pytest.mark.parametrize("level", [0, 0.02])
@pytest.mark.parametrize("taps", [[[0, 1, 2], [0, 3, 6]], [[0, 1, 2], [0, 2, 4]]])
def test_a_poor_fit_is_reported_with_its_likely_cause(level, taps):
    rng, net = np.random.default_rng(6), dr.conv_chain(32, taps)
    x = net.product(random_weights(rng, net))
    e = noise(rng, x.shape, level * np.linalg.norm(x))
    assert dr.recover(net, x + e).fits
    for spoiled, cause in [
        (x.T, "looks transposed"),
        (np.roll(x, 1, axis=0), "looks 1 sample late"),
        (np.roll(x, -11, axis=0), "looks 11 samples early"),
        (x + np.roll(np.eye(32), 20, axis=0), "an echo at delay -12"),
    ]:
        fit = dr.recover(net, spoiled + e)
        assert not fit.fits
        assert cause in fit.reason
    from_rest = dr.recover(net, toeplitz(x[:, 0], np.zeros(32)) + e)
    assert from_rest.fits
    assert np.linalg.norm(net.product(from_rest.h) - x) <= np.linalg.norm(e) + 1e-10
    assert "so does one of zeros" in dr.recover(net, rng.normal(size=x.shape)).reason


def test_a_tree_whose_columns_are_shifted_looks_early():
    rng, net = np.random.default_rng(8), dr.haar_tree(16, 2)
    for _ in range(5):
        x = np.roll(net.product(random_weights(rng, net)), 1, axis=1)
        assert "looks 1 sample early" in dr.recover(net, x).reason


@pytest.mark.parametrize(("trials", "blamed"), [(25, 2), slow(100, 6)])
def test_noise_alone_is_not_blamed_on_a_mishap(trials, blamed):
    rng = np.random.default_rng(7)
    nets = [dr.haar_tree(8, 2), dr.conv_chain(4, [[0, 1], [0, 2]])] * trials
    fits = [assert_recovered(rng, net, None, random_weights(rng, net), 0.1).fits for net in nets]
    assert sum(fits) >= 2 * trials - blamed


def test_a_bar_appears_only_when_asked_for(capsys):
    net, family = dr.conv_chain(4, [[0, 1], [0, 2]]), [([0], [0]), ([1], [1])]
    dr.recover(net, np.eye(4), family)
    assert capsys.readouterr() == ("", "")
    dr.recover(net, np.eye(4), family, progress=True)
    assert "Supports" in capsys.readouterr().out


def test_an_interrupt_ends_a_search(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(np.linalg, "solve", interrupt)
    with pytest.raises(KeyboardInterrupt):
        dr.recover(dr.conv_chain(4, [[0, 1], [0, 1]]), np.eye(4), progress=True)


@pytest.mark.parametrize(
    "net", [dr.conv_chain(32, [range(8)] * 2), dr.examples.low_rank(6, 6, 3)], ids=repr
)
def test_no_seed_of_a_student_starts_the_solver_at_the_truth(net):
    for seed in (0, 1, 42):
        h = np.random.default_rng(seed).normal(size=(2, net.sizes[0]))
        fit = dr.recover(net, net.product(h))
        assert fit.relative_residual < 1e-9
        assert "determined" not in fit.verdicts
        if seed == 0:  # one of many twins, and the solver has no reason to prefer it
            assert net.distance(fit.h, h) > 1e-3


@pytest.mark.parametrize("general", [False, True])
def test_a_stuck_search_never_blames_the_data(general, monkeypatch):
    net = dr.conv_chain(32, [[-1, 0, 1], [-2, 0, 2], [-4, 0, 4]])  # reversal is a symmetry
    x = net.product(np.random.default_rng(0).normal(size=(3, 3)))
    with monkeypatch.context() as patch:  # the search behind `reason` then succeeds
        patch.setattr("deeprecover_nb.recovery.descent.fit", lambda *_: np.ones(9))
        patch.setattr("deeprecover_nb.recovery.factors.start", lambda *_: None)
        fit = dr.recover(net.as_structured() if general else net, x)
    assert not fit.fits
    assert "A longer search found better ones" in fit.reason
    assert np.allclose(net.product(fit.solutions[0]), x)


def test_a_matrix_with_no_spare_entry_is_not_tested():
    net = dr.examples.butterfly(8)
    fit = dr.recover(net, net.product(random_weights(np.random.default_rng(0), net)).T)
    assert fit.reason.startswith("Nothing could be tested")
    assert "order of the data's axes" in fit.reason


@pytest.mark.parametrize("trials", [8, slow(25)])
def test_the_reason_is_content_only_with_a_guarantee(trials):
    rng, missed = np.random.default_rng(0), 0
    for _ in range(trials):
        net = dr.examples.compressed_sensing(rng.normal(size=(6, 20)))
        h = [rng.normal(size=20) * (rng.permutation(20) < 3)]
        fit = dr.recover(net, net.product(h), dr.sparse_supports(net, 3))
        missed += (stuck := fit.relative_residual > 1e-9)
        assert ("may have missed" in fit.reason) == stuck
        assert "assume that the support found" in fit.reason or not fit.fits
    assert missed
    net = dr.haar_tree(8, 3)
    fit = assert_recovered(rng, net, None, random_weights(rng, net), 0.01)
    assert fit.reason.endswith("gives proven error bounds.")


@pytest.mark.parametrize("level", [0, 0.01])
def test_a_butterfly_has_a_bound_on_its_tensor(level):
    rng, net = np.random.default_rng(1), dr.examples.butterfly(8)
    h, e = random_weights(rng, net), noise(rng, net.shape, level)
    fit, on_paths = dr.recover(net, net.product(h) + e), net.lifting().sum(axis=0) > 0
    error = np.linalg.norm((dr.segre(fit.h) - dr.segre(h)).ravel()[on_paths])
    assert error <= fit.tensor_bound(level) <= 2 * level + 1e-12
    assert fit.error_bound(level) == math.inf
    assert "tensor_bound" in fit.reason


def test_the_tensor_bound_is_in_the_units_of_the_data():
    net, crowded = dr.conv_chain(4, [[0, 1], [0, 2]]), dr.conv_chain(4, [[0, 1], [0, 1]])
    assert dr.recover(net, responses=[2, 1, 6, 3]).tensor_bound(0.1) == pytest.approx(0.1)
    assert dr.recover(net, np.eye(4)).tensor_bound(0.1) == pytest.approx(0.05)
    assert dr.recover(crowded, np.eye(4)).tensor_bound(0.1) == math.inf


def test_results_are_plain_data(monkeypatch):
    net = dr.conv_chain(8, [[0, 1], [0, 2]])
    fit = dr.recover(net, net.product([[2, 1], [1, 3]]).T, iter([[[0, 1], [0, 1]]]))
    with monkeypatch.context() as patch:
        patch.delattr("deeprecover_nb.recovery.sweeps.fit")  # so `repr` cannot fit again
        assert len(repr(fit)) < 80
    copy = pickle.loads(pickle.dumps(fit))
    assert (copy.reason, copy.error_bound(1)) == (fit.reason, fit.error_bound(1))
    report = dr.report(dr.haar_tree(3, 2), h=[[1, 2, 3, 4], [1, 2, 3, 4, 5]])
    assert str(pickle.loads(pickle.dumps(report))) == str(report)

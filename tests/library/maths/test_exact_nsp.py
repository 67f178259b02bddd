"""The exact verdicts on convolutional networks."""

import math
from math import inf, sqrt

import numpy as np
import pytest

import deeprecover_nb as dr

from .oracle import assert_witness, dense_answers, random_family, random_graph, sweep

CROWDED = dr.conv_chain(8, [[0, 1], [0, 1]])


def diamond(taps):
    return dr.ConvNetwork(
        8, [("a", "r", [0]), ("b", "r", [1]), ("f", "a", taps), ("f", "b", [0, 2])]
    )


# network, family, the test, γ under Definition 1, γ per path, σ
KNOWN = [
    (dr.conv_chain(8, [[0, 1], [0, 2], [0, 4]]), None, True, 1, 1, sqrt(8)),
    (dr.conv_chain(7, [[0, 1], [0, 2], [0, 4]]), None, False, inf, inf, sqrt(7)),
    (dr.conv_chain(8, [[0, 2], [0, 4], [0, 8]]), None, False, inf, inf, 4),
    (dr.conv_chain(9, [[0, 2], [0, 4], [0, 8]]), None, True, 1, 1, 3),
    (CROWDED, None, False, inf, inf, sqrt(8)),
    (CROWDED, [([0], [0]), ([1], [1])], False, 1, 1, sqrt(8)),
    (
        dr.conv_chain(8, [[0, 1, 2]] * 2),
        [([0, 2], [0]), ([1], [2])],
        False,
        sqrt(2),
        sqrt(2),
        sqrt(8),
    ),
    (dr.haar_tree(8, 2, packet=True), None, True, inf, 1, sqrt(8)),
    (dr.haar_tree(8, 3), None, True, inf, 1, sqrt(8)),
    (
        dr.ConvNetwork(8, [("a", "r", [0, 1]), ("f", "a", [0, 2]), ("g", "a", [0, 4])]),
        None,
        True,
        1,
        1,
        sqrt(8),
    ),
    (diamond([0, 2]), None, True, inf, 1, sqrt(8)),
    (diamond([0, 1]), None, False, inf, inf, sqrt(8)),
]


def assert_answers(net, family, passed, gamma, gamma_per_path, sigma):
    assert bool(dr.overlap_test(net, family)) == passed
    assert dr.lower_rip(net, family) == pytest.approx(sigma)
    for per_path, expected in [(False, gamma), (True, gamma_per_path)]:
        verdict = dr.check_nsp(net, family, per_path=per_path)
        assert verdict.status == ("fails" if expected == inf else "holds")
        assert verdict.gamma == pytest.approx((expected, expected))
        if expected == inf:
            assert_witness(net, family, verdict)
        else:
            assert verdict.witness is None


@pytest.mark.parametrize("row", KNOWN)
def test_known_networks(row):
    assert_answers(*row)
    assert_answers(row[0].as_structured(), *row[1:])


@pytest.mark.parametrize(
    ("trials", "each"), [(60, 1), pytest.param(300, 5, marks=pytest.mark.slow)]
)
def test_random_graphs_and_families_against_dense_singular_values(trials, each):
    rng, seen = np.random.default_rng(0), []
    for trial in range(trials):
        net = random_graph(rng, 2, width=1, most_taps=4) if trial % 2 else random_graph(rng)
        family = random_family(rng, net, int(rng.integers(1, 4)), rng.choice([0.35, 0.7]))
        expected = dense_answers(net, family)
        assert_answers(net, family, *expected)
        if trial % 3 == 0:
            assert_answers(net.as_structured(), family, *expected)
        seen.append(expected)
    assert sum(1.01 < gamma < inf for _, _, gamma, _ in seen) >= each
    assert sum(whole == inf > gamma for _, whole, gamma, _ in seen) >= each
    assert sum(gamma == inf for _, _, gamma, _ in seen) >= each


def test_a_sparse_family_gives_the_answers_of_its_listing():
    rng = np.random.default_rng(1)
    for _ in range(15):
        net = random_graph(rng, 2)
        family = dr.sparse_supports(net, 1)
        listing = list(family)
        assert dr.lower_rip(net, family) == dr.lower_rip(net, listing)
        assert dr.overlap_test(net, family).passed == dr.overlap_test(net, listing).passed
        for per_path in (False, True):
            verdict = dr.check_nsp(net, family, per_path=per_path)
            assert verdict.gamma == dr.check_nsp(net, listing, per_path=per_path).gamma
            if verdict.witness:
                assert_witness(net, listing, verdict)


def test_a_sparse_family_too_large_to_list_is_decided():
    net = dr.conv_chain(64, [range(64)] * 10)
    family = dr.sparse_supports(net, 3)
    assert dr.check_nsp(net, family).status == "fails"
    assert all(support in family for support in dr.overlap_test(net, family).supports)
    assert dr.lower_rip(net, family) == 8


def test_the_failed_test_points_at_an_entry_above_one():
    net = dr.haar_tree(4, 3)
    result = dr.overlap_test(net)
    assert net.product([np.ones(size) for size in net.sizes])[result.entry] > 1
    slot = (result.collision.leaf, result.collision.shift)
    assert [net.slot(index) for index in result.collision.indices] == [slot, slot]


@pytest.mark.parametrize(("dilations", "status"), [((1, 2, 4), "fails"), ((1, 3, 9), "holds")])
def test_three_taps_need_dilations_of_three(dilations, status):
    assert dr.check_nsp(dr.conv_chain(64, [[0, d, 2 * d] for d in dilations])).status == status


@pytest.mark.parametrize("n", [8, 2**40])
def test_a_deep_chain_is_answered_at_its_first_collision(n):
    net = dr.conv_chain(n, [[0, 1]] * 200)
    first, second = dr.check_nsp(net).collision.indices
    assert first != second
    assert net.slot(first) == net.slot(second)
    assert not dr.overlap_test(net)


def test_counts_do_not_wrap_around():
    least = min(sum(math.comb(200, j) for j in range(shift, 201, 8)) for shift in range(8))
    assert dr.lower_rip(dr.conv_chain(8, [[0, 1]] * 200)) == pytest.approx(sqrt(8 * least))
    assert dr.lower_rip(dr.conv_chain(9, [range(9)] * 400)) == pytest.approx(3.0**400)


def test_pairs_are_counted_one_by_one_when_a_block_is_too_large(monkeypatch):
    monkeypatch.setattr("deeprecover_nb.stability.convolutional.counts.MAX_STEPS", 24)
    net = dr.conv_chain(16, [range(5)] * 2)
    family = [([0, 2], [0]), ([1], [2]), ([3], [3]), ([4], [4])]
    assert_answers(net, family, *dense_answers(net, family))


def test_a_family_without_a_path_holds_emptily():
    verdict = dr.check_nsp(CROWDED, [([0], [])])
    assert (verdict.status, verdict.gamma) == ("holds", (1, 1))
    assert "emptily" in verdict.reason
    assert dr.lower_rip(CROWDED, [([0], [])]) == inf


def test_a_verdict_is_no_boolean():
    with pytest.raises(TypeError, match=r"\.status"):
        bool(dr.check_nsp(CROWDED))


@pytest.mark.parametrize("depth", sweep([12, 15]))
def test_packet_trees_up_to_the_deepest_are_decided(depth):
    net = dr.haar_tree(2**depth, depth, packet=True)
    assert dr.check_nsp(net, per_path=True).gamma == (1, 1)
    assert dr.lower_rip(net) == pytest.approx(2 ** (depth / 2))
    last = net.edges[-1]._replace(taps=(0, 1))  # one leaf in thousands differs
    spoilt = dr.check_nsp(dr.ConvNetwork(net.n, [*net.edges[:-1], last]), per_path=True)
    assert spoilt.collision.leaf == "d" * depth


def test_leaves_with_the_same_taps_share_their_counts():
    rng = np.random.default_rng(0)
    for _ in range(40):
        tree = dr.haar_tree(int(rng.integers(3, 9)), 3, packet=True)
        taps = [edge.taps if rng.random() < 0.8 else [0, 3] for edge in tree.edges]
        net = dr.ConvNetwork(tree.n, [(*e[:2], t) for e, t in zip(tree.edges, taps, strict=True)])
        counts = dr.slot_counts(net)
        assert bool(dr.overlap_test(net)) == (counts.max() == 1)
        assert dr.lower_rip(net) == pytest.approx(sqrt(net.n * counts[counts > 0].min()))


def test_with_too_many_pairs_the_verdict_stands_and_gamma_is_an_interval(monkeypatch):
    net, family = dr.conv_chain(16, [range(5)] * 2), [([4], [4]), ([0, 2], [0]), ([1], [2])]
    sharp = dr.check_nsp(net, family).gamma[0]
    monkeypatch.setattr("deeprecover_nb.stability.convolutional.counts._MAX_WORK", 1)
    verdict = dr.check_nsp(net, family)
    assert verdict.status == "holds"
    assert verdict.gamma[0] < sharp <= verdict.gamma[1] < inf
    assert "too many" in verdict.reason


def test_a_collision_names_its_leaf_unless_the_name_says_nothing():
    chain, tree = dr.conv_chain(4, [[0, 1], [0, 1]]), dr.haar_tree(4, 3)
    assert "of leaf" not in dr.check_nsp(chain, per_path=True).reason
    assert "of leaf “aa" in dr.check_nsp(tree, per_path=True).reason
    assert "of leaf “input”" in dr.check_nsp(dr.ConvNetwork(2, [("input", "r", [0, 2])])).reason

"""Every repair on offer holds, by a count that does not use the package's check."""

import re

import numpy as np
import pytest

import deeprecover_nb as dr
from deeprecover_nb.display import report as draw
from deeprecover_nb.widgets import Playground
from tests.library.maths.oracle import sweep


def repairs(net, family=None, h=None):
    return {repair.kind: repair for repair in dr.report(net, family, h).repairs}


def test_the_three_kinds():
    assert repairs(dr.haar_tree(7, 3))["length"].net.n == 8
    assert repairs(dr.conv_chain(8, [[0, 2], [0, 4], [0, 8]]))["length"].net.n == 9
    found = repairs(dr.conv_chain(64, [[0, 1, 2], [0, 2, 4], [0, 4, 8]]))
    assert set(found) == {"dilations", "taps"}
    assert [e.taps for e in found["dilations"].net.edges] == [(0, 1, 2), (0, 3, 6), (0, 9, 18)]
    assert [e.taps for e in found["taps"].net.edges] == [(0, 1, 2), (0, 4), (0, 8)]
    assert not repairs(dr.haar_tree(8, 3))


def test_the_weaker_tap_goes():
    net = dr.conv_chain(4, [[0, 1], [0, 1]])
    assert repairs(net, h=[[1, 1], [1, 3]])["taps"].net.edges[1].taps == (1,)
    assert repairs(net, h=[[1, 1], [3, 1]])["taps"].net.edges[1].taps == (0,)


def test_every_failing_chain_and_tree_gets_a_repair_that_holds():
    rng, kinds = np.random.default_rng(0), set()
    for trial in range(60):
        n = int(rng.integers(1, 20))
        shape = dr.haar_tree(n, 2, packet=True) if trial % 2 else dr.conv_chain(n, [[0]] * 3)
        taps = [rng.choice(9, rng.integers(1, 4), replace=False) - 3 for _ in shape.edges]
        net = dr.ConvNetwork(n, [(*e[:2], t) for e, t in zip(shape.edges, taps, strict=True)])
        found = repairs(net)
        assert bool(found) == (dr.slot_counts(net).max() > 1)
        for repair in found.values():
            assert repair.net.lifting().sum(axis=1).max() == 1
            assert repair.net.leaves == net.leaves
        kinds |= set(found)
    assert kinds == {"length", "dilations", "taps"}


@pytest.mark.parametrize("sparse", [False, True])
def test_the_family_is_carried_over(sparse):
    net = dr.conv_chain(16, [[0, 1, 2], [0, 1, 2]])
    family = dr.sparse_supports(net, 2) if sparse else [([0, 1], [0, 1]), ([2], [1, 2])]
    found = repairs(net, family)
    assert "dilations" in found
    for repair in found.values():
        verdict = dr.check_nsp(repair.net, repair.family, per_path=True)
        assert (verdict.status, verdict.gamma[1]) == ("holds", repair.gamma)
        assert sparse or all(all(support) for support in repair.family)


def test_large_networks():
    assert set(repairs(dr.conv_chain(9, [[0, 1]] * 100))) == {"taps"}
    thinned = repairs(dr.wavelet_tree(128, 7, "db2", packet=True)[0])["taps"].net
    assert dr.slot_counts(thinned).max() == 1


def test_no_repair_is_invented():
    result = dr.report(dr.ConvNetwork(4, [("a", "root", [0]), ("a", "root", [0])]))
    assert result.repairs == ()
    assert "No simple repair" in str(result)


def test_the_advice_works_when_pasted():
    net = dr.ConvNetwork(7, [("m", "r", range(7)), ("x", "m", range(7))])
    for family in [([0, 1], [0, 6])], [([0, 1], [0, 6]), ([2], [3, 4])]:
        result = dr.report(net, family)
        named = re.findall(r"use (\S+) together with (\S+)\)", " ".join(str(result).split()))
        assert len(named) == len(result.repairs) > 0
        for new, kept in named:
            verdict = eval(f"dr.check_nsp(result{new}, result{kept}, per_path=True)")
            assert verdict.status == "holds"


def test_only_the_taps_that_are_on_are_spoken_of():
    playground = Playground("moved")
    net, family = playground.network, playground.family
    found = repairs(net, family)
    assert "from (1, 2, 4) to (1, 3, 6)." in found["dilations"].description
    assert found["taps"].description == "Drop 2 of the 15 taps: {2} on aa → a; {2} on ad → a."
    on = np.concatenate(
        [np.isin(range(s), kept) for s, kept in zip(net.sizes, *family, strict=True)]
    )
    picture = draw.network(net, None, on)
    assert [text.get_text() for text in picture.axes[0].texts[:2]] == ["{0,2}", "{0,1}"]
    assert "15 parameters in use" in str(dr.report(net, family))


def test_an_edge_with_no_tap_on_stays_off():
    net = dr.ConvNetwork(4, [("a", "r", [0, 1]), ("f", "a", [0, 1]), ("g", "a", [0, 1, 2])])
    for repair in repairs(net, [([0, 1], [0, 1])]).values():
        assert repair.net.taps(repair.family[0])[2] == ()


@pytest.mark.parametrize("outputs", [1, 2, 3])
@pytest.mark.parametrize("padding", ["same", "causal"])
def test_a_stack_is_advised_in_its_own_order_and_units(outputs, padding):
    weights = [np.ones((1, 1, 3)), np.ones((1, 1, 3)), np.ones((outputs, 1, 3))]

    def stack(n, dilations):
        return dr.conv_stack(n, weights, dilations, output="all", padding=padding)[0]

    found = repairs(stack(64, (1, 2, 4)))
    assert "as they are applied, from (1, 2, 4) to (1, 3, 9)." in found["dilations"].description
    assert "lengthen the signal to 27." in repairs(stack(20, (1, 1, 1)))["dilations"].description
    assert "from 20 to 27." in repairs(stack(20, (9, 1, 3)))["length"].description
    assert dr.slot_counts(stack(27, (1, 3, 9))).max() == 1
    assert "(mod 64)" in dr.check_nsp(stack(64, (1, 2, 4))).reason

    for dropped in re.findall(r"weights\[\d\]\[.*?\]+", found["taps"].description):
        exec(f"{dropped} = 0", {"weights": weights})
    net, h = dr.conv_stack(64, weights, (1, 2, 4), output="all", padding=padding)
    assert net.impulse_responses(h).max() == 1


@pytest.mark.parametrize("size", sweep([300, 1000]))
def test_deep_and_wide_chains_are_thinned_in_one_pass(size):
    assert repairs(dr.conv_chain(64, [[0, 1]] * size))["taps"].net.sizes == (2, *[1] * (size - 1))
    wide = dr.conv_chain(4096, [range(size + 1)] * 2)
    assert repairs(wide)["taps"].net.sizes == (size + 1, 1)

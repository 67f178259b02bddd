"""The playground's state, presets and boards, without a browser."""

import itertools
import json
import math
import random
from collections import Counter

import numpy as np
import pytest

import deeprecover_nb as dr
from deeprecover_nb.widgets import Playground
from tests.harness import controls


def headline(playground):
    return playground.view.board["answers"][0]["word"]


def taps(playground, support=0):
    return playground.network.taps(playground.family[support])


def click(playground, edge, tap, support=0):
    """Send what the browser sends."""
    column = playground.view.board["columns"].index(str(tap))
    message = {"support": support, "edge": edge, "column": column}
    playground.view._handle_custom_msg(message, [])
    assert playground.error is None


@pytest.mark.parametrize(
    ("preset", "good", "constants"),
    [
        ("haar", [True, True, False], "γ = 1, σ = 4"),
        ("moved", [False, False, False], "γ = ∞, σ = 4"),
        ("short", [False, False, False], "γ = ∞, σ = √7"),
        ("db2", [False, False, False], "γ = ∞, σ = 4"),
        ("mixed", [True, False, True], "γ = √2, σ = √8"),
        ("crowded", [False, False, False], "γ = ∞, σ = 2"),
    ],
)
def test_presets_tell_the_story(preset, good, constants):
    playground = Playground(preset)
    answers = playground.view.board["answers"]
    assert [answer["good"] for answer in answers] == good
    assert answers[0]["constants"] == constants
    picture = playground.snapshot()
    assert ("NSP holds" in picture.alt) == good[0]
    assert picture.png().startswith(b"\x89PNG")


def test_the_wavelet_presets_have_the_taps_of_the_real_trees():
    for preset, net in [("haar", dr.haar_tree(16, 3)), ("db2", dr.wavelet_tree(16, 2, "db2")[0])]:
        assert taps(Playground(preset)) == tuple(edge.taps for edge in net.edges)


def test_a_click_edits_the_support_and_leaves_the_network_alone():
    playground = Playground()
    edges, family = playground.network.edges, playground.family
    assert edges[0].taps == tuple(range(16))
    click(playground, 0, 2)
    assert (taps(playground)[0], headline(playground)) == ((0, 1, 2), "fails")
    assert playground.network.edges == edges
    playground.controls["undo"].click()
    assert (playground.family, headline(playground)) == (family, "holds")
    assert playground.controls["undo"].disabled


@pytest.mark.parametrize("graph", ["wavelet", "packet", "chain"])
def test_haar_holds_exactly_when_the_signal_is_long_enough(graph):
    """At N = 2^(K−1) the last taps are congruent; merging them would hide the collision."""
    playground = Playground()
    controls.move(playground, "graph", graph)
    for depth, n in itertools.product(range(1, 5), [2, 3, 4, 7, 8, 15, 16, 32]):
        controls.move(playground, "depth", depth)
        controls.move(playground, "n", n)
        assert headline(playground) == ("holds" if n >= 2**depth else "fails"), (depth, n)


def test_dragging_a_slider_is_one_step_and_loses_no_edit():
    playground = Playground()
    playground.toggle(("aaa", "aa"), 13)
    edited = taps(playground)
    for name, values in [("depth", [2, 1, 2, 3]), ("n", [9, 2, 16])]:
        for value in values:
            controls.move(playground, name, value)
        assert taps(playground) == edited
    for value in (4, 3, 2):
        controls.move(playground, "depth", value)
    playground.controls["undo"].click()
    assert (playground["depth"], taps(playground)) == (3, edited)


def test_undo_retraces_any_walk_controls_included():
    playground, rng, seen = Playground(), random.Random(1), []

    def state():
        values = [getattr(control, "value", None) for control in playground.controls.values()]
        return playground.network.edges, playground.family, values

    for _ in range(8):
        for name, value in [
            ("preset", rng.choice(["db2", "mixed", "short"])),
            ("n", rng.randint(2, 32)),
            ("graph", rng.choice(["packet", "chain"])),
            ("depth", rng.randint(1, 4)),
            ("second", rng.random() < 0.5),
        ]:
            if playground[name] != value:
                seen.append(state())
                controls.move(playground, name, value)
            seen.append(state())
            playground.controls[rng.choice(["perturb", "perturb", "reset"])].click()
    for earlier in reversed(seen):
        playground.controls["undo"].click()
        assert state() == earlier


def test_perturb_moves_one_tap_and_reset_returns():
    playground = Playground()
    start = taps(playground)
    playground.controls["perturb"].click()
    changed = [(a, b) for a, b in zip(start, taps(playground), strict=True) if a != b]
    ((before, after),) = changed
    assert len(before) == len(after) == len({*before} ^ {*after}) == 2
    playground.controls["reset"].click()
    assert taps(playground) == start


def test_the_second_support_starts_as_a_copy_and_is_edited_alone():
    playground = Playground()
    controls.move(playground, "second", True)
    assert playground.family[0] == playground.family[1]
    click(playground, 0, 8, support=1)
    assert (taps(playground, 0)[0], taps(playground, 1)[0]) == ((0, 1), (0, 1, 8))


def landing(net, support):
    return {index: slot for index in itertools.product(*support) if (slot := net.slot(index))}


def test_boards_agree_with_listing_every_index():
    playground, rng, words = Playground("mixed"), random.Random(7), Counter()
    for _ in range(60):
        playground.controls["reset"].click()
        controls.move(playground, "graph", rng.choice(["chain", "wavelet", "packet"]))
        controls.move(playground, "n", rng.randint(2, 12))
        for _ in range(rng.randrange(5)):
            edge = rng.randrange(len(playground.network.edges))
            tap = rng.choice(playground.network.edges[edge].taps)
            click(playground, edge, tap, rng.randrange(2))
        net, (first, second), board = playground.network, playground.family, playground.view.board
        union = [{*a, *b} for a, b in zip(first, second, strict=True)]
        counts = Counter(landing(net, union).values())
        own = Counter((landing(net, first) | landing(net, second)).values())
        for leaf in board["leaves"]:
            assert leaf["counts"] == [counts[leaf["name"], shift] for shift in range(net.n)]
            assert leaf["own"] == [own[leaf["name"], shift] for shift in range(net.n)]
        collides = max(own.values(), default=0) > 1
        assert headline(playground) == ("fails" if collides else "holds")
        assert any(edge["colliding"] for edge in board["edges"]) == collides
        assert board["answers"][1]["good"] == (max(counts.values(), default=0) <= 1)
        assert_witness_is_true(board)
        json.dumps(board, allow_nan=False)
        words[headline(playground)] += 1
    assert min(words["holds"], words["fails"]) >= 10


def assert_witness_is_true(board):
    """The kernels on show differ, and both rows convolve to the output on show."""
    witness, n = board["witness"], board["n"]
    assert (witness is None) == board["answers"][2]["good"]
    if witness is None:
        return
    assert witness["kernels"][0] != witness["kernels"][1]
    for kernels in witness["kernels"]:
        response = np.zeros(n)
        for stems in itertools.product(*(kernel["stems"] for kernel in kernels)):
            shift = sum(int(board["columns"][place]) for place, _ in stems) % n
            response[shift] += math.prod(weight for _, weight in stems)
        assert [(t, v) for t, v in enumerate(response) if v] == witness["output"]["stems"]


@pytest.mark.parametrize("on", [False, True])
def test_every_tap_off_or_every_tap_on(on):
    playground = Playground("crowded")
    controls.move(playground, "graph", "wavelet")
    for number, edge in enumerate(playground.network.edges):
        for tap in edge.taps:
            if (tap in taps(playground)[number]) != on:
                click(playground, number, tap)
                assert_witness_is_true(playground.view.board)
    assert headline(playground) == ("fails" if on else "holds")
    assert playground.snapshot().png()
    playground.controls["perturb"].click()
    assert playground.error is None


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="Choose from haar, moved"):
        Playground("case.json")
    with pytest.raises(ValueError, match="not both"):
        Playground("haar", path="case.json")
    with pytest.raises(ValueError, match="no tap 16"):
        Playground().toggle(0, 16)
    with pytest.raises(ValueError, match="number of the support"):
        Playground().toggle(0, 1, support=1)


def test_a_whole_square_root_is_written_as_a_number():
    playground = Playground()
    for name, value in [("graph", "chain"), ("depth", 4), ("n", 2)]:
        controls.move(playground, name, value)
    assert playground.view.board["answers"][0]["constants"] == "γ = ∞, σ = 4"

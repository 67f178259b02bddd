"""Network files: round trips, the files of format version 1, faults and atomic writing."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import deeprecover_nb as dr

HERE = Path(__file__).parent
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)
numbers = st.floats(allow_nan=False, allow_infinity=False)
names = st.recursive(st.text(max_size=4) | st.integers(), lambda s: st.tuples(s, s), max_leaves=3)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("networks") / "café case.json"


def test_version_1_files_still_load():
    saved = dr.load_network(HERE / "convolutional_v1.json")
    assert saved.net.n == 8
    assert saved.net.edges == (("é", "root", (0, 1)), ((1, "b"), "é", (0, -2)))
    assert saved.family == (((0, 1), (0,)), ((1,), ()))
    assert [layer.tolist() for layer in saved.h] == [[2, 1], [0.1, 3]]
    saved = dr.load_network(HERE / "structured_v1.json")
    assert saved.net.product([[1, 2], [2, 4]]).tolist() == [[-1, -2], [-2, -4]]
    assert (saved.family, saved.h) == (dr.sparse_supports(saved.net, 1), None)


@seeded
@given(st.lists(names, min_size=2, max_size=4, unique=True), st.data())
def test_a_convolutional_network_round_trips(path, nodes, data):
    taps = st.lists(st.integers(), min_size=1, max_size=3, unique=True)
    edges = [(nodes[k + 1], nodes[k], data.draw(taps)) for k in range(len(nodes) - 1)]
    net = dr.ConvNetwork(data.draw(st.integers(1, 99)), edges + edges[:1])
    h = [data.draw(st.lists(numbers, min_size=size, max_size=size)) for size in net.sizes]
    support = [data.draw(st.sets(st.integers(0, size - 1))) for size in net.sizes]
    dr.save_network(path, net, iter([support]), h)
    saved = dr.load_network(path)
    assert (saved.net.n, saved.net.edges) == (net.n, net.edges)
    assert [set(layer) for layer in saved.family[0]] == support
    assert [layer.tolist() for layer in saved.h] == h


def test_a_structured_network_round_trips(path):
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=(3, 2, 4)) * 1e-300, np.zeros((2, 4, 1))]
    dr.save_network(path, dr.StructuredNetwork(layers))
    saved = dr.load_network(path)
    assert all(map(np.array_equal, saved.net.layers, layers))
    assert saved.family is None


def test_a_sparse_family_is_not_listed(path):
    net = dr.conv_chain(64, [range(64)] * 3)
    dr.save_network(path, net, dr.sparse_supports(net, 9))
    assert dr.load_network(path).family == dr.sparse_supports(net, 9)


@pytest.mark.parametrize("name", [1.5, None, frozenset(), ("a", True)])
def test_other_node_names_are_refused(path, name):
    with pytest.raises(TypeError, match="node name"):
        dr.save_network(path, dr.ConvNetwork(4, [(name, "root", [0])]))


def test_a_failed_save_loses_nothing(tmp_path, monkeypatch):
    path, net = tmp_path / "x.json", dr.conv_chain(4, [[0]])
    path.write_text("old")
    with pytest.raises(ValueError, match="NaN"):
        dr.save_network(path, net, h=[[np.nan]])
    with pytest.raises(FileNotFoundError, match=r"y\.json"):
        dr.save_network(tmp_path / "missing" / "y.json", net)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        dr.save_network(path, net)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_file_saved_again_by_an_editor(path, encoding):
    text = (HERE / "convolutional_v1.json").read_text("utf-8")
    path.write_text(text, encoding, newline="\r\n")
    assert dr.load_network(path).net.edges[0].source == "é"


@pytest.mark.parametrize(
    ("kind", "old", "new", "says"),
    [
        ("convolutional", '"version": 1', '"version": 3', "Upgrade"),
        ("convolutional", '"weights"', '"weigths"', "unknown key 'weigths'"),
        ("convolutional", '"n": 8,', '"n": 8', "line 7"),
        ("convolutional", '"n": 8,', '"n": 8, "n": 9,', "twice"),
        ("convolutional", "0.1", "NaN", "Layer 1 of the weights is NaN"),
        ("convolutional", "[[1], []]", "[[2], []]", "counting starts at 0"),
        ("convolutional", "deeprecover-nb", "other", "not a network file"),
        ("structured", "[2, 2, 1]", "[2000, 2000, 1000]", "Too large"),
        ("structured", "[1, 1, 0, 1.0]", "[0, 0, 0, 1.0]", "given before"),
        ("structured", "[1, 1, 0, 1.0]", "[1, -1, 0, 1.0]", "negative"),
    ],
)
def test_faults_are_named(path, kind, old, new, says):
    path.write_text((HERE / f"{kind}_v1.json").read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(ValueError, match=says):
        dr.load_network(path)


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2),
    lambda s: st.lists(s, max_size=3) | st.dictionaries(st.text(max_size=2), s, max_size=2),
    max_leaves=4,
)


@settings(seeded, max_examples=300)
@given(st.sampled_from(["convolutional", "structured"]), junk, st.data())
def test_any_edit_gives_a_usable_network_or_a_value_error(path, kind, value, data):
    part = document = json.loads((HERE / f"{kind}_v1.json").read_bytes())
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (isinstance(part[key], dict | list) and part[key] and data.draw(st.integers(0, 4))):
            break
        part = part[key]
    part[key] = value
    path.write_text(json.dumps(document))
    try:
        saved = dr.load_network(path)
    except ValueError:
        return
    dr.save_network(path, saved.net, saved.family, saved.h)
    assert repr(dr.load_network(path)) == repr(saved)

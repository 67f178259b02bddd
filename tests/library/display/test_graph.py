from itertools import combinations

import numpy as np
import pytest

import deeprecover_nb as dr
from deeprecover_nb.display.graph import draw_graph, graph, tap_label
from deeprecover_nb.display.layout import layout
from deeprecover_nb.display.style import Picture


def texts(picture):
    return [text.get_text() for text in picture.axes[0].texts]


def test_the_edges_of_a_tree_never_cross():
    edges = [("x", "a"), ("y", "b"), ("z", "a"), ("w", "b"), ("a", "r"), ("b", "r")]
    net = dr.ConvNetwork(4, [(*edge, [0]) for edge in edges])
    at = layout(net)
    for one, other in combinations(net.edges[:4], 2):
        left, right = (at[one[end]][1] - at[other[end]][1] for end in (0, 1))
        assert left * right >= 0


def test_nodes_that_share_their_sources_stand_apart():
    inner = "abc"
    edges = [(node, "r", [0]) for node in inner] + [("f", node, [0]) for node in inner]
    at = layout(dr.ConvNetwork(4, edges))
    assert [at[node][1] for node in inner] == pytest.approx([5 / 6, 1 / 2, 1 / 6])


def test_parallel_edges_stand_apart():
    picture = graph(dr.ConvNetwork(4, [("a", "r", [tap]) for tap in range(3)]))
    middles = [curve[len(curve) // 2, 1] for curve in picture.axes[0].collections[0].get_segments()]
    assert np.diff(middles).max() < -0.2


def test_names_stay_text():
    picture = graph(dr.ConvNetwork(4, [(r"$\bad$", "r", [0])]))
    assert r"\$\bad\$" in texts(picture)
    assert picture.png().startswith(b"\x89PNG")


def test_a_crowded_graph_drops_its_text():
    assert "{0,4}" in texts(graph(dr.haar_tree(8, 3)))
    assert texts(graph(dr.haar_tree(8, 8, packet=True))) == []


def test_marks_can_be_changed_and_removed():
    net, picture = dr.haar_tree(8, 3), Picture("A tree.")
    drawing = draw_graph(picture.add_subplot(), net)
    picture.animate(*drawing.moving)
    images = []
    for paths in ([], net.paths()[:2], net.paths()[3:], []):
        drawing.mark(paths)
        images.append(picture.png())
    assert len(set(images)) == 3
    assert images[0] == images[-1]


def test_a_label_is_shortened_only_if_the_rest_can_be_guessed():
    assert tap_label([-1, 0]) == "{−1,0}"
    assert tap_label(range(0, 12, 2)) == "{0,2,…,10}"
    assert tap_label([0, 1, 2, 3, 9]) == "5 taps"


def test_a_wrong_number_of_labels_is_refused():
    with pytest.raises(ValueError, match="1 labels for 2 edges"):
        graph(dr.haar_tree(2, 1), labels=["one"])

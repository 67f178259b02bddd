"""The walkthrough of lesson 2 in the teaching guide, and the geometry behind its scenes."""

import numpy as np
import pytest

import deeprecover_nb as dr
from deeprecover_course.l02_rank_one_geometry.draw import Rulings, SlidingSecant


def named(widget, name):
    scene = widget.view.scene
    (item,) = (item for item in (*scene["lines"], *scene["patches"]) if item["name"] == name)
    return np.array(item.get("points") or item["corners"])


def matrix(point):
    x, y, z = point
    return np.array([[1, y], [x, z]])


def direction(widget, name):
    start, end = named(widget, name)
    return (end - start) / (start - end)[1]


def test_the_point_slides_along_a_ruling():
    widget = Rulings()
    before = named(widget, "layer 0 moves")
    widget.controls["x"].value = -2
    assert "is the point (−2, 3, −6)" in widget.caption.value
    assert (named(widget, "layer 0 moves") == before).all()
    for name in ("layer 0 moves", "layer 1 moves"):
        assert all(dr.is_rank_one(matrix(p)) for p in np.linspace(*named(widget, name), 5))


@pytest.mark.parametrize(("x", "y"), [(0, 0), (0.5, 3), (-4, 4)])
def test_the_tangent_plane_holds_both_rulings(x, y):
    widget = Rulings()
    widget.controls["x"].value, widget.controls["y"].value = x, y
    widget.controls["plane"].value = True
    parts = [named(widget, name) for name in ("tangent plane", "layer 0 moves", "layer 1 moves")]
    assert np.linalg.matrix_rank(np.vstack(parts) - [x, y, x * y]) == 2
    assert parts[0][:, 2].any() == ((x, y) != (0, 0))


def test_the_secant_slides_into_the_tangent():
    widget = SlidingSecant()
    assert direction(widget, "secant line") == pytest.approx([-1, -1, 0])
    assert "secant runs along (−1, −1, 0)" in widget.caption.value
    widget.controls["t"].value = 0
    assert direction(widget, "limit of the secants") == pytest.approx([-1, -1, -3.5])
    assert "tangent along (−1, −1, −3.5)" in widget.caption.value


def test_the_level_secant_is_invisible_and_one_layer_gives_a_ruling():
    widget = SlidingSecant()
    widget.controls["route"].label = "x up, y down"
    assert "cannot tell" not in widget.caption.value
    widget.controls["t"].value = 2.5
    assert widget.view.angles[1] < 0
    assert direction(widget, "secant line") == pytest.approx([1, -1, 0])
    assert "cannot tell g from h" in widget.caption.value
    g, h = (matrix(dot["at"]) for dot in widget.view.scene["dots"])
    assert (g != h).any()
    assert not (dr.conv_chain(4, [[0, 1], [0, 1]]).lifting() @ (h - g).ravel()).any()

    widget.controls["route"].label = "y down only"
    assert (named(widget, "secant line") == named(widget, "tangent line")).all()
    assert "Both are a ruling" in widget.caption.value

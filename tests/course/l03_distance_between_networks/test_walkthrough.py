"""The walkthrough of lesson 3 in docs/teaching.md, and the lesson's things to try."""

import itertools
import math

import pytest

from deeprecover_course.l03_distance_between_networks.draw import Distortion, TwoClasses


def move(widget, **values):
    for name, value in values.items():
        widget.controls[name].value = value
        assert widget.error is None


def test_only_the_balanced_distance_belongs_to_the_classes():
    widget = TwoClasses()
    move(widget, weight=1)
    assert (widget.gap, widget.distance) == pytest.approx((3, math.sqrt(2)))
    move(widget, weight=6)
    assert (widget.gap, widget.distance) == pytest.approx((0.5, math.sqrt(2)))
    assert "1.41" in widget.caption.value
    move(widget, product=1)
    assert widget.distance == pytest.approx(0)
    move(widget, product=-1)
    assert widget.distance == pytest.approx(2)


def test_the_band_widens_with_depth():
    widget = Distortion()
    move(widget, depth=1)
    assert widget.floor == 1
    assert widget.ratios == pytest.approx(1)
    move(widget, p=1, size=4, depth=5)
    assert (widget.floor, widget.ceiling) == (1 / 256, 40)
    assert widget.ratios.max() < 1
    move(widget, p=math.inf)
    assert widget.ceiling / widget.floor == pytest.approx(10)


def test_no_pair_leaves_the_band():
    widget = Distortion()
    for depth, size, p in itertools.product([1, 2, 5], [1, 3], [1, 2, math.inf]):
        with widget.quietly():
            move(widget, depth=depth, size=size, p=p)
        widget.update()
        assert widget.floor * (1 - 1e-6) <= widget.ratios.min()
        assert widget.ratios.max() <= widget.ceiling

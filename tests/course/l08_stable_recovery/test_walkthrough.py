"""The walkthrough of lesson 8 in docs/teaching.md, and the lesson's things to try."""

import itertools
import re

import pytest

from deeprecover_course.l08_stable_recovery.draw import NoisyTree


def move(widget, **values):
    for name, value in values.items():
        widget.controls[name].value = value
        assert widget.error is None


def worst(widget):
    """The kernel that the caption names, and its error in per cent."""
    name, share = re.search(r"kernel, (\w+), is off by ([\d.,]+)%", widget.caption.value).groups()
    return name, float(share.replace(",", ""))


def test_the_weak_kernel_fails_first():
    widget = NoisyTree()
    assert worst(widget) == ("aad", pytest.approx(80, abs=5))
    move(widget, noise=0.01)
    assert worst(widget) == ("aad", pytest.approx(0.8, abs=0.05))
    move(widget, noise=1, weakest=0.001)
    assert worst(widget)[1] > 100
    paper, course = widget.paper, widget.course
    move(widget, depth=4)
    assert widget.paper / paper == pytest.approx(1000, rel=0.3)
    assert widget.course / course == pytest.approx(2, rel=0.1)
    move(widget, weakest=1)
    assert worst(widget)[1] < 1


def test_the_error_is_under_both_bounds_at_the_extremes():
    widget = NoisyTree()
    for depth, weakest, noise in itertools.product([2, 4], [0.001, 1], [0.001, 100]):
        move(widget, depth=depth, weakest=weakest, noise=noise)
        assert 0 < widget.distance <= widget.course <= widget.paper

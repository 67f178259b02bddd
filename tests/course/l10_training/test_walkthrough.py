"""The walkthrough of lesson 10 in docs/teaching.md, and the lesson's things to try."""

import itertools

import pytest

from deeprecover_course.l10_training.draw import TrainingCones
from tests.harness.controls import move


def test_the_cones_close_for_one_design_and_the_other_is_wrong():
    widget = TrainingCones()
    assert 10 < widget.bars["spread"][0] < 25
    move(widget, "epoch", 2000)
    assert widget.bars["spread"] == pytest.approx([3.1, 3.1], abs=0.1)
    assert widget.errors["crowded"] == pytest.approx([45, 45], abs=1.5)
    assert widget.caption.value.count("η = 7.7") == 2
    move(widget, "seed", 2)
    assert widget.errors["crowded"].max() < 1.5
    assert "two products collide" in widget.caption.value
    move(widget, "inputs", "white noise")
    assert widget.bars["spread"][0] < 1.3
    move(widget, "inputs", "one tone")
    assert "lack frequencies" in widget.caption.value
    assert widget.errors["spread"].max() > 10


@pytest.mark.slow
def test_a_cone_always_holds_its_true_kernel():
    widget = TrainingCones()
    widget.picture.png = lambda *_: b""
    options = [widget.controls[name].options for name in ("seed", "inputs", "epoch")]
    for values in itertools.product(*options):
        with widget.quietly():
            for name, value in zip(("seed", "inputs", "epoch"), values, strict=True):
                widget.controls[name].value = value
        widget.update()
        assert (widget.errors["spread"] <= widget.bars["spread"]).all()

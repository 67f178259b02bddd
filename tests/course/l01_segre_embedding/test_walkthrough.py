"""The walkthrough of lesson 1 in docs/teaching.md."""

import itertools

from deeprecover_course.l01_segre_embedding.draw import Dimension, Rescaling


def caption(widget, **settings):
    for name, value in settings.items():
        widget.controls[name].value = value
    assert widget.error is None
    return widget.caption.value


def test_rescaling_moves_the_weights_and_not_the_tensor():
    widget = Rescaling()
    assert "weight: <b>2</b>. Largest change in P(h): <b>0</b>" in caption(widget)
    assert "weight: <b>6</b>. Largest change in P(h): <b>0</b>" in caption(widget, negative=True)
    text = caption(widget, factor=1, compensate=False)
    assert "product is <b>−1</b>" in text
    assert "P(h): <b>12</b>" in text
    assert widget.picture.alt.endswith("P(h) move.")


def test_depth_alone_sets_the_number_of_lost_directions():
    widget = Dimension()
    expected = (
        "values: <b>3</b>. The image of P has dimension <b>{}</b> in a space of dimension <b>{}<"
    )
    assert expected.format(13, 256) in caption(widget)
    assert expected.format(5, 16) in caption(widget, size=2)


def test_the_measured_rank_is_the_formula_at_every_setting():
    widget = Dimension()
    for depth, size in itertools.product(range(1, 6), range(2, 6)):
        rank = depth * (size - 1) + 1
        assert f"has dimension <b>{rank}</b>" in caption(widget, depth=depth, size=size)

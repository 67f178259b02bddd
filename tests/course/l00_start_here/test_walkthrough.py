"""The walkthrough of lesson 0 in the teaching guide."""

import numpy as np

from deeprecover_course.l00_start_here.draw import NoisyFits

TRUTH = np.array([0.5, 3])


def swapped(widget, name):
    ratios = widget.ratios[name]
    return ratios[:, 0] > ratios[:, 1]


def test_walkthrough():
    widget = NoisyFits()
    assert widget["noise"] == 1
    assert not swapped(widget, "spread").any()
    assert 20 <= swapped(widget, "crowded").sum() <= 40

    widget.controls["noise"].value = 0.1
    assert all(0.09 < misfits.max() <= 0.1 for misfits in widget.misfits.values())

    widget.controls["noise"].value = 0.01
    wrong = swapped(widget, "crowded")
    assert 20 <= wrong.sum() <= 40
    assert f"<b>{wrong.sum()} of 60</b>" in widget.caption.value
    assert np.allclose(widget.ratios["spread"], TRUTH, rtol=0.01)
    assert np.allclose(widget.ratios["crowded"][~wrong], TRUTH, rtol=0.01)
    assert np.allclose(widget.ratios["crowded"][wrong], TRUTH[::-1], rtol=0.01)

    widget.controls["again"].click()
    assert not swapped(widget, "spread").any()
    assert swapped(widget, "crowded").sum() != wrong.sum()
    assert 20 <= swapped(widget, "crowded").sum() <= 40
    assert widget.error is None

"""The 3-D viewer, in real JupyterLab."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from deeprecover_course.l02_rank_one_geometry.draw import Rulings

pytestmark = pytest.mark.slow

CELLS = [
    "from deeprecover_course.l02_rank_one_geometry.draw import Rulings",
    "Rulings(plane=True, at=(0.0, 0.0))",
    "'a cell that the arrow keys must not move to'",
]


def left_half(png):
    """The scene without its key, coarsely enough that antialiasing does not count."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    return np.asarray(image.resize((100, 58), Image.Resampling.BOX), dtype=float)[:, :68]


def painted(canvas):
    address = canvas.evaluate("canvas => canvas.toDataURL()")
    return left_half(base64.b64decode(address.partition(",")[2]))


def expect_view(canvas, azimuth, elevation, plane=True):
    """The canvas shows what matplotlib draws from this direction."""
    expect(canvas).to_have_attribute("data-azimuth", str(azimuth))
    expect(canvas).to_have_attribute("data-elevation", str(elevation))

    def mismatch(angles):
        widget = Rulings(plane=plane, at=(0.0, 0.0))
        widget.view.angles = angles
        return np.abs(painted(canvas) - left_half(widget.snapshot().png())).mean()

    assert mismatch([azimuth, elevation]) < mismatch([azimuth + 5, elevation]) / 2


def test_dragging_and_the_keyboard_turn_the_scene(lab):
    page = lab.run(CELLS)
    canvas = page.locator("canvas.dr-viewer")
    expect_view(canvas, 115, 30)

    box = canvas.bounding_box()
    x, y = round(box["x"]) + 300, round(box["y"]) + 250
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 100, y - 125, steps=5)
    page.mouse.up()
    page.mouse.move(x, y)  # the button is up, so this must not turn it back
    expect_view(canvas, 75, -20)

    for key in ["ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowUp"]:
        page.keyboard.press(key)
    expect_view(canvas, 80, -15)
    expect(canvas).to_be_focused()

    page.get_by_role("checkbox", name="tangent plane").click()
    page.wait_for_function("!document.querySelector('.dr-viewer').ariaLabel.includes('tangent')")
    expect_view(canvas, 80, -15, plane=False)

    canvas.press("Home")
    expect_view(canvas, 115, 30, plane=False)

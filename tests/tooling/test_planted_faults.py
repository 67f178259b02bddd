"""The lesson tests would notice: each kind of fault that they look for is planted here."""

import pytest

from tests.harness.session import take_controls
from tools.kernel import CellError, fresh_kernel

pytestmark = pytest.mark.xdist_group("planted")

PLANTED = """
import ipywidgets
from deeprecover_nb.display.style import Picture
from deeprecover_nb.display import widget as base

class Planted(base.LessonWidget):
    def __init__(self, fault):
        self.fault, self.kept = fault, []
        controls = {
            "size": base.slider("size", 2, 1, 5),
            "kind": base.choice("kind", [("first", "a"), ("second", "b"), ("third", "c")]),
            "go": base.button("go"),
        }
        super().__init__(controls, Picture("Nothing is drawn.", 0.5, 0.5))

    def on_go(self):
        self.kept.append("clicked")

    def update(self):
        self.fault(self)
        return ""
"""


@pytest.fixture(scope="module")
def running():
    with fresh_kernel() as kernel:
        yield kernel


@pytest.fixture
def kernel(running):
    running.run(PLANTED + "base.LessonWidget.instances.clear()")
    return running


def sweep(kernel, widget):
    kernel.run(widget)
    take_controls(kernel)
    return kernel.evaluate("len(controls.sweep(widgets[0]))")


def test_a_sound_widget_passes(kernel):
    assert sweep(kernel, "Planted(lambda w: None)") == 7  # 3 sizes, 3 kinds and a click


@pytest.mark.parametrize(
    "when",
    ["w['size'] == 5", "w['kind'] == 'b'", "w.kept", "(w['size'], w['kind']) == (5, 'c')"],
)
def test_a_failing_callback_is_noticed(kernel, when):
    with pytest.raises(CellError, match="ZeroDivisionError"):
        sweep(kernel, f"Planted(lambda w: {when} and 1 / 0)")


def test_a_widget_that_reads_a_notebook_variable_is_noticed(kernel):
    with pytest.raises(CellError, match="NoneType"):
        sweep(kernel, "scale = 2\nPlanted(lambda w: scale * w['size'])")


@pytest.mark.parametrize(("leak", "kind"), [("Picture('')", "figures"), ("base.row()", "widgets")])
def test_a_leak_is_noticed(kernel, leak, kind):
    kernel.run(f"Planted(lambda w, Picture=Picture, base=base: w.kept.append({leak}))")
    take_controls(kernel)
    before = kernel.evaluate("controls.census()")[kind]
    kernel.run("controls.wander(widgets, redraws=5)")
    assert kernel.evaluate("controls.census()")[kind] >= before + 5


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import numpy; numpy.ones(1) / 0", "RuntimeWarning"),
        ("import sys; print('noise', file=sys.stderr)", "stderr"),
        ("b = ipywidgets.Button(); b.on_click(lambda _: 1 / 0); b.click()", "ZeroDivisionError"),
        ("with ipywidgets.Output(): 1 / 0", "ZeroDivisionError"),
    ],
)
def test_what_a_notebook_would_swallow_is_noticed(kernel, code, message):
    with pytest.raises(CellError, match=message):
        kernel.run(code)

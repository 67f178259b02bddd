"""Move the controls of live widgets. The lesson tests and benchmarks call this in the kernel."""

import gc
import random
import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any
from unittest.mock import patch

import ipywidgets
from matplotlib.figure import Figure

from deeprecover_nb.display.style import Picture
from deeprecover_nb.display.widget import LessonWidget

_CLICK = object()
_NONSENSE = ["", "<b>$?"]


def live_widgets() -> list[Any]:
    return sorted(LessonWidget.instances, key=lambda widget: type(widget).__name__)


def extremes(control: Any) -> list[Any]:
    """The ends of a slider, every option of a choice, both states of a switch, a click."""
    if getattr(control, "disabled", False):
        return []
    if isinstance(control, ipywidgets.Button):
        return [_CLICK]
    if hasattr(control, "options"):
        options = control.options
        options = list(options.items() if isinstance(options, dict) else options)
        pairs = all(isinstance(option, tuple | list) and len(option) == 2 for option in options)
        values = [option[1] if pairs else option for option in options]
        if isinstance(control, ipywidgets.SelectMultiple):
            return [(), *((value,) for value in values), tuple(values)]
        return values
    if hasattr(control, "max"):
        low, high = control.min, control.max
        if isinstance(control, ipywidgets.FloatLogSlider):
            return [control.base**low, control.base**high]
        if isinstance(control.value, tuple):
            return [(low, low), (high, high), (low, high)]
        return [low, 0, high] if low < 0 < high else [low, high]
    return [False, True] if isinstance(getattr(control, "value", None), bool) else []


def move(widget: Any, name: str, value: Any) -> None:
    """Set one control, and raise if the widget then reports an error."""
    if value is _CLICK:
        widget.controls[name].click()
    else:
        widget.controls[name].value = value
    if widget.error is not None:
        state = {key: getattr(control, "value", None) for key, control in widget.controls.items()}
        message = f"{type(widget).__name__} failed after a change of {name!r}, at {state}"
        raise AssertionError(message) from widget.error


def move_all(widget: Any, end: int) -> None:
    """Put every control at its first (0) or last (-1) extreme."""
    for name, control in list(widget.controls.items()):
        if (values := extremes(control)) and values[end] is not _CLICK:
            move(widget, name, values[end])


def _single_moves(widget: Any) -> Iterator[tuple[str, Any]]:
    """Each extreme of each control, which is then put back."""
    for name, control in list(widget.controls.items()):
        start = getattr(control, "value", _CLICK)
        values = extremes(control)
        yield from ((name, v) for v in values if v is _CLICK or v != control.value)
        if values and start is not _CLICK and start != control.value:
            yield name, start


def _type_nonsense(widget: Any) -> None:
    """A text box may refuse nonsense with a ValueError, and must then recover."""
    for name, control in widget.controls.items():
        if isinstance(control, ipywidgets.Text | ipywidgets.Textarea):
            start = control.value
            for text in _NONSENSE:
                control.value = text
                if widget.error is not None and not isinstance(widget.error, ValueError):
                    raise AssertionError(f"{name}={text!r} is not handled") from widget.error
            move(widget, name, start)


def sweep(widget: Any) -> list[float]:
    """Try each control alone, then all at one end, then all at the other.

    Returns the seconds that each single move took.
    """
    if widget.error is not None:
        raise AssertionError(f"{type(widget).__name__} opens on an error") from widget.error
    seconds = []
    for name, value in _single_moves(widget):
        start = time.perf_counter()
        move(widget, name, value)
        seconds.append(time.perf_counter() - start)
    _type_nonsense(widget)
    move_all(widget, -1)
    move_all(widget, 0)
    return seconds


def wander(widgets: list[Any], redraws: int) -> None:
    """Share out `redraws` random moves, which reach combinations that `sweep` does not.

    Every move updates the picture. Painting its pixels is the slow part, so one in seven does.
    """
    rng = random.Random(0)
    for step in range(redraws):
        widget = widgets[step % len(widgets)]
        moves = [
            (name, value)
            for name, control in widget.controls.items()
            for value in extremes(control)
            if value is _CLICK or value != control.value
        ]
        with patch.object(Picture, "png", lambda *_: b"") if step % 7 else nullcontext():
            if moves:
                move(widget, *rng.choice(moves))
            else:
                widget.refresh()


def census() -> dict[str, int]:
    """How many figures and widgets are alive."""
    gc.collect()
    kinds = [type(thing) for thing in gc.get_objects()]
    return {
        "figures": sum(issubclass(kind, Figure) for kind in kinds),
        "widgets": sum(issubclass(kind, ipywidgets.Widget) for kind in kinds),
    }

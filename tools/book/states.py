"""Drive a lesson's widget through its plan, and save what it shows, for `static/states.js`.

A widget's folder holds `index.json`, with the controls and each state's values, and a file for each
state, with its picture or scene and its caption.
"""

import base64
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets as ui
import numpy as np
from PIL import Image

from deeprecover_nb.classroom.cells import digest
from deeprecover_nb.widgets.base import LessonWidget
from deeprecover_nb.widgets.viewer import SceneWidget
from tools.book.plans import AS_IT_IS, PLANS, Plan

MOST = 600  # states of one widget


class State(NamedTuple):
    """The value of each control that is no button (None if hidden), and any lasting draw."""

    values: tuple[Any, ...]
    seed: int | None = None


def options(control: Any) -> list[tuple[str, Any]]:
    """Every value that a control takes, with its text."""
    if hasattr(control, "options"):
        return [o if isinstance(o, tuple) else (str(o), o) for o in control.options]
    if isinstance(control, ui.Checkbox):
        return [("no", False), ("yes", True)]
    count = round((control.max - control.min) / control.step)
    values = [_tidy(control.min + k * control.step) for k in range(count + 1)]
    if isinstance(control, ui.FloatLogSlider):
        return [(f"{float(f'{10**e:.2g}'):g}", _tidy(10**e)) for e in values]
    return [(f"{value:g}".replace("-", "−"), value) for value in values]


def _tidy(value: Any) -> Any:
    """Round away the error of adding up steps."""
    return round(value, 9) + 0.0 if isinstance(value, float) else value


class Recorder:
    """Moves the controls as a reader would, but redraws only when a state is saved."""

    def __init__(self, widget: LessonWidget) -> None:
        self.widget, self.plan = widget, PLANS.get(type(widget).__name__, Plan())
        self._buttons = [n for n, c in widget.controls.items() if isinstance(c, ui.Button)]
        self._dials = {n: c for n, c in widget.controls.items() if n not in self._buttons}
        self._seed: int | None = None
        self._opening = self.now()

    def now(self) -> State:
        dials = self._dials.values()
        values = (None if dial.layout.display == "none" else _tidy(dial.value) for dial in dials)
        return State(tuple(values), self._seed)

    def go(self, state: State) -> None:
        for name, value in zip(self._dials, state.values, strict=True):
            self._set(name, value)
        if state.seed != self._seed and self.plan.chance:
            self._press(self.plan.chance, state.seed or 0)

    def states(self) -> list[State]:
        """The opening state, the grids, and where the buttons lead from them."""
        found = {self._opening: None}
        for grid in self.plan.grids:
            self.go(self._opening)
            for state in list(self._grid(list(self._dials), grid)):
                found[state] = None
                for button in self._buttons:
                    found |= dict.fromkeys(self._results(state, button, self.plan.presses))
                if len(found) > MOST:
                    name = type(self.widget).__name__
                    raise ValueError(f"{name} has over {MOST} states. Plan fewer in plans.py.")
        return list(found)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        opening, *others = self.states()
        # Neighbours share their first controls, which are those that cost most to change.
        numbers = {state: k for k, state in enumerate([opening, *sorted(others, key=repr)])}
        lists: dict[str, int] = {}  # the options of a control, which few states change
        index = []
        for state in numbers:
            self.go(state)
            frame = self._frame()
            file = f"{digest(frame)}.json"  # so that no cache pairs it with another build's index
            _write(folder / file, frame)
            places, keys = zip(*map(self._place, self._dials.values()), strict=True)
            presses = {
                button: [numbers[to] for to in self._results(state, button, 1) if to in numbers]
                for button in self._buttons
            }
            offered = [lists.setdefault(key, len(lists)) for key in keys]
            index.append(
                {
                    "at": places,
                    "lists": offered,
                    "draw": state.seed,
                    "presses": presses,
                    "file": file,
                }
            )
        controls = [
            {"name": name, "label": control.description, "kind": _kind(control)}
            for name, control in self.widget.controls.items()
        ]
        texts = list(map(json.loads, lists))
        _write(folder / "index.json", {"controls": controls, "lists": texts, "states": index})

    def _grid(self, names: list[str], grid: Mapping[str, Sequence[Any]]) -> Iterator[State]:
        if not names:
            yield self.now()
            return
        dial, wanted = self._dials[names[0]], grid.get(names[0])
        if wanted is AS_IT_IS or dial.disabled:
            values = [dial.value]
        else:
            values = [value for _, value in options(dial)] if wanted is None else list(wanted)
        for value in values:
            self._set(names[0], value)
            yield from self._grid(names[1:], grid)

    def _results(self, state: State, button: str, times: int) -> Iterator[State]:
        """Where presses lead: one after another, or under each seed for the button of chance."""
        if button == self.plan.chance:
            for seed in range(self.plan.presses):
                self.go(state)
                yield self._press(button, seed)
        else:
            self.go(state)
            for _ in range(times):
                if not self.widget.controls[button].disabled:
                    yield self._press(button)

    def _set(self, name: str, value: Any) -> None:
        if value is not None and value != _tidy(self._dials[name].value):
            with self.widget.quietly():
                self._dials[name].value = value
                self.widget.respond(name)

    def _press(self, button: str, seed: int | None = None) -> State:
        if seed is not None:
            self.widget.rng = np.random.default_rng(seed)
            self._seed = (seed or None) if self.plan.lasting else None
        with self.widget.quietly():
            self.widget.respond(button)
        return self.now()

    @staticmethod
    def _place(dial: Any) -> tuple[int | None, str]:
        """Where a control stands among its options, and their texts."""
        texts, values = zip(*options(dial), strict=True)
        place = None if dial.layout.display == "none" else values.index(_tidy(dial.value))
        return place, json.dumps(texts)

    def _frame(self) -> dict[str, Any]:
        widget = self.widget
        widget.refresh()
        if widget.error is not None:
            raise widget.error
        if isinstance(widget, SceneWidget):
            shown = {"scene": widget.view.scene, "home": widget.view.home}
        else:
            file = io.BytesIO()
            Image.open(io.BytesIO(widget.view.value)).save(file, "webp", quality=85, method=1)
            image = "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()
            shown = {"image": image, "alt": widget.snapshot().alt}
        return shown | {"caption": widget.caption.value}


def _kind(control: Any) -> str:
    kinds = {ui.Button: "button", ui.Checkbox: "checkbox", ui.Dropdown: "choice"}
    return kinds.get(type(control), "slider")


def _write(path: Path, value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    path.write_text(text, encoding="utf-8")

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

from deeprecover_course.classroom.cells import digest
from deeprecover_course.kit.viewer import SceneWidget
from deeprecover_nb.display.widget import LessonWidget
from tools.book.plans import AS_IT_IS, PLANS, Plan

MOST = 600  # states of one widget


class State(NamedTuple):
    """The value of each control that is no button (None if hidden), and any lasting draw."""

    values: tuple[Any, ...]
    seed: int | None = None


class _Drawn(NamedTuple):
    file: str
    places: tuple[int | None, ...]  # of each control, among its options
    texts: tuple[tuple[str, ...], ...]  # of those options
    presses: dict[str, list[State] | None]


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

    def save(self, folder: Path) -> None:
        """Draw the opening state, the grids, and where the buttons lead from them."""
        folder.mkdir(parents=True)
        drawn: dict[State, _Drawn] = {}

        def visit(state: State, steps: int = 0) -> None:
            if state not in drawn:
                if len(drawn) == MOST:
                    name = type(self.widget).__name__
                    raise ValueError(f"{name} has over {MOST} states. Plan fewer in plans.py.")
                drawn[state] = self._draw(state, folder)
            for button, results in drawn[state].presses.items():
                if steps and results and button != self.plan.chance:
                    visit(results[0], steps - 1)

        visit(self._opening)
        for grid in self.plan.grids:
            self.go(self._opening)
            for state in list(self._grid(list(self._dials), grid)):
                visit(state, self.plan.presses)
                for result in drawn[state].presses.get(self.plan.chance or "") or []:
                    visit(result, 1)
        _write(folder / "index.json", self._index(drawn))

    def _index(self, drawn: dict[State, _Drawn]) -> dict[str, Any]:
        numbers = {state: number for number, state in enumerate(drawn)}
        lists: dict[tuple[str, ...], int] = {}  # the options of a control, which few states change
        states = [
            {
                "file": each.file,
                "at": each.places,
                "lists": [lists.setdefault(texts, len(lists)) for texts in each.texts],
                "draw": state.seed,
                "presses": {
                    button: None if ends is None else [numbers[to] for to in ends if to in numbers]
                    for button, ends in each.presses.items()
                },
            }
            for state, each in drawn.items()
        ]
        controls = [
            {"name": name, "label": control.description, "kind": _kind(control)}
            for name, control in self.widget.controls.items()
        ]
        return {"controls": controls, "lists": list(lists), "states": states}

    def _draw(self, state: State, folder: Path) -> _Drawn:
        self.go(state)
        frame = self._frame()
        file = f"{digest(frame)}.json"  # so that no cache pairs it with another build's index
        _write(folder / file, frame)
        places, texts = zip(*map(self._place, self._dials.values()), strict=True)
        return _Drawn(file, places, texts, {b: self._results(state, b) for b in self._buttons})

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

    def _results(self, state: State, button: str) -> list[State] | None:
        """Where a press leads, under each seed for the button of chance; None if it is disabled."""
        if self.widget.controls[button].disabled:
            return None
        results = []
        for seed in range(self.plan.draws) if button == self.plan.chance else [None]:
            self.go(state)
            results.append(self._press(button, seed))
        return results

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
    def _place(dial: Any) -> tuple[int | None, tuple[str, ...]]:
        """Where a control stands among its options, and their texts."""
        texts, values = zip(*options(dial), strict=True)
        place = None if dial.layout.display == "none" else values.index(_tidy(dial.value))
        return place, texts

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

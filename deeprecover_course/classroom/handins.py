"""Reading what a class hands in: whose notebooks are whose, and what each one's feedback says."""

from __future__ import annotations

import importlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .. import LESSONS
from ..kit.checker import ExerciseSet, checked_names
from .cells import parse, text
from .copies import up_to_date
from .imports import lesson_set_up_by, modernised

#: "passed", "wrong" or "blank", by exercise number.
Marks = dict[str, str]
#: Tells the instructor something about a file.
Warn = Callable[[Path, str], None]

MAX_MEGABYTES = 50  # a lesson is under 1

_NOTEBOOK = re.compile(r"(?i)\.ipynb(\.json|\.txt)?$")  # a browser may add an ending
_ARCHIVE = re.compile(r"(?i)\.(zip|tar|t?gz|7z|rar)$")
# Students keep their notebooks, so these words of `ExerciseSet.check` are a file format.
_FEEDBACK = re.compile(r"Exercise (\d+\.\d+): (?:\S+ )?(correct|not yet|no answer yet)\.")
_STATUS = {"correct": "passed", "not yet": "wrong", "no answer yet": "blank"}


class Cell(NamedTuple):
    """A code cell, the marks that its checks gave, and the exception that ended it, if any."""

    source: str
    marks: Marks
    error: str | None


@cache
def course() -> dict[int, ExerciseSet]:
    """The exercises of each lesson that has any."""
    packages = {number: importlib.import_module(name) for number, name in LESSONS.items()}
    return {n: each.exercises for n, each in packages.items() if hasattr(each, "exercises")}


def best(marks: Iterable[tuple[str, str]]) -> Marks:
    """Each exercise's best mark, so that a spare copy of a cell or a lesson costs nothing."""
    return dict(sorted(marks, key=lambda mark: ("blank", "wrong", "passed").index(mark[1])))


def find_students(folder: Path, warn: Warn) -> dict[str, list[Path]]:
    """The notebooks in each subfolder, at any depth, and each loose notebook under its own name."""
    entries = sorted(filter(_visible, os.listdir(folder)), key=lambda name: (name.casefold(), name))
    students: dict[str, list[Path]] = {}
    for name in entries:
        path, stem = folder / name, _NOTEBOOK.sub("", name)
        if os.path.isdir(path):
            students[name] = list(_notebooks(path, warn))
            if not students[name]:
                warn(path, "holds no notebook")
        elif stem != name:
            students[name if stem in entries or stem in students else stem] = [path]
        else:
            advice = "; unpack it" if _ARCHIVE.search(name) else ""
            warn(path, f"no row, as it is neither a folder nor a notebook{advice}")
    return students


def _visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"


def _notebooks(folder: Path, warn: Warn) -> Iterator[Path]:
    def refused(error: OSError) -> None:
        warn(Path(error.filename), f"not read: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refused):
        folders[:] = sorted(filter(_visible, folders))
        for name in sorted(filter(_visible, files)):
            if _NOTEBOOK.search(name):
                yield Path(parent, name)
            elif _ARCHIVE.search(name):
                warn(Path(parent, name), "not read; unpack it")


def read_cells(path: Path) -> list[Cell]:
    """A notebook's code cells as they were saved. `ValueError` says why a file has none."""
    try:
        if not path.is_file():
            raise ValueError("it is a broken link, or no ordinary file")
        if (size := path.stat().st_size / 1e6) > MAX_MEGABYTES:
            raise ValueError(f"it has {size:,.1f} MB, and the limit is {MAX_MEGABYTES}")
        cells = json.loads(path.read_bytes())["cells"]
        return [_saved(cell) for cell in cells if cell["cell_type"] == "code"]
    except OSError as error:
        raise ValueError(error.strerror) from None
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"it is damaged, or no notebook ({error})") from None
    except (KeyError, TypeError, AttributeError):
        raise ValueError("it is JSON, but no notebook of format 4") from None


def code_to_run(path: Path) -> list[tuple[str, ...]]:
    """A readable notebook's code: brought up to date in memory, and with only new imports."""
    codes = [tuple(modernised(cell.source) for cell in read_cells(path))]
    if notebook := parse(path.read_bytes()):
        cells = up_to_date(notebook)["cells"]
        codes.insert(0, tuple(text(cell) for cell in cells if cell["cell_type"] == "code"))
    return list(dict.fromkeys(codes))


def _saved(cell: dict[str, Any]) -> Cell:
    source, texts, error = "".join(cell["source"]), [], None
    for output in cell.get("outputs") or []:
        if output["output_type"] == "error":
            error = str(output.get("evalue"))
        elif "data" in output:
            texts.append("".join(output["data"].get("text/plain", "")))
        elif "print(exercises.check(" in source:
            texts += "".join(output.get("text", "")).splitlines()
    found = filter(None, map(_FEEDBACK.match, texts))
    return Cell(source, best((match[1], _STATUS[match[2]]) for match in found), error)


def _with_lessons(cells: list[Cell]) -> Iterator[tuple[Cell, int | None]]:
    """Each cell with its lesson, told by the set-up cell or by feedback, never by a file's name."""
    lesson = None
    for cell in cells:
        if (imported := lesson_set_up_by(cell.source)) is not None:
            lesson = imported
        for number in cell.marks:
            lesson = int(number.partition(".")[0])
        yield cell, lesson


def lessons_in(cells: list[Cell]) -> set[int]:
    """The lessons that a notebook holds: one, unless a student has joined several."""
    return {lesson for _, lesson in _with_lessons(cells) if lesson is not None}


def mark(cells: list[Cell]) -> tuple[Marks, list[str]]:
    """A notebook's marks, and the exercises that seem to have an answer that no check has seen."""
    marks: list[tuple[str, str]] = []
    unseen = []
    for cell, lesson in _with_lessons(cells):
        marks += cell.marks.items()
        names = checked_names(cell.source)
        for number in (e.number for e in course().get(lesson or 0, []) if e.name in names):
            too_early = cell.error == "name 'exercises' is not defined"  # run before the set-up
            if cell.error is not None and not too_early and number not in cell.marks:
                marks.append((number, "wrong"))
            elif "..." not in cell.source:
                unseen.append(number)
    result = best(marks)
    return result, [n for n in dict.fromkeys(unseen) if result.get(n, "blank") == "blank"]

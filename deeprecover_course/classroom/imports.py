"""A lesson's imports: which lesson they name, and today's form of those that a release saved."""

import re

from .. import LESSONS
from .cells import Cell, Notebook, text

# Releases up to 0.1.0 named a lesson's figures and widgets by its topic. These are in order.
_TOPICS = (
    *("start", "segre", "rank_one", "distance", "lifting", "haar", "null_space", "collisions"),
    *("stable_recovery", "own_network", "training", "sparsity", "twins", "images"),
)
_MOVED = {
    f"deeprecover_nb.{old}": LESSONS[number] + new
    for number, topic in enumerate(_TOPICS)
    if number in LESSONS
    for old, new in [
        (f"exercises.lesson{number:02}", ""),
        (f"figures.{topic}", ".draw"),
        (f"widgets.{topic}", ".draw"),
    ]
}
_MODULE = re.compile(r"\b(from|import) +(deeprecover_nb\.\w+\.\w+)(?= +(import|as)\b)")
_MODULES = re.compile(r"\bfrom +(deeprecover_nb\.\w+) +import +(\([\w\s,]*\)|[\w, ]*\w)")
_WITHDRAWN = re.compile(
    r"(?m)^(from deeprecover_nb\.exercises\.installation import .*|check_installation\(\))$\n?"
)
_SET_UP = re.compile(
    r"(?m)^[ \t]*from deeprecover_(?:course\.l(\d\d)_\w+ import .*\bexercises\b|course\.l00_\w+ "
    r"|nb\.exercises\.(?:lesson(\d\d)|installation)\b)"
)


def lesson_set_up_by(source: str) -> int | None:
    """The number of the lesson whose set-up cell this code is, in any release."""
    found = _SET_UP.findall(source)
    return int("".join(found[0]) or 0) if found else None


def lessons_set_up_in(notebook: Notebook) -> set[int]:
    """The lessons that a notebook sets up: one, unless a student has joined several."""
    code = (text(cell) for cell in notebook["cells"] if cell["cell_type"] == "code")
    return {number for number in map(lesson_set_up_by, code) if number is not None}


def modernised(source: str) -> str:
    """The code, with each import of a lesson's helpers pointed to where they now are."""
    source = _MODULE.sub(lambda found: f"{found[1]} {_MOVED.get(found[2], found[2])}", source)
    return _WITHDRAWN.sub("", _MODULES.sub(_imports_of_modules, source))


def _imports_of_modules(found: re.Match[str]) -> str:
    """Rewrite ``from package import a, b as c``, if any of those modules has moved."""
    names = re.findall(r"(\w+)(?:\s+as\s+(\w+))?", found[2])
    if not any(f"{found[1]}.{name}" in _MOVED for name, _ in names):
        return found[0]
    imports = []
    for name, alias in names:
        package, _, last = _MOVED.get(old := f"{found[1]}.{name}", old).rpartition(".")
        renamed = "" if last == (alias or name) else f" as {alias or name}"
        imports.append(f"from {package} import {last}{renamed}")
    return "; ".join(imports)


def with_modern_imports(notebook: Notebook) -> Notebook:
    """The notebook with its code `modernised`. It equals the given one if none had to change."""

    def renewed(cell: Cell) -> Cell:
        source = modernised(text(cell)) if cell["cell_type"] == "code" else text(cell)
        return cell if source == text(cell) else cell | {"source": source}

    return notebook | {"cells": [renewed(cell) for cell in notebook["cells"]]}

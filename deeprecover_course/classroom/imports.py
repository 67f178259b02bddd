"""A lesson's imports: which lesson they name, and today's form of those that a release saved."""

import re

from .. import LESSONS
from .cells import Cell, Notebook, text

# Releases up to 0.1.0 named a lesson's figures and widgets by its topic. These are in order.
_TOPICS = (
    *("start", "segre", "rank_one", "distance", "lifting", "haar", "null_space", "collisions"),
    *("stable_recovery", "own_network", "training", "sparsity", "twins", "images"),
)
_TOPIC = f"(?P<topic>{'|'.join(_TOPICS)})"
_MOVED = {
    r"exercises\.lesson(?P<number>\d\d) import": "{} import",
    rf"figures import {_TOPIC} as draw\b": "{} import draw",
    rf"figures import {_TOPIC} as\b": "{} import draw as",
    rf"figures import {_TOPIC}(?= *(#|$))": r"{} import draw as \g<topic>",
    rf"(figures|widgets)\.{_TOPIC} import": "{}.draw import",
}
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
    for old, new in _MOVED.items():

        def moved(found: re.Match[str], new: str = new) -> str:
            names = found.groupdict()
            number = int(names["number"]) if "number" in names else _TOPICS.index(names["topic"])
            if number not in LESSONS:
                return found[0]
            return "from " + found.expand(new.format(LESSONS[number]))

        source = re.sub(rf"(?m)\bfrom deeprecover_nb\.{old}", moved, source)
    return _WITHDRAWN.sub("", source)


def with_modern_imports(notebook: Notebook) -> Notebook:
    """The notebook with its code `modernised`. It equals the given one if none had to change."""

    def renewed(cell: Cell) -> Cell:
        source = modernised(text(cell)) if cell["cell_type"] == "code" else text(cell)
        return cell if source == text(cell) else cell | {"source": source}

    return notebook | {"cells": [renewed(cell) for cell in notebook["cells"]]}

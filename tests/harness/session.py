"""Take a lesson through a kernel as a student would."""

import importlib
import re
import sys

from nbformat import NotebookNode

from tools.kernel import Kernel, still
from tools.lessons import ROOT, Lesson, code_cells

_CHECK = re.compile(r'^exercises\.check\(\s*"(\w+)",\s*\1,?\s*\)\s*\Z', re.MULTILINE)
_VANDAL = """
for _value in [v for k, v in globals().items() if k[0] != "_" and k not in ("In", "Out")]:
    if isinstance(_value, list | dict | set):
        _value.clear()
    elif type(_value).__name__ == "ndarray" and _value.flags.writeable:
        _value[...] = 7
    elif type(_value).__name__ == "Generator":
        _value.random()
"""
_JUNK = """
_answer, _exercises = {name}, exercises
_names = [*get_ipython().run_line_magic("who_ls", ""), *"h g N T K S net sum max len".split()]
globals().update(dict.fromkeys(_names, "junk"))
from sympy import *
{name}, exercises = _answer, _exercises
"""


def is_exercise(cell: NotebookNode) -> bool:
    return "exercise" in cell.metadata.get("tags", [])


def exercise_name(cell: NotebookNode) -> str:
    check = _CHECK.search(cell.source)
    if check is None:
        raise ValueError(f'An answer cell ends with exercises.check("name", name):\n{cell.source}')
    return check[1]


def solution(lesson: Lesson, name: str) -> str:
    module = importlib.import_module(f"deeprecover_nb.exercises.lesson{lesson.number}")
    return str(module.exercises[name].solution)


def mistake(lesson: Lesson, name: str) -> str:
    module = importlib.import_module(f"tests.exercises.cases_{lesson.number}")
    return str(module.CASES[name].mistake)


def vandal(lesson: Lesson, name: str) -> str:
    """A wrong answer that also spoils every variable within reach, in place and by name."""
    return mistake(lesson, name) + _VANDAL + _JUNK.format(name=name)


def run_lesson(kernel: Kernel, lesson: Lesson) -> list[NotebookNode]:
    """Run each code cell, and return the cells with their outputs."""
    cells = code_cells(lesson.read_source())
    for cell in cells:
        cell.outputs = kernel.run(cell.source)
    return cells


def work_through(kernel: Kernel, lesson: Lesson) -> list[NotebookNode]:
    """As `run_lesson`, but each cell runs twice: an exercise as a vandal's, and then solved."""
    cells = code_cells(lesson.read_source())
    for cell in cells:
        if is_exercise(cell):
            name = exercise_name(cell)
            question, check = _CHECK.sub("", cell.source), f'\nexercises.check("{name}", {name})'
            for answer, passes in [(vandal, False), (solution, True)]:
                cell.outputs = kernel.run(question + answer(lesson, name) + check)
                assert kernel.evaluate(f"{name!r} in exercises.passed") is passes, name
        else:
            kernel.run(f"{cell.source}\nNone")  # so that no time goes on painting its picture
            cell.outputs = kernel.run(cell.source)
    return cells


def results(cells: list[NotebookNode]) -> dict[str, list[object]]:
    """What each cell showed, leaving out the answer cells and the list of passed exercises."""
    return {
        cell.id: [output.get("data") or output.text for output in still(cell.outputs)]
        for cell in cells
        if not is_exercise(cell) and not re.search(r"^exercises\b", cell.source, re.MULTILINE)
    }


def take_controls(kernel: Kernel) -> None:
    """Overwrite the lesson's variables, then define `controls` and `widgets` in the kernel."""
    kernel.run("globals().update(dict.fromkeys(get_ipython().run_line_magic('who_ls', '')))")
    kernel.run(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
        "from tests.harness import controls\n"
        "widgets = controls.live_widgets()"
    )


def peak_megabytes(kernel: Kernel) -> float:
    """The largest resident size that the kernel has had (not on Windows)."""
    peak = kernel.evaluate("__import__('resource').getrusage(0).ru_maxrss")
    return float(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)

"""Take a lesson through a kernel as a student would."""

import re
import sys

from nbformat import NotebookNode

from deeprecover_course.classroom.handins import course
from tools.kernel import Kernel, still
from tools.lessons import ROOT, Lesson, code_cells

_CHECK = re.compile(r'^exercises\.check\(\s*"(\w+)",\s*\1,?\s*\)\s*\Z', re.MULTILINE)
FIND_TESTS = f"__import__('sys').path.insert(0, {str(ROOT)!r})\n"


def is_exercise(cell: NotebookNode) -> bool:
    return "exercise" in cell.metadata.get("tags", [])


def exercise_name(cell: NotebookNode) -> str:
    check = _CHECK.search(cell.source)
    if check is None:
        raise ValueError(f'An answer cell ends with exercises.check("name", name):\n{cell.source}')
    return check[1]


def run_lesson(kernel: Kernel, lesson: Lesson, twice: bool = False) -> list[NotebookNode]:
    """Run each code cell, or each `twice`, and return the cells with their outputs."""
    cells = code_cells(lesson.read_source())
    for cell in cells:
        if twice:
            kernel.run(f"{cell.source}\nNone")  # so that no time goes on painting its picture
        cell.outputs = kernel.run(cell.source)
    return cells


def work_through(kernel: Kernel, lesson: Lesson) -> list[NotebookNode]:
    """As `run_lesson`, but each exercise is left blank, and then solved.

    After each, the variables that an answer might have used are spoiled.
    """
    cells, number = code_cells(lesson.read_source()), int(lesson.number)
    kernel.run(FIND_TESTS + "from tests.harness.names import restore_builtins, spoil_likely_names")
    for cell in cells:
        if is_exercise(cell):
            name = exercise_name(cell)
            question, check = _CHECK.sub("", cell.source), f'\nexercises.check("{name}", {name})'
            kernel.run("restore_builtins()")
            right = course()[number][name].solution
            for answer, says in [("", "no answer yet"), (right, "correct")]:
                cell.outputs = kernel.run(question + answer + check)
                assert f" {says}." in cell.outputs[-1].data["text/plain"][:32], name
            kernel.run("spoil_likely_names()")
        else:
            cell.outputs = kernel.run(cell.source)
    kernel.run("restore_builtins()")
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
    kernel.run(FIND_TESTS + "from tests.harness import controls")
    kernel.run("widgets = controls.live_widgets()")


def peak_megabytes(kernel: Kernel) -> float:
    """The largest resident size that the kernel has had (not on Windows)."""
    peak = kernel.evaluate("__import__('resource').getrusage(0).ru_maxrss")
    return float(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)

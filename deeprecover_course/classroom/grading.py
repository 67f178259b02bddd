"""The `deeprecover-nb grade` command: a table of who passed which exercise."""

from __future__ import annotations

import argparse
import csv
import io
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from tqdm import tqdm

from deeprecover_nb._messages import counted

from ..kit.checker import Exercise
from .handins import (
    Cell,
    Marks,
    Warn,
    best,
    code_to_run,
    course,
    find_students,
    lessons_in,
    mark,
    read_cells,
)

__all__ = ["main"]

_Runner = Callable[[tuple[str, ...]], tuple[list[Cell], str | None]]

_DESCRIPTION = """Print a CSV table of handed-in lessons: a row for each subfolder or loose
notebook, and passed, wrong or blank for each exercise. Without --run it trusts the feedback saved
in the notebooks, and runs none of their code. Notes on single files go to standard error."""
_RISK = """--run runs the students' code with your rights: it can read, change and send your files.
Use a spare account or a container. It ignores saved and printed feedback, but cannot detect a
copied solution, or code that tampers with the checks."""
# What a spreadsheet may take for a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(
    r"(?i)[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d[\W\d]*$"
)


def main(arguments: list[str]) -> None:
    """Run the command with the arguments that follow the word `grade`."""
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.timeout is not None and not (options.run and options.timeout > 0):
        parser.error("--timeout needs --run, and a positive number of seconds")
    folder, lessons = options.folder.expanduser(), set(options.lesson or course())
    notes: list[str] = []

    def warn(path: Path, text: str) -> None:
        line = f"{path.relative_to(folder)}: {text}."
        notes.append("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line))

    try:
        students = find_students(folder, warn)
    except OSError as error:
        parser.error(f"cannot read the folder {folder}: {error.strerror}")
    if not any(students.values()):
        parser.error("\n".join([f"there is no notebook (.ipynb) in {folder}", *notes]))
    run: _Runner | None = None
    if options.run:
        from .rerun import rerun

        print(_RISK, file=sys.stderr)
        # Notebooks with the same code, such as untouched lessons, run once.
        run = cache(partial(rerun, seconds=options.timeout or 120))
    paths = [path for own in students.values() for path in own]
    try:
        with tqdm(paths, "Running" if run else "Reading", unit=" notebooks") as bar:
            marks = {path: _mark_notebook(path, folder, lessons, run, warn) for path in bar}
    except KeyboardInterrupt:
        parser.exit(130, "Interrupted, so there is no table.\n")
    except (OSError, RuntimeError) as error:
        parser.exit(1, f"Could not start a kernel with {sys.executable}: {error}\n")
    rows = {
        name: _merge({p: marks[p] for p in own}, folder, warn) for name, own in students.items()
    }
    columns = [exercise for lesson in sorted(lessons) for exercise in course()[lesson]]
    _print_table(rows, columns)
    print(*sorted(notes), _summary(rows, columns), sep="\n", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="deeprecover-nb grade", description=_DESCRIPTION, epilog=_RISK, allow_abbrev=False
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="what the class handed in; it is only read")
    add(
        "--lesson",
        type=int,
        action="append",
        choices=sorted(course()),
        metavar="N",
        help="mark only lesson N; repeat it for several (default: all)",
    )
    add("--run", action="store_true", help="run each notebook in a fresh kernel, and mark that")
    add("--timeout", type=float, metavar="SECONDS", help="for each notebook run (default: 120)")
    return parser


def _mark_notebook(
    path: Path, folder: Path, lessons: set[int], run: _Runner | None, warn: Warn
) -> Marks:
    try:
        cells = read_cells(path)
        held = lessons_in(cells)
    except ValueError as error:
        warn(path, f"not read: {error}")
        return {}
    if not held:
        warn(path, "not marked, as it is no lesson of this course")
    for lesson in held - {0, *course()}:
        warn(path, f"lesson {lesson} is not in this version of the course")
    for lesson in held & lessons:
        if path.parent != folder and f"{lesson:02}_" not in path.name:
            warn(path, f"renamed; read as lesson {lesson}")
    if not held & lessons:
        return {}
    saved, unseen = mark(cells)
    if run is None:
        if unseen:
            warn(path, f"no saved feedback on the answer to {', '.join(unseen)}; try --run")
        return saved
    marks: Marks = {}
    for code in code_to_run(path):  # an old lesson's own text gives a wrong answer a second chance
        cells, stopped = run(code)
        marks = best([*marks.items(), *mark(cells)[0].items()])
        if stopped or "wrong" not in marks.values():
            break
    if stopped:
        warn(path, f"{stopped}, so no later cell ran")
    if lost := [n for n in sorted(saved) if saved[n] == "passed" != marks.get(n)]:
        warn(path, f"saved as passed, but did not pass when run: {', '.join(lost)}")
    return marks


def _merge(notebooks: dict[Path, Marks], folder: Path, warn: Warn) -> Marks:
    """One student's marks. Two copies of a lesson get a note if both have work in them."""
    first: dict[str, Path] = {}
    for path, marks in notebooks.items():
        for lesson in {n.partition(".")[0] for n, status in marks.items() if status != "blank"}:
            if first.setdefault(lesson, path) != path:
                other = first[lesson].relative_to(folder)
                warn(path, f"lesson {lesson} is also in {other}; each exercise's best mark counts")
    return best(mark for marks in notebooks.values() for mark in marks.items())


def _print_table(rows: dict[str, Marks], columns: list[Exercise]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file is UTF-8, whatever the console is
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["student", *(e.number for e in columns)])
    for name, marks in rows.items():
        name = re.sub(r"[\x00-\x1f]", " ", unicodedata.normalize("NFC", name))  # macOS splits é
        text = f"'{name}" if _NOT_TEXT.match(name) else name
        table.writerow([text, *(marks.get(e.number, "blank") for e in columns)])
    sys.stdout.flush()


def _summary(rows: dict[str, Marks], columns: list[Exercise]) -> str:
    """The five exercises with the most wrong answers, and then the fewest passes."""
    counts = {e: Counter(marks.get(e.number, "blank") for marks in rows.values()) for e in columns}
    # An exercise that nobody tried was probably not set.
    hard = [e for e in columns if len(rows) not in (counts[e]["blank"], counts[e]["passed"])]
    hard.sort(key=lambda e: (-counts[e]["wrong"], counts[e]["passed"]))
    lines = [
        f"  {e.number} {e.title}: "
        + ", ".join(f"{counts[e][status]} {status}" for status in ("wrong", "blank", "passed"))
        for e in hard[:5]
    ]
    if lines:
        verdict = "The hardest exercises:"
    elif any(count["passed"] for count in counts.values()):
        verdict = "Every exercise that was tried was passed by all."
    else:
        verdict = "No exercise has an answer."
    return "\n".join([f"{counted(len(rows), 'student')}. {verdict}", *lines])

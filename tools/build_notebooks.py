"""Rebuild the saved notebooks whose sources changed: `python launch.py build [NN ...]`."""

import argparse
import json
import shutil
import sys
from collections.abc import Sequence

import nbformat

from deeprecover_course.classroom.cells import digest, is_as_built, is_untouched, parse, seal
from deeprecover_nb.files.disk import write_atomically
from tools.kernel import CellError, fresh_kernel, still
from tools.lessons import Lesson, code_cells, find_lessons


def is_behind(lesson: Lesson) -> bool:
    """Whether the source or the notebook changed after the notebook was built."""
    if not is_as_built(lesson.saved):
        return True
    built_from = lesson.read_saved().metadata.get("source_digest")
    return bool(built_from != lesson.read_source().metadata.source_digest)


def build(lesson: Lesson) -> None:
    """Run the source and save it with its outputs. A failure leaves the old notebook alone."""
    notebook = lesson.read_source()
    with fresh_kernel() as kernel:
        for cell in code_cells(notebook):
            cell.outputs = still(kernel.run(cell.source))
            for output in cell.outputs:
                if "execution_count" in output:  # with a count, a cell looks already run
                    output.execution_count = None
    nbformat.validate(notebook)
    notebook.metadata.build_digest = seal(json.loads(nbformat.writes(notebook)))
    _keep_edits(lesson)
    write_atomically(lesson.saved, (nbformat.writes(notebook) + "\n").encode())


def _keep_edits(lesson: Lesson) -> None:
    """Set aside a notebook in which someone has worked since it was built."""
    if not lesson.saved.exists():
        return
    content = lesson.saved.read_bytes()
    if not is_untouched(parse(content)):
        copy = lesson.saved.with_name(f"edited_{lesson.name}_{digest(content.hex())}.ipynb")
        shutil.copy2(lesson.saved, copy)
        print(f"{lesson.saved.name} had been edited; that version is kept as {copy.name}")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="launch.py build", description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="NN", help="rebuild these, changed or not")
    parser.add_argument("--force", action="store_true", help="rebuild every lesson")
    options = parser.parse_args(arguments)
    try:
        lessons = find_lessons(options.lessons)
    except ValueError as error:
        parser.error(str(error))
    status = 0
    for lesson in lessons:
        try:
            if options.force or options.lessons or is_behind(lesson):
                build(lesson)
                print(f"{lesson.name}: built, {lesson.saved.stat().st_size // 1000} kB", flush=True)
            else:
                print(f"{lesson.name}: up to date")
        except (CellError, ValueError) as error:
            print(f"{lesson.name}: not built. {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())

"""What a notebook's own JSON tells: which cells are as shipped, and whether all of it is.

A shipped cell's id is a digest of its text, and Jupyter keeps the id when the text is edited.
Students hold notebooks of every release, so these digests must never change their form.
"""

# Standard library only, and no relative import: the wheel's build runs this file by its path.
import hashlib
import json
import re
from pathlib import Path
from typing import Any, TypeAlias

Cell: TypeAlias = dict[str, Any]
Notebook: TypeAlias = dict[str, Any]

LESSON_FILES = "[0-9][0-9]_*.ipynb"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def parse(content: bytes) -> Notebook | None:
    """The notebook in these bytes, or None if they hold none."""
    try:
        notebook: Notebook = json.loads(content)
        fingerprint(notebook)
        return notebook if isinstance(notebook["metadata"], dict) else None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def text(cell: Cell) -> str:
    return "".join(cell["source"])


def tags(cell: Cell) -> list[str]:
    return list(cell["metadata"].get("tags", []))


def slide_type(cell: Cell) -> str:
    return str(cell["metadata"].get("slideshow", {}).get("slide_type", ""))


def cell_id(source: str, occurrence: int) -> str:
    return digest([source, occurrence])


def is_lessons(cell: Cell) -> bool:
    """Whether the cell came with a lesson, edited or not. Jupyter's own ids have other forms."""
    return bool(re.fullmatch("[0-9a-f]{12}", str(cell.get("id"))))


def is_shipped(cell: Cell) -> bool:
    """Whether the cell still has the text that some release gave it."""
    return any(cell.get("id") == cell_id(text(cell), n) for n in range(1, 33))


def fingerprint(notebook: Notebook) -> str:
    """A digest of what an author writes, unchanged by running and saving the notebook."""
    rows = []
    for cell in notebook["cells"]:
        if text(cell):  # Shift+Enter on the last cell adds an empty one
            proof = [cell["metadata"]["exercise"]] if "exercise" in cell["metadata"] else []
            rows.append([cell["cell_type"], text(cell), tags(cell), slide_type(cell), *proof])
    return digest(rows)


def version(notebook: Notebook) -> object:
    """The fingerprint that the notebook had when it was shipped."""
    return notebook["metadata"].get("source_digest")


def is_untouched(notebook: Notebook | None) -> bool:
    """Whether nobody has typed in it. It may have been run."""
    return notebook is not None and fingerprint(notebook) == version(notebook)


def seal(notebook: Notebook) -> str:
    """A digest of the whole file, outputs included, which the build saves as `build_digest`."""
    return digest(notebook | {"metadata": notebook["metadata"] | {"build_digest": ""}})


def is_as_built(path: Path) -> bool:
    notebook = parse(path.read_bytes()) if path.is_file() else None
    return notebook is not None and notebook["metadata"].get("build_digest") == seal(notebook)


def sources_of(folder: Path) -> list[Path]:
    """The files from which a clone's folder of notebooks is built."""
    return sorted(folder.parent.glob("deeprecover_course/l[0-9][0-9]_*/lesson.py"))


def lessons_in(folder: Path) -> list[Path]:
    """The course's notebooks, in order. In a clone they are those with a source, and no strays."""
    if sources := sources_of(folder):
        return [folder / f"{source.parent.name[1:]}.ipynb" for source in sources]
    return sorted(folder.glob(LESSON_FILES))


def publishable(folder: Path) -> list[Path]:
    """A clone's lessons, for a wheel, a book or a talk. Exits unless each is as it was built."""
    lessons = lessons_in(folder)
    if changed := [lesson.name for lesson in lessons if not is_as_built(lesson)]:
        raise SystemExit(
            f"Stopped, because these files in {folder} are missing or not as they were built, and "
            f"may hold answers or lack pictures: {', '.join(changed)}.\n"
            "`python3 launch.py update` moves your work to deeprecover-lessons and restores them "
            "from git. Without git, or for a lesson that you wrote, run `python3 launch.py build`."
        )
    return lessons

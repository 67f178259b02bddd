"""Work that was saved in a clone's notebooks/, where it blocks `git pull`, goes to the copy."""

import subprocess
from pathlib import Path

from deeprecover_nb.files.disk import write_atomically

from .cells import is_as_built, is_untouched, lessons_in, parse
from .copies import NOTATION, back_up, backup_of, read, replace


def _git(folder: Path, *arguments: str) -> bytes:
    """What git prints, or nothing if it fails or is not installed."""
    try:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True).stdout
    except OSError:
        return b""


def _receive(target: Path, content: bytes, origin: str) -> None:
    """Put work in the copy, beside any that is there. Its backup records that this was done."""
    notebook, backup = parse(content), backup_of(target, content)
    if not content or backup.exists():
        return
    if notebook and not is_untouched(notebook):
        free = not target.exists() or read(target) == content or is_untouched(parse(read(target)))
        home = target if free else target.with_name(backup.name)
        replace(home, content)
        print(f"Carried your work from {origin} to {home}")
    elif notebook is None:
        print(f"{origin} cannot be read as a notebook. It is kept as {backup}")
    back_up(target, content)


def _copy_own_files(source: Path, folder: Path) -> None:
    course = {*lessons_in(source), source / NOTATION}
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source)
        if {".ipynb_checkpoints", "__pycache__"} & {*name.parts}:
            continue
        if path.is_file() and path not in course and not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name, path.read_bytes())
            print(f"Copied your {name} to {folder}")


def carry_over(source: Path, folder: Path) -> None:
    """Move work from the lessons in `source` to `folder`, and restore them if git can.

    What was put away with `git stash` counts too. The first time, copy the student's other files.
    """
    first = not (folder / NOTATION).exists()  # the last file that a first start writes
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in lessons_in(source):
        if is_as_built(lesson):
            continue
        content, committed = read(lesson), _git(source, "show", f"HEAD:./{lesson.name}")
        restorable = is_untouched(parse(committed))
        if restorable and content == committed:
            continue
        _receive(folder / lesson.name, content, f"{source.name}/{lesson.name}")
        if restorable:
            _git(source, "checkout", "HEAD", "--", lesson.name)
    for stash in _git(source, "stash", "list", "--format=%H").decode().split():
        changed = _git(source, "diff", "--name-only", "--relative", "-z", f"{stash}^", stash)
        for name in changed.decode(errors="replace").split("\0"):
            if name.endswith(".ipynb") and "/" not in name:
                _receive(folder / name, _git(source, "show", f"{stash}:./{name}"), "git stash")
    if first:
        _copy_own_files(source, folder)

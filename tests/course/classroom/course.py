"""Tiny courses, and what a student does to them."""

import json
import uuid
from collections import Counter

import nbformat

from deeprecover_course.classroom import cells


def prose(source, **metadata):
    return {
        "cell_type": "markdown",
        "id": str(uuid.uuid4()),
        "metadata": metadata,
        "source": source,
    }


def code(source, **metadata):
    return prose(source, **metadata) | {"cell_type": "code", "execution_count": None, "outputs": []}


def exercise(name, value="..."):
    return code(f'{name} = {value}\n\nexercises.check("{name}", {name})', tags=["exercise"])


def proof(name):
    return prose("*Your proof.*", tags=["exercise"], exercise=name)


def write(path, notebook):
    path.write_text(json.dumps(notebook))


def read(path):
    notebook = json.loads(path.read_bytes())
    nbformat.validate(nbformat.from_dict(notebook))
    return notebook


def texts(path):
    return [cells.text(cell) for cell in read(path)["cells"]]


def ship(folder, name, *content):
    """Build a lesson as tools.build_notebooks does."""
    seen = Counter()
    for cell in content:
        seen[cell["source"]] += 1
        cell["id"] = cells.cell_id(cell["source"], seen[cell["source"]])
    notebook = {"cells": list(content), "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    notebook["metadata"]["source_digest"] = cells.fingerprint(notebook)
    notebook["metadata"]["build_digest"] = cells.seal(notebook)
    package = folder.parent / "deeprecover_course" / f"l{name.removesuffix('.ipynb')}"
    for each in (folder, package):
        each.mkdir(parents=True, exist_ok=True)
    (package / "lesson.py").touch()
    if not (folder / "notation.md").exists():
        (folder / "notation.md").write_text("# Notation\n")
    write(folder / name, notebook)


def edit(path, old, new, then=()):
    """Retype part of the first cell that holds `old`, run it, and add cells below."""
    notebook = read(path)
    index, cell = next((i, c) for i, c in enumerate(notebook["cells"]) if old in cells.text(c))
    cell["source"] = cells.text(cell).replace(old, new)
    if cell["cell_type"] == "code":
        cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": f"ran {new}"}]
    notebook["cells"][index + 1 : index + 1] = then
    write(path, notebook)


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

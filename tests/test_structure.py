"""Imports run one way."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from itertools import pairwise

from deeprecover_course import LESSONS
from tools.lessons import ROOT

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in ("deeprecover_course", "deeprecover_nb", "tools", "benchmarks", "tests/harness")
    for path in (ROOT / folder).rglob("*.py")
}


def imports(module):
    """Everything that a file imports, inside functions and for type checking too."""
    package = module if FILES[module].stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (
                f"{base}.{a.name}" if f"{base}.{a.name}" in FILES else base for a in node.names
            )


def test_no_files_import_each_other():
    order = list(TopologicalSorter({name: set(imports(name)) for name in FILES}).static_order())
    assert order.index("deeprecover_nb.networks.shifts") < order.index("deeprecover_nb")


def test_the_mathematics_uses_only_what_comes_before_it():
    layers = [f"deeprecover_nb.{name}" for name in ("tensors", "networks", "stability", "recovery")]
    barred = ["matplotlib", "ipywidgets", "sympy", "IPython"]
    barred += [f"deeprecover_nb.{name}" for name in ("display", "files", "playground", "widgets")]
    for later, layer in pairwise(["deeprecover_nb.reporting", *reversed(layers)]):
        barred.append(later)
        assert not [name for name in used_by(layer) if name.startswith(tuple(barred))]


def used_by(prefix):
    used = {name for module in FILES if module.startswith(prefix) for name in imports(module)}
    assert used
    return used


def test_the_library_never_imports_or_names_the_course():
    assert not [name for name in used_by("deeprecover_nb") if name.startswith(("tools", "tests"))]
    for module, path in FILES.items():
        if module.startswith("deeprecover_nb"):
            assert "deeprecover_course" not in path.read_text(encoding="utf-8"), module


def test_a_lesson_uses_only_the_kit_and_the_lessons_before_it():
    for number, package in LESSONS.items():
        allowed = ("deeprecover_course.kit", *(LESSONS[n] for n in LESSONS if n <= number))
        ours = [name for name in used_by(package + ".") if name.startswith("deeprecover_course")]
        assert all(name.startswith(allowed) for name in ours), package
    ours = [name for name in used_by("deeprecover_course.kit") if "deeprecover_course" in name]
    assert all(name.startswith("deeprecover_course.kit") for name in ours)


def test_the_course_does_without_the_tools():
    assert not [n for n in used_by("deeprecover_course") if n.startswith(("tools", "tests"))]


def test_the_tools_do_without_the_tests():
    assert not [name for name in used_by("tools") if name.startswith("tests")]

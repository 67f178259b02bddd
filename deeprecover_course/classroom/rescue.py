"""Code that must stay code, although the new lesson replaces the cell that held it.

There are two kinds: the lines that a student added to the set-up cell, and the imports and
definitions that their work uses and that the new lesson lacks. Each gets a cell of its own, which
from then on counts as the student's.
"""

import ast
import re
import symtable
from typing import NamedTuple

from ..kit.checker import checked_names
from .cells import Cell, Notebook, is_lessons, is_shipped, tags, text
from .imports import lesson_set_up_by, modernised

_ADDED = "# Kept from your set-up cell."
_NEEDED = "# Kept from the earlier version of this lesson, because your work uses it."
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign)
_HELPERS = re.compile(r"from deeprecover_course\.[\w.]+ import [\w, ]+(#.*)?")


class _Code(NamedTuple):
    """Some code, with the global names that it sets and those that it reads."""

    source: str
    sets: set[str]
    reads: set[str]


def rescued(old: Notebook, new: Notebook) -> Notebook:
    """The old notebook, with cells added for the code that would otherwise go."""
    staying = {cell["id"] for cell in new["cells"]}

    def is_replaced(cell: Cell) -> bool:
        return is_lessons(cell) and "exercise" not in tags(cell) and cell["id"] not in staying

    cells: list[Cell] = []
    lost: list[_Code] = []  # what the replaced cells have defined so far
    known: set[str] = set()  # and the names that the student's cells have set
    for cell, provided in zip(old["cells"], _provided(old, new), strict=True):
        if is_replaced(cell):
            lost += _definitions(_source(cell))
            kept = _set_up_again(cell, new) or [cell]
            known.update(*(_read(_source(added)).sets for added in kept[1:]))
            cells += kept
        elif is_shipped(cell):
            cells.append(cell)
        else:
            work = _read(_source(cell))
            known |= work.sets
            if needed := _needed(work.reads, lost, known | provided):
                known.update(*(definition.sets for definition in needed))
                cells.append(_cell(_NEEDED, [definition.source for definition in needed]))
            cells.append(cell)
    return old | {"cells": cells}


def _provided(old: Notebook, new: Notebook) -> list[set[str]]:
    """For each old cell, the names that the new lesson sets above the exercise that follows it."""
    names: set[str] = set()
    above: dict[str, set[str]] = {}
    for source in map(_source, new["cells"]):
        above |= dict.fromkeys(checked_names(source), names)
        names = names | _read(source).sets
    provided = []
    for source in map(_source, reversed(old["cells"])):
        names = next((above[name] for name in checked_names(source) if name in above), names)
        provided.append(names)
    return provided[::-1]


def _set_up_again(cell: Cell, new: Notebook) -> list[Cell]:
    """For a set-up cell, the new one, and then the other lines of the old one if it was edited."""
    set_ups = [each for each in new["cells"] if lesson_set_up_by(_source(each)) is not None]
    if not set_ups or lesson_set_up_by(_source(cell)) is None:
        return []
    current = set(text(set_ups[0]).splitlines()) - {""}
    lines = modernised(text(cell)).splitlines()
    added = [line for line in lines if line not in current and not _HELPERS.fullmatch(line)]
    if is_shipped(cell) or not "".join(added).strip():
        return [set_ups[0]]
    return [set_ups[0], _cell(_ADDED, added)]


def _needed(names: set[str], lost: list[_Code], known: set[str]) -> list[_Code]:
    """The latest definitions of those names that are not known, after those that they use."""
    missing, needed = names - known, list[_Code]()
    for definition in reversed(lost):
        if definition.sets & missing and not definition.sets & known:
            missing = (missing - definition.sets) | (definition.reads - known)
            needed.insert(0, definition)
    return needed


def _definitions(source: str) -> list[_Code]:
    """The imports, functions and assignments in a cell, less what one of its loops goes on with."""
    try:
        statements = ast.parse(_python(modernised(source))).body
    except (SyntaxError, ValueError):
        return []
    loops = [_read(ast.unparse(s)) for s in statements if isinstance(s, ast.For | ast.While)]
    found = []
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):  # one name at a time
            for alias in list(statement.names):
                statement.names = [alias]
                found.append(_read(ast.unparse(statement)))
        elif isinstance(statement, _DEFINITIONS):
            code = _read(ast.unparse(statement))
            unfinished = any(code.sets & (loop.reads | loop.sets) for loop in loops)
            if not (unfinished and isinstance(statement, ast.Assign)):
                found.append(code)
    return found


def _read(source: str) -> _Code:
    """Code that does not compile sets and reads nothing."""

    def globals_read(scope: symtable.SymbolTable) -> set[str]:
        own = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
        return own.union(*map(globals_read, scope.get_children()))

    try:
        table = symtable.symtable(_python(source), "cell", "exec")
    except (SyntaxError, ValueError):
        return _Code(source, set(), set())
    sets = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    return _Code(source, sets, globals_read(table))


def _python(source: str) -> str:
    """A cell's code without IPython's own commands."""
    return re.sub(r"(?m)^[%!].*", "", source)


def _source(cell: Cell) -> str:
    return text(cell) if cell["cell_type"] == "code" else ""


def _cell(heading: str, lines: list[str]) -> Cell:
    source = heading + "\n" + "\n".join(lines).strip("\n")
    unrun: Cell = {"execution_count": None, "outputs": []}
    return unrun | {"cell_type": "code", "id": "", "metadata": {}, "source": source}

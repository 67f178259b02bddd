"""Which global names a cell's statements set and read, and which statements a name comes from."""

import ast
import re
import symtable
from collections.abc import Sequence
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager


class Statement(NamedTuple):
    """`fills` are the names whose values it may change in place, as a loop that appends does."""

    source: str
    sets: set[str]
    reads: set[str]
    fills: set[str]


def statements(cell: str) -> list[Statement]:
    """A cell's statements, with an import for each name. Code that does not compile has none."""
    try:
        timed = re.sub(r"(?m)^%%?time(it)?\b *", "", cell)
        found = []
        for node in ast.parse(TransformerManager().transform_cell(timed)).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in list(node.names):
                    node.names = [alias]
                    found.append(_describe(node))
            else:
                found.append(_describe(node))
    except (SyntaxError, ValueError):
        return []
    return found


def names_set(code: Sequence[Statement]) -> set[str]:
    return {name for statement in code for name in statement.sets}


def names_needed(code: Sequence[Statement]) -> set[str]:
    """The names that some code reads before it has set them."""
    return {name for i, each in enumerate(code) for name in each.reads - names_set(code[:i])}


def origins(names: set[str], code: Sequence[Statement], given: set[str]) -> list[Statement]:
    """The statements that gave these names their last values, starting from the `given` ones."""
    missing, needed = set(names), list[Statement]()
    for statement in reversed(code):
        if (statement.sets | statement.fills) & missing:
            missing = (missing - statement.sets) | (statement.reads - given)
            needed.insert(0, statement)
    return needed


def _describe(node: ast.stmt) -> Statement:
    def globals_read(scope: symtable.SymbolTable) -> set[str]:
        own = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
        return own.union(*map(globals_read, scope.get_children()))

    table = symtable.symtable(source := ast.unparse(node), "cell", "exec")
    sets = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    reads = globals_read(table)
    if isinstance(node, ast.AugAssign):
        reads |= sets
    elif not isinstance(node, ast.Assign):  # a loop reads its own variable, and a function itself
        reads -= sets
    changed = re.findall(r"(\w+)(?:\[.*\] \S?= |\[[^=]*\], .* = |\.(?:append|extend)\()", source)
    defines = isinstance(node, ast.FunctionDef | ast.ClassDef)
    return Statement(source, sets, reads, set() if defines else reads & set(changed))

"""Reading a table of text: its numbers, or a refusal with the options that were seen to work."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .._checks import within_limit
from .._types import Array
from . import cells
from .cells import COMMENT, Doubt, Fault, Row, is_value, is_word, split
from .layout import Layout, Options, find_layout

ADVICE = "Save it as .npy with numpy.save."
_SAMPLE = 1000  # lines that decide the layout
_WIDEST = 2**22  # cells that are held as strings at once
_BLOCK = re.compile(r"(?s).{1,65536}(?:[^\n]*\n?){5}")  # whole lines, and several of them
_NO_TABLE = {
    r"\x00|\A\ufffd[\x02-\x05]": "It is neither text nor a .npy, .npz, .mat or .wav file (a pickle "
    "is never loaded). Unpack it if it is compressed, or convert it.",
    r"%%MatrixMarket": "It is in Matrix Market's format. Read it with scipy.io.mmread.",
    r"# type: .*(sparse|diagonal|permutation|range)|# ndims": "It is no plain table. For a "
    "file of Octave's, use full() and save -v7.",
    r"1\.0+e[+-]\d+ \*": "It has a factor such as 1.0e+03 above it. In MATLAB, use writematrix.",
}


def read_table(text: str, options: Options) -> Array:
    """Return the matrix. A refusal suggests only options with which the file has been read."""
    try:
        return _read(text, options)
    except Fault as error:
        fault = error.with_traceback(None)
    if ways := list(_ways(text, options, fault, {})):
        raise ValueError(f"{fault} To read the file as it is, give {', or '.join(ways)}.")
    if isinstance(fault, Doubt):  # settling it leads to another fault, so name that one
        _read(text, replace(options, **fault.readings[-1]))
    raise fault


def _ways(text: str, options: Options, fault: Fault, given: dict[str, Any]) -> Iterator[str]:
    """Try each reading, and follow it through any further doubts."""
    for tried in (given | more for more in fault.readings if not more.keys() & given.keys()):
        try:
            rows, columns = _read(text, replace(options, **tried)).shape
        except Fault as further:
            if isinstance(fault, Doubt) or isinstance(further, Doubt):
                yield from _ways(text, options, further, tried)
        except ValueError:
            continue
        else:
            call = ", ".join(f"{key}={value!r}" for key, value in tried.items())
            yield f"{call} (for {rows} × {columns} numbers)"


def _blocks(text: str, top: int) -> Iterator[tuple[int, list[str]]]:
    """The lines below the line `top`, in lists, each with the number of its first line."""
    start = 0
    for _ in range(min(top, len(text))):
        start = text.find("\n", start) + 1 or len(text)
    for block in _BLOCK.finditer(text, start):
        if (size := block.end() - block.start()) > _WIDEST:
            within_limit(size, "characters in five lines", ADVICE)
            within_limit(sum(map(block[0].count, ",;|\t ")), "cells in five lines", ADVICE, _WIDEST)
        lines = block[0].removesuffix("\n").split("\n")
        yield top + 1, lines
        top += len(lines)


def _read(text: str, options: Options) -> Array:
    start, lines = next(_blocks(text, options.skip_rows), (1, [""]))
    sample = "\n".join(lines := lines[:_SAMPLE])
    for pattern, problem in _NO_TABLE.items():
        if re.search(pattern, sample):
            raise ValueError(problem)
    if "# name:" in sample and text.count("# name:") > 1:
        raise ValueError("It holds several variables. In Octave, save -v7.")
    if stated := re.fullmatch(r'"?sep=(.)"?', lines[0]):  # Excel's hint
        hinted = replace(options, delimiter=options.delimiter or stated[1], skip_rows=start)
        return _read(text, hinted)
    delimiter = options.delimiter or cells.find_delimiter(lines, options.decimal)
    rows = [split(i, line, delimiter) for i, line in enumerate(lines, start)]
    if not (rows := [row for row in rows if row.width and not COMMENT.match(row.text)]):
        end = start + len(lines) - 1
        raise Fault(f"It holds no numbers down to line {end}.", {"skip_rows": end})
    return _read_numbers(text, find_layout(rows, delimiter, options), delimiter, options)


def _read_numbers(text: str, layout: Layout, delimiter: str, options: Options) -> Array:
    """NumPy converts each block of plain lines, and any other block is read cell by cell."""
    height, width = text.count("\n") - layout.top, layout.columns.stop - layout.columns.start
    within_limit(height * width, "cells of text", ADVICE)
    matrix, filled, gap = np.empty((height + 1, width)), 0, None
    decimal, grouped = options.decimal, True
    if not decimal:
        decimal, grouped = cells.find_decimal(layout.rows, layout.columns, delimiter)
    read = cells.number_reader(decimal, grouped)
    for start, lines in _blocks(text, layout.top):
        if not gap and (block := _read_plain(lines, layout, delimiter, decimal)) is not None:
            matrix[filled : filled + len(block)] = block
            filled += len(block)
            continue
        for row in (split(i, line, delimiter) for i, line in enumerate(lines, start)):
            if not row.width and not options.skip_empty and _may_be_missing(row, layout):
                problem = "is an empty row, which may stand for missing data."
                gap = gap or Doubt(row, problem, {"skip_empty": True})
                if row.text == '""':  # no spreadsheet's padding, but pandas' NaN
                    raise gap
            elif row.width and not _is_comment(row, layout):
                if gap:
                    raise gap
                matrix[filled] = _read_row(row, layout, read)
                filled += 1
    return matrix[:filled]


def _read_plain(lines: list[str], layout: Layout, delimiter: str, decimal: str) -> Array | None:
    """The numbers, if every line is a row of finite ones that NumPy can read."""
    if layout.margin or not lines[0].strip():
        return None
    if decimal == ",":
        swap = str.maketrans(".,", ",.")
        lines, delimiter = "\n".join(lines).translate(swap).split("\n"), delimiter.translate(swap)
    first, width = layout.columns.start, layout.columns.stop
    row = np.dtype([("initials", "U1", (first,)), ("numbers", float, (width - first,))])
    between = None if delimiter == " " else delimiter
    try:
        block = np.loadtxt(lines, row, comments=None, delimiter=between, quotechar='"', ndmin=1)
    except ValueError:
        return None
    comments = np.isin(block["initials"], list("#%/ ")).any()
    plain = len(block) == len(lines) and not comments and np.isfinite(block["numbers"]).all()
    return block["numbers"] if plain else None


def _may_be_missing(row: Row, layout: Layout) -> bool:
    """Whether an empty row stands where a row of numbers could, and is written as one would be."""
    below = row.line > layout.rows[0].line
    if row.cells[1:] or '"' in row.text:
        return below or layout.named
    return below and layout.columns.stop == 1


def _is_comment(row: Row, layout: Layout) -> bool:
    """A line that fits the table is a row even if it starts with #N/A, or a label like % done."""
    if not COMMENT.match(row.text):
        return False
    error = row.line > layout.rows[0].line and is_value(row.cells[0])
    values = row.width == layout.columns.stop and all(map(is_value, row.cells[layout.columns]))
    return not (values or (error and len(row.cells) >= layout.columns.stop))


def _read_row(row: Row, layout: Layout, read: Callable[[str], float]) -> list[float]:
    """Convert a row, or name its first fault."""
    first, width = layout.columns.start, layout.columns.stop
    if len(row.cells) < width or row.width > width or any(row.cells[: layout.margin]):
        shown = f"{row.text.strip()[:60]!r} does not have the {width} cells of the other rows."
        readings: list[dict[str, Any]] = [{"decimal": ","}] if width == 2 else []
        raise Fault(f"Line {row.line} is ragged: {shown}", *readings, *_heading_to(row, layout))
    numbers = [read(cell) for cell in row.cells[first:width]]
    if all(map(math.isfinite, numbers)):
        if COMMENT.match(row.text):
            raise Fault(f"Line {row.line} may be a row or a comment. Change it, or delete it.")
        return numbers
    column = next(i for i, number in enumerate(numbers, first) if not math.isfinite(number))
    cell, readings = row.cells[column], _heading_to(row, layout)
    if cells.NUMBER.fullmatch(cell):
        readings = [{"decimal": ","}, {"decimal": "."}]
    elif column == first and row.line == layout.rows[0].line:
        readings.append({"index": True})
    found = f"holds {cell[:40]!r}" if cell else "is empty"
    rule = "Every entry must be a real number, and none may be NaN, infinite or missing."
    raise Fault(f"Line {row.line}, column {column + 1} {found}. {rule}", *readings)


def _heading_to(row: Row, layout: Layout) -> list[dict[str, Any]]:
    """The heading may reach to the last line of words, or to a fault at the very top."""
    ends = [other.line for other in layout.rows if all(map(is_word, other.filled))]
    if ends and row.line <= ends[-1]:
        return [{"skip_rows": ends[-1]}]
    if row.line > layout.rows[0].line:
        return []
    corner = row.width == layout.columns.stop - 1 or not is_value(row.cells[0])
    return [{"skip_rows": row.line}, *([{"header": True, "index": True}] if corner else [])]

"""Lines of text, cut into cells, and the ways in which a cell spells a number."""

import csv
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

_EXPONENT = r"(?:[eEdD][+-]?\d+)?"
#: A number with any decimal mark and any grouping of thousands.
NUMBER = re.compile(rf"[+-]?(?:\d+(?:[.,'’\xa0\u202f]\d+)*[.,]?|[.,]\d+){_EXPONENT}", re.ASCII)
#: What programs write in place of a number. A spreadsheet's errors are capitals in any language.
_STAND_IN = re.compile(
    r"(?i:[+-]?(nan|inf|infinity|∞)|n/?a|null|none|<na>|true|false|[-.?])"
    r"|#{3,}|#[¡¿]?[^\W\da-z][^\sa-z]+"
)
#: Also a number as Python shows it, such as tensor(1.5) or np.int64(2).
_ATTEMPT = re.compile(r"(?!\d{4}-\d\d-\d\d)[^\w\[]*\d|[Ool][.,]\d|(tensor|array|np\.\w+)\(")
COMMENT = re.compile(r'\s*"?(#|%|//|```)')
_NUMBERS = re.compile(r'[-+\d.,;|"\seEdD]*\d[.,;|"\s]*')
#: A comment after numbers. Neither #N/A nor the % of 4 % starts one.
_REMARK = re.compile(r"\s(#(?![A-Z#]\S+\s*$)|//|%\s*\w)")
_MINUS = str.maketrans("−–‐‑－", "-----")


class Row(NamedTuple):
    """One line of the file, numbered from 1 as in an editor."""

    line: int
    text: str
    cells: list[str]
    filled: list[str]
    width: int  # without the empty cells at the end
    remark: bool


class Fault(ValueError):
    """A line that cannot be read as it stands, and the options that might change that."""

    def __init__(self, message: str, *readings: dict[str, Any]) -> None:
        super().__init__(message)
        self.readings = readings


class Doubt(Fault):
    """A line that can be read in several ways."""

    def __init__(self, row: Row, problem: str, *readings: dict[str, Any]) -> None:
        shown = row.text.strip()[:60]
        super().__init__(f"Line {row.line} is ambiguous: {shown!r} {problem}", *readings)


def is_value(cell: str) -> bool:
    """A number, or what stands in for one."""
    return bool(NUMBER.fullmatch(cell) or _STAND_IN.fullmatch(cell))


def is_word(cell: str) -> bool:
    """A name or a date: text that is no attempt at a number, as $1.5, 2 V and O.5 are."""
    return bool(cell) and not _ATTEMPT.match(cell) and not _STAND_IN.fullmatch(cell)


def split(number: int, line: str, delimiter: str) -> Row:
    """Cut a line into cells. A space stands for any run of spaces and tabs."""
    whole = line if line.isascii() else line.translate(_MINUS)
    found = _REMARK.search(whole)
    kept = whole[: found.start()] if found and _NUMBERS.fullmatch(whole[: found.start()]) else whole
    spaced = kept.replace("\t", " ").strip() if delimiter == " " else kept
    if delimiter == ";":  # only there can a plain space group thousands
        spaced = re.sub(r"(?<=\d) (?=\d{3}\b)", "\xa0", spaced)
    try:
        quoted = csv.reader([spaced], delimiter=delimiter, skipinitialspace=True)
        cells = [cell.strip() for cell in next(quoted)]
    except csv.Error as error:
        raise ValueError(f"Line {number} cannot be cut into cells: {error}.") from None
    used = [i for i, cell in enumerate(cells, 1) if cell]
    return Row(number, line, cells, list(filter(None, cells)), max(used, default=0), kept != whole)


def find_delimiter(lines: list[str], decimal: str | None) -> str:
    """The separator that leaves most of the last lines as numbers. A title may hold anything."""
    lines = [line[:2000] for line in lines if re.search(r"\d", line) and not COMMENT.match(line)]
    sample = [line for line in lines[-20:] if _NUMBERS.fullmatch(line)] or lines[-1:]

    def merit(mark: str) -> tuple[int, bool]:
        cells = [cell for line in sample for cell in split(0, line, mark).cells]
        present = mark == " " or any(mark in line for line in sample)
        numbers = (cell for cell in cells if not cell or (is_value(cell) and cell[-1] != ","))
        return sum(len(cell) + 1 for cell in numbers), present

    return max(";|\t ," if decimal == "," else ";|\t, ", key=merit)


def find_decimal(rows: list[Row], columns: slice, delimiter: str) -> tuple[str, bool]:
    """The decimal mark, and whether the rows show that the other mark groups thousands."""
    usual, found, doubt = "," if delimiter == ";" else ".", None, None
    for row in rows:
        for cell in row.cells[columns]:
            marks = re.findall("[.,]", cell) if NUMBER.fullmatch(cell) else []
            if len(set(marks)) == 2:
                return marks[-1], True
            if marks != [usual] and re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", cell):
                problem = f"has {cell!r}, with decimals or with thousands."
                doubt = doubt or Doubt(row, problem, {"decimal": ","}, {"decimal": "."})
            elif len(marks) == 1:
                found = found or marks[0]
    if doubt and not found:
        raise doubt
    return found or usual, False


def number_reader(decimal: str, grouped: bool) -> Callable[[str], float]:
    """A function that gives a cell's number, or NaN."""
    group = "'’\xa0\u202f" + (".,".replace(decimal, "") if grouped else "")
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)"
    form = re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}", re.ASCII)
    plain = str.maketrans(decimal + "dD", ".ee", group)
    return lambda cell: float(cell.translate(plain)) if form.fullmatch(cell) else math.nan

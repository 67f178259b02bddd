"""Where a table's numbers lie: below its heading, and to the right of its labels.

Text is set aside only where it cannot be a row of data, and numbers only where they are labels as
pandas and R write them. Anything between is a `Doubt`.
"""

import re
from dataclasses import dataclass
from itertools import takewhile
from statistics import mode
from typing import NamedTuple

from .cells import NUMBER, Doubt, Fault, Row, is_value, is_word

#: What pandas and R call a column of labels, and which of these names no one else would choose.
_LABELS = re.compile(r"(?i)|unnamed: \d+(\.\d+)?|row\.?names|index|level_\d+")
_SURELY_LABELS = re.compile(r"(?i)unnamed: 0(\.\d+)?|row\.?names")
_YEARS = re.compile(r"((19|20)\d\d ?){2,}")
#: A line that reads like "My data", and not like the names of R's columns.
_PROSE = re.compile(r"[A-Z][a-z]*,? |.*[:'(=]")
_HEADER, _NO_HEADER = {"header": True}, {"header": False}


@dataclass(frozen=True)
class Options:
    """The options of `load_matrix` for text."""

    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    index: bool | None = None
    skip_rows: int = 0
    skip_empty: bool = False


class Layout(NamedTuple):
    """The numbers are the cells `columns` of every line below the line `top`."""

    top: int
    named: bool  # whether that line names each column
    rows: list[Row]  # the first of them
    margin: int  # the number of empty columns on the left
    columns: slice


def find_layout(rows: list[Row], delimiter: str, options: Options) -> Layout:
    """Judge by a file's first lines, without the comments and the empty ones."""
    above, rows = _split_heading(rows, options)
    margin = min(row.cells.index(row.filled[0]) for row in rows)
    width = min(mode(len(row.cells) for row in rows), max(row.width for row in rows))
    if len(above.cells) == len(rows[0].cells) and above.filled[1:]:
        width = max(width, above.width)  # an empty column that has a name is no margin
    layout = Layout(above.line, above.width == width, rows, margin, slice(margin, width))
    if delimiter == "," and not (layout.named or options.delimiter or options.decimal == "."):
        _doubt_commas(above, rows, width)
    if options.index is False:
        return layout
    first = margin + _count_labels(above, layout, delimiter, bool(options.index))
    if first >= width:
        raise Fault("It would be all labels, with no numbers.", {"index": False})
    return layout._replace(columns=slice(first, width))


def _counts(cells: list[str], start: int = 0) -> bool:
    """Whether the cells read 0, 1, 2, …"""
    return bool(cells) and all(cell == str(i) for i, cell in enumerate(cells, start))


def _adjoins(above: Row, rows: list[Row]) -> bool:
    """Whether a line is as close to the first row as the second row is."""
    return rows[0].line - above.line <= (rows[1].line - rows[0].line if rows[1:] else 1)


def _split_heading(rows: list[Row], options: Options) -> tuple[Row, list[Row]]:
    """The heading's last line, which is empty if there is none, and the rows below it."""
    last, header = rows[-1], options.header
    texts = [i for i, cell in enumerate(last.cells, 1) if cell and not NUMBER.fullmatch(cell)]
    labels = max(texts, default=1 if options.index else 0)

    def is_row(row: Row) -> bool:
        """Nothing but values, or values after labels as in the last line."""
        after = list(filter(None, row.cells[labels:])) if len(row.cells) == len(last.cells) else []
        return all(map(is_value, after or row.filled))

    start = next((i for i, row in enumerate(rows) if is_row(row)), None)
    if start is None:
        found = f"line {last.line}, where column {labels} holds {last.cells[labels - 1][:40]!r}"
        problem = f"It holds no row of numbers down to {found}."
        raise Fault(problem, {"skip_rows": last.line})
    heading = [Row(options.skip_rows, "", [], [], 0, False), *rows[:start]]
    above, first, rest = heading[-1], rows[start], rows[start + 1 :]
    named, skip = above.width == first.width, {"skip_rows": above.line}
    if header is False and named:
        problem = f"holds {above.filled[0]!r}, which is no number, and header=False keeps it."
        raise Fault(f"Line {above.line} {problem}", skip)
    if header is not False and rest and _is_numbered_header(first, rest):
        return first, rest
    if header and rest and not (named or _is_short_header(above, first)):
        if options.index and above.width == first.width - 1 > 0:
            raise Doubt(above, "may be the header, or a title.", _NO_HEADER, skip)
        return first, rest
    if start and not header and _may_be_row(heading[-2], above, first, labels > 0):
        if above.width == 1 < first.width:  # as pandas names the index under two headers
            skip["index"] = True
        raise Doubt(above, "may be a heading, or a faulty row.", _HEADER if named else skip)
    if header is None and rest and not named and _may_be_header(first, rest):
        raise Doubt(first, "may be data, or the labels of the columns.", _HEADER, _NO_HEADER)
    if header is not False:
        _doubt_settings([first, *rest])
    return above, [first, *rest]


def _doubt_settings(rows: list[Row]) -> None:
    """An instrument's header may be numbers too, each line with a comment that explains it."""
    notes = list(takewhile(lambda row: row.remark, rows))
    if notes and (rest := rows[len(notes) :]):
        apart = rest[0].line > notes[-1].line + 1
        if notes[0].width <= (2 if apart else 1) or _whole_above_fractions(notes[0], rest):
            problem = "may be data, or a setting in an instrument's header."
            raise Doubt(notes[0], problem, {"skip_rows": notes[-1].line}, _NO_HEADER)


def _is_numbered_header(top: Row, rows: list[Row]) -> bool:
    """Whether a line of numbers is the header that pandas or R writes beside an index."""
    (corner, *names), firsts = top.cells[: top.width], [row.cells[0] for row in rows]
    indexed = _counts(firsts) or all(map(is_word, firsts))
    if top.width == rows[0].width - 1:  # spaces leave no empty corner
        return indexed and _counts(top.filled)
    if is_word(corner) and indexed and names[1:] and _counts(names):
        return True
    numbered = _counts(names) or (_counts(names, 1) and _counts(firsts, 1))
    return bool(_LABELS.fullmatch(corner) and all(firsts) and (corner or numbered or indexed))


def _is_short_header(above: Row, first: Row) -> bool:
    """Whether a line is R's header, which has no cell above the labels."""
    names = above.width > 1 and all(map(is_word, above.cells)) and not _PROSE.match(above.text)
    quoted = first.text.startswith('"') and above.text.startswith('"')
    return len(above.cells) == first.width - 1 > 0 and (names or quoted or above.text == "V1")


def _may_be_header(top: Row, rows: list[Row]) -> bool:
    """Whether a line of years, or 0, 1, 2, …, stands out as it does not in a range or a band."""
    below = rows[0].filled
    if not _counts(top.filled):
        return bool(_YEARS.fullmatch(" ".join(top.filled)) and not _YEARS.match(" ".join(below)))
    ranged = below[0].isdecimal() and _counts(below, int(below[0]))
    regular = ranged or below[1:] == top.filled[:-1]
    return _whole_above_fractions(top, rows) or (len(top.filled) > 2 and not regular)


def _whole_above_fractions(top: Row, rows: list[Row]) -> bool:
    """Whether a line is all whole numbers, above some column that has none."""
    columns = zip(*(row.filled for row in rows), strict=False)
    fractions = (all(re.search(r"\d[.,eE]|[.,]\d", cell) for cell in cells) for cells in columns)
    return "".join(top.cells).isdecimal() and any(fractions)


def _may_be_row(upper: Row, above: Row, first: Row, labelled: bool) -> bool:
    """Whether the heading's last line may be the table's first row, with a slip or a hole."""
    values, words = sum(map(is_value, above.filled)), sum(map(is_word, above.filled))
    fits = len(above.filled) == len(first.filled)
    if any(map(_LABELS.fullmatch, above.filled)):
        return False
    if re.search(r"\.\d+([eEdD][+-]\d+)?-\d*\.\d", above.text) and not words:
        return True  # in columns of a fixed width, a minus sign may touch the number before it
    if values > words or (fits and values == words):
        return True
    if first.width == 1 and re.fullmatch(r"\w+ -?\d+[.,]\d+", above.text):  # about 1.5
        return True
    if not is_word(above.filled[0]):
        return fits or first.width == 1
    lone_label = above.width == 1 and upper.cells[:1] == [""]
    return upper.width == first.width and bool(above.cells[0]) and (labelled or lone_label)


def _doubt_commas(above: Row, rows: list[Row], width: int) -> None:
    """Commas separate cells, unless the heading or a leading zero suggests decimal commas."""
    if any(re.search('[."]', row.text) for row in rows):
        return
    readings = [{"decimal": ","}, {"delimiter": ","}] if width == 2 else [{"delimiter": ","}]
    problem = "may have commas between cells, or decimal commas."
    fewest = max(width / 2, *(1 + len(re.findall(",[- ]", row.text)) for row in rows))
    if _adjoins(above, rows) and fewest <= len(above.cells) < width:
        counts = f"It has {width} cells, and the line above it has {len(above.cells)}."
        raise Doubt(rows[0], f"{problem} {counts}", *readings)
    for row in rows:
        if re.search(r"\d,0\d|-0,\d", row.text):
            raise Doubt(row, problem, *readings)


def _count_labels(above: Row, layout: Layout, delimiter: str, index: bool) -> int:
    """How many columns label the rows. With `index`, at least one does."""
    rows, width = layout.rows, layout.columns.stop
    cells = (row.cells[layout.columns] for row in rows if len(row.cells) >= width)
    columns = [list(column) for column in zip(*cells, strict=True)]
    names = above.cells[layout.columns] if layout.named else []
    labels = list(takewhile(_LABELS.fullmatch, names[:-1]))
    words = len(list(takewhile(lambda column: all(map(is_word, column)), columns)))
    if index or len(columns) < 2:
        return max(1, len(labels), words) if index else 0
    problem = "may start with data, or with labels."
    doubt = Doubt(rows[0], problem, {"index": True}, {"index": False})
    for i, name in enumerate(labels):
        counted = _counts(columns[i]) or _counts(columns[i], 1) or _counts(names[len(labels) :])
        worded = all(map(is_word, columns[i]))
        if not (_SURELY_LABELS.fullmatch(name) or ((counted or worded) if name else i == 0)):
            raise doubt
    if names and names[0].lower() in ("id", "row") and not words:
        raise doubt
    if labels or len(set(columns[0])) < len(columns[0]):
        return len(labels)
    short = len(above.cells) == width - 1 and _adjoins(above, rows)
    if words or names or not all(map(str.isdecimal, columns[0])):
        return int(bool(words and (names or short)))
    if all(re.fullmatch(r'"\d+"[^"]+', row.text) for row in rows):  # R quotes only the labels
        return 1
    # Under "my data", whole numbers that neither count nor stand beside fractions may be data.
    apart = _counts(columns[0]) or _counts(columns[0], 1) or any("." in r.text for r in rows)
    if short and apart and (_is_short_header(above, rows[0]) or _counts(above.cells)):
        return 1
    title = width == 2 and delimiter != " " and not re.fullmatch(r"[a-z]\S*|V1", above.text)
    setting = any(map(is_word, above.cells)) and any(map(is_value, above.cells))  # rate,48000
    if short and not (title or setting):
        raise doubt
    return 0

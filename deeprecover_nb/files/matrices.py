"""Reading a matrix from a file of any kind."""

import codecs
import io
import json

import numpy as np

from .._checks import TooLargeError, integer, real_array
from .._types import Array
from .binary import binary_kind, read_binary
from .disk import MAX_TABLE_BYTES, PathLike, as_path, read_bytes
from .layout import Options
from .tables import ADVICE, read_table


def load_matrix(
    path: PathLike,
    *,
    name: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    index: bool | None = None,
    skip_rows: int = 0,
    skip_empty: bool = False,
    encoding: str | None = None,
) -> Array:
    """Read a 2-D float64 array from a .npy, .npz, .mat or .wav file, or from a table of text.

    It returns the file's numbers, or raises a `ValueError` that names the fault or the doubt, and
    any option that settles it. A stored vector becomes one row, a sparse matrix becomes dense, and
    nothing is ever unpickled. MATLAB's strings are passed over. Sound has a column for each
    channel, with full scale at ±1. The path may be a pipe.

    A table is a heading, if any, and then rows of equally many numbers, perhaps after a label.
    Commas, semicolons, tabs, bars or spaces separate them. A number may have a decimal comma, an
    exponent with E or D, and a typographic minus. Comments start with ``#``, ``%`` or ``//``.
    They are passed over, like blank lines and the empty rows and columns round the table. Labels
    are what pandas and R write, and a first column of distinct words or dates under a header. The
    first 1,000 lines, or 64 kB, decide the layout, and every other line must keep to it.

    Parameters
    ----------
    name
        Which array to take from a .npz or .mat file that holds several.
    delimiter
        The character between cells. A space stands for any run of spaces and tabs.
    decimal
        The decimal mark, ``"."`` or ``","``. The other may then group thousands.
    header, index
        Whether the first row, and the first column, hold labels.
    skip_rows
        How many lines to ignore at the top.
    skip_empty
        Pass over empty rows that may be missing data: ``,,``, or a blank line in a single column.
    encoding
        Of text that is not UTF-8 and has no byte-order mark.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "x.csv")
    ...     _ = path.write_text("Monday's run\\n1,5;2\\n-3;0,25\\n")
    ...     load_matrix(path)
    array([[ 1.5 ,  2.  ],
           [-3.  ,  0.25]])
    """
    source, skip_rows = as_path(path), integer(skip_rows, "skip_rows", 0)
    if delimiter is not None and not (isinstance(delimiter, str) and len(delimiter) == 1):
        raise ValueError(f"delimiter must be one character, such as ';', not {delimiter!r:.60}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r:.60}.")
    if not isinstance(skip_empty, bool):
        raise ValueError(f"skip_empty must be True or False, not {skip_empty!r:.60}.")
    if not isinstance(header, bool | None) or not isinstance(index, bool | None):
        raise ValueError(f"header and index must be True or False, not {(header, index)!r:.60}.")
    options = Options(delimiter, decimal, header, index, skip_rows, skip_empty)
    try:
        with source.open("rb") as opened:
            whole = None if opened.seekable() else read_bytes(opened, ADVICE, MAX_TABLE_BYTES)
            file = opened if whole is None else io.BytesIO(whole)
            kind = binary_kind(file.read(128), source.suffix.lower())
            if name is not None and kind not in ("npz", "mat"):
                raise ValueError("name= is only for .npz and .mat files, and this is neither.")
            if kind is None:
                text = _decode(read_bytes(file, ADVICE, MAX_TABLE_BYTES), encoding)
                return read_table(text, options)
            if options != Options() or encoding:
                raise ValueError(f"It is a .{kind} file, so the options for text do not apply.")
            return np.atleast_2d(real_array(read_binary(file, kind, name), "The matrix"))
    except (LookupError, TypeError, ValueError) as error:
        fault = TooLargeError if isinstance(error, TooLargeError) else ValueError
        raise fault(f"Cannot load {source}. {error}") from None


def _decode(data: bytes, encoding: str | None) -> str:
    """Text with plain line ends. A byte that does not decode becomes U+FFFD, which is no digit."""
    data = data.removeprefix(codecs.BOM_UTF8)
    text = data.decode(encoding or json.detect_encoding(data), "replace").strip("\ufeff\x1a")
    for end in ("\r\r\n", "\r\n", "\r"):  # the first is from Python's csv on Windows
        text = text.replace(end, "\n") if "\r" in text else text
    return text

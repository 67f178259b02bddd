"""Reading tables of a million rows. Run: python -m benchmarks.tables"""

from __future__ import annotations

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import deeprecover_nb as dr

from .timing import megabytes, print_table, seconds

ROWS = 1_000_000


def compare(case: str, path: Path, **needed: Any) -> tuple[str, float, str]:
    """`numpy.loadtxt` is told the layout, and `load_matrix` is not."""
    ours = partial(dr.load_matrix, path)
    theirs = partial(np.loadtxt, path, delimiter=",", ndmin=2, **needed)
    np.testing.assert_array_equal(ours(), theirs())
    turns = [(seconds(ours, 1), seconds(theirs, 1)) for _ in range(5)]
    time, baseline = np.min(turns, axis=0)
    memory = f"{megabytes(ours):.0f} MB against {megabytes(theirs):.0f} MB"
    size = path.stat().st_size / 1e6
    return f"{case}, {size:.0f} MB", time, f"{time / baseline:.1f} × `numpy.loadtxt`; {memory}"


def main() -> None:
    x = np.random.default_rng(0).normal(size=(ROWS, 3))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "x.csv")
        save = partial(np.savetxt, path, delimiter=",", comments="")
        save(x[:, :2], fmt="%.6f")
        rows = [compare("Two columns of six decimals", path)]
        save(x)
        rows.append(compare("Three columns from `numpy.savetxt`", path))
        save(1000 * x[:, 0], fmt="%d")
        rows.append(compare("One column of short integers", path))
        save(np.c_[np.arange(ROWS), x[:, :2]], fmt=["%d", "%.6f", "%.6f"], header=",a,b")
        rows.append(compare("Two columns with pandas' labels", path, skiprows=1, usecols=(1, 2)))
        save(x[:, :2], fmt="%.6f", newline="\r\n", header="left,right")
        rows.append(compare("Two named columns, Windows line ends", path, skiprows=1))
    print_table(*rows)


if __name__ == "__main__":
    main()

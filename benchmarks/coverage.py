"""How often estimated intervals hold the truth. Run: python -m benchmarks.coverage [TRIALS] [WORD]

Each trial draws new inputs and noise from a fixed seed. WORD keeps the cases whose name has it.
"""

from __future__ import annotations

import math
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import deeprecover_nb as dr

from .experiments import RIGHT, WRONG, Experiment

Array = NDArray[np.float64]

_MOST = 4  # ratios of each kernel


class Trial(NamedTuple):
    """For each quantity: if the nearest interval covers, the solutions in it, and its width."""

    covered: list[bool]
    values: list[list[float]]
    widths: list[float]
    angles: bool
    solutions: int


def ratio(net: dr.ConvNetwork, edge: int, above: int, below: int, h: Any) -> float:
    """One weight of a kernel over another."""
    layer, span = net.layout.spans[edge]
    return float(h[layer][span][above] / h[layer][span][below])


def judge(experiment: Experiment) -> Trial | None:
    """Fit, and compare with the truth. None if the network is rejected."""
    net, truth, data, quantities = experiment
    fit = dr.recover(net, **data)
    if not fit.solutions:
        return None
    kernels = net.kernels if isinstance(net, dr.ConvNetwork) else list
    if not quantities:
        assert isinstance(net, dr.ConvNetwork)
        quantities = tuple(
            partial(ratio, net, edge, i, int(np.abs(kernel).argmax()))
            for edge, kernel in enumerate(kernels(truth))
            for i in np.argsort(-np.abs(kernel), kind="stable")[1 : _MOST + 1]
        )
    covered, values, widths = [], [], []
    for quantity in quantities:
        true, found = quantity(truth), fit.intervals(quantity)
        low, high = min(found, key=lambda ends: max(ends[0] - true, true - ends[1]))
        covered.append(low <= true <= high)
        values.append([value for value in map(quantity, fit.solutions) if low <= value <= high])
        widths.append(high - low)
    cosines = [
        abs(a @ b) / np.linalg.norm(a) / np.linalg.norm(b)
        for a, b in zip(kernels(truth), kernels(fit.h), strict=True)
    ]
    angles = bool((np.cos(fit.angles(confidence=0.95)) <= np.add(cosines, 1e-15)).all())
    return Trial(covered, values, widths, angles, len(fit.solutions))


def row(trials: int, name: str) -> str:
    """One line of the table. Rejected trials and infinite intervals count as neither."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    kept = [t for t in (judge((RIGHT | WRONG)[name](rng)) for _ in range(trials)) if t]
    cells = [name, f"{100 - 100 * len(kept) / trials:.1f}"]
    if kept:
        covered, widths = np.array([t.covered for t in kept]), np.array([t.widths for t in kept])
        finite, by_quantity = widths < math.inf, zip(*(t.values for t in kept), strict=True)
        spread = [np.ptp(np.quantile(np.concatenate(v), [0.025, 0.975])) for v in by_quantity]
        comparable = "random" not in name and len(kept) > trials / 10
        cells += [
            f"{100 * (~finite).mean():.1f}",
            f"{100 * covered[finite].mean():.1f}" if finite.any() else "",
            f"{100 * np.mean([t.angles for t in kept]):.1f}",
            f"{np.mean(np.median(widths, axis=0) / spread):.2f}" if comparable else "",
            f"{np.mean([t.solutions for t in kept]):.1f}",
        ]
    return f"| {' | '.join(cells + [''] * (7 - len(cells)))} |"


def main(trials: str = "300", word: str = "") -> None:
    """Print the table."""
    print("| Case | Rejected % | Infinite % | Ratios % | Angles % | Width | Solutions |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    names = [name for name in RIGHT | WRONG if word in name]
    with ProcessPoolExecutor() as pool:
        for line in pool.map(partial(row, int(trials)), names):
            print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Walking a layered graph from the root, to count and list its valid indices.

An index picks one parameter in each layer. It is *valid* when the chosen edges form a path. Its
*slot* is (leaf, sum of the taps mod n), stored as the one number leaf * n + shift.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._checks import MAX_STEPS, within_limit
from .._types import Array, Integers, Mask
from .graph import Wiring

COUNTLESS = 1e300  # counts stop here, so that adding them up cannot overflow
_ADVICE = "check_nsp, recover and impulse_responses go further; or use fewer taps or layers."


class Walks(NamedTuple):
    """Partial indices: the walk that each continues, its last parameter, and where it stands."""

    parents: Integers
    positions: Integers
    nodes: Integers
    shifts: Integers


def start(nodes: int = 1) -> Walks:
    """One empty walk at each of so many nodes."""
    zeros = np.zeros(nodes, dtype=np.int64)
    return Walks(zeros, zeros, np.arange(nodes, dtype=np.int64), zeros)


def prune(wiring: Sequence[Wiring], masks: Sequence[Mask]) -> list[Mask]:
    """Drop the chosen parameters from which no chosen path goes on to a leaf."""
    alive, kept = np.ones(wiring[-1].sources, dtype=bool), []
    for layer, mask in zip(reversed(wiring), reversed(masks), strict=True):
        kept.append(mask & alive[layer.source])
        alive = fan_out(layer, kept[-1]) > 0
    return kept[::-1]


def distinct(wiring: Sequence[Wiring], masks: Sequence[Mask]) -> list[Mask]:
    """`prune`, and keep just the first of the leaves that are reached by the same taps.

    Such leaves have the same counts in their slots, so a packet tree comes down to one path.
    """
    kinds = np.zeros(1, dtype=np.int64)  # for each node, the first one that is like it
    for layer, mask in zip(wiring, masks, strict=True) if wiring[-1].sources > 1 else ():
        sources, first = layer.source[mask], dict[bytes, int]()
        keys = kinds[layer.target[mask]] * layer.shifts.size + layer.offset[mask]
        text = keys[np.argsort(sources, kind="stable")].tobytes()
        ends = (keys.itemsize * np.bincount(sources, minlength=layer.sources).cumsum()).tolist()
        parts = enumerate(pairwise([0, *ends]))
        kinds = np.array([first.setdefault(text[a:b], i) for i, (a, b) in parts], dtype=np.int64)
    last = wiring[-1].source
    return prune(wiring, [*masks[:-1], masks[-1] & (kinds[last] == last)])


def fan_out(layer: Wiring, mask: Mask) -> Integers:
    """How many chosen parameters lead on from each node."""
    return np.bincount(layer.target[mask], minlength=layer.targets)


def extend(layer: Wiring, mask: Mask, nodes: Integers, shifts: Integers) -> Walks:
    """Continue walks by every chosen parameter that fits, in lexicographic order."""
    chosen = np.flatnonzero(mask)
    chosen = chosen[np.argsort(layer.target[chosen], kind="stable")]
    degree = fan_out(layer, mask)
    copies = degree[nodes]
    parents = np.repeat(np.arange(len(nodes)), copies)
    lag = np.cumsum(copies) - np.cumsum(degree)[nodes]
    positions = chosen[np.arange(len(parents)) - lag[parents]]
    shifts = layer.shifts.add(shifts[parents], layer.offset[positions])
    return Walks(parents, positions, layer.source[positions], shifts)


def trace_back(steps: Sequence[tuple[Integers, Integers]], ends: Integers) -> Integers:
    """Return the indices of the walks numbered `ends` in the last of the steps, one a row."""
    indices = np.empty((len(steps), len(ends)), dtype=np.int64)
    for k in reversed(range(len(steps))):
        parents, positions = steps[k]
        indices[k], ends = positions[ends], parents[ends]
    return indices.T


def count_valid(wiring: Sequence[Wiring], masks: Sequence[Mask]) -> float:
    """Count the valid indices in a box, without listing them."""
    walks: Array = np.ones(1)
    for layer, mask in zip(wiring, masks, strict=True):
        arriving = np.bincount(layer.source[mask], walks[layer.target[mask]], layer.sources)
        walks = np.minimum(arriving, COUNTLESS)
    return float(walks.sum())


def valid_indices(
    wiring: Sequence[Wiring], masks: Sequence[Mask], what: str = "valid indices"
) -> tuple[Integers, Integers]:
    """Return the valid indices in a box, one a row in lexicographic order, and their slots."""
    count = count_valid(wiring, masks)
    within_limit(count, what, _ADVICE, MAX_STEPS)
    within_limit(count * len(wiring), f"numbers in the list of {what}", _ADVICE)
    walks, steps = start(), []
    for layer, mask in zip(wiring, prune(wiring, masks), strict=True):
        walks = extend(layer, mask, walks.nodes, walks.shifts)
        steps.append(walks[:2])
    slots = walks.nodes * wiring[0].shifts.size + walks.shifts
    return trace_back(steps, np.arange(len(slots))), slots

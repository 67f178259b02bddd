"""How many valid indices land in each slot, for one support or for every pair in a family.

Walks that reach one node with one shift are merged and carry a count, which amounts to convolving
the supports' indicator vectors.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._checks import MAX_STEPS, TooLargeError, within_limit
from ..._messages import track
from ..._types import Array, Integers, Mask
from ...networks import walk
from ...networks.convolutional import ConvNetwork
from ...networks.graph import Wiring

#: Counts are floats, in multiples of this. They are exact up to 2^53, never wrap around, and
#: reach 2^2000, so that their square roots cover the range of a float.
ONE = 2.0**-1000
CAP = 2.0**1000

_MAX_WORK = 2**28  # moves over all pairs: about a quarter of a minute
_BLOCK = 2**16  # moves that are made together, which stay in cache
_MASKS = 16  # so many entries of a mask are read in the time of one move
_ADVICE = "Use fewer supports or taps; the status from check_nsp needs no counts."


class PairCounts(NamedTuple):
    """For one support S and several others S′, every slot that box(S∪S′) fills."""

    first: int
    seconds: Integers  # the S′ of each slot
    counts: Array
    own: Mask  # whether an index of box(S) or box(S′) is in the slot


def pair_counts(net: ConvNetwork, supports: Mask, progress: bool | None) -> Iterator[PairCounts]:
    """Yield the counts for every pair of supports, a support with itself included."""
    total, work, done, block = len(supports), 0, 0, 1
    shrink = walk.distinct if total == 1 else walk.prune
    supports = supports & np.concatenate(shrink(net.wiring, net.layout.by_layer(supports.max(0))))
    for first in track(range(total), progress, "Pairs of supports"):
        start = first
        while start < total:
            seconds = np.arange(start, min(start + block, total))
            try:
                which, counts, own, moves = _count(net, supports[first], supports[seconds])
            except TooLargeError:
                if not (block := len(seconds) // 2):
                    raise
                continue
            yield PairCounts(first, seconds[which], counts, own)
            # Checked only now, because the first pairs often settle the question.
            work, done, start = work + moves, done + len(seconds), start + len(seconds)
            block = 1 + min(2 * block, _BLOCK * len(seconds) // (moves + 1))
            if total > 1:
                expected = work / done * total * (total + 1) / 2
                within_limit(expected, "steps over all pairs of supports", _ADVICE, _MAX_WORK)


def _count(net: ConvNetwork, first: Mask, seconds: Mask) -> tuple[Integers, Array, Mask, int]:
    """Walk all the pairs at once, each in a copy of the graph. The last result is the work."""
    copies, work = len(seconds), seconds.size // _MASKS
    _, _, nodes, shifts = walk.start(copies)
    counts, inside = np.full(copies, ONE), np.ones((2, copies), dtype=bool)
    masks = map(net.layout.by_layer, (first, seconds))
    for w, mine, theirs in zip(net.wiring, *masks, strict=True):
        copy, place = np.nonzero(mine | theirs)
        source, target = copy * w.sources + w.source[place], copy * w.targets + w.target[place]
        sizes, on = (copies * w.sources, copies * w.targets), np.ones(len(place), dtype=bool)
        layer = Wiring(w.edge[place], source, target, w.offset[place], *sizes, w.shifts)
        moves = int(walk.fan_out(layer, on)[nodes].sum())
        within_limit(moves, "partial indices in one layer", _ADVICE, MAX_STEPS // 4)
        parents, taken, nodes, shifts = walk.extend(layer, on, nodes, shifts)
        keys, slot = np.unique(nodes * net.shifts.size + shifts, return_inverse=True)
        counts = np.minimum(np.bincount(slot, counts[parents]), CAP)
        stays = inside[:, parents] & np.array([mine[place], theirs[copy, place]])[:, taken]
        inside = np.array([np.bincount(slot[row], minlength=len(keys)) > 0 for row in stays])
        (nodes, shifts), work = np.divmod(keys, net.shifts.size), work + moves
    return nodes // len(net.leaves), counts, inside[0] | inside[1], work

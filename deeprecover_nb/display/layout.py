"""Where a graph's nodes stand. The playground in a web page uses this, without matplotlib."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from ..networks.convolutional import ConvNetwork


def layout(net: ConvNetwork) -> dict[Hashable, tuple[float, float]]:
    """Place each node at (its level, a height between 0 and 1), the first leaf on top.

    A node stands level with the middle of its sources, so the edges of a tree never cross.

    Examples
    --------
    >>> layout(ConvNetwork(4, [("a", "root", [0]), ("d", "root", [1])]))
    {'root': (0.0, 0.5), 'a': (1.0, 0.75), 'd': (1.0, 0.25)}
    """
    sources: dict[Hashable, dict[Hashable, None]] = defaultdict(dict)
    for edge in net.edges:
        sources[edge.target][edge.source] = None
    levels = [[net.root]]
    for _ in range(net.depth):
        levels.append(list(dict.fromkeys(s for node in levels[-1] for s in sources[node])))
    row: dict[Hashable, float] = {leaf: float(i) for i, leaf in enumerate(levels[-1])}
    for level in levels[-2::-1]:
        wish = {node: sum(row[s] for s in sources[node]) / len(sources[node]) for node in level}
        nodes = sorted(level, key=wish.__getitem__)
        steps = np.arange(len(nodes))
        slack = np.array([wish[node] for node in nodes]) - steps
        # Push nodes down, then up, until they are a row apart, and take the average of the two.
        even = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
        row.update(zip(nodes, (even + steps).tolist(), strict=True))
    top, bottom = min(row.values()) - 0.5, max(row.values()) + 0.5
    return {
        node: (float(k), (bottom - row[node]) / (bottom - top))
        for k, level in enumerate(levels)
        for node in level
    }

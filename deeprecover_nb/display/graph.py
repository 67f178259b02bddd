"""The graph of a convolutional network, with the root on the left as in the product M_0 M_1 …."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from .._types import Array
from ..networks.convolutional import ConvNetwork
from ..networks.shifts import Point
from .layout import layout
from .style import BLUE, GREY, INK, ORANGE, Picture, plain, styled

_ALONG = np.linspace(0, 1, 21)  # an edge, from its source to its target
_LABEL_AT, _ARROW_AT = 8, 14  # places in _ALONG
_FONT = 10.0  # points
_MOST_DRAWN = 20_000  # edges; more would add time and no ink


def tap_label(taps: Iterable[Point]) -> str:
    """Write taps as a set. A long one is shortened if it is evenly spaced, and counted if not."""
    numbers = list(taps)
    if numbers and isinstance(numbers[0], tuple):  # an image's: a grid is a product of two sets
        rows, columns = (sorted(set(axis)) for axis in zip(*numbers, strict=True))
        if len(rows) * len(columns) > len(numbers):
            return f"{len(numbers)} taps"
        return tap_label(rows) + ("²" if rows == columns else "×" + tap_label(columns))
    words = [str(tap).replace("-", "−") for tap in numbers]
    if len(words) > 4:
        if len({b - a for a, b in pairwise(numbers)}) > 1:
            return f"{len(words)} taps"
        words[2:-1] = ["…"]
    return "{" + ",".join(words) + "}"


class GraphDrawing:
    """What `draw_graph` drew.

    Attributes
    ----------
    positions
        The result of `layout`.
    moving
        The marks and everything above them. Pass them to `Picture.animate` to blit `mark`.
    """

    def __init__(self, ax: Axes, net: ConvNetwork, inches: tuple[float, float]) -> None:
        self.positions = layout(net)
        self._curves, rows = _curves(net, self.positions)
        self._row, self._column = 72 * inches[1] / rows, 72 * inches[0] / (net.depth + 0.5)
        self._weight = float(np.clip(self._row / 8, 0.3, 1.4))
        shown = self._curves[:: 1 + len(net.edges) // _MOST_DRAWN]
        ax.add_collection(LineCollection(list(shown), colors=GREY, linewidths=self._weight))
        self._marks = LineCollection([], zorder=2.5)
        ax.add_collection(self._marks)
        self.moving: list[Artist] = [self._marks]

    def mark(self, paths: Iterable[Iterable[int]], colours: Sequence[str] = (BLUE, ORANGE)) -> None:
        """Mark these paths, each given by edge numbers: the first solid, the others dashed."""
        marked = [(k, int(edge)) for k, path in enumerate(paths) for edge in path]
        self._marks.set_segments([self._curves[edge] for _, edge in marked])
        if marked:
            self._marks.set_color([colours[k % len(colours)] for k, _ in marked])
            self._marks.set_linestyle("solid")  # so that the widths need not match the old dashes
            self._marks.set_linewidth([3.0 if k else 4.5 for k, _ in marked])
            self._marks.set_linestyle([(0, (1.6, 1.2)) if k else "solid" for k, _ in marked])

    def _add_arrows(self, ax: Axes) -> None:
        if self._row >= 7 and self._column >= 24:
            x, y = self._curves[:, _ARROW_AT].T
            u, v = (self._curves[:, _ARROW_AT + 1] - self._curves[:, _ARROW_AT - 1]).T
            size = np.hypot(u, v)
            heads = ax.quiver(
                x, y, u / size, v / size, angles="xy", pivot="mid", units="inches",
                scale_units="inches", scale=9, width=0.018, headwidth=4.5, headlength=6,
                headaxislength=5, color=INK, zorder=3,
            )  # fmt: skip
            self.moving.append(heads)

    def _add_labels(self, ax: Axes, labels: Sequence[str]) -> None:
        size = self._font(labels, 0.62)
        box = {"boxstyle": "round,pad=0.12", "facecolor": "white", "edgecolor": "none"}
        if size:
            for (x, y), label in zip(self._curves[:, _LABEL_AT], labels, strict=True):
                self._text(ax, x, y, label, size, box)

    def _add_nodes(self, ax: Axes, named: bool) -> None:
        names = [" ".join(str(node).split()) for node in self.positions] if named else []
        names = [name if len(name) <= 10 else name[:9] + "…" for name in names]
        size = self._font(names, 0.45) if named else 0
        box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": INK, "lw": 0.9}
        if size:
            for (x, y), name in zip(self.positions.values(), names, strict=True):
                self._text(ax, x, y, name or " ", size, box)
        elif (room := min(self._row, self._column)) >= 2:
            xs, ys = zip(*self.positions.values(), strict=True)
            self.moving += ax.plot(xs, ys, "o", color=INK, markersize=min(6, room / 2), zorder=4)

    def _font(self, texts: Sequence[str], share: float) -> float:
        """The size at which all the texts fit in this share of a column, or 0 if too small."""
        longest = max(1, *map(len, texts))
        size = min(_FONT, self._row / 1.55, share * self._column / (0.56 * longest))
        return size if size >= 7 else 0

    def _text(self, ax: Axes, x: float, y: float, text: str, size: float, box: object) -> None:
        artist = ax.text(x, y, plain(text), size=size, ha="center", va="center", bbox=box, zorder=4)
        self.moving.append(artist)


def draw_graph(
    ax: Axes,
    net: ConvNetwork,
    *,
    labels: bool | Sequence[str] = True,
    names: bool = True,
    marked: Iterable[Iterable[int]] = (),
    colours: Sequence[str] = (BLUE, ORANGE),
    layers: bool = True,
) -> GraphDrawing:
    """Draw a network, with arrows to the root. Text and arrows that would not fit are left out.

    Parameters
    ----------
    labels
        True for the taps of each edge, False for nothing, or one text for each edge.
    names
        Whether to write the nodes' names, or only to draw dots.
    marked, colours
        Paths to mark, each given by edge numbers, and their colours. See `GraphDrawing.mark`.
    layers
        Whether to number the layers below the graph.
    """
    if not isinstance(labels, bool) and len(labels) != len(net.edges):
        raise ValueError(f"There are {len(labels)} labels for {len(net.edges)} edges.")
    # Constrained layout has not run yet, and will give the axes a little more room than this.
    width, height = 1.1 * np.array(ax.bbox.size) / ax.figure.dpi
    drawing = GraphDrawing(ax, net, (width, height))
    drawing.mark(marked, colours)
    drawing._add_arrows(ax)
    if labels:
        drawing._add_labels(
            ax, [tap_label(e.taps) for e in net.edges] if labels is True else labels
        )
    drawing._add_nodes(ax, names)
    ax.set(xlim=(-0.25, net.depth + 0.25), ylim=(0, 1), yticks=[])
    ax.spines[:].set_visible(False)
    roomy = drawing._column >= 44
    shown = range(0, net.depth if layers else 0, 1 if roomy else 1 + int(30 / drawing._column))
    ax.set_xticks([k + 0.5 for k in shown], [f"layer {k}" if roomy else str(k) for k in shown])
    ax.tick_params(length=0)
    if layers and not roomy:
        ax.set_xlabel("layer")
    return drawing


@styled
def graph(
    net: ConvNetwork,
    alt: str | None = None,
    *,
    labels: bool | Sequence[str] = True,
    marked: Iterable[Iterable[int]] = (),
) -> Picture:
    """A picture of the graph alone, as tall and wide as the network needs."""
    rows = _curves(net, layout(net))[1]
    alt = alt or (
        f"A graph of depth {net.depth} with {len(net.edges)} edges, whose arrows lead from "
        f"{len(net.leaves)} {'leaves' if len(net.leaves) > 1 else 'leaf'} to the root."
    )
    picture = Picture(alt, min(4.6, 0.7 + 0.45 * rows), min(8.0, 1.2 + 2.2 * net.depth))
    draw_graph(picture.add_subplot(), net, labels=labels, marked=marked)
    return picture


def _curves(net: ConvNetwork, at: dict[Hashable, tuple[float, float]]) -> tuple[Array, float]:
    """Points along each edge, parallel ones bowed apart, and how many rows of text they need."""
    total = Counter(edge[:2] for edge in net.edges)
    seen: Counter[tuple[Hashable, Hashable]] = Counter()
    bows = []
    for edge in net.edges:
        bows.append((total[edge[:2]] - 1) / 2 - seen[edge[:2]])
        seen[edge[:2]] += 1
    lowest = min(y for _, y in at.values())  # half the gap between two nodes
    gap = 2 * lowest / max(total.values())
    ends = np.array([(at[edge.source], at[edge.target]) for edge in net.edges])
    curves = ends[:, :1] + _ALONG[:, None] * (ends[:, 1:] - ends[:, :1])
    curves[:, :, 1] += gap * np.outer(bows, 4 * _ALONG * (1 - _ALONG))
    layer_sizes = Counter(at[edge.target][0] for edge in net.edges)
    return curves, max(1 / gap, *layer_sizes.values())

"""A three-dimensional scene as plain data, and its drawing in matplotlib.

``widgets/viewer.js`` draws the same data in the browser by the same steps, and a browser test
compares the two. The projection is orthographic, so lines stay lines.

Things hide one another because they are painted from back to front. The floor is cut into
CELLS × CELLS squares, and everything is cut into pieces that stand over one square. Far squares
are painted first, and over each square the piece farthest from the eye. For patches whose corners
stand over grid points this order is exact, even where two patches touch or cross.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.patheffects import withStroke

from deeprecover_nb._types import Array
from deeprecover_nb.display.style import INK, Picture, number, plain, styled

Point = tuple[float, float, float]

CELLS = 32
_SIZE = (800, 460)  # pixels
_CENTRE = np.array([290.0, 226.0])
_RADIUS = 226.0  # pixels from the centre of the box to a corner
_LIGHT = np.array([-0.48, 0.64, 0.6])  # right, up, towards the eye
_POINTS_PER_PIXEL = 0.72


@dataclass(frozen=True)
class Patch:
    """The surface swept by a segment that slides along two opposite sides of a quadrilateral.

    It is flat if the corners, given in order around it, lie in a plane, and a saddle otherwise.
    Its front is the side from which they run anticlockwise.
    """

    corners: tuple[Point, Point, Point, Point]
    colour: str
    back: str
    opacity: float = 1.0
    name: str = ""


@dataclass(frozen=True)
class Line:
    """A broken line, `width` pixels wide. A named one is dashed where something hides it."""

    points: tuple[Point, ...]
    colour: str
    width: float = 3.5
    name: str = ""


@dataclass(frozen=True)
class Dot:
    """A labelled point, which nothing hides."""

    at: Point
    colour: str
    label: str = ""


@dataclass(frozen=True)
class Scene:
    """Patches, lines and dots in a box. Those with a name are listed in the key.

    Attributes
    ----------
    alt
        What the scene shows, stated as its finding.
    title
        Which slice of which space it is.
    axes, limits
        The names of the three axes, the last of them upright. Each runs from −limit to limit.
    height
        The height of the box as drawn, relative to its width.
    """

    alt: str
    title: str
    axes: tuple[str, str, str]
    limits: Point
    patches: tuple[Patch, ...] = ()
    lines: tuple[Line, ...] = ()
    dots: tuple[Dot, ...] = ()
    height: float = 1.0


class _Piece(NamedTuple):
    order: float
    outline: Array
    fill: tuple[float, ...]
    stroke: tuple[float, ...]
    width: float


class _Camera:
    """Takes the scene's coordinates to a box of half-width 1, and that box to pixels."""

    def __init__(self, scene: Scene, azimuth: float, elevation: float) -> None:
        a, e = np.radians([azimuth, elevation])
        self.half = np.array([1, 1, scene.height])
        self.unit = self.half / scene.limits
        self.eye = np.array([np.cos(e) * np.cos(a), np.cos(e) * np.sin(a), np.sin(e)])
        right = np.array([-np.sin(a), np.cos(a), 0])
        up = np.cross(self.eye, right)
        self.light = _LIGHT @ [right, up, self.eye]
        self.near = np.where(self.eye >= 0, 1.0, -1.0)
        self.order = np.array([np.cos(a), np.sin(a), 1e-6 * self.near[2]])
        self._screen = np.stack([right, -up], axis=1) * _RADIUS / np.linalg.norm(self.half)

    def pixels(self, points: Array) -> Array:
        return np.asarray(_CENTRE + points @ self._screen)


@styled
def draw_scene(scene: Scene, azimuth: float, elevation: float) -> Picture:
    """Draw the scene as seen from a direction given in degrees."""
    picture = Picture(scene.alt, height=_SIZE[1] / 100, width=_SIZE[0] / 100)
    picture.set_layout_engine("none")
    ax = picture.add_axes((0, 0, 1, 1), xlim=(0, _SIZE[0]), ylim=(_SIZE[1], 0))
    ax.set_axis_off()
    camera = _Camera(scene, azimuth, elevation)
    _draw_box(ax, scene, camera)
    pieces = [piece for patch in scene.patches for piece in _facets(patch, camera)]
    pieces += [piece for line in scene.lines for piece in _strokes(line, camera)]
    _, outlines, fills, strokes, widths = zip(*sorted(pieces, key=lambda p: p.order), strict=True)
    look: dict[str, Any] = {"facecolors": fills, "edgecolors": strokes, "capstyle": "round"}
    points = np.array(widths) * _POINTS_PER_PIXEL
    ax.add_collection(PolyCollection(outlines, closed=False, linewidths=points, snap=False, **look))
    for line in scene.lines:
        if line.name:
            path = camera.pixels(camera.unit * line.points)
            ax.plot(*path.T, color=line.colour, linewidth=1, dashes=(3.6, 3.6))
    for dot in scene.dots:
        x, y = camera.pixels(camera.unit * dot.at)
        ax.plot(x, y, "o", color=dot.colour, markersize=9, markeredgecolor="white")
        _write(ax, dot.label, x + 10, y - 14, 16, ha="left", weight="bold")
    _draw_key(ax, scene)
    return picture


def _facets(patch: Patch, camera: _Camera) -> Iterator[_Piece]:
    a, b, c, d = camera.unit * patch.corners
    steps = [max(1, round(np.abs(side[:2]).max() * CELLS / 2)) for side in (b - a, d - a)]
    u = np.linspace(0, 1, steps[0] + 1)[:, None, None]
    v = np.linspace(0, 1, steps[1] + 1)[None, :, None]
    grid = (1 - v) * (a + u * (b - a)) + v * (d + u * (c - d))
    corners = [grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:], grid[:-1, :-1]]
    quads = np.stack(corners, axis=2).reshape(-1, 5, 3)
    normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
    side = np.where(normals @ camera.eye >= 0, 1, -1)
    lit = side * (normals @ camera.light) / np.linalg.norm(normals, axis=1)
    colours = np.where(side[:, None] > 0, to_rgb(patch.colour), to_rgb(patch.back))
    colours = colours * (0.76 + 0.24 * lit[:, None])
    colours += (1 - colours) * 0.6 * np.maximum(lit[:, None], 0) ** 4
    seam = 1.0 if patch.opacity == 1 else 0.0  # an outline closes the gaps between opaque facets
    orders = quads[:, :4].mean(axis=1) @ camera.order
    for order, outline, colour in zip(orders, camera.pixels(quads), colours, strict=True):
        yield _Piece(order, outline, (*colour, patch.opacity), (*colour, 1.0), seam)


def _strokes(line: Line, camera: _Camera) -> Iterator[_Piece]:
    points, cell, colour = camera.unit * line.points, 2 / CELLS, to_rgb(line.colour)
    for start, end in pairwise(points):
        cuts = np.linspace(start, end, 1 + max(1, round(np.abs(end - start).max() / cell)))
        # A line that lies in a patch is painted as if it were a little nearer.
        middles = (cuts[:-1] + cuts[1:]) / 2 + 1.2 * cell * camera.eye
        middles[:, :2] = (np.floor(middles[:, :2] / cell) + 0.5) * cell
        path = camera.pixels(cuts)
        for i, order in enumerate(middles @ camera.order):
            yield _Piece(order, path[i : i + 2], (*colour, 0.0), (*colour, 1.0), line.width)


def _draw_box(ax: Axes, scene: Scene, camera: _Camera) -> None:
    """Three far walls with a grid, and along three of their edges the ticks and names."""
    x, y, z = np.diag(camera.near * camera.half)
    for wall, u, v in [(-x, y, z), (-y, z, x), (-z, x, y)]:
        outline = camera.pixels(wall + np.array([u + v, u - v, -u - v, v - u]))
        ax.fill(*outline.T, facecolor="#F7F7F7", edgecolor="#BBBBBB", linewidth=0.7, zorder=0)
        for along, across in [(u, v), (v, u)]:
            for t in (-0.5, 0, 0.5):
                ends = camera.pixels(wall + t * across + np.array([along, -along]))
                ax.plot(*ends.T, color="#E3E3E3", linewidth=0.7, zorder=0.5)
    left = min(x - y, y - x, key=lambda edge: camera.pixels(edge)[0])
    for k, middle in enumerate([y - z, x - z, left]):
        centre = camera.pixels(middle)
        along = camera.pixels(middle + np.diag(camera.half)[k]) - centre
        length = np.linalg.norm(along)
        if length < 25:  # the axis points at the eye
            continue
        out = np.array([-along[1], along[0]]) / length
        out *= 1 if out @ (centre - _CENTRE) >= 0 else -1
        for t in (-0.5, 0, 0.5):
            tick = number(t * scene.limits[k])
            across, down = centre + t * along + out * [20, 14]
            _write(ax, tick, across, down, 13)
        across, down = centre + out * ([48, 0] if k == 2 else [72, 42])
        down = np.clip(down, 12, _SIZE[1] - 12)
        _write(ax, scene.axes[k], across, down, 16, rotation=90 if k == 2 else 0)


def _draw_key(ax: Axes, scene: Scene) -> None:
    _write(ax, scene.title, 560, 100, 15, ha="left", weight="bold")
    items: list[Patch | Line] = [*scene.patches, *scene.lines]
    for row, item in enumerate({item.name: item for item in items if item.name}.values()):
        y, width = 136 + 28 * row, item.width if isinstance(item, Line) else 16
        top, bottom = y - width / 2, y + width / 2
        ax.fill([560, 586, 586, 560], [top, top, bottom, bottom], color=item.colour, linewidth=0)
        _write(ax, item.name, 596, y, 15, ha="left")


def _write(ax: Axes, text: str, x: float, y: float, size: float, **more: Any) -> None:
    halo = [withStroke(linewidth=2.5, foreground="white")]
    look: dict[str, Any] = {"ha": "center", "va": "center", "color": INK, **more}
    ax.text(x, y, plain(text), size=size * _POINTS_PER_PIXEL, path_effects=halo, **look)

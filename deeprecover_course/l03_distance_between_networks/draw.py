"""Lesson 3's pictures and widgets: the distance between classes, and the theorems on it."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from deeprecover_nb import class_distance
from deeprecover_nb._checks import as_pair
from deeprecover_nb._types import Array, Parameters
from deeprecover_nb.display.style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    Picture,
    plain,
    styled,
)
from deeprecover_nb.display.widget import LessonWidget, choice, slider
from deeprecover_nb.tensors.distance import class_distances

_REACH = 6.0  # half the width of the plane of weights

_PAIRS = 1000


@styled
def stages(pairs: Mapping[str, tuple[Parameters, Parameters]]) -> Picture:
    """Draw the weights of two networks side by side, one panel for each named pair."""
    picture = Picture("", height=3.3)
    panels = picture.subplots(1, len(pairs), sharey=True, squeeze=False)[0]
    findings = []
    for axes, (title, pair) in zip(panels, pairs.items(), strict=True):
        h, g = as_pair(*pair)
        first, second = np.concatenate(h), np.concatenate(g)
        layer = np.repeat(np.arange(len(h)), [len(weights) for weights in h])
        places = np.arange(len(first)) + 0.6 * layer
        axes.bar(places - 0.2, first, 0.4, color=BLUE, label="$h$")
        axes.bar(places + 0.2, second, 0.4, color=ORANGE, hatch="///", ec="white", label="$g$")
        axes.axhline(0, color=GREY, lw=0.8)
        middles = [places[layer == k].mean() for k in range(len(h))]
        axes.set_xticks(middles, [f"layer {k}" for k in range(len(h))])
        gap = np.linalg.norm(first - second)
        axes.set_title(f"{plain(title)}\n{gap:.2f} apart")
        findings.append(f"{title}, {gap:.2f} apart")
    panels[0].set_ylabel("weight")
    panels[0].legend(loc="lower left")
    picture.alt = f"The weights of two networks as bars: {'; '.join(findings)}."
    return picture


class ClassCurves:
    """The classes of two networks with one weight a layer, and two ways to compare them.

    The first network has P(h) = 1.
    """

    @styled
    def __init__(self) -> None:
        self.picture = Picture("", height=3.9)
        plane, graph = self.picture.subplots(1, 2, width_ratios=[1, 1.05])
        plane.plot([-_REACH, _REACH], [-_REACH, _REACH], ":", color=GREY, lw=1)
        plane.plot([-_REACH, _REACH], [_REACH, -_REACH], ":", color=GREY, lw=1)
        plane.plot(*_hyperbola(1), color=BLUE, label="class of $h$")
        (self._curve,) = plane.plot([], [], "--", color=ORANGE, label="class of $g$")
        (self._others,) = plane.plot([], [], "o", color=INK, mfc="white", ms=6)
        (self._balanced,) = plane.plot([], [], "o-", color=INK, ms=6, zorder=4)
        (self._chosen,) = plane.plot([], [], "s-", color=RED, ms=5, zorder=3, clip_on=False)
        limits = (-_REACH, _REACH)
        plane.set(xlim=limits, ylim=limits, aspect="equal")
        plane.set(xlabel="weight of layer 0", ylabel="weight of layer 1")

        (self._gaps,) = graph.plot([], [], color=RED)
        (self._gap,) = graph.plot([], [], "s", color=RED, label="same first weight")
        self._gap.set_clip_on(False)
        (self._level,) = graph.plot([], [], "o-", color=INK, label="nearest balanced points")
        graph.set(xlim=(0, _REACH), ylim=(-0.2, 6), xlabel="first weight", ylabel="distance")
        self.picture.legend(loc="outside upper center", ncols=4, columnspacing=1.2)
        self.picture.animate(
            self._curve, self._others, self._balanced, self._chosen,
            self._gaps, self._gap, self._level,
        )  # fmt: skip

    def show(self, product: float, weight: float, distance: float) -> None:
        """Set P(g), the first weight at which the classes are compared, and d_2."""
        root, sign = math.sqrt(abs(product)), math.copysign(1, product)
        gap = abs(product - 1)
        self._curve.set_data(*_hyperbola(product))
        self._balanced.set_data([1, root], [1, sign * root])
        self._others.set_data([-1, -root], [-1, -sign * root])
        self._chosen.set_data([weight, weight], [1 / weight, product / weight])
        weights = np.geomspace(0.02, _REACH, 200)
        self._gaps.set_data(weights, gap / weights)
        self._gap.set_data([weight], [gap / weight])
        self._level.set_data([-1, _REACH + 1], [distance, distance])
        self.picture.alt = (
            f"The classes with products 1 and {product:g} as curves in the plane. At the first "
            f"weight {weight:g} they are {gap / weight:.2f} apart, and their nearest balanced "
            f"points are {distance:.2f} apart."
        )


def _hyperbola(product: float) -> tuple[Array, Array]:
    """The curve xy = product, as two branches with a break between them."""
    if product == 0:
        return _REACH * np.array([-1, 1, np.nan, 0, 0]), _REACH * np.array([0, 0, np.nan, -1, 1])
    x = np.geomspace(abs(product) / _REACH, _REACH, 80)
    x = np.concatenate([x, [np.nan], -x])
    return x, product / x


@styled
def growth(scales: ArrayLike, distances: ArrayLike, gaps: ArrayLike) -> Picture:
    """Draw d_2 and ‖P(h) − P(g)‖ as all the weights of both networks are multiplied by t."""
    picture = Picture("", height=3.2, width=6.5)
    axes, slopes = picture.subplots(), []
    for values, marker, colour, name in (
        (distances, "o-", BLUE, "between the classes, $d_2$"),
        (gaps, "s--", PURPLE, "between the tensors"),
    ):
        slopes.append(np.polyfit(np.log(scales), np.log(values), 1)[0])
        axes.loglog(scales, values, marker, color=colour, label=f"{name}: slope {slopes[-1]:.2g}")
    axes.set(xlabel="factor $t$ on every weight", ylabel="distance")
    axes.grid()
    axes.legend(loc="lower right")
    picture.alt = (
        f"On logarithmic axes the distance between classes has slope {slopes[0]:.2g} and the "
        f"distance between tensors has slope {slopes[1]:.2g}, so the two lines cross."
    )
    return picture


@styled
def constants(gaps: ArrayLike, needed: ArrayLike) -> Picture:
    """Draw the constant that each pair needs in Theorem 1, against ‖P(h) − P(g)‖∞ / μ."""
    x, y = np.asarray(gaps, dtype=float), np.asarray(needed, dtype=float)
    picture = Picture(
        f"The constant needed by each of {len(x)} pairs. The paper allows 7, but the largest is "
        f"{y.max():.2f}, even counting the pairs that break its hypothesis."
    )
    axes, inside, ends = picture.subplots(), x <= 0.5, (1e-3, 3)
    axes.axvspan(0.5, ends[1], color=FAINT, alpha=0.6, lw=0)
    axes.plot(x[inside], y[inside], ".", color=BLUE, ms=3, alpha=0.5)
    axes.plot(x[~inside], y[~inside], "x", color=RED, ms=3, mew=0.7, alpha=0.7)
    axes.plot([ends[0], 0.5], [7, 7], color=INK)
    axes.text(1.2e-3, 6.8, "Theorem 1 allows 7", va="top")
    axes.text(math.sqrt(0.5 * ends[1]), 5, "hypothesis\nnot met", ha="center")
    axes.set(xscale="log", xlim=ends, ylim=(0, 7.5), yticks=range(8), ylabel="constant needed")
    axes.set_xlabel(r"relative gap $\|P(h)-P(g)\|_\infty\,/\,\mu$")
    axes.grid(axis="y")
    return picture


class Band:
    """Pairs of networks between the lines that Theorems 1 and 2 draw."""

    _ENDS = np.array([1e-3, 1e3])

    @styled
    def __init__(self) -> None:
        self.picture = Picture("", height=3.8)
        axes: Axes = self.picture.subplots()
        (self._band,) = axes.fill([1], [1], color=GREEN, alpha=0.13, lw=0, label="allowed")
        (self._paper,) = axes.plot([], [], color=INK, label="Theorem 1")
        (self._course,) = axes.plot([], [], "--", color=GREEN, label="sharper Theorem 1")
        (self._pairs,) = axes.plot([], [], ".", color=BLUE, ms=3, label="random pairs", zorder=3)
        (self._floor,) = axes.plot([], [], "-.", color=INK, label="Theorem 2")
        axes.set(xscale="log", yscale="log", xlim=tuple(self._ENDS), ylim=(1e-4, 1e2))
        axes.set_xlabel(r"between the tensors: $\|P(h)-P(g)\|_p\,/\,\mu$")
        axes.set_ylabel(r"between the classes: $d_p\,/\,\mu^{1/K}$")
        axes.grid()
        self.picture.legend(loc="outside right center", markerscale=2.5)
        self.picture.animate(self._band, self._paper, self._course, self._pairs, self._floor)

    def show(self, gaps: Array, distances: Array, slopes: tuple[float, float, float]) -> None:
        """`slopes` are the factors of Theorem 2, the sharper Theorem 1 and the paper's."""
        floor, course, paper = slopes
        close = np.array([self._ENDS[0], 0.5])  # here the paper's hypothesis is sure to hold
        self._pairs.set_data(gaps, distances)
        corners = self._ENDS[[0, 1, 1, 0]]
        self._band.set_xy(np.transpose([corners, corners * [floor, floor, course, course]]))
        self._floor.set_data(self._ENDS, floor * self._ENDS)
        self._course.set_data(self._ENDS, course * self._ENDS)
        self._paper.set_data(close, paper * close)
        self.picture.alt = (
            f"{len(gaps)} pairs of networks on logarithmic axes, in a diagonal band between the "
            f"sharper Theorem 1 and Theorem 2, which are a factor of {course / floor:.3g} apart."
        )


class TwoClasses(LessonWidget):
    """Two networks with one weight a layer, compared at a chosen point and when balanced."""

    def __init__(self) -> None:
        self._drawing = ClassCurves()
        controls = {
            "weight": slider("first weight", 4.0, 1.0, 6.0, 0.25),
            "product": slider("P(g)", 4.0, -4.0, 4.0, 0.25),
        }
        super().__init__(controls, self._drawing.picture)

    def update(self) -> str:
        weight, product = self["weight"], self["product"]
        h, g = np.array([[weight], [1 / weight]]), np.array([[weight], [product / weight]])
        self.gap, self.distance = float(np.linalg.norm(h - g)), class_distance(h, g)
        self._drawing.show(product, weight, self.distance)
        note = " With P(g) = 0 a layer is zero, and g counts as the origin." if product == 0 else ""
        second = f"{g[1, 0]:.2f}".replace("-", "−")
        return (
            f"h = ({weight:g}, {h[1, 0]:.2f}) and g = ({weight:g}, {second}) are "
            f"<b>{self.gap:.2f}</b> apart. The nearest balanced points are "
            f"<b>{self.distance:.2f}</b> apart.{note}"
        )


class Distortion(LessonWidget):
    """Random pairs of networks against both theorems, with q = p."""

    def __init__(self) -> None:
        self._drawing = Band()
        controls = {
            "depth": slider("layers K", 3, 1, 5),
            "size": slider("weights a layer S", 2, 1, 4),
            "p": choice("p", [("1", 1.0), ("2", 2.0), ("∞", math.inf)], 2.0),
        }
        controls["depth"].layout.width = controls["size"].layout.width = "320px"
        super().__init__(controls, self._drawing.picture)

    def update(self) -> str:
        depth, size, p = self["depth"], self["size"], self["p"]
        rng = np.random.default_rng(0)
        h = rng.uniform(-1, 1, (depth, _PAIRS, size))
        g = h + 10 ** rng.uniform(-3, 0, (_PAIRS, 1)) * rng.standard_normal(h.shape)
        tensors = np.ones((2, _PAIRS, 1))
        for layer in np.stack([h, g], axis=1):
            tensors = (tensors[..., None] * layer[..., None, :]).reshape(2, _PAIRS, -1)
        m = np.abs(tensors).max(axis=(0, 2))
        gaps = np.linalg.norm(tensors[0] - tensors[1], p, axis=1) / m
        distances = class_distances(list(h), list(g), p) / m ** (1 / depth)

        count = (depth * size) ** (1 / p)
        self.floor = 1 / (size ** ((depth - 1) / p) * depth ** (1 - 1 / p))
        self.ceiling, self.ratios = 2 * count, distances / gaps
        self._drawing.show(gaps, distances, (self.floor, self.ceiling, 7 * count))
        return (
            f"The theorems say that classes are between <b>{self.floor:.3g}</b> and "
            f"<b>{self.ceiling:.3g}</b> times as far apart as their tensors. These {_PAIRS} pairs "
            f"are between <b>{self.ratios.min():.3g}</b> and <b>{self.ratios.max():.3g}</b> times."
        )

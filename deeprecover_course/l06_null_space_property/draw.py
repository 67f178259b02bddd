"""Lesson 6's pictures and widgets: boxes, and a null space beside the secant cone."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import product

import numpy as np
from matplotlib.patches import Arc, Rectangle
from numpy.typing import ArrayLike

from deeprecover_nb import NSPResult
from deeprecover_nb.display.style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    Picture,
    arrow,
    number,
    styled,
)
from deeprecover_nb.display.widget import LessonWidget, slider, steps

from ..kit.scene import Dot, Line, Patch, Point, Scene
from ..kit.viewer import SceneWidget
from ..l02_rank_one_geometry.draw import secant_region


@styled
def one_layer(matrices: Mapping[int, ArrayLike]) -> Picture:
    """For each 2×3 matrix, the three lines on which the data of a 1-sparse vector can lie."""
    picture = Picture(
        "The data of a vector with one non-zero entry lie on one of three lines. The lines are "
        "well apart at 60 degrees, two are close at 10 degrees, and two coincide at 0.",
        height=3.3,
    )
    picture.set_layout_engine("compressed")
    axes = picture.subplots(1, len(matrices), sharey=True, squeeze=False)[0]
    looks = [(BLUE, "-", (-4, -17)), (ORANGE, "--", (-14, 9)), (GREY, ":", (7, 2))]
    for ax, (angle, matrix) in zip(axes, matrices.items(), strict=True):
        for i, (column, look) in enumerate(zip(np.asarray(matrix).T, looks, strict=True)):
            colour, dashes, offset = look
            ax.plot(*np.outer(column, [-2, 2]), dashes, color=colour)
            ax.plot(*column, "o", color=colour, markersize=9 - 2 * i)
            ax.annotate(f"$a_{i}$", column, offset, textcoords="offset points")
        ax.set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), aspect=1, xticks=[-1, 0, 1], yticks=[-1, 0, 1])
        ax.set(title=f"φ = {angle}°", xlabel="measurement 0")
    axes[0].set_ylabel("measurement 1")
    return picture


@styled
def split(theorem: bool = False) -> Picture:
    """A secant, cut into its parts in and across the null space; for Theorem 3, with its bounds."""
    alt = (
        "A right triangle. The secant T makes the angle θ with the null space. Its hidden part T′ "
        "lies in the null space, and its seen part, of length ‖T‖ sin θ, stands at right angles."
    )
    if theorem:
        alt += (
            " The data confine T to a thin strip round the null space, and the angle θ keeps it "
            "from running far along the strip."
        )
    picture = Picture(alt, 2.9 if theorem else 2.1, 7.4)
    ax, tip = picture.subplots(), (3.6, 1.3)
    ax.plot([-1, 6.4], [0, 0], color=RED, linewidth=2.5)
    ax.text(6.4, -0.1, "the null space", ha="right", va="top", color=RED)
    for start, end, colour in (
        ((0, 0), tip, BLUE),
        ((0, 0), (3.6, 0), INK),
        ((3.6, 0), tip, GREEN),
    ):
        arrow(ax, start, end, colour, 2.5)
    ax.plot([3.45, 3.45, 3.6], [0, 0.15, 0.15], color=INK, linewidth=1)
    ax.add_patch(Arc((0, 0), 2.2, 2.2, theta2=math.degrees(math.atan2(1.3, 3.6))))
    ax.text(1.2, 0.1, "θ", size=14)
    ax.text(1.9, 0.85, "the secant $T$", ha="right", size=13)
    ax.text(1.8, -0.1, "hidden: $T'$", ha="center", va="top", size=13)
    ax.text(3.7, 0.55, "seen: $T - T'$", size=13)
    if theorem:
        ax.axhspan(-1.3, 1.3, color=FAINT, alpha=0.5, linewidth=0)
        ax.fill([0, 5.8, -5.8], [0, 2.094, 2.094], color=BLUE, alpha=0.14, linewidth=0)
        ax.text(0.9, 1.65, "the NSP puts $T$ in this wedge", ha="center", color=BLUE)
        ax.text(-0.9, -0.7, "the data put $T$ in this strip, of half-width $(δ + η)/σ$", color=INK)
    ax.set(aspect="equal", xlim=(-1, 6.4), ylim=(-0.85, 2.0) if theorem else (-0.5, 1.5))
    ax.set_axis_off()
    return picture


class Approach:
    """A null space in lesson 2's slice, and its angle with the secants T_t."""

    @styled
    def __init__(self) -> None:
        self.picture = Picture("", height=3.4)
        left, right = self.picture.subplots(1, 2)
        secant_region(left)
        left.plot([0, 0], [0.02, 0.85], ":", color=ORANGE, linewidth=3)
        left.text(0.06, 0.68, "the $T_t$")
        (self._dot,) = left.plot([], [], "X", color=RED, mec="white", markersize=12)
        self._name = left.text(0, 0, "Z", color=RED, weight="bold", ha="right", va="center")
        (self._curve,) = right.plot([], [], color=ORANGE)
        left.set_title("Where the null space lies")
        right.set(xscale="log", yscale="log", xlim=(1, 0.004), ylim=(1e-5, 1))
        right.set(xlabel="t (shrinking to the right)", ylabel="sin θ", title="Its angle with $T_t$")
        right.grid()
        self.picture.animate(self._dot, self._name, self._curve)

    def show(self, d: float, t: ArrayLike, sines: ArrayLike) -> None:
        """The null space is the line through W + d e_111."""
        self._dot.set_data([0], [d])
        self._name.set_position((-0.1, d - 0.06))
        self._curve.set_data(t, np.maximum(sines, 1e-6))


@styled
def boxes(
    first: Sequence[Collection[int]], second: Sequence[Collection[int]], size: int
) -> Picture:
    """The boxes of two two-layer supports, and the box of their union."""
    picture = Picture(
        "Two supports, each a rectangle of indices. The box of their union is larger than the "
        "two rectangles together: it also holds mixed indices, which neither network can use.",
        height=3.3,
    )
    picture.set_layout_engine("compressed")
    one, other = set(product(*first)), set(product(*second))
    union = set(product(*({*a, *b} for a, b in zip(first, second, strict=True))))
    panels = {"box(S)": one, "box(S′)": other, "box(S∪S′)": union}
    axes = picture.subplots(1, 3, sharey=True)
    for ax, (title, cells) in zip(axes, panels.items(), strict=True):
        for i, j in product(range(size), repeat=2):
            colour, label = "white", ""
            if (i, j) in cells:
                colour, label = FAINT, "mixed"
                if (i, j) in one and cells is not other:
                    colour, label = "#9FD0EE", "S"
                elif (i, j) in other:
                    colour, label = "#E8C3D7", "S′"
            ax.add_patch(Rectangle((j - 0.5, i - 0.5), 1, 1, facecolor=colour, edgecolor=GREY))
            ax.text(j, i, label, ha="center", va="center", size=9.5 if label == "mixed" else 12)
        ax.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5), aspect=1, title=title)
        ax.set(xticks=range(size), yticks=range(size), xlabel="position in layer 1")
    axes[0].set_ylabel("position in layer 0")
    return picture


def _secant_cone() -> tuple[list[Patch], list[Line]]:
    """The three coordinate planes with a mesh, and the axes."""

    def turned(k: int, *point: float) -> Point:
        return (point[-k], point[1 - k], point[2 - k])

    patches, lines = [], []
    for k, colour in enumerate(["#7CC4EE", "#CBE9FA", "#A9D9F5"]):
        a, b, c, d = (turned(k, u, v, 0) for u, v in [(-1, -1), (1, -1), (1, 1), (-1, 1)])
        patches.append(Patch((a, b, c, d), colour, colour, name="secants: three planes"))
        for t in (-1, -0.5, 0.5, 1):
            lines.append(Line((turned(k, t, -1, 0), turned(k, t, 1, 0)), "#4A86AD", 0.8))
            lines.append(Line((turned(k, -1, t, 0), turned(k, 1, t, 0)), "#4A86AD", 0.8))
        lines.append(
            Line((turned(k, -1, 0, 0), turned(k, 1, 0, 0)), "#0B4A73", 2, "rank 1: the axes")
        )
    return patches, lines


def cone_scene(z: Point, nearest: Point) -> Scene:
    """The null space through diag(z), and the secant diag(nearest), among diagonal matrices."""
    patches, lines = _secant_cone()
    lines.append(Line(((-z[0], -z[1], -z[2]), z), RED, 5, "null space"))
    dots = [Dot(z, RED, "Z")]
    alt = "Among diagonal 3×3 matrices the secants are the three coordinate planes. The null space "
    if nearest == z:
        alt += "is a line that lies in one of them, so the null space property fails."
    else:
        alt += "is a line that leaves them at a positive angle, so the null space property holds."
        chord = np.linspace(nearest, z, 12)
        arc = 0.6 * chord / np.linalg.norm(chord, axis=1, keepdims=True)
        lines.append(Line(((0, 0, 0), nearest, z), ORANGE, 3, "path to T, then to Z"))
        lines.append(Line(tuple(map(tuple, arc.tolist())), INK, 2.5, "angle θ"))
        dots.insert(0, Dot(nearest, ORANGE, "T" if math.dist(z, nearest) >= 0.25 else ""))
    axes, title = ("T₀₀", "T₁₁", "T₂₂"), "Diagonal 3×3 matrices"
    return Scene(alt, title, axes, (1, 1, 1), tuple(patches), tuple(lines), tuple(dots))


@styled
def gamma_three_ways(
    tilts: ArrayLike, formula: ArrayLike, verdicts: Sequence[NSPResult], sampled: ArrayLike
) -> Picture:
    """The best γ by the formula, by `check_nsp`, and by trying random secants."""
    picture = Picture(
        "As the null space tilts towards the cone, γ grows without bound. The formula lies in "
        "every interval from check_nsp, while the worst of many random secants stays far below it."
    )
    ax, x = picture.subplots(), np.asarray(tilts)
    lower, upper = np.array([verdict.gamma for verdict in verdicts]).T
    ax.loglog(x, formula, color=GREEN, label="the formula")
    ax.errorbar(
        x, lower, [0 * lower, upper - lower], fmt="none", color=INK, capsize=5, label="check_nsp"
    )
    ax.loglog(x, sampled, "o:", color=ORANGE, label="worst random secant")
    ax.set(xlabel="$s_2$ in Z = diag(1, 1, $s_2$), shrinking to the right", ylabel="γ")
    ax.invert_xaxis()
    ax.grid()
    ax.legend()
    return picture


@styled
def threshold(verdicts: Mapping[tuple[int, int], Sequence[NSPResult]]) -> Picture:
    """The verdicts on random liftings, given for each (layer size, number of measurements)."""
    picture = Picture(
        "Verdicts on random liftings. Below 4S − 4 measurements the null space property fails; "
        "from there on it holds, and γ tends to fall with each further measurement.",
        height=3.8,
    )
    sizes = sorted({size for size, _ in verdicts})
    ends = [end for group in verdicts.values() for v in group for end in v.gamma]
    top = 8 * max([10, *filter(math.isfinite, ends)])  # the height that stands for ∞
    axes = picture.subplots(1, len(sizes), sharey=True, squeeze=False)[0]
    for ax, size in zip(axes, sizes, strict=True):
        groups = {m: group for (s, m), group in verdicts.items() if s == size}
        for m, group in groups.items():
            for x, verdict in zip(m + np.linspace(-0.3, 0.3, len(group)), group, strict=True):
                if verdict.status == "holds":
                    ax.plot([x, x], verdict.gamma, "_-", color=BLUE, markersize=5)
                elif verdict.status == "fails":
                    ax.plot(x, top, "x", color=RED, markersize=5, markeredgewidth=1.5)
                else:
                    ax.plot(x, top, marker="$?$", color=INK, markersize=8)
        ax.axvline(4 * size - 4.5, color=GREY, linestyle="--", linewidth=1)
        ax.set(yscale="log", xticks=list(groups), xlabel="measurements m")
        ax.set_title(f"S = {size}, so 4S − 4 = {4 * size - 4}")
    ticks = [10**k for k in range(math.ceil(math.log10(top / 3)))]
    axes[0].set_yticks([*ticks, top], [*map(str, ticks), "fails: ∞"])
    axes[0].minorticks_off()
    axes[0].set_ylabel("best γ")
    return picture


class TiltedNullSpace(SceneWidget):
    """How does γ depend on the direction Z = diag(1, s₁, s₂) that the lifting cannot see?"""

    def __init__(self) -> None:
        controls = {"s1": slider("s₁", 1.0, -1, 1, 0.05), "s2": slider("s₂", 0.5, -1, 1, 0.05)}
        super().__init__(controls, azimuth=12, elevation=14)

    def compose(self) -> tuple[Scene, str]:
        s1, s2 = (round(self[name], 9) + 0.0 for name in ("s1", "s2"))
        z = (1.0, s1, s2)
        nearest = (1.0, s1, 0.0) if abs(s2) <= abs(s1) else (1.0, 0.0, s2)
        sine = math.dist(z, nearest) / math.hypot(*z)
        caption = f"Z = diag(1, {number(s1)}, {number(s2)})"
        if sine == 0:
            caption += " is itself a secant, so θ = 0. The NSP <b>fails</b>."
        else:
            caption += (
                f" makes the angle θ = {math.degrees(math.asin(sine)):.1f}° with the nearest "
                f"secant. The NSP <b>holds</b>, with γ = 1/sin θ = <b>{1 / sine:.2f}</b>."
            )
        return cone_scene(z, nearest), caption


class GrazingNullSpace(LessonWidget):
    """Does the line through Z = W + d e_111 miss the secant cone, graze it, or cross it?

    Attributes
    ----------
    sines
        Of its angles with the secants T_t, as t shrinks.
    """

    def __init__(self) -> None:
        self._drawing = Approach()
        values = [-0.4, -0.2, -0.1, -0.01, -0.001, 0, 0.001, 0.01, 0.1, 0.25, 0.5]
        control = steps("d", [(number(d), d) for d in values], -0.4)
        super().__init__({"d": control}, self._drawing.picture)

    def update(self) -> str:
        d = self["d"]
        crossing = [math.sqrt(d)] if d > 0 else []
        t = np.sort([*np.geomspace(0.004, 1, 300), *crossing])[::-1]
        # T_t and Z lie in the plane of W, which has the norm √3, and e_111.
        self.sines = np.abs(np.sin(np.arctan(t**2 / 3**0.5) - math.atan(d / 3**0.5)))
        self._drawing.show(d, t, self.sines)
        if d < 0:
            least = math.hypot(3**0.5, d) / -d
            name, words = "Missing", f"The NSP holds, but γ is at least {math.floor(least):,}."
        elif d == 0:
            name, words = "Grazing", "The angle is never zero, but tends to zero. The NSP fails."
        else:
            name, words = "Crossing", f"At t = {d**0.5:.2g} a secant is invisible. The NSP fails."
        self._drawing.picture.alt = (
            f"A null space beside the secants, at d = {d:g}. {name}. {words}"
        )
        return f"<b>{name}.</b> {words}"

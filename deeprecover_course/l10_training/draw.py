"""Lesson 10's pictures and widget: training on pairs, and the error bar on a kernel."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence

import numpy as np
import pywt
from matplotlib.axes import Axes
from matplotlib.patches import Arc, Circle, Polygon, Wedge

from deeprecover_nb import certify, conv_chain
from deeprecover_nb._types import Array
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
    plain,
    styled,
)
from deeprecover_nb.display.widget import LessonWidget, as_alt, choice, steps

_DASHES = ("-", "--")

_TRUTH = np.array([[2.0, 1.0], [1.0, 3.0]])
_TAPS = {"spread": [[0, 1], [0, 2]], "crowded": [[0, 1], [0, 1]]}
_EPOCHS = (1, 10, 20, 30, 40, 50, 70, 100, 150, 200, 300, 500, 1000, 2000)
NOISE = 0.5 * np.random.default_rng(10).normal(size=(4, 64))
_INPUTS = ("heartbeat", "white noise", "one tone")


@styled
def pairs(u: Array, y: Array) -> Picture:
    """The inputs above the outputs, a column for each pair."""
    picture = Picture(
        f"{len(u)} pieces of an electrocardiogram, and below each the noisy output of the two "
        "echoes. The outputs are larger and their spikes wider, but no single echo can be seen.",
        3.0,
    )
    axes = picture.subplots(2, len(u), sharex=True, sharey="row")
    for j, (upper, lower) in enumerate(axes.T):
        upper.plot(u[j], color=BLUE, linewidth=1.4)
        lower.plot(y[j], color=INK, linewidth=1.4)
        upper.set_title(f"pair {j}")
        lower.set_xlabel("time")
    axes[0, 0].set_ylabel("input u")
    axes[1, 0].set_ylabel("output y")
    return picture


@styled
def runs(histories: Mapping[str, tuple[Array, Array]], delta: float) -> Picture:
    """For each run, the misfit and the ratio in each layer, epoch by epoch."""
    ends = [
        f"With {name} the misfit falls to {misfits[-1]:.2f}, and the larger ratio ends in layer "
        f"{np.argmax(weights[-1, :, 1] / weights[-1, :, 0])}."
        for name, (weights, misfits) in histories.items()
    ]
    picture = Picture(" ".join(ends), 3.0)
    loss, *panels = picture.subplots(1, 3, sharex=True)
    for i, (name, (weights, misfits)) in enumerate(histories.items()):
        epochs, look = np.arange(1, len(misfits)), {"linestyle": _DASHES[i], "label": plain(name)}
        loss.loglog(epochs, misfits[1:], **look)
        for k, ax in enumerate(panels):
            ratios = weights[1:, k, 1] / weights[1:, k, 0]
            ax.plot(epochs, np.where(np.abs(ratios) < 6, ratios, np.nan), **look)
            ax.set(title=f"ratio in layer {k}", xlabel="epoch", ylim=(-0.3, 4))
    for ax in panels:
        ax.axhspan(0.4, 0.6, color=FAINT, zorder=0)
        ax.text(len(misfits), 0.3, "healthy", ha="right", va="top", color=GREY)
    _loss_axes(loss, delta)
    loss.legend(loc="upper right", handlelength=1.6)
    return picture


def _loss_axes(ax: Axes, delta: float) -> None:
    ax.axhline(delta, color=GREY, linewidth=1, linestyle=":")
    ax.text(1.15, 0.95 * delta, "noise δ", va="top", color=GREY)
    ax.set(title="misfit η", xlabel="epoch", ylim=(0.6 * delta, 80 * delta))
    ax.set_yticks([10, 30, 100, 300], ["10", "30", "100", "300"])
    ax.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1000"])
    ax.minorticks_off()


@styled
def design(matrix: Array, rows: Sequence[int]) -> Picture:
    """Some entries of each column of B."""
    picture = Picture(
        "Each column of B is the input, delayed by one more step than the column before. The "
        "columns look alike, but no one of them is a mixture of the others.",
        2.6,
        6.5,
    )
    ax = picture.subplots()
    for delay, (column, marker) in enumerate(zip(matrix[rows].T, "os^D", strict=False)):
        ax.plot(rows, column, marker=marker, ms=4, linewidth=1.2, label=f"delay {delay}")
    ax.set(xlabel="row of B", xticks=rows[::5], ylabel="entry")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return picture


@styled
def angle() -> Picture:
    """The step of the proof that turns a distance into an angle."""
    picture = Picture(
        "The estimated kernel makes the angle θ with the line of the true one. Along a unit vector "
        "v at right angles to that line, the true kernel has the component 0, and the estimate has "
        "its length times sin θ.",
        2.5,
        6.0,
    )
    ax, tip = picture.subplots(), (3.2, 1.5)
    ax.plot([-0.7, 5.2], [0, 0], "--", color=BLUE, linewidth=1.2)
    ax.plot([tip[0]] * 2, [0, tip[1]], color=RED, linewidth=3)
    ax.plot([3.05, 3.05, 3.2], [0, 0.15, 0.15], color=INK, linewidth=1)
    for end, colour in ((tip, ORANGE), ((2.3, 0), BLUE), ((0, 1), INK)):
        arrow(ax, (0, 0), end, colour)
    ax.add_patch(Arc((0, 0), 2, 2, theta2=math.degrees(math.atan2(tip[1], tip[0]))))
    ax.text(1.1, 0.15, "θ", fontsize=14)
    ax.text(-0.1, 0.9, "$v$", ha="right", fontsize=14)
    ax.text(2.0, 1.15, "estimate $h_0^*$", ha="right", fontsize=13)
    ax.text(1.2, -0.12, "truth $h_0$", ha="center", va="top", fontsize=13)
    ax.text(5.2, -0.12, "its line", ha="right", va="top", fontsize=13)
    ax.text(3.3, 0.7, r"$\|h_0^*\|\,\sin\theta$", fontsize=14)
    ax.set(aspect="equal", xlim=(-0.8, 5.3), ylim=(-0.5, 1.7))
    ax.set_axis_off()
    return picture


@styled
def seen_noise() -> Picture:
    """Why only the noise within the range of B can do harm."""
    picture = Picture(
        "The data y stand at the height η₀ above the plane that holds every network's outputs. The "
        "truth is δ from y and the estimate is η from y, so within the plane both lie close to the "
        "foot of y, and close to each other.",
        3.2,
        6.5,
    )
    ax = picture.subplots()
    ax.add_patch(Polygon([(-3.4, -0.95), (2.8, -0.95), (3.6, 0.5), (-2.6, 0.5)], color=FAINT))
    top, foot, truth, estimate = (0, 2.4), (0, 0), (-1.5, -0.1), (1.2, -0.1)
    for end, colour, style in ((truth, BLUE, "-"), (estimate, ORANGE, "-"), (foot, INK, ":")):
        ax.plot(*zip(top, end, strict=True), style, color=colour, marker="o", ms=6)
        ax.plot(*zip(foot, end, strict=True), color=RED, linewidth=3, zorder=1)
    ax.plot([0, 0.16, 0.16], [0.18, 0.167, -0.013], color=INK, linewidth=1)
    for place, text, side in (
        ((0.15, 2.4), "the data y", "left"),
        ((-0.9, 1.2), "δ", "right"),
        ((0.75, 1.2), "η", "left"),
        ((-0.06, 0.9), "η₀", "right"),
        ((-1.62, -0.15), "truth", "right"),
        ((1.35, -0.15), "estimate", "left"),
        ((-0.75, -0.35), "hidden noise", "center"),
        ((2.75, -0.75), "the range of B", "right"),
    ):
        ax.text(*place, text, ha=side, va="center", fontsize=13)
    ax.set(aspect="equal", xlim=(-3.5, 3.7), ylim=(-1, 2.65))
    ax.set_axis_off()
    return picture


class Cones:
    """A loss curve for each design, and its kernels as lines in the plane, with their bars."""

    @styled
    def __init__(self, names: Sequence[str], truth: Array) -> None:
        self.picture = Picture("", 3.35)
        self._loss, *discs = self.picture.subplots(1, 3, width_ratios=[0.8, 1, 1])
        self._curves, self._dots, self._lines, self._labels, self._cones = [], [], [], [], []
        for name, disc, dash in zip(names, discs, _DASHES, strict=True):
            self._curves += self._loss.loglog([], [], dash, color=INK, linewidth=1.5, label=name)
            self._dots += self._loss.plot([], [], "o", color=ORANGE, mec=INK, ms=7, zorder=3)
            disc.add_patch(Circle((0, 0), 1, fill=False, color=GREY, linewidth=0.8))
            for k, kernel in enumerate(truth):
                x, y = kernel / np.linalg.norm(kernel)
                disc.plot([-x, 1.1 * x], [-y, 1.1 * y], "--", color=BLUE, linewidth=1.3)
                disc.text(1.1 * x - 0.15 * (1 - k), 1.1 * y + 0.06, f"true {k}", color=BLUE)
                self._lines += disc.plot([], [], color=INK, linewidth=1.3, zorder=3)
                box = {"boxstyle": "circle,pad=0.15", "facecolor": ORANGE, "edgecolor": INK}
                label = disc.text(0, 0, str(k), ha="center", va="center", bbox=box, zorder=4)
                self._labels.append(label)
                self._cones.append(
                    [Wedge((0, 0), 1, 0, 0, color=(GREEN, 0.35), lw=0) for _ in "+-"]
                )
                for cone in self._cones[-1]:
                    disc.add_patch(cone)
            disc.set(title=name, aspect="equal", xlim=(-1.1, 1.35), ylim=(-1.1, 1.3))
            disc.set(xlabel="first weight", ylabel="second weight", xticks=[], yticks=[])
        self._loss.legend(loc="upper right", handlelength=1.6)
        self._loss.set_xlim(1, 2400)
        self._delta: float | None = None
        cones = [cone for pair in self._cones for cone in pair]
        self.picture.animate(*self._curves, *self._dots, *self._lines, *self._labels, *cones)

    @styled
    def show(
        self, misfits: Sequence[Array], delta: float, kernels: Array, bars: Sequence[float]
    ) -> None:
        """Draw the runs so far. `kernels` and `bars` list each design's layers in turn."""
        if self._delta is None:
            _loss_axes(self._loss, delta)
            self._delta = delta
        for curve, dot, values in zip(self._curves, self._dots, misfits, strict=True):
            curve.set_data(np.arange(1, len(values)), values[1:])
            dot.set_data([len(values) - 1], values[-1:])
        for i, (kernel, bar) in enumerate(zip(kernels, bars, strict=True)):
            x, y = kernel / np.linalg.norm(kernel) * (1 if kernel.sum() > 0 else -1)
            self._lines[i].set_data([-x, x], [-y, y])
            reach = 0.8 if i % 2 else 0.55  # so that the labels of like layers stay apart
            self._labels[i].set_position((reach * x, reach * y))
            for cone, turn in zip(self._cones[i], (0, 180), strict=True):
                middle = math.degrees(math.atan2(y, x)) + turn
                cone.set_theta1(middle - math.degrees(bar))
                cone.set_theta2(middle + math.degrees(bar))
                cone.set_visible(bar < math.pi / 2)


def signals(kind: str) -> Array:
    """Four signals, with mean square 1."""
    signal = {
        "heartbeat": pywt.data.ecg()[::4],
        "white noise": np.random.default_rng(11).normal(size=256),
        "one tone": np.cos(2 * np.pi * np.arange(256) / 16),
    }[kind]
    return np.reshape((signal - signal.mean()) / signal.std(), (4, 64))


@functools.cache
def descend(design: str, kind: str, seed: int) -> tuple[Array, Array, Array]:
    """The lesson's gradient descent. Return the outputs, and the weights and η at each epoch."""
    u, (outer, inner) = signals(kind), _TAPS[design]
    delayed = np.array([[np.roll(u, s + t, axis=1).ravel() for t in inner] for s in outer])
    y = _TRUTH[0] @ (_TRUTH[1] @ delayed) + NOISE.ravel()
    weights, misfits = [0.3 * np.random.default_rng(seed).normal(size=(2, 2))], []
    for _ in range(_EPOCHS[-1] + 1):
        h = weights[-1]
        error = h[0] @ (h[1] @ delayed) - y
        pull = 2 * delayed @ error
        misfits.append(np.linalg.norm(error))
        weights.append(h - 4e-5 * np.array([pull @ h[1], h[0] @ pull]))
    return y.reshape(u.shape), np.array(weights[:-1]), np.array(misfits)


def likely_delta(design: str, kind: str, outputs: Array) -> float:
    """The δ that white noise stays below 95 times in 100, given the part that can be seen."""
    from scipy.special import fdtri

    u, slots = signals(kind), np.unique(np.add.outer(*_TAPS[design]))
    delayed = np.array([np.roll(u, slot, axis=1).ravel() for slot in slots]).T
    seen = np.linalg.norm(outputs.ravel() - delayed @ np.linalg.lstsq(delayed, outputs.ravel())[0])
    spare = outputs.size - len(slots)
    return float(seen * math.sqrt(1 + len(slots) * fdtri(len(slots), spare, 0.95) / spare))


class TrainingCones(LessonWidget):
    """Does a falling loss pin the kernels down?

    Attributes
    ----------
    errors, bars
        For each design and layer, the true angle and its proven bar at 95% confidence, in degrees.
    """

    def __init__(self) -> None:
        self._drawing = Cones(list(_TAPS), _TRUTH)
        self.errors: dict[str, Array] = {}
        self.bars: dict[str, Array] = {}
        controls = {
            "epoch": steps("Epoch", _EPOCHS, 40),
            "seed": choice("Seed", [1, 2, 3, 4]),
            "inputs": choice("Inputs", _INPUTS),
        }
        super().__init__(controls, self._drawing.picture)

    def update(self) -> str:
        epoch, curves, kernels, lines = self["epoch"], [], [], []
        for design, taps in _TAPS.items():
            y, weights, misfits = descend(design, self["inputs"], self["seed"])
            h = weights[epoch]
            fit = certify(conv_chain(64, taps), h, inputs=signals(self["inputs"]), outputs=y)
            turns = np.arctan2(*h.T) - np.arctan2(*_TRUTH.T)
            self.errors[design] = off = np.degrees(np.arcsin(np.abs(np.sin(turns))))
            self.bars[design] = bars = np.degrees(
                fit.angles(likely_delta(design, self["inputs"], y))
            )
            if bars[0] < 90:
                proof = f"The bar is <b>{math.ceil(10 * bars[0]) / 10:.1f}°</b>."
            elif design == "crowded":
                proof = "<b>No bar:</b> two products collide."
            elif fit.tensor_bound(0) == math.inf:
                proof = "<b>No bar:</b> the inputs lack frequencies."
            else:
                proof = "<b>No bar yet:</b> the misfit is too large."
            lines.append(
                f"<b>{design}:</b> η = {fit.residual:.2f}. The layers are {off[0]:.1f}° and "
                f"{off[1]:.1f}° from the truth. {proof}"
            )
            curves.append(misfits[: epoch + 1])
            kernels.append(h)
        radians = np.radians(np.concatenate(list(self.bars.values()))).tolist()
        self._drawing.show(curves, float(np.linalg.norm(NOISE)), np.vstack(kernels), radians)
        words = as_alt(" ".join(lines))
        self._drawing.picture.alt = f"Loss curves, and kernels as lines, at epoch {epoch}. {words}"
        return "<br>".join(lines)

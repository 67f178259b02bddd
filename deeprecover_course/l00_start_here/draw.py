"""Lesson 0's pictures and widget: the spread and the crowded network, and their noisy fits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from deeprecover_nb import ConvNetwork, conv_chain
from deeprecover_nb._types import Array, Parameters
from deeprecover_nb.display.style import BLUE, GREY, INK, ORANGE, RED, Picture, plain, styled
from deeprecover_nb.display.widget import LessonWidget, button, log_slider

_RATIOS = (0.125, 12.0)  # the ends of both axes

_TRUTH = np.array([[2.0, 1.0], [1.0, 3.0]])
_TAPS = {"spread": [[0, 1], [0, 2]], "crowded": [[0, 1], [0, 1]]}
_TRIALS, _SWEEPS = 60, 80


@styled
def monitor(signal: Array, healthy: Array, faulty: Array) -> Picture:
    """What goes into two stages, and what comes out with and without a fault."""
    picture = Picture(
        "A heartbeat goes in. The faulty monitor's output is larger than a healthy one's, but "
        "its shape gives no sign of which stage is to blame.",
        2.5,
    )
    before, after = picture.subplots(1, 2)
    before.plot(signal, color=INK, linewidth=1.5)
    after.plot(healthy, "--", color=BLUE, linewidth=1.5, label="a healthy monitor")
    after.plot(faulty, color=RED, linewidth=1.5, label="ours")
    before.set(title="what goes in", xlabel="time", ylabel="signal")
    after.set(title="what comes out", xlabel="time")
    after.legend(loc="upper right")
    return picture


@styled
def responses(cases: Mapping[str, tuple[ConvNetwork, Sequence[Sequence[float]]]]) -> Picture:
    """Responses of two-layer chains with positive weights, as stacks of products."""
    picture = Picture(
        "In the spread network each product of two weights has a place of its own. In the crowded "
        "one, 6 and 1 pile up to make 7, and swapping the layers leaves every height the same.",
        3.1,
    )
    axes = picture.subplots(1, len(cases), sharey=True)
    for ax, (name, (net, (outer, inner))) in zip(axes, cases.items(), strict=True):
        stacks: list[list[tuple[float, float]]] = [[] for _ in range(net.n)]
        for (s, u), (t, v) in product(
            zip(net.edges[0].taps, outer, strict=True), zip(net.edges[1].taps, inner, strict=True)
        ):
            stacks[net.shifts.of(s + t)].append((u, v))
        for time, stack in enumerate(stacks):
            height, colour = 0.0, RED if len(stack) > 1 else BLUE
            for u, v in stack:
                ax.bar(time, u * v, bottom=height, color=(colour, 0.3), edgecolor=colour)
                ax.text(time, height + u * v / 2, f"{u:g}×{v:g}", ha="center", va="center_baseline")
                height += u * v
            ax.text(time, height + 0.15, f"{height:g}", ha="center", va="bottom", weight="bold")
        ax.set(title=plain(name), xlabel="time", xticks=range(net.n), xlim=(-0.6, net.n - 0.4))
        ax.margins(y=0.14)
    axes[0].set_ylabel("response")
    return picture


@styled
def landscapes(nets: Mapping[str, ConvNetwork], h: Parameters) -> Picture:
    """How well each pair of ratios can fit the exact response of h."""
    picture = Picture(
        "The misfit of the spread network has one valley, at the true layers. That of the crowded "
        "network has two equally deep valleys, at the true layers and at the swapped ones.",
        3.7,
    )
    axes, ratios = picture.subplots(1, len(nets), sharey=True), np.geomspace(*_RATIOS, 160)
    layers = np.stack([np.ones_like(ratios), ratios], axis=1)
    for ax, (name, net) in zip(axes, nets.items(), strict=True):
        data = net.impulse_responses(h)[0]
        shapes = np.einsum("tij,xi,yj->yxt", unit_responses(net), layers, layers)
        explained = (shapes @ data) ** 2 / (shapes**2).sum(axis=2)  # by the best multiple
        misfit = np.sqrt(np.maximum(data @ data - explained, 0))
        levels = [0, 0.25, 0.5, 1, 2, 4]
        shades = ["#08456B", BLUE, "#5FA8D3", "#B3D6EA", "#E4F0F8"]
        bands = ax.contourf(ratios, ratios, misfit, levels, colors=shades)
        _ratio_plane(ax, name, h)
    picture.colorbar(bands, ax=axes, label="misfit to the exact response", format="%g")
    return picture


class Fits:
    """Fitted networks, as points in the plane of their two ratios."""

    @styled
    def __init__(self, names: Sequence[str], h: Parameters) -> None:
        self.picture = Picture("", 3.7)
        self._clouds = []
        for ax, name in zip(self.picture.subplots(1, 2, sharey=True), names, strict=True):
            self._clouds += ax.plot([], [], "o", color=ORANGE, mec=INK, mew=0.4, ms=5, alpha=0.8)
            _ratio_plane(ax, name, h)
        self.picture.animate(*self._clouds)

    def show(self, clouds: Sequence[Array]) -> None:
        """Move the points. Each cloud has a row (layer 0's ratio, layer 1's) for each fit."""
        for points, cloud in zip(self._clouds, clouds, strict=True):
            points.set_data(*cloud.T)


@styled
def errors(noise: ArrayLike, distances: Mapping[str, ArrayLike]) -> Picture:
    """The distance from each fit to the truth, against the noise in its data."""
    picture = Picture(
        "For the spread network the error of every fit falls in proportion to the noise. For the "
        "crowded network some fits do the same, while the others stay wrong however small the "
        "noise is.",
        3.2,
    )
    axes, sizes = picture.subplots(1, len(distances), sharey=True), np.asarray(noise)
    for ax, (name, values) in zip(axes, distances.items(), strict=True):
        ax.loglog(sizes, np.asarray(values), "o", color=ORANGE, mec=INK, mew=0.4, ms=5)
        ax.loglog(sizes, sizes, "--", color=GREY, linewidth=1.3, label="error = noise")
        ax.set(title=plain(name), xlabel="noise δ")
        ax.minorticks_off()
    axes[0].set_ylabel("error in the layers")
    axes[0].legend(loc="upper left")
    return picture


def unit_responses(net: ConvNetwork) -> Array:
    """The response [time, i, j] of a chain of two two-tap layers to weights i and j alone."""
    return net.compact_lifting().matrix.toarray().reshape(net.n, 2, 2)


def _ratio_plane(ax: Axes, name: str, h: Parameters) -> None:
    """Logarithmic axes for the two ratios, with cross-hairs on the truth."""
    x, y = (layer[1] / layer[0] for layer in np.asarray(h, dtype=float))
    ax.set(xscale="log", yscale="log", xlim=_RATIOS, ylim=_RATIOS, title=plain(name))
    ticks = [0.2, 0.5, 1, 3, 10]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.minorticks_off()
    ax.axvline(x, color=INK, linewidth=0.8, linestyle=":")
    ax.axhline(y, color=INK, linewidth=0.8, linestyle=":")
    arrow = {"arrowstyle": "->", "color": INK, "shrinkB": 5}
    ax.annotate("the truth", (x, y), (3 * x, 2.6 * y), arrowprops=arrow)
    ax.set(xlabel="ratio in layer 0", ylabel="ratio in layer 1")
    ax.label_outer()


class NoisyFits(LessonWidget):
    """Does less noise bring the fitted layers closer to the true ones?

    Attributes
    ----------
    ratios, misfits
        For each network, the two ratios of every fit, and its distance from its data.
    """

    def __init__(self) -> None:
        self._units = {name: unit_responses(conv_chain(4, taps)) for name, taps in _TAPS.items()}
        self._fits, self.rng = Fits(list(_TAPS), _TRUTH), np.random.default_rng(0)
        self.ratios: dict[str, Array] = {}
        self.misfits: dict[str, Array] = {}
        self.on_again()
        controls = {"noise": log_slider("Noise δ", 1.0, -2, 0, 0.1), "again": button("New trials")}
        super().__init__(controls, self._fits.picture)

    def on_again(self) -> None:
        """Draw new directions for the noise, and new starting weights."""
        noise = self.rng.normal(size=(_TRIALS, 4))
        self._noise = noise / np.linalg.norm(noise, axis=1, keepdims=True)
        self._starts = self.rng.normal(size=(_TRIALS, 2))

    def update(self) -> str:
        lines = []
        for name, units in self._units.items():
            data = units @ _TRUTH[1] @ _TRUTH[0] + self["noise"] * self._noise
            outer, inner = _alternate(units, data, self._starts)
            fitted = np.einsum("tij,ni,nj->nt", units, outer, inner)
            self.misfits[name] = np.linalg.norm(fitted - data, axis=1)
            ratios = np.stack([layer[:, 1] / layer[:, 0] for layer in (outer, inner)], axis=1)
            self.ratios[name] = ratios
            swapped = int((ratios[:, 0] > ratios[:, 1]).sum())
            lines.append(
                f"<b>{name}:</b> largest misfit {self.misfits[name].max():.2g}; ratio in layer 0 "
                f"from {ratios[:, 0].min():.2f} to {ratios[:, 0].max():.2f}; "
                f"<b>{swapped} of {_TRIALS}</b> fits have the layers swapped."
            )
        self._fits.show(list(self.ratios.values()))
        self._fits.picture.alt = (
            f"At noise {self['noise']:.2g} the fits of the spread network form one cloud, round "
            "the truth. Those of the crowded network form two, and one has the layers swapped."
        )
        return "<br>".join(lines)


def _alternate(units: Array, data: Array, inner: Array) -> tuple[Array, Array]:
    """Least squares for each layer in turn with the other fixed, in all the trials at once."""

    def best(maps: Array, other: Array) -> Array:
        design = np.einsum("tij,nj->nit", maps, other)
        return np.linalg.solve(design @ design.mT, design @ data[:, :, None])[:, :, 0]

    for _ in range(_SWEEPS):
        outer = best(units, inner)
        inner = best(units.mT, outer)
    return outer, inner

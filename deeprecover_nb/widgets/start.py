"""Fit the spread and the crowded network to noisy data."""

from __future__ import annotations

import numpy as np

from .._types import Array
from ..figures.start import Fits, unit_responses
from ..networks.trees import conv_chain
from .base import LessonWidget, button, log_slider

_TRUTH = np.array([[2.0, 1.0], [1.0, 3.0]])
_TAPS = {"spread": [[0, 1], [0, 2]], "crowded": [[0, 1], [0, 1]]}
_TRIALS, _SWEEPS = 60, 80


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

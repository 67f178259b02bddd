"""The widget of lesson 10: two designs trained on the same inputs, with their error bars."""

from __future__ import annotations

import functools
import math

import numpy as np
import pywt

from .._types import Array
from ..figures.training import Cones
from ..networks.trees import conv_chain
from ..recovery.estimate import certify
from .base import LessonWidget, as_alt, choice, steps

_TRUTH = np.array([[2.0, 1.0], [1.0, 3.0]])
_TAPS = {"spread": [[0, 1], [0, 2]], "crowded": [[0, 1], [0, 1]]}
_EPOCHS = (1, 10, 20, 30, 40, 50, 70, 100, 150, 200, 300, 500, 1000, 2000)
NOISE = 0.5 * np.random.default_rng(10).normal(size=(4, 64))
_INPUTS = ("heartbeat", "white noise", "one tone")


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

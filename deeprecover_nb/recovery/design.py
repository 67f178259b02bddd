"""The design matrix B of a recording, whose columns are delayed inputs. It is never formed whole.

The delays wrap round, so that the FFT applies. A recording that is not circular keeps only the rows
in which none does, and a stride keeps every s-th: both are a *window* on the rows.

A column is numbered (channel * leaves + leaf) * n + shift. It holds the input at that leaf, delayed
by the shift, in the rows of that output channel.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._types import Array, Integers, Mask
from ..networks.shifts import Shifts

Window = tuple[slice, ...]

_BLOCK = 2**20  # numbers handled at a time
_SILENT = 1e-30  # of the loudest input's energy, which even a silent one is taken to have


@dataclass(frozen=True, eq=False)
class Design:
    """Inputs with the axes (pair, leaf, sample), and outputs with (pair, channel, sample).

    Attributes
    ----------
    spectra
        Those of the inputs, with the axes (frequency, pair, leaf).
    window
        The output samples in use, along each axis. Each slice has a start, a stop and a step.
    centred
        Whether each channel has an unknown offset, which is projected out.
    """

    shifts: Shifts
    inputs: Array
    outputs: Array
    spectra: NDArray[Any]
    window: Window
    centred: bool = False

    @classmethod
    def of(cls, shifts: Shifts, inputs: Array, outputs: Array, window: Window) -> Design:
        """Transform the inputs."""
        shape = len(shifts.fft(np.zeros((0, shifts.size))).T), *inputs.shape[:2]
        design = cls(shifts, inputs, outputs, np.empty(shape, dtype=complex), window)
        for part in design.parts():
            design.spectra[:, part] = shifts.fft(inputs[part]).transpose(2, 0, 1)
        return design

    @cached_property
    def kept(self) -> Mask:
        """The window, as a mask on the samples."""
        return window_mask(self.shifts, self.window)

    @cached_property
    def rows(self) -> int:
        """How many output values each channel has."""
        return len(self.outputs) * int(self.kept.sum())

    @property
    def count(self) -> int:
        """How many there are in all, less one for each offset."""
        return (self.rows - self.centred) * len(self.outputs[0])

    def windowed(self, signals: Array) -> Array:
        """A view of the samples in use, with the axes of the signal or image."""
        return in_window(self.shifts.unravel(signals), self.window)

    def parse(self, columns: Integers) -> tuple[Integers, Integers, Integers]:
        """The channel, the leaf and the shift of each column."""
        route, shift = np.divmod(columns, self.shifts.size)
        return *np.divmod(route, self.inputs.shape[1]), shift

    def energies(self, columns: Integers) -> Array:
        """The squared norms of the columns before any windowing, which set the size of rounding."""
        energies = np.einsum("pli,pli->l", self.inputs, self.inputs)[self.parse(columns)[1]]
        return np.asarray(energies.clip(_SILENT * energies.max(initial=1)))

    def gram(self, columns: Integers) -> Array:
        """The upper triangle of BᵀB. Within a channel the columns must be in order."""
        own, place = np.unique(columns % self.inputs[0].size, return_inverse=True)
        most = 2 * self.kept.sum() > len(self.kept)  # then it is quicker to take the rest away
        gram = self._circular_gram(own) if most else np.zeros((len(own),) * 2, order="F")
        for block, _, _ in self.blocks(own, self.kept != most):
            gram += (-1 if most else 1) * (block.T @ block)
        if self.centred:
            sums = self.sums(own)
            gram -= np.outer(sums, sums / self.rows)
        if self.outputs.shape[1] == 1:
            return gram
        channel, whole = self.parse(columns)[0], np.triu(gram) + np.triu(gram, 1).T
        return np.asarray(whole[np.ix_(place, place)] * (channel[:, None] == channel))

    def blocks(self, columns: Integers, samples: Mask) -> Iterator[tuple[Array, slice, Integers]]:
        """The rows of B at these samples, in blocks, each with its pairs and its samples."""
        shifts, (_, leaf, shift) = self.shifts, self.parse(columns)
        chosen, length = np.flatnonzero(samples), 1 + _BLOCK // (1 + len(columns))
        for first in range(0, len(chosen) if len(columns) else 0, length):
            some = chosen[first : first + length]
            places = shifts.add(some[:, None], shifts.negate(shift)) + leaf * shifts.size
            for part in self.parts(places.size):
                flat = self.inputs[part].reshape(-1, self.inputs[0].size)
                yield flat.take(places, axis=1).reshape(-1, len(columns)), part, some

    def sums(self, columns: Integers) -> Array:
        """The sum of each column."""
        _, leaf, shift = self.parse(columns)
        if self.kept.all():
            return np.asarray(self.spectra[0].real.sum(axis=0)[leaf])
        cross = self.shifts.fft(self.kept.astype(float)) * self.spectra.sum(axis=1).T.conj()
        return np.asarray(self.shifts.ifft(cross)[leaf, shift])

    def left(self, columns: Integers, values: Array) -> Array:
        """The residual y − B values, laid out as the outputs, and zero outside the window."""
        left, (channel, leaf, shift) = self.outputs.copy(), self.parse(columns)
        for c in np.unique(channel[values != 0]):
            responses, own = np.zeros(self.inputs.shape[1:]), channel == c
            responses[leaf[own], shift[own]] = values[own]
            spectrum = self.shifts.fft(responses).T[:, :, None]
            for part in self.parts():
                left[part, c] -= self.shifts.ifft((self.spectra[:, part] @ spectrum)[:, :, 0].T)
        if self.centred:
            left -= np.einsum("pci,i->c", left, self.kept)[:, None] / self.rows
        left[..., ~self.kept] = 0
        return left

    def pull(self, columns: Integers, left: Array) -> Array:
        """Bᵀ times a residual."""
        pull, (channel, leaf, shift) = np.zeros(len(columns)), self.parse(columns)
        for c in np.unique(channel):
            own = np.flatnonzero(channel == c)
            by_leaf = self.shifts.ifft_at(self.cross(left[:, c]), shift[own])
            pull[own] = by_leaf[leaf[own], np.arange(len(own))]
        return pull

    def cross(self, signals: Array) -> NDArray[Any]:
        """For each leaf, the spectrum of the correlation of one signal a pair with its inputs."""
        total = np.zeros(self.spectra.shape[::2], dtype=complex)
        for part in self.parts():
            spectra = self.shifts.fft(signals[part]).T[:, None, :]
            total += (spectra.conj() @ self.spectra[:, part])[:, 0]
        return np.asarray(total.conj().T)

    def filtered(self, lags: Integers, weights: Array) -> Design:
        """Filter both sides, and drop the rows in which the filter would leave the window.

        `lags` has a row for each of the weights, counted in the samples of the window.
        """
        delays = lags * [part.step for part in self.window]
        window = tuple(
            slice(part.start + int(axis.max()), part.stop + int(axis.min()), part.step)
            for part, axis in zip(self.window, delays.T, strict=True)
        )
        sides = [np.zeros_like(self.inputs), np.zeros_like(self.outputs)]
        for side, signals in zip(sides, (self.inputs, self.outputs), strict=True):
            for part in self.parts():
                total, arrays = self.shifts.unravel(side[part]), self.shifts.unravel(signals[part])
                for delay, weight in zip(delays, weights, strict=True):
                    total += weight * np.roll(arrays, delay, tuple(range(-len(delay), 0)))
        return replace(Design.of(self.shifts, sides[0], sides[1], window), centred=self.centred)

    def parts(self, each: int = 0) -> Iterator[slice]:
        """The pairs, a few at a time, if each takes so many numbers."""
        step = max(1, _BLOCK // (each or self.inputs[0].size))
        return (slice(first, first + step) for first in range(0, len(self.inputs), step))

    def _circular_gram(self, columns: Integers) -> Array:
        """Columns (f, s) and (g, t) get the correlation of the inputs f and g, at the lag s − t."""
        shifts, spectra, count = self.shifts, self.spectra, self.inputs.shape[1]
        _, leaf, shift = self.parse(columns)
        gram = np.zeros((len(leaf),) * 2, order="F")
        starts = np.searchsorted(leaf, range(count + 1))
        distinct, place = np.unique(shift, return_inverse=True)
        lags = shifts.add(distinct, shifts.negate(distinct[:, None]))
        needed, lag = np.unique(lags, return_inverse=True)
        block = max(1, _BLOCK // (count * shifts.size))
        for first in range(0, count, block):
            cross = spectra[:, :, first : first + block].conj().mT @ spectra[:, :, : first + block]
            by_leaf = shifts.ifft_at(cross.transpose(1, 2, 0), shifts.negate(needed))
            for g, correlations in enumerate(by_leaf, first):
                start, stop = starts[g : g + 2]
                where = lag[place[start:stop]][:, place[:stop]] + leaf[:stop] * len(needed)
                gram[:stop, start:stop] = correlations.take(where).T
        return gram


def window_mask(shifts: Shifts, window: Window) -> Mask:
    """Which samples lie in a window."""
    mask = np.zeros(shifts.shape, dtype=bool)
    mask[window] = True
    return mask.ravel()


def in_window(arrays: Array, window: Window) -> Array:
    """A view of a window on the last axes."""
    return arrays[(slice(None),) * (arrays.ndim - len(window)) + window]

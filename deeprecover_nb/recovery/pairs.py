"""Pairs of an input and an output of a general network, reduced to as many as the inputs' rank."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .._types import Array
from ..networks.base import Network
from ..networks.structured import StructuredNetwork
from .data import OFFSET, Data
from .noise import NULL, ROUNDING, chance_of_ratio

_BIASED = 1e-3  # the chance below which an offset is believed; a Linear layer usually has one


@dataclass(frozen=True, eq=False, kw_only=True)
class GeneralPairs(Data):
    """A general network followed by its inputs is again one, and that is `net`.

    Attributes
    ----------
    values
        The inputs' singular values.
    noise_rows
        What no matrix X explains of the outputs, with a row for each pair.
    """

    values: Array
    noise_rows: Array

    def views(self) -> list[tuple[Network, float]]:
        if len(self.values) < self.original.shape[1]:
            return [(self.net, 1.0)]
        # The second is weaker, but it keeps a butterfly sparse.
        return [(self.net, 1.0), (self.original, float(self.values[-1]))]

    def shortfall(self) -> str:
        rank, (rows, columns) = len(self.values), self.original.shape
        span = f"span only {rank} of the {columns} dimensions."
        if rank == columns:
            return ""
        if rank * rows == self.count:
            return f"There may be too few pairs: the inputs {span}"
        return f"The inputs depend on each other, and {span}"


def from_pairs(net: Network, inputs: Array, outputs: Array) -> GeneralPairs:
    """Reduce validated pairs. An offset in each output, such as a bias, is removed if it shows."""
    assert isinstance(net, StructuredNetwork)
    plain = _reduced(net, inputs, outputs, False)
    if plain.outside <= ROUNDING * plain.size:
        return plain
    centred = _reduced(net, inputs, outputs, True)
    spare, gained = centred.count - centred.target.size, plain.outside**2 - centred.outside**2
    shows = chance_of_ratio(gained, net.shape[0], centred.outside**2, spare) < _BIASED
    return centred if shows else plain


def _reduced(net: StructuredNetwork, inputs: Array, outputs: Array, centred: bool) -> GeneralPairs:
    """Turn the pairs so that only as many as the inputs' rank have any input."""
    loudness = float(np.linalg.norm(outputs))
    if centred:
        inputs, outputs = inputs - inputs.mean(axis=0), outputs - outputs.mean(axis=0)
    left, values, right = np.linalg.svd(inputs, full_matrices=False)
    kept = values > NULL * math.sqrt(len(left)) * values[0]
    columns = max(1, kept.sum())
    turned, left = (right.T * values * kept)[:, :columns], left[:, :columns]
    last = net.layers[-1] @ turned
    rounding = NULL * values[0] * np.abs(net.layers[-1]).sum(axis=2, keepdims=True)
    seen = StructuredNetwork([*net.layers[:-1], last * (np.abs(last) > rounding)])
    target = outputs.T @ left
    noise_rows = outputs - left @ target.T
    return GeneralPairs(
        net=seen,
        target=target,
        count=outputs.size - centred * net.shape[0],
        outside=float(np.linalg.norm(noise_rows)),
        loudness=loudness,
        notes=(OFFSET,) if centred else (),
        original=net,
        values=values[kept],
        noise_rows=noise_rows,
    )

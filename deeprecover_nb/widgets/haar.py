"""Follow one index of a Haar tree to its path and its slot."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

import numpy as np

from ..figures.trace import Trace
from ..networks.trees import haar_tree
from ..stability.verdicts import slot_counts
from .base import LessonWidget, as_alt, button, choice, row, slider

_LAYERS = ("i₀", "i₁", "i₂", "i₃")


class IndexTracer(LessonWidget):
    """Where does the lifting send one entry of P(h)?

    Attributes
    ----------
    net
        The tree on show.
    """

    def __init__(self) -> None:
        controls = {
            "kind": choice("Tree", ["wavelet", "packet"]),
            "depth": slider("Depth K", 3, 1, len(_LAYERS)),
            "n": slider("Length N", 8, 2, 16),
            **{f"i{k}": choice(label, [0]) for k, label in enumerate(_LAYERS)},
            "random": button("Random index"),
            "next": button("Next valid index"),
        }
        controls["depth"].layout.width = controls["n"].layout.width = "290px"
        self._places = [controls[f"i{k}"] for k in range(len(_LAYERS))]
        self._trace, self.rng = Trace(), np.random.default_rng(5)
        self._plant(3, 8, "wavelet", (1, 0, 3))
        super().__init__(controls, self._trace.picture)

    @property
    def index(self) -> tuple[int, ...]:
        """The chosen position in each layer."""
        return tuple(place.value for place in self._places[: self.net.depth])

    def arrange(self) -> list[Any]:
        parts = list(self.controls.values())
        return [row(*parts[:3]), row(*parts[3:-2]), row(*parts[-2:]), self.view, self.caption]

    def on_kind(self) -> None:
        """Build the tree that the controls ask for, and keep as much of the index as fits."""
        self._plant(self["depth"], self["n"], self["kind"], self.index)

    on_depth = on_n = on_kind

    def on_random(self) -> None:
        """Choose each position at random."""
        self._choose([int(self.rng.integers(size)) for size in self.net.sizes])

    def on_next(self) -> None:
        """Move on to the next column of the lifting that is not zero."""
        valid = self.net.compact_lifting().indices.tolist()
        self._choose(next((index for index in valid if tuple(index) > self.index), valid[0]))

    def update(self) -> str:
        net, index = self.net, self.index
        self._trace.follow(index)
        counts = slot_counts(net)
        edges, taps = zip(*(net.tap_at(k, place) for k, place in enumerate(index)), strict=True)
        name = f"Index ({', '.join(map(str, index))})"
        if slot := net.slot(index):
            path = " ← ".join(["root", *(str(net.edges[edge].source) for edge in edges)])
            total = " + ".join(map(str, taps)) + (f" = {sum(taps)}" if len(taps) > 1 else "")
            total += f", which is {slot[1]} mod {net.n}" if sum(taps) >= net.n else ""
            count = int(counts[net.leaves.index(slot[0]), slot[1]])
            company = "alone" if count == 1 else f"where <b>{count} indices collide</b>"
            story = (
                f"{name} is <b>valid</b>: path {path}, shift {total}. "
                f"It lands in slot <b>({slot[0]}, {slot[1]})</b>, {company}."
            )
        else:
            k, outer, inner = next(
                (k, outer, inner)
                for k, (outer, inner) in enumerate(pairwise(net.edges[edge] for edge in edges))
                if outer.source != inner.target
            )
            story = (
                f"{name} is <b>invalid</b>: layer {k + 1} delivers to node {inner.target}, but "
                f"layer {k} collects from node {outer.source}. Its column is zero."
            )
        self._trace.picture.alt = as_alt(story)
        columns, valid = math.prod(net.sizes), int(counts.sum())
        return (
            f"{story}<br>The lifting is {math.prod(net.shape):,} × {columns:,}. Valid indices: "
            f"{valid} ({valid / columns:.1%}). Slots with a collision: {(counts > 1).sum()}."
        )

    def _plant(self, depth: int, n: int, kind: str, index: tuple[int, ...]) -> None:
        self.net = net = haar_tree(n, depth, packet=kind == "packet")
        self._trace.set_tree(net)
        for k, place in enumerate(self._places):
            place.disabled = k >= depth
            place.layout.display = "none" if k >= depth else None
            if k < depth:
                taps = [net.tap_at(k, i) for i in range(net.sizes[k])]
                place.options = [
                    (f"{i}: {net.edges[edge].source}, tap {tap}", i)
                    for i, (edge, tap) in enumerate(taps)
                ]
                place.value = index[k] if k < len(index) and index[k] < len(taps) else 0

    def _choose(self, index: list[int]) -> None:
        for place, value in zip(self._places, index, strict=False):
            place.value = value

"""Supports, and families of them: as a user gives them, and parsed once into a `Family`."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, TypeAlias

import numpy as np

from .._checks import MAX_ENTRIES, MAX_SUPPORTS, integer, listed, ordered, position, within_limit
from .._messages import counted
from .._types import Array, Integers, Layers, Mask
from .base import Layout, Network, as_network

#: The parameter positions kept in each layer.
Support: TypeAlias = tuple[tuple[int, ...], ...]
SupportLike: TypeAlias = Iterable[Iterable[int]]
#: Any iterable of supports, or None for the one full support.
FamilyLike: TypeAlias = "Iterable[SupportLike] | Family | None"

_ADVICE = "On a ConvNetwork, sparse_supports is handled without being listed."
_ENOUGH = 20  # positions: the ways to choose more need no count, being past every limit


@dataclass(frozen=True, repr=False)
class SparseSupports:
    """All supports with at most `s` parameters in each group. See `sparse_supports`.

    It can be iterated, and asked whether a support is ``in`` it.
    """

    s: int
    _groups: tuple[tuple[int, int, int], ...]  # (layer, first position, length)
    _sizes: tuple[int, ...]

    def __repr__(self) -> str:
        return f"SparseSupports(s={self.s}, sizes={self._sizes})"

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return math.prod(map(len, self._options(MAX_SUPPORTS, _ADVICE)))

    def __iter__(self) -> Iterator[Support]:
        return self._supports(MAX_SUPPORTS, _ADVICE)

    def __contains__(self, support: SupportLike) -> bool:
        masks = _layer_masks(self._sizes, support, "the support")
        return all(masks[k][i : i + size].sum() <= self.s for k, i, size in self._groups)

    def _options(self, most: int, advice: str, used: Sequence[Mask] = ()) -> list[list[Any]]:
        """Each group's choices of positions: all, or the largest that contain the `used` ones."""
        options, count = [], 1
        for k, first, size in self._groups:
            own = range(first, first + size)
            fixed = [i for i in own if used and used[k][i]]
            free = [i for i in own if not (used and used[k][i])]
            spare = min(self.s, size) - len(fixed)
            lengths = range(spare if used else 0, spare + 1)
            capped = (min(m, len(free) - m, _ENOUGH) for m in lengths[:_ENOUGH])
            count *= sum(math.comb(len(free), m) for m in capped)
            within_limit(count, "supports or more to list", advice, most)
            options.append([(*fixed, *added) for m in lengths for added in combinations(free, m)])
        return options

    def _supports(self, most: int, advice: str, used: Sequence[Mask] = ()) -> Iterator[Support]:
        for choice in product(*self._options(most, advice, used)):
            layers: list[list[int]] = [[] for _ in self._sizes]
            for (layer, _, _), kept in zip(self._groups, choice, strict=True):
                layers[layer] += kept
            yield tuple(map(tuple, layers))


def sparse_supports(net: Network, s: int) -> SparseSupports:
    """Return the family with at most `s` taps a kernel, or a layer if the network is general.

    The family is not listed: verdicts on a convolutional network, and `recover`, use its
    description alone.

    Examples
    --------
    >>> from deeprecover_nb import conv_chain
    >>> family = sparse_supports(conv_chain(8, [[0, 1], [0, 2]]), 1)
    >>> ([0], [1]) in family, ([0, 1], [1]) in family, len(family)
    (True, False, 9)
    """
    return _sparse(as_network(net).layout, integer(s, "The sparsity s", 1))


def _sparse(layout: Layout, s: int) -> SparseSupports:
    groups = sorted((k, span.start, span.stop - span.start) for k, span in layout.spans)
    return SparseSupports(s, tuple(groups), layout.sizes)


@dataclass(frozen=True, eq=False)
class Family:
    """A validated family. A support is a mask over all parameters, and `masks` has one a row.

    A sparse family has the one full mask, whose box holds the same indices as all of its own.
    """

    layout: Layout
    masks: Mask
    sparsity: int | None = None

    def __str__(self) -> str:
        if self.sparsity:
            return f"all {self.sparsity}-sparse supports"
        return "the full support" if self.is_full else counted(len(self.masks), "support")

    @property
    def is_full(self) -> bool:
        """Whether this is the one full support, which a user gives as None."""
        return not self.sparsity and bool(self.masks.all())

    @property
    def has_choice(self) -> bool:
        """Whether there is more than one support."""
        return bool(self.sparsity) or len(self.masks) > 1

    @property
    def union(self) -> Mask:
        """The parameters that some support keeps."""
        return np.asarray(self.masks.any(axis=0))

    def for_user(self) -> tuple[Support, ...] | SparseSupports:
        """The family in the form that the public functions take."""
        if self.sparsity:
            return _sparse(self.layout, self.sparsity)
        return tuple(as_support(self.layout, mask) for mask in self.masks)

    def allows(self, h: Layers) -> bool:
        """Say whether the non-zero weights lie within one support."""
        used = np.concatenate(h) != 0
        if self.sparsity:
            return bool(np.bincount(self.layout.kernel, used).max() <= self.sparsity)
        return bool(self.masks[:, used].all(axis=1).any())

    def listed(self, most: int, advice: str, around: Mask | None = None) -> Mask:
        """All the supports, or the largest that contain `around`. More than `most` are refused."""
        if self.sparsity:
            used = () if around is None else self.layout.by_layer(around)
            supports = _sparse(self.layout, self.sparsity)._supports(most, advice, used)
            return np.array([support_mask(self.layout, support) for support in supports])
        masks = self.masks if around is None else self.masks[self.masks[:, around].all(axis=1)]
        within_limit(len(masks), "supports to examine", advice, most)
        return masks

    def draw(self, rng: np.random.Generator, around: Mask) -> Mask:
        """A random support that contains `around`."""
        if self.sparsity:
            scores = rng.uniform(1, 2, len(around)) + around
            return np.asarray(strongest(self.layout.kernel, scores, self.sparsity) != 0)
        return np.asarray(rng.choice(self.listed(MAX_SUPPORTS, _ADVICE, around)))

    def union_around(self, used: Mask) -> Mask:
        """The union of the supports that contain `used`."""
        if self.sparsity:
            has_room = np.bincount(self.layout.kernel, used) < self.sparsity
            return used | has_room[self.layout.kernel]
        return np.asarray(self.listed(MAX_SUPPORTS, _ADVICE, used).any(axis=0))


def strongest(groups: Integers, scores: Array, count: int | None) -> Array:
    """Zero all but the `count` largest scores in each group."""
    if count is None:
        return scores
    order = np.lexsort((-np.abs(scores), groups))
    kept = np.zeros(len(scores), dtype=bool)
    kept[order] = np.arange(len(scores)) - np.searchsorted(groups[order], groups[order]) < count
    return np.where(kept, scores, 0.0)


def read_family(net: Network, family: FamilyLike, *, repeats: bool = False) -> Family:
    """Validate a network and its family. Repeated supports change no answer, and are dropped."""
    layout = as_network(net).layout
    if isinstance(family, Family):
        return family
    if family is None:
        return Family(layout, layout.full()[None])
    if isinstance(family, SparseSupports):
        if family != _sparse(layout, family.s):
            raise ValueError(
                "This sparse family was made for a network with other kernels or layers. "
                "Call sparse_supports on this network."
            )
        return Family(layout, layout.full()[None], family.s)
    supports = listed(family, "The family", MAX_SUPPORTS, _ADVICE)
    if not supports:
        raise ValueError(
            "The family is empty. Give at least one support, or None for the full one."
        )
    within_limit(len(supports) * sum(net.sizes), "supports × parameters", _ADVICE, 4 * MAX_ENTRIES)
    masks = (support_mask(layout, support, f"support {i}") for i, support in enumerate(supports))
    kept = masks if repeats else {mask.tobytes(): mask for mask in masks}.values()
    return Family(layout, np.array(list(kept)))


def support_mask(layout: Layout, support: Any, name: str = "the support") -> Mask:
    """Validate one support."""
    return np.concatenate(_layer_masks(layout.sizes, support, name))


def as_support(layout: Layout, mask: Mask) -> Support:
    """Turn a mask back into positions."""
    return tuple(tuple(np.flatnonzero(layer).tolist()) for layer in layout.by_layer(mask))


def _layer_masks(sizes: tuple[int, ...], support: Any, name: str) -> list[Mask]:
    shape = (
        "A support holds one collection of positions a layer, and a family is a list of "
        "supports: for a single support, write [support]."
    )
    try:
        layers = ordered(support, name.capitalize())
    except TypeError as error:
        raise TypeError(f"{error} {shape}") from None
    if any(isinstance(layer, numbers.Number) for layer in layers):
        raise TypeError(f"{name.capitalize()} holds bare numbers. {shape}")
    if len(layers) != len(sizes):
        raise ValueError(f"{name.capitalize()} has {len(layers)} layers for {len(sizes)}. {shape}")
    masks = [np.zeros(size, dtype=bool) for size in sizes]
    for k, (layer, mask) in enumerate(zip(layers, masks, strict=True)):
        small = isinstance(layer, np.ndarray) and layer.size <= len(mask)
        places = listed(layer.tolist() if small else layer, f"Layer {k} of {name}")
        if not (set(map(type, places)) == {int} and min(places) >= 0 and max(places) < len(mask)):
            places = [position(i, len(mask), f"A position in layer {k} of {name}") for i in places]
        mask[places] = True
    return masks

"""What every network offers: to its user, and, marked private for the manual, to the package."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._checks import within_limit
from .._types import Array, Integers, Layers, Mask, Parameters
from .graph import Stack

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Scalar = TypeVar("Scalar", bound=np.generic)

_MAX_JACOBIAN = 2**24  # half the usual limit, since a fit holds several such arrays
JACOBIAN_ADVICE = (
    "Give a family of smaller supports, or fit net.product with an optimiser of your own. "
    "check_nsp needs no Jacobian."
)


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the parameters stand in one vector: layer after layer, and kernel after kernel.

    `kernel` numbers each parameter's kernel: its edge, or its layer in a general network.
    """

    sizes: tuple[int, ...]
    kernel: Integers

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """Where each layer begins, and then the number of parameters."""
        return (0, *accumulate(self.sizes))

    @cached_property
    def spans(self) -> list[tuple[int, slice]]:
        """The layer of each kernel, and its positions there."""
        _, firsts, lengths = np.unique(self.kernel, return_index=True, return_counts=True)
        layers = np.searchsorted(self.starts, firsts, side="right") - 1
        rows = np.array([layers, firsts - np.take(self.starts, layers), lengths]).T.tolist()
        return [(k, slice(first, first + length)) for k, first, length in rows]

    @property
    def strides(self) -> list[int]:
        """An index times these is its column in the lifting."""
        return [math.prod(self.sizes[k + 1 :]) for k in range(len(self.sizes))]

    def full(self) -> Mask:
        """The mask that keeps every parameter."""
        return np.ones(len(self.kernel), dtype=bool)

    def whole_box(self) -> tuple[Mask, ...]:
        """The same, cut into layers."""
        return self.by_layer(self.full())

    def impulse(self, index: Iterable[int]) -> Layers:
        """The parameters with a single 1 in each layer, at the index."""
        return tuple(np.eye(1, size, i)[0] for size, i in zip(self.sizes, index, strict=True))

    def by_layer(self, flat: NDArray[Scalar]) -> tuple[NDArray[Scalar], ...]:
        """Cut the last axis, which runs over all parameters, into layers (as views)."""
        return tuple(flat[..., start:stop] for start, stop in pairwise(self.starts))


class Forward(Protocol):
    """What a fit needs of a network: its output, less entries that are always zero, and slopes.

    `values` and `slopes` take one network's weights a row. They form partial products as they
    stand, so the weights must be of moderate size.
    """

    layout: Layout

    def output(self, h: Layers) -> tuple[Array, int]:
        """The output for weights of any size, as unit · 2^e."""

    def values(self, weights: Array) -> Array:
        """The flattened output for each row."""

    def slopes(self, weights: Array, mask: Mask) -> Array:
        """The Jacobian for each row, with a column for each parameter in `mask`."""


class Network(ABC):
    """A product M_0(h_0) … M_(K−1)(h_(K−1)) of matrices that are linear in their parameters.

    Attributes
    ----------
    sizes
        The number of parameters in each layer. Layer 0 is the leftmost factor.
    shape
        The shape of the product X.
    """

    sizes: tuple[int, ...]
    shape: tuple[int, int]
    layout: Layout
    copies = 1  # how often each number of `output` stands in X
    applied: tuple[str, ...] = ()  # the names of a stack's layers, in the order of application
    stack: Stack | None = None  # how it was given, if as a stack of convolutions

    @property
    def depth(self) -> int:
        """The number K of layers."""
        return len(self.sizes)

    @abstractmethod
    def product(self, h: Parameters) -> Array:
        """Return the dense matrix X."""

    @abstractmethod
    def lifting(self) -> csr_array:
        """Return the sparse matrix A with ``A @ segre(h).ravel() == product(h).ravel()``."""

    @abstractmethod
    def distance(self, h: Parameters, g: Parameters, p: float = 2) -> float:
        """Return the distance between two sets of parameters, rescalings discounted."""

    @abstractmethod
    def output(self, h: Layers) -> tuple[Array, int]:
        """Return (unit, e): X, or the impulse responses that determine it, are unit · 2^e.

        :meta private:
        """

    @abstractmethod
    def jacobian(self, h: Layers, mask: Mask) -> Array:
        """Differentiate the flattened `output`, with a column for each parameter in `mask`.

        Partial products are formed as they stand, so the layers must be of moderate size.

        :meta private:
        """

    def layer_names(self) -> dict[int, str]:
        """Map each layer's number to the user's name for it, in the user's order.

        :meta private:
        """
        if self.applied:
            return dict(zip(reversed(range(self.depth)), self.applied, strict=True))
        return {k: f"layer {k}" for k in range(self.depth)}

    def kernel_names(self) -> dict[int, str]:
        """Map each number in `layout.kernel` to the user's name for it, in the user's order.

        :meta private:
        """
        return self.layer_names()

    @abstractmethod
    def forward(self, support: Mask) -> Forward:
        """Return the map from weights on a support to the output.

        :meta private:
        """

    def normalised(self) -> tuple[Network, Integers]:
        """Return a network with matrices of size about 1, and e: each of ours is 2^e times its own.

        :meta private:
        """
        return self, np.zeros(sum(self.sizes), dtype=np.int64)


def as_network(net: Any) -> Network:
    """Validate the first argument of a function about networks."""
    if not isinstance(net, Network):
        hint = " Unpack it: net, h = wavelet_tree(...)." if isinstance(net, tuple) else ""
        raise TypeError(
            f"net must be a ConvNetwork or a StructuredNetwork, not a {type(net).__name__}.{hint}"
        )
    return net


def refuse_large_jacobian(rows: int, mask: Mask) -> None:
    """Raise if a Jacobian with a column for each parameter in `mask` is past the limit."""
    within_limit(rows * int(mask.sum()), "entries in the Jacobian", JACOBIAN_ADVICE, _MAX_JACOBIAN)

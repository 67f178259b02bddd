"""Whether given weights have a twin: by a proof, by counting roots, or else by finding one."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, product
from typing import Literal, NoReturn

import numpy as np

from ..._checks import TooLargeError, as_layers, count_text
from ..._display import Explained, card
from ..._types import Array, Layers, Parameters
from ...networks.base import Network
from ...networks.convolutional import ConvNetwork
from ...networks.families import FamilyLike
from ..convolutional.engine import ConvEngine
from ..local import LocalResult, check_local
from ..nodes import Links
from ..verdicts import Engine, engine_for
from . import search, sharing

_EXAMPLES = 3
_MOST_LISTED = 3000  # ways to share out the roots that are tried against a family
_APART = 1e-3  # the least relative distance at which a twin that was not counted is believed


@dataclass(frozen=True, eq=False, repr=False)
class Twins(Explained):
    """The other networks with the same X as given weights h. A rescaling of h is not another.

    Attributes
    ----------
    status
        ``"unique"`` if there is none, ``"twins"`` if there are some, and otherwise ``"undecided"``.
    count
        The classes with this X, h's included: an integer, ``inf`` for a continuum, or None if it
        is not known.
    examples
        Up to three twins, as weights. Each has h's product to nine digits.
    reason
        Why, in a sentence.
    amplification
        κ of the local answer. "Unique" says nothing about noise, which κ multiplies.
    """

    status: Literal["unique", "twins", "undecided"]
    count: int | float | None
    examples: tuple[Layers, ...]
    reason: str
    amplification: float = math.inf

    @property
    def headline(self) -> str:
        """The conclusion, in a sentence."""
        if self.status == "unique":
            return "These weights have no twin: X determines them, up to rescaling."
        if self.status == "undecided":
            return "Whether these weights have a twin is undecided."
        if self.count == 2:
            return "These weights have 1 twin: another network with the same X."
        many = "" if self.count is None else f"{count_text(self.count - 1)} "
        many = "a continuum of " if self.count == math.inf else many
        return f"These weights have {many}twins: other networks with the same X."

    def __bool__(self) -> NoReturn:
        raise TypeError("The answer can be undecided, so compare its .status.")

    def __repr__(self) -> str:
        count = self.count
        shown = count_text(count) if isinstance(count, int) and count >= 10**15 else count
        return f"Twins({self.status!r}, count={shown})"

    def _repr_html_(self) -> str:
        kappa = f"{self.amplification:.3g}" if self.amplification < math.inf else "no bound"
        rows = {"noise amplification κ": kappa} if self.status == "unique" else {}
        return card(self.headline, rows, self.reason)


def twins(net: Network, h: Parameters, family: FamilyLike = None) -> Twins:
    """Decide whether any other network of the family has the same X as the weights `h`.

    The NSP fails as soon as *some* weights have a twin; this asks about yours. On a 1-D chain or
    tree in which no path wraps round, the twins are counted from the kernels' roots, without being
    listed. Elsewhere "unique" comes only from the NSP, and a search can only find twins.

    Examples
    --------
    >>> from deeprecover_nb import conv_chain
    >>> h = [[1, 2, -1], [2, -1, 1], [1, 1, 3]]
    >>> twins(conv_chain(64, [[0, 1, 2], [0, 1, 2], [0, 1, 2]]), h)
    Twins('twins', count=6)
    >>> twins(conv_chain(64, [[0, 1, 2], [0, 2, 4], [0, 4, 8]]), h)
    Twins('unique', count=1)
    """
    engine = engine_for(net, family)
    weights = as_layers(h, sizes=net.sizes)
    return decide(engine, weights, check_local(engine, weights))


def decide(engine: Engine, h: Layers, local: LocalResult) -> Twins:
    """`twins`, for validated weights whose local answer is known."""
    net = engine.net
    if isinstance(net, ConvNetwork) and net.stack and not net.stack.interior:
        reason = (
            "The module's padding is not circular, and on an input of this size no output is clear "
            "of the borders, so some weights may reach no output. Give from_torch a larger n."
        )
        return Twins("undecided", None, (), reason)
    with np.errstate(all="ignore"):  # whatever overflows is not confirmed
        try:
            answer = _Question(engine, h, local).answer()
        except (TooLargeError, FloatingPointError) as error:
            answer = Twins("undecided", None, (), str(error))
    return replace(answer, amplification=local.amplification)


class _Question:
    """The twins of one network."""

    def __init__(self, engine: Engine, h: Layers, local: LocalResult) -> None:
        self.engine, self.family, self.h, self.local = engine, engine.family, h, local

    @cached_property
    def net(self) -> Network:
        """The network on the shortest signal that will do. A proof needs no products."""
        net = self.engine.net
        return net.cropped(self.family.union) if isinstance(net, ConvNetwork) else net

    @cached_property
    def links(self) -> list[Links]:
        return self.engine.links(self.family.union)

    def answer(self) -> Twins:
        net, why = self.engine.net, "Twins are counted only in a convolutional network."
        with suppress(TooLargeError):
            if name := self._proof():
                return Twins("unique", 1, (), f"The {name} holds, and no kernel is zero.")
        if isinstance(net, ConvNetwork):
            why = sharing.obstacle(net, self.family.union)
            why = why or "A kernel is zero." * (not all(map(np.any, net.kernels(self.h))))
            try:
                if not why:
                    return self._by_roots(net)
            except (TooLargeError, FloatingPointError) as error:
                why = f"The roots were not counted. {error}".strip()
        return self._by_search(why)

    def _proof(self) -> str:
        """The form of the NSP that rules twins out, or ""."""
        if not isinstance(self.engine, ConvEngine):
            holds = all(map(np.any, self.h)) and self.engine.check_nsp(False).status == "holds"
            return "NSP" * holds
        kernel = self.engine.net.layout.kernel
        on_paths = np.concatenate([k.kept for k in self.links])
        shown = kernel[on_paths & (np.concatenate(self.h) != 0)]
        # An edge to which the family gives no tap is no part of the model.
        whole = len(shown) > 0 and np.isin(kernel[self.family.union], shown).all()
        return "per-path NSP" * bool(whole and self.engine.collision is None)

    def _by_roots(self, net: ConvNetwork) -> Twins:
        pieces, on = list(sharing.pieces(net, self.family.union, self.h)), self.family.union
        count: int | None = None
        with suppress(TooLargeError):
            count = math.prod(piece.count() for piece in pieces)
        gaps = any(len(k.places) <= k.degree for piece in pieces for k in piece.kernels)
        free = not gaps and self.family.allows(net.layout.by_layer(on.astype(float)))
        most = 4 * _EXAMPLES if free else _MOST_LISTED
        options = [[[], *_first(piece.others(), most)] for piece in pieces]
        ways = [self._placed(chain(*way), free) for way in islice(product(*options), 1, most + 1)]
        inside = [g for g in ways if g is not None]
        found = [g for g in inside if search.same_product(self.net, self.h, g)]
        clear = all(piece.clear for piece in pieces) and count != 0
        if not free:
            count = 1 + len(found) if count == 1 + len(ways) and len(found) == len(inside) else None
        if clear and count == 1:
            reason = "The kernels' roots can be shared out among the edges in only one way"
            return Twins("unique", 1, (), reason + " that the family allows" * (not free) + ".")
        if clear and count and found:
            reason = f"The kernels' roots can be shared out among the edges in {count_text(count)}"
            return Twins("twins", count, self._best(found, 0), f"{reason} ways.")
        why = "The ways to share out the roots could not all be checked."
        why = why if clear else "Some roots are so close that rounding hides if they differ."
        if examples := self._best(found, _APART):
            return Twins("twins", None, examples, f"Edges can trade roots. {why}")
        return self._by_search(why)

    def _placed(self, way: Iterable[tuple[sharing.Kernel, Array]], free: bool) -> Layers | None:
        """The weights, with these kernels changed; or None if the family does not allow them."""
        flat = np.concatenate(self.h)
        for kernel, weights in way:
            weights = weights * (free | (np.abs(weights) > 1e-7 * np.abs(weights).max()))
            flat[kernel.parameters] = weights[kernel.places]
            if np.delete(weights, kernel.places).any():
                return None
        g = self.net.layout.by_layer(flat)
        return g if self.family.allows(g) else None

    def _by_search(self, why: str) -> Twins:
        net, h = self.net, self.h
        if g := search.hidden_changed(self.links, h):
            reason = "Zeros cut some weights off from X, so those can be changed at will."
            return Twins("twins", math.inf, (g,), reason)
        if isinstance(net, ConvNetwork) and (examples := self._confirmed(search.mixed(net, h))):
            reason = "Any multiple of one channel can be added to another, and taken off later."
            return Twins("twins", math.inf, examples, reason)
        if self.local.status == "fails":
            examples = self._confirmed(search.fitted(net, self.family, h, True))
            return Twins("twins", math.inf, examples, self.local.reason)
        if isinstance(net, ConvNetwork) and (examples := self._confirmed(search.swapped(net, h))):
            return Twins("twins", None, examples, f"Two layers can change places. {why}")
        if examples := self._confirmed(search.fitted(net, self.family, h, False), regular=True):
            return Twins("twins", None, examples, f"A search found a twin. {why}")
        reason = f"{why} The NSP gives no proof here, and no twin was found, which proves nothing."
        return Twins("undecided", None, (), reason)

    def _confirmed(self, candidates: Iterator[Layers], regular: bool = False) -> tuple[Layers, ...]:
        """The first that is a twin. A fit must be `regular`, or its tiny misfit may hide h."""
        with suppress(TooLargeError):
            for g in candidates:
                if not (np.isfinite(np.concatenate(g)).all() and self.family.allows(g)):
                    continue
                if self._best([g], _APART) and search.same_product(self.net, self.h, g):
                    there = check_local(self.engine, g) if regular else None
                    if there is None or there.amplification < 1e6 or there.status == "fails":
                        return (g,)
        return ()

    def _best(self, found: list[Layers], least: float) -> tuple[Layers, ...]:
        """The furthest from h, if they are at least so far."""
        gaps = np.array([search.gap(self.links, self.h, g) for g in found[:50]])
        return tuple(found[i] for i in np.argsort(-gaps)[:_EXAMPLES] if gaps[i] >= least)


def _first(ways: Iterator[sharing.Change], most: int) -> list[sharing.Change]:
    """As many as can be listed."""
    listed: list[sharing.Change] = []
    with suppress(TooLargeError):
        listed.extend(islice(ways, most))
    return listed

"""Dealing bundles of roots to the kernels: listing the ways, and counting them without a list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, count
from math import comb
from typing import NamedTuple

import numpy as np

from ..._checks import within_limit
from ..._types import Integers, Mask
from .bundles import Bundles

_MAX_STEPS = 20_000  # hands that are tried
_ROOTS_A_STEP = 2000  # a hand costs a further step for so many entries in the table of roots
_MAX_SPLITS = 10**6  # partial hands that are counted

#: Kinds of bundle, each as (the room that one fills, how many there are).
Stock = tuple[tuple[int, int], ...]


class Player(NamedTuple):
    """A kernel, or a team of kernels that take their bundles together."""

    bundles: Bundles
    paths: Mask  # those on which it lies
    rooms: tuple[int, ...]  # of each kernel
    hand: Integers  # the bundles that it has in the given weights

    def join(self, other: Player) -> Player:
        """A team of two with the same bundles and paths."""
        return self._replace(rooms=self.rooms + other.rooms, hand=self.hand + other.hand)

    def takes(self, hand: Integers) -> Integers:
        """How many copies of each root a hand takes from each path (a row)."""
        return np.outer(self.paths, hand[self.bundles.of_root] * self.bundles.need)


class Deal(NamedTuple):
    """The hands of the first players, and the copies of each root still left on each path."""

    hands: tuple[Integers, ...]
    left: Integers


def deals(players: list[Player]) -> Iterable[Deal]:
    """Collect the roots on each path, and deal them again in every way, as the ways are needed."""
    roots = np.asarray(sum(player.takes(player.hand) for player in players))
    steps, most = count(1), _MAX_STEPS // (1 + roots.size // _ROOTS_A_STEP)

    def serve(player: Player, earlier: Iterable[Deal]) -> Iterator[Deal]:
        for deal in earlier:
            on_all_its_paths = deal.left[player.paths].min(axis=0)
            for hand in _hands(player, player.bundles.within(on_all_its_paths)):
                within_limit(next(steps), "ways to follow from edge to edge", "", most)
                yield Deal((*deal.hands, hand), deal.left - player.takes(hand))

    so_far: Iterable[Deal] = [Deal((), roots)]
    for player in players:
        so_far = serve(player, so_far)
    return so_far


def _hands(player: Player, supply: Integers) -> Iterator[Integers]:
    """Every hand that fills the room. The given one is first, so the first twins change little."""
    if (player.hand <= supply).all():
        yield player.hand
    sizes, room = player.bundles.sizes, sum(player.rooms)
    kinds = sorted(np.flatnonzero(supply).tolist(), key=lambda kind: -sizes[kind])  # pairs first
    from_here_on = [*accumulate(sizes[kind] * supply[kind] for kind in kinds[::-1])][::-1]

    def fill(first: int, room: int) -> Iterator[list[int]]:
        """Lists of bundles, of the kinds from the `first` on, that fill this much room."""
        if not room:
            yield []
            return
        for i, kind in enumerate(kinds[first:], first):
            if from_here_on[i] < room:
                return
            for taken in range(min(supply[kind], room // sizes[kind]), 0, -1):
                for rest in fill(i + 1, room - taken * sizes[kind]):
                    yield [kind] * taken + rest

    if room % 2 == 0 or 1 in sizes[kinds]:  # pairs alone cannot fill an odd room
        for chosen in fill(0, room):
            hand = np.bincount(chosen, minlength=len(supply))
            if (hand != player.hand).any():
                yield hand


def count_splits(team: Player, hand: Integers) -> int:
    """In how many ways the kernels of a team can split a hand among themselves."""
    stock = zip(team.bundles.sizes[hand > 0].tolist(), hand[hand > 0].tolist(), strict=True)
    return _count_splits(tuple(sorted(stock)), team.rooms)


@lru_cache(maxsize=1024)
def _count_splits(stock: Stock, rooms: tuple[int, ...]) -> int:
    """Fill one room after another, and count the ways to reach each state of what is left.

    A state holds the numbers of real bundles and of pairs that occur once, which binomials
    choose, and the stock of those that repeat.
    """
    repeated = tuple((size, copies) for size, copies in stock if copies > 1)
    states, work = Counter({(stock.count((1, 1)), stock.count((2, 1)), repeated): 1}), 0
    for room in rooms:
        earlier, states = states, Counter()
        for (reals, pairs, repeated), ways in earlier.items():
            partial: dict[tuple[int, Stock], int] = {(room, ()): ways}  # by free room, and rest
            for size, copies in repeated:
                before, partial = partial, Counter()
                for (free, left), number in before.items():
                    for taken in range(min(copies, free // size) + 1):
                        rest = (*left, (size, copies - taken)) if taken < copies else left
                        partial[free - taken * size, tuple(sorted(rest))] += number
                work += len(partial)
                within_limit(work, "ways to share repeated roots", "", _MAX_SPLITS)
            for (free, left), number in partial.items():
                for taken in range(max(0, free - reals + 1) // 2, min(pairs, free // 2) + 1):
                    singles = free - 2 * taken
                    choices = comb(pairs, taken) * comb(reals, singles)
                    states[reals - singles, pairs - taken, left] += number * choices
    return sum(states.values())

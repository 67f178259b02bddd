"""The exercises of lesson 7, on supports and collisions."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from deeprecover_nb import (
    ConvNetwork,
    check_nsp,
    conv_chain,
    haar_tree,
    overlap_test,
    segre,
    slot_counts,
)
from deeprecover_nb._checks import integer, listed
from deeprecover_nb.stability.convolutional.collisions import explain

from ..kit.answers import network_pair
from ..kit.checker import ExerciseSet, Mistake, require, require_close

exercises = ExerciseSet(7)


@contextmanager
def _expecting(form: str) -> Iterator[None]:
    """Turn the package's complaint about an answer's form into advice."""
    try:
        yield
    except (TypeError, ValueError):
        raise Mistake(form) from None


@exercises.add(
    "safe_taps",
    "Room for one more",
    hint="""
        On the path to `aaa`, the two deeper layers add 0, 2, 4 or 6. So a new tap $t$ lands on
        $t$, $t+2$, $t+4$ and $t+6$, mod 16. Which slots are still free?
        """,
    solution="safe_taps = {8, 9}",
    explanation="""
        Taps 0 and 1 fill shifts 0 to 7 of leaf `aaa`, so all of $t, t+2, t+4, t+6$ must lie between
        8 and 15. From $t = 10$ on, the last of them wraps round. The path to `aad` has the same
        taps, and the path to `ad_` asks for less.
        """,
)
def _safe_taps(answer: Any) -> str:
    with _expecting("Give a set or a list of whole numbers."):
        taps = {integer(tap, "A tap") for tap in listed(answer, "The answer", 100)}
    require(not taps & {0, 1}, "Taps 0 and 1 are on already. List only the new ones.")
    require(taps <= set(range(16)), "With N = 16, the taps run from 0 to 15.")
    tree = haar_tree(16, 3)
    for tap in range(2, 16):
        net = ConvNetwork(16, [("a", "root", [0, 1, tap]), *tree.edges[1:]])
        collision = check_nsp(net, per_path=True).collision
        if collision is None:
            require(tap in taps, "Nothing in your list collides, but a safe tap is missing.")
        elif tap in taps:
            wraps = " Remember that sums wrap round." if tap >= 8 else ""
            raise Mistake(f"With tap {tap}, {explain(net, collision)}.{wraps}")
    return "Each of them starts a new run of four shifts that fits into the free half."


@exercises.add(
    "witness",
    "A witness by hand",
    hint="""
        List the eight sums of one tap from each layer, and reduce them mod 11. Then give $h$ a
        single 1 in each layer for one of two equal sums, and $g$ for the other.
        """,
    solution="""
        witness = (
            [[1, 0], [1, 0], [1, 0]],  # taps 0 + 0 + 0
            [[0, 1], [0, 1], [0, 1]],  # taps 1 + 3 + 7
        )
        """,
    explanation="""
        The sums are 0, 1, 3, 4, 7, 8, 10 and 11. As integers they all differ, but 11 is 0 mod 11.
        One network does nothing, and the other delays the signal by a full turn.
        """,
)
def _witness(answer: Any) -> str:
    net = conv_chain(11, [[0, 1], [0, 3], [0, 7]])
    h, g = network_pair(answer, net.sizes)
    first, second = segre(h), segre(g)
    scale = max(np.abs(first).max(), np.abs(second).max())
    require(scale > 0, "Both tensors are zero, so they do not differ. Use non-zero kernels.")
    responses = [net.impulse_responses(side)[0] / scale for side in (h, g)]
    differ = np.flatnonzero(np.abs(responses[0] - responses[1]) > 1e-9).tolist()
    if differ:
        require_close(
            responses[0],
            responses[1],
            f"The responses differ at shifts {differ}. Look for two sums of taps that agree "
            "mod 11.",
            rtol=0,
        )
    require(
        np.abs(first - second).max() > 1e-6 * scale,
        "These have the same P, so one is only a rescaling of the other. A witness needs two "
        "different tensors.",
    )
    return "One output, two tensors: no algorithm could tell these networks apart."


_CHAINS = [
    (8, [[0, 1], [0, 2]], ""),
    (8, [[0, 1], [0, 1]], "Look for a count above 1."),
    (8, [[0, 1], [0, 2], [0, 4]], ""),
    (16, [[0, 1], [0, 4], [0, 3]], "Every layer counts, not only the first two."),
    (7, [[0, 1], [0, 2], [0, 4]], "The convolution is circular: sums wrap round mod n."),
    (5, [[3]], ""),
    (9, [[0, 10], [-2, 0]], "A tap may be negative, or n or more: it acts mod n."),
    (4, [[0, 4], [1]], "Two taps that agree mod n are two parameters, so their 1s add up to 2."),
    (27, [[0, 1, 2], [0, 3, 6], [0, 9, 18]], ""),
    (64, [[0, 1, 2], [0, 2, 4], [0, 4, 8]], ""),
    (2**14, [[0, 2**k] for k in range(14)], ""),
]


@exercises.add(
    "passes",
    "The test, by convolution",
    hint="""
        Start from the unit impulse of length `n`. A layer of ones turns a signal into the sum of
        its delayed copies, one for each tap, and `np.roll` delays a signal circularly.
        """,
    solution="""
        def passes(n, taps):
            counts = np.eye(1, n)[0]
            for layer in taps:
                counts = sum(np.roll(counts, tap) for tap in layer)
            return counts.max() <= 1
        """,
    explanation="""
        After each layer, `counts[t]` is the number of ways to reach shift `t` so far. The cost is
        $N$ times the number of taps, however many indices there are.
        """,
)
def _passes(answer: Any) -> str:
    require(callable(answer), "Define a function `passes(n, taps)`.")
    for n, taps, advice in _CHAINS:
        result = answer(n, [list(layer) for layer in taps])
        require(isinstance(result, bool | np.bool_), "Return one value, `True` or `False`.")
        expected = overlap_test(conv_chain(n, taps)).passed
        require(result == expected, f"`passes({n}, {taps})` should be `{expected}`. {advice}")
    return "That is the paper's procedure, for a chain."


@exercises.add(
    "root_three",
    "A family with γ = √3",
    hint="""
        You need one slot with an index from a box and *two* mixed ones. Let $\\mathcal S$ have two
        taps in each layer and $\\mathcal S'$ one. Pick a sum $a + b$ in $\\mathcal S$. Then choose
        each tap of $\\mathcal S'$ to make the same sum with the unused tap of the other layer.
        """,
    solution="root_three = [([0, 1], [0, 2]), ([3], [3])]",
    explanation="""
        The boxes land on 0, 1, 2, 3 and on 6, all different, so the NSP holds. Shift 3 is reached
        by $1 + 2$ from $\\mathcal S$, and by the mixed indices $0 + 3$ and $3 + 0$. Its count is 3.
        """,
)
def _root_three(answer: Any) -> str:
    net = conv_chain(8, [range(8)] * 2)
    form = "Give a list of supports, each a pair of lists of taps from 0 to 7."
    with _expecting(f"{form} For example: `[([0, 2], [0]), ([1], [2])]`."):
        family = [[listed(taps, "taps") for taps in s] for s in listed(answer, "The family", 50)]
        verdict = check_nsp(net, family)
    if verdict.collision:
        raise Mistake(
            f"The NSP fails: {explain(net, verdict.collision)}, and the family allows both. "
            "Only one index in a slot may come from the boxes; the others must be mixed."
        )
    count = round(verdict.gamma[1] ** 2)
    require(
        count == 3,
        f"The NSP holds, but with γ = √{count}: the fullest slot that has an index from a box "
        f"counts {count}. A slot with only mixed indices does not raise γ.",
    )
    return "The test sees a count of 3, and yet the NSP holds."


@exercises.add(
    "design",
    "The shortest signal",
    hint="""
        Two copies of $\\{0, 1, 3\\}$, one shifted by $d$, overlap exactly when $d$ is a difference
        of two of these taps. Which $d$ are those? You must fit four copies round the circle.
        """,
    solution="design = (16, [[0, 1, 3], [0, 4], [0, 8]])",
    explanation="""
        The differences of $\\{0, 1, 3\\}$ are $0, \\pm1, \\pm2, \\pm3$. Layers 1 and 2 give four
        sums, each of which shifts a copy of these taps. So any two of the sums must be at least 4
        apart round the circle, and $N \\ge 16$. Counting alone gives only $N \\ge 12$: the gap in
        $\\{0, 1, 3\\}$ can never be filled.
        """,
)
def _design(answer: Any) -> str:
    with _expecting("Give a pair `(n, taps)`, where `taps` has a list of distinct taps a layer."):
        n, taps = answer
        net = conv_chain(n, taps)
    require(
        net.sizes == (3, 2, 2) and set(net.edges[0].taps) == {0, 1, 3},
        "Keep the taps {0, 1, 3} in layer 0, and give layers 1 and 2 two taps each.",
    )
    indices = math.prod(net.sizes)
    require(net.n >= indices, f"There are {indices} indices and only {net.n} slots.")
    if collision := check_nsp(net).collision:
        raise Mistake(f"Two indices collide: {explain(net, collision)}.")
    require(net.n <= 16, f"Nothing collides with N = {net.n}, but a shorter signal will do.")
    empty = int((slot_counts(net) == 0).sum())
    return f"It leaves {empty} slots empty, and no design leaves fewer. Can you prove that?"

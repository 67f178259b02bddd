"""The exercises of lesson 10, on training and error bars."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from deeprecover_nb import conv_chain, segre
from deeprecover_nb._types import Array, Layers

from ..kit.answers import network
from ..kit.checker import ExerciseSet, apart, require

exercises = ExerciseSet(10)

_TINY = (np.array([2.0, 1.0]), np.array([1.0, 3.0]))


def _degrees(first: Array, second: Array) -> float:
    """The angle between two lines in the plane."""
    return math.degrees(math.atan2(abs(np.linalg.det([first, second])), abs(first @ second)))


def _nonzero(answer: Any) -> Layers:
    g = network(answer, (2, 2))
    require(all(layer.any() for layer in g), "A layer of zeros has no line, and so no angle.")
    return g


@exercises.add(
    "slopes",
    "The gradient of any chain",
    hint="""
        Copy `loss_gradient`, and let `k` and `i` run over the layers and their taps. To switch on
        one weight, replace layer `k` by a row of `np.eye`.
    """,
    solution="""
        def slopes(taps, h, u, y):
            net, result = dr.conv_chain(u.shape[1], taps), []
            error = u @ net.product(h).T - y
            for k, layer in enumerate(h):
                probes = [[*h[:k], unit, *h[k + 1 :]] for unit in np.eye(len(layer))]
                result.append([2 * np.sum(error * (u @ net.product(g).T)) for g in probes])
            return result
    """,
    explanation="""
        `u @ net.product(g).T` is the lesson's `chain_output(taps, g, u)`, which serves as well.
        Either runs the network once for every weight. Backpropagation gets the same numbers from
        one pass forwards and one backwards, which is why large networks use it.
    """,
)
def _slopes(answer: Any) -> str:
    rng = np.random.default_rng(10)
    for taps in ([[0, 1], [0, 2]], [[0, 1, 3], [0, 2], [1]], [[0, 2]]):
        net = conv_chain(5, taps)
        h = [rng.integers(1, 5, size) * rng.choice([-1.0, 1.0], size) for size in net.sizes]
        u, y = rng.integers(-3, 4, (2, 2, 5)).astype(float)
        error = u @ net.product(h).T - y
        pulls = np.array([np.sum(error * np.roll(u, t, axis=1)) for t in range(5)])
        right = 2 * pulls @ net.jacobian(tuple(h), net.layout.full())
        found = np.concatenate(network(answer(taps, [w.copy() for w in h], u, y), net.sizes))
        for factor, slip in (
            (0.5, "The derivative of a square brings a factor 2."),
            (-1, "The sign is wrong. The gradient points uphill, and the error is output minus y."),
            (1 / y.size, "That is the gradient of the mean square. The loss is the sum."),
        ):
            require(not np.allclose(found, factor * right), slip)
        require(
            np.allclose(found, right, rtol=1e-4, atol=1e-3),
            f"The derivative in the very first weight should be {right[0]:g}, and in the very last "
            f"{right[-1]:g}. Replace only layer k, and leave the others as they are.",
        )
    return "It is right for chains of one, two and three layers."


@exercises.add(
    "sigma_of",
    "How good are my inputs?",
    hint="""
        Build $B$ as the lesson does. Then think about its shape: how many singular values does
        NumPy return for a matrix with fewer rows than columns, and has that matrix a null space?
    """,
    solution="""
        def sigma_of(u, delays):
            B = np.stack([np.roll(u, t, axis=1).ravel() for t in delays], axis=1)
            if B.shape[0] < B.shape[1]:
                return 0.0
            return np.linalg.svd(B, compute_uv=False)[-1]
    """,
    explanation="""
        A matrix with more columns than rows sends some unit vector to zero, so $\\sigma = 0$,
        although every singular value that NumPy lists may be positive. Forgetting this would
        "prove" a bar from too little data.
    """,
)
def _sigma_of(answer: Any) -> str:
    rng = np.random.default_rng(10)
    cases = [
        (rng.integers(-3, 4, (2, 6)), [0, 1, 2, 3]),
        (rng.integers(-3, 4, (3, 7)), [0, 2, 3]),
        (np.array([[1, 0, -1, 0], [0, 2, 0, -2]]), [0, 1, 2]),
        (np.array([[3, 1, -2]]), [0, 1, 2, 3]),
    ]
    for u, delays in cases:
        columns = np.array([np.roll(u, t, axis=1).ravel() for t in delays])
        squares = np.linalg.eigvalsh(columns @ columns.T).round(10)
        found, right = float(answer(u.astype(float), delays)), math.sqrt(abs(squares[0]))
        if not math.isclose(found, right, abs_tol=1e-6):
            require(u.size >= len(delays), "B has more columns than rows here. So what is σ?")
            require(right, "These inputs are one tone, so σ is 0: zeros count.")
            require(not math.isclose(found**2, squares[-1]), "That is the largest singular value.")
            require(not math.isclose(found, squares[0]), "That is σ². Take its square root.")
            yours, expected = apart(found, right)
            require(False, f"σ is {expected}, not {yours}. Delay each pair by itself: `axis=1`.")
    return "It is right on good inputs, on a tone, and on too little data."


@exercises.add(
    "bar_in_degrees",
    "A bar by hand",
    hint="$W$ is the product of the two kernels' lengths. The formula gives a sine.",
    solution="bar_in_degrees = np.degrees(np.arcsin((6 + 4) / (2 * 5 * 2)))",
    explanation="""
        $W = 5 \\cdot 2 = 10$, so $\\sin\\theta \\le (6 + 4)/(2 \\cdot 10) = 1/2$. Rescaling the
        estimate leaves $W$ alone, so the short kernel is known just as well as the long one.
    """,
)
def _bar_in_degrees(answer: Any) -> str:
    value = float(answer)
    for slip, message in (
        (0.5, "That is the sine. Give the angle, in degrees."),
        (math.pi / 6, "That is in radians. Give it in degrees."),
        (math.degrees(0.5), "The formula bounds sin θ, not θ: take the arcsine."),
        (math.degrees(math.asin(0.3)), "The misfit η counts as well as the noise δ."),
        (math.degrees(math.asin(5 / 7)), "W is the product of the lengths, not their sum."),
        (90, "W is the length of the whole of P(h*), not of one kernel."),
    ):
        require(not math.isclose(value, slip, rel_tol=5e-3), message)
    require(math.isclose(value, 30, abs_tol=0.05), "Work out sin θ = (δ + η)/(σ W) first.")
    return "Each kernel is within 30° of the truth."


@exercises.add(
    "impostor",
    "An impostor",
    hint="Delay this input by two steps. What does a layer with taps $\\{0, 2\\}$ do to it?",
    solution="impostor = ([2, 1], [-2, 0])",
    explanation="""
        Two steps of delay turn this tone into its negative. So layer 1, with the kernel $(a, b)$,
        only multiplies it by $a - b$, and any kernel with $a - b = 1 - 3$ will pass. The taps are
        not to blame: with one more, well-chosen pair the impostor is found out.
    """,
)
def _impostor(answer: Any) -> str:
    g, net, tone = _nonzero(answer), conv_chain(4, [[0, 1], [0, 2]]), [1, 0, -1, 0]
    found, wanted = (net.apply(weights, tone).round(6) + 0 for weights in (g, _TINY))
    require(
        np.allclose(found, wanted, atol=5e-3),
        f"Its output is `{found.tolist()}`, and the truth's is `{wanted.tolist()}`.",
    )
    off = max(map(_degrees, g, _TINY))
    require(off >= 20, f"The output is right, but its kernels are only {off:.1f}° from the truth.")
    return f"The same output, with a kernel that is {off:.0f}° off."


@exercises.add(
    "worst_truth",
    "The bar is attained",
    hint="""
        Find where the proof gives something away, and make that step an equality. Keep layer 1. In
        the picture of the proof, which point of the true line is nearest to the estimate?
    """,
    solution="""
        theta = np.arcsin(1 / np.sqrt(50))
        turn = np.array([[np.cos(theta), -np.sin(theta)], [np.sin(theta), np.cos(theta)]])
        worst_truth = (np.cos(theta) * turn @ [2, 1], [1, 3])
    """,
    explanation="""
        Turn the kernel by $\\theta$ and shorten it by $\\cos\\theta$: that is its projection on the
        new line. Then $P(h^*) - P(h)$ is exactly the part that $v$ measures, and its norm is
        $W \\sin\\theta = 1$. So no smaller bar could be true for all noise of norm $\\delta$.
    """,
)
def _worst_truth(answer: Any) -> str:
    h = _nonzero(answer)
    noise, bar = np.linalg.norm(segre(h) - segre(_TINY)), math.degrees(math.asin(50**-0.5))
    require(
        noise <= 1.002,
        f"This truth would need noise of norm {noise:.4f}, and δ is 1. If you turned the kernel, "
        "try shortening it too.",
    )
    off = _degrees(h[0], _TINY[0])
    require(off >= bar - 0.03, f"It is allowed, but only {off:.2f}° off. The bar is {bar:.2f}°.")
    return f"Noise of norm 1, and the kernel is off by the whole {bar:.2f}°."

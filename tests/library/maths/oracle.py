"""Second routes: dense brute force that shares no code with the package's own methods."""

import itertools
import math

import numpy as np
import pytest

import deeprecover_nb as dr


def sweep(values, by_default=1):
    """Values of one parameter of a test, of which all but the first few are slow."""
    slow = [pytest.param(value, marks=pytest.mark.slow) for value in list(values)[by_default:]]
    return list(values)[:by_default] + slow


def random_graph(rng, depth=None, n=None, width=2, most_taps=2):
    """A layered graph that may have shared nodes, parallel edges and congruent taps."""
    depth, n = depth or int(rng.integers(1, 4)), n or int(rng.integers(2, 14))
    edges, level = [], ["r"]
    for k in range(depth):
        below = [f"{k}.{i}" for i in range(rng.integers(1, width + 1))]
        links = [(below[i % len(below)], level[i % len(level)]) for i in range(width)]
        links = list(dict.fromkeys(links))
        links += [(rng.choice(below), rng.choice(level))] * int(rng.random() < 0.3)
        for source, target in links:
            taps = rng.choice(n + 3, size=rng.integers(1, most_taps + 1), replace=False) - 1
            edges.append((str(source), str(target), taps.tolist()))
        level = below
    return dr.ConvNetwork(n, [edges[i] for i in rng.permutation(len(edges))])


def random_family(rng, net, size=2, density=0.5):
    return [
        [np.flatnonzero(rng.random(s) < density).tolist() for s in net.sizes] for _ in range(size)
    ]


def random_weights(rng, net, support=None):
    """Weights between 0.5 and 1.5 in size, on the support."""
    h = [rng.uniform(0.5, 1.5, s) * rng.choice([-1, 1], s) for s in net.sizes]
    if support is not None:
        h = [w * np.isin(np.arange(len(w)), kept) for w, kept in zip(h, support, strict=True)]
    return h


def noise(rng, shape, size):
    e = rng.normal(size=shape)
    return e * size / np.linalg.norm(e)


def product_by_recursion(net, h):
    """X from the definition: a node's matrix adds up its edges' circulants."""
    kernels, eye = net.kernels(h), np.eye(net.n)

    def to_root(node):
        if node == net.root:
            return eye
        return sum(
            weight * to_root(edge.target) @ np.roll(eye, tap, axis=0)
            for edge, kernel in zip(net.edges, kernels, strict=True)
            if edge.source == node
            for tap, weight in zip(edge.taps, kernel, strict=True)
        )

    return np.hstack([to_root(leaf) for leaf in net.leaves])


def dense_answers(net, family):
    """The test, γ under Definition 1 and per path, and σ, from dense singular values.

    γ comes from the span of the own indices. On a convolutional network that is exact, because the
    worst direction is one index or the difference of two.
    """
    lifting = net.lifting().toarray()
    indices = list(itertools.product(*map(range, net.sizes)))

    def box(support):
        return np.array([all(i in s for i, s in zip(x, support, strict=True)) for x in indices])

    passed, gammas, sigma = True, [1.0, 1.0], math.inf
    for first, second in itertools.combinations_with_replacement(family, 2):
        union = box([set(a) | set(b) for a, b in zip(first, second, strict=True)])
        passed &= lifting[:, union].sum(axis=1).max() <= 1
        _, values, rows = np.linalg.svd(lifting * union, full_matrices=False)
        rows, sigma = rows[values > 1e-9], min([sigma, *values[values > 1e-9]])
        own = box(first) | box(second)
        for which, kept in enumerate([own, own & lifting.any(axis=0)]):
            if kept.any():
                least = np.linalg.eigvalsh(rows[:, kept].T @ rows[:, kept])[0]
                gammas[which] = max(gammas[which], least**-0.5 if least > 1e-9 else math.inf)
    return passed, gammas[0], gammas[1], sigma


def assert_witness(net, family, verdict):
    """Both networks lie in the model, share a product, and differ in P where that counts."""
    h, g = verdict.witness
    for side in (h, g):
        used = [set(np.flatnonzero(layer).tolist()) for layer in side]
        assert family is None or any(
            all(a <= set(b) for a, b in zip(used, support, strict=True)) for support in family
        )
    lifting, difference = net.lifting().toarray(), (dr.segre(h) - dr.segre(g)).ravel()
    if verdict.per_path:
        difference = difference[lifting.any(axis=0)]
    size = np.linalg.norm(difference)
    assert size > 1e-3 * np.abs(dr.segre(h)).max()
    assert np.linalg.norm(net.product(h) - net.product(g)) <= 1e-9 * size * np.abs(lifting).max()
    assert verdict.gamma == (math.inf, math.inf)

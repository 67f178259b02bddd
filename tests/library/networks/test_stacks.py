"""`conv_stack` against a circular correlation written from its definition."""

import numpy as np
import pytest

import deeprecover_nb as dr


def forward(x, weights, dilations, groups, padding):
    for w, d, g in zip(weights, dilations, groups, strict=True):
        reach = d * (w.shape[2] - 1)
        left = {"same": reach // 2, "causal": reach, 0: 0}[padding]
        padded = np.pad(x, [(0, 0), (left, reach - left)], mode="wrap")
        dilated = np.zeros((*w.shape[:2], reach + 1))
        dilated[..., ::d] = w
        blocks = np.repeat(np.split(padded, g), len(w) // g, axis=0)
        x = np.array([sum(map(np.correlate, b, f)) for b, f in zip(blocks, dilated, strict=True)])
    return x


@pytest.mark.parametrize("padding", ["same", "causal", 0])
@pytest.mark.parametrize(
    ("shapes", "groups"),
    [
        ([(1, 1, 3)] * 3, [1, 1, 1]),
        ([(3, 2, 2), (2, 3, 4), (1, 2, 3)], [1, 1, 1]),
        ([(4, 1, 3), (4, 1, 2), (6, 2, 3)], [2, 4, 2]),
    ],
)
def test_it_computes_what_the_stack_does(shapes, groups, padding):
    rng, n, dilations = np.random.default_rng(0), 11, [1, 3, 7]
    weights = [rng.normal(size=shape) for shape in shapes]
    x = rng.normal(size=(shapes[0][1] * groups[0], n))
    y = forward(x, weights, dilations, groups, padding)
    options = {"padding": padding, "groups": [groups[0], None, None]}
    for c in range(len(y)):
        net, h = dr.conv_stack(n, weights, dilations, output=c, **options)
        assert np.allclose(net.apply(h, x[[int(leaf[2:]) for leaf in net.leaves]]), y[c])
    net, h = dr.conv_stack(n, weights, dilations, output="all", **options)
    assert (net.stack.interior, net.stack.scope) == (True, "")
    spread = np.zeros((len(x), net.n))
    spread[:, :: len(y)] = x
    assert np.allclose(net.apply(h, spread).reshape(n, -1).T, y)


@pytest.mark.parametrize("padding", ["same", "causal"])
def test_verdicts(padding):
    for dilations, status in [((1, 2, 4), "fails"), ((1, 3, 9), "holds")]:
        net, _ = dr.conv_stack(64, np.ones((3, 1, 1, 3)), dilations, padding=padding)
        assert dr.check_nsp(net).status == status


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
def test_any_real_type_gives_the_float_answer(dtype):
    weights = np.full((2, 1, 1, 3), 200).astype(dtype)
    before = weights.copy()
    net, h = dr.conv_stack(999, iter(weights), np.uint8([200, 1]))
    assert net.edges[1].taps == (200, 0, -200)
    assert net.impulse_responses(h).max() == float(weights.max()) ** 2
    assert np.array_equal(weights, before)


W = np.ones((1, 1, 2))


@pytest.mark.parametrize(
    ("weights", "options", "says"),
    [
        ([W, np.ones(1)], {}, "bias"),
        ([W], {"padding": "valid"}, "padding"),
        ([np.ones((2, 1, 2))], {}, "2 output channels"),
        ([np.ones((3, 1, 1))] * 2, {}, "Keras"),
        ([np.ones((3, 1, 4)), np.ones((3, 4, 1))], {}, "Keras"),
        ([W], {"output": 1}, "counting starts at 0"),
        ([W], {"output": -1}, "negative"),
        ([W, np.ones((1, 2, 2))], {}, "order in which"),
        ([np.ones((2, 1, 2)), W], {}, "order in which"),
        (W, {}, r"give \[w\]"),
        ([], {}, "empty"),
        ([W, W], {"dilations": [1]}, "1 values for 2 layers"),
        ([W, W], {"dilations": {1, 2}}, "needs an order"),
        ([W], {"dilations": 1.5}, "fractional"),
        ({"weight": W}, {}, "needs an order"),
        ([W * 1j], {}, "complex"),
        ([W * np.nan], {}, "NaN"),
        ([np.ones((400, 400, 1))], {}, "Too large"),
    ],
)
def test_refusals(weights, options, says):
    with pytest.raises((TypeError, ValueError), match=says):
        dr.conv_stack(8, weights, **options)

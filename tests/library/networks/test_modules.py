"""`from_torch` on stand-ins for PyTorch's modules, against their definition."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import deeprecover_nb as dr


class Parameter:
    """Like a tensor that carries a gradient, it refuses to become an array."""

    def __init__(self, values, attached=True):
        self.values, self.shape, self.attached = values, values.shape, attached

    def detach(self):
        return Parameter(self.values, False)

    def numpy(self):
        if self.attached:
            raise RuntimeError("detach first")
        return self.values

    def __array__(self, *_, **__):
        return self.numpy()


class Conv:
    transposed = False

    def __init__(self, shape, stride=1, dilation=1, groups=1, padding=0, mode="zeros", bias=None):
        rng, axes = np.random.default_rng(shape), len(shape) - 2
        self.weight, self.groups = Parameter(rng.normal(size=shape)), groups
        self.stride, self.dilation, self.padding = (
            (value,) * axes if isinstance(value, int) else value
            for value in (stride, dilation, padding)
        )
        self.padding_mode, self.bias = mode, bias

    def __call__(self, x):
        w = self.weight.values
        reach = np.multiply(self.dilation, np.subtract(w.shape[2:], 1))
        left = {"same": reach // 2, "valid": 0 * reach}.get(self.padding, self.padding)
        right = reach - left if self.padding == "same" else left
        mode = {"zeros": "constant", "circular": "wrap", "reflect": "reflect"}[self.padding_mode]
        x = np.pad(x, [(0, 0), *zip(left, right, strict=True)], mode)
        blocks, y = np.repeat(np.split(x, self.groups), len(w) // self.groups, axis=0), 0
        for m in itertools.product(*map(range, w.shape[2:])):
            first = np.multiply(m, self.dilation)
            window = map(slice, first, first + x.shape[1:] - reach, self.stride)
            y = y + np.einsum("oi,oi...->o...", w[..., *m], blocks[:, :, *window])
        return y


def both_outputs(n, layers):
    """The modules' output, and the network's after subsampling."""
    net, h = dr.from_torch(n, iter(layers), output="all")
    y = x = np.random.default_rng(0).normal(size=(len(net.leaves), *np.atleast_1d(n)))
    for layer in layers:
        y = layer(y)
    ours = net.apply(h, np.kron(x, np.eye(1, len(y))))
    ours = np.moveaxis(ours.reshape(*x.shape[1:], len(y)), -1, 0)
    assert net.stack.output_shape(x.shape[1:]) == y.shape[1:]
    strides = np.prod([layer.stride for layer in layers], axis=0)
    return y, ours[:, *(slice(None, None, s) for s in strides)]


def signal_layers(mode):
    return [
        Conv((4, 1, 3), stride=2, groups=2, padding=1, mode=mode),
        Conv((4, 2, 4), dilation=3, groups=2, padding="same", mode=mode),
        Conv((2, 4, 3), stride=3, dilation=2, padding=2, mode=mode),
    ]


def image_layers(mode):
    return [
        Conv((2, 3, 3, 1), stride=(2, 1), padding=(1, 0), mode=mode),
        Conv((2, 2, 2, 3), dilation=(1, 2), padding="same", mode=mode),
        Conv((3, 2, 3, 3), stride=(1, 3), padding=1, mode=mode),
    ]


@pytest.mark.parametrize(("n", "make"), [(96, signal_layers), ((24, 30), image_layers)])
@pytest.mark.parametrize("mode", ["circular", "zeros", "reflect"])
def test_it_computes_what_the_modules_do(n, make, mode):
    theirs, ours = both_outputs(n, make(mode))
    interior = (slice(None), *[slice(4, -4)] * (theirs.ndim - 1))
    assert np.allclose(theirs[interior], ours[interior])
    assert np.allclose(theirs, ours) == (mode == "circular")


@pytest.mark.parametrize("padding", [0, "valid"])
def test_without_padding_the_output_is_the_first_part(padding):
    theirs, ours = both_outputs(32, [Conv((1, 1, 3), 2, padding=padding), Conv((1, 1, 4))])
    assert np.allclose(theirs, ours[:, : theirs.shape[1]])


@pytest.mark.parametrize(("stride", "status"), [(2, "fails"), (3, "holds")])
def test_a_stride_acts_as_a_dilation(stride, status):
    layers = [Conv((1, 1, 3), stride, padding=1, mode="circular") for _ in range(2)]
    net, _ = dr.from_torch(36, layers)
    assert dr.check_nsp(net).status == status
    columns = []  # the lifting of the strided modules themselves
    for first, second in itertools.product(np.eye(3), repeat=2):
        layers[0].weight.values[:], layers[1].weight.values[:] = first, second
        columns.append(np.ravel([layers[1](layers[0](x[None])) for x in np.eye(36)]))
    assert (np.linalg.matrix_rank(columns) == 9) == (status == "holds")


def test_the_report_says_what_it_covers():
    net, h = dr.from_torch(36, [Conv((1, 1, 3), 2, bias=[1]), Conv((1, 1, 3))])
    text = " ".join(str(dr.report(net, h=h)).split())
    for words in ["far from the borders", "subsampling by 2", "biases", "layers[0].weight[0, 0, "]:
        assert words in text
    assert "times the strides before it, from (1, 2) to (1, 3)" in text
    plain, _ = dr.from_torch(8, [Conv((1, 1, 3), padding=1, mode="circular")])
    assert "borders" not in str(dr.report(plain))


def test_a_stack_of_images_takes_its_own_channels_as_pairs():
    layers = [Conv((2, 1, 3, 3), padding=1, mode="circular")]
    net, h = dr.from_torch((5, 6), layers, output="all")
    u = np.random.default_rng(0).normal(size=(3, 1, 5, 6))
    assert dr.certify(net, h, inputs=u, outputs=[*map(layers[0], u)]).residual < 1e-12


def test_a_single_layer_needs_no_list():
    layer = Conv((1, 1, 3))
    assert dr.from_torch(8, layer)[0].edges == dr.from_torch(8, [layer])[0].edges


def test_stand_ins_do_not_import_pytorch():
    code = (
        "import sys, deeprecover_nb as dr; from tests.library.networks.test_modules import ONE; "
        "dr.from_torch(8, [ONE]); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3], check=True)


def test_arrays_give_the_same_network():
    layers = [Conv((1, 1, 3, 2), dilation=d, padding="same") for d in [(1, 2), (3, 3)]]
    arrays = [layer.weight.values for layer in layers]
    assert (
        dr.conv_stack((8, 9), arrays, [(1, 2), 3])[0].edges
        == dr.from_torch((8, 9), layers)[0].edges
    )


ReLU, ConvTranspose1d = type("ReLU", (), {}), type("ConvTranspose1d", (Conv,), {"transposed": True})
ONE = Conv((1, 1, 3))


@pytest.mark.parametrize(
    ("n", "layers", "says"),
    [
        (8, [ONE, ReLU(), ONE], r"layers\[1\] \(ReLU\)"),
        (8, [ConvTranspose1d((1, 1, 3))], r"\(ConvTranspose1d\) is a transposed"),
        (8, [type("Linear", (), {"weight": np.eye(2), "bias": None})()], "Linear"),
        (8, [type("Conv3d", (Conv,), {})((1, 1, 3, 3, 3))], "Conv3d"),
        (8, [Conv((1, 1, 3, 3))], r"n=\(H, W\)"),
        ((8, 8), [ONE], "one length n"),
        (10, [Conv((1, 1, 3), 2)] * 2, "multiply to 4, .* such as 12"),
        ((8, 9), [Conv((1, 1, 3, 3), 2)], "such as 8×10"),
        (8, [Conv((2, 1, 3)), ONE], r"layers\[0\].weight gives 2 channels"),
        (8, [Conv((2, 1, 3))], "2 output channels"),
        (8, [], "empty"),
    ],
)
def test_refusals(n, layers, says):
    with pytest.raises((TypeError, ValueError), match=says):
        dr.from_torch(n, layers)

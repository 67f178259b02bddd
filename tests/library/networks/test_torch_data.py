"""A module's own outputs go straight to `recover` and `certify`."""

import numpy as np
import pytest

import deeprecover_nb as dr
from tests.library.maths.oracle import sweep

from .test_torch import _seeded, nn, pytestmark, torch  # noqa: F401

Conv = nn.Conv1d
MODULES = {
    "zero padding": lambda: [Conv(1, 1, 3, dilation=d, padding=d, bias=False) for d in (1, 3, 9)],
    "no padding, strides": lambda: [Conv(1, 1, 3, stride=3), Conv(1, 1, 3, stride=2)],
    "longer outputs": lambda: [Conv(1, 1, 2, padding=4), Conv(1, 1, 3, dilation=2, padding=5)],
    "circular, stride": lambda: [Conv(1, 1, 3, 3, 1, padding_mode="circular") for _ in range(2)],
    "channels": lambda: [Conv(2, 1, 3, padding=1, padding_mode="reflect"), Conv(1, 3, 2, 2, 0, 3)],
    "images": lambda: [nn.Conv2d(1, 1, 3, padding=1), nn.Conv2d(1, 2, 2, (1, 2), dilation=3)],
}


@pytest.mark.parametrize("name", MODULES)
@pytest.mark.parametrize("more", sweep([7, 0]))
def test_exact_outputs_give_the_modules_weights(name, more):
    module = nn.Sequential(*MODULES[name]())
    n = (18, 18) if name == "images" else (72,)
    net, h = dr.from_torch(n if name == "images" else n[0], module, output="all")
    u = torch.randn(30, len(net.leaves), *np.add(n, more))
    fit = dr.recover(net, inputs=u, outputs=module(u))
    assert net.distance(fit.h, h) < 1e-5
    assert fit.verdicts == ("determined",) * net.depth
    assert dr.certify(net, h, inputs=u, outputs=module(u)).fits
    assert str(fit).index("layers[0].weight") < str(fit).index("layers[1].weight")


def test_outputs_of_another_length_than_the_modules_are_refused():
    module = nn.Sequential(*MODULES["no padding, strides"]())
    u = torch.randn(4, 1, 72)
    with pytest.raises(ValueError, match="The module gives that for inputs of 72"):
        dr.recover(dr.from_torch(72, module)[0], inputs=u, outputs=module(u)[..., 1:])


def test_outputs_that_all_touch_a_border_are_refused():
    module = nn.Sequential(Conv(1, 1, 3, padding=1), Conv(1, 1, 3, padding=36, dilation=36))
    u = torch.randn(4, 1, 33)
    with pytest.raises(ValueError, match="Give longer ones"):
        dr.recover(dr.from_torch(33, module)[0], inputs=u, outputs=module(u))


@pytest.mark.parametrize(("hidden", "verdict"), [(1, "determined"), (2, "not determined")])
def test_linear_layers_with_biases(hidden, verdict):
    module, u = nn.Sequential(nn.Linear(6, hidden), nn.Linear(hidden, 5)), torch.randn(5, 10, 6) + 1
    net, h = dr.from_torch(6, module)
    fit = dr.certify(net, h, inputs=u, outputs=module(u))
    assert (fit.fits, fit.verdicts) == (True, (verdict,) * 2)
    assert ("layers[0].weight (only the row space" in fit.reason) == (hidden > 1)


def test_one_chosen_channel_is_taken_from_all_that_the_module_gives():
    module, u = nn.Sequential(Conv(1, 1, 3), Conv(1, 3, 3, dilation=3)), torch.randn(9, 1, 64)
    net, h = dr.from_torch(64, module, output=1)
    assert net.distance(dr.recover(net, inputs=u, outputs=module(u)).h, h) < 1e-5

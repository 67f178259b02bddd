"""`from_torch` against PyTorch itself, which is optional everywhere but in CI."""

import copy
import importlib
import os
import pickle
import tracemalloc

import numpy as np
import pytest

import deeprecover_nb as dr
from tests.library.maths.oracle import sweep

from .test_modules import ONE

if os.environ.get("CI", "").lower() in {"true", "1"}:
    import torch
else:
    torch = pytest.importorskip("torch")

nn, F = torch.nn, torch.nn.functional
prune = importlib.import_module("torch.nn.utils.prune")
parametrizations = nn.utils.parametrizations
pytestmark = pytest.mark.filterwarnings("ignore:.*(is deprecated|padding='same')")


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


class Own(nn.Module):
    """A user's module, whose forward pass is `function(self, x)`."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, x):
        return self.function(self, x)


def conv(dilation=1, **options):
    return nn.Conv1d(1, 1, 3, dilation=dilation, **{"padding": dilation} | options)


def two(function):
    return Own(function, a=conv(), b=conv(3))


def trained(norm):
    for tensor in (norm.weight, norm.bias, norm.running_mean):
        nn.init.normal_(tensor)
    nn.init.uniform_(norm.running_var, 0.5, 2)
    return norm.eval()


def outputs(module, n, dtype=torch.float32, read=None):
    """The module's output less that at zero input, and the network's, from the same samples."""
    net, h = read or dr.from_torch(n, module, output="all")
    x = torch.randn(1, len(net.leaves), *np.atleast_1d(n)).to(dtype)
    y, zero = module(torch.cat([x, 0 * x])).detach().double().numpy()
    assert net.stack.output_shape(x.shape[2:]) == y.shape[1:]
    ours = net.apply(h, np.kron(x[0].double().numpy(), np.eye(1, len(y))))
    ours = np.moveaxis(ours.reshape(*x.shape[2:], len(y)), -1, 0)
    for axis, stride in enumerate(net.stack.stride, 1):
        ours = ours.take(stride * np.arange(y.shape[axis]), axis, mode="wrap")
    return y - zero, ours


def assert_same_interior(theirs, ours, tolerance=1e-5):
    middle = (slice(None), *(slice(k // 3, -k // 3) for k in theirs.shape[1:]))
    assert np.abs(theirs - ours)[middle].max() < tolerance * np.abs(theirs[middle]).max()


ACCEPTED = {
    "bare": conv,
    "nested": lambda: nn.Sequential(nn.Sequential(conv(), nn.Identity()), nn.Sequential(conv(3))),
    "pads": lambda: nn.Sequential(
        nn.ConstantPad1d((3, 1), 2.0),
        conv(padding=0),
        nn.ZeroPad1d((0, 4)),
        conv(2, stride=2),
        nn.ReflectionPad1d((2, 1)),
        conv(padding="valid"),
        nn.ReplicationPad1d((3, 0)),
    ),
    "dropout": lambda: nn.Sequential(conv(), nn.Dropout(), nn.Dropout1d(), conv(3)).eval(),
    "no dropout": lambda: nn.Sequential(conv(), nn.Dropout(0.0)),
    "batch norm": lambda: nn.Sequential(
        trained(nn.BatchNorm1d(4)),
        nn.Conv1d(4, 6, 3, groups=2),
        trained(nn.BatchNorm1d(6)),
        nn.Conv1d(6, 2, 4, padding="same"),
        trained(nn.BatchNorm1d(2)),
    ),
    "causal by padding": lambda: two(lambda m, x: m.b(F.pad(m.a(F.pad(x, (2, 0))), (6, 0)))),
    "causal by cropping": lambda: Own(
        lambda m, x: m.b(m.a(x)[..., :-2].contiguous())[..., : x.shape[-1]],
        a=conv(padding=2),
        b=conv(20, padding=40),
    ),
    "cropped between strides": lambda: Own(
        lambda m, x: m.b(m.a(x[..., 1:])[..., 3:])[..., 2:-1], a=conv(stride=2), b=conv(stride=3)
    ),
    "declared backwards": lambda: Own(
        lambda m, x: m.b(m.a(x)), b=nn.Conv1d(3, 1, 2), a=nn.Conv1d(2, 3, 3), unused=conv()
    ),
    "functional": lambda: Own(
        lambda m, x: F.conv1d(x, m.taps.flip(-1), dilation=2), taps=conv().weight
    ),
    "delayed": lambda: two(lambda m, x: m.b(F.pad(m.a(x), (60, -60)))),
    "standardised": lambda: two(lambda m, x: -m.b(m.a((x.float() - 3) / 7))),
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_the_network_computes_what_the_module_does(name):
    module = ACCEPTED[name]()
    net, h = pickle.loads(data := pickle.dumps(dr.from_torch(240, module, output="all")))
    assert b"torch" not in data
    assert_same_interior(*outputs(module, 240, read=(net, h)))
    for length in range(101, 108):
        shape = module(torch.zeros(1, len(net.leaves), length)).shape[2:]
        assert net.stack.output_shape((length,)) == shape


@pytest.mark.parametrize("seed", sweep(range(30), 6))
def test_random_stacks_and_the_claim_to_be_circular(seed):
    rng, layers, channels = np.random.default_rng(seed), [], 2
    axes = 1 + seed % 2
    for _ in range(2):
        taps, dilation, stride = (tuple(rng.integers(1, k, axes).tolist()) for k in (4, 3, 3))
        padding = tuple((np.multiply(dilation, np.subtract(taps, 1)) // 2).tolist())
        mode = rng.choice(["circular"] * 4 + ["zeros", "reflect", "replicate"])
        kind, width = [nn.Conv1d, nn.Conv2d][axes - 1], 2 * int(rng.integers(1, 3))
        groups = int(rng.integers(1, 3))
        layers.append(kind(channels, width, taps, stride, padding, dilation, groups, True, mode))
        channels = width
    module, n = nn.Sequential(*layers).double(), [48, (48, 60)][axes - 1]
    net, h = dr.from_torch(n, module, output="all")
    theirs, ours = outputs(module, n, torch.float64, (net, h))
    assert_same_interior(theirs, ours, 1e-12)
    whole = np.array_equal(np.multiply(theirs.shape[1:], net.stack.stride), np.atleast_1d(n))
    assert ("not circular" not in net.stack.scope) == (whole and np.allclose(theirs, ours))


def test_one_circular_pad_can_serve_two_layers():
    module = nn.Sequential(nn.CircularPad1d((5, 3)), conv(padding=0), conv(3, padding=0))
    assert np.allclose(*outputs(module, 16), atol=1e-6)
    assert "borders" not in dr.from_torch(16, module)[0].stack.scope


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_the_weights_are_read_exactly_in_any_precision(dtype):
    layers = [conv().to(dtype), conv(3).to(dtype)]
    _, h = dr.from_torch(32, layers)
    assert [w.tolist() for w in h[::-1]] == [layer.weight.ravel().tolist() for layer in layers]


def test_n_may_be_tiny_or_huge_and_the_reach_long():
    layers = nn.ModuleList([conv(4**k, padding_mode="circular") for k in range(7)])
    for n in (4, 2**40):
        net, _ = dr.from_torch(n, layers)
        assert [edge.taps for edge in net.edges] == [(4**k, 0, -(4**k)) for k in range(6, -1, -1)]


def test_an_image_may_have_a_long_reach_on_one_axis():
    layer = nn.Conv2d(1, 1, (1, 2), dilation=(1, 5000))
    assert dr.from_torch((2, 8192), layer)[0].edges[0].taps == ((0, 0), (0, -5000))


def test_a_signal_may_come_without_a_channel_axis():
    layer = conv()
    module = Own(lambda m, x: m.a(x.unsqueeze(1)).squeeze(1), a=layer)
    assert dr.from_torch(16, module)[0].edges == dr.from_torch(16, layer)[0].edges


def test_modules_and_stand_ins_can_share_a_list():
    net, _ = dr.from_torch(16, [ONE, conv(3)])
    assert [*net.layer_names().values()] == ["layers[0].weight", "layers[1].weight"]
    with pytest.raises(ValueError, match=r"relu in layers\[1\]"):
        dr.from_torch(16, [ONE, Rectified(1, 1, 3)])
    with pytest.raises(ValueError, match="all Conv1d"):
        dr.from_torch(16, [ONE, nn.Linear(16, 2)])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bare", ["weight"]),
        ("nested", ["layers[0][0].weight", "layers[1][0].weight"]),
        ("declared backwards", ["a.weight", "b.weight"]),
        ("functional", ["taps"]),
    ],
)
def test_layers_have_the_users_names(name, expected):
    assert [*dr.from_torch(32, ACCEPTED[name]())[0].layer_names().values()] == expected


WRAPPERS = {
    "weight_norm": nn.utils.weight_norm,
    "spectral_norm": nn.utils.spectral_norm,
    "prune": lambda layer: prune.random_unstructured(layer, "weight", 0.3),
    "parametrized weight_norm": parametrizations.weight_norm,
    "parametrized spectral_norm": parametrizations.spectral_norm,
}


@pytest.mark.parametrize("change", sweep(["step", "load"]))
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_it_reads_the_weights_of_the_next_forward_pass_and_changes_nothing(wrapper, change):
    def make():
        return nn.Sequential(*map(WRAPPERS[wrapper], [nn.Conv1d(2, 3, 3), nn.Conv1d(3, 2, 3)]))

    module = make()
    if change == "load":
        module.load_state_dict(make().state_dict())
    else:
        module(torch.randn(4, 2, 16)).square().sum().backward()
        torch.optim.SGD(module.parameters(), 0.05).step()
    state, random = copy.deepcopy(module.state_dict()), torch.get_rng_state()
    net, h = dr.from_torch(32, module, output="all")
    assert all(torch.equal(value, state[key]) for key, value in module.state_dict().items())
    assert torch.equal(random, torch.get_rng_state())
    assert module.training
    assert [*net.layer_names().values()] == ["layers[0].weight", "layers[1].weight"]
    assert_same_interior(*outputs(module, 32, read=(net, h)))


SEEN = []


def test_hooks_that_only_watch_are_accepted_and_record_nothing():
    module, seen = nn.Sequential(conv(), conv(3)), []
    module[0].register_forward_hook(lambda m, x, y: seen.append(y + torch.rand(1)))
    module[1].register_forward_pre_hook(lambda m, x: SEEN.append(x))
    module(torch.ones(1, 1, 8))
    before, random = len(SEEN), torch.get_rng_state()
    dr.from_torch(32, module)
    assert (len(seen), len(SEEN), len(module[0]._forward_hooks)) == (1, before, 1)
    assert torch.equal(random, torch.get_rng_state())


class Rectified(nn.Conv1d):
    def forward(self, x):
        return super().forward(x).relu()


class Skipping(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


def hooked():
    layer = conv()
    layer.register_forward_hook(lambda m, x, y: y.tanh())
    return [layer, conv()]


def patched():
    layer = conv()
    original = layer.forward
    layer.forward = lambda x: original(x).abs()
    return layer


def hidden_relu():
    """On all but enormous inputs, the bias keeps this ReLU open."""
    layer = conv()
    nn.init.constant_(layer.weight, 1e-20)
    nn.init.constant_(layer.bias, 1)
    return [layer, nn.ReLU(inplace=True), conv()]


def tied():
    first, second = conv(), conv(3)
    second.weight = first.weight
    return [first, second]


REFUSED = [
    (lambda: [conv(), nn.ReLU(), conv()], r"relu in layers\[1\] \(ReLU\)"),
    (lambda: [Rectified(1, 1, 3), conv()], r"relu in layers\[0\] \(Rectified\)"),
    (lambda: Skipping(conv(), conv(3)), r"its output it runs add in layers \(Skipping\)"),
    (hooked, r"tanh in layers\[0\] \(Conv1d, which has a hook\)"),
    (patched, "runs abs"),
    (hidden_relu, "runs relu"),
    (lambda: two(lambda m, x: m.b(m.a(x).clamp(-32768, 32767))), "a.weight and b.weight.*clamp"),
    (lambda: two(lambda m, x: m.b(F.hardshrink(m.a(x), 2e-4))), "hardshrink"),
    (lambda: two(lambda m, x: m.a(x) + m.b(x)), "branches"),
    (lambda: two(lambda m, x: m.a(x) + 1e-4 * x), "add"),
    (lambda: two(lambda m, x: m.a(x) + torch.randn_like(x)), "randn_like"),
    (lambda: two(lambda m, x: m.a(x) + torch.arange(x.shape[-1])), "add"),
    (lambda: two(lambda m, x: m.a(x).flip(-1)), "flip"),
    (lambda: two(lambda m, x: m.a(x)[..., :200]), "by a fixed amount"),
    (lambda: two(lambda m, x: m.a(x) / x.shape[-1]), "div"),
    (lambda: two(lambda m, x: m.a(x).sum()), "sum"),
    (lambda: two(lambda m, x: m.a(x) if x.max() < 5 else m.b(x)), "from one input to the next"),
    (lambda: two(lambda m, x: (m.a(x), x)), "returns a tuple"),
    (lambda: two(lambda m, x: x), "runs no Conv1d"),
    (lambda: [conv(), nn.AvgPool1d(2)], "avg_pool1d"),
    (lambda: [conv(), nn.Upsample(scale_factor=2)], "interpolate"),
    (lambda: [conv(), nn.InstanceNorm1d(1)], "instance_norm"),
    (lambda: [conv(), nn.Dropout()], r"layers\[1\] \(Dropout\).*\.eval\(\)"),
    (lambda: [conv(), nn.BatchNorm1d(1)], r"\(BatchNorm1d\).*\.eval\(\)"),
    (lambda: [conv(), nn.BatchNorm1d(1, track_running_stats=False).eval()], "each batch's own"),
    (lambda: [conv()] * 2, r"layers\[0\].weight is used twice"),
    (lambda: [parametrizations.weight_norm(conv())] * 2, "used twice"),
    (tied, "used twice"),
    (lambda: nn.ConvTranspose1d(1, 1, 3), "transposed"),
    (lambda: nn.Conv2d(1, 1, 3), r"n=\(H, W\)"),
    (lambda: nn.Conv3d(1, 1, 3), "Conv3d"),
    (lambda: [conv(), nn.Flatten(), nn.Linear(256, 2)], "all Conv1d"),
    (lambda: [nn.Conv1d(1, 2, 3), conv()], r"In layers\[1\] \(Conv1d\).*channels"),
    (lambda: nn.LazyConv1d(1, 3), "Run the module once"),
    (lambda: conv(dtype=torch.complex64), "complex"),
    (lambda: conv(device="meta"), "cannot be copied"),
    (lambda: torch.jit.script(conv()), "TorchScript"),
    (nn.Sequential, "no Conv1d"),
    (lambda: nn.Linear(5, 2), r"shape \(1, 256\)"),
    (lambda: [nn.Linear(256, 2), nn.Tanh(), nn.Linear(2, 2)], "tanh"),
]


@pytest.mark.parametrize(("make", "says"), REFUSED, ids=[says for _, says in REFUSED])
def test_refusals_name_the_cause(make, says):
    with pytest.raises(ValueError, match=says):
        dr.from_torch(256, make())


def matrix(module, n):
    x = torch.cat([torch.eye(n), torch.zeros(1, n)])
    y = module(x).detach().double().numpy()
    return (y[:-1] - y[-1]).T


def test_linear_layers_give_the_modules_matrix():
    module = nn.Sequential(nn.Flatten(), nn.Linear(5, 3), trained(nn.BatchNorm1d(3)))
    module.append(parametrizations.weight_norm(nn.Linear(3, 4)))
    net, h = dr.from_torch(5, module)
    assert np.allclose(net.product(h), matrix(module, 5), atol=1e-6)
    assert [*net.kernel_names().items()] == [(1, "layers[1].weight"), (0, "layers[3].weight")]
    assert dr.twins(net, h).count == np.inf
    with pytest.raises(ValueError, match="Leave it out"):
        dr.from_torch(5, module, output=0)


@pytest.mark.parametrize("permanent", [False, True])
def test_pruned_weights_are_no_parameters(permanent):
    module = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4))
    butterfly = [np.kron(np.eye(2), np.ones((2, 2))), np.kron(np.ones((2, 2)), np.eye(2))]
    for layer, mask in zip(module, butterfly, strict=True):
        prune.custom_from_mask(layer, "weight", torch.tensor(mask).float())
        if permanent:
            prune.remove(layer, "weight")
    net, h = dr.from_torch(4, module)
    assert net.sizes == (8, 8)
    assert np.allclose(net.product(h), matrix(module, 4), atol=1e-6)
    assert dr.check_nsp(net, per_path=True).status == "holds"


@pytest.mark.parametrize("width", [200, 3000])
def test_wide_linear_layers_are_refused_before_allocating(width):
    layer = nn.Linear(width, width)
    tracemalloc.start()
    with pytest.raises(ValueError, match="Too large"):
        dr.from_torch(width, layer)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7


def test_weights_that_reach_no_output_are_not_unique():
    module = nn.Sequential(nn.Conv2d(1, 1, 3, padding=1), nn.Conv2d(1, 1, 3, 1, 36, 36))
    module(torch.randn(1, 1, 33, 33)).square().sum().backward()
    assert (module[1].weight.grad == 0).sum() == 8
    net, h = dr.from_torch((33, 33), module)
    assert dr.twins(net, h).status == dr.report(net, h=h).twins.status == "undecided"
    assert "larger n" in dr.twins(net, h).reason
    assert dr.twins(*dr.from_torch((75, 75), module)).status == "unique"


@pytest.mark.parametrize(
    ("name", "lengths"),
    [
        ("nested", [8, 10]),
        ("causal by cropping", [42, 44]),
        *(
            pytest.param(name, range(6, 50, 2), marks=pytest.mark.slow)
            for name in ("nested", "causal by cropping", "pads")
        ),
    ],
)
def test_there_is_an_interior_just_if_some_output_is_the_networks(name, lengths):
    module, seen = ACCEPTED[name](), set()
    for n in lengths:
        net, h = dr.from_torch(n, module)
        theirs, ours = outputs(module, n, read=(net, h))
        assert net.stack.interior == np.isclose(theirs, ours, 0, 1e-6).any()
        seen.add(net.stack.interior)
    assert seen == {False, True}

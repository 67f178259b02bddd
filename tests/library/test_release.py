"""The names that release 85c4d54 documented still work, and saved networks still open."""

import inspect
import json
import math
import pkgutil

import numpy as np
import pytest

import deeprecover_nb as dr
from deeprecover_nb.widgets import Playground
from tests.release import HERE

SIGNATURES = json.loads((HERE / "signatures.json").read_bytes())
# Arguments that are gone. CHANGELOG.md has their upgrade step.
WITHDRAWN = {"deeprecover_nb:conv_stack": ("stride", "bias", "padding_mode")}


def parameters(signature):
    return inspect.signature(eval(f"lambda {signature[1:-1]}: 0", {"inf": math.inf})).parameters


def test_released_names_exist():
    for name in SIGNATURES:
        owner, _, last = name.rpartition(":" if "." not in name.partition(":")[2] else ".")
        holder = pkgutil.resolve_name(owner)
        assert hasattr(holder, last) or last in holder.__dataclass_fields__, name


@pytest.mark.parametrize("name", [name for name in SIGNATURES if SIGNATURES[name]])
def test_every_released_call_still_binds(name):
    old = {
        k: v for k, v in parameters(SIGNATURES[name]).items() if k not in WITHDRAWN.get(name, ())
    }
    new = dict(inspect.signature(pkgutil.resolve_name(name)).parameters)
    new.pop("self", None)
    for place, (key, before) in enumerate(old.items()):
        if before.kind != before.KEYWORD_ONLY:
            assert (list(new)[place], new[key].kind) == (key, before.kind)
        if before.default is not before.empty:
            assert new[key].default == before.default
    assert all(new[key].default is not new[key].empty for key in new.keys() - old.keys())


def test_released_network_files_open_whole():
    saved = {path.stem: dr.load_network(path) for path in HERE.glob("networks/*.json")}
    tree, db2 = dr.wavelet_tree(16, 2, "db2")
    assert saved["db2"].net.edges == tree.edges
    assert saved["db2"].family == dr.sparse_supports(tree, 4)
    np.testing.assert_allclose(np.concatenate(saved["db2"].h), np.concatenate(db2))

    stack = saved["stack"]
    assert (stack.net.n, stack.net.leaves, stack.family) == (16, ("in0", "in1"), None)
    assert stack.net.impulse_responses(stack.h).sum(axis=1).tolist() == [3 * 1.25, 7 * 1.25]

    butterfly = saved["butterfly"]
    assert np.array_equal(butterfly.net.layers, dr.examples.butterfly(4).layers)
    assert butterfly.family == ((tuple(range(8)),) * 2, ((0, 1), (2,)))
    assert np.array_equal(butterfly.h, [np.arange(8) / 3, -np.arange(8)])

    playground = Playground(path=HERE / "networks/playground.json")
    assert list(map(playground.network.taps, playground.family)) == [((0, 2), (0,)), ((1,), (2,))]

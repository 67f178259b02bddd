"""Kernels and layers carry the user's names, in the user's order."""

import numpy as np

import deeprecover_nb as dr


def test_a_chain_and_a_general_network_number_their_layers():
    chain = dr.conv_chain(8, [[0, 1], [0, 2]])
    for net in (chain, chain.as_structured()):
        assert net.kernel_names() == net.layer_names() == {0: "layer 0", 1: "layer 1"}
    backwards = dr.ConvNetwork(8, chain.edges[::-1])
    assert backwards.kernel_names() == {0: "layer 1", 1: "layer 0"}


def test_another_graph_names_its_edges():
    net = dr.ConvNetwork(8, [("a", "r", [0]), ("b", "r", [0]), ("b", "r", [1])])
    assert [*net.kernel_names().values()] == ["a → r", "b → r (edge 1)", "b → r (edge 2)"]


def test_a_stack_names_what_the_user_would_index():
    weights = [np.array([[[1, 2]]]), np.arange(4).reshape(2, 1, 2), np.arange(8).reshape(2, 2, 2)]
    net, h = dr.conv_stack(16, weights, output=1)
    names = net.kernel_names()
    assert [*names.values()] == [
        "weights[0]",
        "weights[1][0, 0]",
        "weights[1][1, 0]",
        "weights[2][1, 0]",
        "weights[2][1, 1]",
    ]
    for number, name in names.items():
        assert np.array_equal(net.kernels(h)[number], eval(name).ravel())
    assert [*net.layer_names().items()] == [(2 - j, f"weights[{j}]") for j in range(3)]
    assert (net.stack.stride, net.stack.output_shape((50,))) == ((1,), (50,))

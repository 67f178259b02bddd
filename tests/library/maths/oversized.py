"""Requests past the limits, each with a phrase of the advice that it must get.

Run as a module, this tries them all under a 2 GB cap and prints the seconds that each took. With
--fit it then recovers a network at the limit.
"""

import itertools
import sys
import time

import numpy as np

import deeprecover_nb as dr

LONG = dr.conv_chain(2**40, [[0, 2**k] for k in range(40)])
ONES = np.ones((40, 2))
WIDE = dr.conv_chain(64, [range(64)] * 6)
DIGITS = dr.conv_chain(2**40, [range(0, 512 ** (k + 1), 512**k) for k in range(3)])
SENSING = dr.examples.compressed_sensing(np.ones((1, 19_999)))

REQUESTS = {
    "tensor": (lambda: dr.segre(ONES), "class_distance"),
    "axes": (lambda: dr.segre(np.ones((300, 1))), "class_distance"),
    "view": (lambda: dr.rank_one_fit(np.broadcast_to(1.0, (10**5,) * 3)), "smaller"),
    "nested lists": (lambda: dr.rank_one_fit([[[0.0] * 1000] * 1000] * 1000), "smaller"),
    "many layers": (lambda: dr.balance(np.broadcast_to(1.0, (10**4, 10**5))), "smaller"),
    "many matrices": (
        lambda: dr.StructuredNetwork([np.broadcast_to(1.0, (300,) * 3)] * 100),
        "ConvNetwork",
    ),
    "ReLU": (lambda: dr.examples.relu_pattern(np.ones((50, 70, 70)), np.ones(70)), "ConvNetwork"),
    "kernel": (lambda: dr.examples.with_kernel(np.ones((10**5, 2, 2))), "basis"),
    "pairs": (lambda: dr.check_nsp(SENSING, dr.sparse_supports(SENSING, 19_998)), "ConvNetwork"),
    "lifting": (lambda: dr.haar_tree(256, 8, packet=True).lifting(), "compact_lifting"),
    "compact lifting": (WIDE.compact_lifting, "check_nsp"),
    "general lifting": (dr.StructuredNetwork([np.ones((9, 2, 2))] * 30).lifting, "check_nsp"),
    "general box": (
        lambda: dr.check_nsp(dr.StructuredNetwork([np.ones((9, 2, 2))] * 30)),
        "ConvNetwork",
    ),
    "matrices": (LONG.as_structured, "ConvNetwork"),
    "product": (lambda: LONG.product(ONES), "impulse_responses"),
    "responses": (lambda: LONG.impulse_responses(ONES), "check_nsp"),
    "walks": (lambda: dr.check_nsp(LONG), "fewer layers"),
    "counts": (lambda: dr.lower_rip(LONG), "fewer"),
    "paths": (dr.ConvNetwork(8, [(k + 1, k, [0]) for k in range(50)] * 2).paths, "check_nsp"),
    "packet tree": (lambda: dr.haar_tree(8, 40, packet=True), "packet=False"),
    "wavelet tree": (lambda: dr.haar_tree(8, 10**9), "conv_chain"),
    "taps": (lambda: dr.conv_chain(8, [range(10**12)]), "fewer"),
    "endless family": (lambda: dr.check_nsp(WIDE, itertools.repeat([[0]] * 6)), "sparse_supports"),
    "slots": (
        lambda: dr.check_nsp(DIGITS, ([[i], range(512), range(512)] for i in range(256))),
        "fewer supports",
    ),
    "sparse listing": (lambda: list(dr.sparse_supports(WIDE, 9)), "without being listed"),
    "butterfly": (lambda: dr.examples.butterfly(2**20), "ConvNetwork"),
    "low rank": (lambda: dr.examples.low_rank(10**4, 10**4, 50), "ConvNetwork"),
    "Jacobian": (
        lambda: dr.recover(dr.conv_chain(8192, [range(4096)] * 2), responses=np.ones(8192)),
        "optimiser of your own",
    ),
}

if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
    for name, (request, advice) in REQUESTS.items():
        start, message = time.process_time(), "no error"
        try:
            request()
        except ValueError as error:
            message = str(error)
        assert "Too large" in message, (name, message)
        assert advice in message, (name, message)
        print(f"{name}: {time.process_time() - start:.2f}")
    if "--fit" in sys.argv:  # the limit itself fits
        assert dr.recover(dr.conv_chain(2**25, [[0, 1], [0, 2]]), responses=np.eye(1, 2**25)).fits

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import deeprecover_nb as dr

from .oracle import sweep
from .oversized import REQUESTS


def run(*arguments):
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    root = Path(__file__).parents[3]
    done = subprocess.run(
        [sys.executable, *arguments], cwd=root, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is enforced only on Linux")
@pytest.mark.parametrize("options", sweep([[], ["--fit"]]))
def test_oversized_requests_are_refused_within_two_gigabytes(options):
    assert len(run("-m", "tests.library.maths.oversized", *options).splitlines()) == len(REQUESTS)


def digits(base):
    return dr.conv_chain(base**3, [range(0, base ** (k + 1), base**k) for k in range(3)])


@pytest.mark.slow
def test_recover_follows_six_million_indices():
    assert dr.recover(digits(183), responses=np.ones(183**3)).residual < 1e-6


def test_recover_has_the_one_documented_limit_on_indices():
    with pytest.raises(ValueError, match="the limit is 12,000,000"):
        dr.recover(digits(230), responses=np.ones(230**3))


def test_importing_the_package_loads_nothing_heavy():
    loaded = run("-c", "import sys, deeprecover_nb; print(*sys.modules)").split()
    assert not {"matplotlib", "ipywidgets", "sympy", "scipy", "tqdm", "pywt"} & set(loaded)

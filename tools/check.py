"""Run ruff, mypy and pytest, and fail if any of them does: `python launch.py test [OPTION ...]`."""

import os
import subprocess
import sys

from tools.lessons import ROOT


def main(pytest_options: list[str]) -> int:
    checks = {
        "ruff check": ["ruff", "check"],
        "ruff format": ["ruff", "format", "--check"],
        "mypy": ["mypy"],
        "pytest": ["pytest", "-n", "auto", "--maxprocesses=4", *pytest_options],
    }
    environment = os.environ | {
        "OPENBLAS_NUM_THREADS": "1",  # the workers fill the cores
        "PYTHONDONTWRITEBYTECODE": "",  # or every kernel would compile the package again
    }
    failed = []
    for name, command in checks.items():
        print(f"\n== {name}", flush=True)
        if subprocess.call([sys.executable, "-m", *command], cwd=ROOT, env=environment):
            failed.append(name)
    print(f"\nFailed: {', '.join(failed)}" if failed else "\nAll checks passed.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Run ruff, mypy and pytest, and fail if any of them does: `python launch.py test [OPTION ...]`."""

import os
import subprocess
import sys
import tempfile
from typing import IO

from tools.lessons import ROOT

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # the workers fill the cores
    "PYTHONDONTWRITEBYTECODE": "",  # or every kernel would compile the package again
}


def _start(*command: str, output: IO[str] | None = None) -> "subprocess.Popen[bytes]":
    environment = os.environ | _ENVIRONMENT
    return subprocess.Popen(
        [sys.executable, "-m", *command], cwd=ROOT, env=environment, stdout=output
    )


def main(pytest_options: list[str]) -> int:
    checks = {
        "ruff check": ["ruff", "check"],
        "ruff format": ["ruff", "format", "--check"],
        "pytest": ["pytest", "-n", "auto", "--maxprocesses=4", *pytest_options],
    }
    failed = []
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as types:
        mypy = _start("mypy", output=types)  # it uses one core, so it runs beside the others
        for name, command in checks.items():
            print(f"\n== {name}", flush=True)
            if _start(*command).wait():
                failed.append(name)
        if mypy.wait():
            failed.append("mypy")
        types.seek(0)
        print(f"\n== mypy\n{types.read()}", end="")
    print(f"\nFailed: {', '.join(failed)}" if failed else "\nAll checks passed.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

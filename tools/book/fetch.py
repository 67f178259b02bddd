"""What the book serves that is not ours: MathJax, and Pyodide with NumPy. Each is fetched once."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from tools.lessons import ROOT

MATHJAX_SCRIPT = "tex-mml-chtml-mathjax-tex.js"  # with TeX's own font, which is the smallest
_MATHJAX, _PYODIDE, _NUMPY = "4.1.3", "314.0.8", "2.6.0rc1"
_WEBASSEMBLY = ["--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"]  # Pyodide's
_NOTICE = """\
Pyodide {} is under the Mozilla Public License 2.0. Its source is at https://github.com/pyodide/pyodide.
It holds CPython, under the Python Software Foundation License. NumPy's licences are in its wheel.
"""


def mathjax() -> Path | None:
    def fill(folder: Path) -> None:
        _unpack(f"mathjax@{_MATHJAX}", folder, "LICENSE", "a11y/assistive-mml.js")
        _unpack(f"@mathjax/mathjax-tex-font@{_MATHJAX}", folder, MATHJAX_SCRIPT, "chtml/woff2/*")

    return _once(f"mathjax-{_MATHJAX}", fill)


def pyodide() -> Path | None:
    def fill(folder: Path) -> None:
        parts = ["pyodide.mjs", "pyodide.asm.*", "pyodide-lock.json", "python_stdlib.zip"]
        _unpack(f"pyodide@{_PYODIDE}", folder, *parts)
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        wheel = ["--only-binary=:all:", *_WEBASSEMBLY, f"numpy=={_NUMPY}"]
        subprocess.run([*pip, *wheel], cwd=folder, check=True)
        (folder / "NOTICE").write_text(_NOTICE.format(_PYODIDE))

    return _once(f"pyodide-{_PYODIDE}-numpy-{_NUMPY}", fill)


def _once(name: str, fill: Callable[[Path], None]) -> Path | None:
    """The folder, which is whole if it exists; or None if it cannot be fetched."""
    folder = ROOT / "build" / name
    if not folder.exists() and shutil.which("npm"):
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, name)
            draft.mkdir()
            try:
                fill(draft)
            except subprocess.CalledProcessError:  # npm or pip has printed the reason
                return None
            draft.rename(folder)
    return folder if folder.exists() else None


def _unpack(package: str, folder: Path, *patterns: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        command = [str(shutil.which("npm")), "pack", "--loglevel=error", package]
        subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            for member in archive:
                name = member.name.removeprefix("package/")
                if any(fnmatch(name, p) for p in patterns) and (
                    file := archive.extractfile(member)
                ):
                    target = folder / name.replace(".mjs", ".js")  # which every server knows
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(file.read())

"""Build the course as a static web site. Any warning fails the build."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

from deeprecover_course.classroom.cells import publishable
from tools.book import fetch, live
from tools.lessons import NOTEBOOKS, ROOT, Lesson, find_lessons

_NO_MATHJAX = "MathJax could not be fetched with npm, so the pages will load it from the web."
_NO_PYODIDE = (
    "Pyodide and NumPy could not be fetched with npm and pip, so the playground and the other "
    "widgets are still pictures. To make them move, install Node.js, check the network and build "
    "again."
)


def build(site: Path, stills: bool = False, only: Lesson | None = None) -> int:
    lessons = [path for path in publishable(NOTEBOOKS) if only is None or path == only.saved]
    mathjax, pyodide = fetch.mathjax(), None if stills else fetch.pyodide()
    options = ["--fail-on-warning", "--quiet", "--conf-dir", str(Path(__file__).parent)]
    options += ["--define", f"live={int(bool(pyodide))}"]
    if only:
        options += ["--define", f"include_patterns=README.md,notebooks/{only.saved.name}"]
        options += ["--define", "suppress_warnings=myst.xref_missing,toc"]  # to the other pages
    if mathjax:
        options += ["--define", f"mathjax_path=mathjax/{fetch.MATHJAX_SCRIPT}"]
    else:
        print(_NO_MATHJAX, flush=True)
    if not pyodide and not stills:
        print(_NO_PYODIDE, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        pages, cache = Path(scratch, "html"), Path(scratch, "cache")
        if status := build_main([*options, "-d", str(cache), str(ROOT), str(pages)]):
            return status
        shutil.copy(pages / "README.html", pages / "index.html")
        (pages / ".nojekyll").touch()  # for hosts that would leave out _static
        for lesson in lessons:
            shutil.copy(lesson, pages / "notebooks")
        wheel = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(pages)]
        subprocess.run(wheel, cwd=ROOT, check=True, env=os.environ | {"HATCH_QUIET": "1"})
        static = pages / "_static"
        live.write_views(static)
        if mathjax:
            shutil.copytree(mathjax, static / "mathjax")
        if pyodide:
            print("Drawing the widgets' states. This takes a minute or two.", flush=True)
            os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the processes that draw fill the cores
            live.write_python(pyodide, static)
            live.write_states(lessons, static)
        shutil.copytree(pages, site, dirs_exist_ok=True)
    print(
        f"The book is ready: {(site / 'index.html').as_uri()}\n"
        "Its widgets move only when it is served. To preview it at http://127.0.0.1:8000, run\n"
        f"  python3 -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(site))}"
    )
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="launch.py book", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "build" / "book")
    parser.add_argument("--stills", action="store_true", help="build quickly, with no live widget")
    lessons = {lesson.number: lesson for lesson in find_lessons()}
    only = "preview one lesson: build only it, the first page and the playground"
    parser.add_argument("--only", choices=lessons, metavar="NN", help=only)
    given = parser.parse_args()
    sys.exit(build(given.folder.resolve(), given.stills, lessons.get(given.only)))

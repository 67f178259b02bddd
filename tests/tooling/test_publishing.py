"""A wheel, an sdist, a book and a talk hold the lessons as built, or are not made."""

import os
import runpy
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.course.classroom.course import code, edit, exercise, read, ship, write
from tools.lessons import ROOT

A = "01_a.ipynb"


@pytest.fixture
def clone(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__", "l[0-9][0-9]_*")
    for name in ("deeprecover_course", "deeprecover_nb", "tools"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path)
    shown = {"outputs": [{"output_type": "stream", "name": "stdout", "text": "a picture"}]}
    ship(tmp_path / "notebooks", A, code("draw()") | shown, exercise("x"))
    return tmp_path


def run(clone, *arguments):
    environment = os.environ | {"PYTHONPATH": str(clone)}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=clone, env=environment, capture_output=True, text=True, timeout=120
    )


def test_strays_are_left_out_and_an_sdist_makes_the_same_wheel(clone, monkeypatch):
    for stray in ("notebooks/01_a-Copy1.ipynb", "mine/01_a.ipynb", "tools/Untitled.ipynb"):
        (clone / stray).parent.mkdir(exist_ok=True)
        shutil.copy(clone / "notebooks" / A, clone / stray)
    assert run(clone, "-m", "hatchling", "build").returncode == 0
    with tarfile.open(next(clone.glob("dist/*.tar.gz"))) as sdist:
        (packed,) = [name for name in sdist.getnames() if name.endswith(".ipynb")]
        sdist.extractall(clone / "unpacked", filter="data")
    assert packed.endswith(f"/notebooks/{A}")
    (unpacked,) = (clone / "unpacked").iterdir()
    assert run(unpacked, "-m", "hatchling", "build", "-t", "wheel").returncode == 0
    for folder in (clone, unpacked):
        with zipfile.ZipFile(next(folder.glob("dist/*.whl"))) as wheel:
            lessons = sorted(name for name in wheel.namelist() if "/notebooks/" in name)
        assert lessons == [f"deeprecover_course/notebooks/{name}" for name in (A, "notation.md")]

    monkeypatch.setattr("tools.lessons.NOTEBOOKS", clone / "notebooks")
    pages = runpy.run_path(str(ROOT / "tools" / "book" / "conf.py"))["include_patterns"]
    assert [page for page in pages if page.endswith(".ipynb")] == [f"notebooks/{A}"]


def assert_stops(clone, *command):
    stopped = run(clone, "-m", *command)
    assert stopped.returncode == 1
    assert A in stopped.stderr
    assert "launch.py update" in stopped.stderr
    assert not files_in(clone / "dist") + files_in(clone / "build")


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "command",
    [
        *("hatchling build -t wheel", "hatchling build -t sdist"),
        *(pytest.param(each, marks=pytest.mark.slow) for each in ("tools.book", "tools.slides 1")),
    ],
)
def test_an_answered_lesson_stops_it(clone, command):
    edit(clone / "notebooks" / A, "x = ...", "x = 1")
    assert_stops(clone, *command.split())


def test_a_cleared_output_stops_a_wheel_but_not_an_editable_install(clone):
    notebook = read(clone / "notebooks" / A)
    notebook["cells"][0]["outputs"] = []
    write(clone / "notebooks" / A, notebook)
    assert_stops(clone, "hatchling", "build", "-t", "wheel")
    editable = run(clone, "-c", "import hatchling.build as b; print(b.build_editable('.'))")
    assert (clone / editable.stdout.strip()).is_file()


@pytest.mark.slow
def test_without_npm_the_book_has_stills_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    script = "import sys, pathlib; from tools.book import fetch, __main__ as book\n"
    script += "fetch.ROOT = pathlib.Path(sys.argv[1]); sys.exit(book.build(fetch.ROOT / 'site'))"
    built = run(ROOT, "-c", script, tmp_path)
    assert built.returncode == 0, built.stderr
    assert "still pictures" in built.stdout
    for name in ("playground.html", "notebooks/07_support_playground.html"):
        page = (tmp_path / "site" / name).read_text(encoding="utf-8")
        assert "A still picture" in page
        assert "data-kind" not in page
        assert 'alt="The support playground' in page

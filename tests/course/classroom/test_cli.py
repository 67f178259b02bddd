"""The `deeprecover-nb` command, from the checkout, from a wheel and from a git URL."""

import os
import shutil
import subprocess
import sys
import types

import pytest

from deeprecover_course.classroom.cli import _default_folder, main
from deeprecover_nb import __version__
from tools.lessons import NOTEBOOKS, ROOT, find_lessons

COURSE = sorted([*(lesson.saved.name for lesson in find_lessons()), "notation.md"])


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_copy_keeps_what_a_student_changed_and_restores_what_is_missing(tmp_path, capsys):
    folder = tmp_path / "new" / "mes leçons"
    main(["copy", str(folder)])
    assert names(folder) == COURSE
    changed, deleted = folder / COURSE[0], folder / COURSE[1]
    changed.write_text("my work")
    deleted.unlink()
    capsys.readouterr()

    main(["copy", str(folder)])
    assert changed.read_text() == "my work"
    assert deleted.read_bytes() == (NOTEBOOKS / deleted.name).read_bytes()
    said = capsys.readouterr().out
    assert said.count("Kept") == 1
    assert f"Kept your {changed.name}" in said


def test_a_file_in_place_of_the_folder_is_explained(tmp_path, capsys):
    (tmp_path / "taken").write_text("my work")
    with pytest.raises(SystemExit, match="1"):
        main(["copy", str(tmp_path / "taken")])
    assert "Could not copy" in capsys.readouterr().err
    assert (tmp_path / "taken").read_text() == "my work"


@pytest.mark.parametrize(
    "arguments", [["copy"], ["cpy", "here"], ["copy", "a", "b"], ["update", "a", "b"]]
)
def test_a_wrong_command_writes_nothing(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert names(tmp_path) == []


def test_the_version_is_printed_and_nothing_copied(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert __version__ in capsys.readouterr().out
    assert names(tmp_path) == []


@pytest.mark.parametrize("inside", [".", "data"])
def test_inside_its_folder_the_command_opens_that_folder(inside, tmp_path, monkeypatch):
    main(["copy", str(tmp_path)])
    (tmp_path / inside).mkdir(exist_ok=True)
    monkeypatch.chdir(tmp_path / inside)
    opened = []
    monkeypatch.setattr(
        "deeprecover_course.classroom.cli.open_lab", lambda lesson, _: opened.append(lesson)
    )
    main([])
    assert opened == [tmp_path / COURSE[0]]
    assert not list(tmp_path.rglob("deeprecover-lessons"))


def test_inside_the_originals_the_command_opens_their_copy(monkeypatch):
    monkeypatch.chdir(NOTEBOOKS)
    assert _default_folder() == ROOT / "deeprecover-lessons"


def test_update_refuses_a_folder_without_lessons(tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["update", str(tmp_path / "typo")])
    assert "holds no lessons" in capsys.readouterr().err
    assert names(tmp_path) == []


def test_grade_gets_its_arguments(monkeypatch):
    given = []
    grading = types.SimpleNamespace(main=given.append)
    monkeypatch.setitem(sys.modules, "deeprecover_course.classroom.grading", grading)
    main(["grade", "class", "--run"])
    assert given == [["class", "--run"]]


def wheel(folder):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(command, cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs a git clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, pytest.param(git_url, marks=pytest.mark.slow)])
def test_an_installed_package_stands_without_the_checkout(source, tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--no-build-isolation", "--target", site, source(tmp_path)], check=True)

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    code = """import deeprecover_nb.widgets as w
from deeprecover_course.l02_rank_one_geometry import draw, exercises
w.Playground(), draw.Rulings(), exercises.progress()
print(w.__file__, draw.__file__)"""
    assert run(sys.executable, "-c", code).count(str(site)) == 2
    run(shutil.which("deeprecover-nb", path=site / "bin"), "copy", "course")
    assert names(tmp_path / "course") == names(site / "deeprecover_course" / "notebooks") == COURSE
    for script in ROOT.glob("deeprecover_*/**/*.js"):
        assert (site / script.relative_to(ROOT)).exists()

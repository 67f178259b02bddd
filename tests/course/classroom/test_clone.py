"""Work saved in a clone's notebooks/ reaches the working copy, and `git pull` works."""

import shutil
import subprocess

import pytest

from deeprecover_course.classroom.clone import carry_over
from deeprecover_course.classroom.copies import refresh
from tests.course.classroom.course import edit, exercise, files, prose, ship, texts
from tools.lessons import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
A = "01_a.ipynb"


def git(folder, *arguments, check=True):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments]
    return subprocess.run(command, cwd=folder, check=check, capture_output=True, text=True).stdout


def publish(upstream, title):
    ship(upstream / "notebooks", A, prose(title), exercise("x"))
    git(upstream, "add", ".")
    git(upstream, "commit", "-m", title)


@pytest.fixture
def clone(tmp_path):
    """A clone with an answer in notebooks/, behind its upstream."""
    git(tmp_path, "init", "upstream")
    shutil.copy(ROOT / ".gitignore", tmp_path / "upstream")
    publish(tmp_path / "upstream", "# Old")
    git(tmp_path, "clone", "upstream", "clone")
    publish(tmp_path / "upstream", "# New")
    edit(tmp_path / "clone" / "notebooks" / A, "x = ...", "x = 1")
    return tmp_path / "clone"


def start(clone):
    carry_over(clone / "notebooks", clone / "deeprecover-lessons")
    refresh(clone / "notebooks", clone / "deeprecover-lessons")
    return texts(clone / "deeprecover-lessons" / A)


@pytest.mark.parametrize(
    "steps",
    [
        ["start", "pull"],
        ["stash", "pull"],
        ["stash", "pull", "stash pop"],  # which leaves conflict markers in the notebook
        ["commit -am mine", "fetch", "reset --soft HEAD^", "stash", "pull"],
    ],
)
def test_each_way_of_pulling_keeps_the_answer(clone, steps):
    for step in steps:
        if step == "start":
            start(clone)
        else:
            git(clone, *step.split(), check=step != "stash pop")
    assert start(clone) == ["# New", exercise("x", 1)["source"]]
    assert git(clone, "status", "--porcelain") == ""
    before = files(clone / "deeprecover-lessons")
    start(clone)
    assert files(clone / "deeprecover-lessons") == before


def test_own_files_come_along_once(clone):
    (clone / "notebooks" / "data").mkdir()
    (clone / "notebooks" / "data" / "x.csv").write_text("1")
    start(clone)
    copy = clone / "deeprecover-lessons" / "data" / "x.csv"
    assert copy.read_text() == "1"
    copy.unlink()
    start(clone)
    assert not copy.exists()


def test_work_in_both_places_is_kept_side_by_side(clone):
    start(clone)
    edit(clone / "notebooks" / A, "x = ...", "x = 2")
    assert start(clone)[1].startswith("x = 1")
    (beside,) = (clone / "deeprecover-lessons").glob("01_a-*.ipynb")
    assert texts(beside)[1].startswith("x = 2")


def test_a_rebuilt_lesson_is_not_taken_for_work(clone):
    ship(clone / "notebooks", A, prose("# An author's"))
    assert start(clone) == texts(clone / "notebooks" / A) == ["# An author's"]


def test_without_git_the_work_is_copied_once_and_left_in_place(clone, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert start(clone) == texts(clone / "notebooks" / A)
    edit(clone / "deeprecover-lessons" / A, "x = 1", "x = 3")
    assert start(clone)[1].startswith("x = 3")
    assert len(list((clone / "deeprecover-lessons").glob("*.ipynb"))) == 1

"""Code stays code when an update replaces its cell."""

import pytest

from deeprecover_course.classroom.copies import refresh
from deeprecover_course.classroom.imports import modernised
from tests.course.classroom.course import code, edit, exercise, read, ship

A = "01_a.ipynb"
HELPERS = "from deeprecover_course.l01_segre_embedding import draw, exercises"


@pytest.fixture
def updated(tmp_path):
    """Gives the code of a lesson that was shipped, edited, and then shipped again."""

    def update(old, edits, new, below=()):
        ship(tmp_path / "notebooks", A, *map(code, old), exercise("x"))
        refresh(tmp_path / "notebooks", tmp_path / "mine")
        for change in edits:
            edit(tmp_path / "mine" / A, *change)
        ship(tmp_path / "notebooks", A, *map(code, new), exercise("x"), *map(code, below))
        refresh(tmp_path / "notebooks", tmp_path / "mine")
        cells = [c for c in read(tmp_path / "mine" / A)["cells"] if c["cell_type"] == "code"]
        lines = [line for cell in cells for line in cell["source"].splitlines()]
        return [line for line in lines if line and not line.startswith(("#", "exercises"))]

    return update


def test_lines_added_to_the_set_up_follow_the_new_one(updated):
    added = ["%matplotlib inline", "if True:", "    import os", "seed = 1"]
    edits = [("import math", "\n".join(["import math", *added]))]
    new = [f"import json\nimport math\n{HELPERS}", "n = 4"]
    assert updated([f"import math\n{HELPERS}", "n = 4"], edits, new) == [
        *["import json", "import math", HELPERS, *added, "n = 4", "x = ..."]
    ]


def test_an_answer_keeps_what_it_uses_and_nothing_else(updated):
    old = [
        f"import json, math\n{HELPERS}",
        "n, unused = 4, 5",
        "size = 1",
        "size = 2\ndef half(t):\n    return math.floor(t / size) + n\nprint(half(1))",
    ]
    assert updated(
        old, [("x = ...", "x = [half(json) for json in (1, 2)]")], [HELPERS, "n = 8"]
    ) == [
        *[HELPERS, "n = 8", "import math", "size = 2", "def half(t):"],
        *["    return math.floor(t / size) + n", "x = [half(json) for json in (1, 2)]"],
    ]


def test_a_name_that_the_new_lesson_sets_too_late_is_kept(updated):
    lines = updated([HELPERS, "n = 4"], [("x = ...", "x = n")], [HELPERS], below=["n = 8"])
    assert lines == [HELPERS, "n = 4", "x = n", "n = 8"]


def test_a_list_is_not_kept_without_the_loop_that_fills_it(updated):
    old = [HELPERS, "found = []\nfor k in range(3):\n    found.append(k)"]
    assert updated(old, [("x = ...", "x = len(found)")], [HELPERS]) == [HELPERS, "x = len(found)"]


@pytest.mark.parametrize(
    ("old", "name", "module"),
    [
        ("from deeprecover_nb.figures import haar as draw", "draw", "l05_haar_trees.draw"),
        ("from deeprecover_nb.figures import haar as mine", "mine", "l05_haar_trees.draw"),
        ("from deeprecover_nb.figures import twins  # why", "twins", "l12_twins.draw"),
        ("from deeprecover_nb.figures.null_space import split", "split", "null_space_property"),
        ("from deeprecover_nb.widgets.start import (\n NoisyFits)", "NoisyFits", "l00_start_here"),
        ("if 1: from deeprecover_nb.exercises.lesson13 import exercises", "exercises", "checker"),
        ("from deeprecover_nb.widgets import Playground", "Playground", "deeprecover_nb.play"),
    ],
)
def test_an_old_import_gives_the_same_name(old, name, module):
    names = {}
    exec(modernised(old), names)
    assert module in (getattr(names[name], "__module__", None) or names[name].__name__)

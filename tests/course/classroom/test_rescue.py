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
        update.cells = [cell["source"] for cell in cells]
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


def test_a_cell_magic_stays_on_the_first_line(updated):
    lines = updated([HELPERS], [("from", "%%time\nimport os\nfrom")], [f"import json\n{HELPERS}"])
    assert lines[2:4] == ["%%time", "import os"]
    assert updated.cells[1].startswith("%%time")


def test_an_answer_keeps_what_it_uses_and_nothing_else(updated):
    old = [f"import json, math\n{HELPERS}", "unused = 5\nsize = 1", "size = 2\nprint(size)"]
    edits = [("x = ...", "x = [math.floor(json / size) for json in (1, 2)]")]
    assert updated(old, edits, [HELPERS])[:-1] == [HELPERS, "import math", "size = 2"]


@pytest.mark.parametrize(
    ("old", "answer", "x"),
    [
        ("tree, n = 3, 4", "x = tree", 3),
        ("n = 4\ndef half(t):\n    return t / n", "x = half(2)", 0.5),
        ("found = []\nfor n in range(3):\n    found.append(n)", "x = found", [0, 1, 2]),
        ("a, b = {}, {}\nfor k in (1, 2):\n    a[k] = 2 * k", "x = a", {1: 2, 2: 4}),
        ("a, b = [0], [0]\na[0], b[0] = 1, 2", "x = a + b", [1, 2]),
        ("small = 3", "small = small + 1\nx = small", 4),
        ("small = 3", "small += 1\nx = small", 4),
        ("small = 3", "%time x = small", 3),
        ("small = 3", "small?\nx = small", 3),
        ("late = 3", "x = late", 3),
        ("late = 9", "x = late", 9),
    ],
)
def test_an_answer_gives_what_it_gave_and_leaves_the_lessons_names(updated, old, answer, x):
    lines = updated([HELPERS, old], [("x = ...", answer)], [HELPERS, "n = 8"], below=["late = 9"])
    names = {}
    exec("\n".join(line.removeprefix("%time ") for line in lines if "?" not in line), names)
    assert (names["x"], names["n"]) == (x, 8)


@pytest.mark.parametrize(
    ("old", "name", "module"),
    [
        ("from deeprecover_nb.figures import haar as draw", "draw", "l05_haar_trees.draw"),
        ("from deeprecover_nb.figures import haar as mine", "mine", "l05_haar_trees.draw"),
        ("from deeprecover_nb.figures import twins  # why", "twins", "l12_twins.draw"),
        ("from deeprecover_nb.figures.null_space import split", "split", "null_space_property"),
        ("from deeprecover_nb.widgets.start import (\n NoisyFits)", "NoisyFits", "l00_start_here"),
        ("if 1: from deeprecover_nb.exercises.lesson13 import exercises", "exercises", "checker"),
        ("from deeprecover_nb.figures import (\n  segre as draw,\n)", "draw", "l01_segre"),
        ("from deeprecover_nb.figures import rank_one, segre", "segre", "l01_segre"),
        ("import deeprecover_nb.figures.rank_one as figs", "figs", "l02_rank_one_geometry.draw"),
        ("from deeprecover_nb.exercises import lesson02", "lesson02", "l02_rank_one_geometry"),
        ("from deeprecover_nb.widgets import haar, Playground", "Playground", "nb.playground"),
        ("from deeprecover_nb.widgets import Playground", "Playground", "deeprecover_nb.play"),
    ],
)
def test_an_old_import_gives_the_same_name(old, name, module):
    names = {}
    exec(modernised(old), names)
    assert module in (getattr(names[name], "__module__", None) or names[name].__name__)

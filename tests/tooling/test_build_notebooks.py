import json

import nbformat
import pytest

from deeprecover_course.classroom.merge import answers
from tools.build_notebooks import build, is_behind, main
from tools.kernel import WIDGET_VIEW, CellError
from tools.lessons import find_lessons

SOURCE = """\
# %% [markdown] slide="slide"
# # Été

# %% tags=["exercise"] slide="skip"
print({"a", "b", "c", "d"})
object()

# %%
from deeprecover_nb.display.style import Picture
from deeprecover_nb.display.widget import LessonWidget

class Empty(LessonWidget):
    def update(self):
        return ""

Empty({}, Picture("Nothing is drawn."))
"""


@pytest.fixture
def lesson(tmp_path):
    package = tmp_path / "deeprecover_course" / "l01_tiny"
    for folder in (package, tmp_path / "notebooks"):
        folder.mkdir(parents=True)
    (package / "lesson.py").write_text("# %%\n1 + 1\n")
    return find_lessons(["01"], tmp_path / "notebooks")[0]


def test_a_build_is_repeatable_and_saves_pictures_for_widgets(lesson):
    lesson.source.write_text(SOURCE, encoding="utf-8")
    build(lesson)
    first = lesson.saved.read_bytes()
    build(lesson)
    assert lesson.saved.read_bytes() == first

    title, exercise, widget = lesson.read_saved().cells
    assert (title.source, title.metadata) == ("# Été", {"slideshow": {"slide_type": "slide"}})
    assert exercise.metadata == {"tags": ["exercise"], "slideshow": {"slide_type": "skip"}}
    assert widget.outputs[0].data.keys() == {"image/png", "text/html", "text/plain"}
    assert widget.outputs[0].data["text/plain"] == "Nothing is drawn."
    assert WIDGET_VIEW.encode() not in first
    assert exercise.execution_count is exercise.outputs[-1].execution_count is None


@pytest.mark.slow
def test_a_rebuild_follows_the_source_and_loses_no_work(lesson):
    assert is_behind(lesson)
    build(lesson)
    assert not is_behind(lesson)
    worked = lesson.read_saved()
    worked.cells[0].source = "my_answer = 2"
    nbformat.write(worked, lesson.saved)
    assert is_behind(lesson)

    lesson.source.write_text("# %%\n1 / 0\n")
    assert is_behind(lesson)
    with pytest.raises(CellError, match="ZeroDivisionError"):
        build(lesson)
    assert lesson.read_saved() == worked

    lesson.source.write_text("# %%\n2 + 2\n")
    build(lesson)
    assert lesson.read_saved().cells[0].outputs[0].data["text/plain"] == "4"
    (kept,) = lesson.saved.parent.glob("edited_*.ipynb")
    assert json.loads(kept.read_text())["cells"][0]["source"] == ["my_answer = 2"]


def test_an_unknown_slide_type_is_refused(lesson):
    lesson.source.write_text('# %% slide="slid"\n1\n')
    with pytest.raises(ValueError, match="'slid'"):
        lesson.read_source()


def test_a_written_answer_is_named(lesson):
    lesson.source.write_text('# %% [markdown] tags=["exercise"] exercise="why"\n# *Your proof.*\n')
    assert list(answers(lesson.read_source())) == ["why"]
    lesson.source.write_text('# %% [markdown] tags=["exercise"]\n# *Your proof.*\n')
    with pytest.raises(ValueError, match='exercise="name"'):
        lesson.read_source()


def test_a_lesson_is_found_without_its_zero(lesson):
    assert find_lessons(["1"], lesson.saved.parent) == [lesson]


def test_an_unknown_lesson_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["77"])
    assert "No lesson starts with '77'" in capsys.readouterr().err

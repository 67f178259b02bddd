"""Every check accepts its solution and an equivalent answer, and rejects a blank and a mistake."""

import importlib
import math
import re
from functools import partial

import numpy as np
import pytest
import sympy as sp

import deeprecover_nb as dr
from deeprecover_course import LESSONS
from deeprecover_course.classroom.handins import course
from deeprecover_course.kit.checker import ExerciseSet, require


def answer(code, name):
    scope = {"np": np, "sp": sp, "dr": dr, "math": math}
    exec(code, scope)
    return scope[name]


@pytest.mark.parametrize("lesson", course())
def test_checks(lesson, subtests):
    exercises = course()[lesson]
    tests = LESSONS[lesson].replace("deeprecover_", "tests.")
    cases = importlib.import_module(f"{tests}.cases").CASES
    assert len(cases) >= 4
    assert set(cases) == {exercise.name for exercise in exercises}
    for name, case in cases.items():
        with subtests.test(name):
            assert case.equivalent.strip() != exercises[name].solution
            for code in (exercises[name].solution, case.equivalent):
                feedback = exercises.check(name, answer(code, name))
                assert feedback.status == "passed", feedback.text
            feedback = exercises.check(name, answer(case.mistake, name))
            assert feedback.status == "wrong"
            assert case.says in feedback.text
            assert exercises.check(name, ...).status == "blank"
            for nonsense in ("?", [], math.nan, lambda *_: math.nan, lambda *_: None):
                assert exercises.check(name, nonsense).status != "passed"


def plain(value):
    """A function's input as nested lists, with the types that a reader's code would meet."""
    if isinstance(value, dr.ConvNetwork):
        return [value.n, value.edges]
    if isinstance(value, list | tuple | np.ndarray):
        return [isinstance(value, np.ndarray), *map(plain, value)]
    return round(value, 10) if isinstance(value, float) else value


def failing(solution, turn, seen):
    """A function that is right until its call number `turn`. `seen` gets its inputs."""

    def function(*args):
        seen.append(plain(args))
        return solution(*args) if len(seen) < turn else 1 / 0

    return function


@pytest.mark.parametrize("lesson", course())
def test_the_call_on_which_a_function_failed_can_be_pasted(lesson):
    exercises = course()[lesson]
    for exercise in exercises:
        name, solution = exercise.name, answer(exercise.solution, exercise.name)
        for turn in (1, 2, 3) if callable(solution) else ():
            seen = []
            feedback = exercises.check(name, failing(solution, turn, seen))
            (call,) = re.findall(r"this call:\n\n```python\n([^`]*)```", feedback.markdown)
            assert plain(answer(f"{name} = lambda *args: args\nx = {call}", "x")) == seen[-1]


@pytest.fixture
def doubling():
    exercises = ExerciseSet(3)

    @exercises.add("double", "Double", hint="Add.", solution="double = …", explanation="So.")
    def _(double):
        require(double(2) == 4 and double([1]) == [1, 1], "Try again.")
        return "Good."

    return exercises


def test_progress_follows_the_latest_answer(doubling):
    doubling.check("double", lambda x: 2 * x)
    assert "3.1 Double: **passed**" in doubling.progress().markdown
    doubling.check("double", lambda x: x)
    assert doubling.progress().text == "0 of 1 passed"


@pytest.mark.parametrize(
    ("function", "call"),
    [
        (partial(pow, 3), "double(2)"),
        (lambda x: 4 if x == 2 else x.append(5) or x, "double([1])"),
        (lambda x: 4 if x == 2 else None, "double([1])"),
    ],
)
def test_the_failing_input_is_shown_as_it_was_given(doubling, function, call):
    assert doubling.check("double", function).text.endswith(f"{call}\n```")


def test_a_readers_exception_stays_text(doubling):
    def broken(_):
        raise RuntimeError("`<b>\n\nbold</b>")

    assert "`` RuntimeError: `<b> bold</b> ``" in doubling.check("double", broken).markdown


def test_an_unknown_name_lists_the_known_ones(doubling):
    with pytest.raises(ValueError, match="It has: double"):
        doubling.check("triple", 3)

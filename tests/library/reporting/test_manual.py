"""The examples in docs/ do what their pages say."""

import re
from pathlib import Path

import deeprecover_nb as dr


def block(language, name="own-network.md"):
    page = (Path(__file__).parents[3] / "docs" / name).read_text("utf-8")
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_the_code_repairs_the_dilations():
    scope = {}
    exec(block("python"), scope)
    assert [edge.taps[1] for edge in scope["fixed"].edges] == [1, 3, 9]


def test_the_file_is_the_spread_network(tmp_path):
    (tmp_path / "case.json").write_text(block("json"))
    saved = dr.load_network(tmp_path / "case.json")
    assert saved.net.impulse_responses(saved.h).tolist() == [[2, 1, 6, 3]]


def test_the_example_of_a_fit_prints_what_the_page_shows(capsys):
    exec(block("python", "fitting.md"), {})
    assert capsys.readouterr().out.startswith(block("text", "fitting.md"))

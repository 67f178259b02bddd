"""A book of three pages. The slow tests beside this one read the whole of it."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import build_book
from tools.browser import serve_files


@pytest.fixture(scope="module")
def small(browser, tmp_path_factory):
    with serve_files(build_book(tmp_path_factory.mktemp("book"), "--only", "06")) as address:
        yield address


def test_a_lesson_is_typeset_and_its_widget_moves(phone, small):
    with phone(small + "index.html") as page:
        page.locator("article a[href*='06_null_space_property']").first.tap()
        expect(page.locator(".math mjx-container").first).to_be_attached()
        widget = page.locator(".dr-live[data-name='06-1']")
        expect(widget.locator(".dr-caption")).to_contain_text("Missing")
        widget.locator("input[type=range]").press("End")
        expect(widget.locator(".dr-caption")).to_contain_text("Crossing")
        assert page.locator("mjx-merror").count() == 0


def test_the_playground_runs_without_a_server(phone, small):
    with phone(small + "playground.html") as page:
        page.wait_for_function("document.querySelector('.dr-live').ariaBusy === 'false'")
        expect(page.locator(".headline")).to_contain_text("holds")
        page.get_by_role("checkbox", name="tap 2 of a → root", exact=True).tap()
        expect(page.locator(".headline")).to_contain_text("fails")
        assert page.faults == []

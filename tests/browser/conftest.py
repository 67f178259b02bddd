"""Chromium, JupyterLab (see `tools.lab`), and the book, built once and served as plain files."""

import os
import shutil
import subprocess
import sys

import pytest

from tools.browser import NO_CHROMIUM, chromium, find_chromium, serve_files
from tools.lab import start_lab
from tools.lessons import ROOT


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright holds the thread's event loop, so it lasts one module."""
    if find_chromium() is None:
        if os.environ.get("CI", "").lower() in {"true", "1"}:
            pytest.fail(NO_CHROMIUM, pytrace=False)
        pytest.skip(NO_CHROMIUM)
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def lab_server(browser):
    with start_lab(browser) as running:
        yield running


@pytest.fixture
def lab(lab_server):
    """JupyterLab: `lab.run("07")` or `lab.run([code, ...])` gives a Playwright page."""
    yield lab_server
    lab_server.close_pages()


def build_book(folder, *options):
    if not shutil.which("npm") and not os.environ.get("CI"):
        pytest.skip("The live book needs npm, from Node.js.")
    subprocess.run([sys.executable, "-m", "tools.book", folder, *options], cwd=ROOT, check=True)
    return folder


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return build_book(tmp_path_factory.mktemp("host") / "a course")


@pytest.fixture(scope="session")
def address(site):
    with serve_files(site) as served:
        yield served


@pytest.fixture(scope="module")
def phone(browser):
    """Opens pages of 390 px that take touches. Each lists its `faults`: errors and lost files."""
    with browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True) as context:
        context.set_default_timeout(120_000)

        def visit(url):
            page = context.new_page()
            page.faults = faults = []
            page.on("pageerror", faults.append)
            page.on("requestfailed", lambda request: faults.append(request.url))
            page.on("response", lambda answer: answer.status < 400 or faults.append(answer.url))
            page.goto(url)
            return page

        yield visit


@pytest.fixture(scope="module")
def run(lab_server):
    """Like `lab.run`, but a module's tests share one 1280×720 page. Do not mix it with `lab`."""
    page = lab_server.open([""], size=(1280, 720))

    def run_notebook(notebook):
        lab_server.run_in(page, notebook)
        return page

    return run_notebook

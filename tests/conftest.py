"""The option `--all`, and the browser fixtures. `tools.lab` shows how to use those."""

import os

import pytest

from tools.browser import NO_CHROMIUM, chromium, find_chromium
from tools.lab import start_lab


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run the tests that are marked slow too")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.browser)
            # One worker runs them all, so that there is one browser at a time.
            item.add_marker(pytest.mark.xdist_group("browser"))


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

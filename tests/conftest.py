"""The option `--all`, and the marks of the browser tests."""

import pytest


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

"""Real JupyterLab in a real browser.

In a test, take the `lab` fixture::

    def test_a_tap(lab):
        page = lab.run(["from deeprecover_nb.widgets import Playground", "Playground()"])
        page.get_by_role("checkbox").first.click()
        expect(page.locator(".dr-widget").get_by_role("status")).to_contain_text("fails")

`lab.run` takes a lesson's number ("07", read from its source), a list of code cells, or the path
of a notebook. It opens a temporary copy, runs every cell, waits for the kernel and the widgets,
and returns the Playwright page. `lab.open` does not run the cells. Both take `dark=True` and
`size=(width, height)`. Pages and kernels are closed after each test.

Outside pytest::

    with chromium() as browser, start_lab(browser) as lab:
        page = lab.run("07")
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from playwright.sync_api import Browser, Page

from tools.browser import free_port, new_page, serve
from tools.kernel import WIDGET_VIEW
from tools.lab_settings import write_settings
from tools.lessons import NOTEBOOKS, find_lessons

Notebook = str | Path | Sequence[str]

_SETTINGS: dict[str, dict[str, object]] = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},
    "docmanager-extension/plugin": {"autosave": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
_PANEL = "window.jupyterapp?.shell.currentWidget"


class Lab:
    """A running JupyterLab that serves `folder`."""

    def __init__(self, browser: Browser, address: str, folder: Path) -> None:
        self.folder = folder
        self._browser = browser
        self._base, _, self._query = address.partition("/lab?")
        self._pages: list[Page] = []
        self._opened = 0

    def open(
        self, notebook: Notebook, *, dark: bool = False, size: tuple[int, int] = (1100, 1400)
    ) -> Page:
        """Open a copy of a notebook in a workspace of its own, and wait for its kernel."""
        self._opened += 1
        path = quote(self._write(notebook).relative_to(self.folder).as_posix())
        page = new_page(self._browser, size, dark)
        self._pages.append(page)
        page.goto(f"{self._base}/lab/workspaces/w{self._opened}/tree/{path}?{self._query}")
        wait_until_idle(page)
        page.evaluate("jupyterapp.shell.collapseLeft()")
        return page

    def run(self, notebook: Notebook, **options: Any) -> Page:
        """Open a copy of a notebook and run it."""
        page = self.open(notebook, **options)
        run_all(page)
        return page

    def run_in(self, page: Page, notebook: Notebook) -> None:
        """Run a notebook in place of a page's own, which saves loading Lab again."""
        page.evaluate(f"{_PANEL}.sessionContext.shutdown().then(() => {_PANEL}.dispose())")
        self._opened += 1
        path = self._write(notebook).relative_to(self.folder).as_posix()
        command = "path => jupyterapp.commands.execute('docmanager:open', {path}).then(() => null)"
        page.evaluate(command, path)
        wait_until_idle(page)
        run_all(page)

    def close_pages(self) -> None:
        while self._pages:
            page = self._pages.pop()
            for kernel in page.request.get(f"{self._base}/api/kernels?{self._query}").json():
                page.request.delete(f"{self._base}/api/kernels/{kernel['id']}?{self._query}")
            page.close()

    def _write(self, notebook: Notebook) -> Path:
        folder = self.folder / str(self._opened)
        folder.mkdir()
        for linked in [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("*.md")]:
            shutil.copy(linked, folder)
        if isinstance(notebook, Path):
            return Path(shutil.copy(notebook, folder))
        if isinstance(notebook, str):
            (lesson,) = find_lessons([notebook])
            path, content = folder / lesson.saved.name, lesson.read_source()
        else:
            path = folder / "cells.ipynb"
            content = nbformat.v4.new_notebook(
                cells=[nbformat.v4.new_code_cell(code) for code in notebook],
                metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
            )
        nbformat.write(content, path)
        return path


def wait_until_idle(page: Page) -> None:
    """Wait until the kernel of the notebook in front is connected and has nothing to do."""
    page.wait_for_function(
        f"""() => {{
            const kernel = {_PANEL}?.sessionContext?.session?.kernel;
            return kernel?.connectionStatus === "connected" && kernel.status === "idle";
        }}""",
        polling=100,
    )
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def run_all(page: Page) -> None:
    """Run every cell, raise if one fails, and wait until each widget is on the page."""
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    wait_until_idle(page)
    cells = page.evaluate(f"{_PANEL}.content.model.toJSON().cells")
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    for output in outputs:
        if output["output_type"] == "error":
            raise RuntimeError(f"A cell raised {output['ename']}: {output['evalue']}")
    if views := sum(WIDGET_VIEW in output.get("data", {}) for output in outputs):
        page.locator(
            ".jp-OutputArea-output > .jupyter-widgets, .jp-OutputArea-output > .lm-Widget"
        ).nth(views - 1).wait_for(state="attached")


def lab_options() -> list[str]:
    """Options that let a test drive Lab, and keep Lab off the network."""
    return [
        "--no-browser",
        "--allow-root",
        f"--port={free_port()}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]


@contextmanager
def quiet_settings() -> Iterator[dict[str, str]]:
    """Environment variables under which Lab draws every cell and asks no questions."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_settings(Path(folder, "@jupyterlab"), _SETTINGS)
        yield {"JUPYTERLAB_SETTINGS_DIR": folder}


@contextmanager
def start_lab(browser: Browser) -> Iterator[Lab]:
    """Start this Python's JupyterLab on an empty temporary folder."""
    command = [sys.executable, "-m", "jupyterlab", *lab_options()]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        quiet_settings() as settings,
        serve(command, Path(folder), settings) as address,
    ):
        yield Lab(browser, address, Path(folder))

"""Present a lesson or the lecture, with live widgets. Further options go to JupyterLab."""

import sys
import tempfile
from pathlib import Path

import nbformat
from jupyterlab.commands import get_app_dir

from deeprecover_course.classroom.cells import publishable
from deeprecover_course.classroom.copies import NOTATION, replace
from deeprecover_course.classroom.lab import open_lab
from tools.lab_settings import write_settings
from tools.lessons import LECTURE, NOTEBOOKS, ROOT, find_lessons

_BUTTON = {"name": "present", "rank": 45, "command": "deeprecover:present"}  # from deck.js
_SETTINGS: dict[str, dict[str, object]] = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
    "@jupyterlab/notebook-extension/panel": {"toolbar": [_BUTTON]},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none", "scrollPastEnd": False},
}


def _write_page(folder: Path) -> None:
    """JupyterLab's own page, with the deck's style and script added."""
    page = Path(get_app_dir(), "static", "index.html").read_text(encoding="utf-8")
    style, script = (
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("deck.css", "deck.js")
    )
    deck = f'<style>{style}</style><script type="module">{script}</script>'
    folder.mkdir()
    page = page.replace("</body>", "{% raw %}" + deck + "{% endraw %}</body>")
    (folder / "index.html").write_text(page, encoding="utf-8")


def main() -> None:
    arguments = sys.argv[1:]
    named = [arguments.pop(0)] if arguments and not arguments[0].startswith("-") else []
    try:
        talk = LECTURE if named == [LECTURE.name] else find_lessons(named)[0]
    except ValueError as error:
        sys.exit(f"{error}. There is also the {LECTURE.name}.")
    originals = [*publishable(NOTEBOOKS), NOTEBOOKS / NOTATION]
    files = {original.name: original.read_bytes() for original in originals}
    if talk == LECTURE:
        files[talk.saved.name] = nbformat.writes(talk.read_source()).encode()
    # A fresh copy, so that what is saved in one talk reaches neither git nor the next talk.
    folder = ROOT / "build" / "slides"
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if backup := replace(folder / name, content):
            print(f"The last talk's {name} is kept as {backup}")
    start = "" if talk == LECTURE else 'Click "Run and present" in the notebook\'s toolbar. '
    print(f"{start}Space or a clicker turns the slides, and Esc leaves them.", flush=True)
    # Settings and a workspace of its own, so that a talk changes nothing in everyday Lab.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as state:
        write_settings(Path(state, "settings"), _SETTINGS)
        _write_page(Path(state, "templates"))
        folders = {
            "user_settings": "settings",
            "workspaces": "workspaces",
            "templates": "templates",
        }
        options = [f"--LabApp.{kind}_dir={Path(state, name)}" for kind, name in folders.items()]
        options.append("--expose-app-in-browser")  # to deck.js
        open_lab(folder / talk.saved.name, [*options, *arguments])


if __name__ == "__main__":
    main()

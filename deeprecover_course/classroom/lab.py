"""Start JupyterLab on a lesson."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote


def open_lab(lesson: Path, options: Sequence[str]) -> None:
    """Serve the lesson's folder, whatever root Jupyter is configured with, or one in `options`."""
    from jupyterlab.labapp import LabApp

    folder = lesson.parent.resolve()
    os.chdir(folder)
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--ServerApp.root_dir", "--notebook-dir", dest="root", default=folder)
    given, others = parser.parse_known_args(options)
    root = Path(given.root).expanduser().resolve()
    settings = [f"--{owner}.root_dir={root}" for owner in ("ServerApp", "FileContentsManager")]
    if folder.is_relative_to(root):
        path = quote((folder / lesson.name).relative_to(root).as_posix())
        settings.append(f"--LabApp.default_url=/lab/tree/{path}")
    else:
        print(f"The lessons are in {folder}, which cannot be reached from {root}.", flush=True)
    LabApp.launch_instance([*settings, *others])

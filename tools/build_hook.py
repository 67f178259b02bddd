"""Hatch's build hook: a wheel or an sdist gets the lessons as they were built, and no others."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LessonsHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # it reads the clone, and must install whatever is in it
            return
        # Importing the package would need NumPy, which a build does not have.
        cells = runpy.run_path(str(Path(self.root, "deeprecover_course", "classroom", "cells.py")))
        source = Path(self.root, "notebooks")
        home = "notebooks" if self.target_name == "sdist" else "deeprecover_course/notebooks"
        for path in [*cells["publishable"](source), source / "notation.md"]:
            build_data["force_include"][str(path)] = f"{home}/{path.name}"

"""What happens to a lesson as it is saved. This module is a Jupyter Server extension.

A saved widget refers to a kernel that will be gone, and JupyterLab would then show "model not
found". So the course's widgets are saved as their pictures, and all other outputs as they are.

A browser tab that stayed open through an update still holds the old lesson, as does a file that was
downloaded before it. Saved over the updated lesson, either is merged into it.
"""

from __future__ import annotations

import base64
import re
from pathlib import Path
from typing import Any

from deeprecover_nb._messages import image_html

from .cells import Notebook, parse, version
from .copies import back_up, original_of, read, to_bytes
from .imports import lessons_set_up_in
from .merge import merge

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"

_OURS = re.compile(r"<\w+: run this cell to use the controls>")
_NOTE = (
    '<p class="dr-still" style="margin:0 0 4px;padding:2px 10px;border-left:4px solid #767676">'
    "<strong>A still picture.</strong> To bring its controls to life, choose "
    "<em>Run ▸ Run All Cells</em>.</p>"
)


def make_still(output: dict[str, Any]) -> None:
    """If the output is one of the course's widgets, replace it by its picture, marked as such."""
    data = output.get("data", {})
    if not (WIDGET_VIEW in data and "image/png" in data):
        return
    if _OURS.fullmatch("".join(data.get("text/plain", ""))):
        picture = output["metadata"]["image/png"]
        image = image_html("".join(data["image/png"]), picture["alt"], picture["width"])
        data["text/html"], data["text/plain"] = _NOTE + image, picture["alt"]
        del data[WIDGET_VIEW]


def saved_over(file: Path, notebook: Notebook) -> Notebook:
    """What to write to `file`. Another version of the same lesson in it is backed up first."""
    there = parse(content := read(file))
    if there is None or version(there) == version(notebook):
        return notebook
    numbers = lessons_set_up_in(there)
    if len(numbers) != 1 or numbers != lessons_set_up_in(notebook):
        return notebook
    back_up(file, content)
    current = original_of(*numbers)
    return merge(notebook, there) if current and version(there) == version(current) else notebook


def _before_saving(model: dict[str, Any], path: str, contents_manager: Any, **_: Any) -> None:
    file = Path(contents_manager.root_dir, path.strip("/"))
    if model.get("type") == "notebook" and model.get("content"):
        for cell in model["content"].get("cells", []):
            for output in cell.get("outputs", []):
                make_still(output)
        model["content"] = saved_over(file, model["content"])
    elif file.suffix == ".ipynb" and model.get("format") == "base64" and "chunk" not in model:
        uploaded = parse(base64.b64decode(model["content"]))
        if uploaded and (merged := saved_over(file, uploaded)) is not uploaded:
            model["content"] = base64.b64encode(to_bytes(merged)).decode()


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    # Wait for the other extensions: some, such as jupytext, replace the contents manager.
    server.io_loop.add_callback(
        lambda: server.contents_manager.register_pre_save_hook(_before_saving)
    )

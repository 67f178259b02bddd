"""The part of every widget that minds its keys, its alt text and its kernel, in the browser."""

from __future__ import annotations

from pathlib import Path

import anywidget
import traitlets


class Minder(anywidget.AnyWidget):
    """Shows nothing while the kernel answers. `alt` describes the picture beside it."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    alt = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self.add_class("dr-minder")
        self.on_msg(lambda minder, ping, _: minder.send(ping))

"""How results show themselves in a notebook, and how long work shows its progress."""

from __future__ import annotations

import html
import os
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

#: Set while lessons are saved, so that no progress bar ends up in a notebook file.
QUIET_VARIABLE = "DEEPRECOVER_NB_QUIET"


_PLAIN = {
    "γ": "gamma",
    "σ": "sigma",
    "κ": "kappa",
    "δ": "delta",
    "η": "eta",
    "ε": "epsilon",
    "χ": "chi",
    "²": "^2",
    "±": "+-",
    "°": " deg",
    "→": "->",
    "≈": "~",
    "≤": "<=",
    "≥": ">=",
    "√": "sqrt ",
    "∞": "inf",
    "∪": " U ",
    "′": "'",
    "−": "-",
    "×": "x",
    "…": "...",
    "“": '"',
    "”": '"',
    "‖": "||",
}


class Text(str):
    """A string that can be printed even where the output's encoding has no Greek letters."""

    def __str__(self) -> str:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        lacking = {
            sign: name for sign, name in _PLAIN.items() if not sign.encode(encoding, "ignore")
        }
        text = self.translate(str.maketrans(lacking))
        return text.encode(encoding, "backslashreplace").decode(encoding)


class Explained:
    """A frozen result whose sentence is `Text`."""

    def __post_init__(self) -> None:
        for name in vars(self).keys() & {"reason", "description"}:
            object.__setattr__(self, name, Text(getattr(self, name)))


def counted(count: int, thing: str, plural: str = "") -> str:
    """A number with its noun."""
    return f"{count:,} {thing if count == 1 else plural or thing + 's'}"


def in_words(names: list[str], most: int = 6) -> str:
    """A list within a sentence."""
    shown = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def image_html(png: str, alt: str, width: int) -> str:
    """A picture, given in base 64. JupyterLab shows alt text only if it comes in such a tag."""
    return (
        f'<img alt="{html.escape(alt)}" width="{int(width)}" style="max-width:100%" '
        f'src="data:image/png;base64,{html.escape(png)}">'
    )


def card(title: str, rows: dict[str, str], sentence: str = "", more: str = "") -> str:
    """A small HTML view of a result. All is escaped except `more`, which is HTML."""
    cell = '<td style="text-align:left">{}</td>'
    table = "".join(
        f"<tr>{cell.format(html.escape(key))}{cell.format(html.escape(value))}</tr>"
        for key, value in rows.items()
    )
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        'style="border-left:4px solid #888;padding:2px 12px;max-width:48em">'
        f"<strong>{html.escape(title)}</strong>"
        + (f'<table style="margin:4px 0">{table}</table>' if rows else "")
        + (f"<div>{html.escape(sentence)}</div>" if sentence else "")
        + f"{more}</div>"
    )


def track(
    items: Iterable[T], progress: bool | None, label: str, total: int | None = None
) -> Iterator[T]:
    """Iterate with a bar: always if `progress`, and if it is None once a person has waited 2 s."""
    watched = "ipykernel" in sys.modules or (sys.stdout is not None and sys.stdout.isatty())
    if progress or (progress is None and watched and not os.environ.get(QUIET_VARIABLE)):
        from tqdm import tqdm

        # Jupyter cannot move the cursor up, so an inner bar shares the line of the outer one.
        delay = 0 if progress else 2
        with tqdm(
            items, label, total, leave=False, file=sys.stdout, position=0, delay=delay
        ) as bar:
            yield from bar
    else:
        yield from items

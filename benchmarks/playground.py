"""From input to repaint: the playground in Lab and in the book, and its figure through `interact`.

All switch tap 2 of the Haar tree's first edge, compute the same board, and draw all of it.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Locator

from tools.book.__main__ import build
from tools.browser import chromium, new_page, serve_files
from tools.lab import start_lab

_REPEATS, _WARM_UP = 20, 2
_TAP, _VERDICT = "tap 2 of a → root", ".dr-pg [role=status]"
_PLAYGROUND = """
from deeprecover_nb.widgets import Playground

playground = Playground()
playground
"""
_INTERACT = """
import matplotlib.pyplot as plt
from ipywidgets import interact

from deeprecover_nb.playground.picture import draw_board, board_height
from deeprecover_nb.playground.describe import describe

net = playground.network
others = net.taps(playground.family[0])[1:]


@interact(extra_tap=False)
def redraw(extra_tap):
    board = describe(net, [net.support([(0, 1, 2) if extra_tap else (0, 1), *others])])
    draw_board(plt.figure(figsize=(8, board_height(board))).add_axes((0, 0, 1, 1)), board)
    plt.show()
"""
# Click, wait until what `selector` shows has changed, then wait for the frame that paints it.
_TIME_A_CLICK = """
async (control, selector) => {
    const shown = () => document.querySelector(selector);
    const content = () => shown()?.src ?? shown()?.textContent;
    const before = content();
    const start = performance.now();
    await new Promise((resolve) => {
        const observer = new MutationObserver(() => {
            if (!shown() || content() === before) return;
            observer.disconnect();
            resolve();
        });
        observer.observe(document.body, { childList: true, attributes: true, subtree: true });
        control.click();
    });
    await shown().decode?.();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
}
"""


def _milliseconds(control: Locator, selector: str) -> list[float]:
    control.page.locator(selector).scroll_into_view_if_needed()
    times = []
    for _ in range(_WARM_UP + _REPEATS):
        control.page.wait_for_timeout(250)  # let the last redraw finish altogether
        times.append(float(control.evaluate(_TIME_A_CLICK, selector)))
    return times[_WARM_UP:]


def _in_the_book(browser: Browser) -> tuple[list[float], list[float]]:
    """The seconds until the opening case and until Python is ready, and the times of the clicks."""
    with tempfile.TemporaryDirectory() as folder:
        build(site := Path(folder, "book"))
        with serve_files(site) as address, new_page(browser) as page:
            start = time.perf_counter()
            page.goto(address + "playground.html", wait_until="commit")
            start_up = []
            for selector in (_VERDICT, "#playground[aria-busy=false]"):
                page.wait_for_function("s => document.querySelector(s)", arg=selector)
                start_up.append(time.perf_counter() - start)
            tap = page.get_by_role("checkbox", name=_TAP, exact=True)
            return start_up, _milliseconds(tap, _VERDICT)


def main() -> None:
    with chromium() as browser, start_lab(browser) as lab:
        start_up, in_the_book = _in_the_book(browser)
        page = lab.run([_PLAYGROUND, _INTERACT])
        tap = page.get_by_role("checkbox", name=_TAP, exact=True)
        baseline = _milliseconds(page.get_by_label("extra_tap"), ".widget-interact img")
        rows = {
            "baseline: the same figure through `interact`": baseline,
            "the playground in JupyterLab": _milliseconds(tap, _VERDICT),
            "the playground in the book": in_the_book,
        }
    print(f"| Click to repaint, {_REPEATS} times | Median (ms) | Slowest (ms) | Speed-up |")
    print("|---|--:|--:|--:|")
    for name, times in rows.items():
        ratio = median(baseline) / median(times)
        print(f"| {name} | {median(times):.0f} | {max(times):.0f} | {ratio:.1f} |")
    print("\nThe book shows its case after {:.1f} s, and answers after {:.1f} s.".format(*start_up))


if __name__ == "__main__":
    main()

"""From input to repaint in JupyterLab: the playground, and the same figure through `interact`.

Both switch tap 2 of the Haar tree's first edge, compute the same board, and draw all of it.
"""

from statistics import median

from playwright.sync_api import Locator

from tools.browser import chromium
from tools.lab import start_lab

_REPEATS, _WARM_UP = 20, 2
_PLAYGROUND = """
from deeprecover_nb.widgets import Playground

playground = Playground()
playground
"""
_INTERACT = """
import matplotlib.pyplot as plt
from ipywidgets import interact

from deeprecover_nb.figures.playground import draw_board, board_height
from deeprecover_nb._playground.describe import describe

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


def main() -> None:
    with chromium() as browser, start_lab(browser) as lab:
        page = lab.run([_PLAYGROUND, _INTERACT])
        tap = page.get_by_role("checkbox", name="tap 2 of a → root", exact=True)
        baseline = _milliseconds(page.get_by_label("extra_tap"), ".widget-interact img")
        rows = {
            "baseline: the same figure through `interact`": baseline,
            "the playground": _milliseconds(tap, ".dr-pg [role=status]"),
        }
    print(f"| Click to repaint, {_REPEATS} times | Median (ms) | Slowest (ms) | Speed-up |")
    print("|---|--:|--:|--:|")
    for name, times in rows.items():
        ratio = median(baseline) / median(times)
        print(f"| {name} | {median(times):.0f} | {max(times):.0f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()

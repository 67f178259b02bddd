// Nothing is cut off unseen: a formula that cannot be broken shrinks, and all else that is too wide
// says that it scrolls.

const article = document.querySelector("article");
const SCROLLERS = ".table-wrapper, pre, .output.text_html";

function shrink(formula) {
  formula.style.fontSize = "";
  const box = formula.parentElement.closest("div, p, li, td, th, dd");
  const room = box.getBoundingClientRect().right - Math.max(0, box.getBoundingClientRect().left);
  const lines = [...formula.querySelector("mjx-math").getClientRects()];
  const width = Math.max(...lines.map((line) => line.width));
  if (width > room + 1) formula.style.fontSize = `${Math.floor((97 * room) / width)}%`;
}

function hint(box) {
  const wide = box.scrollWidth > box.clientWidth + 2;
  const old = box.previousElementSibling?.matches(".dr-hint") && box.previousElementSibling;
  if (old && !wide) old.remove();
  if (old || !wide) return;
  const textContent = "Scroll sideways for more →";
  box.before(Object.assign(document.createElement("div"), { className: "dr-hint", textContent }));
  box.tabIndex = 0;
}

function fit() {
  article.querySelectorAll(".math:has(mjx-math)").forEach(shrink);
  article.querySelectorAll(SCROLLERS).forEach(hint);
  document.documentElement.dataset.fitted = article.clientWidth;
}

async function start() {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  let width = article.clientWidth;
  fit();
  article.addEventListener("toggle", fit, true);
  addEventListener("resize", async () => {
    if (width === article.clientWidth) return;
    width = article.clientWidth; // a phone was turned, so lines break elsewhere
    window.MathJax?.startup?.document.state(0, true);
    await window.MathJax?.typesetPromise?.();
    fit();
  });
}

addEventListener("load", start);

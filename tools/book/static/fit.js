// Nothing is cut off unseen: a formula that is too wide shrinks, and all else says that it scrolls.

(() => {
  const article = document.querySelector("article");
  const SCROLLERS = ".table-wrapper, pre, .output.text_html";

  // All are measured before any is changed, so that the page is laid out only twice.
  function shrink(formulas) {
    for (const formula of formulas) formula.style.fontSize = "";
    const shares = formulas.map((formula) => {
      const room = formula.parentElement.closest("div, p, li, td, th, dd").clientWidth;
      return room / formula.querySelector("mjx-math").getBoundingClientRect().width;
    });
    shares.forEach((share, k) => {
      if (share > 0 && share < 1) formulas[k].style.fontSize = `${Math.floor(98 * share)}%`;
    });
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
    shrink([...article.querySelectorAll(".math:has(mjx-math)")]);
    article.querySelectorAll(SCROLLERS).forEach(hint);
    document.documentElement.dataset.fitted = article.clientWidth;
  }

  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    fit();
    document.fonts.addEventListener("loadingdone", fit);
    article.addEventListener("toggle", fit, true);
    addEventListener("resize", () => {
      if (Number(document.documentElement.dataset.fitted) !== article.clientWidth) fit();
    });
  });
})();

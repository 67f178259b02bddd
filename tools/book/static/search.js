// Sphinx cuts a search result's excerpt from the page's text, which holds formulas as TeX. So each
// formula passes through the cut as one private character, and is then typeset.

(() => {
  const FIRST = 0xe000;
  const MARK = /([\ue000-\uf8ff])/;
  const formulas = [];

  function mark(tex) {
    if (!formulas.includes(tex)) formulas.push(tex);
    return String.fromCharCode(FIRST + formulas.indexOf(tex));
  }

  function typeset(piece) {
    if (!MARK.test(piece)) return piece;
    const textContent = `\\(${formulas[piece.charCodeAt(0) - FIRST]}\\)`;
    return Object.assign(document.createElement("span"), { className: "math", textContent });
  }

  if (typeof Search !== "undefined") {
    const summarise = Search.makeSearchSummary;
    Search.makeSearchSummary = (html, ...more) => {
      const page = new DOMParser().parseFromString(html, "text/html");
      for (const extra of page.querySelectorAll(".dr-download, .dr-still")) extra.remove();
      for (const formula of page.querySelectorAll("div.math")) formula.replaceWith(" … ");
      for (const formula of page.querySelectorAll("span.math")) {
        formula.replaceWith(mark(formula.textContent.trim().slice(2, -2)));
      }
      const summary = summarise(page.documentElement.outerHTML, ...more);
      summary?.replaceChildren(...summary.textContent.split(MARK).map(typeset));
      // Sphinx would mark the words that were searched for inside the TeX too.
      for (const formula of summary?.querySelectorAll(".math") ?? []) {
        const tex = formula.textContent.slice(2, -2);
        formula.replaceChildren();
        Promise.resolve(MathJax.startup?.promise)
          .then(() => MathJax.tex2chtmlPromise(tex, { display: false }))
          .then((made) => {
            formula.append(made);
            MathJax.startup.document.reset().updateDocument();
          });
      }
      return summary;
    };
  }
})();

// MathJax's settings. It breaks no formula, since its breaks can mislead; fit.js shrinks them.

{
  const folder = new URL("mathjax", document.currentScript.src).href;
  const ours = () => document.querySelector("script[src*='mathjax/tex-mml']");
  window.MathJax = {
    loader: { load: ["a11y/assistive-mml"] },
    output: {
      displayOverflow: "overflow",
      linebreaks: { inline: false },
      get fontPath() {
        return ours() ? folder : undefined;
      },
    },
    // Screen readers get MathML. MathJax's own speech would add megabytes to every page.
    options: {
      ...window.MathJax?.options,
      enableMenu: false,
      menuOptions: {
        settings: { enrich: false, speech: false, braille: false, assistiveMml: true },
      },
    },
  };
}

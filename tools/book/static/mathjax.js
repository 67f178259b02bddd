// MathJax's settings. A formula that is too wide is broken into lines.

{
  const folder = new URL("mathjax", document.currentScript.src).href;
  const ours = () => document.querySelector("script[src*='mathjax/tex-mml']");
  window.MathJax = {
    loader: { load: ["a11y/assistive-mml"] },
    output: {
      displayOverflow: "linebreak",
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

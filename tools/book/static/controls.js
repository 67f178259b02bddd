// A row of sliders, lists, boxes and buttons, drawn from their descriptions:
// { name, kind, label, options: [[text, value], …], value, disabled, hidden }.

import { div, html } from "./board.js";

let sliders = 0;

// Each kind makes its input once, and returns it with a function that brings it up to date.
const KINDS = {
  slider(use) {
    const ticks = html("datalist", { id: `dr-ticks-${sliders++}` });
    const input = html("input", { type: "range", min: 0, list: ticks.id });
    const readout = html("span", { "aria-hidden": "true" });
    let offered = [];
    input.addEventListener("input", () => {
      readout.textContent = offered[input.value][0];
      use(offered[input.value][1]);
    });
    const update = ({ options, value }) => {
      offered = options;
      ticks.replaceChildren(...options.map(([label], k) => html("option", { value: k, label })));
      input.max = options.length - 1;
      input.value = options.findIndex((option) => option[1] === value);
      input.ariaValueText = readout.textContent = options[input.value][0];
    };
    return { input, beside: [readout, ticks], update };
  },
  choice(use) {
    const input = html("select");
    let offered = [];
    input.addEventListener("change", () => use(offered[input.selectedIndex][1]));
    const update = ({ options, value }) => {
      if (String(options) !== String(offered)) {
        input.replaceChildren(...options.map(([text]) => html("option", {}, text)));
      }
      offered = options;
      input.selectedIndex = options.findIndex((option) => option[1] === value);
    };
    return { input, update };
  },
  checkbox(use) {
    const input = html("input", { type: "checkbox" });
    input.addEventListener("change", () => use(input.checked));
    return { input, update: ({ value }) => (input.checked = value) };
  },
  button(use, label) {
    const input = html("button", { type: "button" }, label);
    input.addEventListener("click", () => use(null));
    return { input, update() {} };
  },
};

export function makeControls(descriptions, onUse) {
  const parts = descriptions.map(({ name, kind, label }) => {
    const { input, beside = [], update } = KINDS[kind]((value) => onUse(name, value), label);
    input.ariaLabel = label;
    const element = kind === "button" ? input : html("label", { class: kind }, label, input, beside);
    return { input, element, update };
  });
  return {
    element: div("dr-controls", parts.map((part) => part.element)),
    update(now) {
      now.forEach((control, k) => {
        parts[k].element.hidden = control.hidden;
        parts[k].input.disabled = control.disabled;
        if (!control.hidden) parts[k].update(control);
      });
    },
  };
}

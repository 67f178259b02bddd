// A widget whose states were drawn when the book was built (states.py), and are fetched on demand.
// The controls always stand where they stood for the picture that is shown.

import { div, html } from "./board.js";
import { makeControls } from "./controls.js";
import { makeModel } from "./model.js";
import viewer from "./viewer.js";

class Table {
  constructor({ controls, lists, states }) {
    Object.assign(this, { controls, lists, states });
    this.dials = controls.filter(({ kind }) => kind !== "button");
  }

  text(state, k) {
    return this.lists[state.lists[k]][state.at[k]];
  }

  // The states in which a control has the options that it has here.
  peers(state, k) {
    return this.states.filter((other) => other.lists[k] === state.lists[k] && other.at[k] !== null);
  }

  // With one control moved: the state that keeps the most of the others, the first ones above all.
  nearest(from, k, place) {
    const cost = (state) => [
      ...state.at.map((at, j) => (at === null ? 0 : Math.abs(at - (from.at[j] ?? 0)))),
      state.draw !== from.draw,
    ];
    const compare = (a, b) => a.map((x, j) => x - b[j]).find(Boolean) ?? 0;
    const choices = this.peers(from, k).filter((state) => state.at[k] === place);
    return choices.reduce((a, b) => (compare(cost(b), cost(a)) < 0 ? b : a));
  }

  describe(state) {
    return this.controls.map((control) => {
      const k = this.dials.indexOf(control);
      if (k < 0) return { ...control, disabled: !state.presses[control.name] };
      const places = [...new Set(this.peers(state, k).map(({ at }) => at[k]))].sort((a, b) => a - b);
      const options = places.map((place) => [this.lists[state.lists[k]][place], place]);
      const [value, disabled] = [state.at[k], options.length < 2];
      return { ...control, options, value, disabled, hidden: value === null };
    });
  }
}

function makeView(still, frame) {
  if (!frame.scene) {
    return ({ image, alt }) => Object.assign(still, { src: image, alt });
  }
  const model = makeModel({ scene: frame.scene, angles: frame.home, home: frame.home });
  const el = div("");
  still.replaceWith(el);
  viewer.render({ model, el });
  return ({ scene, home }) => {
    if (String(home) !== String(model.get("home"))) model.set("angles", home);
    model.set("home", home);
    model.set("scene", scene);
  };
}

export async function mountStates(element, index, folder) {
  const table = new Table(index);
  const load = async (state) => (await fetch(new URL(state.file, folder))).json();
  const caption = html("div", { class: "dr-caption", role: "status" });
  const remark = html("div", { class: "dr-remark", "aria-live": "polite" });
  let [shown] = table.states;
  let wanted = shown;
  let origin = null; // where a control began to move, so that passing a value loses nothing
  let turn = 0; // of the draws that a button of chance goes through
  const first = await load(shown);
  const still = element.querySelector("img");
  element.querySelector("a:has(img)")?.replaceWith(still); // the link leads to the opening picture
  const draw = makeView(still, first);

  function show(frame, words = "") {
    draw(frame);
    caption.innerHTML = frame.caption; // the course's own HTML
    remark.textContent = words;
    controls.update(table.describe(shown));
  }

  async function go(state, words) {
    wanted = state;
    element.ariaBusy = true;
    const frame = await load(state).catch(() => null);
    if (wanted !== state) return;
    element.ariaBusy = false;
    if (frame) {
      shown = state;
      show(frame, words);
    } else {
      wanted = shown;
      controls.update(table.describe(shown));
      remark.textContent = "That picture could not be loaded. Check the connection, and try again.";
    }
  }

  const controls = makeControls(table.describe(shown), (name, value) => {
    const k = table.dials.findIndex((dial) => dial.name === name);
    if (k < 0) {
      const results = wanted.presses[name];
      origin = null;
      if (results?.length) return go(table.states[results[++turn % results.length]]);
      return (remark.textContent = "The book does not hold that step. The notebook does.");
    }
    if (origin?.k !== k) origin = { k, from: wanted };
    const { from } = origin;
    const state = table.nearest(from, k, Number(value));
    const moved = table.dials.flatMap(({ label }, j) =>
      j !== k && state.lists[j] === from.lists[j] && state.at[j] !== from.at[j] &&
      state.at[j] !== null && from.at[j] !== null
        ? `${label} to ${table.text(state, j)}`
        : [],
    );
    const words = `The book holds only some settings, so it also moved ${moved.join(", and ")}.`;
    return go(state, moved.length ? words : "");
  });
  element.querySelector(".dr-still").replaceWith(controls.element);
  element.append(caption, remark);
  show(first);
}

// Shows the notebook in front as slides, by its cells' slide types. A cell with no type appears
// together with the one before it, so every press changes what is on the screen.

const [WIDTH, HEIGHT] = [1280, 720]; // of a slide, which is then scaled to the window
const LECTURE = "lecture.ipynb";
const ALWAYS = { PageDown: 1, PageUp: -1 };
const UNLESS_TYPING = { ArrowRight: 1, ArrowDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1 };

const until = async (test) => {
  while (!test()) await new Promise((resolve) => setTimeout(resolve, 100));
  return test();
};

// What is on the screen after each press: [{ slide, cells }].
function stepsOf(cells) {
  const steps = [];
  for (const cell of cells) {
    const type = cell.model.getMetadata("slideshow")?.slide_type;
    const last = steps.at(-1) ?? { slide: 0, cells: [] };
    if (type === "skip" || type === "notes") continue;
    if (type === "slide" || !steps.length) steps.push({ slide: last.slide + 1, cells: [cell] });
    else if (type === "fragment") steps.push({ slide: last.slide, cells: [...last.cells, cell] });
    else last.cells.push(cell);
  }
  return steps;
}

class Deck {
  constructor(panel) {
    this.notebook = panel.content;
    this.path = panel.context.path;
    this.steps = stepsOf(this.notebook.widgets);
    this.stage = this.notebook.node.querySelector(".jp-WindowedPanel-outer");
    this.number = Object.assign(document.createElement("div"), { className: "dr-number" });
    this.listening = new AbortController();
    const options = { capture: true, signal: this.listening.signal };
    addEventListener("keydown", (event) => this.press(event), options);
    addEventListener("pointerdown", () => (this.tabbed = false), options);
    addEventListener("dblclick", (event) => event.stopPropagation(), options); // it would edit
    addEventListener("resize", () => this.fit(), options);
    this.stage.addEventListener("scroll", () => this.count(), options);
    this.growing = new ResizeObserver(() => this.count());
    this.growing.observe(this.stage.querySelector(".jp-WindowedPanel-viewport"));
    this.stage.classList.add("dr-stage");
    document.body.dataset.deck = this.path.endsWith(LECTURE) ? "lecture" : "lesson";
    document.body.append(this.number);
    this.fit();
    const kept = Number(sessionStorage.getItem(`deck ${this.path}`));
    this.show(Math.min(kept, this.steps.length - 1));
  }

  fit() {
    document.body.style.setProperty("--fit", Math.min(innerWidth / WIDTH, innerHeight / HEIGHT));
  }

  get below() {
    return this.stage.scrollHeight - this.stage.clientHeight - this.stage.scrollTop;
  }

  count(ended = false) {
    const more = ended ? "The end. Esc leaves · " : this.below > 2 ? "more ↓ · " : "";
    this.number.textContent = `${more}${this.steps[this.at].slide} / ${this.steps.at(-1).slide}`;
  }

  show(at) {
    const { slide, cells } = this.steps[at];
    const fresh = slide !== this.steps[this.at]?.slide;
    this.at = at;
    sessionStorage.setItem(`deck ${this.path}`, at); // for a reload, or a return after Esc
    for (const cell of this.notebook.widgets) {
      cell.node.toggleAttribute("data-shown", cells.includes(cell));
    }
    if (fresh) this.stage.scrollTop = 0;
    else cells.at(-1).node.scrollIntoView({ block: "nearest" });
    this.count();
  }

  // A slide that is too tall is read to its end before the next one comes.
  turn(way) {
    document.activeElement.blur();
    this.tabbed = false;
    const hidden = way > 0 ? this.below : this.stage.scrollTop;
    const share = hidden < 0.9 * this.stage.clientHeight ? 1 : 0.7; // so that no sliver is left
    if (hidden > 2) this.stage.scrollTop += share * way * this.stage.clientHeight;
    else if (this.steps[this.at + way]) this.show(this.at + way);
    else this.count(way > 0);
  }

  // A control has the arrows only if Tab led to it, so that a clicker still works after a click.
  press(event) {
    const { key, target, shiftKey } = event;
    if (target.closest(".jp-Dialog") || event.ctrlKey || event.metaKey || event.altKey) return;
    this.tabbed ||= key === "Tab";
    const editing = target.closest(".cm-editor, input[type=text]");
    const typing = editing || (this.tabbed && target.closest(".dr-widget"));
    const way = ALWAYS[key] ?? (typing ? 0 : UNLESS_TYPING[key]);
    if (key === "Escape") this.leave();
    else if (way) this.turn(key === " " && shiftKey ? -1 : way);
    else if (typing) return;
    else if (key === "Home" || key === "End") this.show(key === "End" ? this.steps.length - 1 : 0);
    event.stopImmediatePropagation(); // a clicker's other keys would edit the notebook
    if (!["Tab", "F11", "F12"].includes(key)) event.preventDefault();
  }

  leave() {
    this.listening.abort();
    this.growing.disconnect();
    this.number.remove();
    this.stage.classList.remove("dr-stage");
    delete document.body.dataset.deck;
    const [first] = this.steps[this.at].cells;
    this.notebook.activeCellIndex = this.notebook.widgets.indexOf(first);
    first.node.scrollIntoView();
  }
}

const lab = await until(() => window.jupyterapp);
const front = () => (lab.shell.currentWidget?.content?.widgets ? lab.shell.currentWidget : null);
const present = () => front() && !document.body.dataset.deck && new Deck(front());

async function runAndPresent() {
  const deck = present();
  await front().sessionContext.ready;
  await lab.commands.execute("notebook:run-all-cells");
  if (deck && deck.at === 0) deck.stage.scrollTop = 0; // Lab scrolls to the last cell
}

lab.commands.addCommand("deeprecover:present", {
  label: "▶ Run and present",
  caption: "Run every cell, so that the widgets are live, and show the slides. F5 only shows them.",
  execute: runAndPresent,
});
addEventListener("keydown", (event) => {
  if (event.key !== "F5" || event.ctrlKey) return; // a clicker's start button
  event.preventDefault();
  present();
}, true);

await lab.restored;
const panel = await until(front);
await panel.context.ready;
await panel.revealed;
if (panel.context.path.endsWith(LECTURE)) await runAndPresent();

// The grid of taps: a row for each edge and support, with one tab stop and arrow keys inside.

const SUPPORTS = ["S", "S′"];

function roomFor(texts, letter, least, most) {
  const longest = Math.max(...texts.map((text) => text.length));
  return `calc(${Math.min(most, Math.max(least, letter * longest))}px * var(--large))`;
}

class TapGrid {
  constructor(onToggle, onPoint) {
    this.element = html("div", {
      class: "taps scroll",
      role: "group",
      "aria-label": "Taps. Arrow keys move, and Space switches.",
    });
    this.onToggle = onToggle;
    this.onPoint = onPoint; // told the number of the edge under the pointer or the focus
    this.rows = [];
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.element.addEventListener("pointerleave", () => onPoint(null));
    this.element.addEventListener("focusout", () => onPoint(null));
  }

  // The cells are rebuilt only when the network changes, so that the focus survives a click.
  draw(board) {
    const edges = board.edges.map((edge) => [edge.name, edge.layer, edge.offered, edge.on.length]);
    const shape = JSON.stringify([board.columns, board.wraps, edges]);
    if (shape !== this.shape) this.build(board);
    this.shape = shape;
    for (const { cells, edge, support } of this.rows) {
      const { on, colliding } = board.edges[edge];
      for (const { element, column } of cells) {
        const checked = on[support].includes(column);
        element.setAttribute("aria-checked", checked);
        element.classList.toggle("colliding", checked && colliding.includes(column));
      }
    }
  }

  build(board) {
    const order = [...board.edges.keys()];
    order.sort((a, b) => board.edges[a].layer - board.edges[b].layer);
    const layers = [];
    this.rows = [];
    for (const edge of order) {
      const { layer, on } = board.edges[edge];
      layers[layer] ??= div("rows");
      on.forEach((_, support) => layers[layer].append(this.buildRow(board, edge, support)));
    }
    const names = board.edges.map((edge) => edge.name);
    this.element.style.setProperty("--columns", board.columns.length);
    this.element.style.setProperty("--name", roomFor(names, 7.4, 70, 150));
    this.element.style.setProperty("--cell", roomFor(board.columns, 8, 17, 32));
    this.element.replaceChildren(
      ...layers.map((rows, k) => div("layer", div("layer-name", `layer ${k}`), rows)),
    );
    this.stop = this.rows[0].cells[0].element;
    this.stop.tabIndex = 0;
  }

  buildRow(board, edge, support) {
    const { name, offered, on } = board.edges[edge];
    const whose = on.length > 1 ? ` in ${SUPPORTS[support]}` : "";
    const row = this.rows.length;
    const cells = offered.map((column) => {
      const label = `tap ${board.columns[column]} of ${name}${whose}`;
      const wrap = board.wraps[column];
      const attributes = {
        class: wrap === null ? "tap" : "tap wraps",
        role: "checkbox",
        tabindex: -1,
        "aria-label": label,
        title: wrap === null ? label : `${label}, which acts as ${wrap} (mod ${board.n})`,
      };
      const element = html("div", attributes, board.columns[column]);
      element.style.setProperty("--column", column + 1);
      element.addEventListener("click", () => this.onToggle({ support, edge, column }));
      element.addEventListener("focus", () => this.enter(element, row, column));
      return { element, column };
    });
    this.rows.push({ cells, edge, support });
    const element = div(
      `row support-${support}`,
      html("div", { class: "edge-name", title: name }, support === 0 ? name : ""),
      on.length > 1 ? div("support-name", SUPPORTS[support]) : null,
      div("cells", cells.map((cell) => cell.element)),
    );
    element.addEventListener("pointerenter", () => this.onPoint(edge));
    return element;
  }

  enter(element, row, column) {
    this.stop.tabIndex = -1;
    this.stop = element;
    element.tabIndex = 0;
    this.at = { row, column };
    this.wanted = null;
    this.onPoint(this.rows[row].edge);
  }

  focusEdge(edge) {
    this.rows.find((row) => row.edge === edge).cells[0].element.focus();
  }

  press(event) {
    if (event.target !== this.stop || event.ctrlKey || event.altKey || event.metaKey) return;
    const { row, column } = this.at;
    const moves = {
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      ArrowUp: [row - 1, this.wanted ?? column],
      ArrowDown: [row + 1, this.wanted ?? column],
      Home: [row, 0],
      End: [row, Number.MAX_SAFE_INTEGER],
    };
    if (event.key === " " || event.key === "Enter") this.stop.click();
    else if (event.key in moves) this.moveTo(...moves[event.key]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  moveTo(row, column) {
    const cells = this.rows[row]?.cells;
    if (!cells) return;
    const vertical = row !== this.at.row;
    (cells.find((cell) => cell.column >= column) ?? cells.at(-1)).element.focus();
    this.wanted = vertical ? column : null; // the column is kept across a row with a single tap
  }
}

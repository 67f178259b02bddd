// Draws a Scene on a 2-D canvas, and turns it by pointer and keyboard.
// figures/scene.py describes the data and the painting order, and takes the same steps.

const CELLS = 32;
const [WIDTH, HEIGHT] = [800, 460];
const NARROW = 560; // the scene alone. In less room than this, the key goes under it.
const CENTRE = [290, 226];
const RADIUS = 226;
const LIGHT = [-0.48, 0.64, 0.6];
const STEEPEST = 80;
// Degrees of azimuth and elevation. The front of the scene moves the way the arrow points.
const KEYS = { ArrowLeft: [5, 0], ArrowRight: [-5, 0], ArrowUp: [0, -5], ArrowDown: [0, 5] };

const add = (...vectors) => vectors.reduce((a, b) => a.map((x, i) => x + b[i]));
const times = (t, a) => a.map((x) => t * x);
const minus = (a, b) => a.map((x, i) => x - b[i]);
const each = (a, b) => a.map((x, i) => x * b[i]);
const between = (a, b, t) => a.map((x, i) => x + t * (b[i] - x));
const inner = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const diagonal = (a) => a.map((x, k) => a.map((_, i) => (i === k ? x : 0)));
const rgb = (hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16));
const cellsAlong = (v) => Math.max(1, Math.round((Math.max(...v.map(Math.abs)) * CELLS) / 2));

function makeCamera(scene, azimuth, elevation) {
  const [a, e] = times(Math.PI / 180, [azimuth, elevation]);
  const half = [1, 1, scene.height];
  const eye = [Math.cos(e) * Math.cos(a), Math.cos(e) * Math.sin(a), Math.sin(e)];
  const right = [-Math.sin(a), Math.cos(a), 0];
  const up = cross(eye, right);
  const near = eye.map((x) => (x >= 0 ? 1 : -1));
  const scale = RADIUS / Math.hypot(...half);
  return {
    half,
    eye,
    near,
    light: add(...[right, up, eye].map((axis, i) => times(LIGHT[i], axis))),
    order: [Math.cos(a), Math.sin(a), 1e-6 * near[2]],
    inBox: (p) => p.map((x, i) => (x * half[i]) / scene.limits[i]),
    pixels: (p) => [CENTRE[0] + scale * inner(p, right), CENTRE[1] - scale * inner(p, up)],
  };
}

function* facets(patch, camera) {
  const [a, b, c, d] = patch.corners.map(camera.inBox);
  const [m, n] = [b, d].map((corner) => cellsAlong(minus(corner, a).slice(0, 2)));
  const at = (i, j) => between(between(a, b, i / m), between(d, c, i / m), j / n);
  const [front, back] = [patch.colour, patch.back].map(rgb);
  for (let i = 0; i < m; i++) {
    for (let j = 0; j < n; j++) {
      const quad = [at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)];
      const normal = cross(minus(quad[2], quad[0]), minus(quad[3], quad[1]));
      const side = inner(normal, camera.eye) >= 0 ? 1 : -1;
      const lit = (side * inner(normal, camera.light)) / Math.hypot(...normal);
      const matt = times(0.76 + 0.24 * lit, side > 0 ? front : back);
      const colour = between(matt, [255, 255, 255], 0.6 * Math.max(lit, 0) ** 4).map(Math.round);
      yield {
        order: inner(add(...quad), camera.order) / 4,
        outline: quad.map(camera.pixels),
        fill: `rgba(${colour},${patch.opacity})`,
        stroke: patch.opacity === 1 && `rgb(${colour})`,
      };
    }
  }
}

function* strokes(line, camera) {
  const points = line.points.map(camera.inBox);
  const cell = 2 / CELLS;
  for (let k = 1; k < points.length; k++) {
    const n = cellsAlong(minus(points[k], points[k - 1]));
    const at = (i) => between(points[k - 1], points[k], i / n);
    for (let i = 0; i < n; i++) {
      const [x, y, z] = add(at(i + 0.5), times(1.2 * cell, camera.eye));
      const square = [x, y].map((t) => (Math.floor(t / cell) + 0.5) * cell);
      yield {
        order: inner([...square, z], camera.order),
        outline: [at(i), at(i + 1)].map(camera.pixels),
        stroke: line.colour,
        width: line.width,
      };
    }
  }
}

function paint(pen, { outline, fill, stroke, width = 1, dashes = [] }) {
  pen.beginPath();
  outline.forEach((point) => pen.lineTo(...point));
  if (fill) {
    pen.closePath();
    pen.fillStyle = fill;
    pen.fill();
  }
  if (stroke) {
    Object.assign(pen, { strokeStyle: stroke, lineWidth: width });
    pen.setLineDash(dashes);
    pen.stroke();
  }
}

function write(pen, text, [x, y], size, textAlign = "center", weight = "normal") {
  const font = `${weight} ${size}px "DejaVu Sans", Verdana, sans-serif`;
  Object.assign(pen, { font, textAlign, fillStyle: "#222222", strokeStyle: "white" });
  pen.lineWidth = 3.5;
  pen.setLineDash([]);
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function drawWalls(pen, camera) {
  const [x, y, z] = diagonal(each(camera.near, camera.half));
  for (const [wall, u, v] of [[x, y, z], [y, z, x], [z, x, y]]) {
    const at = ([s, t]) => camera.pixels(minus(add(times(s, u), times(t, v)), wall));
    const outline = [[1, 1], [1, -1], [-1, -1], [-1, 1]].map(at);
    paint(pen, { outline, fill: "#F7F7F7", stroke: "#BBBBBB" });
    for (const t of [-0.5, 0, 0.5]) {
      paint(pen, { outline: [[t, -1], [t, 1]].map(at), stroke: "#E3E3E3" });
      paint(pen, { outline: [[-1, t], [1, t]].map(at), stroke: "#E3E3E3" });
    }
  }
}

function drawAxes(pen, scene, camera) {
  const [x, y, z] = diagonal(each(camera.near, camera.half));
  const left = camera.pixels(minus(x, y))[0] <= CENTRE[0] ? minus(x, y) : minus(y, x);
  [minus(y, z), minus(x, z), left].forEach((middle, k) => {
    const centre = camera.pixels(middle);
    const along = minus(camera.pixels(add(middle, diagonal(camera.half)[k])), centre);
    const length = Math.hypot(...along);
    if (length < 25) return;
    let out = times(1 / length, [-along[1], along[0]]);
    if (inner(out, minus(centre, CENTRE)) < 0) out = times(-1, out);
    for (const t of [-0.5, 0, 0.5]) {
      const tick = String(t * scene.limits[k]).replace("-", "−");
      write(pen, tick, add(centre, times(t, along), each(out, [20, 14])), 13);
    }
    const [across, down] = add(centre, each(out, k === 2 ? [48, 0] : [72, 42]));
    pen.save();
    pen.translate(across, Math.min(Math.max(down, 12), HEIGHT - 12));
    pen.rotate(k === 2 ? -Math.PI / 2 : 0);
    write(pen, scene.axes[k], [0, 0], 16);
    pen.restore();
  });
}

function drawKey(pen, title, entries, [x, top], size) {
  write(pen, title, [x, top], size, "left", "bold");
  entries.forEach((item, row) => {
    const [y, width] = [top + 36 + 28 * row, item.width ?? 16];
    pen.fillStyle = item.colour;
    pen.fillRect(x, y - width / 2, 26, width);
    write(pen, item.name, [x + 36, y], size, "left");
  });
}

function draw(canvas, scene, azimuth, elevation, narrow) {
  const named = [...scene.patches, ...scene.lines].filter((item) => item.name);
  const entries = [...new Map(named.map((item) => [item.name, item])).values()];
  const size = narrow ? [NARROW, HEIGHT + 50 + 28 * entries.length] : [WIDTH, HEIGHT];
  const sharpness = Math.min(window.devicePixelRatio || 1, 3);
  [canvas.width, canvas.height] = times(sharpness, size);
  const pen = canvas.getContext("2d", { alpha: false });
  pen.scale(sharpness, sharpness);
  Object.assign(pen, { lineCap: "round", lineJoin: "round", textBaseline: "middle" });
  pen.fillStyle = "white";
  pen.fillRect(0, 0, ...size);
  const camera = makeCamera(scene, azimuth, elevation);
  const place = (point) => camera.pixels(camera.inBox(point));
  drawWalls(pen, camera);
  const pieces = [
    ...scene.patches.flatMap((patch) => [...facets(patch, camera)]),
    ...scene.lines.flatMap((line) => [...strokes(line, camera)]),
  ];
  pieces.sort((a, b) => a.order - b.order).forEach((piece) => paint(pen, piece));
  for (const line of scene.lines.filter((line) => line.name)) {
    paint(pen, { outline: line.points.map(place), stroke: line.colour, width: 1.4, dashes: [4, 6] });
  }
  drawAxes(pen, scene, camera);
  for (const dot of scene.dots) {
    const outline = [place(dot.at), add(place(dot.at), [0.01, 0])];
    paint(pen, { outline, stroke: "white", width: 14 });
    paint(pen, { outline, stroke: dot.colour, width: 11 });
  }
  scene.dots.forEach((dot) => write(pen, dot.label, add(place(dot.at), [10, -14]), 16, "left", "bold"));
  if (narrow) {
    drawKey(pen, scene.title, entries, [20, HEIGHT + 20], 20);
    write(pen, "Drag to turn", [NARROW - 10, 16], 20, "right");
  } else {
    drawKey(pen, scene.title, entries, [NARROW, 100], 15);
    const hint = ["Drag to turn, or Tab here and", "use the arrow keys.", "Home turns it back."];
    hint.forEach((line, row) => write(pen, line, [NARROW, 390 + 18 * row], 13, "left"));
  }
}

function render({ model, el }) {
  const canvas = el.appendChild(document.createElement("canvas"));
  canvas.className = "dr-viewer";
  canvas.tabIndex = 0;
  canvas.setAttribute("role", "application");
  canvas.setAttribute("aria-roledescription", "3-D view, turned by the arrow keys");

  let [frame, narrow] = [0, false];
  function drawNow() {
    frame = 0;
    const [azimuth, elevation] = model.get("angles");
    draw(canvas, model.get("scene"), azimuth, elevation, narrow);
    canvas.setAttribute("aria-label", model.get("scene").alt);
    Object.assign(canvas.dataset, { azimuth, elevation });
  }
  function redraw() {
    frame ||= requestAnimationFrame(drawNow);
  }
  function turnTo([azimuth, elevation]) {
    const upright = Math.min(Math.max(elevation, -STEEPEST), STEEPEST);
    model.set("angles", [((azimuth % 360) + 360) % 360, upright]);
  }

  let grip = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    grip = { angles: model.get("angles"), x: event.clientX, y: event.clientY };
    canvas.setPointerCapture(event.pointerId);
    canvas.focus({ preventScroll: true });
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!grip) return;
    turnTo(add(grip.angles, times(0.4, [grip.x - event.clientX, event.clientY - grip.y])));
  });
  canvas.addEventListener("lostpointercapture", () => {
    grip = null;
    model.save_changes(); // Python hears of a drag only when it ends
  });
  canvas.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Home") turnTo(model.get("home"));
    else if (event.key in KEYS) turnTo(add(model.get("angles"), KEYS[event.key]));
    else return;
    event.preventDefault();
    event.stopPropagation();
    model.save_changes();
  });

  model.on("change:scene", redraw);
  model.on("change:angles", redraw);
  canvas.addEventListener("contextrestored", redraw); // a browser may discard a canvas's pixels
  const resizing = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width) narrow = contentRect.width < NARROW; // a hidden canvas has none
    redraw();
  });
  resizing.observe(canvas);
  drawNow();
  return () => {
    resizing.disconnect();
    cancelAnimationFrame(frame);
  };
}

export default { render };

// Draws on a parcel. The text box is the drawing: this only reads and rewrites it, so the keyboard can do all of it too.
"use strict";

const svg = document.getElementById("drawing"), layer = svg.querySelector("g");
const box = document.getElementById("id_surfaces"), tools = document.getElementById("tools");
const KINDS = new Map([["cut", "cut"], ["semi", "semi_impervious"], ["road", "right_of_way"]]);
const history = [];
let shapes = [], chosen = null, adding = false, dragged = null;

function read() {
  shapes = box.value.split("\n").filter((line) => line.trim()).map((line) => {
    const colon = line.lastIndexOf(":"), corners = line.slice(colon + 1).replace(/\s*,\s*/g, ",");
    const rings = corners.split("|").map((ring) => ring.trim().split(/\s+/).map((pair) => pair.split(",").map(Number)));
    const sound = rings.flat().every((corner) => corner.length === 2 && corner.every(Number.isFinite));
    return { name: line.slice(0, Math.max(colon, 0)).trim(), rings: sound ? rings : [], line: sound ? null : line };
  });
  chosen = null;
  adding = false;
}

function write() {
  const text = (shape) => shape.line ?? `${shape.name}: ${shape.rings.map((ring) => ring.join(" ")).join(" | ")}`;
  history.push(box.value);
  box.value = shapes.map(text).join("\n");
}

function element(name, attributes) {
  const made = document.createElementNS(svg.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return layer.appendChild(made);
}

function squareFeet(ring) {
  const twice = ring.reduce((sum, [x, y], i) => sum + x * ring.at(i - 1)[1] - y * ring.at(i - 1)[0], 0);
  return Math.round(Math.abs(twice) / 2).toLocaleString("en-US");
}

function show() {
  layer.replaceChildren();
  for (const shape of shapes) {
    const rings = shape.rings.filter((ring) => ring.length);
    const d = rings.map((ring) => `M${ring.map(([x, y]) => `${x},${-y}`).join(" ")}Z`).join(" ");
    const kind = shape === chosen ? "chosen" : KINDS.get(shape.name.split(" ")[0]) ?? "impervious";
    element("path", { d, class: kind }).shape = shape;
  }
  for (const corner of chosen?.rings.flat() ?? []) {
    element("circle", { cx: corner[0], cy: -corner[1], r: 7 / svg.getScreenCTM().a }).corner = corner;
  }
  svg.classList.toggle("adding", adding);
  const able = { add: !adding, cut: !adding, finish: adding && chosen.rings[0].length > 2, remove: chosen, undo: history.length && !adding };
  for (const button of tools.querySelectorAll("button")) button.disabled = !able[button.dataset.do];
  document.getElementById("said").textContent = chosen ? `${chosen.name}: about ${squareFeet(chosen.rings[0])} sq ft` : "Nothing is chosen.";
}

function feet(event) {
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [Math.round(point.x * 10) / 10, Math.round(-point.y * 10) / 10];
}

function begin(name) {
  shapes.push(chosen = { name, rings: [[]] });
  adding = true;
}

const actions = {
  add: () => begin("Drawn"),
  cut: () => begin("cut Not impervious"),
  finish() { adding = false; write(); },
  remove() { shapes = shapes.filter((shape) => shape !== chosen); chosen = null; adding = false; write(); },
  undo() { box.value = history.pop(); read(); },
};

tools.addEventListener("click", (event) => { actions[event.target.dataset.do]?.(); show(); });
box.addEventListener("input", () => { read(); show(); });
box.form.addEventListener("submit", () => { if (adding && chosen.rings[0].length > 2) write(); });
svg.addEventListener("pointerdown", (event) => {
  if (event.target.corner) {
    dragged = event.target.corner;
    svg.setPointerCapture(event.pointerId);
  } else if (adding) chosen.rings[0].push(feet(event));
  else chosen = event.target.shape ?? null;
  show();
});
svg.addEventListener("pointermove", (event) => {
  if (dragged) { dragged.splice(0, 2, ...feet(event)); show(); }
});
svg.addEventListener("pointerup", () => {
  if (dragged && !adding) write();
  dragged = null;
  show();
});
tools.hidden = false;
read();
show();

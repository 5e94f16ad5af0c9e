// Nodes and edges on a canvas. Cytoscape is loaded when the first is drawn.

import { h } from "./dom.js";
import { shortened } from "./format.js";
import { main } from "./router.js";
import { wordParts } from "./text.js";

const WIDE = {
  row: 28,
  halfWidth: 110,
  fit: (label) => label,
  label: { "text-wrap": "ellipsis", "text-max-width": 220 },
};
// Sized to fit a phone at full scale, since zooming out would shrink the labels.
const NARROW = { row: 48, halfWidth: 36, fit: wrapped, label: { "text-wrap": "wrap" } };
const [LINES, LINE_CHARACTERS] = [3, 15];
const PADDING = 8;
const phone = matchMedia("(max-width: 44rem)");
const CLOSEST_FIT = 1.1;
const LEGEND = { name: "A name", file: "A file", person: "A person", topic: "A topic", memory: "A memory" };
let failures = 0;

/**
 * Two arcs of nodes, `left` and `right`, with their labels outside, so that none can cover another.
 * A node is `{id, label, type, size?, href?}`, and an edge `{source, target, label?}`.
 */
export function drawing(left, right, edges) {
  const shape = phone.matches ? NARROW : WIDE;
  const height = shape.row * Math.max(left.length, right.length, 8);
  const container = h(".canvas", { role: "img", "aria-label": "A drawing of what is listed beside it" });
  container.style.setProperty("--height", `${height + 2 * PADDING}px`);
  const nodes = [...arc(left, -1, shape, height), ...arc(right, 1, shape, height)];
  const positions = new Map(nodes.map((node) => [node.data.id, node.position]));
  const elements = { nodes, edges: bent(edges, positions, shape.halfWidth) };
  main.addEventListener("shown", () => container.isConnected && draw(container, elements, shape), { once: true });
  const types = [...new Set(nodes.map((node) => node.data.type))];
  const legend = h(
    "ul.legend",
    { "aria-label": "Legend" },
    types.map((type) => h(`li.${type}`, LEGEND[type])),
  );
  return h(".card.drawing", container, legend);
}

/** A browser remembers that an import failed, so each new attempt has a new address. */
async function library() {
  try {
    return (await import(`./vendor/cytoscape-3.35.1.min.js${failures ? `?${failures}` : ""}`)).default;
  } catch {
    failures += 1;
    dispatchEvent(new Event("silence"));
  }
}

/** In a few short lines, broken between words or the parts of a name. Cytoscape would break them anywhere. */
function wrapped(label) {
  const lines = [""];
  for (const part of label.split(/(?<=[ -])|(?=\.\w)/).flatMap(wordParts)) {
    if (lines.at(-1) && (lines.at(-1) + part).trimEnd().length > LINE_CHARACTERS) lines.push("");
    lines[lines.length - 1] += part;
  }
  if (lines.length > LINES) lines.splice(LINES - 1, Infinity, `${lines[LINES - 1].trimEnd()}…`);
  return lines.map((line) => shortened(line.trimEnd(), LINE_CHARACTERS + 1)).join("\n");
}

function arc(nodes, side, { halfWidth, fit }, height) {
  return nodes.map((node, place) => {
    const down = (place + 0.5) / nodes.length - 0.5;
    return {
      data: { ...node, label: fit(node.label), side },
      position: { x: side * halfWidth * Math.sqrt(1 - 3 * down ** 2), y: down * height },
    };
  });
}

/** An edge within one arc bows inwards, clear of the nodes between its ends. */
function bent(edges, positions, halfWidth) {
  return edges.map((edge) => {
    const [from, to] = [positions.get(edge.source), positions.get(edge.target)];
    const bow = Math.sign(to.y - from.y) * Math.min(Math.abs(to.y - from.y) * 0.45, 2 * halfWidth);
    return { data: { ...edge, bend: from.x * to.x > 0 ? Math.sign(from.x) * bow : 0 } };
  });
}

async function draw(container, elements, shape) {
  const cytoscape = await library();
  if (!cytoscape || !container.isConnected) return;
  const layout = { name: "preset", padding: PADDING };
  const graph = cytoscape({
    container,
    elements,
    layout,
    style: styles(shape),
    minZoom: 0.2,
    maxZoom: 3,
    autounselectify: true,
    // On a phone it is taller than the screen, so a swipe must scroll the page.
    userPanningEnabled: shape === WIDE,
    autoungrabify: shape === NARROW,
  });
  graph.zoom(Math.min(graph.zoom(), CLOSEST_FIT));
  graph.center();
  graph.on("tap", "node[href]", (event) => location.assign(event.target.data("href")));
  graph.on("mouseover mouseout", "node[href]", (event) =>
    container.classList.toggle("pointing", event.type === "mouseover"),
  );
  graph.on("mouseover mouseout", "node", (event) =>
    event.target.connectedEdges().toggleClass("lit", event.type === "mouseover"),
  );
  const restyle = () => graph.style(styles(shape));
  const leave = () => {
    removeEventListener("theme", restyle);
    graph.destroy();
  };
  addEventListener("theme", restyle);
  main.addEventListener("leave", leave, { once: true });
}

/** A canvas knows no custom properties, so an element resolves them. */
function colour(name) {
  const probe = main.appendChild(h(".probe", { "--probed": `var(--${name})` }));
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

function styles(shape) {
  const [text, muted, edge, accent, warn, bad, surface] = [
    "text",
    "muted",
    "edge",
    "accent",
    "warn",
    "bad",
    "surface",
  ].map(colour);
  const lettering = {
    label: "data(label)",
    "font-family": getComputedStyle(main).fontFamily,
    "text-outline-color": surface,
    "text-outline-width": 2,
  };
  const beside = { "text-valign": "center", "text-events": "yes", ...shape.label };
  return Object.entries({
    node: { ...lettering, ...beside, "font-size": 13, color: text, "background-color": muted, width: 10, height: 10 },
    "node[side<0]": { "text-halign": "left", "text-margin-x": -7 },
    "node[side>0]": { "text-halign": "right", "text-margin-x": 7 },
    "node[type='topic']": { "background-color": accent },
    "node[type='name']": { "background-color": warn, shape: "round-diamond", width: 16, height: 16 },
    "node[type='file']": { "background-color": accent, shape: "round-rectangle" },
    "node[type='person']": { "background-color": bad },
    "node[size]": { width: "data(size)", height: "data(size)" },
    edge: {
      width: 1.2,
      "line-color": edge,
      "curve-style": "unbundled-bezier",
      "control-point-distances": "data(bend)",
    },
    "edge[label]": {
      ...lettering,
      "font-size": 11,
      color: muted,
      "target-arrow-shape": "triangle",
      "target-arrow-color": edge,
    },
    "edge.lit": { width: 2, "line-color": accent, "target-arrow-color": accent },
  }).map(([selector, style]) => ({ selector, style }));
}

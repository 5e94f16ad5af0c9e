// The names, files and people that memories are about, the topics that they fall into, and one memory's neighbours.

import { call } from "../api.js";
import { h } from "../dom.js";
import { drawing } from "../drawing.js";
import { memories, number, shortened } from "../format.js";
import { card, empty, filters, heading, link, note, searchBox, unlessRefused, views } from "../parts.js";
import { address } from "../router.js";
import { memoryList } from "../rows.js";
import { breakable, plain } from "../text.js";
import { relationName } from "../words.js";
import { lookNow } from "./insights.js";
import { results } from "./memory.js";

const CATEGORIES = 30;
const MEMORIES = 14;
const ENTITIES = 14; // of each type
const SUGGESTED = 200;
const LABEL = 60;
const TYPES = { name: "Names", file: "Files", person: "People" };

export default async function graph(wanted) {
  const { category, memory } = wanted;
  if (memory) return neighbours(memory);
  if (category) return contents(category);
  const [view, tabs] = views("graph", ["Names, files and people", "Topics"], wanted);
  const title = heading("Graph", "What the memories are about. A line joins two things that come up together.");
  return [title, tabs, await (view === "Topics" ? categories() : entities(wanted))];
}

const layout = (left, right, edges, outline) =>
  h(".columns.wide-first", drawing(left, right, edges), h(".card.outline", outline));
const back = () => link("Back to the whole graph", "graph");
const sized = (count, most) => 10 + 16 * Math.sqrt(count / most);
const entityNode = (id, name, type = "name") => ({
  id,
  type,
  label: shortened(type === "file" ? name.split("/").slice(-2).join("/") : name, LABEL),
  href: address("graph", { about: name }),
});
const memoryNode = ({ id, content }) => ({
  id,
  type: "memory",
  label: shortened(plain(content), LABEL),
  href: address("graph", { memory: id }),
});

async function entities(wanted) {
  const about = wanted.about?.trim();
  const nothing = "No memory mentions this. Try a part of the name.";
  const [known, drawn, list] = await Promise.all([
    call("list_entities", { limit: SUGGESTED, kinds: ["fact", "rule", "episode"] }),
    unlessRefused(call("list_entities", { about, limit: ENTITIES }).then((found) => web(found, about))),
    about && unlessRefused(results("graph", wanted, { about }, nothing)),
  ]);
  const names = [...new Set(known.entities.map((each) => each.name))];
  const search = filters("graph", searchBox("about", about, "A service, a file or a person", "Show", names));
  return [search, about && h(".row.apart", h("h2", `Everything about ${about}`), back()), drawn, list];
}

function web({ entities, links, studied, total }, about) {
  if (!studied) return !about && card(null, empty("Nothing to draw yet", "The graph grows as memories are stored."));
  const most = Math.max(...entities.map((each) => each.memories));
  const nodes = entities.map(({ name, type, memories }, place) => ({
    ...entityNode(`${place}`, name, type),
    size: sized(memories, most),
  }));
  const files = nodes.filter((node) => node.type === "file");
  const right = files.length ? files : nodes.slice(Math.ceil(nodes.length / 2));
  const left = nodes.filter((node) => !right.includes(node));
  const line = ({ name, memories }) =>
    h("li.row.apart", link(breakable(name), "graph", { about: name }), h("span.muted", number(memories)));
  const section = ([type, alike]) => [h("h2", TYPES[type]), h("ul.entities.counted", alike.map(line))];
  const outline = [...Map.groupBy(entities, (each) => each.type)].map(section);
  const edges = links.map(({ a, b }) => ({ source: `${a}`, target: `${b}` }));
  const sample = studied < total ? `the latest ${number(studied)} of ${memories(total)}` : memories(total);
  return [
    layout(left, right, edges, outline),
    note(`What comes up most in ${sample}. Choose or name one to see everything about it, however old.`),
  ];
}

async function categories() {
  const { categories, routes, omitted } = await call("list_categories", { limit: CATEGORIES });
  if (!categories.length) {
    const text = "They are found each night, once there are enough memories to tell topics apart.";
    return card(null, empty("No topics yet", text, lookNow()));
  }
  const node = ({ category_id: id, name, size }) => ({
    id,
    type: "topic",
    label: shortened(name, LABEL),
    size: sized(size, categories[0].size),
    href: address("graph", { category: id }),
  });
  const line = ({ category_id, name, size, group_id, user_id }) =>
    h(
      "li",
      link(name, "graph", { category: category_id }),
      h(".byline", `${memories(size)} · ${group_id ?? "private"} · ${user_id}`),
    );
  const outline = h(
    "ul.list",
    categories.map(line),
    omitted > 0 && h("li.muted", `and ${number(omitted)} smaller ones`),
  );
  const nodes = alongRoutes(categories, routes).map(node);
  const right = nodes.splice(0, nodes.length / 2);
  const edges = routes.map(({ a, b }) => ({ source: a, target: b }));
  return [
    layout(nodes.reverse(), right, edges, outline),
    note("A topic is a cluster of like memories, as of last night. Those that are like no others are in none."),
  ];
}

/** Depth first, so that joined categories stand together. */
function alongRoutes(categories, routes) {
  const seen = new Set();
  const visit = (id) => {
    if (seen.has(id)) return;
    seen.add(id);
    for (const { a, b } of routes) if (a === id || b === id) visit(a === id ? b : a);
  };
  const byId = new Map(categories.map((category) => [category.category_id, category]));
  for (const id of byId.keys()) visit(id);
  return [...seen].map((id) => byId.get(id));
}

async function contents(category_id) {
  const { category, entities: all, memories: rows } = await call("get_category", { category_id, limit: MEMORIES });
  const entities = all.toSorted((one, other) => other.memory_ids.length - one.memory_ids.length).slice(0, ENTITIES);
  const centre = { id: category_id, type: "topic", label: shortened(category.name, LABEL), size: 28 };
  const named = entities.map(({ name }) => entityNode(`entity:${name}`, name));
  const edges = [
    ...rows.map((row) => ({ source: category_id, target: row.id })),
    ...entities.flatMap(({ name, memory_ids }) => memory_ids.map((id) => ({ source: id, target: `entity:${name}` }))),
  ];
  const about = `The most typical of its ${memories(category.size)}, and the names in them.`;
  return [
    heading(category.name, about, back()),
    layout(named.toSpliced(named.length / 2, 0, centre), rows.map(memoryNode), edges, memoryList(rows)),
  ];
}

async function neighbours(memory_id) {
  const graph = await call("get_memory_graph", { memory_id, limit: MEMORIES });
  const { memory: rows, entity: entities = [] } = Object.groupBy(graph.nodes, (node) => node.node_type);
  const [first, ...others] = rows.map(memoryNode);
  const centre = { ...first, size: 22, href: address("record", { id: memory_id }) };
  const left = [centre, ...entities.map(({ id, content }) => entityNode(id, content))];
  const edge = ({ source, target, edge_type }) => ({
    source,
    target,
    ...(edge_type !== "MENTIONS" && { label: relationName(edge_type) }),
  });
  const about = graph.complete ? "What it is linked to, within two steps." : "The nearest of what it is linked to.";
  return [heading("Around one memory", about, back()), layout(left, others, graph.edges.map(edge), memoryList(rows))];
}

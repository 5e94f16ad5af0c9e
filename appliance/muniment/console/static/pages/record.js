// One memory: where it came from, what it replaced, what it is linked to, and what the reader can do to it.

import { asking, change, notify } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { changes, withActions } from "../editing.js";
import { capitalised, day, memories, moment, shortened } from "../format.js";
import { badge, card, facts, heading, link, note, textArea } from "../parts.js";
import { isAdmin } from "../rights.js";
import { address, go } from "../router.js";
import { byline, kindOf, memoryLink, memoryList, memoryRow, speakerOf } from "../rows.js";
import { breakable, compact, formatted } from "../text.js";
import { relationName, tierName } from "../words.js";

const LONGEST = 20_000;
const AROUND = 3;
const MOST_AROUND = 50;

export default async function record({ id, around }) {
  const reach = Math.min(parseInt(around) || AROUND, MOST_AROUND);
  const [found, graph] = await Promise.all([
    call("get_memory", { memory_id: id, around: reach }),
    call("get_memory_graph", { memory_id: id, depth: 1 }),
  ]);
  const [memory] = await withActions([found]);
  const about = memory.metadata;
  const text = h("p.statement", speakerOf(about), formatted(shortened(memory.content, LONGEST)));
  const whole =
    !text.textContent.endsWith(memory.content) &&
    h("details", h("summary", "The whole text, as it is stored"), h("pre.briefing", memory.content));
  const sources = memory.sources.length ? memoryList(memory.sources) : note("It was stored as it stands.");
  const isRaw = ["turn", "section"].includes(kindOf(about));
  return [
    heading(capitalised(kindOf(about)), link("Back to all memories", "memory")),
    card(null, h(".stack", text, whole, byline(about), actions(memory))),
    h(
      ".columns.wide-first",
      h(
        ".stack",
        isRaw ? surroundings(memory, reach) : [card("Source", sources), card("History", history(memory))],
        card("Links", links(memory, graph), link("Show in the graph", "graph", { memory: memory.id })),
      ),
      card("Details", details(memory)),
    ),
  ];
}

function surroundings(memory, reach) {
  const { id, before = [], after = [] } = memory;
  const here = h("li.here", { "aria-current": "true" }, h("b", "This one: "), compact(shortened(memory.content, 200)));
  const goesOn = Math.max(before.length, after.length) === reach && reach < MOST_AROUND;
  const [earlier, later] = [before, after].map((rows) => rows.map((row) => memoryRow(row)));
  const more = goesOn && link("Show more", "record", { id, around: reach * 4 });
  return card("Before and after it", h("ul.list", earlier, here, later), more);
}

const degree = (share) => ["Low", "Medium", "High"][Math.min(Math.floor(share * 3), 2)];

function details(memory) {
  const about = memory.metadata;
  const topics = (names) =>
    names?.length > 0 &&
    h(
      ".byline",
      names.map((name) => link(breakable(name), "graph", { about: name })),
    );
  return facts({
    "Stored by": about.author,
    "Belongs to": memory.owner,
    About: about.user_id !== memory.owner && about.user_id,
    Where: about.group_id ? `The group ${about.group_id}` : `${memory.owner}'s private space`,
    "Also known to": about.holders?.join(", "),
    "Kept as": tierName(about.tier),
    Mentions: topics(memory.entities),
    Files: topics(about.files),
    Stored: moment(memory.recorded_at),
    Importance: degree(memory.importance),
    Certainty: degree(memory.certainty),
    Usefulness: degree(memory.utility),
    Session: about.session_id && h("code", about.session_id),
    Id: h("code", memory.id),
    Audit: isAdmin() && link("Who touched it", "audit", { record_id: memory.id }),
  });
}

function history(memory) {
  const version = ({ id, content, author, valid_from, valid_to }) => {
    const held = valid_to ? `${day(valid_from)} to ${day(valid_to)}` : `since ${day(valid_from)}`;
    return h(
      "li.memory",
      memoryLink(id, content),
      h(".byline", `${held} · by ${author}`, id === memory.id && badge("this version")),
    );
  };
  return memory.history.length > 1
    ? h("ul.list", memory.history.map(version).reverse())
    : note("This is its only version.");
}

function links(memory, { nodes, edges }) {
  const others = new Map(nodes.filter((node) => node.node_type === "memory").map((node) => [node.id, node]));
  const isSource = ({ edge_type, target }) => edge_type === "PART_OF" && memory.sources.some(({ id }) => id === target);
  const isIts = ({ source, target }) => [source, target].includes(memory.id) && others.has(target);
  const shown = edges.filter((edge) => isIts(edge) && !isSource(edge));
  const line = ({ source, target, edge_type }) => {
    const other = others.get(source === memory.id ? target : source);
    const name = relationName(edge_type);
    const relation = source === memory.id ? `this one ${name} it` : `it ${name} this one`;
    const isOpen = memory.metadata.disputed_by?.includes(other.id);
    const conflict = link(isOpen ? "See the conflict" : "See how it was settled", "conflicts", {
      view: isOpen ? "Open" : "Settled",
      owner: memory.owner,
    });
    const about = h(".byline", badge(relation), edge_type === "CONTRADICTS" && conflict);
    return h("li.memory", memoryLink(other.id, other.content), about);
  };
  return shown.length ? h("ul.list", shown.map(line)) : note("No other memory is linked to it.");
}

function actions(memory) {
  const { id, content, can, metadata } = memory;
  const run = (operation, values) => call(operation, { memory_id: id, ...values });
  const correction = () => ({
    title: "Correct this memory",
    text: "It is replaced for all who hold it. The present wording is kept as history.",
    fields: textArea("New wording", "new_content", content, { required: true }),
    run: (values) => run("update_memory", values),
    done: (reply) => go("record", { id: reply.memory_id }),
  });
  const erasure = async () => ({
    title: "Erase this memory",
    ...erasurePreview(await run("erase", { dry_run: true })),
    danger: true,
    typed: "ERASE",
    run: () => run("erase"),
    done: (reply) => {
      go("memory");
      notify(`Erased ${memories(reply.erased)}.`);
    },
  });
  const [pin, pinned, hint] = metadata.pinned
    ? ["Unpin", "Unpinned.", "Let it be corrected or archived again."]
    : ["Pin", "Pinned. Nothing will replace or archive it.", "Keep anything from replacing or archiving it."];
  const isPinnable = can.change && (metadata.pinned || !can.restore);
  return [
    h(
      ".row",
      can.correct && asking("Correct", correction, "primary", "Reword it, and keep this wording as history."),
      isPinnable && change(pin, () => run("pin_memory", { pinned: !metadata.pinned }), pinned, { hint }),
      changes([memory]),
      isAdmin() && [
        h("a.button", { href: address("trace", { id }), title: "Who said it, and who was told." }, "Trace"),
        asking("Erase", erasure, "danger", "Remove it for good, from the backups too."),
      ],
    ),
    !can.change && !can.withdraw && note("You can read this, but your role does not let you change it."),
    can.change && metadata.pinned && note("It is pinned. Unpin it to correct or archive it."),
  ];
}

const erasurePreview = ({ erased, memories: listed = [] }) => ({
  text: `This removes ${memories(erased)} for good, counting its other versions, other people's copies, what was derived from it and the message that it was split from. Archiving would keep them.`,
  fields: h(
    "ul",
    listed.slice(0, 10).map((each) => h("li", `${each.current ? "Current" : "Past"}, ${each.owner}: ${each.excerpt}`)),
    erased > 10 && h("li", `and ${erased - 10} more`),
  ),
});

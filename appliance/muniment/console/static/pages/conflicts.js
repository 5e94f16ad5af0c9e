import { change } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { withActions } from "../editing.js";
import { counted, moment } from "../format.js";
import { badge, card, choice, empty, field, filters, heading, hidden, orAny, pager } from "../parts.js";
import { unlessRefused, views } from "../parts.js";
import { groupIds } from "../rights.js";
import { byline, memoryLink, speakerOf } from "../rows.js";

const LIMIT = 8;
const SOURCES_SHOWN = 2;

export default async function conflicts(wanted) {
  const { group_id, owner, project } = wanted;
  const [view, tabs] = views("conflicts", ["Open", "Settled"], wanted, { group_id, owner, project });
  const [{ groups }, { projects, users }, list] = await Promise.all([
    call("list_groups"),
    call("list_facets"),
    unlessRefused(cards(view === "Settled", wanted)),
  ]);
  return [
    heading("Conflicts", "Two memories that disagree. Until a conflict is settled, agents are told both sides."),
    tabs,
    filters(
      "conflicts",
      hidden("view", view),
      h(
        ".fields",
        choice("Group", "group_id", orAny(groupIds(groups)), group_id),
        field("Person on either side", "owner", { value: owner, suggestions: Object.keys(users) }),
        choice("Project", "project", orAny(Object.keys(projects)), project),
        h("button.primary", "Filter"),
      ),
    ),
    list,
  ];
}

async function cards(areSettled, wanted) {
  const { group_id, owner, project, cursor } = wanted;
  const chosen = { group_id, owner, project, project_only: true, cursor, limit: LIMIT };
  const page = await (areSettled ? call("list_settled_conflicts", chosen) : call("list_conflicts", chosen));
  const state = areSettled ? "settled" : "open";
  const pages = pager("conflicts", wanted, page.next_cursor);
  if (!page.conflicts.length && cursor) {
    return [card(null, empty("None on this page", `There may be ${state} conflicts on another.`)), pages];
  }
  if (!page.conflicts.length) {
    const usual = areSettled
      ? "Those that have been settled can be reopened here."
      : "Memories that disagree appear here.";
    const text = group_id || owner || project ? "Try fewer filters." : usual;
    return card(null, empty(`No ${state} conflicts`, text));
  }
  return [
    h("h2", areSettled ? "Settled, the latest first" : counted(page.total, "open conflict")),
    await Promise.all(page.conflicts.map(dispute)),
    pages,
  ];
}

async function resolve(from, to, resolution) {
  const reply = await call("resolve_contradiction", { from_id: from.id, to_id: to.id, resolution });
  if (!reply.resolved && resolution !== "reopen") throw new Error("This conflict has been settled meanwhile.");
}

async function dispute({ existing_memory_id, new_memory_id, settled_at, superseded }) {
  const sides = [existing_memory_id, new_memory_id].map((memory_id) => call("get_memory", { memory_id }));
  const [old, fresh] = await withActions(await Promise.all(sides));
  const reopen = () => resolve(old, fresh, "reopen");
  const settling = (label, from, to, resolution, done, hint) =>
    change(label, () => resolve(from, to, resolution), done, { undo: reopen, hint });
  const keeping = (memory, rival) =>
    rival.can.correct &&
    settling(
      "Keep this one",
      memory,
      rival,
      "retract",
      "Settled. The other is now history.",
      "The other becomes history.",
    );
  const outcome = (memory) => !superseded.includes(memory.id) && badge("kept", "good");
  const side = (memory, rival, title) =>
    h(
      ".side-of",
      h("h3", title),
      memoryLink(memory.id, memory.content),
      byline({ ...memory.metadata, disputed_by: null }),
      evidence(memory),
      h(".row", settled_at ? outcome(memory) : keeping(memory, rival)),
    );
  const footer = () => {
    if (settled_at) {
      const undone = superseded.length ? [old, fresh].filter((each) => superseded.includes(each.id)) : [old];
      const mayReopen = undone.every((each) => each.can.change);
      return [
        h("span.muted", `Settled on ${moment(settled_at)}`),
        mayReopen && change("Reopen", reopen, "It is open again.", { hint: "Take the decision back, and ask again." }),
      ];
    }
    if (!old.can.change) return h("span.muted", `To overrule the first takes ${old.owner} or a moderator.`);
    return settling("Both are true", fresh, old, "confirm", "Settled. Both are kept.", "Keep both, and ask no more.");
  };
  return h(
    "section.card.dispute",
    { "data-key": `${old.id} ${fresh.id}` },
    h(".columns", side(old, fresh, "Stored first"), side(fresh, old, "Stored later")),
    h("footer.row.end", footer()),
  );
}

function evidence({ sources, metadata }) {
  const quote = ({ id, content, metadata }) => h("blockquote", memoryLink(id, content, speakerOf(metadata)));
  const quotes = sources.length
    ? sources.slice(0, SOURCES_SHOWN).map(quote)
    : h("p.muted", "Stated directly, with no source.");
  return h(".evidence", quotes, metadata.holders && h("p.muted", `Held by ${metadata.holders.join(", ")}.`));
}

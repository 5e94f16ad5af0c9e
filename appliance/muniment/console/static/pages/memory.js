// Search, or with no query the latest memories. Every filter holds either way.

import { call } from "../api.js";
import { h } from "../dom.js";
import { addFact, addRule, selectableList } from "../editing.js";
import { counted, memories, number } from "../format.js";
import { card, choice, empty, field, filters, heading, offsetIn, offsetPager, orAny } from "../parts.js";
import { searchBox, tick, unlessRefused } from "../parts.js";
import { groupIds, isAdmin } from "../rights.js";
import { memoryTabs } from "../rows.js";
import { KINDS, TIERS } from "../words.js";

const LIMIT = 25;
const MODES = [
  ["", "Best first"],
  ["recent", "Recent first"],
  ["deep", "Read closely (slower)"],
];
const ARCHIVED = [
  ["", "Leave out"],
  ["with", "Include"],
  ["only", "Only those"],
];

export default async function memory(wanted) {
  const [{ groups }, facets, list] = await Promise.all([
    call("list_groups"),
    call("list_facets", { archived: "with" }),
    unlessRefused(results("memory", wanted, selection(wanted))),
  ]);
  const projects = Object.keys(facets.projects);
  const about = isAdmin()
    ? "Search every space. Opening someone's private memories is audited."
    : "Search your own memory, your groups', and what has been opened to you.";
  return [
    heading("Memory", about, addFact(groups, projects, wanted.project), addRule(groups, projects, wanted.project)),
    memoryTabs("Search"),
    searchForm(wanted, groups, facets),
    list,
  ];
}

function selection({ query, mode, group_id, user_id, project, tier, kind, tag, superseded, ...rest }) {
  const { time_from, time_to, as_of, archived } = rest;
  const lists = { kinds: kind && [kind], tags: tag && [tag], include_superseded: Boolean(superseded) };
  return {
    query: query?.trim(),
    mode,
    group_id,
    user_id,
    project,
    tier,
    time_from,
    time_to,
    as_of,
    archived,
    ...lists,
  };
}

/** One page of what `chosen` selects, with links to the others. */
export async function results(page, wanted, chosen, none = "Try other words, or fewer filters.") {
  const offset = offsetIn(wanted);
  const browse = (offset, limit) => call("browse_memories", { ...chosen, offset, limit });
  const { memories: rows, more, total } = await browse(offset, LIMIT);
  const pages = offsetPager(page, wanted, LIMIT, more);
  if (!rows.length) return [card(null, empty("Nothing found", none)), pages];
  const [first] = chosen.query && offset ? (await browse(0, 1)).memories : rows;
  const range = `${number(offset + 1)} to ${number(offset + rows.length)}`;
  const amount = (count) => (chosen.kinds?.length === 1 ? counted(count, chosen.kinds[0]) : memories(count));
  const title = chosen.query
    ? `Results ${range}`
    : `${amount(total)}, latest first${total > LIMIT ? `: ${range}` : ""}`;
  return [card(title, await selectableList(rows, first.score)), pages];
}

function searchForm(wanted, groups, { projects, users }) {
  const { query, offset, ...narrowing } = wanted;
  const among = (label, name, options) => choice(label, name, options, wanted[name]);
  const date = (label, name) => field(`${label} (UTC)`, name, { value: wanted[name], type: "date" });
  const fields = h(
    ".fields",
    among("Kind", "kind", orAny(KINDS)),
    among("Group", "group_id", orAny([["private", "My private space"], ...groupIds(groups)])),
    among("Project", "project", orAny(Object.keys(projects))),
    field("Person", "user_id", { value: wanted.user_id, suggestions: Object.keys(users) }),
    field("Tag", "tag", { value: wanted.tag }),
    among("Kept as", "tier", orAny(TIERS)),
    date("From", "time_from"),
    date("To", "time_to"),
    date("True on", "as_of"),
    among("Archived", "archived", ARCHIVED),
    among("Ranking of a search", "mode", MODES),
    tick("Replaced ones too", "superseded", wanted.superseded),
    h("button", "Apply"),
  );
  const count = Object.keys(narrowing).length;
  return filters(
    "memory",
    searchBox("query", query, "Words or a question"),
    h("details", { open: count > 0 }, h("summary", count ? `Filters (${count})` : "Filters"), fields),
  );
}

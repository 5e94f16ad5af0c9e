// A memory as lists show it.

import { h } from "./dom.js";
import { day } from "./format.js";
import { badge, tabs } from "./parts.js";
import { address } from "./router.js";
import { compact } from "./text.js";
import { signalName } from "./words.js";

const SIGNALS_SHOWN = 6;
const WEAK_SCORE = 0.25;
const WEAK_SHARE = 0.55; // of the best score

export const memoryTabs = (current) =>
  tabs(current, [
    ["Search", "memory"],
    ["Timeline", "timeline"],
  ]);

export const memoryLink = (id, text, lead) =>
  h("a.content", { href: address("record", { id }) }, lead, compact(text));

/** A lesson is an agent's words unless it says otherwise. */
export function speakerOf({ kind, speaker }) {
  const isPlain = kind === "lesson" && ["assistant", "agent"].includes(speaker);
  return speaker && !isPlain && h("b", `${speaker}: `);
}

export const kindOf = (about) => about.kind ?? (about.tier === "episodic" ? "turn" : about.memory_type);

function states(about) {
  return [
    about.pinned && badge("pinned", "good"),
    about.disputed_by && badge("in conflict", "warn"),
    about.superseded_by && badge("replaced"),
    about.archived && badge("archived"),
    about.inferred && badge("inferred"),
    about.branch && badge(`branch ${about.branch}`),
    about.merged_branch && badge(`merged from ${about.merged_branch}`),
  ];
}

export function byline(about) {
  const parts = [
    kindOf(about),
    day(about.event_date),
    `by ${about.author}`,
    about.group_id ?? "private",
    about.project,
  ];
  return h(
    ".byline",
    h("span", parts.filter(Boolean).join(" · ")),
    states(about),
    about.tags?.map((tag) => badge(`#${tag}`)),
  );
}

/** With `best`, the score of a search's first result, a row that falls far short of it looks it. */
export function memoryRow(row, { best, control } = {}) {
  const about = row.metadata;
  const isWeak = row.score < Math.max(WEAK_SCORE, WEAK_SHARE * best);
  const text = memoryLink(row.id, about.excerpt ? `${row.content} …` : row.content, speakerOf(about));
  const body = h(".memory", text, byline(about), row.score !== undefined && why(row, isWeak));
  return h(isWeak ? "li.entry.weak" : "li.entry", { "data-key": row.id }, control, body);
}

export const memoryList = (rows) =>
  h(
    "ul.list",
    rows.map((row) => memoryRow(row)),
  );

function why({ metadata }, isWeak) {
  const signals = Object.entries(metadata.signals ?? {}).slice(0, SIGNALS_SHOWN);
  if (!signals.length && !metadata.parent) return isWeak && h("p.why", "Weak match");
  const largest = Math.max(...signals.map(([, value]) => Math.abs(value)));
  const line = ([name, value]) => [
    h("span", signalName(name)),
    h(value > 0 ? "span.share" : "span.share.against", { "--share": Math.abs(value) / largest }),
    h("span", value > 0 ? "for" : "against"),
  ];
  return h(
    "details.why",
    h("summary", isWeak ? "Weak match · why it ranked here" : "Why it ranked here"),
    metadata.parent && h("p", "It is linked to ", memoryLink(metadata.parent, "another result"), "."),
    h(".signals", signals.map(line)),
  );
}

import { call, session } from "../api.js";
import { h } from "../dom.js";
import { DAY_MS, ago, counted, day, memories, number } from "../format.js";
import { card, command, empty, heading, link, note, table, tabs, verdict } from "../parts.js";
import { isAdmin } from "../rights.js";
import { address } from "../router.js";
import { failingCheck } from "./health.js";

const SPANS = { "": "All time", 365: "Year", 30: "30 days" };
const AGENTS_SHOWN = 6;
const UNPLACED = "You are waiting for an admin to place you in a group. Until then, what you store stays private.";

export default async function overview({ days = "" }) {
  const [counts, health, swarm, { proposals }] = await Promise.all([
    call("get_overview", { days: Object.hasOwn(SPANS, days) && days ? Number(days) : null }),
    isAdmin() && call("get_health"),
    call("swarm_status"),
    call("list_proposals"),
  ]);
  const stored = Object.values(counts.current).reduce((sum, count) => sum + count, counts.superseded + counts.archived);
  const history = `${number(stored)} in all, of which ${number(counts.superseded)} replaced and ${number(counts.archived)} archived.`;
  const spans = tabs(
    SPANS[days],
    ["", "365", "30"].map((span) => [SPANS[span], "overview", { days: span }]),
  );
  const failing = health ? health.checks.filter((check) => !check.ok) : [];
  return [
    heading(
      "Overview",
      isAdmin() ? "What your agents know, and how the appliance is doing." : "What your agents know.",
    ),
    failing.length > 0 &&
      card("Needs attention", h("ul.failures", failing.map(failingCheck)), link("Health", "health")),
    isAdmin() && !counts.agents_heard && !swarm.total && firstSteps(),
    session.roles.onboarding && card(null, h("p", UNPLACED)),
    proposals.length > 0 && waiting(proposals),
    tiles(counts),
    stored > 0 && card("Memories, by when they were said", [chart(counts.activity), h("p.axis", history)], spans),
    health ? h(".columns", healthCard(health, failing), onlineCard(swarm)) : onlineCard(swarm),
  ];
}

function firstSteps() {
  const elsewhere = h("p", "For another machine, ", link("make an invitation", "access"), ".");
  const text =
    "No agent has been heard from yet. On the appliance's host, this connects the coding agents that it finds:";
  return card(null, empty("Connect the first agent", text, command("muniment onboard"), elsewhere));
}

function waiting(proposals) {
  const review = link("Review", "work", { view: "Rules", project: proposals[0].project });
  return card(
    null,
    h(".row.apart", `Waiting for your decision: ${counted(proposals.length, "proposed rule")}.`, review),
  );
}

function tiles({ current, conflicts, principals, newcomers }) {
  const tile = (label, count, note, ...target) =>
    h("a.tile", { href: address(...target) }, h("span", label), h("strong", number(count)), h("span", note));
  const sections = current.section ? `and ${counted(current.section, "document section")}` : "of conversations";
  const waiting = newcomers ? `${number(newcomers)} waiting to be placed` : "agents and services";
  return h(
    ".tiles",
    tile("Lessons", current.lesson, `and ${counted(current.episode, "episode")}`, "work", { view: "Lessons" }),
    tile("Facts", current.fact, `and ${counted(current.rule, "rule")}`, "memory", { kind: "fact" }),
    tile("Turns", current.turn, sections, "memory", { kind: "turn" }),
    tile("Conflicts", conflicts, conflicts ? "waiting to be settled" : "nothing to settle", "conflicts"),
    isAdmin() && tile("Principals", principals, waiting, "access"),
  );
}

function chart({ start, period_days, counts }) {
  const most = Math.max(...counts);
  const from = (period) => day(Date.parse(start) + period * period_days * DAY_MS);
  const periods = counts.map((count, period) => ({ count, from: from(period) }));
  const bar = ({ count, from }) =>
    h("span", { "--share": count / (most || 1), title: `From ${from}: ${memories(count)}` });
  const peak = `At most ${number(most)} ${period_days === 1 ? "a day" : `in ${period_days} days`}`;
  const columns = {
    [period_days === 1 ? "Day" : `${period_days} days from`]: (each) => each.from,
    Memories: (each) => number(each.count),
  };
  const busy = periods.filter((each) => each.count).reverse();
  return [
    h(".chart", { role: "img", "aria-label": `${peak}, from ${from(counts.indexOf(most))}` }, periods.map(bar)),
    h(".axis", h("span", from(0)), h("span", peak), h("span", "Today")),
    h("details.numbers", h("summary", "The count of each bar"), table(busy, columns, note("There are none."))),
  ];
}

function healthCard({ ok, checks }, failing) {
  const passing = `${checks.length - failing.length} of ${checks.length} checks pass`;
  return card(
    "Health",
    h(".row", verdict(ok, "Healthy", "Needs attention"), passing),
    link("Checks and jobs", "health"),
  );
}

function onlineCard({ agents, subagents }) {
  const online = [...agents, ...subagents].filter((agent) => agent.active);
  const line = (agent) => h("li", h("b", agent.agent_id), h(".byline", `${agent.status} · ${ago(agent.age_seconds)}`));
  const body = online.length ? h("ul.list", online.slice(0, AGENTS_SHOWN).map(line)) : note("No agent is online.");
  return card(online.length ? `${number(online.length)} online` : "Online", body, link("All agents", "agents"));
}

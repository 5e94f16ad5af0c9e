// One project: what was done in it, what was learned about its files, its rules, and what an agent would be told.

import { asking, notify } from "../actions.js";
import { call, checkout, session } from "../api.js";
import { h } from "../dom.js";
import { addRule, selectableList } from "../editing.js";
import { counted, day, listed, localDay, number } from "../format.js";
import { badge, card, choice, command, empty, field, filters, heading, hidden, link, note } from "../parts.js";
import { offsetIn, offsetPager, orAny, searchBox, textArea, unlessRefused, views } from "../parts.js";
import { memoryLink } from "../rows.js";
import { breakable, formatted } from "../text.js";
import { recurringLessons } from "./insights.js";
import { results } from "./memory.js";

const EPISODES = 20;
const FILES_LISTED = 30;
const FILES_SUGGESTED = 200;
const FACTS_AT_START = 25;
const TOKENS = { start: 1000, prompt: 500, file: 200 }; // as the hooks ask
const VIEWS = { Episodes: episodes, Lessons: lessons, Files: files, Rules: rules, "What an agent is told": briefing };

export default async function work(wanted) {
  const [{ projects: counts }, { groups }] = await Promise.all([call("list_facets"), call("list_groups")]);
  const known = Object.keys(counts).sort((one, other) => counts[other] - counts[one]);
  const projects = [...new Set([...known, ...groups.flatMap((group) => group.projects)])];
  const project = wanted.project ?? projects[0];
  const [view, tabs] = views("work", Object.keys(VIEWS), wanted, { project });
  const picker = filters("work", hidden("view", view), choice("Project", "project", projects, project));
  picker.addEventListener("change", () => picker.requestSubmit());
  const bound = groups.filter((group) => group.projects.includes(project)).map((group) => group.group_id);
  const about = [
    "What was done in a project, and what its agents learned.",
    bound.length > 0 && ` It is bound to ${listed(bound)}.`,
  ];
  return [
    heading("Work", about, project && picker),
    tabs,
    await unlessRefused(VIEWS[view]({ ...wanted, view, project }, projects, groups)),
  ];
}

const within = ({ view, project }, ...fields) =>
  filters("work", hidden("view", view), hidden("project", project), fields);

async function episodes(wanted) {
  const { project, branch, user_id, time_from, time_to } = wanted;
  const ofProject = { project, kinds: ["episode"] };
  const { branches, users } = await call("list_facets", ofProject);
  if (!Object.keys(users).length) {
    const text = "An episode is one request to a coding agent, and what came of it. To bring in past sessions:";
    return card(null, empty("No episodes yet", text, command("muniment-client import --harness claude-code")));
  }
  const chosen = { ...ofProject, branch, user_id, time_from, time_to, offset: offsetIn(wanted), limit: EPISODES };
  const fields = h(
    ".fields",
    choice("Unmerged branch", "branch", orAny(Object.keys(branches)), branch),
    choice("Person", "user_id", orAny(Object.keys(users)), user_id),
    field("From (UTC)", "time_from", { type: "date", value: time_from }),
    field("To (UTC)", "time_to", { type: "date", value: time_to }),
    h("button.primary", "Show"),
  );
  return [
    within(wanted, fields),
    await unlessRefused(call("browse_memories", chosen).then((page) => byDay(page, wanted))),
  ];
}

function byDay({ memories, total, more }, wanted) {
  if (!total) return card(null, empty("No episodes match", "Try fewer filters."));
  const days = [...Map.groupBy(memories, (row) => row.metadata.event_date)];
  const entry = ([date, rows]) => h("li", h("h3", day(date)), h("ul.list", rows.map(episode)));
  return [
    card(counted(total, "episode"), h("ol.timeline", days.map(entry))),
    offsetPager("work", wanted, EPISODES, more),
  ];
}

/** An episode's text has a line for each of its parts, such as "Request: …". */
function episode({ id, content, metadata: about }) {
  const parts = Object.fromEntries(content.split("\n").map((line) => line.split(/: (.*)/s)));
  const file = (path) => link(h("code", breakable(path)), "work", { view: "Files", project: about.project, file: path });
  return h(
    "li.memory.episode",
    { "data-key": id },
    memoryLink(id, parts.Request ?? "Work that was carried on"),
    parts.Outcome && h("p.outcome", formatted(parts.Outcome)),
    parts.Open && h("p.outcome", h("b", "Still open: "), formatted(parts.Open)),
    about.files && h(".byline.files", about.files.map(file)),
    h(
      ".byline",
      h("span", [about.user_id, parts.Commit && `commit ${parts.Commit}`].filter(Boolean).join(" · ")),
      badge(about.merged_branch ? `merged from ${about.merged_branch}` : (about.branch ?? "default branch")),
      parts.Tests && badge(`tests ${parts.Tests}`, parts.Tests === "passed" ? "good" : "bad"),
    ),
  );
}

async function lessons(wanted) {
  const { project, query } = wanted;
  const list = results(
    "work",
    wanted,
    { project, query: query?.trim(), kinds: ["lesson"] },
    "Lessons come from what agents report.",
  );
  return [within(wanted, searchBox("query", query, "A cause, a decision or a dead end")), await unlessRefused(list)];
}

async function files(wanted) {
  const { project, file } = wanted;
  const ofLessons = { project, kinds: ["lesson"], limit: FILES_SUGGESTED };
  const { entities, studied, total } = await call("list_entities", ofLessons);
  const known = entities.filter((each) => each.type === "file");
  const names = known.map((each) => each.name);
  const search = within(wanted, searchBox("file", file, "A file's path in the repository", "Show", names));
  if (file?.trim()) {
    const chosen = { project, file: file.trim(), kinds: ["lesson", "fact", "rule"] };
    const list = results("work", wanted, chosen, "Nothing has been learned about this file.");
    const first =
      !offsetIn(wanted) && told("On opening it", { files: [chosen.file], max_tokens: TOKENS.file }, project);
    return [search, await unlessRefused(Promise.all([first, list]))];
  }
  const line = ({ name, memories }) =>
    h(
      "li.row.apart",
      link(h("code", breakable(name)), "work", { ...wanted, file: name }),
      h("span.muted", counted(memories, "lesson")),
    );
  const list = known.length
    ? h("ul.list.counted", known.slice(0, FILES_LISTED).map(line))
    : note("No lesson belongs to a file yet.");
  const sample = studied < total && note(`Counted in the latest ${number(studied)}. A file's page has them all.`);
  return [search, card("The files with the most lessons", [sample, list])];
}

async function rules({ project }, projects, groups) {
  const holdsHere = (about) => !about.project || about.project === project;
  const [charter, { proposals }, recurring] = await Promise.all([
    call("get_charter"),
    call("list_proposals"),
    recurringLessons(project),
  ]);
  const proposed = [...proposals.filter(holdsHere).map(proposal), ...recurring];
  const elsewhere = [...new Set(proposals.filter((each) => !holdsHere(each)).map((each) => each.project))];
  const others = elsewhere.map((name) => [" ", link(name, "work", { view: "Rules", project: name })]);
  const holding = charter.rules.filter((rule) => holdsHere(rule.metadata));
  const { true: inferred = [], false: stated = [] } = Object.groupBy(holding, (rule) =>
    Boolean(rule.metadata.inferred),
  );
  const list = (rows) => (rows.length ? selectableList(rows) : note("There are none."));
  const guesses = note(
    "Drawn from what someone told their agent. Only that person's agents are told, and none is held to it.",
  );
  return [
    proposed.length > 0 && [h("h2", "Proposed"), proposed],
    others.length > 0 && note("Proposals also wait in:", others),
    card("Rules", await list(stated), addRule(groups, projects, project)),
    inferred.length > 0 && card("Inferred instructions", [guesses, await list(inferred)]),
  ];
}

function proposal({ proposal_id, content, group_id, project, proposed_by, at }) {
  const review = (verdict) => call("review_proposal", { proposal_id, verdict });
  const question = (title, text, verdict, done) => () => ({
    title,
    text,
    fields: h("blockquote", formatted(content)),
    run: () => review(verdict),
    done,
  });
  const adopted = ({ memories }) => notify("The rule is adopted.", { undo: () => takeBack(memories) });
  const takeBack = async (outcomes) => {
    for (const { id, decision, replaces } of outcomes) {
      if (decision !== "noop") await call("forget", { memory_id: id });
      if (replaces) await call("restore_memory", { memory_id: replaces });
    }
    await review("reopen");
  };
  const declined = () => notify("Declined.", { undo: () => review("reopen") });
  const binds = `It will bind the agents of everyone in ${group_id}, in ${project ?? "every project"}. To withdraw it later, archive it.`;
  const stays = "Whoever proposed it keeps it as their own. It cannot be proposed again.";
  const actions = h(
    ".row",
    asking("Adopt", question("Adopt this rule", binds, "adopt", adopted), "", "Make it a rule for the whole group."),
    asking("Decline", question("Decline this rule", stays, "decline", declined), "", "Leave it as the proposer's own."),
  );
  const about = h(".byline", `proposed to ${group_id} by ${listed(proposed_by)} · ${localDay(at)}`);
  return h(
    "section.card.decision",
    { "data-key": proposal_id },
    h(".memory", h("h3.content", formatted(content)), about),
    actions,
  );
}

async function briefing(wanted, projects, groups) {
  const { project, branch, prompt } = wanted;
  const { branches } = await call("list_facets", { project });
  const question = within(
    wanted,
    textArea("A prompt, or nothing for the start of a session", "prompt", prompt, { rows: 3 }),
    h(
      ".fields",
      choice("On the branch", "branch", [["", "Default"], ...Object.keys(branches)], branch),
      h("button.primary", "Show"),
    ),
  );
  const query = prompt?.trim();
  const answer = query
    ? told("With this prompt", { query, max_tokens: TOKENS.prompt }, project, branch)
    : told("As a session starts", { max_tokens: TOKENS.start, limit: FACTS_AT_START }, project, branch);
  const foreign = groups.filter((group) => group.projects.includes(project) && !session.roles[group.group_id]);
  const caveat = ({ group_id }) => note(`You are not a member of ${group_id}, so its members' agents are told more.`);
  return [question, await unlessRefused(answer), foreign.map(caveat)];
}

async function told(when, asked, project, branch) {
  const { text, memory_ids } = await call("build_context", asked, checkout(project, branch));
  const silence = note("Nothing. When no memory clearly bears on the work, none is added.");
  return card(`${when}, your agent is told`, text ? h("pre.briefing", linked(text, memory_ids)) : silence);
}

/** Each line's short id leads to its memory. */
function linked(text, ids) {
  const whole = new Map(ids.map((id) => [id.slice(0, 8), id]));
  return text
    .split(/(?<=\bid )(\w{8})(?=\))/)
    .map((part) => (whole.has(part) ? link(part, "record", { id: whole.get(part) }) : part));
}

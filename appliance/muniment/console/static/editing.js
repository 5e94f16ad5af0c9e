// Adding memories, and archiving, restoring or moving one or many of them.

import { asking, change, notify } from "./actions.js";
import { call, session } from "./api.js";
import { fill, h } from "./dom.js";
import { counted, memories, number, shortened } from "./format.js";
import { choice, field, link, textArea } from "./parts.js";
import { groupIds, may } from "./rights.js";
import { go, kept, main } from "./router.js";
import { memoryRow } from "./rows.js";
import { plain } from "./text.js";
import { forPeople } from "./words.js";

const PRIVATE = "private";

/** The rows, each with what the reader `can` do to it. */
export async function withActions(rows) {
  const { actions } = await call("list_actions", { memory_ids: rows.map((row) => row.id) });
  return rows.filter((row) => actions[row.id]).map((row) => ({ ...row, can: actions[row.id] }));
}

/** One after another. A refusal does not stop the rest. */
async function each(rows, act) {
  const outcome = { done: [], refusals: [] };
  for (const row of rows) {
    try {
      outcome.done.push({ ...row, reply: await act(row) });
    } catch (error) {
      outcome.refusals.push(error);
    }
  }
  if (!outcome.done.length) throw outcome.refusals[0];
  kept.delete("selected");
  return outcome;
}

/** What was drawn from a memory leaves a group with it, and does not come back with it. */
function takenAlong(done) {
  const moved = new Set(done.map(({ id }) => id));
  const others = new Set(done.flatMap(({ reply }) => reply.withdrawn ?? [])).difference(moved);
  return others.size ? `The group also lost ${memories(others.size)} drawn from what was moved.` : "";
}

function tell(verb, { done, refusals }, reverse, more = "") {
  const failed = refusals.length > 0 && [` ${number(refusals.length)} could not be. `, forPeople(refusals[0].message)];
  const undo = async () => {
    const undone = await each(done, reverse);
    const taken = takenAlong(undone.done);
    return { warning: undone.refusals[0]?.message ?? (taken && `Undone. ${taken}`) };
  };
  notify([`${verb} ${memories(done.length)}. ${more}`, failed], { bad: failed, undo: reverse && undo });
}

const archive = ({ id }) => call("forget", { memory_id: id });
const restore = ({ id }) => call("restore_memory", { memory_id: id });

/** The buttons that can work on some of the rows. One that leaves some out says how many it takes. */
export function changes(rows) {
  const offered = (label, takes, make) => {
    const taken = rows.filter(({ can }) => takes(can));
    return taken.length > 0 && make(taken.length < rows.length ? `${label} ${taken.length}` : label, taken);
  };
  return [
    offered("Archive", (can) => can.archive, archiving),
    offered("Restore", (can) => can.restore, restoring),
    offered("Withdraw", (can) => can.withdraw, withdrawing),
    offered("Move", (can) => can.move_to.length, moving),
  ];
}

function archiving(label, rows) {
  const hint = "Agents are no longer told it, nor a turn's lessons. It can be restored.";
  const done = (outcome) => tell("Archived", outcome, restore);
  return change(label, () => each(rows, archive), done, { hint });
}

function restoring(label, rows) {
  const wereArchived = rows.every((row) => row.metadata.archived);
  const done = (outcome) => tell("Restored", outcome, wereArchived && archive);
  return change(label, () => each(rows, restore), done, { hint: "Agents are told it again." });
}

function withdrawing(label, rows) {
  const question = () => ({
    title: `Withdraw ${counted(rows.length, "shared lesson")}`,
    text: "The group loses it, and whoever learned it keeps it. Only they can share it again.",
    verb: "Withdraw",
    danger: true,
    run: () => each(rows, archive),
    done: (outcome) => {
      if (main.dataset.page === "record") go("memory");
      tell("Withdrew", outcome);
    },
  });
  return asking(label, question, "", "Take it out of the group.");
}

function moving(label, rows) {
  const able = (group_id) => rows.filter((row) => row.can.move_to.includes(group_id));
  const isOneWay = (group_id) => group_id === PRIVATE && able(group_id).some((row) => row.can.owner !== session.owner);
  const consequence = (group_id) => {
    if (group_id !== PRIVATE) return `Everyone in ${group_id} will be able to read it.`;
    const lost = "The group loses it, and whatever was drawn from it there.";
    return isOneWay(group_id) ? `${lost} You cannot undo this: only its owner can share it again.` : lost;
  };
  const option = (group_id) => {
    const name = group_id === PRIVATE ? "Its owner's private space" : group_id;
    const some = able(group_id).length < rows.length ? ` (${able(group_id).length} of ${rows.length})` : "";
    return [group_id, name + some, consequence(group_id)];
  };
  const run = async ({ group_id }) => {
    const outcome = await each(able(group_id), ({ id }) => call("move_memory", { memory_id: id, group_id }));
    return { ...outcome, isOneWay: isOneWay(group_id) };
  };
  const back = (row) => call("move_memory", { memory_id: row.id, group_id: row.can.kept_in });
  const done = (outcome) => {
    const sources = outcome.done.some(({ reply }) => reply.sources_left.length)
      ? "Its sources stay in their group."
      : "";
    const wasMerged = outcome.done.some(({ id, reply }) => reply.memory_id !== id); // going back would take its twin along
    const taken = takenAlong(outcome.done);
    tell("Moved", outcome, !outcome.isOneWay && !wasMerged && !taken && back, `${taken} ${sources}`);
  };
  const destinations = [...new Set(rows.flatMap((row) => row.can.move_to))];
  const fields = () => choice("To", "group_id", destinations.map(option));
  const question = () => ({ title: `Move ${memories(rows.length)}`, fields: fields(), verb: "Move", run, done });
  return asking(label, question, "", "Change who can read it.");
}

/** A list whose rows can be ticked, under the buttons for those that are. */
export async function selectableList(listed, best) {
  const rows = await withActions(listed);
  const changeable = rows.filter(({ can }) => can.archive || can.restore || can.withdraw || can.move_to.length);
  const boxes = new Map(changeable.map((row) => [row, box(row)]));
  const buttons = h(".row");
  const shortcut = h("span.muted.shortcut", "Enter goes to the buttons");
  const update = () => {
    const selected = changeable.filter((row) => boxes.get(row).checked);
    kept.set("selected", new Set(selected.map((row) => row.id)));
    all.checked = selected.length === changeable.length;
    all.indeterminate = selected.length > 0 && !all.checked;
    const count = h("span.muted", `${selected.length} selected`);
    fill(buttons, selected.length > 0 && [count, shortcut, changes(selected)]);
  };
  const all = h("input", { type: "checkbox", oninput: () => boxes.forEach((each) => (each.checked = all.checked)) });
  const bar = changeable.length > 0 && h(".selection", h("label.tick", all, "Select all"), buttons);
  const items = rows.map((row) => memoryRow(row, { best, control: boxes.get(row) ?? (bar && h("span.no-box")) }));
  // The buttons can be dozens of Tab stops back.
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.target.type !== "checkbox") return;
    event.preventDefault();
    buttons.querySelector("button")?.focus({ preventScroll: true });
  };
  update();
  return h("", { onchange: update, onkeydown }, bar, h("ul.list", items));
}

function box({ id, content }) {
  const checked = kept.get("selected")?.has(id);
  return h("input", { type: "checkbox", checked, "aria-label": `Select: ${shortened(plain(content), 60)}` });
}

function whereFields(groups, projects, project) {
  const shared = groupIds(groups, "worker").filter((id) => id !== "insights");
  const bound = groups.find((group) => group.projects.includes(project))?.group_id;
  const spaces = [[PRIVATE, "Only me"], ...shared.map((id) => [id, `The group ${id}`])];
  const usual = [bound, session.default_group].find((id) => shared.includes(id)) ?? PRIVATE;
  return [
    choice("For", "group_id", spaces, usual),
    field("Project", "project", { value: project, placeholder: "Every project", suggestions: projects }),
  ];
}

function added({ memories: stored, needs_clarification, pending_id, warnings }) {
  if (warnings) return notify(forPeople(warnings.join(" ")));
  if (needs_clarification.length) {
    return notify(["Added, but it disagrees with something known. ", link("See the conflict", "conflicts")]);
  }
  if (!stored.length) return notify(pending_id ? "Stored. Its facts follow shortly." : "Nothing in that was stored.");
  const isKnown = stored.every((each) => each.decision === "noop");
  const replaced = stored.some((each) => each.replaces) ? "Added, in place of an older memory. " : "Added. ";
  return notify([isKnown ? "That was known already. " : replaced, link("Open it", "record", { id: stored[0].id })]);
}

export function addFact(groups, projects, project) {
  const question = () => ({
    title: "Add a fact",
    text: "Agents are told it when it bears on their work. It replaces whatever it makes untrue.",
    fields: [textArea("Fact", "message", "", { required: true, rows: 3 }), whereFields(groups, projects, project)],
    verb: "Add",
    run: (values) => call("add_memory", values),
    done: added,
  });
  return may("worker") && asking("Add a fact", question);
}

export function addRule(groups, projects, project) {
  const question = () => ({
    title: "Add a rule",
    text: "Agents are told it at the start of every session. A worker's rule for a group is proposed to its moderators.",
    fields: [
      field("What to avoid", "avoid", { required: true, placeholder: "running migrations by hand" }),
      field("When", "pattern", { placeholder: "Always" }),
      field("Why", "why"),
      field("What to do instead", "remedy"),
      whereFields(groups, projects, project),
    ],
    verb: "Add",
    run: (values) => call("add_rule", values),
    done: added,
  });
  return may("worker") && asking("Add a rule", question);
}

// The settings file and the charter. A change to either is shown as a diff before it is applied.

import { ask, button, form, notify } from "../actions.js";
import { call, send } from "../api.js";
import { h } from "../dom.js";
import { badge, card, heading, link, note, problem, table, textArea, views } from "../parts.js";
import { isAdmin } from "../rights.js";
import { main, refresh } from "../router.js";
import { breakable } from "../text.js";
import { forPeople } from "../words.js";

const TONES = { "+": "good", "-": "bad", "@": "muted" };
const POLL_MS = 300;
const MOST_POLLS = 200;
const variable = (name) => `MUNIMENT_${name.toUpperCase()}`;

export default async function settings(wanted) {
  if (!isAdmin())
    return [heading("Settings", "What agents may not change without asking. Only an admin edits it."), await charter()];
  const [view, tabs] = views("settings", ["Settings", "Charter"], wanted);
  const about = "How the appliance runs, and what agents may not change without asking. Secrets are never shown.";
  return [heading("Settings", about), tabs, await (view === "Charter" ? charter() : file())];
}

async function file() {
  const { text, settings, problem: fault, rebuilt } = await call("get_settings");
  const source = ({ name, source }) =>
    source === "environment"
      ? [badge("environment", "warn"), h(".byline", `${variable(name)} overrides the file`)]
      : badge(source, source === "file" ? "good" : "");
  const columns = {
    Setting: (each) => h("code.whole", each.name),
    Value: (each) => (each.value === null ? h("span.muted", "not set") : h("code", breakable(JSON.stringify(each.value)))),
    From: source,
    Meaning: (each) => h("span.muted", forPeople(each.description), !each.editable && " Changed only at the host."),
    "": (each) => each.editable && button("Change", () => begin(each), "quiet", "Put its line in the box above."),
  };
  const editableFirst = settings.toSorted((one, other) => other.editable - one.editable);
  const mending = "The box holds the settings in force. Saving it mends the file, and keeps the broken one beside it.";
  const preview = (edit) => send("set_settings", { ...edit, dry_run: true });
  return [
    fault && h("p.problem.warn", forPeople(fault), rebuilt && ` ${mending}`),
    editor("settings.toml", text, preview, save, rebuilt),
    card("In force", table(editableFirst, columns)),
  ];
}

/** Selects the setting's value in the editor, after adding a line for it if there is none. */
function begin({ name, value }) {
  const box = main.querySelector(".source");
  const line = new RegExp(`(?<=^ *${name} *= *)\\S.*`, "m");
  if (!line.test(box.value)) {
    box.value = `${box.value.trimEnd()}\n${name} = ${JSON.stringify(value ?? "")}\n`.trimStart();
    box.dispatchEvent(new Event("input"));
  }
  const { index, 0: written } = box.value.match(line);
  box.setSelectionRange(index, index + written.length);
  box.focus();
}

async function save(edit) {
  await send("set_settings", edit);
  for (let polls = 0; polls < MOST_POLLS; polls += 1) {
    const { applying, problem } = await call("get_settings");
    if (!applying) return { warning: problem && `Saved, but not in force. ${problem}` };
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
  return { warning: "Saved, but not in force yet. Look again in a while." };
}

async function charter() {
  const { text, error } = await call("get_charter");
  const preview = (edit) => send("preview_charter", edit);
  const apply = (edit) => send("set_charter", edit);
  return [
    error && problem({ message: error }),
    isAdmin() ? editor("charter.toml", text, preview, apply, error) : card("The charter", h("pre.briefing", text)),
    note("The rules that people have adopted are under ", link("Work", "work", { view: "Rules" }), "."),
  ];
}

/** A draft stays in this tab until it is saved or discarded, with the `previous` text that it was begun from. */
function editor(name, stored, preview, apply, isBroken) {
  const key = `muniment.draft.${name}`;
  const draft = () => JSON.parse(sessionStorage.getItem(key)) ?? { text: stored, previous: stored };
  const keep = (edit) => {
    if (edit.text === stored) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(edit));
    discarding.hidden = edit.text === stored;
  };
  const discard = () => {
    sessionStorage.removeItem(key);
    return refresh();
  };
  const review = async () => {
    const edit = draft();
    const { diff, changes = [] } = await preview(edit).catch(async (error) => {
      if (error.status !== 409) throw error;
      await refresh();
      return {};
    });
    if (diff === undefined) return;
    if (!diff && !isBroken) return notify("Nothing has changed.");
    const overridden = (each) =>
      h("p.problem.warn", `${each.name} will not change while ${variable(each.name)} is set.`);
    const run = () => apply(edit).then((reply) => (sessionStorage.removeItem(key), reply));
    const fields = [diff && difference(diff), changes.filter((each) => each.overridden).map(overridden)];
    ask({ title: `Change ${name}`, fields, verb: "Apply", run, done: "Saved." });
  };
  const rebase = () => {
    keep({ ...draft(), previous: stored });
    return refresh();
  };
  const discarding = button("Discard my draft", discard);
  discarding.hidden = draft().text === stored;
  const source = textArea(name, "text", draft().text, {
    class: "source",
    rows: Math.min(Math.max(draft().text.split("\n").length, 6), 24),
    spellcheck: "false",
    placeholder: "# Empty, so the defaults apply. Write one name = value to a line.",
    oninput: (event) => keep({ ...draft(), text: event.target.value }),
  });
  const overtaken = draft().previous !== stored && [
    h("p.problem.warn", { role: "alert" }, `Someone else has changed ${name} since you began. It now reads:`),
    h("pre.briefing", stored || "(empty)"),
  ];
  const next = overtaken
    ? button("I have seen it: go on with my draft", rebase)
    : h("button.primary", "Review changes");
  return card(null, form(".stack", review, overtaken, source, h(".row.end", discarding, next)));
}

function difference(diff) {
  const lines = diff.trimEnd().split("\n").slice(2);
  const shown = lines.filter((line) => !line.startsWith("@@")).map((line) => h(`span.${TONES[line[0]] ?? ""}`, line));
  return h("pre.diff", { tabindex: 0 }, shown);
}

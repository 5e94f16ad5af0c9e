import { asking, change } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { capitalised, counted, duration, moment, words } from "../format.js";
import { badge, card, heading, table, verdict } from "../parts.js";
import { forPeople } from "../words.js";

const CHECKS = {
  store: "Storage",
  losses: "Lost writes",
  embedder: "Search model",
  classifiers: "Language models",
  index: "Search index",
  queue: "Waiting writes",
  disk: "Disk space",
  store_size: "Size of the store",
  memory: "Working memory",
  backups: "Backups",
  settings_file: "Settings file",
  certificate: "TLS certificate",
  erasures: "Erasures",
  jobs: "Scheduled jobs",
};
const JOBS = {
  age_app_memories: [
    "Age applications' memories",
    "Promotes or archives what EidolonDB applications stored, by its use.",
  ],
  distil_episodes: ["Distil episodes", "Has the LLM, if one is set up, say what finished work taught."],
  draw_episodes: ["Draw episodes", "Finds the episodes and lessons in stored sessions that have none."],
  embed_missing: ["Index by meaning", "Makes memories that are found only by keyword searchable by meaning."],
  expire_approvals: ["End lapsed sign-ins", "Revokes the OAuth clients whose approval has run out."],
  expire_notes: ["Clear old notes", "Deletes old handoffs and session keys."],
  find_insights: ["Find insights", "Updates the topics, and proposes rules from lessons that recur."],
  index_audit: ["Index the audit trail", "Keeps its filters quick."],
  keep_backups: ["Back up", "Takes the scheduled backup when it is due, and tries restoring it."],
  process_queue: ["Read long messages", "Draws the facts from messages that were too long to read at once."],
  prune_agents: ["Forget silent agents", "Takes agents off the list after a day's silence."],
  purge_erased: ["Purge what was erased", "Removes its bytes from the store and the backups."],
  run_lifecycle: ["Age working notes", "Keeps the notes that were used and archives the rest, as the charter says."],
  send_backups: ["Send backups", "Copies new backups to S3, if that is set up."],
};
const REMEDIES = {
  losses: () =>
    asking("Acknowledge", () => ({
      title: "Acknowledge the loss",
      text: "This clears the alarm, and brings nothing back. The audit trail keeps a note of what was lost.",
      run: () => call("acknowledge_loss"),
      done: "The loss is acknowledged.",
    })),
  store_size: () =>
    change("Compact the store", () => call("compact_store"), "The store is compacted.", {
      hint: "Give back the disk space of what was deleted.",
    }),
};

/** A detail that begins with the name of a file or a model keeps its spelling. */
const sentence = (detail) => detail.replace(/^[a-z]+(?= |$)/, capitalised);

export const checkName = (name) => CHECKS[name] ?? capitalised(words(name));

export const failingCheck = ({ name, detail }) =>
  h(
    "li.failing",
    { "data-key": name },
    h("b", checkName(name)),
    h("p", forPeople(sentence(detail))),
    h(".row", REMEDIES[name]?.()),
  );

const jobName = (name) => JOBS[name]?.[0] ?? capitalised(words(name));

async function runJob(name) {
  const { ok, detail } = await call("run_job", { name });
  return ok ? {} : { warning: `“${jobName(name)}” failed. ${detail}` };
}

export default async function health() {
  const { checks, alerts, jobs } = await call("get_health");
  const { true: passing = [], false: failing = [] } = Object.groupBy(checks, (check) => check.ok);
  const name = (each) => h("b", checkName(each.name));
  const detail = (each) => forPeople(sentence(each.detail));
  const alertColumns = { Alert: name, Host: (each) => each.host, Since: (each) => moment(each.since), Detail: detail };
  const checkColumns = { Check: name, State: () => badge("passes", "good"), Found: detail };
  const jobColumns = {
    Job: (job) => [h("b", jobName(job.name)), h(".byline", JOBS[job.name]?.[1])],
    Every: (job) => duration(job.every_seconds),
    "Last run": (job) => job.last_run && moment(job.last_run),
    State: (job) => [
      job.last_run ? verdict(job.ok, "done", "failed") : badge("not yet run"),
      !job.ok && h("p", detail(job)),
    ],
    "": (job) => change("Run now", () => runJob(job.name), `“${jobName(job.name)}” has run.`, { look: "quiet" }),
  };
  const failedFirst = jobs.toSorted((one, other) => one.ok - other.ok);
  const summary = failing.length ? "Something needs your attention." : "Every check passes.";
  return [
    heading("Health", `${summary} Checked at ${new Date().toLocaleTimeString()}, and again every few seconds.`),
    failing.length > 0 &&
      card(`${counted(failing.length, "check")} failing`, h("ul.failures", failing.map(failingCheck))),
    alerts.length > 0 && card("Alerts", table(alerts, alertColumns)),
    card(`${counted(passing.length, "check")} passing`, table(passing, checkColumns)),
    card("Jobs", table(failedFirst, jobColumns)),
  ];
}

import { button, closer, dialog, notify, toasts } from "../actions.js";
import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, moment, number } from "../format.js";
import { badge, card, choice, command, empty, field, filters, heading, link, orAny, pager, table } from "../parts.js";
import { unlessRefused } from "../parts.js";
import { groupIds } from "../rights.js";
import { OPERATIONS, forPeople, operationName, spaceName } from "../words.js";

const OUTCOMES = {
  changed: ["changed something", ""],
  denied: ["was refused", "bad"],
  read: ["read in private", "warn"],
  recalled: ["was told", ""],
};
// The other tables are bookkeeping, or are told of in the entry's notes.
const RECORDS = {
  memory: ["memory", "memories"],
  edge: ["link"],
  settlement: ["settled conflict"],
  insight_hypothesis: ["insight"],
  insight_category: ["topic"],
  credential: ["token"],
};

export default async function audit(wanted) {
  const [{ principals }, { groups }, list] = await Promise.all([
    call("list_principals", { include_revoked: true }),
    call("list_groups"),
    unlessRefused(entries(wanted)),
  ]);
  const owners = [...new Set(principals.map((each) => each.owner))].sort();
  const spaces = [
    "access",
    ...groupIds(groups).map((id) => `group:${id}`),
    ...owners.map((owner) => `private:${owner}`),
  ];
  const actors = [...principals.map((each) => each.principal_id), ["(appliance)", "The appliance itself"]];
  const operations = Object.entries(OPERATIONS).sort(([, one], [, other]) => one.localeCompare(other));
  const among = (label, name, options) => choice(label, name, orAny(options), wanted[name]);
  const text = (label, name, type) => field(label, name, { value: wanted[name], type });
  return [
    heading(
      "Audit",
      "Changes, refusals, recalls of shared memories, and admins' reads of private ones. It holds ids, never text.",
      button("Verify the trail", verify, "", "Check that no entry has been changed, removed or inserted."),
    ),
    filters(
      "audit",
      h(
        ".fields",
        among("Person", "owner", owners),
        among("Principal", "actor", actors),
        among("Action", "operation", operations),
        among(
          "Outcome",
          "outcome",
          Object.entries(OUTCOMES).map(([value, [label]]) => [value, label]),
        ),
        among(
          "Where",
          "space",
          spaces.map((space) => [space, spaceName(space)]),
        ),
        text("Id of a memory", "record_id"),
        text("From", "time_from", "date"),
        text("To", "time_to", "date"),
        h("button.primary", "Filter"),
      ),
    ),
    list,
  ];
}

/** The rows are in local time, so a day is the reader's. What is no date is left for the appliance to refuse. */
const local = (date, time) => date && (new Date(`${date}T${time}`).toJSON() ?? date);

async function entries(wanted) {
  const { actor, owner, operation, outcome, space, record_id, time_from, time_to, cursor } = wanted;
  const period = { time_from: local(time_from, "00:00"), time_to: local(time_to, "23:59:59.999") };
  const chosen = { actor, owner, operation, outcome, space, record_id: record_id?.trim(), ...period };
  const page = await call("list_audit", { ...chosen, limit: 25, cursor: Number(cursor) || null });
  const columns = {
    When: (entry) => h("span.whole", moment(entry.at)),
    Who: (entry) => link(entry.actor, "audit", { actor: entry.actor }),
    Action: (entry) => [
      operationName(entry.operation),
      entry.outcome !== "changed" && [" ", badge(...OUTCOMES[entry.outcome])],
    ],
    Where: (entry) =>
      entry.spaces
        .filter((each) => each !== "console")
        .map(spaceName)
        .join(", "),
    Details: details,
  };
  const none = empty("No entries match", "Try fewer filters.");
  return [card(null, table(page.entries, columns, none)), pager("audit", wanted, page.next_cursor)];
}

function details(entry) {
  const touched = (verb, tables) =>
    Object.entries(tables)
      .filter(([name]) => RECORDS[name])
      .map(([name, { count, ids }]) => {
        const text = `${verb} ${counted(count, ...RECORDS[name])}`;
        const isOneMemory = name === "memory" && count === 1 && verb !== "deleted";
        return h("span.whole", isOneMemory ? link(text, "record", { id: ids[0] }) : text);
      });
  const counts = h(
    ".byline",
    touched("saved", entry.written),
    touched("deleted", entry.deleted),
    touched("read", entry.read),
  );
  return [entry.notes.map((note) => h("p", forPeople(note))), counts];
}

async function verify() {
  let report = await call("verify_audit");
  while (report.next_cursor) {
    notify(`So far ${number(report.entries)} entries hold…`);
    report = await call("verify_audit", { cursor: report.next_cursor });
  }
  fill(toasts);
  if (!report.ok) throw new Error(`The trail is broken. ${report.problem}`);
  dialog(
    "The trail holds",
    h("p", `None of its ${counted(report.entries, "entry", "entries")} has been changed, removed or inserted.`),
    h(
      "p.muted",
      "Keep this command somewhere else. Run later at the host, it also shows that the trail was not rewritten.",
    ),
    command(`muniment audit verify --head ${report.head}`),
    h(".row.end", closer("Done")),
  );
}

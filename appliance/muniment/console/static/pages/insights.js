import { asking, change, notify } from "../actions.js";
import { call, session } from "../api.js";
import { h } from "../dom.js";
import { counted, localDay, number } from "../format.js";
import { badge, card, empty, heading, link, note, tabs } from "../parts.js";
import { isAdmin } from "../rights.js";
import { memoryList } from "../rows.js";
import { formatted } from "../text.js";

const PAGE = 20;
const MOST = 500;
const STATUSES = { "": "All", proposed: "To review", promoted: "Accepted", retired: "Retired" };
const TONES = { proposed: "warn", promoted: "good" };

export const lookNow = () =>
  isAdmin() &&
  change("Look now", () => call("find_insights"), "Topics and insights are up to date.", {
    hint: "Study the memories now, and not only tonight.",
  });

export default async function insights({ status = "", limit }) {
  const shown = Math.min(parseInt(limit) || PAGE, MOST);
  const { insights, omitted } = await call("list_insights", { status, limit: shown });
  const none = empty(
    "No insights here",
    "Each night the appliance looks for topics that keep coming up together, and for lessons that recur.",
    !isAdmin() && !session.roles.insights && note("Topics are shown only to members of the group named insights."),
  );
  const more = link(`Show more of the other ${number(omitted)}`, "insights", { status, limit: shown * 3 });
  return [
    heading("Insights", "Topics that go together and lessons that recur, each with the memories behind it.", lookNow()),
    tabs(
      STATUSES[status],
      Object.entries(STATUSES).map(([value, label]) => [label, "insights", { status: value }]),
    ),
    insights.length ? insights.map(insight) : card(null, none),
    omitted > 0 && shown < MOST && h("p", more),
  ];
}

/** The cards of the rules that wait for a decision, and were learned in this project among others. */
export async function recurringLessons(project) {
  const { insights } = await call("list_insights", { status: "proposed", type: "rule" });
  return insights.filter((each) => each.witnesses.some((row) => row.metadata.project === project)).map(insight);
}

function insight({
  insight_id,
  type,
  status,
  statement,
  witnesses,
  proposed_at,
  pmi,
  group_id,
  decided_by,
  verdicts = [],
}) {
  const review = (verdict) => () => call("review_insight", { insight_id, verdict });
  const wasAdopted = type === "rule" && status === "promoted"; // going back to that would bind agents again
  const undo = !wasAdopted && review({ proposed: "reopen", promoted: "promote", retired: "retire" }[status]);
  const adoption = () => ({
    title: "Adopt this rule",
    text: `It will bind ${group_id ? `the agents of everyone in ${group_id}` : "your agents"}, in every project. To withdraw it later, archive it under Work, Rules.`,
    fields: h("blockquote", formatted(statement)),
    run: review("promote"),
    done: ({ rule_id }) => notify("The rule is adopted.", { undo: rule_id && (() => takeBack(rule_id)) }),
  });
  const takeBack = (memory_id) => call("forget", { memory_id }).then(undo);
  const buttons = {
    promote: () =>
      type === "rule"
        ? asking("Adopt", adoption, "", "Make it a rule that agents are told.")
        : change("Accept", review("promote"), "Accepted.", { undo, hint: "Mark it as true, and keep it." }),
    retire: () =>
      change("Retire", review("retire"), "Retired.", { undo, hint: "Set it aside. It is not proposed again." }),
    reopen: () =>
      change("Reopen", review("reopen"), "It is up for review again.", { undo, hint: "Put it up for review again." }),
  };
  const about = [
    type === "rule" ? "a lesson that recurs" : "topics that go together",
    localDay(proposed_at),
    pmi !== undefined && `${Math.exp(pmi).toFixed(1)} times as often as by chance`,
    decided_by && `decided by ${decided_by}`,
  ];
  const summary = h(
    ".memory",
    h("h2.content", formatted(statement)),
    h(".byline", badge(STATUSES[status].toLowerCase(), TONES[status]), about.filter(Boolean).join(" · ")),
  );
  const evidence = h(
    "details.witnesses",
    h("summary", `${counted(witnesses.length, "memory", "memories")} behind it`),
    memoryList(witnesses),
  );
  const actions = h(
    ".row",
    verdicts.map((verdict) => buttons[verdict]()),
  );
  return h("section.card", { "data-key": insight_id }, h(".decision", summary, actions), evidence);
}

// The API's names and messages, as a person would say them.

import { h } from "./dom.js";
import { capitalised, words } from "./format.js";

const NAMES_AN_OPERATION =
  /\b(?:accept|acknowledge|add|compact|create|enroll|get|leave|list|offboard|onboard|pin|restore|run|search|set|update)_[a-z_]+\b/;
const REWORDINGS = [
  [/`\$\./g, "`"],
  [/Object missing required field `(\w+)`/, "`$1` is needed"],
  [/Object contains unknown field `([^`]+)`/, "there is no setting named `$1`"],
  [/Invalid enum value (.*?) - at `([^`]+)`/, "`$2` cannot be $1"],
  [/Expected (.*?)(?:, got `[^`]+`)? - at `([^`]+)`/, "`$2` must be $1"],
  [/`(?:int|int \| null)`/, "a whole number"],
  [/`float`/, "a number"],
  [/`(?:str|str \| null)`/, "text"],
  [/`bool`/, "true or false"],
  [/`array`/, "a list"],
  [/ of length <= (\d+)/, " of at most $1 characters"],
  [/ >= /, " of at least "],
  [/ <= /, " of at most "],
  [/time_from \(.*?\) is after time_to \(.*?\)/, "From is after To"],
  [/`[0-9a-f]{8}-[0-9a-f-]{27}` (is|has)/, "This memory $1"],
  [/There is no memory `[^`]*`/, "This memory does not exist, or you may not read it"],
  [/Release it first with pin_memory.*/, "Unpin it first."],
  [/To withdraw it, forget `[^`]*`/, "To withdraw it, archive it under Work, Rules"],
  [/The cursor is not valid.*/, "This link is out of date. Choose the page in the menu."],
  [/There is no category `[^`]*`/, "This topic no longer exists"],
  [/Clear its oidc_subject first/, "Clear it there first"],
  [/or say `returning` if/, "or tick “coming back” if"],
  [/Correct ([\w.]+), or call set_charter/, "Correct it"],
  [/\bgroup:([\w.@-]+)/g, "the group $1"],
  [/\bprivate:([\w.@-]*\w)/g, "$1's private space"],
];

/** A message as elements, without advice that is meant for programs. A field of `form` is called by its label. */
export function forPeople(message, form) {
  const reworded = REWORDINGS.reduce((text, [pattern, better]) => text.replace(pattern, better), message);
  const sentences = reworded.split(/(?<=[.?]) (?=[A-Z`])/);
  const said = sentences.filter((sentence, place) => !place || !NAMES_AN_OPERATION.test(sentence)).join(" ");
  const named = (name) => h("b", form?.elements[name]?.labels?.[0]?.firstChild.textContent ?? name);
  const quoted = (text) => (text.startsWith("muniment") ? h("code", text) : named(text));
  return said.split("`").map((part, place) => (place % 2 ? quoted(part) : part));
}

/** A table of phrases as a function. A name that it lacks is given as words. */
const phrasebook = (phrases) => (name) => phrases[name] ?? capitalised(words(name));

export const ROLES = [
  ["viewer", "Viewer", "Reads the group's memories."],
  ["worker", "Worker", "Reads, adds memories, corrects their own and proposes rules."],
  ["moderator", "Moderator", "Also corrects anyone's memories, settles conflicts and adopts rules."],
  ["groupadmin", "Group admin", "Also changes the members' roles, binds projects, and opens the group to others."],
];
export const GLOBAL_ROLES = [
  ["viewer", "Viewer", "Only reads, unless a group gives it more."],
  ["worker", "Worker", "Keeps private memories, and has whatever its groups give it."],
  ["admin", "Admin", "Reads every space, even private ones, and runs the appliance."],
];
export const roleName = (role) => [...ROLES, ...GLOBAL_ROLES].find(([value]) => value === role)[1].toLowerCase();

export const KINDS = [
  ["fact", "Facts"],
  ["rule", "Rules"],
  ["lesson", "Lessons"],
  ["episode", "Episodes"],
  ["turn", "Turns of conversations"],
  ["section", "Sections of documents"],
  ["insight", "Summaries"],
];
export const TIERS = [
  ["semantic", "Lasting knowledge"],
  ["episodic", "A record of what was said"],
  ["short_term", "A working note"],
];
export const tierName = phrasebook(Object.fromEntries(TIERS));

export function spaceName(space) {
  const [kind, name] = space.split(":");
  return { group: `group ${name}`, private: `${name}'s private space`, access: "people and roles" }[kind] ?? space;
}

export const relationName = phrasebook({
  BECAUSE: "holds because of",
  IMPLIES: "implies",
  SUPPORTS: "supports",
  CONTRADICTS: "contradicts",
  RELATES_TO: "relates to",
  PART_OF: "was drawn from",
  IS_A: "is a kind of",
  SUPERSEDES: "replaces",
  MENTIONS: "mentions",
});

export const signalName = phrasebook({
  meaning: "Close in meaning",
  meaning_after: "What follows it is close",
  meaning_two_before: "What led up to it is close",
  meaning_of_its_question: "Answers a similar question",
  meaning_of_session: "Its session is on the subject",
  keywords: "Has the words",
  keywords_with_before: "Has the words, with what precedes it",
  keywords_around: "The words are nearby",
  keywords_of_its_question: "Answers a question with the words",
  place_by_meaning: "Among the closest in meaning",
  place_by_keywords: "Among the best by words",
  share_of_session: "Its session has other matches",
  other_speaker: "Who said it",
  not_first_named: "Whom it is about",
  fact_omits_name: "Names the person",
  agent_said: "From a person, or an agent",
  agent_said_but_asker_meant: "In your own words",
  agent_said_and_meant: "In the agent's words",
  date_within: "Within the dates",
  date_near: "Near the dates",
  tells_when: "Says when",
  tells_quantity: "Gives a number",
  turn: "Stated, or only said in passing",
  turn_length: "Length",
  turn_answers: "Answers a question",
  turn_in_first_person: "In the first person",
  turn_in_past: "Tells what happened",
  turn_has_names: "Has names",
  turn_has_time: "Has a time",
  turn_opens_session: "Opens its session",
  cross_encoder: "On a closer reading",
  utility: "Was useful before",
  freshness: "Recent",
});

export const OPERATIONS = {
  add_memory: "Added a memory",
  add_rule: "Added a rule",
  update_memory: "Corrected a memory",
  move_memory: "Moved a memory",
  pin_memory: "Pinned or unpinned a memory",
  forget: "Archived a memory",
  restore_memory: "Restored a memory",
  erase: "Erased memories",
  link_memories: "Linked memories",
  resolve_contradiction: "Settled or reopened a conflict",
  review_proposal: "Decided on a proposed rule",
  bind_project: "Bound or released a project",
  share_lessons: "Began or stopped sharing lessons",
  review_insight: "Decided on an insight",
  ingest_transcript: "Stored a session",
  ingest_document: "Stored a document",
  import_memories: "Imported memories",
  search_memory: "Searched",
  build_context: "Briefed an agent",
  get_memory: "Opened a memory",
  list_memories: "Listed memories",
  browse_memories: "Browsed memories",
  get_memory_graph: "Opened a memory's links",
  get_timeline: "Opened the timeline",
  trace_memory: "Traced a memory",
  get_charter: "Listed the rules",
  list_conflicts: "Listed conflicts",
  list_insights: "Listed insights",
  list_categories: "Listed topics",
  list_entities: "Opened the graph",
  create_console_link: "Asked for a console link",
  create_invitation: "Invited someone",
  revoke_invitation: "Withdrew an invitation",
  enroll_client: "Accepted an invitation",
  onboard_user: "Placed a newcomer",
  set_user_role: "Changed a person's role",
  transfer_user: "Transferred a person",
  offboard_user: "Offboarded a person",
  create_principal: "Made a principal",
  update_principal: "Changed a principal",
  replace_principal: "Replaced a principal",
  revoke_principal: "Revoked a principal",
  grant_role: "Gave a principal a role",
  revoke_role: "Took a principal out of a group",
  create_group: "Made a group",
  join_federation: "Federated a group",
  leave_federation: "Took a group out of a federation",
  create_grant: "Granted access",
  accept_grant: "Accepted a grant",
  revoke_grant: "Revoked a grant",
  set_charter: "Changed the charter",
  restore_backup: "Restored a backup",
  find_insights: "Looked for insights",
};
export const operationName = phrasebook({
  ...OPERATIONS,
  console_sign_in: "Signed in to the console",
  console_sign_out: "Left the console",
  "(several)": "Recalled shared memories",
});

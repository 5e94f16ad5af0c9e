// Groups, and the federations that join them.

import { asking } from "../../actions.js";
import { call, session } from "../../api.js";
import { fill, h } from "../../dom.js";
import { counted } from "../../format.js";
import { badge, card, choice, field, link, note, offer, table } from "../../parts.js";
import { isAdmin } from "../../rights.js";
import { breakable } from "../../text.js";
import { roleName } from "../../words.js";

const BUILT_IN = {
  default: "For a team that needs only one group.",
  insights: "Its members see which topics go together.",
  onboarding: "Newcomers wait here to be placed.",
};

export default function groups({ groups, joinable, fits }) {
  const federated = groups.filter((group) => group.federation_id);
  const federations = Map.groupBy(federated, (group) => group.federation_id);
  const members = ({ group_id, members }) =>
    members !== null && link(counted(members, "principal"), "access", { view: "People", find: group_id });
  const federating = (group) =>
    group.federation_id
      ? asking("Leave", () => leaving(group), "quiet", "Stop sharing with the federation.")
      : asking("Federate", () => joining(group, federations), "quiet", "Share what it writes with other groups.");
  const columns = {
    Group: (group) => [
      h(".row", h("b", group.group_id), group.reserved && badge("built in")),
      group.name !== group.group_id && h(".byline", group.name),
      group.reserved && h(".byline", BUILT_IN[group.group_id]),
    ],
    ...(!isAdmin() && { "Your role": ({ group_id }) => roleName(session.roles[group_id]) }),
    Members: members,
    Projects: (group) => group.projects.map((project) => h("p", link(breakable(project), "work", { project }))),
    Federation: (group) => group.federation_id,
    "": (group) => [
      joinable.includes(group.group_id) &&
        asking("Bind a project", () => binding(group), "quiet", "Share what members state in a project."),
      joinable.includes(group.group_id) &&
        group.projects.length > 0 &&
        asking("Release", () => release(group), "quiet", "Undo the binding of a project."),
      isAdmin() && !group.reserved && federating(group),
    ],
  };
  const partners = {
    Federation: ([name]) => h("b", name),
    Groups: ([, joined]) => joined.map((group) => group.group_id).join(", "),
  };
  const shown = groups.filter((group) => fits(group.group_id, group.name, group.federation_id, ...group.projects));
  const none = note("There are none. Groups in a federation read what each writes while it is a member.");
  return [
    card(
      "Groups",
      table(shown, columns, note("There are none.")),
      isAdmin() && asking("New group", creation, "primary"),
    ),
    isAdmin() && card("Federations", table([...federations], partners, none)),
  ];
}

const creation = () => ({
  title: "New group",
  verb: "Create",
  fields: [
    field("Short name", "group_id", { required: true, placeholder: "In lower case, such as payments" }),
    field("Full name", "name"),
  ],
  run: (values) => call("create_group", values),
  done: "The group is made.",
});

async function binding({ group_id }) {
  const known = Object.keys((await call("list_facets")).projects);
  const warning = h("p.problem.warn", { "aria-live": "polite" });
  const isNew = (name) => name && !known.includes(name);
  return {
    title: `Bind a project to ${group_id}`,
    text: "Facts that its members' agents store there go to the group. Lessons go only if each member agrees, and prompts never.",
    fields: [
      field("Project", "project", { required: true, suggestions: known, placeholder: "git.example.org/team/shop" }),
      warning,
    ],
    verb: "Bind",
    adapt: ({ project }) =>
      fill(warning, isNew(project.value) && "You have no memories from a project of this name. Check its spelling."),
    run: (values) => call("bind_project", { group_id, ...values }),
    done: "The project is bound.",
  };
}

const release = ({ group_id, projects }) => ({
  title: `Release a project from ${group_id}`,
  text: "What has been shared stays. Members stop sharing lessons from it, and would each have to agree again.",
  fields: choice("Project", "project", projects),
  run: (values) => call("bind_project", { group_id, bound: false, ...values }),
  done: "The project is released.",
});

function joining({ group_id }, federations) {
  const option = ([name, joined]) => [name, name, `With ${joined.map((group) => group.group_id).join(", ")}.`];
  return {
    title: `Federate ${group_id}`,
    text: "From now on, what it writes is read by the federation's other groups, and it reads what they write.",
    fields: [
      choice("Federation", "existing", [...[...federations].map(option), ["", "Start a new one"]]),
      field("Name of the new federation", "federation_id", { required: true }),
    ],
    adapt: ({ existing, federation_id }) => offer(federation_id, !existing.value),
    run: ({ existing, federation_id = existing }) => call("join_federation", { group_id, federation_id }),
    done: `${group_id} has joined.`,
  };
}

const leaving = ({ group_id, federation_id }) => ({
  title: `Take ${group_id} out of ${federation_id}`,
  text: "What was written while it was a member stays shared.",
  run: () => call("leave_federation", { group_id }),
  done: `${group_id} has left.`,
});
